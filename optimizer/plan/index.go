package plan

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// IndexUse is an index through which a table is read.
type IndexUse struct {
	From *logical.Scan
	// Pruning is set for a partitioned table.
	Pruning *Pruning
	// Key's expressions read Target's row, whose columns are none of the plan's. An index
	// of just columns needs neither them nor a Target.
	Key    *logical.IndexKey
	Target *logical.Target
}

func (u *IndexUse) title(x *explainer, method string) string {
	return fmt.Sprintf("%s using %s on %s", method, x.identifier(u.Key.Index.Name), x.relation(u.From.Table, u.From.Alias))
}

// BoundKind is how an IndexBound limits a value.
type BoundKind uint8

// The kinds of bound.
const (
	Above BoundKind = iota
	AtLeast
	Below
	AtMost
	Like
	StartsWith
	IsNull
)

// IndexBound limits the first value of an index that no equality fixes.
type IndexBound struct {
	Kind  BoundKind
	Value logical.Expr // nil for IsNull
}

// IndexScan yields the rows of a table that pass some conditions, having found them through an index.
type IndexScan struct {
	Header
	leaf
	IndexUse
	// Values has the wanted values of each of the index's first keys. At most one has
	// several, and then there are no Bounds and no Top.
	Values [][]logical.Expr
	Bounds []IndexBound
	Top    *IndexTop
	// Conditions are all that a row must pass. Values and Bounds come from those that are Used.
	Conditions, Used []logical.Expr
	// Filter is the Conditions that are left to test.
	Filter []logical.Expr
}

// IndexTop lets an IndexScan leave out rows that a top-N above it would drop. It goes through
// the index in order until it has enough, and all that tie with those. The top-N still sorts them.
type IndexTop struct {
	Count, Offset logical.Expr
	// Keys are the sort's first, which the index has next after the Values.
	Keys             []logical.Expr
	Desc, NullsFirst bool
	// MostEntries is how many the scan goes through before it gives up, and reads the table instead.
	MostEntries int
}

// IsLookup reports whether the scan seeks given keys, and not a range.
func (n *IndexScan) IsLookup() bool { return len(n.Values) > 0 && n.Bounds == nil && n.Top == nil }

// Operands returns the expressions of Values and Bounds.
func (n *IndexScan) Operands() []logical.Expr {
	exprs := slices.Concat(n.Values...)
	for _, bound := range n.Bounds {
		exprs = append(exprs, optional(bound.Value)...)
	}
	return exprs
}

func (n *IndexScan) Reads() ([]logical.Expr, []logical.ColumnID) { return n.Conditions, nil }

func (n *IndexScan) describe(x *explainer) *entry {
	method := "Index Scan"
	if n.Top != nil && n.Top.Desc {
		method += " Backward"
	}
	isUsed := func(c logical.Expr) bool { return slices.Contains(n.Used, c) }
	e := n.Pruning.describe(x, n, &entry{title: n.title(x, method)})
	e.add("Index Cond", x.conjunction(n.Used))
	e.add("Filter", x.conjunction(slices.DeleteFunc(slices.Clone(n.Filter), isUsed)))
	return x.addRemoved(e, n, "Filter", unyielded)
}

// IndexJoin looks each row of its input up in an index. Any goroutine can read any segment's
// files, so the rows stay where they are, and there is no inner side whose motions could deadlock.
type IndexJoin struct {
	Unary
	IndexUse
	// Kind is an inner, left, semi or anti join, with the input on the left.
	Kind logical.JoinKind
	// Values compute the index's first keys from the input, as the conditions that are Used say.
	Values, Used []logical.Expr
	// Filter is left to test on each pair.
	Filter []logical.Expr
}

func (n *IndexJoin) Reads() ([]logical.Expr, []logical.ColumnID) {
	return slices.Concat(n.Values, n.Filter), nil
}

func (n *IndexJoin) describe(x *explainer) *entry {
	outer := x.entry(n.Input)
	inner := &entry{title: n.title(x, "Index Scan"), node: n, origin: &IndexScan{IndexUse: n.IndexUse}}
	n.Pruning.describe(x, n, inner)
	inner.add("Index Cond", x.conjunction(n.Used)).add("Filter", x.conjunction(n.Filter))
	x.addRemoved(inner, n, "Filter", unpassed)
	e := &entry{title: "Nested Loop", children: []*entry{outer, inner}}
	if n.Kind != logical.InnerJoin {
		e.title += " " + (&Join{Kind: n.Kind}).kindName() + "Join"
	}
	return e
}
