package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// pruneColumns stops reading and computing the columns that nothing uses.
func (r *rewriter) pruneColumns() {
	p := pruner{cteNeeds: map[*logical.CTE]logical.Set{}}
	r.query.Root = p.prune(r.query.Root, logical.SetOf(r.query.Result...))
	for _, cte := range r.ctes() {
		cte.Plan = p.prune(cte.Plan, p.cteNeeds[cte])
	}
}

type pruner struct {
	cteNeeds map[*logical.CTE]logical.Set
}

func (p *pruner) prune(n logical.Node, needed logical.Set) logical.Node {
	if compute, ok := n.(*logical.Compute); ok {
		// A volatile function may be called for its effect alone.
		for i, e := range compute.Exprs {
			if logical.IsVolatile(e) {
				needed = needed.Union(logical.SetOf(compute.Columns[i]))
			}
		}
	}
	p.trim(n, needed)
	if compute, ok := n.(*logical.Compute); ok && len(compute.Columns) == 0 {
		return p.prune(compute.Input, needed)
	}
	if window, ok := n.(*logical.Window); ok && len(window.Calls) == 0 {
		return p.prune(window.Input, needed)
	}
	for _, sub := range logical.Subqueries(n) {
		sub.Plan = p.prune(sub.Plan, logical.Reads(sub.Operands()...).Union(logical.SetOf(sub.Result)))
	}
	needed = needed.Union(logical.NodeReads(n))
	// The right side of a join goes first, since it may read the left.
	for _, input := range slices.Backward(n.Inputs()) {
		*input = p.prune(*input, needed)
		if join, ok := n.(*logical.Join); ok && input == &join.Right {
			needed = needed.Union(logical.Free(join.Right))
		}
	}
	return n
}

// trim removes the unneeded columns that n defines.
func (p *pruner) trim(n logical.Node, needed logical.Set) {
	unneededCall := func(c logical.AggregateCall) bool { return !needed.Has(c.Column) }
	switch n := n.(type) {
	case *logical.Scan:
		n.Stored = logical.Keep(n.Stored, n.Columns, needed)
		n.Columns = logical.Keep(n.Columns, n.Columns, needed)
	case *logical.SourceScan:
		n.Positions = logical.Keep(n.Positions, n.Columns, needed)
		n.Columns = logical.Keep(n.Columns, n.Columns, needed)
	case *logical.Compute:
		n.Exprs = logical.Keep(n.Exprs, n.Columns, needed)
		n.Columns = logical.Keep(n.Columns, n.Columns, needed)
	case *logical.SetOp:
		for i := range n.ArmColumns {
			n.ArmColumns[i] = logical.Keep(n.ArmColumns[i], n.Columns, needed)
		}
		n.Columns = logical.Keep(n.Columns, n.Columns, needed)
	case *logical.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, unneededCall)
	case *logical.GroupingSets:
		n.Calls = slices.DeleteFunc(n.Calls, unneededCall)
	case *logical.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(c logical.WindowCall) bool { return !needed.Has(c.Column) })
	case *logical.CTEScan:
		p.cteNeeds[n.CTE] = p.cteNeeds[n.CTE].Union(logical.SetOf(logical.Keep(n.CTE.Columns, n.Columns, needed)...))
	}
}
