package optimizer

import (
	"math"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

func sorted(input plan.Node, keys []logical.SortKey) *plan.Sort {
	return &plan.Sort{Unary: above(input, 1, costSort*math.Log2(input.Head().Rows+1)), Keys: keys}
}

// sort sorts on each segment and merges. With a bound, each keeps only the rows
// that the Limit can reach.
func (p *planner) sort(n *logical.Sort, bound *logical.Limit) plan.Node {
	p.top = p.topNOf(n, bound)
	local := sorted(p.implement(n.Input), n.Keys)
	p.top = nil
	if bound != nil {
		local.Count = bound.Count
		local.Offset = bound.Offset
		local.Rows = min(local.Rows, p.limitedRows(bound)*float64(p.plan.Gang(local)))
	}
	return p.merged(local)
}

// merged brings the segments' sorted rows together, in order.
func (p *planner) merged(local *plan.Sort) plan.Node {
	if !local.Locus.Distributed() {
		return local
	}
	merge := p.motion(plan.Gather, local, nil)
	merge.Merge = local.Keys
	return merge
}

func (p *planner) limit(n *logical.Limit) plan.Node {
	// Each segment may stop early, unless the bounds could differ between them.
	bounded := n.Count != nil && len(n.Ties) == 0 && scalar.CanRepeat(n.Count) && (n.Offset == nil || scalar.CanRepeat(n.Offset))
	var input plan.Node
	if sort, ok := n.Input.(*logical.Sort); ok && bounded && (!p.rerun || !isWorthKeeping(sort)) {
		input = p.sort(sort, n)
	} else {
		input = p.implement(n.Input)
		limitSource(n, input)
	}
	if bounded && input.Head().Locus.Distributed() {
		partial := &plan.Limit{Unary: above(input, 1, 0), Count: n.Count, Offset: n.Offset, Partial: true}
		partial.Rows = min(partial.Rows, p.limitedRows(n)*float64(p.Segments))
		input = partial
	}
	limit := &plan.Limit{Unary: above(p.gathered(input), 1, 0), Count: n.Count, Offset: n.Offset, Ties: n.Ties}
	limit.Rows = min(limit.Rows, p.limitedRows(n))
	return limit
}
