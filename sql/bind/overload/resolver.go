package overload

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Resolver resolves the calls of one statement.
type Resolver struct {
	*scope.State
	Coerce *coerce.Coercer
	// Checking is the function being created, which the catalog does not have yet.
	Checking *catalog.Function
}

// New returns the Resolver of a statement.
func New(s *scope.State, c *coerce.Coercer) Resolver { return Resolver{State: s, Coerce: c} }

// Apply calls a resolved function or operator on arguments as they were written.
func (r *Resolver) Apply(fn function.Resolved, written []logical.Expr) logical.Expr {
	args := make([]logical.Expr, len(fn.Args))
	for i, t := range fn.Args {
		switch {
		case fn.Source == nil:
			args[i] = r.Coerce.To(written[i], t)
		case fn.Source[i] >= 0:
			args[i] = r.Coerce.To(written[fn.Source[i]], t)
		default:
			args[i] = &logical.Const{Value: fn.Overload.Default(i), T: t}
		}
		coerce.RequireShape(args[i])
	}
	if fn.Overload.Comparison != 0 {
		return r.compare(fn.Overload, args[0], args[1])
	}
	aligned := args
	if aggregate := fn.Overload.Aggregate; aggregate != nil && aggregate.ComparesLast {
		aligned = args[:len(args)-1]
		key := r.Coerce.Comparable(args[len(aligned)], "equality")
		if aggregate.OrdersLast {
			key = r.Coerce.SortKey(key, key.Type().Collating)
		}
		args[len(aligned)] = key
	}
	derived := r.Coerce.AlignAll(aligned)
	result := fn.Result
	if result.Def != nil && result.IsCollatable() {
		result = result.Declared()
		if result.Collating.Collation == nil {
			result = result.Collated(derived)
		}
	}
	call := &logical.Call{Fn: r.Under(fn.Overload, derived, args), Args: args, T: result}
	if !fn.Overload.Orders {
		return call
	}
	coerce.RequireCollation(derived, "string comparison")
	for i, arg := range args {
		args[i] = r.Coerce.InOrder(arg, derived)
	}
	call.T, _ = r.Coerce.OrderedType(result, derived)
	return r.Coerce.OutOfOrder(call, result)
}

// Under returns the form that a function has under the collation of its arguments.
func (r *Resolver) Under(fn *function.Overload, derived types.Collating, args []logical.Expr) *function.Overload {
	if fn.Under == nil || !slices.ContainsFunc(args, func(arg logical.Expr) bool { return arg.Type().IsCollatable() }) {
		return fn
	}
	coerce.RequireCollation(derived, fn.CollationUse)
	collation := types.Text.Collated(derived).Collation(r.Coerce.DatabaseCollation())
	if collation == nil {
		return fn
	}
	return pgerr.Must(fn.UnderCollation(collation))
}

// compare applies a comparison operator to two values of one type.
func (r *Resolver) compare(operator *function.Overload, left, right logical.Expr) logical.Expr {
	op := operator.Comparison
	sides := []logical.Expr{Compared(left), Compared(right)}
	if operator.Bytewise {
		return &logical.Compare{Op: op, Left: r.Coerce.Align(sides[0], types.Collating{}), Right: r.Coerce.Align(sides[1], types.Collating{})}
	}
	derived := r.Coerce.AlignAll(sides)
	coerce.RequireCollation(derived, "string comparison")
	if op != function.Equal && op != function.NotEqual {
		sides[0], sides[1] = r.Coerce.SortKey(sides[0], derived), r.Coerce.SortKey(sides[1], derived)
	}
	return &logical.Compare{Op: op, Left: sides[0], Right: sides[1]}
}

// Builtin calls a built-in function that syntax stands for.
func (r *Resolver) Builtin(name string, location int32, args ...logical.Expr) logical.Expr {
	return r.Apply(pgerr.MustAt(function.Resolve(name, build.TypesOf(args), nil))(location), args)
}

// Operator resolves an operator, which may be one of any extension that the database has.
func (r *Resolver) Operator(symbol string, location int32, operands ...types.T) function.Resolved {
	resolved, err := function.ResolveOperator(symbol, operands...)
	if err != nil {
		absent := func(o *function.Overload) bool { return r.Env.Scope().Extension(o.Extension) == nil }
		if added := slices.DeleteFunc(slices.Clone(function.ExtensionOverloads(symbol)), absent); len(added) > 0 {
			resolved, err = function.ResolveOperatorAmong(append(function.Overloads(symbol), added...), symbol, operands)
		}
	}
	return pgerr.MustAt(resolved, err)(location)
}

// Compared returns an operand of a comparison. PostgreSQL compares dates with
// timestamps directly, so the cast that brings them to one type must not fail.
func Compared(e logical.Expr) logical.Expr {
	cast, ok := e.(*logical.Cast)
	if !ok || cast.Explicit {
		return e
	}
	if fn := function.ComparisonCast(cast.Arg.Type(), cast.T); fn != nil {
		return &logical.Cast{Arg: cast.Arg, Fn: fn, T: cast.T}
	}
	return e
}
