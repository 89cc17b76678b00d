package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// joinSpec is a join's conditions, sorted by how they can be evaluated. Keys and
// bounds have an expression of the left side on the left.
type joinSpec struct {
	kind         logical.JoinKind
	keys, bounds []*logical.Compare
	others       []logical.Expr
	mark         logical.ColumnID
	test         logical.Expr
}

func (p *planner) specifyJoin(kind logical.JoinKind, on []logical.Expr, left, right logical.Set) *joinSpec {
	spec := &joinSpec{kind: kind}
	for _, condition := range on {
		c, ok := comparisonOf(condition, readsOnly(left))
		switch {
		case !ok || !readsOnly(right)(c.Right) || logical.IsVolatile(c) || c.Op == function.NotEqual || c.Op == function.Distinct:
			spec.others = append(spec.others, condition)
		case c.Op == function.Equal || c.Op == function.NotDistinct:
			spec.keys = append(spec.keys, c)
		default:
			spec.bounds = append(spec.bounds, c)
		}
	}
	return spec
}

// keptInput returns what n reads, if it is just a rerun tree's kept rows.
func keptInput(n plan.Node) plan.Node {
	if scan, ok := n.(*plan.SharedScan); ok && scan.Source.Name == "" {
		return scan.Source.Input
	}
	return nil
}

func outputsOf(n plan.Node) logical.Set { return logical.SetOf(n.Head().Columns...) }

// rangeBounds returns the most inequalities that bound one inner expression,
// with that expression on their left.
func rangeBounds(bounds []*logical.Compare, buildLeft bool) (best []*logical.Compare) {
	if !buildLeft {
		bounds = mapSlice(bounds, commuted)
	}
	for _, candidate := range bounds {
		if same, _ := partition(bounds, func(c *logical.Compare) bool { return logical.Same(c.Left, candidate.Left) }); len(same) > len(best) {
			best = same
		}
	}
	return best
}

func commuted(c *logical.Compare) *logical.Compare {
	return &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}
}

// keyType returns the type in whose key form both sides of an equality are compared.
func keyType(c *logical.Compare) types.T {
	left, right := c.Left.Type().Underlying(), c.Right.Type().Underlying()
	if left.Mod != right.Mod {
		return left.Plain()
	}
	return left
}

// asColumn returns a column of the node that holds e, computing one if need be.
func (p *planner) asColumn(n *plan.Node, e logical.Expr) logical.ColumnID {
	if column, ok := e.(*logical.Column); ok {
		return column.ID
	}
	id := p.columns.New("", "key", e.Type())
	*n = p.compute(*n, []logical.ColumnID{id}, []logical.Expr{e})
	return id
}

// join builds the node that chooseJoin costed.
func (p *planner) join(spec *joinSpec, left, right plan.Node, choice joinChoice) plan.Node {
	n := &plan.Join{Kind: spec.kind, Outer: left, Inner: right, Mark: spec.mark, Test: spec.test, Prefetched: p.uses(Prefetching)}
	n.Columns, n.Rows, n.Cost, n.Locus = left.Head().Columns, choice.rows, choice.cost, choice.locus
	if spec.kind.KeepsRight() {
		n.Columns = slices.Concat(n.Columns, right.Head().Columns)
	} else if spec.mark != 0 {
		n.Columns = append(slices.Clone(n.Columns), spec.mark)
	}
	keys := spec.keys
	if choice.buildLeft {
		n.Outer, n.Inner, keys = right, left, mapSlice(keys, commuted)
		n.Flipped = spec.kind != logical.InnerJoin && spec.kind != logical.FullJoin
	}
	if kept := keptInput(n.Inner); kept != nil && n.Prefetched && !n.TracksInner() {
		n.Inner = kept
	} else if p.rerun {
		n.Prefetched = false
	}

	for _, c := range keys {
		n.Keys = append(n.Keys, plan.JoinKey{
			Outer: p.asColumn(&n.Outer, c.Left), Inner: p.asColumn(&n.Inner, c.Right), Type: keyType(c), NullsMatch: c.Op == function.NotDistinct,
		})
	}
	conditions := slices.Clone(spec.others)
	var bounds []*logical.Compare
	if len(keys) == 0 {
		bounds = rangeBounds(spec.bounds, choice.buildLeft)
	}
	for i, c := range bounds {
		bound := plan.JoinBound{Outer: p.asColumn(&n.Outer, c.Right), Op: c.Op}
		if i == 0 {
			bound.Inner = p.asColumn(&n.Inner, c.Left)
		} else {
			bound.Inner = n.Bounds[0].Inner
		}
		n.Bounds = append(n.Bounds, bound)
	}
	for _, c := range spec.bounds {
		if !slices.ContainsFunc(bounds, func(used *logical.Compare) bool { return logical.Same(used, c) || logical.Same(used, commuted(c)) }) {
			conditions = append(conditions, c)
		}
	}
	n.Conditions = p.cheapestFirst(conditions)
	p.addMotions(n, choice.placement)
	return n
}
