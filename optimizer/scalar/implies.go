package scalar

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// Implies reports whether a predicate is plainly true for each row that passes all of some conditions.
func Implies(conditions []logical.Expr, predicate logical.Expr) bool {
	isImplied := func(part logical.Expr) bool { return Implies(conditions, part) }
	if and, ok := predicate.(*logical.And); ok {
		return all(and.Args, isImplied)
	}
	if or, ok := predicate.(*logical.Or); ok && slices.ContainsFunc(or.Args, isImplied) {
		return true
	}
	return IsConst(predicate, true) || slices.ContainsFunc(conditions, func(c logical.Expr) bool { return implies(Untried(c), predicate) })
}

func all(exprs []logical.Expr, test func(logical.Expr) bool) bool {
	return !slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !test(e) })
}

func implies(condition, predicate logical.Expr) bool {
	if logical.Same(condition, predicate) {
		return true
	}
	switch c := condition.(type) {
	case *logical.And:
		return Implies(c.Args, predicate)
	case *logical.Or:
		return all(c.Args, func(arm logical.Expr) bool { return Implies([]logical.Expr{arm}, predicate) })
	case *logical.In:
		return all(c.List, func(item logical.Expr) bool { return Implies([]logical.Expr{equality(c.Arg, item)}, predicate) })
	}
	switch p := predicate.(type) {
	case *logical.IsNull:
		column, ok := p.Arg.(*logical.Column)
		return ok && p.Negated && RejectsNulls(condition, logical.SetOf(column.ID))
	case *logical.In:
		return slices.ContainsFunc(p.List, func(item logical.Expr) bool { return implies(condition, equality(p.Arg, item)) })
	case *logical.Compare:
		return comparisonImplies(condition, p)
	}
	return false
}

func equality(a, b logical.Expr) logical.Expr {
	return &logical.Compare{Op: function.Equal, Left: a, Right: b}
}

// comparisonImplies is implies for two comparisons of one expression with constants.
func comparisonImplies(condition logical.Expr, predicate *logical.Compare) bool {
	p, ok := ComparisonOf(predicate, func(e logical.Expr) bool { return !IsFixed(e) })
	if !ok {
		return false
	}
	c, ok := ComparisonOf(condition, func(e logical.Expr) bool { return logical.Same(e, p.Left) })
	if !ok {
		return false
	}
	if acceptsNull(c.Op) || acceptsNull(p.Op) {
		return false // the parts below leave NULL out
	}
	given, isGiven := c.Right.(*logical.Const)
	needed, isNeeded := p.Right.(*logical.Const)
	if !isGiven || !isNeeded || given.Value.Null || needed.Value.Null {
		return false
	}
	// The two constants cut the values into five parts: those that are below, at, between, at and above them.
	// Small numbers stand for those parts.
	const givenAt = 0
	neededAt := 2 * cmp.Compare(p.Left.Type().Underlying().Plain().Compare(needed.Value, given.Value), 0)
	for value := -3; value <= 3; value++ {
		if c.Op.Holds(cmp.Compare(value, givenAt)) && !p.Op.Holds(cmp.Compare(value, neededAt)) {
			return false
		}
	}
	return true
}

func acceptsNull(op function.Comparison) bool {
	return op == function.Distinct || op == function.NotDistinct
}
