// Package scalar answers the questions that rules and the planner ask about
// expressions: what they read, where they can fail, and which values they tell apart.
//
// It changes nothing that it is given.
//
// This package is part of the engine's inside and has no stable API.
package scalar

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Conjuncts returns the parts of some conditions that are joined by AND.
func Conjuncts(exprs ...logical.Expr) (parts []logical.Expr) {
	for _, e := range exprs {
		if and, ok := e.(*logical.And); ok {
			parts = append(parts, Conjuncts(and.Args...)...)
		} else if !IsConst(e, true) {
			parts = append(parts, e)
		}
	}
	return parts
}

// AllOf returns the AND of any number of conditions.
func AllOf(parts []logical.Expr) logical.Expr {
	switch len(parts) {
	case 0:
		return logical.True
	case 1:
		return parts[0]
	}
	return &logical.And{Args: parts}
}

// AnyOf returns the OR of any number of conditions.
func AnyOf(parts []logical.Expr) logical.Expr {
	switch len(parts) {
	case 0:
		return logical.False
	case 1:
		return parts[0]
	}
	return &logical.Or{Args: parts}
}

// IsConst reports whether e is the given boolean constant.
func IsConst(e logical.Expr, value bool) bool {
	c, ok := e.(*logical.Const)
	return ok && !c.Value.Null && c.Value.IsTrue() == value
}

// IsNullConst reports whether e is the constant NULL.
func IsNullConst(e logical.Expr) bool {
	c, ok := e.(*logical.Const)
	return ok && c.Value.Null
}

// Contains reports whether one of exprs is written like e.
func Contains(exprs []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(exprs, func(other logical.Expr) bool { return logical.Same(e, other) })
}

// WithoutRepeats keeps the first of equal conditions, unless they are volatile.
func WithoutRepeats(conditions []logical.Expr) (kept []logical.Expr) {
	seen := logical.NewExprSet()
	for _, c := range conditions {
		if seen.Add(c) || logical.IsVolatile(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// CanRepeat reports whether e may be written in several places.
func CanRepeat(e logical.Expr) bool { return !logical.HasSubquery(e) && !logical.IsVolatile(e) }

// IsFixed reports whether e has one value for the whole statement.
func IsFixed(e logical.Expr) bool { return logical.Reads(e).Empty() && !logical.IsVolatile(e) }

// IsNullWith reports whether e is NULL whenever all the given columns are.
func IsNullWith(e logical.Expr, nulls logical.Set) bool {
	isNull := func(e logical.Expr) bool { return IsNullWith(e, nulls) }
	switch e := e.(type) {
	case *logical.Column:
		return nulls.Has(e.ID)
	case *logical.Compare:
		return e.Op < function.NotDistinct && (isNull(e.Left) || isNull(e.Right))
	case *logical.In:
		return isNull(e.Arg)
	case *logical.Not:
		return isNull(e.Arg)
	case *logical.Call, *logical.Cast:
		fn := logical.Overload(e)
		return (fn == nil || !fn.CalledOnNull) && slices.ContainsFunc(e.Operands(), isNull)
	}
	return false
}

// RejectsNulls reports whether a condition cannot be true when all the given columns are NULL.
func RejectsNulls(e logical.Expr, nulls logical.Set) bool {
	rejects := func(e logical.Expr) bool { return RejectsNulls(e, nulls) }
	switch e := e.(type) {
	case *logical.And:
		return slices.ContainsFunc(e.Args, rejects)
	case *logical.Or:
		return !slices.ContainsFunc(e.Args, func(e logical.Expr) bool { return !rejects(e) })
	case *logical.IsNull:
		return e.Negated && IsNullWith(e.Arg, nulls)
	case *logical.Try:
		return rejects(e.Arg)
	}
	return IsNullWith(e, nulls)
}

// ComparisonOf returns a comparison turned so that its left operand satisfies isLeft.
func ComparisonOf(e logical.Expr, isLeft func(logical.Expr) bool) (*logical.Compare, bool) {
	c, ok := e.(*logical.Compare)
	switch {
	case !ok:
		return nil, false
	case isLeft(c.Left):
		return c, true
	case isLeft(c.Right):
		return &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}, true
	}
	return nil, false
}

// IsColumn reports whether e is a bare column.
func IsColumn(e logical.Expr) bool {
	_, ok := e.(*logical.Column)
	return ok
}

// ReadsOnly returns a test for expressions that read some of the columns and no others.
func ReadsOnly(columns logical.Set) func(logical.Expr) bool {
	return func(e logical.Expr) bool {
		reads := logical.Reads(e)
		return reads.Meets(columns) && reads.Within(columns)
	}
}

// EqualColumns returns the two sides of column = column.
func EqualColumns(e logical.Expr) (a, b *logical.Column, ok bool) {
	c, ok := e.(*logical.Compare)
	if !ok || c.Op != function.Equal || !IsColumn(c.Left) || !IsColumn(c.Right) {
		return nil, nil, false
	}
	a = c.Left.(*logical.Column)
	b = c.Right.(*logical.Column)
	return a, b, a.ID != b.ID
}

// OnlyIf returns e where the condition is true, and NULL elsewhere.
func OnlyIf(condition, e logical.Expr) logical.Expr {
	if IsConst(condition, true) {
		return e
	}
	return &logical.Case{When: []logical.Expr{condition}, Then: []logical.Expr{e}, Else: logical.Null(e.Type()), T: e.Type()}
}

// Within returns a test for expressions that read no columns but the given ones.
func Within(columns logical.Set) func(logical.Expr) bool {
	return func(e logical.Expr) bool { return logical.Reads(e).Within(columns) }
}

// WithoutRelabel strips casts that change neither a value nor how it compares.
func WithoutRelabel(e logical.Expr) logical.Expr {
	for {
		cast, ok := e.(*logical.Cast)
		if !ok || cast.Fn != nil {
			return e
		}
		from := cast.Arg.Type().Underlying()
		to := cast.T.Underlying()
		if !from.Is(to) && (from.Rep != to.Rep || from.Rep != types.RepFloat && (!vector.IsOwnKey(from) || !vector.IsOwnKey(to))) {
			return e
		}
		e = cast.Arg
	}
}

// Magnitude places a value on a line, for interpolating between bounds.
func Magnitude(t types.T, v types.Value) (_ float64, ok bool) {
	switch {
	case v.Null:
		return 0, false
	case t.Rep == types.RepInt:
		return float64(v.Word), true
	case t.Rep == types.RepFloat:
		return v.Float(), !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case t.Rep == types.RepDecimal:
		coef, scale, ok := decimal.Scaled(v.Bytes)
		return float64(coef) / math.Pow10(scale), ok
	}
	return 0, false
}

// ConstantMagnitude is magnitude for an expression that is a constant.
func ConstantMagnitude(expr logical.Expr) (float64, bool) {
	if c, ok := expr.(*logical.Const); ok {
		return Magnitude(c.T, c.Value)
	}
	return 0, false
}

// Filtered returns n under a Filter, if there are conditions.
func Filtered(n logical.Node, conditions []logical.Expr) logical.Node {
	if len(conditions) == 0 {
		return n
	}
	return &logical.Filter{Input: n, Conditions: WithoutRepeats(conditions)}
}

// MergeFilter is Filtered, but adds to the Filter that n may already be.
func MergeFilter(n logical.Node, conditions []logical.Expr) logical.Node {
	if filter, ok := n.(*logical.Filter); ok {
		return Filtered(filter.Input, slices.Concat(filter.Conditions, conditions))
	}
	return Filtered(n, conditions)
}
