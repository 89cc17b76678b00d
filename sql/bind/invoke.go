package bind

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Invocation is a call of a function whose body cannot stand in for it: one in
// PL/pgSQL, or one that changes data, has several statements or calls itself.
type Invocation struct {
	Function *catalog.Function
	// Result is the type of its value, or of each of its rows.
	Result types.T
	// SelfContained is function.Overload's.
	SelfContained bool
}

// Invoker is the part of a function.Env that runs functions.
type Invoker interface {
	// Invoke returns a function's value, which lasts until the next call, or gives yield each of its rows.
	Invoke(c *function.Call, in *Invocation, args []types.Value, yield func(types.Value) error) (types.Value, error)
}

// BodyInspector is an Env that can look into the body of a function in PL/pgSQL.
type BodyInspector interface {
	// IsSelfContained reports whether a function only computes with its arguments.
	IsSelfContained(*catalog.Function) bool
}

// invoke returns a call that runs f for each row.
func (b *binder) invoke(f *catalog.Function, args []logical.Expr, result types.T) *logical.Call {
	type key struct {
		function *catalog.Function
		result   types.T
	}
	fn := b.OverloadFor(key{f, result}, func() *function.Overload {
		inspector, ok := b.Env.(BodyInspector)
		return invoker(&Invocation{Function: f, Result: result, SelfContained: ok && inspector.IsSelfContained(f)})
	})
	b.callsVolatile = b.callsVolatile || fn.Volatility == function.Volatile
	b.callsRoutines = b.callsRoutines || !fn.SelfContained
	return &logical.Call{Fn: fn, Args: args, T: result}
}

func invoker(in *Invocation) *function.Overload {
	f := in.Function
	fn := &function.Overload{
		Name: f.Name, Result: in.Result, CalledOnNull: !f.Strict, Volatility: f.Volatility,
		UserCode: true, SelfContained: in.SelfContained,
	}
	if in.SelfContained {
		fn.Volatility = min(f.Volatility, function.Stable)
	}
	if fn.Volatility == function.Volatile {
		fn.Effects = function.AnyEffects
	}
	if f.Set {
		fn.Rows = function.StoredSet(f.Name, func(c *function.Call, args []types.Value, yield func(types.Value) error) error {
			_, err := c.Env.(Invoker).Invoke(c, in, args, yield)
			return err
		})
		return fn
	}
	fn.Kernel = function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
		return c.Env.(Invoker).Invoke(c, in, args, nil)
	})
	return fn
}
