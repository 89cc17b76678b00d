package xmldoc

import (
	"slices"
	"strings"
)

var (
	textEscapes      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	attributeEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;", `"`, "&quot;", "\n", "&#10;", "\t", "&#9;")
)

// AppendAttribute appends an attribute, after a space.
func AppendAttribute(dst []byte, name, value string) []byte {
	return append(dst, " "+name+`="`+attributeEscapes.Replace(value)+`"`...)
}

// QualifiedName returns the name of an element or an attribute as it was written.
func (n *Node) QualifiedName() string {
	if n.Prefix == "" {
		return n.Name
	}
	return n.Prefix + ":" + n.Name
}

// IsText reports whether the node is character data.
func (n *Node) IsText() bool { return n.Kind == Text || n.Kind == CData }

// walk visits the node and all within it, in the document's order.
func (n *Node) walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.walk(visit)
	}
}

// StringValue is XPath's: for an element, all the text within it.
func (n *Node) StringValue() string {
	if n.Kind != Element && n.Kind != Root {
		return n.Data
	}
	var text strings.Builder
	n.walk(func(inner *Node) {
		if inner.IsText() {
			text.WriteString(inner.Data)
		}
	})
	return text.String()
}

// inheritedNamespaces returns those that an element's tree uses, and that only its ancestors declare.
func (n *Node) inheritedNamespaces() (inherited []Namespace) {
	outer := map[string]string{}
	for at := n; at != nil; at = at.Parent {
		for _, ns := range at.Namespaces {
			if _, hidden := outer[ns.Prefix]; !hidden {
				outer[ns.Prefix] = ns.URI
			}
		}
	}
	for _, ns := range n.Namespaces {
		delete(outer, ns.Prefix)
	}
	use := func(user *Node) {
		if user.URI != "" && outer[user.Prefix] == user.URI {
			inherited = append(inherited, Namespace{user.Prefix, user.URI})
			delete(outer, user.Prefix)
		}
	}
	n.walk(func(inner *Node) {
		use(inner)
		for _, a := range inner.Attributes {
			use(a)
		}
	})
	return inherited
}

// Append appends the node as XML that can stand alone.
func (n *Node) Append(dst []byte) []byte { return n.appendNode(dst, n.inheritedNamespaces(), "") }

// AppendIndented is Append with a line for each child of an element that holds no text.
func (n *Node) AppendIndented(dst []byte) []byte { return n.appendNode(dst, nil, "\n") }

// appendNode takes the text that starts a line at the node's depth, or none if lines are not to be broken.
func (n *Node) appendNode(dst []byte, inherited []Namespace, newline string) []byte {
	switch n.Kind {
	case Root:
		for _, child := range n.Children {
			dst = append(child.appendNode(dst, nil, newline), '\n')
		}
		return dst
	case Element:
		return n.appendElement(dst, inherited, newline)
	case CData:
		return append(dst, "<![CDATA["+n.Data+"]]>"...)
	case Comment:
		return append(dst, "<!--"+n.Data+"-->"...)
	case Instruction:
		return append(dst, "<?"+strings.TrimSuffix(n.Name+" "+n.Data, " ")+"?>"...)
	case Doctype:
		return append(dst, n.Data...)
	}
	return append(dst, textEscapes.Replace(n.Data)...)
}

// IsBlank reports whether the node is text that only lays others out.
func (n *Node) IsBlank() bool { return n.Kind == Text && strings.Trim(n.Data, " \t\r\n") == "" }

func (n *Node) appendElement(dst []byte, inherited []Namespace, newline string) []byte {
	dst = append(dst, "<"+n.QualifiedName()...)
	for _, ns := range slices.Concat(n.Namespaces, inherited) {
		dst = AppendAttribute(dst, strings.TrimSuffix("xmlns:"+ns.Prefix, ":"), ns.URI)
	}
	for _, a := range n.Attributes {
		dst = AppendAttribute(dst, a.QualifiedName(), a.Data)
	}
	if len(n.Children) == 0 {
		return append(dst, "/>"...)
	}
	dst = append(dst, '>')
	holdsText := slices.ContainsFunc(n.Children, func(child *Node) bool { return child.IsText() && (!child.IsBlank() || len(n.Children) == 1) })
	inner := newline + "  "
	if newline == "" || holdsText {
		newline, inner = "", ""
	}
	for _, child := range n.Children {
		if inner == "" || !child.IsBlank() {
			dst = child.appendNode(append(dst, inner...), nil, inner)
		}
	}
	return append(dst, newline+"</"+n.QualifiedName()+">"...)
}
