package optimizer

import (
	"math"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// cutRanks drops, ahead of a window's motion and sort, most of the rows that rank too low for the conditions above it.
//
//	Filter(r <= 3, Window(r = rank() OVER (PARTITION BY k ORDER BY a), x)) => Filter(r <= 3, Window(..., RankCutoff(k, a, 3, x)))
//
// The first rows of a partition all stay, so they keep their ranks, and the others still come after them.
// Any call but a rank could tell that rows are gone.
func (p *planner) cutRanks(input plan.Node, w *logical.Window, conditions []logical.Expr) plan.Node {
	// Of n rows in no order, about count * (1 + ln(n/count)) pass.
	const mostKept, leastRowsPerKept = 1024, 4
	countsEarlierRows := func(c logical.WindowCall) bool {
		return c.Fn.Window && (c.Fn.Name == "row_number" || c.Fn.Name == "rank")
	}
	_, others := sliceutil.Partition(w.Calls, countsEarlierRows)
	if len(others) > 0 || len(w.OrderBy) == 0 || !vector.HasWordKey(p.columns.Type(w.OrderBy[0].Column)) || !p.uses(rankCutoff) {
		return input
	}
	count := lastWantedRank(logical.SetOf(logical.Defined(w)...), conditions)
	rows := input.Head().Rows
	kept := float64(count) * p.groups(w.PartitionBy, rows) * float64(p.plan.Gang(input))
	if count < 1 || count > mostKept || rows < leastRowsPerKept*kept {
		return input
	}
	passing := kept * (1 + math.Log(rows/kept))
	return &plan.RankCutoff{Unary: above(input, passing/rows, costGroup), PartitionBy: w.PartitionBy, Key: w.OrderBy[0], Count: int(count)}
}

// lastWantedRank returns the least bound that the conditions put on any of some columns.
func lastWantedRank(ranks logical.Set, conditions []logical.Expr) int64 {
	last := int64(math.MaxInt64)
	for _, condition := range conditions {
		c, ok := scalar.ComparisonOf(condition, scalar.ReadsOnly(ranks))
		if !ok || !scalar.IsColumn(c.Left) {
			continue
		}
		bound, ok := c.Right.(*logical.Const)
		if !ok || bound.Value.Null {
			continue
		}
		switch c.Op {
		case function.Equal, function.LessEqual:
			last = min(last, bound.Value.Word)
		case function.Less:
			last = min(last, max(bound.Value.Word, 1)-1)
		default:
		}
	}
	return last
}
