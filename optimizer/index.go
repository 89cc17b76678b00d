package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// cheapestIndexScan returns a lookup that costs less than the scan, or nil. An
// index serves equalities on a prefix of its columns, one of which may be a list.
// Ranges are left to the scan, which skips blocks by their bounds.
func (p *planner) cheapestIndexScan(scan *plan.Scan, tableRows float64) (best *plan.IndexScan) {
	if p.Indexes == nil || !p.uses(indexScans) || slices.Contains(scan.From.Stored, catalog.SegmentID) {
		return nil
	}
	// A scan pays for starting its goroutines as well.
	limit := costLookup + scan.Cost/float64(p.plan.Gang(scan)) + costGang
	for _, index := range p.Indexes(scan.From.Table) {
		n := &plan.IndexScan{Header: leafHeader(scan.Columns, distribution.Single, 1), From: scan.From, Index: index}
		n.Locus.OnSegment = true
		keys, rows := 1.0, tableRows
		for _, key := range index.Keys {
			position := slices.Index(scan.From.Stored, key.Column)
			if position < 0 || index.Where != nil {
				break
			}
			condition, values := lookupValues(scan.From.Columns[position], scan.Conditions)
			if values == nil || len(values) > 1 && keys > 1 {
				break
			}
			keys, rows = keys*float64(len(values)), rows*p.selectivity(condition)
			n.Conditions, n.Values = append(n.Conditions, condition), append(n.Values, values)
		}
		if n.Rows, n.Cost = max(rows, 1), keys*costLookup+rows*costFetch; len(n.Values) > 0 && n.Cost < limit {
			best, limit = n, n.Cost
		}
	}
	return best
}

// lookupValues returns a condition that limits a column to some fixed values.
func lookupValues(id logical.ColumnID, conditions []logical.Expr) (condition logical.Expr, values []logical.Expr) {
	isKey := func(e logical.Expr) bool { column, ok := e.(*logical.Column); return ok && column.ID == id }
	for _, c := range conditions {
		if equality, ok := scalar.ComparisonOf(c, isKey); ok && equality.Op == function.Equal && scalar.IsFixed(equality.Right) && !scalar.HasSubquery(c) {
			return c, []logical.Expr{equality.Right}
		}
		if in, ok := c.(*logical.In); ok && isKey(in.Arg) && scalar.IsFixed(&logical.And{Args: in.List}) && !scalar.HasSubquery(c) {
			condition, values = c, in.List
		}
	}
	return condition, values
}

// remaining returns the conditions that a lookup leaves to be tested. A numeric key
// is compared at the column's scale, so it may find values that only round alike.
func remaining(n *plan.IndexScan, conditions []logical.Expr) []logical.Expr {
	_, rest := sliceutil.Partition(conditions, func(c logical.Expr) bool {
		i := slices.Index(n.Conditions, c)
		return i >= 0 && n.Values[i][0].Type().Rep != types.RepDecimal
	})
	return rest
}
