package optimizer

import (
	"cmp"
	"math"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

// sourceScan reads rows from outside, and tells their source of the conditions that it could test without harm.
func sourceScan(n *logical.SourceScan, conditions []logical.Expr) *plan.SourceScan {
	estimate := n.Source.Estimate()
	locus := distribution.Single
	if estimate.Parallel {
		locus = distribution.Scattered
	}
	scan := &plan.SourceScan{Header: leafHeader(n.Columns, locus, cmp.Or(estimate.Rows, unknownRows)), From: n}
	own := scalar.ReadsOnly(logical.SetOf(n.Columns...))
	for _, c := range conditions {
		if own(c) && scalar.CanRepeat(c) && !scalar.MayFail(scalar.Untried(c)) {
			scan.Hints = append(scan.Hints, c)
		}
	}
	return scan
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
