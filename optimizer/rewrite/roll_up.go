package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// This is the part of answerFromViews that computes a query's aggregates from a view's.

// normalized returns a call over the block's scans, in which the count of a column that is never NULL is that of the rows.
func (m *viewMatch) normalized(c logical.AggregateCall, overScans func(logical.Expr) logical.Expr) logical.AggregateCall {
	c.Args = sliceutil.Map(c.Args, overScans)
	if c.Filter != nil {
		c.Filter = overScans(c.Filter)
	}
	if isBuiltin(c, "count") && len(c.Args) == 1 && !c.Distinct {
		if _, column := m.block.stored(c.Args[0]); column != nil && column.NotNull {
			c.Fn, c.Args = function.Builtin("count").Overload, nil
		}
	}
	return c
}

func isBuiltin(c logical.AggregateCall, names ...string) bool {
	return c.Fn.Schema == 0 && c.Fn.Extension == "" && slices.Contains(names, c.Fn.Name)
}

// kept returns the view's column for a normalized call, or nil.
func (m *viewMatch) kept(c logical.AggregateCall) *logical.Column {
	for _, k := range m.calls {
		sameFilter := k.Filter == c.Filter || k.Filter != nil && c.Filter != nil && logical.Same(k.Filter, c.Filter)
		isOrdered := len(k.OrderBy)+len(c.OrderBy) > 0
		if k.Fn == c.Fn && k.Distinct == c.Distinct && sameFilter && !isOrdered && slices.EqualFunc(k.Args, c.Args, logical.Same) {
			return k.column
		}
	}
	return nil
}

// aggregate returns nil if the view cannot answer it.
func (m *viewMatch) aggregate(n *logical.Aggregate) logical.Node {
	input := m.rows(n.Keys)
	if input == nil {
		return nil
	}
	if answered := m.sameGroups(n, input); answered != nil {
		return answered
	}
	rolled := &logical.Aggregate{Input: input, Keys: n.Keys}
	return m.rollUp(n.Calls, rolled, &rolled.Calls)
}

func (m *viewMatch) groupingSets(n *logical.GroupingSets) logical.Node {
	rolled := &logical.GroupingSets{Input: m.rows(n.Keys), Keys: n.Keys, Columns: n.Columns, Sets: n.Sets, SetIndex: n.SetIndex}
	if rolled.Input == nil {
		return nil
	}
	return m.rollUp(n.Calls, rolled, &rolled.Calls)
}

// sameGroups returns the view's rows as they are, if each is one of an aggregate's and has all its calls.
func (m *viewMatch) sameGroups(n *logical.Aggregate, input logical.Node) logical.Node {
	keys := m.block.computed.applyAll(m.refs(n.Keys))
	lacksKey := slices.ContainsFunc(m.keys, func(key logical.Expr) bool { return !scalar.Contains(keys, key) })
	// Without keys, there is a row even if none passes.
	mayBeEmpty := len(m.keys) == 0 && len(keys)+len(m.residual) > 0
	if m.view.grouping == nil || lacksKey || mayBeEmpty {
		return nil
	}
	results := &logical.Compute{Input: input}
	for _, c := range n.Calls {
		column := m.kept(m.normalized(c, m.block.computed.apply))
		if column == nil {
			return nil
		}
		results.Add(c.Column, column)
	}
	return results
}

// rollUp gives a grouping of the view's rows the calls from which some of the query's follow, and returns the node with those, or nil.
func (m *viewMatch) rollUp(wanted []logical.AggregateCall, rolled logical.Node, calls *[]logical.AggregateCall) logical.Node {
	if m.view.grouping != nil && len(m.keys) == 0 { // its one row may stand for none
		return nil
	}
	results := &logical.Compute{Input: rolled}
	for _, c := range wanted {
		result := m.combined(m.normalized(c, m.block.computed.apply), m.columns.Type(c.Column), calls)
		if result == nil {
			return nil
		}
		results.Add(c.Column, result)
	}
	return results
}

// combined returns the result of a normalized call, as type t, and adds the calls that it takes. It is nil if there are none such.
func (m *viewMatch) combined(c logical.AggregateCall, t types.T, calls *[]logical.AggregateCall) logical.Expr {
	add := func(call logical.AggregateCall, result types.T) logical.Expr {
		call.Column = m.columns.New("", call.Fn.Name, result)
		*calls = append(*calls, call)
		return castTo(m.columns.Ref(call.Column), t)
	}
	if len(c.OrderBy) > 0 {
		return nil
	}
	own := c
	own.Args = sliceutil.Map(c.Args, m.overView)
	if c.Filter != nil {
		own.Filter = m.overView(c.Filter)
	}
	filtersGroups := c.Filter == nil || own.Filter != nil
	ignoresCounts := m.view.grouping == nil || c.Distinct || c.Fn.Aggregate.IgnoresDuplicates
	if ignoresCounts && filtersGroups && !slices.Contains(own.Args, nil) {
		return add(own, t)
	}
	if c.Distinct {
		return nil
	}
	if isBuiltin(c, "avg") {
		return m.average(c, t, calls)
	}

	partial, filter := m.kept(c), logical.Expr(nil)
	if partial == nil && filtersGroups {
		c.Filter = nil
		partial, filter = m.kept(c), own.Filter
	}
	switch {
	case partial == nil:
		return nil
	case isBuiltin(c, "min", "max", "bool_and", "bool_or", "every"):
		return add(logical.AggregateCall{Fn: c.Fn, Args: []logical.Expr{partial}, Filter: filter}, t)
	case !isBuiltin(c, "sum", "count"):
		return nil
	}
	sum := function.Builtin("sum", partial.T)
	total := add(logical.AggregateCall{Fn: sum.Overload, Args: []logical.Expr{partial}, Filter: filter}, sum.Result)
	if isBuiltin(c, "count") {
		return &logical.Coalesce{Args: []logical.Expr{total, logical.Int8(0)}, T: t}
	}
	return total
}

// average divides as splitAverages does.
func (m *viewMatch) average(c logical.AggregateCall, t types.T, calls *[]logical.AggregateCall) logical.Expr {
	if !dividesExactly(c) {
		return nil
	}
	var operands []logical.Expr
	for _, name := range []string{"sum", "count"} {
		fn := function.Builtin(name, c.Args[0].Type())
		c.Fn = fn.Overload
		operand := m.combined(m.normalized(c, substitution{}.apply), fn.Result, calls)
		if operand == nil {
			return nil
		}
		operands = append(operands, castTo(operand, t))
	}
	return &logical.Call{Fn: function.Builtin("/", t, t).Overload, Args: operands, T: t}
}
