package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// windowsToJoins spares a large input its sort where the calls are aggregates
// over whole partitions. All segments then share the work, even of one partition.
//
//	Window(sum(a) OVER (PARTITION BY k), x) => x JOIN Aggregate(k, sum(a), x) ON k
func (r *rewriter) windowsToJoins() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		window, ok := n.(*logical.Window)
		if !ok || len(window.OrderBy) > 0 || slices.ContainsFunc(window.Calls, needsFrame) {
			return n
		}
		if !r.scansManyRows(window.Input) || !canReread(window.Input) {
			return n
		}
		input, again := r.reread(window.Input)
		keys := logical.SetOf(window.PartitionBy...).List()
		totals := aggregateAgain(again, keys, sliceutil.Map(window.Calls, func(c logical.WindowCall) logical.AggregateCall {
			return logical.AggregateCall{Column: c.Column, Fn: c.Fn, Args: c.Args, Filter: c.Filter}
		}))
		return &logical.Join{Left: input, Right: totals, On: r.pairwise(keys, function.NotDistinct, totals.Keys)}
	})
}

// needsFrame reports whether a call in a window without an order is more than its partition's aggregate.
func needsFrame(c logical.WindowCall) bool {
	frame := c.Frame
	whole := frame.Unit == logical.Range || frame.Start.Kind == logical.UnboundedPreceding && frame.End.Kind == logical.UnboundedFollowing
	return !whole || frame.Exclude != logical.ExcludeNothing || c.Fn.Aggregate == nil || c.Fn.Aggregate.OrderMatters
}

// scansManyRows reports whether n's rows come straight from a large table, and so in no order.
func (r *rewriter) scansManyRows(n logical.Node) bool {
	const many = 32 * vector.BatchRows
	switch n := n.(type) {
	case *logical.Scan:
		return r.TableRows(n.Table) >= many
	case *logical.Filter, *logical.Compute, *logical.Join:
		return slices.ContainsFunc(n.Inputs(), func(input *logical.Node) bool { return r.scansManyRows(*input) })
	}
	return false
}
