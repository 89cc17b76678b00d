package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// pushFilters moves each condition as far down as it stays right.
//
// Correlated conditions stay where they are, or rise out of inner joins: what is
// below them is then the same for every outer row, and can be joined or kept.
func (r *rewriter) pushFilters() {
	r.pushFiltersExcept(func(sub *logical.Subquery) bool { return !logical.Free(sub.Plan).Empty() })
}

// pushFiltersAroundSubqueries leaves the conditions that unnesting may turn into
// joins above all others, where join ordering has the most freedom.
func (r *rewriter) pushFiltersAroundSubqueries() {
	r.pushFiltersExcept(func(sub *logical.Subquery) bool {
		return sub.Kind == logical.Any || !logical.Free(sub.Plan).Empty()
	})
}

func (r *rewriter) pushFiltersExcept(stays func(*logical.Subquery) bool) {
	p := pusher{rewriter: r, stays: stays, wanted: map[*logical.CTE][]logical.Expr{}}
	r.query.Root = p.push(r.query.Root, nil)
	for _, cte := range r.ctes() {
		cte.Plan = p.push(cte.Plan, p.wantedByAll(cte))
	}
}

// wantedByAll returns, column by column, what every reader demands of a shared CTE's rows.
func (p pusher) wantedByAll(cte *logical.CTE) (conditions []logical.Expr) {
	if len(p.wanted[cte]) == 0 || hasEffects(cte.Plan) {
		return nil
	}
	either := []logical.Expr{&logical.Or{Args: p.wanted[cte]}}
	for id := range logical.Reads(either...).All() {
		conditions = append(conditions, impliedOn(logical.SetOf(id), either)...)
	}
	return conditions
}

type pusher struct {
	*rewriter
	stays func(*logical.Subquery) bool
	// wanted has the conditions of each reader of a shared CTE.
	wanted map[*logical.CTE][]logical.Expr
}

// movable returns a test for conditions that may move within a tree with the given output.
func (p pusher) movable(available logical.Set) func(logical.Expr) bool {
	return func(e logical.Expr) bool {
		return logical.Reads(e).Within(available) && !logical.IsVolatile(e) && !logical.Contains(e, func(e logical.Expr) bool {
			sub, ok := e.(*logical.Subquery)
			return ok && p.stays(sub)
		})
	}
}

func within(columns logical.Set) func(logical.Expr) bool {
	return func(e logical.Expr) bool { return logical.Reads(e).Within(columns) }
}

// push returns n filtered by the conditions, which are all movable.
func (p pusher) push(n logical.Node, conditions []logical.Expr) logical.Node {
	for _, sub := range logical.Subqueries(n) {
		sub.Plan = p.push(sub.Plan, nil)
	}
	var below, above []logical.Expr
	switch n := n.(type) {
	case *logical.Filter:
		below, above = partition(keepGuards(conjuncts(n.Conditions...), outputs(n)), p.movable(outputs(n)))
		return mergeFilter(p.push(n.Input, append(below, conditions...)), above)
	case *logical.Join:
		return p.pushIntoJoin(n, conditions)
	case *logical.SetOp:
		below, above = partition(conditions, canRepeat)
		for i := range n.Arms {
			n.Arms[i] = p.push(n.Arms[i], substituting(n.Columns, p.refs(n.ArmColumns[i])).applyAll(below))
		}
		return filtered(n, above)
	case *logical.CTEScan:
		shareable, _ := partition(conditions, canRepeat)
		p.wanted[n.CTE] = append(p.wanted[n.CTE], substituting(n.Columns, p.refs(n.CTE.Columns)).apply(allOf(shareable)))
		above = conditions
	case *logical.Compute:
		below, above = p.throughCompute(n, conditions)
	case *logical.Aggregate:
		if above = conditions; len(n.Keys) > 0 {
			below, above = partition(conditions, within(logical.SetOf(n.Keys...)))
		}
	case *logical.Window:
		below, above = partition(conditions, within(logical.SetOf(n.PartitionBy...)))
	case *logical.Sort, *logical.Expand:
		below, above = partition(conditions, within(outputs(*n.Inputs()[0])))
	default:
		above = conditions
	}
	for _, input := range n.Inputs() {
		*input = p.push(*input, below)
	}
	return filtered(n, above)
}

