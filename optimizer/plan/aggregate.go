package plan

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Aggregate groups rows by hash.
type Aggregate struct {
	Unary
	Keys  []logical.ColumnID
	Calls []AggregateCall
	// Partial yields states for a later stage, and may yield a group more than once.
	Partial bool
	Effort  Effort
	// Final marks the stage that ends what a Partial one began.
	Final bool
}

// AggregateCall is a call at one stage.
type AggregateCall struct {
	logical.AggregateCall
	// State, if set, is a column of partial states to merge, in place of the arguments.
	State logical.ColumnID
	// Result is the type of the final result, whatever this stage yields.
	Result types.T
	// KeepsFailure marks the call that carries the other calls' errors through a join.
	KeepsFailure bool
}

// LiftsRows reports whether single rows become the call's partial states at next to no cost.
func (c AggregateCall) LiftsRows() bool {
	return c.State == 0 && c.Filter == nil && c.Fn.Aggregate.Lift != nil
}

func (n *Aggregate) Reads() (exprs []logical.Expr, columns []logical.ColumnID) {
	columns = slices.Clone(n.Keys)
	for _, call := range n.Calls {
		if call.State != 0 {
			columns = append(columns, call.State)
			continue
		}
		exprs = append(append(exprs, call.Args...), optional(call.Filter)...)
		columns = append(columns, SortColumns(call.OrderBy)...)
	}
	return exprs, columns
}

func (n *Aggregate) describe(x *explainer) *entry {
	e := &entry{title: "HashAggregate", children: x.entries(n.Input)}
	if len(n.Keys) == 0 {
		e.title = "Aggregate"
	}
	stage := ""
	if n.Partial {
		e.title, stage = "Partial "+e.title, "PARTIAL "
	} else if n.Final {
		e.title = "Finalize " + e.title
	}
	for _, call := range n.Calls {
		x.names[call.Column] = stage + x.call(call.Fn, call.Args, call.Distinct)
	}
	return e.list("Group Key", x.columns(n.Keys))
}

// Repeat yields each row once for every grouping set, with the keys that the
// set leaves out as NULL. It ends with one filler row for each empty set, all
// NULL and with Real false, so that such a set has a group even without input.
type Repeat struct {
	Unary
	From *logical.GroupingSets
	Real logical.ColumnID
}

func (n *Repeat) Reads() ([]logical.Expr, []logical.ColumnID) { return nil, n.From.Keys }

func (n *Repeat) describe(x *explainer) *entry {
	e := &entry{title: "Grouping Sets", children: x.entries(n.Input)}
	for i, id := range n.From.Columns {
		x.names[id] = x.column(n.From.Keys[i])
	}
	x.names[n.From.SetIndex] = "GROUPINGSET_ID()"
	var sets []string
	for _, set := range n.From.Sets {
		var keys []logical.ColumnID
		for _, position := range set {
			keys = append(keys, n.From.Keys[position])
		}
		sets = append(sets, "("+commas(x.columns(keys))+")")
	}
	return e.list("Sets", sets)
}

// Effort is how large a Partial stage lets its table grow before it yields.
type Effort uint8

const (
	// Cached stays within the processor's caches, unless its groups promise to be far fewer than its rows.
	Cached Effort = iota
	// Speculative is expected to pay only if a few keys have most of the rows.
	Speculative
	// Thorough takes what memory there is, since each row that it yields is then repeated.
	Thorough
)
