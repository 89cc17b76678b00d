package plan

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/logical"
)

// Filter keeps the rows for which all conditions are true, trying them in order.
type Filter struct {
	Unary
	Conditions []logical.Expr
}

func (n *Filter) Reads() ([]logical.Expr, []logical.ColumnID) { return n.Conditions, nil }

func (n *Filter) describe(x *explainer) *entry {
	e := x.entry(n.Input)
	conditions := x.conjunction(n.Conditions)
	if conditions == "" {
		return e
	}
	if _, isMotion := e.origin.(*Motion); isMotion || strings.HasPrefix(e.title, "Materialize") {
		e = &entry{title: "Result", children: []*entry{e}}
	}
	e.add("Filter", conditions)
	return x.addRemoved(e, n, "Filter", func(u Usage) int64 { return max(x.Profile.Total(n.Input).Rows-u.Rows, 0) })
}

// Compute adds the columns Defines[i] = Exprs[i].
type Compute struct {
	Unary
	Defines []logical.ColumnID
	Exprs   []logical.Expr
}

func (n *Compute) Reads() ([]logical.Expr, []logical.ColumnID) { return n.Exprs, nil }

// As in PostgreSQL, a projection is shown as part of the node below it.
func (n *Compute) describe(x *explainer) *entry {
	e := x.entry(n.Input)
	for i, id := range n.Defines {
		x.names[id] = x.expr(n.Exprs[i])
	}
	return e
}

// RowByRow yields batches of one row.
type RowByRow struct{ Unary }

func (n *RowByRow) describe(x *explainer) *entry { return x.entry(n.Input) }

// Barrier yields the rows of a security_barrier view.
type Barrier struct {
	Unary
	View string
}

// Measurements below the barrier would count its hidden rows.
func (n *Barrier) describe(x *explainer) *entry {
	if !x.ShowHidden {
		defer func(profile *Profile) { x.Profile = profile }(x.Profile)
		x.Profile = nil
	}
	return &entry{title: "Subquery Scan on " + x.identifier(n.View), children: x.entries(n.Input)}
}

// Expand repeats each row for the results of set-returning functions.
type Expand struct {
	Unary
	Calls      []logical.SetCall
	Ordinality logical.ColumnID
}

func (n *Expand) Reads() (exprs []logical.Expr, _ []logical.ColumnID) {
	for _, call := range n.Calls {
		exprs = append(exprs, call.Call.Operands()...)
	}
	return exprs, nil
}

func (n *Expand) describe(x *explainer) *entry {
	if values, ok := n.Input.(*Values); ok && len(values.Exprs) == 1 && len(values.Defines) == 0 {
		return &entry{title: "Function Scan on " + logical.Overload(n.Calls[0].Call).Name}
	}
	return &entry{title: "ProjectSet", children: x.entries(n.Input)}
}

// Sort orders the rows of each of its goroutines.
type Sort struct {
	Unary
	Keys []logical.SortKey
	// Clustered is how many of the first keys need only bring equal rows together, in any order.
	Clustered int
	// Count and Offset, if Count is set, say that only that many rows will be read.
	Count, Offset logical.Expr
}

func (n *Sort) Reads() ([]logical.Expr, []logical.ColumnID) {
	return optional(n.Count, n.Offset), SortColumns(n.Keys)
}

func (n *Sort) describe(x *explainer) *entry {
	e := &entry{title: "Sort", children: x.entries(n.Input)}
	return e.list("Sort Key", x.sortKeys(n.Keys))
}

// Limit skips Offset rows and keeps Count, and any that tie with the last.
type Limit struct {
	Unary
	Count, Offset logical.Expr
	Ties          []logical.ColumnID
	// Partial keeps the skipped rows too, for the Limit above the motion.
	Partial bool
}

func (n *Limit) Reads() ([]logical.Expr, []logical.ColumnID) {
	return optional(n.Count, n.Offset), n.Ties
}

