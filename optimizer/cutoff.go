package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
)

// placeCutoff lets the scans that stream rows into a top-N drop those that can no
// longer be among the first. column is n's for the sort's first key.
//
// It never enters the side of a join that is padded, where a dropped row would come back as NULL.
func placeCutoff(sort *plan.Sort, n plan.Node, column logical.ColumnID) {
	if exprs, _ := n.Reads(); !slices.Contains(n.Head().Columns, column) || slices.ContainsFunc(exprs, logical.IsVolatile) {
		return
	}
	switch n := n.(type) {
	case *plan.Scan:
		n.Cutoff = &plan.Cutoff{Of: sort, Column: column}
	case *plan.Filter, *plan.Compute, *plan.Motion, *plan.Barrier:
		placeCutoff(sort, n.Inputs()[0], column)
	case *plan.Append:
		for i, arm := range n.Arms {
			placeCutoff(sort, arm, n.ArmColumns[i][slices.Index(n.Defines, column)])
		}
	case *plan.Join:
		if !n.TracksInner() {
			placeCutoff(sort, n.Outer, column)
		}
	}
}
