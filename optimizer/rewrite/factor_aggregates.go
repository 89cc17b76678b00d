package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// factorAggregates derives many aggregates of linear functions of one integer column from four of the column itself.
//
//	Aggregate(sum(2*a + 1), max(3 - a), x) => Compute(2*s + 1*n, 3 - lo, Aggregate(s = sum(a), n = count(a), lo = min(a), hi = max(a), x))
//
// Each step of such a function only rises or only falls, so it overflows on some row just if it does
// on the least or the greatest, and each result evaluates it on both. Floats would round otherwise, and numerics may be NaN.
func (r *rewriter) factorAggregates() {
	const derivedFrom = 4
	r.rewriteNodes(func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok || len(aggregate.Calls) <= derivedFrom {
			return n
		}
		callsByColumn := map[logical.ColumnID]int{}
		for _, call := range aggregate.Calls {
			if column, _ := linearArgument(call); column != nil {
				callsByColumn[column.ID]++
			}
		}
		var factored []logical.AggregateCall
		aggregate.Calls = slices.DeleteFunc(aggregate.Calls, func(call logical.AggregateCall) bool {
			column, _ := linearArgument(call)
			pays := column != nil && callsByColumn[column.ID] > derivedFrom
			if pays {
				factored = append(factored, call)
			}
			return pays
		})
		if len(factored) == 0 {
			return n
		}
		results := &logical.Compute{Input: n}
		for _, call := range factored {
			results.Add(call.Column, r.derive(call, &aggregate.Calls))
		}
		return results
	})
}

// linearArgument returns the column of which a call's argument is a linear function, or nil.
func linearArgument(call logical.AggregateCall) (column *logical.Column, falls bool) {
	if !isBuiltin(call, "sum", "count", "min", "max") || !isPlain(call) || len(call.Args) != 1 {
		return nil, false
	}
	if scalar.IsColumn(scalar.WithoutRelabel(call.Args[0])) {
		return nil, false // there is nothing to factor out
	}
	return linearIn(call.Args[0])
}

func isInteger(t types.T) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }

// integerConstant returns the value of a constant that is an integer.
func integerConstant(e logical.Expr) (_ int64, ok bool) {
	c, ok := e.(*logical.Const)
	if !ok || c.Value.Null || !isInteger(c.T) {
		return 0, false
	}
	return c.Value.Word, true
}

// linearIn returns the column that e only adds constants to and multiplies by them, or nil, and whether e falls as that rises.
func linearIn(e logical.Expr) (column *logical.Column, falls bool) {
	if !isInteger(e.Type()) {
		return nil, false
	}
	switch e := e.(type) {
	case *logical.Column:
		return e, false
	case *logical.Cast:
		if e.Fn == nil {
			return linearIn(e.Arg)
		}
	case *logical.Call:
		if e.Fn.Schema != 0 || len(e.Args) != 2 || !slices.Contains([]string{"+", "-", "*"}, e.Fn.Name) {
			return nil, false
		}
		for side, arg := range e.Args {
			if constant, ok := integerConstant(e.Args[1-side]); ok {
				column, falls = linearIn(arg)
				reverses := e.Fn.Name == "-" && side == 1 || e.Fn.Name == "*" && constant < 0
				return column, falls != reverses
			}
		}
	}
	return nil, false
}

// derive returns a call's result in terms of plain calls on its column, which it adds.
func (r *rewriter) derive(call logical.AggregateCall, calls *[]logical.AggregateCall) logical.Expr {
	column, falls := linearArgument(call)
	at := func(extreme string) logical.Expr {
		return substitution{column.ID: r.plainCall(calls, extreme, column, column.T)}.apply(call.Args[0])
	}
	least, greatest := at("min"), at("max")
	if falls {
		least, greatest = greatest, least
	}
	t := r.columns.Type(call.Column)
	var result, otherwise logical.Expr = least, logical.Null(t)
	switch call.Fn.Name {
	case "max":
		result = greatest
	case "count":
		result = r.plainCall(calls, "count", column, t)
		otherwise = logical.Int8(0)
	case "sum":
		result = castTo(r.sumOf(call.Args[0], column, calls), t)
	}
	hasRows := &logical.Compare{Op: function.LessEqual, Left: copyExpr(least), Right: copyExpr(greatest)}
	return &logical.Case{When: []logical.Expr{hasRows}, Then: []logical.Expr{result}, Else: otherwise, T: t}
}

// sumOf returns the sum of a part of a linear function over the rows where its column is not NULL, as a numeric.
func (r *rewriter) sumOf(e logical.Expr, column *logical.Column, calls *[]logical.AggregateCall) logical.Expr {
	operator := func(name string, operands ...logical.Expr) logical.Expr {
		return &logical.Call{Fn: function.Builtin(name, types.Numeric, types.Numeric).Overload, Args: operands, T: types.Numeric}
	}
	switch e := e.(type) {
	case *logical.Const:
		return operator("*", castTo(e, types.Numeric), r.plainCall(calls, "count", column, types.Numeric))
	case *logical.Cast:
		return r.sumOf(e.Arg, column, calls)
	case *logical.Call:
		for side, arg := range e.Args {
			if _, ok := integerConstant(arg); ok && e.Fn.Name == "*" {
				return operator("*", castTo(arg, types.Numeric), r.sumOf(e.Args[1-side], column, calls))
			}
		}
		return operator(e.Fn.Name, r.sumOf(e.Args[0], column, calls), r.sumOf(e.Args[1], column, calls))
	}
	return r.plainCall(calls, "sum", column, types.Numeric)
}
