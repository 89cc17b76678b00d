package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// param binds $n, which in a function's body is an argument.
func (b *binder) param(n *pg.ParamRef) logical.Expr {
	if b.invocation == nil {
		return b.coerce.Param(n)
	}
	variable, _ := b.findVariable([]string{parse.ParamName(n.Number)})
	if variable == nil {
		panic(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n.Number).At(n.Location))
	}
	return variable
}

// Constant binds an expression that reads no columns, such as an argument of EXECUTE, as a value of type t.
func Constant(env Env, n *pg.Node, t types.T, params Params) (e logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, params)
	b.Enter()
	e = b.ExprIn(&scope.Clause{Name: "EXECUTE parameters", Standalone: "EXECUTE parameter"}, n)
	converted, ok := b.coerce.Try(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "parameter of type %s cannot be coerced to the expected type %s", e.Type().Plain(), t).
			Hint(coerce.RewriteHint).At(b.LocationOf(e)))
	}
	return converted, nil
}
