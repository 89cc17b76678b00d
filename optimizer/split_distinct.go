package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// splitDistinctAggregates removes duplicates by an aggregate of their own, which
// can run in two stages and spill, when all calls are DISTINCT over the same arguments.
//
//	Aggregate(k, count(DISTINCT a), x) => Aggregate(k, count(a), Distinct(k, a, x))
func (r *rewriter) splitDistinctAggregates() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		agg, ok := n.(*logical.Aggregate)
		if !ok || len(agg.Calls) == 0 {
			return n
		}
		args := agg.Calls[0].Args
		for _, call := range agg.Calls {
			if !call.Distinct || call.Filter != nil || call.Fn.Aggregate.OrderMatters || len(call.OrderBy) > 0 ||
				!slices.EqualFunc(call.Args, args, logical.Same) || slices.ContainsFunc(args, logical.IsVolatile) {
				return n
			}
		}
		ids := mapSlice(args, func(arg logical.Expr) logical.ColumnID { return r.columns.New("", "distinct", arg.Type()) })
		agg.Input = distinct(&logical.Compute{Input: agg.Input, Columns: ids, Exprs: args}, slices.Concat(agg.Keys, ids))
		for i := range agg.Calls {
			agg.Calls[i].Distinct, agg.Calls[i].Args = false, r.refs(ids)
		}
		return agg
	})
}
