// Package xmldoc checks XML, parses it into a tree and prints that.
//
// Package encoding/xml reads the text. It fetches nothing and expands no entity of a DTD,
// so time and memory are linear in the input.
//
// This package is part of the engine's inside and has no stable API.
package xmldoc

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxDepth is how deep elements may nest.
const maxDepth = 2048

// XMLNamespace is what the prefix xml always means.
const XMLNamespace = "http://www.w3.org/XML/1998/namespace"

// Kind is a kind of node.
type Kind uint8

// The kinds of node.
const (
	Root Kind = iota
	Element
	Attribute
	Text
	CData
	Comment
	Instruction
	Doctype
)

// Node is a part of a document.
type Node struct {
	Kind Kind
	// Prefix and Name are as written, and URI is the namespace that they mean.
	Prefix, Name, URI string
	// Data is the content of any node but an element or the root.
	Data string

	Parent     *Node
	Children   []*Node
	Attributes []*Node
	Namespaces []Namespace // those that the element declares
	// Index is the node's place among its parent's children or attributes, and Order its place in the document.
	Index, Order int
}

// Namespace gives a prefix its meaning. The default namespace has no prefix.
type Namespace struct{ Prefix, URI string }

// Check reports whether text is well-formed content, or if document is set, a document.
func Check(text string, document bool) error {
	_, err := (&parser{document: document, checkOnly: true}).parse(text)
	return err
}

// Parse returns the root of the tree of some content or a document.
func Parse(text string, document bool) (*Node, error) {
	return (&parser{document: document}).parse(text)
}

type parser struct {
	document  bool
	checkOnly bool // keeps only the open elements

	decoder       *xml.Decoder
	open          *Node
	depth         int
	nodes         int
	outerElements int
	uris          map[string][]string // for each prefix, its meanings from the outside in
}

func (p *parser) parse(text string) (*Node, error) {
	code, what := pgerr.InvalidXMLContent, "content"
	if p.document {
		code, what = pgerr.InvalidXMLDocument, "document"
	}
	_, body := CutDeclaration(strings.TrimPrefix(text, "\ufeff"))
	root := &Node{}
	p.open = root
	p.uris = map[string][]string{"xml": {XMLNamespace}}
	p.decoder = xml.NewDecoder(strings.NewReader(body))
	err := p.read(body)
	if _, isRefusal := errors.AsType[*pgerr.Error](err); err == nil || isRefusal {
		return root, err
	}
	return nil, pgerr.New(code, "invalid XML %s", what).Detail("%s.", err)
}

