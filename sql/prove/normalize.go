package prove

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// fold computes the immutable built-in operations on constants.
func fold(c *eval.Context, e logical.Expr) logical.Expr {
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		fn, operands := logical.Overload(e), e.Operands()
		immutable := fn == nil || fn.Kernel != nil && fn.Volatility == function.Immutable && !fn.UserCode
		if len(operands) == 0 || !immutable || !all(operands, isConst) {
			return e
		}
		value, err := eval.Value(c, e)
		if err != nil {
			return e
		}
		return &logical.Const{Value: value.Clone(), T: e.Type()}
	})
}

func isConst(e logical.Expr) bool {
	_, ok := e.(*logical.Const)
	return ok
}

// normalize returns a condition that is true exactly where e has the given truth value. It
// is made of And, Or, IsNull and Compare, and a comparison's constant is on its right.
func normalize(e logical.Expr, value bool) logical.Expr {
	switch e := e.(type) {
	case *logical.Const:
		// An empty And is true, and an empty Or is false.
		return combine(nil, !e.Value.Null && e.Value.IsTrue() == value, value)
	case *logical.Not:
		return normalize(e.Arg, !value)
	case *logical.And:
		return combine(e.Args, value, value)
	case *logical.Or:
		return combine(e.Args, !value, value)
	case *logical.In:
		tests := make([]logical.Expr, len(e.List))
		for i, item := range e.List {
			tests[i] = &logical.Compare{Op: function.Equal, Left: e.Arg, Right: item}
		}
		return combine(tests, !value, value)
	case *logical.IsNull:
		return &logical.IsNull{Arg: e.Arg, Negated: e.Negated == value}
	case *logical.Compare:
		return normalizeComparison(e, value)
	case *logical.Call:
		if tests, all, ok := elementTests(e); ok {
			return combine(tests, all == value, value)
		}
	case *logical.Let:
		if logical.Contains(e.Body, isLet) {
			break // writing out nested names could take exponential room
		}
		return normalize(logical.Rewrite(e.Body, func(part logical.Expr) logical.Expr {
			if c, ok := part.(*logical.Column); ok && c.ID == e.ID {
				return e.Value
			}
			return part
		}), value)
	}
	return &logical.Compare{Op: function.Equal, Left: e, Right: &logical.Const{Value: types.BoolValue(value), T: types.Bool}}
}

// elementTests spells out a comparison with ANY or ALL of a constant array.
func elementTests(call *logical.Call) (tests []logical.Expr, all, ok bool) {
	symbol, quantifier, _ := strings.Cut(call.Fn.Name, " ")
	for op := function.Equal; op <= function.GreaterEqual; op++ {
		if symbol != op.String() || quantifier != "ANY" && quantifier != "ALL" {
			continue
		}
		array, ok := call.Args[1].(*logical.Const)
		if !ok || array.Value.Null {
			break
		}
		t := array.T.Underlying()
		for _, element := range types.DecodeArray(array.Value.Bytes, t.Elem).Elems {
			tests = append(tests, &logical.Compare{Op: op, Left: call.Args[0], Right: &logical.Const{Value: element, T: t.Element()}})
		}
		return tests, quantifier == "ALL", true
	}
	return nil, false, false
}

func isLet(e logical.Expr) bool {
	_, ok := e.(*logical.Let)
	return ok
}

// combine returns the condition that all of some expressions, or else any, have a truth value.
func combine(exprs []logical.Expr, all, value bool) logical.Expr {
	parts := make([]logical.Expr, len(exprs))
	for i, e := range exprs {
		parts[i] = normalize(e, value)
	}
	if all {
		return &logical.And{Args: parts}
	}
	return &logical.Or{Args: parts}
}

func normalizeComparison(c *logical.Compare, value bool) logical.Expr {
	if !value {
		c = &logical.Compare{Op: c.Op.Negate(), Left: c.Left, Right: c.Right}
	}
	if isConst(c.Left) {
		c = commuted(c)
	}
	constant, ok := c.Right.(*logical.Const)
	switch {
	case !ok || constant.Value.Null:
		return c
	case c.Op == function.NotDistinct:
		return normalize(&logical.Compare{Op: function.Equal, Left: c.Left, Right: constant}, true)
	case c.Op == function.Distinct:
		differs := &logical.Compare{Op: function.NotEqual, Left: c.Left, Right: constant}
		return combine([]logical.Expr{&logical.IsNull{Arg: c.Left}, differs}, false, true)
	case constant.T.Is(types.Bool) && (c.Op == function.Equal || c.Op == function.NotEqual):
		return normalize(c.Left, constant.Value.IsTrue() == (c.Op == function.Equal))
	}
	return c
}

func isInteger(t types.T) bool {
	return slices.ContainsFunc([]types.T{types.Int2, types.Int4, types.Int8}, t.Underlying().Is)
}

// orderedAlike reports whether the values of two types can be compared as those of either.
func orderedAlike(a, b types.T) bool {
	return a.Underlying().Is(b.Underlying()) || isInteger(a) && isInteger(b)
}

// sameValue is logical.Same, but for the widening of integers that comparing them with a wider one adds.
func sameValue(a, b logical.Expr) bool { return logical.Same(unwidened(a), unwidened(b)) }

func unwidened(e logical.Expr) logical.Expr {
	if cast, ok := e.(*logical.Cast); ok && cast.Fn == nil && isInteger(cast.T) && isInteger(cast.Arg.Type()) {
		return unwidened(cast.Arg)
	}
	return e
}
