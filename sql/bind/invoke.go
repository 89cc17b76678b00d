package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Invoker is the part of a function.Env that runs a function whose body cannot
// stand in for its call: one that changes data, has several statements or calls itself.
type Invoker interface {
	// Invoke runs the statements that Body binds, and returns the last one's values.
	Invoke(c *function.Call, f *catalog.Function, result types.T, args []types.Value) ([]types.Value, error)
}

// invoke returns a call that runs f's statements for each row. A set comes back as an array.
func (b *binder) invoke(f *catalog.Function, args []logical.Expr, result types.T) logical.Expr {
	type key struct {
		function *catalog.Function
		result   types.T
	}
	fn := b.OverloadFor(key{f, result}, func() *function.Overload { return invoker(f, result) })
	b.callsVolatile = b.callsVolatile || f.Volatility == function.Volatile
	return &logical.Call{Fn: fn, Args: args, T: fn.Result}
}

func invoker(f *catalog.Function, result types.T) *function.Overload {
	fn := &function.Overload{Name: f.Name, Result: result, CalledOnNull: true, Volatility: f.Volatility, UserCode: true}
	if f.Set {
		fn.Result = build.ArrayOf(setElement(result))
	}
	if f.Volatility == function.Volatile {
		fn.Effects = function.AnyEffects
	}
	fn.Kernel = function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
		values, err := c.Env.(Invoker).Invoke(c, f, result, args)
		switch {
		case f.Set:
			return types.ArrayValue(result, values...), err
		case len(values) == 0:
			return types.Null, err
		}
		return values[0], err
	})
	return fn
}

// Body binds a function's statements, whose parameters are its arguments. Unless
// the function returns void, the last has one column, of the result's type.
func Body(env Env, f *catalog.Function, args []types.T, result types.T) (statements []*Result, err error) {
	defer func() {
		if err != nil {
			err = withoutPosition(err)
		}
	}()
	defer pgerr.Catch(&err)
	parsed := parseBody(f)
	for i, s := range parsed {
		start := func() *binder { return newBodyBinder(env, f, args, s.stored) }
		statements = append(statements, bindStatement(start, func(b *binder) scope.Relation {
			rel := b.bodyStatement(s.node)
			if i < len(parsed)-1 || result.Is(types.Void) {
				return rel
			}
			if !f.Set && s.node.GetSelectStmt() != nil && b.effects == nil {
				rel.Node = firstRow(rel.Node)
			}
			p := b.Projection(rel.Node)
			id := p.Add(f.Name, b.functionResult(rel, result))
			return scope.Relation{Node: p.Node(), Columns: []scope.Column{{ID: id}}}
		}))
	}
	if len(parsed) == 0 && !result.Is(types.Void) {
		panic(errReturnMismatch(result))
	}
	return statements, nil
}

func (b *binder) bodyStatement(s *pg.Node) scope.Relation {
	if query := s.GetSelectStmt(); query != nil {
		return b.Query(query)
	}
	if b.invocation.function.Volatility != function.Volatile {
		panic(pgerr.New(pgerr.FeatureNotSupported, "only SELECT is allowed in a non-volatile function"))
	}
	if kind := parse.Kind(s); kind != "InsertStmt" && kind != "UpdateStmt" && kind != "DeleteStmt" && kind != "MergeStmt" {
		panic(pgerr.Unsupported("a function with a statement other than SELECT, INSERT, UPDATE, DELETE or MERGE"))
	}
	return b.statement(s)
}