func (p *parser) read(body string) error {
	for {
		start := p.decoder.InputOffset()
		token, err := p.decoder.RawToken()
		switch {
		case err == nil:
			err = p.add(token, body[start:p.decoder.InputOffset()])
		case !errors.Is(err, io.EOF):
		case p.depth > 0:
			return fmt.Errorf("element <%s> is not closed", p.open.QualifiedName())
		case p.document && p.outerElements != 1:
			return errors.New("a document has exactly one outermost element")
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// add takes a token, with the text that it was written as.
func (p *parser) add(token xml.Token, written string) error {
	isCData := strings.HasPrefix(written, "<![CDATA[")
	switch token := token.(type) {
	case xml.StartElement:
		if err := p.refuseEntities(written); err != nil {
			return err
		}
		return p.startElement(token)
	case xml.EndElement:
		return p.endElement(token.Name)
	case xml.CharData:
		switch {
		case p.depth == 0 && p.document && strings.Trim(written, " \t\r\n") != "":
			return errors.New("text is outside the outermost element")
		case p.depth == 0 && p.document:
		case isCData:
			p.append(&Node{Kind: CData, Data: string(token)})
		default:
			p.append(&Node{Kind: Text, Data: string(token)})
			return p.refuseEntities(written)
		}
	case xml.Comment:
		p.append(&Node{Kind: Comment, Data: string(token)})
	case xml.ProcInst:
		if strings.EqualFold(token.Target, "xml") {
			return errors.New("the XML declaration is malformed, or is not at the start")
		}
		p.append(&Node{Kind: Instruction, Name: token.Target, Data: string(token.Inst)})
	case xml.Directive:
		return p.doctype(written)
	}
	return nil
}

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)`)

func (p *parser) doctype(written string) error {
	if !strings.HasPrefix(written, "<!DOCTYPE") || p.outerElements > 0 || p.decoder.Entity != nil {
		return errors.New("a declaration is out of place")
	}
	p.document = true
	p.decoder.Entity = map[string]string{}
	for _, declared := range entityDeclaration.FindAllStringSubmatch(written, -1) {
		p.decoder.Entity[declared[1]] = ""
	}
	p.append(&Node{Kind: Doctype, Data: written})
	return nil
}

var entityReference = regexp.MustCompile(`&([^\s#&;]+);`)

// refuseEntities lets a value that uses its DTD's entities be stored, but not looked into.
func (p *parser) refuseEntities(written string) error {
	if p.checkOnly || len(p.decoder.Entity) == 0 {
		return nil
	}
	for _, used := range entityReference.FindAllStringSubmatch(written, -1) {
		if _, declared := p.decoder.Entity[used[1]]; declared {
			return pgerr.Unsupported(`expanding the XML entity "%s"`, used[1])
		}
	}
	return nil
}

func (p *parser) append(n *Node) {
	p.nodes++
	n.Parent, n.Index, n.Order = p.open, len(p.open.Children), p.nodes
	if !p.checkOnly {
		p.open.Children = append(p.open.Children, n)
	}
}

func (p *parser) startElement(start xml.StartElement) error {
	if p.depth == 0 {
		p.outerElements++
	}
	p.depth++
	if p.depth > maxDepth {
		return pgerr.New(pgerr.ProgramLimitExceeded, "XML elements nest more than %d deep", maxDepth)
	}
	e := &Node{Kind: Element, Prefix: start.Name.Space, Name: start.Name.Local}
	p.append(e)
	p.open = e
	seen := map[xml.Name]bool{}
	for _, a := range start.Attr {
		if seen[a.Name] {
			return fmt.Errorf("attribute %s is given twice", a.Name.Local)
		}
		seen[a.Name] = true
		switch {
		case a.Name.Space == "xmlns":
			e.Namespaces = append(e.Namespaces, Namespace{a.Name.Local, a.Value})
		case a.Name == xml.Name{Local: "xmlns"}:
			e.Namespaces = append(e.Namespaces, Namespace{URI: a.Value})
		default:
			p.nodes++
			e.Attributes = append(e.Attributes, &Node{
				Kind: Attribute, Prefix: a.Name.Space, Name: a.Name.Local, Data: a.Value, Parent: e, Index: len(e.Attributes), Order: p.nodes,
			})
		}
	}
	for _, ns := range e.Namespaces {
		p.uris[ns.Prefix] = append(p.uris[ns.Prefix], ns.URI)
	}
	for _, a := range e.Attributes {
		if err := p.resolve(a); err != nil {
			return err
		}
	}
	return p.resolve(e)
}

// resolve sets a node's URI. As in PostgreSQL, a value with an undeclared prefix can be stored.
func (p *parser) resolve(n *Node) error {
	switch uris := p.uris[n.Prefix]; {
	case n.Kind == Attribute && n.Prefix == "":
	case len(uris) > 0:
		n.URI = uris[len(uris)-1]
	case n.Prefix != "" && !p.checkOnly:
		return fmt.Errorf("namespace prefix %s is not declared", n.Prefix)
	}
	return nil
}

func (p *parser) endElement(name xml.Name) error {
	if p.depth == 0 || name.Space != p.open.Prefix || name.Local != p.open.Name {
		return fmt.Errorf("end tag </%s> matches no start tag", name.Local)
	}
	for _, ns := range p.open.Namespaces {
		p.uris[ns.Prefix] = p.uris[ns.Prefix][:len(p.uris[ns.Prefix])-1]
	}
	p.open = p.open.Parent
	p.depth--
	return nil
}
