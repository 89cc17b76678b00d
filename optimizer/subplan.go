package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// planSubqueries gives a SubPlan to each subquery that is left in an expression.
func (p *planner) planSubqueries() {
	// Walk goes on into the SubPlans of a node once it has been visited.
	p.plan.Walk(func(n plan.Node) {
		for _, sub := range plan.Subqueries(n) {
			if p.plan.SubPlans[sub.Plan] == nil {
				p.plan.SubPlans[sub.Plan] = p.subPlan(sub, len(p.plan.SubPlans)+1)
			}
		}
	})
}

func (p *planner) subPlan(sub *logical.Subquery, number int) *plan.SubPlan {
	s := &plan.SubPlan{
		Number:   number,
		Subquery: sub,
		Volatile: logical.TreeIsVolatile(sub.Plan),
		Reads:    sliceutil.Map(logical.Reads(sub).List(), p.columns.Ref),
	}
	switch {
	case !logical.Free(sub.Plan).Empty():
		s.Mode = plan.PerRow
		s.Root = p.implementRerun(sub.Plan, true)
	case sub.Kind != logical.Any:
		// One row shows that there are some, and two that there are too many.
		enough := logical.Int8(2 - int64(vector.Bit(sub.Kind == logical.Exists)))
		s.Mode = plan.InitPlan
		s.Root = p.implement(sub.Plan)
		if s.Root.Head().Locus.Distributed() {
			s.Root = p.gathered(&plan.Limit{Unary: above(s.Root, 1, 0), Count: enough, Partial: true})
		}
	default:
		s.Mode = plan.Collected
		s.Root = p.implement(sub.Plan)
		p.hashTest(s)
		s.Root = p.everywhere(s.Root)
	}
	return s
}

// hashTest gives a SubPlan keys if its test is nothing but equalities.
func (p *planner) hashTest(s *plan.SubPlan) {
	inner := logical.Outputs(s.Subquery.Plan)
	var equalities []*logical.Compare
	for _, part := range scalar.Conjuncts(s.Subquery.Test) {
		c, ok := scalar.ComparisonOf(part, scalar.ReadsOnly(inner))
		if !ok || c.Op != function.Equal || logical.Reads(c.Right).Meets(inner) || logical.HasSubquery(c.Left) {
			return
		}
		equalities = append(equalities, c)
	}
	for _, c := range equalities {
		s.Probe = append(s.Probe, c.Right)
		s.Keys = append(s.Keys, plan.JoinKey{Inner: p.asColumn(&s.Root, c.Left), Type: keyType(c)})
	}
}

// implementRerun plans a tree that is, or is not, rerun for each outer row or round.
func (p *planner) implementRerun(n logical.Node, rerun bool) plan.Node {
	defer func(was bool) { p.rerun = was }(p.rerun)
	p.rerun = rerun
	return p.implement(n)
}

// isWorthKeeping reports whether part of a rerun tree should be computed once and
// kept. Everything that reads a table is, since a motion cannot be rescanned.
func isWorthKeeping(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Values, *logical.RowByRow:
		return false
	case *logical.Scan, *logical.SourceScan, *logical.CTEScan:
		return true
	default:
		return logical.Free(n).Empty() && !logical.TreeIsVolatile(n)
	}
}

func (p *planner) keep(n logical.Node) plan.Node {
	source := &plan.Materialize{Unary: above(p.everywhere(p.implementRerun(n, false)), 1, costMove), Prefetched: p.uses(Prefetching)}
	scan := p.sharedScan(source, source.Columns, source.Columns)
	scan.Head().Locus = distribution.Locus{Kind: distribution.General}
	return scan
}

// filterKept plans a correlated filter over kept rows. With an equality it is a
// join of the outer values to those rows, so each run is a lookup, not a scan.
func (p *planner) filterKept(n *logical.Filter) plan.Node {
	own := logical.Outputs(n.Input)
	fixed, changing := sliceutil.Partition(n.Conditions, func(e logical.Expr) bool {
		return scalar.Within(own)(e) && !logical.IsVolatile(e) && !scalar.MayFail(e)
	})
	kept := p.keep(scalar.Filtered(n.Input, fixed))
	outer := values(nil, [][]logical.Expr{nil})
	var on, rest []logical.Expr
	for _, condition := range changing {
		c, ok := scalar.ComparisonOf(condition, scalar.ReadsOnly(own))
		if ok && c.Op == function.Equal && scalar.CanRepeat(c) && !logical.Reads(c.Right).Meets(own) && !scalar.MayFail(c.Left) {
			value := p.columns.New("", "outer", c.Right.Type())
			outer = p.compute(outer, []logical.ColumnID{value}, []logical.Expr{c.Right})
			on = append(on, &logical.Compare{Op: c.Op, Left: c.Left, Right: p.columns.Ref(value)})
		} else {
			rest = append(rest, condition)
		}
	}
	if len(on) == 0 {
		return p.filter(kept, changing)
	}
	spec := p.specifyJoin(logical.InnerJoin, on, outputsOf(outer), own)
	return p.filter(p.join(spec, outer, kept, p.chooseJoin(spec, sideOf(outer), sideOf(kept), true)), rest)
}

func (p *planner) dependentJoin(n *logical.Join) plan.Node {
	outer := p.implement(n.Left)
	inner := p.implementRerun(scalar.MergeFilter(n.Right, n.On), true)
	params := logical.Free(n.Right).Union(logical.Reads(n.On...)).Intersect(logical.Outputs(n.Left)).List()
	join := &plan.DependentJoin{
		Header: above(outer, inner.Head().Rows, inner.Head().Cost).Header,
		Outer:  outer, Inner: inner, Params: params, Padded: n.Kind == logical.LeftJoin,
	}
	join.Columns = slices.Concat(join.Columns, inner.Head().Columns)
	return join
}