func (n *Limit) describe(x *explainer) *entry {
	return &entry{title: "Limit", children: x.entries(n.Input)}
}

// Append yields its arms' rows in turn; Defines[j] comes from ArmColumns[i][j].
// Among distributed arms, one that is not runs on the first segment only.
type Append struct {
	Header
	Arms       []Node
	ArmColumns [][]logical.ColumnID
	Defines    []logical.ColumnID
}

func (n *Append) Inputs() []Node { return slices.Clone(n.Arms) }

func (n *Append) Reads() ([]logical.Expr, []logical.ColumnID) {
	return nil, slices.Concat(n.ArmColumns...)
}

func (n *Append) describe(x *explainer) *entry {
	return &entry{title: "Append", children: x.entries(n.Arms...)}
}

// Recursive runs Step on the rows of the last round until there are none. Step
// is rerun, so it has motions only below prefetched nodes.
type Recursive struct {
	Header
	Anchor, Step Node
	From         *logical.Recursive
}

func (n *Recursive) Inputs() []Node { return []Node{n.Anchor, n.Step} }

func (n *Recursive) Reads() ([]logical.Expr, []logical.ColumnID) {
	return nil, slices.Concat(n.From.AnchorColumns, n.From.StepColumns)
}

func (n *Recursive) describe(x *explainer) *entry {
	return &entry{title: "Recursive Union", children: x.entries(n.Anchor, n.Step)}
}

// Window computes window calls over input that is sorted by partition and order.
type Window struct {
	Unary
	From *logical.Window
}

func (n *Window) Reads() (exprs []logical.Expr, columns []logical.ColumnID) {
	return readsOf(n.From)
}

func readsOf(n logical.Node) (exprs []logical.Expr, columns []logical.ColumnID) {
	n.Visit(logical.Visitor{
		Expr: func(e *logical.Expr) { exprs = append(exprs, *e) },
		Use:  func(id *logical.ColumnID) { columns = append(columns, *id) },
	})
	return exprs, columns
}

func (n *Window) describe(x *explainer) *entry {
	e := &entry{title: "WindowAgg", children: x.entries(n.Input)}
	for _, call := range n.From.Calls {
		x.names[call.Column] = x.call(call.Fn, call.Args, false) + " OVER (?)"
	}
	return e.list("Partition By", x.columns(n.From.PartitionBy)).list("Order By", x.sortKeys(n.From.OrderBy))
}

// Modify changes a table.
type Modify struct {
	Unary
	From *logical.Modify
	// Counted makes its rows those that the statement reports; a CTE's are not.
	Counted bool
	// Immediate changes each row before it reads the next, whose functions may look at the table.
	Immediate bool
}

func (n *Modify) Reads() ([]logical.Expr, []logical.ColumnID) { return readsOf(n.From) }

func (n *Modify) describe(x *explainer) *entry {
	verb := [...]string{"Insert", "Update", "Delete", "Merge", "LockRows"}[n.From.Command]
	if n.From.Table == nil {
		return &entry{title: verb, children: x.entries(n.Input)}
	}
	return &entry{title: verb + " on " + x.relation(n.From.Table, ""), children: x.entries(n.Input)}
}

// RankCutoff drops rows that have Count others of their partition before them by Key alone. It may let any pass.
type RankCutoff struct {
	Unary
	PartitionBy []logical.ColumnID
	Key         logical.SortKey
	Count       int
}

func (n *RankCutoff) Reads() ([]logical.Expr, []logical.ColumnID) {
	return nil, append(slices.Clone(n.PartitionBy), n.Key.Column)
}

func (n *RankCutoff) describe(x *explainer) *entry {
	e := &entry{title: "Rank Cutoff", children: x.entries(n.Input)}
	return e.list("Partition By", x.columns(n.PartitionBy)).list("Order By", x.sortKeys([]logical.SortKey{n.Key}))
}
