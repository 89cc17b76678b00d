package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// pushFilters moves each condition as far down as it stays right.
//
// Correlated conditions stay where they are, or rise out of inner joins: what is
// below them is then the same for every outer row, and can be joined or kept.
//
// A condition that may fail never passes a join or another condition, which could
// drop the row that it fails on; see tryEarly. Only a leakproof one passes a Barrier.
func (r *rewriter) pushFilters() { r.pushFiltersExcept(isCorrelatedSubquery) }

func isCorrelatedSubquery(sub *logical.Subquery) bool { return !logical.Free(sub.Plan).Empty() }

// pushFiltersAroundSubqueries leaves the conditions that unnesting may turn into
// joins above all others, where join ordering has the most freedom.
func (r *rewriter) pushFiltersAroundSubqueries() {
	r.pushFiltersExcept(func(sub *logical.Subquery) bool {
		return sub.Kind == logical.Any || isCorrelatedSubquery(sub)
	})
}

func (r *rewriter) newPusher(stays func(*logical.Subquery) bool) pusher {
	return pusher{rewriter: r, stays: stays, wanted: map[*logical.CTE][]logical.Expr{}}
}

func (r *rewriter) pushFiltersExcept(stays func(*logical.Subquery) bool) {
	p := r.newPusher(stays)
	r.query.Root = p.push(r.query.Root, nil)
	for _, cte := range r.ctes() {
		cte.Plan = p.push(cte.Plan, p.wantedByAll(cte))
	}
}

