package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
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
//
// The arguments are evaluated on rows that the joins may yet drop. Where they could
// overflow, one more call keeps each group's error; see raiseKept.
func (p *planner) aggregateEarly(input plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall) []plan.AggregateCall {
	args := &logical.And{Args: argumentsOf(calls)}
	safe := scalar.RiskOf(args, nil) <= scalar.OverflowRisk && logical.CanRetry(args) && !slices.ContainsFunc(calls, failsWhileAdding)
	if len(calls) == 0 || !safe || !allMergeable(calls) || !p.uses(eagerAggregation) || p.rerun {
		return calls
	}
	best := p.bestEarlyPlace(input, keys, calls)
	if best.place == nil {
		return calls
	}
	rows := (*best.place).Head().Rows
	*best.place, calls = p.partial(*best.place, best.keys, p.keepingFailures(calls), p.groups(best.keys, rows))
	share := (*best.place).Head().Rows / rows
	states := sliceutil.Map(calls, func(c plan.AggregateCall) logical.ColumnID { return c.State })
	for _, n := range best.above {
		h := n.Head()
		h.Columns = slices.Concat(h.Columns, states)
		h.Rows = max(h.Rows*share, 1)
	}
	return calls
}

// argumentsOf returns all that the calls evaluate for a row.
func argumentsOf(calls []plan.AggregateCall) (args []logical.Expr) {
	for _, call := range calls {
		args = append(args, call.Args...)
		if call.Filter != nil {
			args = append(args, call.Filter)
		}
	}
	return args
}

// earlyPlace is where a partial stage could go.
type earlyPlace struct {
	place *plan.Node
	// keys are the columns from there that the nodes above read.
	keys  []logical.ColumnID
	above []plan.Node
	gain  float64
}

// bestEarlyPlace follows the calls' columns down from the aggregate, and returns the place that saves the most.
func (p *planner) bestEarlyPlace(n plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall) (best earlyPlace) {
	// A stage must save half as much again as it costs, since both are estimates.
	const margin = 1.5
	reads := logical.Reads(argumentsOf(calls)...)
	needed := logical.SetOf(keys...)
	// costAbove is what the rows at the current place cost from there on.
	costAbove := n.Head().Rows * p.groupingCost(keys, n.Head().Rows)
	var above []plan.Node
	for {
		place := inputWithArguments(n, reads, calls)
		if place == nil {
			return best
		}
		exprs, columns := n.Reads()
		needed = needed.Union(logical.Reads(exprs...)).Union(logical.SetOf(columns...))
		rows := (*place).Head().Rows
		if _, isJoin := n.(*plan.Join); isJoin {
			costAbove += rows * costProbe
		}
		above = append(above, n)
		n = *place

		early := needed.Intersect(outputsOf(n)).List()
		remaining := min(p.groups(early, rows)*float64(p.plan.Gang(n))/rows, 1)
		gain := costAbove*(1-remaining) - margin*rows*p.groupingCost(early, rows)
		if gain > best.gain && len(early) > 0 && p.canGroupBy(early) {
			best = earlyPlace{place: place, keys: early, above: slices.Clone(above), gain: gain}
		}
	}
}

// keepingFailures puts the arguments that may fail under a Try, and adds a call that keeps a group's error.
func (p *planner) keepingFailures(calls []plan.AggregateCall) []plan.AggregateCall {
	var failures []logical.Expr
	try := func(e, condition logical.Expr) logical.Expr {
		if !scalar.MayFail(e) {
			return e
		}
		failures = append(failures, scalar.OnlyIf(condition, e))
		return &logical.Try{Arg: e, Otherwise: types.Null}
	}
	calls = slices.Clone(calls)
	for i, call := range calls {
		var condition logical.Expr = logical.True
		if call.Filter != nil {
			calls[i].Filter = try(call.Filter, condition)
			condition = call.Filter
		}
		calls[i].Args = sliceutil.Map(call.Args, func(arg logical.Expr) logical.Expr { return try(arg, condition) })
	}
	if failures == nil {
		return calls
	}
	// It comes last, so the Trys have seen each batch before it does.
	all := &logical.Call{Fn: function.MakeRow, Args: failures, T: types.Record}
	keeper := logical.AggregateCall{
		Column: p.columns.New("", "failure", types.Text),
		Fn:     function.Builtin("min", types.Text).Overload,
		Args:   []logical.Expr{&logical.Failure{Arg: all}},
	}
	return append(calls, plan.AggregateCall{AggregateCall: keeper, Result: types.Text, KeepsFailure: true})
}

// raiseKept fails on a group whose error has come through the joins.
func raiseKept(aggregate plan.Node, calls []plan.AggregateCall) plan.Node {
	i := slices.IndexFunc(calls, func(c plan.AggregateCall) bool { return c.KeepsFailure })
	if i < 0 {
		return aggregate
	}
	raise := &logical.Call{Fn: function.Raise, Args: []logical.Expr{&logical.Column{ID: calls[i].Column, T: types.Text}}, T: types.Bool}
	return &plan.Filter{Unary: above(aggregate, 1, 0), Conditions: []logical.Expr{&logical.Recheck{Arg: &logical.IsNull{Arg: raise}}}}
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
	cost := 0.0
	direct := p.groups(keys, rows) <= directGroups && len(keys) <= 2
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
			return c.Fn.CalledOnNull || !slices.ContainsFunc(c.Args, func(e logical.Expr) bool {
				return scalar.IsNullWith(e, outputsOf(*other))
			})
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
