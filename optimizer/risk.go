package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// risk is how some rows could make an expression raise an error and others not.
// Work that has a risk must not be done for a row that the query would have dropped first.
type risk uint8

const (
	noRisk risk = iota
	// overflowRisk is a failure only for a result that is too large for its type.
	overflowRisk
	anyRisk
)

func mayFail(e logical.Expr) bool { return riskOf(e, nil) != noRisk }

// riskOf returns the risk of e on rows where the given columns are NULL.
func riskOf(e logical.Expr, nulls logical.Set) risk {
	worst := noRisk
	switch e := e.(type) {
	case *logical.Try:
		return noRisk
	case *logical.Subquery:
		// An uncorrelated one fails for all rows or for none.
		if !logical.Free(e.Plan).Empty() {
			return anyRisk
		}
	case *logical.Call, *logical.Cast:
		if fn := logical.Overload(e); fn != nil && !fn.Infallible && !isFixed(e) && !isNullWith(e, nulls) {
			worst = callRisk(fn, e)
		}
	}
	for _, operand := range e.Operands() {
		worst = max(worst, riskOf(operand, nulls))
	}
	return worst
}

// callRisk looks closer at a call of a function that can fail. A pattern, unit
// or divisor that is the same for every row fails for all rows or for none.
func callRisk(fn *function.Overload, call logical.Expr) risk {
	args := call.Operands()
	allFixed := func(options []logical.Expr) bool { return isFixed(&logical.And{Args: options}) }
	if fn.UserCode {
		return anyRisk
	}
	if isModest(call) && call.Type().Is(types.Numeric) && call.Type().Mod == types.NoMod {
		return noRisk
	}
	switch fn.Name {
	case "+", "-", "*", "abs":
		if !args[0].Type().Is(types.JSONB) {
			return overflowRisk
		}
	case "/", "%":
		divisor, known := constantMagnitude(args[1])
		switch {
		case !known || divisor == 0:
		case call.Type().Rep == types.RepInt && divisor != -1:
			return noRisk
		default:
			return overflowRisk
		}
	case "~~", "!~~", "~~*", "!~~*", "~", "!~", "~*", "!~*", "substring", "substr", "split_part":
		if allFixed(args[1:]) {
			return noRisk
		}
	case "round":
		if allFixed(args[1:]) {
			return overflowRisk
		}
	case "extract", "date_part":
		if allFixed(args[:1]) {
			return noRisk
		}
	case "date_trunc":
		if allFixed(args[:1]) {
			return overflowRisk
		}
	}
	return anyRisk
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
		_, fitsWord := constantMagnitude(e)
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
			divisor, known := constantMagnitude(e.Args[1])
			return known && divisor != 0 && allModest(e.Args)
		}
	}
	return false
}

// nodeRisk returns the risk of n's own work. Any subquery counts, since n may be
// what makes a row ask for its result.
func nodeRisk(n logical.Node) risk {
	worst := noRisk
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) {
		worst = max(worst, riskOf(*e, nil))
		if hasSubquery(*e) {
			worst = anyRisk
		}
	}})
	switch n := n.(type) {
	case *logical.Join:
		if n.Kind == logical.SingleJoin {
			worst = anyRisk
		}
	case *logical.Aggregate:
		for _, call := range n.Calls {
			if !call.Fn.Infallible {
				worst = max(worst, overflowRisk)
			}
		}
	case *logical.Window:
		for _, call := range n.Calls {
			if !call.Fn.Infallible && (call.Fn.Aggregate != nil || len(call.Args) > 0) {
				worst = max(worst, overflowRisk)
			}
		}
	}
	return worst
}

func treeRisk(root logical.Node) (worst risk) {
	logical.Walk(root, func(n logical.Node) { worst = max(worst, nodeRisk(n)) })
	return worst
}

// untried returns what a Try holds, or any other expression itself.
func untried(e logical.Expr) logical.Expr {
	if try, ok := e.(*logical.Try); ok {
		return try.Arg
	}
	return e
}

func isRecheck(e logical.Expr) bool {
	_, ok := e.(*logical.Recheck)
	return ok
}
