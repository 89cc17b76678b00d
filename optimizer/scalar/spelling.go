package scalar

import (
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// spelledColumns returns the columns whose equal values e could tell apart, as
// scale tells 1.0 from 1.00. A comparison cannot, nor can anything tell apart the
// equal values of a type with one spelling. Only then may one value stand for its equals.
func spelledColumns(e logical.Expr) (spelled logical.Set) {
	compares := false
	switch e := e.(type) {
	case *logical.Column:
		if !vector.HasOneSpelling(e.T) {
			spelled.Add(e.ID)
		}
	case *logical.Compare, *logical.In, *logical.IsNull:
		compares = true
	case *logical.Subquery:
		spelled = SpelledInTree(e.Plan)
	}
	for _, operand := range e.Operands() {
		if !compares || !IsColumn(WithoutRelabel(operand)) {
			spelled = spelled.Union(spelledColumns(operand))
		}
	}
	return spelled
}

// SpelledInTree is spelledColumns for all the expressions of a tree.
func SpelledInTree(n logical.Node) (spelled logical.Set) {
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { spelled = spelled.Union(spelledColumns(*e)) }})
	for _, input := range n.Inputs() {
		spelled = spelled.Union(SpelledInTree(*input))
	}
	return spelled
}
