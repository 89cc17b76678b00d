package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
)

// AggregateCall computes one column from a group's rows. Args are evaluated only
// on the rows that pass Filter.
type AggregateCall struct {
	Column   ColumnID
	Fn       *function.Overload
	Args     []Expr
	Filter   Expr // optional
	Distinct bool
	OrderBy  []SortKey // also WITHIN GROUP's
}

// NeedsDeduplication reports whether the call has a DISTINCT that makes a difference.
func (c *AggregateCall) NeedsDeduplication() bool {
	return c.Distinct && !c.Fn.Aggregate.IgnoresDuplicates
}

func (c *AggregateCall) visit(v Visitor) {
	v.exprs(c.Args)
	v.optional(&c.Filter)
	v.sortKeys(c.OrderBy)
	visitID(v.Define, &c.Column)
}

// Aggregate yields one row for each distinct Keys, which keep their ids; without
// keys, exactly one row. With no calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []ColumnID
	Calls []AggregateCall
}

func (n *Aggregate) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Aggregate) Output() []ColumnID { return slices.Concat(n.Keys, Defined(n)) }
func (n *Aggregate) Visit(v Visitor) {
	v.use(n.Keys)
	for i := range n.Calls {
		n.Calls[i].visit(v)
	}
}

// GroupingSets aggregates once for each of Sets, which lists positions in Keys.
// Columns[i] is Keys[i], or NULL in a set that leaves it out. SetIndex is a
// bigint that tells a row's position in Sets, from which GROUPING() is computed.
type GroupingSets struct {
	Input         Node
	Keys, Columns []ColumnID
	Sets          [][]int
	SetIndex      ColumnID
	Calls         []AggregateCall
}

func (n *GroupingSets) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *GroupingSets) Output() []ColumnID { return Defined(n) }
func (n *GroupingSets) Visit(v Visitor) {
	v.use(n.Keys)
	v.define(n.Columns)
	visitID(v.Define, &n.SetIndex)
	for i := range n.Calls {
		n.Calls[i].visit(v)
	}
}