// wantedByAll returns, column by column, what every reader demands of a shared CTE's rows.
func (p pusher) wantedByAll(cte *logical.CTE) (conditions []logical.Expr) {
	if len(p.wanted[cte]) == 0 || logical.IsImpure(cte.Plan) {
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

// push returns n filtered by the conditions, which are all movable.
func (p pusher) push(n logical.Node, conditions []logical.Expr) logical.Node {
	for _, sub := range logical.Subqueries(n) {
		sub.Plan = p.push(sub.Plan, nil)
	}
	var below, above []logical.Expr
	switch n := n.(type) {
	case *logical.Filter:
		below, above = sliceutil.Partition(scalar.Conjuncts(n.Conditions...), p.movable(logical.Outputs(n)))
		below, above = p.holdBack(append(below, conditions...), above)
		return scalar.MergeFilter(p.push(n.Input, below), above)
	case *logical.Join:
		return p.pushIntoJoin(n, conditions)
	case *logical.SetOp:
		below, above = p.holdBack(sliceutil.Partition(conditions, scalar.CanRepeat))
		for i := range n.Arms {
			n.Arms[i] = p.push(n.Arms[i], substituting(n.Columns, p.refs(n.ArmColumns[i])).applyAll(below))
		}
		return scalar.Filtered(n, above)
	case *logical.CTEScan:
		shareable, _ := sliceutil.Partition(conditions, scalar.CanRepeat)
		p.wanted[n.CTE] = append(p.wanted[n.CTE], substituting(n.Columns, p.refs(n.CTE.Columns)).apply(scalar.AllOf(shareable)))
		above = conditions
	case *logical.Compute:
		below, above = p.throughCompute(n, conditions)
	case *logical.Aggregate:
		above = conditions
		if len(n.Keys) > 0 {
			below, above = sliceutil.Partition(conditions, scalar.Within(logical.SetOf(n.Keys...)))
		}
	case *logical.Window:
		below, above = sliceutil.Partition(conditions, scalar.Within(logical.SetOf(n.PartitionBy...)))
	case *logical.Sort:
		below = conditions
	case *logical.Expand:
		// An empty set drops its row.
		below, above = sliceutil.Partition(conditions, func(e logical.Expr) bool {
			return scalar.Within(logical.Outputs(n.Input))(e) && !p.mustWait(e)
		})
	case *logical.Barrier:
		below, above = sliceutil.Partition(conditions, isLeakproof)
	default:
		above = conditions
	}
	below, above = p.holdBack(below, above)
	for _, input := range n.Inputs() {
		*input = p.push(*input, below)
	}
	return scalar.Filtered(n, above)
}

// mustWait reports whether a condition must not see the rows that anything else drops.
// A view's joins need their keys in any case.
func (p pusher) mustWait(e logical.Expr) bool {
	return scalar.MayFail(e) && (!p.forView || !couldBeJoinKey(e))
}

func couldBeJoinKey(e logical.Expr) bool {
	c, ok := e.(*logical.Compare)
	if !ok || c.Op != function.Equal && c.Op != function.NotDistinct {
		return false
	}
	left := logical.Reads(c.Left)
	right := logical.Reads(c.Right)
	return !left.Empty() && !right.Empty() && !left.Meets(right)
}

// holdBack keeps the conditions that must wait with those that stay above, if there are any.
func (p pusher) holdBack(below, above []logical.Expr) (_, _ []logical.Expr) {
	if len(above) == 0 {
		return below, nil
	}
	held, below := sliceutil.Partition(below, p.mustWait)
	return below, append(held, above...)
}

// isLeakproof reports whether e reveals nothing of a row but by its result.
func isLeakproof(e logical.Expr) bool {
	if logical.IsVolatile(e) {
		return false
	}
	return !logical.Contains(e, func(e logical.Expr) bool {
		if sub, ok := e.(*logical.Subquery); ok {
			return isCorrelatedSubquery(sub)
		}
		fn := logical.Overload(e)
		return fn != nil && (fn.UserCode || !fn.Leakproof && !scalar.IsFixed(e))
	})
}

func (p pusher) throughCompute(n *logical.Compute, conditions []logical.Expr) (below, above []logical.Expr) {
	input := logical.Outputs(n.Input)
	passable := slices.Clone(input)
	definitions := substitution{}
	for i, e := range n.Exprs {
		if scalar.CanRepeat(e) && logical.Reads(e).Within(input) {
			passable.Add(n.Columns[i])
			definitions[n.Columns[i]] = e
		}
	}
	below, above = sliceutil.Partition(conditions, func(e logical.Expr) bool {
		return scalar.Within(input)(e) || scalar.Within(passable)(e) && !logical.HasSubquery(e)
	})
	return scalar.Conjuncts(sliceutil.Map(definitions.applyAll(below), p.simplify)...), above
}

func (p pusher) pushIntoJoin(n *logical.Join, conditions []logical.Expr) logical.Node {
	strengthen(n, conditions)
	left := logical.Outputs(n.Left)
	right := logical.Outputs(n.Right)
	on, staying := sliceutil.Partition(scalar.Conjuncts(n.On...), p.movable(left.Union(right)))
	waitingOn, on := sliceutil.Partition(on, p.mustWait)
	staying = append(waitingOn, staying...)
	var toLeft, toRight, above []logical.Expr
	switch n.Kind {
	case logical.InnerJoin:
		waiting, ready := sliceutil.Partition(conditions, p.mustWait)
		on = append(on, ready...)
		toLeft, on = sliceutil.Partition(append(on, impliedByEqualities(on)...), scalar.Within(left))
		toRight, on = sliceutil.Partition(on, scalar.Within(right))
		unpushed := slices.Concat(on, waitingOn, waiting)
		toLeft = append(toLeft, impliedOn(left, unpushed)...)
		toRight = append(toRight, impliedOn(right, unpushed)...)
		above = append(staying, waiting...)
		staying = nil
	case logical.FullJoin:
		above = conditions
	default:
		dropsRows := n.Kind == logical.SemiJoin || n.Kind == logical.AntiJoin
		toLeft, above = p.holdBack(sliceutil.Partition(conditions, func(e logical.Expr) bool {
			return scalar.Within(left)(e) && (!dropsRows || !p.mustWait(e))
		}))
		implied, _ := sliceutil.Partition(impliedByEqualities(slices.Concat(on, toLeft)), scalar.ReadsOnly(right))
		toRight, on = sliceutil.Partition(on, scalar.Within(right))
		toRight = slices.Concat(toRight, implied, impliedOn(right, on))
		if n.Kind == logical.SemiJoin {
			var ofLeft []logical.Expr
			ofLeft, on = sliceutil.Partition(on, scalar.Within(left))
			toLeft = append(toLeft, ofLeft...)
		}
	}
	n.On = scalar.WithoutRepeats(append(on, staying...))
	n.Left = p.push(n.Left, toLeft)
	n.Right = p.push(n.Right, toRight)
	return scalar.Filtered(n, above)
}

// strengthen drops the padding of an outer join where the conditions above would remove it.
func strengthen(n *logical.Join, conditions []logical.Expr) {
	rejects := func(side logical.Node) bool {
		return scalar.RejectsNulls(&logical.And{Args: conditions}, logical.Outputs(side))
	}
	if n.Kind == logical.FullJoin && rejects(n.Left) {
		n.Kind = logical.LeftJoin
	} else if n.Kind == logical.FullJoin && rejects(n.Right) {
		n.Kind = logical.LeftJoin
		n.Left, n.Right = n.Right, n.Left
	}
	if n.Kind == logical.LeftJoin && rejects(n.Right) {
		n.Kind = logical.InnerJoin
	}
}
