package jsonpath

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func quote(text string) string { return string(jsondoc.AppendString(nil, text)) }

func (p *Path) String() string {
	if p.strict {
		return "strict " + p.root.enclosed(len(levels))
	}
	return p.root.enclosed(len(levels))
}

// enclosed puts n in parentheses unless it binds more tightly than level.
func (n *node) enclosed(level int) string {
	if n.level() <= level || n.op == "like_regex" && level >= len(levels) {
		return "(" + n.String() + ")"
	}
	return n.String()
}

func join(nodes []*node, separator string) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = n.String()
	}
	return strings.Join(texts, separator)
}

func (n *node) String() string {
	switch n.op {
	case literal:
		return n.text
	case variable:
		return "$" + quote(n.text)
	case "$", "@", "last":
		return n.op
	case "to":
		return join(n.args, " to ")
	case "!":
		return "!(" + n.args[0].String() + ")"
	case "exists":
		return "exists (" + n.args[0].String() + ")"
	case isUnknown:
		return "(" + n.args[0].String() + ") is unknown"
	case "like_regex":
		text := n.args[0].enclosed(len(levels)) + " like_regex " + quote(n.text)
		if n.flags != "" {
			flags := slices.DeleteFunc([]byte("ismxq"), func(flag byte) bool { return strings.IndexByte(n.flags, flag) < 0 })
			text += " flag " + quote(string(flags))
		}
		return text
	}
	switch level := n.level(); {
	case level < len(levels):
		return n.args[0].enclosed(level) + " " + n.op + " " + n.args[1].enclosed(level)
	case level == len(levels):
		return n.op + n.args[0].enclosed(level)
	}
	of := n.args[0]
	if of.op == literal && jsondoc.Doc(of.text).Kind() == jsondoc.Number || of.isPredicate() {
		return "(" + of.String() + ")" + n.step()
	}
	return of.enclosed(len(levels)) + n.step()
}

func (n *node) step() string {
	switch rest := n.args[1:]; {
	case n.op == member:
		return "." + quote(n.text)
	case n.op == subscripts:
		return "[" + join(rest, ",") + "]"
	case n.op == filter:
		return "?(" + join(rest, "") + ")"
	case n.op == method:
		return "." + n.text + "(" + join(rest, ",") + ")"
	case len(rest) == 2 && rest[0].text == rest[1].text:
		return n.op + "{" + rest[0].text + "}"
	case len(rest) > 0 && join(rest, " to ") != "0 to last":
		return n.op + "{" + join(rest, " to ") + "}"
	}
	return n.op
}
