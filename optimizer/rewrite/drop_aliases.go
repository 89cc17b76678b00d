package rewrite

import (
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/logical"
)

// dropAliases removes computed columns that only rename another, so that they
// do not stand between joins or hide a distribution key.
//
//	Compute(b = a, x) => x, with a for b everywhere
//
// An alias of an outer query's column stays: an outer join above may make it NULL.
func (r *rewriter) dropAliases() {
	aliases := renaming{}
	r.rewriteNodes(func(n logical.Node) logical.Node {
		compute, ok := n.(*logical.Compute)
		if !ok {
			return n
		}
		kept := &logical.Compute{Input: compute.Input}
		available := logical.SetOf(sliceutil.Map(compute.Input.Output(), aliases.of)...)
		for i, id := range compute.Columns {
			source, ok := compute.Exprs[i].(*logical.Column)
			if ok && available.Has(aliases.of(source.ID)) && r.columns.Type(source.ID) == r.columns.Type(id) {
				aliases[id] = aliases.of(source.ID)
			} else {
				kept.Columns = append(kept.Columns, id)
				kept.Exprs = append(kept.Exprs, compute.Exprs[i])
			}
		}
		if len(kept.Columns) == 0 {
			return compute.Input
		}
		return kept
	})
	if len(aliases) == 0 {
		return
	}
	for _, root := range r.roots() {
		aliases.applyToTree(*root)
	}
	for _, cte := range r.ctes() {
		cte.Columns = sliceutil.Map(cte.Columns, aliases.of)
	}
	r.query.Result = sliceutil.Map(r.query.Result, aliases.of)
}
