// Package xml registers the functions that build and search XML, and those behind SQL/XML's syntax.
//
// This package is part of the engine's inside and has no stable API.
package xml

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/xmldoc"
)

const topic = "XML"

type (
	row       = kernel.Row
	buf       = kernel.Buf
	maybeText = kernel.Maybe[string]
)

var fn = kernel.Describe

func internal(name string, overloads ...function.Overload) function.Function {
	return function.Function{Name: name, Overloads: overloads}
}

func init() {
	function.RegisterCast(function.Assignment, kernel.ForTypes("text varchar bpchar", "xml -> T", func(signature string) function.Overload {
		return kernel.Declare(signature)
	})...)
	kernel.Register(topic,
		fn("xmlcomment", "A comment.", "xmlcomment('a')", "<!--a-->", kernel.F1("text -> xml", comment)),
		fn("xmltext", "Text, escaped.", `xmltext('a < "b"')`, "a &lt; &quot;b&quot;", kernel.F1("text -> xml", textEscapes.Replace, kernel.Infallible)),
		fn("xml_is_well_formed", "Whether text is XML, of the kind that `xmloption` names.", "xml_is_well_formed('<a>')", "f",
			kernel.F2("text -> bool", func(r *row, text string) bool { return xmldoc.Check(text, r.Format().XMLDocument) == nil }, kernel.Stable)),
		fn("xml_is_well_formed_content", "Whether text is XML content.", "xml_is_well_formed_content('a<b/>')", "t",
			kernel.F1("text -> bool", func(text string) bool { return xmldoc.Check(text, false) == nil })),
		fn("xml_is_well_formed_document", "Whether text is an XML document.", "xml_is_well_formed_document('a<b/>')", "f", kernel.F1("text -> bool", isDocument)),
	)
	kernel.Register("Aggregates",
		fn("xmlagg", "XML values, one after another.", "xmlagg(x) FROM (VALUES (xml '<a/>'), ('<b/>')) t(x)", "<a/><b/>", kernel.Fold[concatenation]{
			Add:          func(c *concatenation, r *row) { c.add(r.Text(0)) },
			Final:        func(c *concatenation, _ *function.Call) types.Value { return c.value() },
			Size:         func(c *concatenation) int { return cap(c.body) },
			OrderMatters: true,
		}.Overload("xml -> xml")))
	function.Register(
		internal("XML concat", kernel.F1("xml... -> xml", concat, kernel.CalledOnNull)),
		internal("XML element", kernel.F4("text, int4, any... -> xml", element, kernel.CalledOnNull, kernel.Stable)),
		internal("XML tree", kernel.F4("text, int4, any -> xml", element, kernel.Stable)), // of a forest, which leaves out NULL
		internal("XML parse", kernel.F2("text, bool -> xml", func(text string, document bool) string {
			pgerr.Check(xmldoc.Check(text, document))
			return text
		})),
		internal("XML instruction", kernel.F1("text -> xml", func(name string) string { return "<?" + name + "?>" }), kernel.F2("text, text -> xml", instruction)),
		internal("XML root", kernel.F1("xml, text, text -> xml", root, kernel.CalledOnNull)),
		internal("XML is document", kernel.F1("xml -> bool", isDocument)),
		internal("XML serialize", kernel.F3("xml, bool, bool -> text", serialize)),
	)
}

