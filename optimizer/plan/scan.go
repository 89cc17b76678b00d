package plan

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Scan reads a table.
type Scan struct {
	Header
	leaf
	From        *logical.Scan
	Conditions  []logical.Expr
	JoinFilters []AppliedFilter
	Cutoff      *Cutoff
	// Pruning is set for a partitioned table.
	Pruning *Pruning
	// Key is the value of each column of the distribution key, if the conditions
	// fix them all. One goroutine then reads that key's group alone.
	Key []logical.Expr
	// Pinned makes each goroutine read its own segment's rows. Where nothing uses
	// the scan's locus they share one list of blocks instead, so skew idles none.
	Pinned bool
}

// Filterable is a scan that can drop the rows which a join above it will not match.
type Filterable interface {
	Node
	AddJoinFilter(AppliedFilter)
}

func (n *Scan) AddJoinFilter(f AppliedFilter) { n.JoinFilters = append(n.JoinFilters, f) }

// Cutoff lets a scan drop the rows that a top-N has already found enough better ones than.
type Cutoff struct {
	Of *Sort
	// Column is the scan's for the first sort key.
	Column logical.ColumnID
}

func (n *Scan) Reads() ([]logical.Expr, []logical.ColumnID) { return n.Conditions, nil }

func (n *Scan) describe(x *explainer) *entry {
	e := &entry{title: "Seq Scan on " + x.relation(n.From.Table, n.From.Alias)}
	n.Pruning.describe(x, n, e)
	e.add("Filter", x.conjunction(n.Conditions))
	if x.Verbose || x.Profile != nil {
		e.list("Runtime Filter", texts(n.JoinFilters, func(applied AppliedFilter) string { return x.column(applied.Column) }))
		if n.Cutoff != nil {
			e.add("Top-N Filter", x.column(n.Cutoff.Column))
		}
	}
	if len(n.Conditions) == 0 {
		return x.addRemoved(e, n, "Runtime Filter", unyielded)
	}
	return x.addRemoved(e, n, "Filter", unyielded)
}

// SourceScan reads rows from outside the tables.
type SourceScan struct {
	Header
	leaf
	From *logical.SourceScan
	// RowsUnknown is set if the source has not said how many rows it has.
	RowsUnknown bool
	// Hints and Limit go into the logical.Request. The nodes above still apply them.
	Hints       []logical.Expr
	Limit       int64
	JoinFilters []AppliedFilter
}

func (n *SourceScan) AddJoinFilter(f AppliedFilter) { n.JoinFilters = append(n.JoinFilters, f) }

func (n *SourceScan) describe(x *explainer) *entry {
	e := &entry{title: "Function Scan on " + n.From.Source.Name()}
	if n.From.Table != nil {
		e.title = "Foreign Scan on " + x.relation(n.From.Table, "")
	}
	if source, ok := n.From.Source.(logical.Explainer); ok && x.Verbose {
		// Only an execution knows the values, so any stands in for them.
		standIn := func(e logical.Expr) (types.Value, bool) { return types.Null, logical.Reads(e).Empty() }
		e.add(source.Explain(logical.Request{Positions: n.From.Positions, Columns: n.From.Columns, Conditions: n.Hints, Limit: n.Limit, Evaluate: standIn}))
	}
	if x.Verbose || x.Profile != nil {
		e.list("Runtime Filter", texts(n.JoinFilters, func(applied AppliedFilter) string { return x.column(applied.Column) }))
	}
	return e
}

// Values yields rows of expressions; each row has one for each of Defines.
type Values struct {
	Header
	leaf
	Defines []logical.ColumnID
	Exprs   [][]logical.Expr
	// RowByRow evaluates a row only when it is asked for.
	RowByRow bool
}

func (n *Values) Reads() ([]logical.Expr, []logical.ColumnID) { return slices.Concat(n.Exprs...), nil }

func (n *Values) describe(*explainer) *entry {
	switch len(n.Exprs) {
	case 0:
		return (&entry{title: "Result"}).add("One-Time Filter", "false")
	case 1:
		return &entry{title: "Result"}
	}
	return &entry{title: `Values Scan on "*VALUES*"`}
}

// Materialize keeps its input's rows for any number of SharedScans, which makes
// a motion rescannable and computes a CTE once.
type Materialize struct {
	Unary
	Name string // of the CTE, if it is one
	// Prefetched has a job fill it before its readers start.
	Prefetched bool
}

func (n *Materialize) describe(x *explainer) *entry {
	return &entry{title: "Materialize" + prefetched(n.Prefetched), children: x.entries(n.Input)}
}

func prefetched(is bool) string {
	if is {
		return " (prefetched)"
	}
	return ""
}

// SharedScan reads a Materialize, whose column From[i] it calls Defines[i].
type SharedScan struct {
	Header
	leaf
	Source        *Materialize
	From, Defines []logical.ColumnID
}

func (n *SharedScan) describe(x *explainer) *entry {
	if n.Source.Name == "" {
		return x.entry(n.Source)
	}
	e := &entry{title: fmt.Sprintf("Shared Scan on %s", x.identifier(n.Source.Name))}
	if !x.shown[n.Source] {
		x.shown[n.Source] = true
		e.children = x.entries(n.Source)
	}
	return e
}

// WorkScan reads the last round of a Recursive.
type WorkScan struct {
	Header
	leaf
	From *logical.WorkScan
}

func (n *WorkScan) describe(x *explainer) *entry {
	return &entry{title: "WorkTable Scan on " + x.identifier(n.From.Name)}
}
