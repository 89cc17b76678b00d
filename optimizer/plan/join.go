package plan

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Join collects Inner, and then streams Outer past it: through a hash table if
// it has keys, through each key's rows in the order of a column if it has bounds, and else past every row.
// An AsOfJoin has one bound, and takes the inner row that is closest to it.
type Join struct {
	Header
	Kind logical.JoinKind
	// Flipped makes Inner the side that Kind calls left, whose rows are kept or marked.
	Flipped      bool
	Outer, Inner Node
	Keys         []JoinKey
	Bounds       []JoinBound
	// Reach, if set, is a lower bound on a second inner column, such as the end of a period whose start Bounds has.
	// It lets the search skip the first rows, as far as none of them meets it. Conditions has it too.
	Reach      *JoinBound
	Conditions []logical.Expr
	Mark       logical.ColumnID
	Test       logical.Expr
	// Shared gives all goroutines the whole of Inner; otherwise each has its segment's part.
	Shared bool
	// Prefetched has a job collect Inner before Outer starts. An inner side that
	// changes from one run to the next cannot be.
	Prefetched bool
	Filters    []*JoinFilter
	Fallback   *Fallback
}

// Fallback joins the rows on which a key or bound has failed under its Try, and so
// matches nothing. It finds their pairs by the other keys alone.
type Fallback struct {
	// Outer and Inner are the operands that were tried on each side.
	Outer, Inner []logical.Expr
	// Conditions are all of the join's but those other keys.
	Conditions []logical.Expr
}

// JoinKey is an equality between a column of each side, compared as Type.
type JoinKey struct {
	Outer, Inner logical.ColumnID
	Type         types.T
	NullsMatch   bool
	// Tried keys are NULL where they fail.
	Tried bool
}

// JoinBound is the inequality Inner Op Outer. All of a join's bounds are on one inner column.
type JoinBound struct {
	Outer, Inner logical.ColumnID
	Op           function.Comparison
}

// JoinFilter summarizes the inner values of one key of a join, over all segments,
// so that scans below its outer side can drop rows that will find no match.
type JoinFilter struct {
	Key  int
	Type types.T
}

// AppliedFilter is a JoinFilter at a scan.
type AppliedFilter struct {
	*JoinFilter
	Column logical.ColumnID
}

func (n *Join) Inputs() []Node { return []Node{n.Outer, n.Inner} }

func (n *Join) Reads() (_ []logical.Expr, columns []logical.ColumnID) {
	for _, key := range n.Keys {
		columns = append(columns, key.Outer, key.Inner)
	}
	for _, bound := range n.Bounds {
		columns = append(columns, bound.Outer, bound.Inner)
	}
	if n.Reach != nil {
		columns = append(columns, n.Reach.Outer, n.Reach.Inner)
	}
	exprs := slices.Concat(n.Conditions, optional(n.Test))
	if n.Fallback != nil {
		exprs = append(exprs, n.Fallback.Conditions...)
	}
	return exprs, columns
}

// SureKeys returns the keys that are not tried, on which every matching pair agrees.
func (n *Join) SureKeys() []JoinKey {
	return slices.DeleteFunc(slices.Clone(n.Keys), func(key JoinKey) bool { return key.Tried })
}

// KeepsOuter reports whether outer rows without a match affect the result.
func (n *Join) KeepsOuter() bool {
	return n.Kind == logical.FullJoin || !n.Flipped && n.Kind != logical.InnerJoin && n.Kind != logical.SemiJoin
}

// TracksInner reports whether the join yields inner rows by whether they found a
// match. Each such row must then be on one segment only.
func (n *Join) TracksInner() bool { return n.Flipped || n.Kind == logical.FullJoin }

func (n *Join) kindName() string {
	name := [...]string{"", "Left ", "Full ", "Semi ", "Anti ", "Single ", "Mark ", "AsOf "}[n.Kind]
	switch {
	case n.Flipped && n.Kind == logical.LeftJoin:
		return "Right "
	case n.Flipped:
		return "Right " + name
	}
	return name
}

func (n *Join) method() string {
	switch {
	case len(n.Keys) > 0:
		return "Hash Join"
	case len(n.Bounds) > 0:
		return "Range Join"
	}
	return "Nested Loop"
}

func (n *Join) describe(x *explainer) *entry {
	outer := x.entry(n.Outer)
	inner := &entry{title: "Materialize", node: n.Inner, measured: x.Profile != nil, children: x.entries(n.Inner)}
	e := &entry{title: n.method(), children: []*entry{outer, inner}}
	if n.Kind != logical.InnerJoin {
		e.title = strings.TrimSuffix(e.title, " Join") + " " + n.kindName() + "Join"
	}
	var equalities, bounds []logical.Expr
	for _, bound := range n.Bounds {
		inner.title = "Sort"
		bounds = append(bounds, x.compare(bound.Inner, bound.Op, bound.Outer))
	}
	for _, key := range n.Keys {
		inner.title = "Hash"
		op := function.Equal
		if key.NullsMatch {
			op = function.NotDistinct
		}
		equalities = append(equalities, x.compare(key.Outer, op, key.Inner))
	}
	e.add("Hash Cond", x.conjunction(equalities)).add("Range Cond", x.conjunction(bounds))
	inner.title += prefetched(n.Prefetched)
	inner.usage = x.usage(n)
	e.add("Join Filter", x.conjunction(n.Conditions))
	x.addRemoved(e, n, "Join Filter", unpassed)
	return e.add("Mark Test", x.conjunction(optional(n.Test)))
}

// DependentJoin reruns Inner for each row of Outer, with that row's Params as
// correlated values. It is the fallback for a LATERAL that cannot be unnested.
type DependentJoin struct {
	Header
	Outer, Inner Node
	Params       []logical.ColumnID
	// Padded keeps an outer row for which Inner is empty.
	Padded bool
}

func (n *DependentJoin) Inputs() []Node { return []Node{n.Outer, n.Inner} }

func (n *DependentJoin) Reads() ([]logical.Expr, []logical.ColumnID) { return nil, n.Params }

func (n *DependentJoin) describe(x *explainer) *entry {
	e := &entry{title: "Nested Loop", children: x.entries(n.Outer, n.Inner)}
	if n.Padded {
		e.title += " Left Join"
	}
	return e.list("Parameters", x.columns(n.Params))
}
