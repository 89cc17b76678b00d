package overload

import (
	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Resolver resolves the calls of one statement.
type Resolver struct {
	*scope.State
	coerce *coerce.Coercer
	// Checking is the function being created, which the catalog does not have yet.
	Checking *catalog.Function
}

// New returns the Resolver of a statement.
func New(s *scope.State, c *coerce.Coercer) Resolver { return Resolver{State: s, coerce: c} }

// Apply calls a resolved function or operator on arguments as they were written.
func (r *Resolver) Apply(fn function.Resolved, written []logical.Expr) logical.Expr {
	args := make([]logical.Expr, len(fn.Args))
	for i, t := range fn.Args {
		switch {
		case fn.Source == nil:
			args[i] = r.coerce.To(written[i], t)
		case fn.Source[i] >= 0:
			args[i] = r.coerce.To(written[fn.Source[i]], t)
		default:
			args[i] = &logical.Const{Value: fn.Overload.Default(i), T: t}
		}
		coerce.RequireShape(args[i])
	}
	if fn.Overload.Comparison != 0 {
		return &logical.Compare{Op: fn.Overload.Comparison, Left: Compared(args[0]), Right: Compared(args[1])}
	}
	return &logical.Call{Fn: fn.Overload, Args: args, T: fn.Result}
}

// Builtin calls a built-in function that syntax stands for.
func (r *Resolver) Builtin(name string, location int32, args ...logical.Expr) logical.Expr {
	return r.Apply(pgerr.MustAt(function.Resolve(name, build.TypesOf(args), nil))(location), args)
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
