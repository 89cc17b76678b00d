package rewrite

import (
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

// liftComputes evaluates a subquery's expressions after the joins and filters above
// it, as PostgreSQL does: only for the rows that are left, which are also the only
// ones that may raise an error. The joins on both sides can then be ordered together.
//
//	Compute(e, a) JOIN b => Compute(e, a JOIN b), unless the join reads e
//
// Nothing is lifted out of a side that the join pads, where it must be NULL.
func (r *rewriter) liftComputes() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		var sides []*logical.Node
		read := logical.Set{}
		switch n := n.(type) {
		case *logical.Filter:
			sides = n.Inputs()
		case *logical.Join:
			if n.Kind != logical.FullJoin {
				sides = append(sides, &n.Left)
				read = logical.Free(n.Right)
			}
			if n.Kind == logical.InnerJoin {
				sides = append(sides, &n.Right)
			}
		}
		result := n
		for _, side := range sides {
			result = liftFrom(side, read.Union(logical.NodeReads(n)), result)
		}
		return result
	})
}

// liftFrom moves the expressions that are not read from the Computes at side to above top.
func liftFrom(side *logical.Node, read logical.Set, top logical.Node) logical.Node {
	compute, ok := (*side).(*logical.Compute)
	if !ok {
		return top
	}
	kept := &logical.Compute{Input: compute.Input}
	lifted := &logical.Compute{}
	for i, id := range compute.Columns {
		to := lifted
		if e := compute.Exprs[i]; read.Has(id) || !scalar.CanRepeat(e) || scalar.IsFixed(e) {
			to = kept
		}
		to.Columns = append(to.Columns, id)
		to.Exprs = append(to.Exprs, compute.Exprs[i])
	}
	*side = compute.Input
	if len(kept.Columns) > 0 {
		*side, side = kept, &kept.Input
	}
	top = liftFrom(side, read.Union(logical.Reads(kept.Exprs...)), top)
	if len(lifted.Columns) == 0 {
		return top
	}
	lifted.Input = top
	return lifted
}
