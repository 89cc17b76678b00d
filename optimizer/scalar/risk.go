package scalar

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Risk is how some rows could make an expression raise an error and others not.
// Work that has a risk must not be done for a row that the query would have dropped first.
type Risk uint8

const (
	NoRisk Risk = iota
	// OverflowRisk is a failure only for a result that is too large for its type.
	OverflowRisk
	AnyRisk
)

// MayFail reports whether e has any risk.
func MayFail(e logical.Expr) bool { return RiskOf(e, nil) != NoRisk }

// RiskOf returns the risk of e on rows where the given columns are NULL.
func RiskOf(e logical.Expr, nulls logical.Set) Risk {
	worst := NoRisk
	switch e := e.(type) {
	case *logical.Try, *logical.Failure:
		return NoRisk
	case *logical.Subquery:
		// An uncorrelated one fails for all rows or for none.
		if !logical.Free(e.Plan).Empty() {
			return AnyRisk
		}
	case *logical.Call, *logical.Cast:
		if fn := logical.Overload(e); fn != nil && !fn.Infallible && !IsFixed(e) && !IsNullWith(e, nulls) {
			worst = callRisk(fn, e)
		}
	}
	for _, operand := range e.Operands() {
		worst = max(worst, RiskOf(operand, nulls))
	}
	return worst
}

// callRisk looks closer at a call of a function that can fail. A pattern, unit
// or divisor that is the same for every row fails for all rows or for none.
func callRisk(fn *function.Overload, call logical.Expr) Risk {
	args := call.Operands()
	allFixed := func(options []logical.Expr) bool { return IsFixed(&logical.And{Args: options}) }
	if fn.UserCode {
		return AnyRisk
	}
	if isModest(call) && call.Type().Is(types.Numeric) && call.Type().Mod == types.NoMod {
		return NoRisk
	}
	switch fn.Name {
	case "+", "-", "*", "abs":
		if !args[0].Type().Is(types.JSONB) {
			return OverflowRisk
		}
	case "/", "%":
		divisor, known := ConstantMagnitude(args[1])
		switch {
		case !known || divisor == 0:
		case call.Type().Rep == types.RepInt && divisor != -1:
			return NoRisk
		default:
			return OverflowRisk
		}
	case "~~", "!~~", "~~*", "!~~*", "~", "!~", "~*", "!~*", "substring", "substr", "split_part":
		if allFixed(args[1:]) {
			return NoRisk
		}
	case "round":
		if allFixed(args[1:]) {
			return OverflowRisk
		}
	case "extract", "date_part":
		if allFixed(args[:1]) {
			return NoRisk
		}
	case "date_trunc":
		if allFixed(args[:1]) {
			return OverflowRisk
		}
	}
	return AnyRisk
}

// isModest reports whether a number has so few digits that arithmetic on it
// cannot reach the 131,072 that numeric allows.
func isModest(e logical.Expr) bool {
	allModest := func(exprs []logical.Expr) bool {
		return !slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !isModest(e) })
	}
	if t := e.Type().Underlying(); t.Category != types.CategoryNumeric {
		return false
	} else if t.Rep != types.RepDecimal || t.Mod != types.NoMod {
		return true
	}
	switch e := e.(type) {
	case *logical.Const:
		_, fitsWord := ConstantMagnitude(e)
		return e.Value.Null || fitsWord
	case *logical.Cast:
		return isModest(e.Arg)
	case *logical.Coalesce:
		return allModest(e.Args)
	case *logical.Case:
		return allModest(e.Then) && isModest(e.Else)
	case *logical.Call:
		switch e.Fn.Name {
		case "+", "-", "*", "abs", "round":
			return !e.Fn.UserCode && allModest(e.Args)
		case "/", "%":
			divisor, known := ConstantMagnitude(e.Args[1])
			return known && divisor != 0 && allModest(e.Args)
		}
	}
	return false
}

// NodeRisk returns the risk of n's own work. Any subquery counts, since n may be
// what makes a row ask for its result.
func NodeRisk(n logical.Node) Risk {
	worst := NoRisk
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) {
		worst = max(worst, RiskOf(*e, nil))
		if logical.HasSubquery(*e) {
			worst = AnyRisk
		}
	}})
	switch n := n.(type) {
	case *logical.Join:
		if n.Kind == logical.SingleJoin {
			worst = AnyRisk
		}
	case *logical.Aggregate:
		for _, call := range n.Calls {
			if !call.Fn.Infallible {
				worst = max(worst, OverflowRisk)
			}
		}
	case *logical.Window:
		for _, call := range n.Calls {
			if !call.Fn.Infallible && (call.Fn.Aggregate != nil || len(call.Args) > 0) {
				worst = max(worst, OverflowRisk)
			}
		}
	}
	return worst
}

// TreeRisk returns the greatest risk in a tree.
func TreeRisk(root logical.Node) (worst Risk) {
	logical.Walk(root, func(n logical.Node) { worst = max(worst, NodeRisk(n)) })
	return worst
}

// Untried returns what a Try holds, or any other expression itself.
func Untried(e logical.Expr) logical.Expr {
	if try, ok := e.(*logical.Try); ok {
		return try.Arg
	}
	return e
}

// IsRecheck reports whether a condition is a logical.Recheck.
func IsRecheck(e logical.Expr) bool {
	_, ok := e.(*logical.Recheck)
	return ok
}
