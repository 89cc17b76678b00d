package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/logical"
)

// inlineCorrelatedCTEs puts the query of a CTE that reads outer columns in the place
// of its scans, since a shared one is computed only once for the statement.
//
// It goes before inlineCTEs, whose copy of the query around such a CTE renames the columns that it reads.
func (r *rewriter) inlineCorrelatedCTEs() {
	for _, cte := range slices.Backward(r.ctes()) {
		if !logical.Free(cte.Plan).Empty() {
			r.inlineCTE(cte)
		}
	}
}

// inlineCTEs puts a CTE's query in the place of its scans, where filters and
// join ordering can reach it.
//
// A CTE stays shared if it is read twice, asks to be, or is volatile.
func (r *rewriter) inlineCTEs() {
	for _, cte := range r.ctes() {
		scans := 0
		for _, root := range r.roots() {
			logical.Walk(*root, func(n logical.Node) {
				if scan, ok := n.(*logical.CTEScan); ok && scan.CTE == cte {
					scans++
				}
			})
		}
		wanted := cte.Sharing == logical.ShareNever || cte.Sharing == logical.ShareIfReused && scans == 1
		if wanted && !logical.IsImpure(cte.Plan) {
			r.inlineCTE(cte)
		}
	}
}

func (r *rewriter) inlineCTE(cte *logical.CTE) {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		scan, ok := n.(*logical.CTEScan)
		if !ok || scan.CTE != cte {
			return n
		}
		body := copyTree(cte.Plan)
		return &logical.Compute{Input: body, Columns: scan.Columns, Exprs: r.refs(sliceutil.Map(cte.Columns, r.refresh(body).of))}
	})
}