var (
	escape      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#x0d;").Replace
	textEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;", `"`, "&quot;")
)

func isDocument(text string) bool { return xmldoc.Check(text, true) == nil }

func comment(text string) string {
	if strings.Contains(text+"-", "--") {
		panic(pgerr.New(pgerr.InvalidXMLComment, "invalid XML comment"))
	}
	return "<!--" + text + "-->"
}

func instruction(name, text string) string {
	if strings.Contains(text, "?>") {
		panic(pgerr.New(pgerr.InvalidXMLProcessingInstruction, "invalid XML processing instruction").
			Detail(`XML processing instruction cannot contain "?>".`))
	}
	return "<?" + name + " " + strings.TrimLeft(text, " ") + "?>"
}

// root takes a value, its new version, and its new standalone property, which NULL leaves as it is.
func root(r *row) maybeText {
	if r.IsNull(0) {
		return maybeText{}
	}
	d, body := xmldoc.CutDeclaration(r.Text(0))
	d.Version = ""
	if !r.IsNull(1) {
		d.Version = r.Text(1)
	}
	if !r.IsNull(2) {
		d.Standalone = r.Text(2)
	}
	return kernel.If(d.String()+body, true)
}

// concatenation keeps of its parts' declarations what all of them say.
type concatenation struct {
	declaration xmldoc.Declaration
	body        []byte
	seen        bool
}

func (c *concatenation) add(text string) {
	d, body := xmldoc.CutDeclaration(text)
	c.body = append(c.body, body...)
	kernel.CheckSize(int64(len(c.body)))
	if !c.seen {
		c.seen = true
		c.declaration = xmldoc.Declaration{Version: strings.Clone(d.Version), Standalone: strings.Clone(d.Standalone)}
	}
	if c.declaration.Version != d.Version {
		c.declaration.Version = ""
	}
	c.declaration.Standalone = strings.Clone(min(c.declaration.Standalone, d.Standalone)) // none, then no, then yes
}

func (c *concatenation) value() types.Value {
	return types.Value{Bytes: append([]byte(c.declaration.String()), c.body...), Null: !c.seen}
}

func concat(r *row) types.Value {
	var c concatenation
	for arg := range r.Args {
		if !r.IsNull(arg) {
			c.add(r.Text(arg))
		}
	}
	return c.value()
}

// element takes a name, the number of attributes, a name and a value for each of them, and then the content.
func element(dst buf, r *row, name string, attributes int64) buf {
	const firstAttribute = 2
	firstContent := firstAttribute + 2*int(attributes)
	dst = append(dst, "<"+name...)
	for arg := firstAttribute; arg < firstContent; arg += 2 {
		if !r.IsNull(arg + 1) {
			dst = xmldoc.AppendAttribute(dst, r.Text(arg), textOf(r.Args[arg+1], r.Value(arg+1), r.Format(), false))
		}
	}
	hasContent := false
	for arg := firstContent; arg < len(r.Args); arg++ {
		if r.IsNull(arg) {
			continue
		}
		if !hasContent {
			dst = append(dst, '>')
			hasContent = true
		}
		dst = append(dst, textOf(r.Args[arg], r.Value(arg), r.Format(), true)...)
	}
	if !hasContent {
		return append(dst, "/>"...)
	}
	return append(dst, "</"+name+">"...)
}

// textOf maps a value to XML Schema's way of writing it.
func textOf(t types.T, v types.Value, f *types.Format, escaped bool) string {
	switch t = t.Underlying(); {
	case t.IsArray():
		var text strings.Builder
		for _, e := range types.DecodeArray(v.Bytes, t.Elem).Elems {
			if !e.Null {
				text.WriteString("<element>" + textOf(t.Element(), e, f, true) + "</element>")
			}
		}
		return text.String()
	case t.Is(types.Bool):
		return fmt.Sprint(v.IsTrue())
	case t.Is(types.Date), t.Is(types.Timestamp), t.Is(types.Timestamptz):
		return momentText(t, v.Word, f)
	case t.Is(types.Bytea) && f.XMLHex:
		return fmt.Sprintf("%X", v.Bytes)
	case t.Is(types.Bytea):
		return base64.StdEncoding.EncodeToString(v.Bytes)
	case t.Is(types.XML) || !escaped:
		return string(t.Print(nil, v, f))
	}
	return escape(string(t.Print(nil, v, f)))
}

func momentText(t types.T, moment int64, f *types.Format) string {
	var zone *time.Location
	switch {
	case datetime.IsInf(moment), t.Is(types.Date) && datetime.IsInfDate(moment):
		panic(datetime.OutOfRange(t.Name).Detail("XML does not support infinite values."))
	case t.Is(types.Date):
		return string(datetime.AppendDate(nil, moment, datetime.DateStyle{}))
	case t.Is(types.Timestamptz):
		zone = f.TimeZone
	}
	return string(datetime.AppendISO8601(nil, moment, zone))
}

func serialize(text string, document, indent bool) string {
	if document && !isDocument(text) {
		panic(pgerr.New(pgerr.NotAnXMLDocument, "not an XML document"))
	}
	if !indent {
		return text
	}
	var lines []byte
	if d, _ := xmldoc.CutDeclaration(text); d.Version != "" && document {
		lines = fmt.Appendf(lines, `<?xml version="%s" encoding="UTF-8"`, d.Version)
		if d.Standalone != "" {
			lines = xmldoc.AppendAttribute(lines, "standalone", d.Standalone)
		}
		lines = append(lines, "?>"...)
	}
	for _, n := range pgerr.Must(xmldoc.Parse(text, document)).Children {
		if len(lines) > 0 && !n.IsText() {
			lines = append(lines, '\n')
		}
		lines = n.AppendIndented(lines)
	}
	return string(lines)
}
