// Package jsonpath is the SQL/JSON path language. A value of type jsonpath is
// held as the text that PostgreSQL prints for it.
//
// This package is part of the engine's inside and has no stable API.
package jsonpath

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types/pattern"
)

// Path is a parsed path. It belongs to one goroutine.
type Path struct {
	strict bool
	root   *node
}

// node is an operation. Accessors, filters and methods apply to args[0].
type node struct {
	// op is an operator or keyword as written, or one of the constants below.
	op     string
	args   []*node
	text   string // a key, a name, or a literal's JSON
	flags  string
	regexp *pattern.Regexp
}

const (
	literal    = "literal"
	variable   = "variable"
	member     = "."
	anyMember  = ".*"
	descendant = ".**" // args[1:] are its first and last levels
	anyElement = "[*]"
	subscripts = "[]" // args[1:] are indexes and ranges
	filter     = "?"
	method     = "()"
	isUnknown  = "is unknown"
	startsWith = "starts with"
)

// levels has the binary operators, from the loosest.
var levels = [][]string{{"||"}, {"&&"}, {"==", "!=", "<>", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}

const comparisonLevel = 2

// level returns how tightly n binds.
func (n *node) level() int {
	i := slices.IndexFunc(levels, func(ops []string) bool { return slices.Contains(ops, n.op) })
	switch {
	case n.op == startsWith:
		return comparisonLevel
	case i < 0:
		return len(levels) + 1
	case len(n.args) == 1:
		return len(levels)
	}
	return i
}

func (n *node) isPredicate() bool {
	return n.level() <= comparisonLevel || slices.Contains([]string{"!", "exists", isUnknown, "like_regex"}, n.op)
}
