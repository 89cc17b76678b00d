package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// aggregateEarly puts a partial stage below the joins of an aggregate's input,
// where that leaves them far fewer rows, and returns the calls that merge it.
//
//	Aggregate(d.name, sum(f.x), f JOIN d ON k) => Aggregate(d.name, merge, Partial(k, sum(f.x), f) JOIN d ON k)
//
// A join that repeats a state repeats all the rows behind it, so the result is the
// same. A padded state counts as no rows, which is wrong for count(*).
func (p *planner) aggregateEarly(input plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall) []plan.AggregateCall {
	var args []logical.Expr
	for _, call := range calls {
		if args = append(args, call.Args...); call.Filter != nil {
			args = append(args, call.Filter)
		}
	}
	// The arguments will be evaluated on rows that the joins would have dropped.
	unsafe := slices.ContainsFunc(args, mayFail) || slices.ContainsFunc(args, logical.IsVolatile) || slices.ContainsFunc(calls, failsWhileAdding)
	if len(calls) == 0 || unsafe || !allMergeable(calls) || !p.uses(PartialAggregation) || p.rerun {
		return calls
	}
	reads, needed := logical.Reads(args...), logical.SetOf(keys...)
	// saving is the cost that each row at the current place has from there on.
	saving := input.Head().Rows * p.groupingCost(keys, input.Head().Rows)
	var path, bestPath []plan.Node
	var best *plan.Node
	var bestKeys []logical.ColumnID
	bestGain := 0.0
	for n := input; ; {
		place := inputWithArguments(n, reads, calls)
		if place == nil {
			break
		}
		exprs, columns := n.Reads()
		needed = needed.Union(logical.Reads(exprs...)).Union(logical.SetOf(columns...))
		path, n = append(path, n), *place
		rows := n.Head().Rows
		if _, isJoin := path[len(path)-1].(*plan.Join); isJoin {
			saving += rows * costProbe
		}
		early := needed.Intersect(outputsOf(n)).List()
		share := min(p.groups(early, rows)*float64(p.plan.Gang(n))/rows, 1)
		if gain := saving*(1-share) - 1.5*rows*p.groupingCost(early, rows); gain > bestGain && len(early) > 0 && p.canGroupBy(early) {
			bestGain, best, bestKeys, bestPath = gain, place, early, slices.Clone(path)
		}
	}
	if best == nil {
		return calls
	}
	rows := (*best).Head().Rows
	*best, calls = p.partial(*best, bestKeys, calls, p.groups(bestKeys, rows))
	states := mapSlice(calls, func(c plan.AggregateCall) logical.ColumnID { return c.State })
	for _, n := range bestPath {
		h := n.Head()
		h.Columns, h.Rows = slices.Concat(h.Columns, states), max(h.Rows*(*best).Head().Rows/rows, 1)
	}
	return calls
}

func failsWhileAdding(c plan.AggregateCall) bool {
	return !c.Fn.Infallible && !c.Fn.Aggregate.FailsOnlyInFinal
}

func (p *planner) canGroupBy(columns []logical.ColumnID) bool {
	return !slices.ContainsFunc(columns, func(id logical.ColumnID) bool { return !vector.HasOneSpelling(p.columns.Type(id)) })
}

// groupingCost is the cost of finding one row's group.
func (p *planner) groupingCost(keys []logical.ColumnID, rows float64) float64 {
	const directGroups = 200_000 // that an array of words or codes serves
	cost, direct := 0.0, p.groups(keys, rows) <= directGroups && len(keys) <= 2
	for _, id := range keys {
		if isString := p.columns.Type(id).Rep == types.RepBytes; direct && (!isString || p.column(id).distinct < 1000) {
			cost += costExpr
		} else if isString {
			cost += 2 * costGroup
		} else {
			cost += costGroup / 2
		}
	}
	return costExpr + cost
}

// inputWithArguments returns the input of n that has all the columns that the calls
// read, if a partial stage may go there.
func inputWithArguments(n plan.Node, reads logical.Set, calls []plan.AggregateCall) *plan.Node {
	if exprs, _ := n.Reads(); slices.ContainsFunc(exprs, logical.IsVolatile) {
		return nil
	}
	var places []*plan.Node
	switch n := n.(type) {
	case *plan.Motion:
		if n.Kind == plan.Redistribute {
			places = append(places, &n.Input)
		}
	case *plan.Compute:
		places = append(places, &n.Input)
	case *plan.Filter:
		places = append(places, &n.Input)
	case *plan.Join:
		kept, other := &n.Outer, &n.Inner
		if n.Flipped {
			kept, other = other, kept
		}
		ignoresPadding := !slices.ContainsFunc(calls, func(c plan.AggregateCall) bool {
			return c.Fn.CalledOnNull || !slices.ContainsFunc(c.Args, func(e logical.Expr) bool { return isNullWith(e, outputsOf(*other)) })
		})
		if n.Kind != logical.FullJoin {
			places = append(places, kept)
		}
		if n.Kind == logical.InnerJoin || n.Kind == logical.LeftJoin && ignoresPadding {
			places = append(places, other)
		}
	}
	for _, place := range places {
		if motion, ok := (*place).(*plan.Motion); reads.Within(outputsOf(*place)) && (!ok || motion.Kind == plan.Redistribute) {
			return place
		}
	}
	return nil
}
