package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// splitDistinctAggregates removes duplicates by a grouping of their own, which can
// run in two stages and spill.
//
//	Aggregate(k, count(DISTINCT a), x) => Aggregate(k, count(a), Distinct(k, a, x))
//
// With several arguments, or plain calls besides, each has an aggregate of its own.
// They all have the same groups, and are joined on k.
func (r *rewriter) splitDistinctAggregates() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		agg, ok := n.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(agg.Calls, canSplit) {
			return n
		}
		agg.Keys = logical.SetOf(agg.Keys...).List()
		parts := callsByDistinctArgument(agg.Calls)
		if len(parts) == 1 {
			return r.deduplicated(agg)
		}
		if !canReread(agg.Input) {
			return n
		}
		input, again := r.reread(agg.Input)
		joined := r.deduplicated(&logical.Aggregate{Input: input, Keys: agg.Keys, Calls: parts[0]})
		for _, calls := range parts[1:] {
			part := aggregateAgain(again, agg.Keys, calls)
			on := r.pairwise(agg.Keys, function.NotDistinct, part.Keys)
			joined = &logical.Join{Left: joined, Right: r.deduplicated(part), On: on}
		}
		return joined
	})
}

// aggregateAgain aggregates another reading of the rows that keys and calls refer to.
func aggregateAgain(again func() (logical.Node, renaming), keys []logical.ColumnID, calls []logical.AggregateCall) *logical.Aggregate {
	input, renamed := again()
	agg := &logical.Aggregate{Input: input, Keys: slices.Clone(keys), Calls: calls}
	renamed.applyToTree(agg)
	return agg
}

// canSplit leaves to the executor the calls that see order or NULLs.
func canSplit(c logical.AggregateCall) bool {
	return c.NeedsDeduplication() && !c.Fn.Aggregate.OrderMatters && len(c.OrderBy) == 0 && len(c.Args) == 1 && !c.Fn.CalledOnNull
}

// distinctArgument returns the values whose duplicates a call ignores, or nil if it is not split.
func distinctArgument(c logical.AggregateCall) logical.Expr {
	switch {
	case !canSplit(c):
		return nil
	case c.Filter != nil:
		return scalar.OnlyIf(c.Filter, c.Args[0])
	}
	return c.Args[0]
}

func callsByDistinctArgument(calls []logical.AggregateCall) (parts [][]logical.AggregateCall) {
	for _, call := range calls {
		arg := distinctArgument(call)
		i := slices.IndexFunc(parts, func(part []logical.AggregateCall) bool {
			other := distinctArgument(part[0])
			return arg == nil && other == nil || arg != nil && other != nil && logical.Same(arg, other) && !logical.IsVolatile(arg)
		})
		if i < 0 {
			i = len(parts)
			parts = append(parts, nil)
		}
		parts[i] = append(parts[i], call)
	}
	return parts
}

// deduplicated rewrites an aggregate whose calls all have one distinct argument, or none.
func (r *rewriter) deduplicated(agg *logical.Aggregate) logical.Node {
	arg := distinctArgument(agg.Calls[0])
	if arg == nil {
		return agg
	}
	input, id := r.computing(agg.Input, "distinct", arg)
	agg.Input = distinct(input, append(slices.Clone(agg.Keys), id))
	for i, call := range agg.Calls {
		agg.Calls[i] = logical.AggregateCall{Column: call.Column, Fn: call.Fn, Args: []logical.Expr{r.columns.Ref(id)}}
	}
	return agg
}
