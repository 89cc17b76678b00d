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
	bestCost := costLookup + scan.Cost/float64(p.plan.Gang(scan)) + costGang
	for _, index := range p.Indexes(scan.From.Table) {
		if n := p.indexScan(scan, index, tableRows); n != nil && n.Cost < bestCost {
			best, bestCost = n, n.Cost
		}
	}
	return best
}

// indexScan returns the lookup that an index offers for a scan's conditions, or nil.
func (p *planner) indexScan(scan *plan.Scan, index *catalog.Index, tableRows float64) *plan.IndexScan {
	if index.Where != nil {
		return nil
	}
	n := &plan.IndexScan{Header: leafHeader(scan.Columns, distribution.Single, 1), From: scan.From, Index: index}
	n.Locus.OnSegment = true
	lookups, rows := 1.0, tableRows
	for _, key := range index.Keys {
		position := slices.Index(scan.From.Stored, key.Column)
		if position < 0 {
			break
		}
		condition, values := lookupValues(scan.From.Columns[position], scan.Conditions)
		isSecondList := len(values) > 1 && lookups > 1
		if values == nil || isSecondList {
			break
		}
		lookups *= float64(len(values))
		rows *= p.selectivity(condition)
		n.Conditions = append(n.Conditions, condition)
		n.Values = append(n.Values, values)
	}
	if len(n.Values) == 0 {
		return nil
	}
	n.Rows = max(rows, 1)
	n.Cost = lookups*costLookup + rows*costFetch
	return n
}

// lookupValues returns a condition that limits a column to some fixed values.
func lookupValues(id logical.ColumnID, conditions []logical.Expr) (condition logical.Expr, values []logical.Expr) {
	isKey := func(e logical.Expr) bool {
		column, ok := e.(*logical.Column)
		return ok && column.ID == id
	}
	for _, c := range conditions {
		if logical.HasSubquery(c) {
			continue
		}
		if equality, ok := scalar.ComparisonOf(c, isKey); ok && equality.Op == function.Equal && scalar.IsFixed(equality.Right) {
			return c, []logical.Expr{equality.Right}
		}
		if in, ok := c.(*logical.In); ok && isKey(in.Arg) && scalar.IsFixed(&logical.And{Args: in.List}) {
			condition, values = c, in.List // unless an equality follows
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
