package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
)

// window plans one whose rows must then pass some conditions.
func (p *planner) window(n *logical.Window, conditions []logical.Expr) plan.Node {
	input := p.implement(n.Input)
	keys := sliceutil.Map(n.PartitionBy, func(id logical.ColumnID) logical.SortKey { return logical.SortKey{Column: id} })
	keys = append(keys, n.OrderBy...)
	switch {
	case len(keys) == 0:
		input = p.gathered(input)
	case isInOrderFor(n, input):
	case len(n.PartitionBy) == 0:
		input = p.merged(sorted(p.cutRanks(input, n, conditions), keys))
	default:
		sort := sorted(p.spread(p.cutRanks(input, n, conditions), n.PartitionBy), keys)
		sort.Clustered = len(n.PartitionBy)
		input = sort
	}
	window := &plan.Window{Unary: above(input, 1, costProbe*float64(len(n.Calls))), From: n}
	window.Columns = slices.Concat(window.Columns, logical.Defined(n))
	return window
}

// isInOrderFor reports whether an earlier window has left the rows as w needs them.
func isInOrderFor(w *logical.Window, input plan.Node) bool {
	switch n := input.(type) {
	case *plan.Filter, *plan.Compute:
		return isInOrderFor(w, n.Inputs()[0])
	case *plan.Window:
		order := n.From.OrderBy
		return slices.Equal(n.From.PartitionBy, w.PartitionBy) && slices.Equal(order[:min(len(order), len(w.OrderBy))], w.OrderBy)
	}
	return false
}
