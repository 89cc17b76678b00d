package optimizer

import (
	"cmp"
	"math"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// sourceScan reads rows from outside, and tells their source of the conditions that it could test without harm.
func (p *planner) sourceScan(n *logical.SourceScan, conditions []logical.Expr) *plan.SourceScan {
	estimate := n.Source.Estimate()
	locus := distribution.Single
	if estimate.Parallel {
		locus = distribution.Scattered
	}
	scan := &plan.SourceScan{Header: leafHeader(n.Columns, locus, cmp.Or(estimate.Rows, unknownRows)), From: n, RowsUnknown: estimate.Rows == 0}
	if estimate.Column != nil {
		source := &sourceStats{rows: scan.Rows}
		for i, id := range n.Columns {
			delete(p.stats, id)
			p.unread[id] = func() columnStats { return estimatedStats(estimate.Column(n.Positions[i]), p.columns.Type(id), source) }
		}
	}
	own := scalar.ReadsOnly(logical.SetOf(n.Columns...))
	for _, c := range conditions {
		if own(c) && scalar.CanRepeat(c) && !scalar.MayFail(scalar.Untried(c)) {
			scan.Hints = append(scan.Hints, c)
		}
	}
	return scan
}

func estimatedStats(estimate logical.ColumnEstimate, t types.T, source *sourceStats) columnStats {
	s := columnStats{known: estimate.Distinct > 0, distinct: source.rows, domain: 1, nulls: estimate.NullFraction, source: source}
	if s.known {
		s.distinct = min(estimate.Distinct, source.rows)
		s.domain = s.distinct
	}
	least, hasLeast := scalar.Magnitude(t, estimate.Min)
	greatest, hasGreatest := scalar.Magnitude(t, estimate.Max)
	if hasLeast && hasGreatest {
		s.min, s.max = least, greatest
	}
	return s
}

// limitSource tells a source how many rows are enough, if they reach a Limit one for one.
func limitSource(limit *logical.Limit, input plan.Node) {
	switch n := input.(type) {
	case *plan.Compute:
		limitSource(limit, n.Input)
	case *plan.SourceScan:
		if _, last, known := limit.ConstantBounds(); known && last < math.MaxInt64 {
			n.Limit = last
		}
	}
}
