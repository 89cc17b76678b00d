package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// inlineCTEs puts a CTE's query in the place of its scans, where filters and
// join ordering can reach it.
//
// A CTE stays shared if it is read twice, asks to be, or is volatile. A correlated
// one is always inlined, since a shared one is computed once for the statement.
func (r *rewriter) inlineCTEs() {
	// These go first, since a copy of the query around one renames the columns that it reads.
	for _, cte := range slices.Backward(r.ctes()) {
		if !logical.Free(cte.Plan).Empty() {
			r.inlineCTE(cte)
		}
	}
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
		if wanted && !hasEffects(cte.Plan) {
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
		return &logical.Compute{Input: body, Columns: scan.Columns, Exprs: r.refs(mapSlice(cte.Columns, r.refresh(body).of))}
	})
}

func hasEffects(root logical.Node) (found bool) {
	logical.Walk(root, func(n logical.Node) {
		_, modifies := n.(*logical.Modify)
		found = found || modifies
	})
	return found || logical.TreeIsVolatile(root)
}
