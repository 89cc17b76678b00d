package optimizer

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// worthPartial reports whether a first stage saves more than it costs. With too many
// groups for the cache, finding a row's group twice costs more than moving the row.
func worthPartial(groups, rows float64) bool {
	return groups <= cachedRows && groups <= 0.7*rows || groups <= rows/32
}

func (p *planner) aggregate(input plan.Node, keys []logical.ColumnID, calls []logical.AggregateCall) plan.Node {
	staged := p.aggregateEarly(input, keys, p.rawCalls(calls))
	return p.finishAggregate(input, keys, staged, p.groups(keys, input.Head().Rows))
}

func (p *planner) rawCalls(calls []logical.AggregateCall) []plan.AggregateCall {
	return sliceutil.Map(calls, func(c logical.AggregateCall) plan.AggregateCall {
		return plan.AggregateCall{AggregateCall: c, Result: p.columns.Type(c.Column)}
	})
}

// finishAggregate brings each group's rows together, reducing them on their
// segments first where that pays.
func (p *planner) finishAggregate(input plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall, groups float64) plan.Node {
	h := input.Head()
	reduces := len(keys) == 0 || worthPartial(groups, h.Rows) || !p.column(keys[0]).known
	groupsLieTogether := h.Locus.Groups(logical.SetOf(keys...))
	switch {
	case groupsLieTogether || !allMergeable(calls) || !p.uses(partialAggregation):
	case reduces:
		input, calls = p.partial(input, keys, calls, groups)
	case h.Rows > cachedRows && allLiftRows(calls):
		// Statistics do not show skew, which would send most rows to one segment.
		input, calls = p.partial(input, keys, calls, h.Rows)
		input.(*plan.Aggregate).Effort = plan.Speculative
	}
	n := p.aggregateStage(p.grouped(input, keys), keys, calls, groups)
	n.Final = isPartial(input) || len(calls) > 0 && calls[0].State != 0
	source := &sourceStats{rows: groups}
	for _, id := range keys {
		s := p.column(id).among(groups)
		s.source = source
		p.stats[id] = s
	}
	return raiseKept(n, calls)
}

func isPartial(n plan.Node) bool {
	aggregate, ok := n.(*plan.Aggregate)
	return ok && aggregate.Partial
}

func allLiftRows(calls []plan.AggregateCall) bool {
	return !slices.ContainsFunc(calls, func(c plan.AggregateCall) bool { return !c.LiftsRows() })
}

func allMergeable(calls []plan.AggregateCall) bool {
	return !slices.ContainsFunc(calls, func(c plan.AggregateCall) bool {
		return c.NeedsDeduplication() || c.Fn.Aggregate.State == nil || len(c.OrderBy) > 0
	})
}

// partial returns a first stage, and the calls that merge its states.
func (p *planner) partial(input plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall, groups float64) (plan.Node, []plan.AggregateCall) {
	first := slices.Clone(calls)
	second := slices.Clone(calls)
	for i, call := range calls {
		state := call.Fn.Aggregate.State(sliceutil.Map(call.Args, logical.Expr.Type))
		first[i].Column = p.columns.New("", call.Fn.Name, state)
		second[i].State = first[i].Column
		second[i].Distinct = false
	}
	if !input.Head().Locus.Groups(logical.SetOf(keys...)) {
		groups *= float64(p.plan.Gang(input))
	}
	n := p.aggregateStage(input, keys, first, min(groups, input.Head().Rows))
	n.Partial = true
	return n, second
}

func (p *planner) aggregateStage(input plan.Node, keys []logical.ColumnID, calls []plan.AggregateCall, rows float64) *plan.Aggregate {
	keys = logical.SetOf(keys...).List()
	if p.uses(sharedArguments) {
		input, calls = p.shareArguments(input, calls)
	}
	costPerRow := costExpr * float64(len(calls))
	if len(keys) > 0 {
		costPerRow += costGroup
	}
	n := &plan.Aggregate{Unary: above(input, 1, costPerRow), Keys: keys, Calls: calls}
	n.Rows = rows
	n.Locus = n.Locus.Renamed(keys, keys) // only the keys are left to be hashed on
	n.Columns = slices.Concat(keys, sliceutil.Map(calls, func(c plan.AggregateCall) logical.ColumnID { return c.Column }))
	return n
}

// groupingSets repeats each row for every set, and groups by the set and its
// keys. It repeats partial groups of all the keys instead, if it can.
func (p *planner) groupingSets(n *logical.GroupingSets) plan.Node {
	input := p.implement(n.Input)
	calls := p.rawCalls(n.Calls)
	// A direct argument reads the keys as each set has them, so its call needs the repeated rows.
	sameForAllSets := !logical.NodeReads(n).Meets(logical.SetOf(n.Columns...))
	if sameForAllSets {
		calls = p.aggregateEarly(input, n.Keys, calls)
	}
	rows, groups := input.Head().Rows, 0.0
	for _, set := range n.Sets {
		groups += p.groups(sliceutil.Map(set, func(position int) logical.ColumnID { return n.Keys[position] }), rows)
	}
	// An empty grouping set has a group even without input. A made-up row founds it, which the calls must not count.
	present := p.columns.New("", "real", types.Bool)
	if sameForAllSets && allMergeable(calls) && p.uses(partialAggregation) {
		finest := p.groups(n.Keys, rows)
		if finest > cachedRows { // a motion costs less than repeating each segment's share of a group
			input = p.grouped(input, n.Keys)
		}
		input, calls = p.partial(input, n.Keys, calls, finest)
		input.(*plan.Aggregate).Effort = plan.Thorough
	} else {
		for i, call := range calls {
			calls[i].Filter = scalar.AllOf(scalar.Conjuncts(p.columns.Ref(present), cmp.Or[logical.Expr](call.Filter, logical.True)))
		}
	}
	repeat := &plan.Repeat{Unary: above(input, float64(len(n.Sets)), costColumn), From: n, Real: present}
	keys := append(slices.Clone(n.Columns), n.SetIndex)
	repeat.Columns = slices.Concat(repeat.Columns, keys, []logical.ColumnID{present})
	if repeat.Locus.Distributed() {
		repeat.Locus = distribution.Locus{Kind: distribution.Scattered}
	}
	return p.finishAggregate(repeat, keys, calls, groups)
}
