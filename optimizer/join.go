package optimizer

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/distribution"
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

// side is what costing needs to know of a join's input or result.
type side struct {
	rows, cost float64
	columns    int
	locus      distribution.Locus
	// kept marks rows that are the same in every run of a rerun tree.
	kept bool
}

func sideOf(n plan.Node) side {
	h := n.Head()
	return side{rows: h.Rows, cost: h.Cost, columns: len(h.Columns), locus: h.Locus, kept: keptInput(n) != nil}
}

// keptInput returns what n reads, if it is just a rerun tree's kept rows.
func keptInput(n plan.Node) plan.Node {
	if scan, ok := n.(*plan.SharedScan); ok && scan.Source.Name == "" {
		return scan.Source.Input
	}
	return nil
}

func outputsOf(n plan.Node) logical.Set { return logical.SetOf(n.Head().Columns...) }

// joinChoice is how to run a join.
type joinChoice struct {
	side
	buildLeft bool
	placement placement
}

// chooseJoin picks the side to collect and the motions. With keepSides it collects the right.
func (p *planner) chooseJoin(spec *joinSpec, left, right side, keepSides bool) joinChoice {
	pairs := p.matchingPairs(spec, left, right)
	best := p.costJoin(spec, left, right, pairs, false)
	if !keepSides && spec.test == nil {
		if flipped := p.costJoin(spec, left, right, pairs, true); flipped.cost < best.cost {
			best = flipped
		}
	}
	best.rows = max(p.joinedRows(spec, left, right, pairs), 1)
	if best.columns = left.columns; spec.kind.KeepsRight() {
		best.columns += right.columns - len(spec.keys)
	}
	best.cost += best.rows * costColumn * float64(best.columns)
	return best
}

// matchingPairs estimates the pairs of rows with equal keys.
func (p *planner) matchingPairs(spec *joinSpec, left, right side) float64 {
	widest, product := 1.0, 1.0
	for _, key := range spec.keys {
		l, r := p.statsOf(key.Left).among(left.rows), p.statsOf(key.Right).among(right.rows)
		values := max(l.distinct, r.distinct, min(l.domain, r.domain))
		widest, product = max(widest, values), product*values
	}
	// The parts of a compound key are seldom independent.
	if len(spec.keys) > 1 {
		onLeft, oneOnLeft := p.largestSource(mapSlice(spec.keys, func(c *logical.Compare) logical.Expr { return c.Left }))
		onRight, oneOnRight := p.largestSource(mapSlice(spec.keys, func(c *logical.Compare) logical.Expr { return c.Right }))
		if oneOnLeft || oneOnRight {
			product = max(widest, min(product, onLeft, onRight))
		}
	}
	return left.rows * right.rows / product
}

// largestSource returns the most rows that any of the expressions comes from, and whether all come from the same.
func (p *planner) largestSource(exprs []logical.Expr) (rows float64, same bool) {
	same = true
	for _, e := range exprs {
		source := p.statsOf(e).source
		if source == nil {
			return math.Inf(1), false
		}
		rows, same = max(rows, source.rows), same && source == p.statsOf(exprs[0]).source
	}
	return rows, same
}

func (p *planner) joinedRows(spec *joinSpec, left, right side, pairs float64) float64 {
	passing := math.Pow(unknownSelectivity, float64(len(spec.bounds)))
	for _, condition := range spec.others {
		passing *= p.selectivity(condition)
	}
	matches := pairs * passing
	switch spec.kind {
	case logical.InnerJoin:
		return matches
	case logical.LeftJoin:
		return max(matches, left.rows)
	case logical.FullJoin:
		return max(matches, left.rows, right.rows)
	case logical.SemiJoin:
		return min(matches, left.rows*p.matchedShare(spec.keys, left, right, false))
	case logical.AntiJoin:
		return max(left.rows-min(matches, left.rows*p.matchedShare(spec.keys, left, right, false)), left.rows/4)
	default:
		return left.rows
	}
}

// matchedShare estimates the share of one side's rows whose key the other side has.
func (p *planner) matchedShare(keys []*logical.Compare, left, right side, ofRight bool) float64 {
	share := 1.0
	for _, key := range keys {
		own, other := p.statsOf(key.Left).among(left.rows), p.statsOf(key.Right).among(right.rows)
		if ofRight {
			own, other = other, own
		}
		share = min(share, other.distinct/max(own.distinct, min(own.domain, other.domain)))
	}
	return share
}

func (p *planner) costJoin(spec *joinSpec, left, right side, pairs float64, buildLeft bool) joinChoice {
	outer, inner := left, right
	if buildLeft {
		outer, inner = right, left
	}
	shape := plan.Join{Kind: spec.kind, Flipped: buildLeft && spec.kind != logical.InnerJoin && spec.kind != logical.FullJoin}
	cost := left.cost + right.cost
	if !shape.KeepsOuter() && len(spec.keys) > 0 && p.uses(JoinFilters) {
		cost += outer.rows * costExpr
		outer.rows *= p.matchedShare(spec.keys, left, right, buildLeft)
	}
	work := outer.rows * costProbe
	if !inner.kept {
		work += inner.rows * (costBuild + 3*costColumn*float64(inner.columns))
	}
	if inner.rows > cachedRows {
		work += outer.rows * costMiss
	}
	if len(spec.keys) == 0 {
		pairs *= math.Pow(0.1, float64(len(rangeBounds(spec.bounds, buildLeft))))
	}
	if len(spec.keys) == 0 || len(spec.others)+len(spec.bounds) > 0 {
		work += pairs * costPair
	}
	placed := p.place(&shape, keyColumns(spec.keys, buildLeft), outer, inner, work)
	return joinChoice{side: side{cost: cost + placed.cost, locus: placed.locus}, buildLeft: buildLeft, placement: placed}
}

// keyColumns returns the keys for placement, with 0 for an operand that is not yet a column.
func keyColumns(keys []*logical.Compare, buildLeft bool) []placedKey {
	return mapSlice(keys, func(c *logical.Compare) placedKey {
		key := placedKey{alike: distribution.Family(c.Left.Type()) == distribution.Family(c.Right.Type())}
		key.outer, _ = sameGroupColumn(c.Left)
		key.inner, _ = sameGroupColumn(c.Right)
		if buildLeft {
			key.outer, key.inner = key.inner, key.outer
		}
		return key
	})
}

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
