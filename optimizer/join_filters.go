package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// placeJoinFilters lets scans drop rows that a join above them will not match.
//
// A join's inner side is complete before anything below its outer side starts,
// the inner sides of lower joins included, so a filter passes along a chain of
// joins before any of them runs. It never enters a shared CTE, which others read too.
func (p *planner) placeJoinFilters(n *plan.Join) {
	if !n.Prefetched || n.KeepsOuter() {
		return
	}
	for i, key := range n.Keys {
		if key.Tried {
			continue
		}
		inner := p.column(key.Inner).among(n.Inner.Head().Rows)
		filter := &plan.JoinFilter{Key: i, Type: key.Type}
		applied := false
		eachSource(n.Outer, key.Outer, func(scan plan.Filterable, column logical.ColumnID) {
			if !key.NullsMatch && filterPays(n.Inner, inner, scan, p.column(column)) {
				scan.AddJoinFilter(plan.AppliedFilter{JoinFilter: filter, Column: column})
				applied = true
			}
		})
		if applied {
			n.Filters = append(n.Filters, filter)
		}
	}
}

// filterPays reports whether a filter of a join's inner keys is worth building for a scan.
func filterPays(inner plan.Node, innerKey columnStats, scan plan.Node, scanKey columnStats) bool {
	if inner.Head().Rows >= 2*scan.Head().Rows {
		return false // building it would cost more than it can save
	}
	// An inner side with nearly all the scan's keys would drop too few rows. One whose
	// keys are guessed, or that is filtered itself, may have fewer than estimated.
	const nearlyAll = 0.9
	lacksKeys := innerKey.distinct < nearlyAll*scanKey.distinct
	uncertain := !innerKey.known || hasConditions(inner)
	return lacksKeys || uncertain
}

// hasConditions reports whether a tree drops rows, and so may have fewer than estimated.
func hasConditions(n plan.Node) bool {
	exprs, _ := n.Reads()
	switch n := n.(type) {
	case *plan.Scan:
		return len(exprs)+len(n.JoinFilters) > 0
	case *plan.SourceScan:
		return len(n.JoinFilters) > 0
	case *plan.Filter, *plan.Limit, *plan.IndexScan, *plan.IndexJoin:
		return true
	}
	return slices.ContainsFunc(n.Inputs(), hasConditions)
}

// eachSource finds the scans where dropping the rows that lack some values of a
// column only drops such rows from n's output, or pads that column with NULL.
func eachSource(n plan.Node, column logical.ColumnID, found func(plan.Filterable, logical.ColumnID)) {
	if exprs, _ := n.Reads(); !slices.Contains(n.Head().Columns, column) || slices.ContainsFunc(exprs, logical.IsVolatile) {
		return
	}
	switch n := n.(type) {
	case plan.Filterable:
		found(n, column)
	case *plan.Filter, *plan.Motion, *plan.Expand, *plan.IndexJoin, *plan.Aggregate, *plan.Barrier, *plan.Sort: // a top-N's Sort is behind its Limit
		eachSource(n.Inputs()[0], column, found)
	case *plan.Compute:
		if i := slices.Index(n.Defines, column); i >= 0 {
			source, ok := scalar.WithoutRelabel(n.Exprs[i]).(*logical.Column)
			if !ok {
				return
			}
			column = source.ID
		}
		eachSource(n.Input, column, found)
	case *plan.Window:
		if slices.Contains(n.From.PartitionBy, column) {
			eachSource(n.Input, column, found)
		}
	case *plan.RankCutoff:
		if slices.Contains(n.PartitionBy, column) {
			eachSource(n.Input, column, found)
		}
	case *plan.Append:
		for i, arm := range n.Arms {
			eachSource(arm, n.ArmColumns[i][slices.Index(n.Defines, column)], found)
		}
	case *plan.Join:
		eachJoinSource(n, column, found)
	}
}

func eachJoinSource(n *plan.Join, column logical.ColumnID, found func(plan.Filterable, logical.ColumnID)) {
	eachSource(n.Outer, column, found)
	if n.Kind != logical.AsOfJoin { // where another row would take a dropped one's place
		eachSource(n.Inner, column, found)
	}
	if n.Kind == logical.FullJoin {
		return
	}
	// Rows of the other side that lack the values could only have matched dropped rows.
	for _, key := range n.Keys {
		if key.Tried || key.Type.Rep == types.RepDecimal {
			continue // the other side's value may be unknown, or not fit the filter's key form
		}
		if key.Outer == column && !n.Flipped {
			eachSource(n.Inner, key.Inner, found)
		}
		if key.Inner == column && (n.Flipped || n.Kind == logical.InnerJoin) {
			eachSource(n.Outer, key.Outer, found)
		}
	}
}