// keepGuards ties a condition that may fail to the correlated ones before it. Else
// it would move below them, and fail on rows that no outer row asks about.
func keepGuards(conditions []logical.Expr, own logical.Set) []logical.Expr {
	var guards []logical.Expr
	return mapSlice(conditions, func(c logical.Expr) logical.Expr {
		switch isOwn := within(own)(c); {
		case !canRepeat(c):
		case !isOwn:
			guards = append(guards, c)
		case mayFail(c) && !isEquality(c, own):
			return onlyIf(allOf(slices.Clone(guards)), c)
		}
		return c
	})
}

// isEquality reports whether a condition could be the key of a join.
func isEquality(e logical.Expr, own logical.Set) bool {
	c, ok := e.(*logical.Compare)
	return ok && c.Op == function.Equal && readsOnly(own)(c.Left) && readsOnly(own)(c.Right)
}

func mergeFilter(n logical.Node, conditions []logical.Expr) logical.Node {
	if filter, ok := n.(*logical.Filter); ok {
		return filtered(filter.Input, slices.Concat(filter.Conditions, conditions))
	}
	return filtered(n, conditions)
}

func (p pusher) throughCompute(n *logical.Compute, conditions []logical.Expr) (below, above []logical.Expr) {
	input := outputs(n.Input)
	passable, definitions := slices.Clone(input), substitution{}
	for i, e := range n.Exprs {
		if canRepeat(e) && logical.Reads(e).Within(input) {
			passable.Add(n.Columns[i])
			definitions[n.Columns[i]] = e
		}
	}
	below, above = partition(conditions, func(e logical.Expr) bool {
		return within(input)(e) || within(passable)(e) && !hasSubquery(e)
	})
	return conjuncts(mapSlice(definitions.applyAll(below), p.simplify)...), above
}

func (p pusher) pushIntoJoin(n *logical.Join, conditions []logical.Expr) logical.Node {
	strengthen(n, conditions)
	left, right := outputs(n.Left), outputs(n.Right)
	on, staying := partition(conjuncts(n.On...), p.movable(left.Union(right)))
	var toLeft, toRight, above []logical.Expr
	switch n.Kind {
	case logical.InnerJoin:
		on = append(on, conditions...)
		toLeft, on = partition(append(on, impliedByEqualities(on)...), within(left))
		toRight, on = partition(on, within(right))
		toLeft, toRight = append(toLeft, impliedOn(left, on)...), append(toRight, impliedOn(right, on)...)
		above, staying = staying, nil
	case logical.FullJoin:
		above = conditions
	default:
		toLeft, above = partition(conditions, within(left))
		implied, _ := partition(impliedByEqualities(slices.Concat(on, toLeft)), readsOnly(right))
		toRight, on = partition(on, within(right))
		toRight = slices.Concat(toRight, implied, impliedOn(right, on))
		if n.Kind == logical.SemiJoin {
			var ofLeft []logical.Expr
			ofLeft, on = partition(on, within(left))
			toLeft = append(toLeft, ofLeft...)
		}
	}
	n.On = withoutRepeats(append(on, staying...))
	n.Left, n.Right = p.push(n.Left, toLeft), p.push(n.Right, toRight)
	return filtered(n, above)
}

// strengthen drops the padding of an outer join where the conditions above would remove it.
func strengthen(n *logical.Join, conditions []logical.Expr) {
	rejects := func(side logical.Node) bool { return rejectsNulls(&logical.And{Args: conditions}, outputs(side)) }
	if n.Kind == logical.FullJoin && rejects(n.Left) {
		n.Kind = logical.LeftJoin
	} else if n.Kind == logical.FullJoin && rejects(n.Right) {
		n.Kind, n.Left, n.Right = logical.LeftJoin, n.Right, n.Left
	}
	if n.Kind == logical.LeftJoin && rejects(n.Right) {
		n.Kind = logical.InnerJoin
	}
}
