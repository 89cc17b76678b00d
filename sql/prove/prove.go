// Package prove decides whether one condition implies another, as a partial index needs.
//
// It is sound and not complete: it knows AND, OR, NOT, IN, ANY, ALL, tests for NULL, and
// comparisons of the same operands or with constants, as PostgreSQL does.
//
// This package is part of the engine's inside and has no stable API.
package prove

import (
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// maxSteps ends a search that nested ANDs and ORs could make exponential.
const maxSteps = 10_000_000

// Implies reports whether goal is true of every row of which known is. The goal must be immutable.
func Implies(c *eval.Context, known, goal logical.Expr) bool {
	p := prover{}
	return p.implies(normalize(fold(c, known), true), normalize(fold(c, goal), true))
}

type prover struct{ steps int }

func (p *prover) implies(known, goal logical.Expr) bool {
	if p.steps++; p.steps > maxSteps {
		return false
	}
	follows := func(part logical.Expr) bool { return p.implies(known, part) }
	suffices := func(part logical.Expr) bool { return p.implies(part, goal) }
	if and, ok := goal.(*logical.And); ok {
		return all(and.Args, follows)
	}
	if or, ok := known.(*logical.Or); ok {
		return all(or.Args, suffices)
	}
	if or, ok := goal.(*logical.Or); ok && slices.ContainsFunc(or.Args, follows) {
		return true
	}
	if and, ok := known.(*logical.And); ok {
		return slices.ContainsFunc(and.Args, suffices)
	}
	return atomImplies(known, goal)
}

func all(exprs []logical.Expr, test func(logical.Expr) bool) bool {
	return !slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !test(e) })
}

func atomImplies(known, goal logical.Expr) bool {
	if logical.Same(known, goal) {
		return true
	}
	switch goal := goal.(type) {
	case *logical.IsNull:
		if test, ok := known.(*logical.IsNull); ok {
			return test.Negated && goal.Negated && isNullIf(test.Arg, goal.Arg)
		}
		return goal.Negated && isNullIf(known, goal.Arg)
	case *logical.Compare:
		given, ok := known.(*logical.Compare)
		return ok && (comparisonImplies(given, goal) || comparisonImplies(commuted(given), goal))
	}
	return false
}

// isNullIf reports whether e is NULL whenever part is.
func isNullIf(e, part logical.Expr) bool {
	if sameValue(e, part) {
		return true
	}
	var strict bool
	switch e := e.(type) {
	case *logical.Compare:
		strict = !acceptsNull(e.Op)
	case *logical.Call:
		strict = !e.Fn.CalledOnNull
	case *logical.Cast:
		strict = e.Fn == nil || !e.Fn.CalledOnNull
	}
	return strict && slices.ContainsFunc(e.Operands(), func(operand logical.Expr) bool { return isNullIf(operand, part) })
}

func acceptsNull(op function.Comparison) bool {
	return op == function.Distinct || op == function.NotDistinct
}

func commuted(c *logical.Compare) *logical.Compare {
	return &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}
}

// comparisonImplies handles x op a => x op b, where b is a, or both are constants.
func comparisonImplies(known, goal *logical.Compare) bool {
	if acceptsNull(known.Op) && known.Op != goal.Op || !sameValue(known.Left, goal.Left) || !orderedAlike(known.Left.Type(), goal.Left.Type()) {
		return false
	}
	// bounds is how a compares with b.
	bounds := 0
	a, knownIsConst := known.Right.(*logical.Const)
	b, goalIsConst := goal.Right.(*logical.Const)
	switch {
	case sameValue(known.Right, goal.Right):
	case knownIsConst && goalIsConst && !a.Value.Null && !b.Value.Null:
		bounds = a.T.Underlying().Compare(a.Value, b.Value)
	default:
		return false
	}
	// Try each way in which x can compare with a.
	for order := -1; order <= 1; order++ {
		switch {
		case !known.Op.Holds(order):
		case order*bounds < 0: // x lies on b's side of a, so it may be anywhere around b
			return false
		case !goal.Op.Holds(sign(order + bounds)):
			return false
		}
	}
	return true
}

func sign(n int) int { return max(-1, min(n, 1)) }
