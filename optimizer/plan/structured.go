package plan

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"strings"

	"github.com/gpgo/gpgo/sql/logical"
)

// Property is a member of EXPLAIN's structured output. Its value is a string, a
// number, a bool, a []string, an Object or a []Object.
type Property struct {
	Name  string
	Value any
}

// Object is properties in order.
type Object []Property

// Structured returns the plan's top node with PostgreSQL's keys, so that plan viewers read it.
func (p *Plan) Structured(options ExplainOptions) Object {
	x, top := p.explain(options)
	return x.object(top, nil)
}

func (x *explainer) object(e *entry, relationship Object) Object {
	o := append(x.identity(e), relationship...)
	o = append(o, x.structuredFigures(e)...)
	if x.Verbose {
		o = append(o, Property{"Output", x.columns(e.node.Head().Columns)})
	}
	o = append(o, e.details...)
	for _, u := range e.usage {
		o = append(o, Property{u.key, u.value})
	}

	var children []Object
	for i, child := range e.children {
		relationship := Object{{"Parent Relationship", "Outer"}}
		if _, isAppend := e.origin.(*Append); child.node == nil {
			name, _, _ := strings.Cut(child.title, " (")
			kind, _, _ := strings.Cut(strings.Replace(name, "CTE", "InitPlan", 1), " ")
			child = child.children[0]
			relationship = Object{{"Parent Relationship", kind}, {"Subplan Name", name}}
		} else if isAppend {
			relationship[0].Value = "Member"
		} else if i > 0 {
			relationship[0].Value = "Inner"
		}
		children = append(children, x.object(child, relationship))
	}
	if children != nil {
		o = append(o, Property{"Plans", children})
	}
	return o
}

// identity returns what the text form puts into an entry's title.
func (x *explainer) identity(e *entry) Object {
	name, _, _ := strings.Cut(e.title, " on ")
	name, _, _ = strings.Cut(name, " (")
	relation := func(scan *logical.Scan) Object {
		return Object{{"Relation Name", scan.Table.Name}, {"Alias", cmp.Or(scan.Alias, scan.Table.Name)}}
	}
	switch n := e.origin.(type) {
	case *Scan:
		return append(Object{{"Node Type", name}}, relation(n.From)...)
	case *IndexScan:
		return append(Object{{"Node Type", "Index Scan"}, {"Index Name", n.Key.Index.Name}}, relation(n.From)...)
	case *IndexJoin:
		return Object{{"Node Type", "Nested Loop"}, {"Join Type", cmp.Or(strings.TrimSpace((&Join{Kind: n.Kind}).kindName()), "Inner")}}
	case *Join:
		return Object{{"Node Type", n.method()}, {"Join Type", cmp.Or(strings.TrimSpace(n.kindName()), "Inner")}}
	case *Aggregate:
		strategy, mode := "Plain", "Simple"
		if len(n.Keys) > 0 {
			strategy = "Hashed"
		}
		if n.Partial || n.Final {
			mode, _, _ = strings.Cut(name, " ")
		}
		return Object{{"Node Type", "Aggregate"}, {"Strategy", strategy}, {"Partial Mode", mode}}
	case *Motion:
		senders, receivers := x.ends(n)
		return Object{{"Node Type", n.kindName()}, {"Senders", senders}, {"Receivers", receivers}, {"Slice", n.Slice}, {"Segments", senders}}
	case *SharedScan:
		return Object{{"Node Type", name}, {"CTE Name", n.Source.Name}}
	case *Modify:
		if n.From.Table != nil {
			return Object{{"Node Type", "ModifyTable"}, {"Operation", name}, {"Relation Name", n.From.Table.Name}}
		}
	}
	return Object{{"Node Type", name}}
}

// MarshalJSON keeps the properties in order.
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, p := range o {
		members[i] = jsonText(p.Name, "") + ":" + jsonText(p.Value, "")
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func jsonText(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // a Property holds nothing that can fail
	return strings.TrimSuffix(text.String(), "\n")
}

// JSON returns a statement's object as EXPLAIN (FORMAT JSON) does.
func (o Object) JSON() string { return jsonText([]Object{o}, "  ") }

// YAML returns a statement's object as EXPLAIN (FORMAT YAML) does.
func (o Object) YAML() string { return strings.Join(yamlLines([]Object{o}), "\n") }

func yamlLines(value any) (lines []string) {
	add := func(first, rest string, nested []string) {
		for _, line := range nested {
			lines, first = append(lines, first+line), rest
		}
	}
	switch value := value.(type) {
	case Object:
		for _, p := range value {
			switch p.Value.(type) {
			case Object, []Object, []string:
				lines = append(lines, p.Name+": ")
				add("  ", "  ", yamlLines(p.Value))
			default:
				lines = append(lines, p.Name+": "+jsonText(p.Value, ""))
			}
		}
	case []Object:
		for _, o := range value {
			add("- ", "  ", yamlLines(o))
		}
	case []string:
		for _, s := range value {
			lines = append(lines, "- "+jsonText(s, ""))
		}
	}
	return lines
}

// XML returns a statement's object as EXPLAIN (FORMAT XML) does.
func (o Object) XML() string {
	var text strings.Builder
	encoder := xml.NewEncoder(&text)
	encoder.Indent("", "  ")
	root := xml.StartElement{Name: xml.Name{Space: "http://www.postgresql.org/2009/explain", Local: "explain"}}
	_ = encoder.EncodeElement(Object{{"Query", o}}, root) // a Property holds nothing that can fail
	return text.String()
}

// MarshalXML makes an element of each property.
func (o Object) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	err := encoder.EncodeToken(start)
	for _, p := range o {
		value := p.Value
		switch list := value.(type) {
		case []Object:
			value = struct{ Plan []Object }{list}
		case []string:
			value = struct{ Item []string }{list}
		}
		name := xml.Name{Local: strings.ReplaceAll(p.Name, " ", "-")}
		err = errors.Join(err, encoder.EncodeElement(value, xml.StartElement{Name: name}))
	}
	return errors.Join(err, encoder.EncodeToken(start.End()))
}
