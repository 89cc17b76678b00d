package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// splitDistinctAggregates removes duplicates by a grouping of their own, which can
// run in two stages and spill.
//
//	Aggregate(k, count(DISTINCT a), x) => Aggregate(k, count(a), Distinct(k, a, x))
//
// With several arguments, or plain calls besides, the lower grouping has one set
// for each argument and one for the plain calls, and each call above reads its own.
func (r *rewriter) splitDistinctAggregates() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		agg, ok := n.(*logical.Aggregate)
		if !ok || !slices.ContainsFunc(agg.Calls, needsDeduplication) || slices.ContainsFunc(agg.Calls, resistsSplitting) {
			return n
		}
		agg.Keys = logical.SetOf(agg.Keys...).List()
		args := &logical.Compute{Input: agg.Input}
		argOf := map[logical.ColumnID]int{}
		for _, call := range agg.Calls {
			if !needsDeduplication(call) {
				continue
			}
			arg := call.Args[0]
			if call.Filter != nil {
				arg = onlyIf(call.Filter, arg)
			}
			position := slices.IndexFunc(args.Exprs, func(e logical.Expr) bool { return logical.Same(e, arg) && !logical.IsVolatile(e) })
			if position < 0 {
				position = len(args.Exprs)
				args.Columns, args.Exprs = append(args.Columns, r.columns.New("", "distinct", arg.Type())), append(args.Exprs, arg)
			}
			argOf[call.Column] = position
		}
		if len(args.Columns) > 1 || len(argOf) < len(agg.Calls) {
			return r.deduplicateBySets(agg, args, argOf)
		}
		agg.Input = distinct(args, slices.Concat(agg.Keys, args.Columns))
		for i, call := range agg.Calls {
			agg.Calls[i] = logical.AggregateCall{Column: call.Column, Fn: call.Fn, Args: r.refs(args.Columns)}
		}
		return agg
	})
}

func needsDeduplication(c logical.AggregateCall) bool {
	return c.Distinct && !c.Fn.Aggregate.IgnoresDuplicates
}

// resistsSplitting leaves to the executor the calls that see order or NULLs.
func resistsSplitting(c logical.AggregateCall) bool {
	return c.Fn.Aggregate.OrderMatters || len(c.OrderBy) > 0 || c.Fn.Aggregate.State == nil || c.Distinct && (len(c.Args) != 1 || c.Fn.CalledOnNull)
}

func (r *rewriter) deduplicateBySets(agg *logical.Aggregate, args *logical.Compute, argOf map[logical.ColumnID]int) logical.Node {
	sets := &logical.GroupingSets{Input: args, Keys: slices.Concat(agg.Keys, args.Columns), SetIndex: r.columns.New("", "set", types.Int8)}
	sets.Columns = mapSlice(sets.Keys, r.columns.Like)
	keys := make([]int, len(agg.Keys))
	for i := range keys {
		keys[i] = i
	}
	for i := range args.Columns {
		sets.Sets = append(sets.Sets, append(slices.Clone(keys), len(keys)+i))
	}
	for i, call := range agg.Calls {
		// An argument is NULL, and so skipped, in every set but its own.
		if position, ok := argOf[call.Column]; ok {
			agg.Calls[i] = logical.AggregateCall{Column: call.Column, Fn: call.Fn, Args: r.refs(sets.Columns[len(keys)+position:][:1])}
			continue
		}
		below := call
		below.Column, below.Distinct = r.columns.Like(call.Column), false
		sets.Calls = append(sets.Calls, below)
		agg.Calls[i] = logical.AggregateCall{
			Column: call.Column, Fn: function.Builtin("any_value", r.columns.Type(call.Column)).Overload, Args: []logical.Expr{r.columns.Ref(below.Column)},
			Filter: &logical.Compare{Op: function.Equal, Left: r.columns.Ref(sets.SetIndex), Right: logical.Int8(int64(len(args.Columns)))},
		}
	}
	if len(sets.Calls) > 0 {
		sets.Sets = append(sets.Sets, keys)
	}
	// The keys' ids now belong to the columns that come out of the sets.
	below := renaming{}
	for _, id := range agg.Keys {
		below[id] = r.columns.Like(id)
	}
	below.applyToTree(sets)
	copy(sets.Columns, agg.Keys)
	agg.Input = sets
	return agg
}
