package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) param(n *pg.ParamRef) logical.Expr {
	index := int(n.Number) - 1
	if call := b.invocation; call != nil {
		if index < 0 || index >= len(call.args) {
			panic(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n.Number))
		}
		return call.args[index]
	}
	for b.params.Open && index >= len(b.params.Types) && index < maxParams {
		b.params.Types = append(b.params.Types, types.Unknown)
	}
	if index < 0 || index >= len(b.params.Types) {
		panic(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n.Number).At(n.Location))
	}
	p := &logical.Param{Index: index, T: b.params.Types[index]}
	b.paramNodes = append(b.paramNodes, p)
	return b.checkMembers(p)
}

func (b *binder) finishParams() []types.T {
	for _, p := range b.rowParams {
		if t := b.typed(b.literals[p]).Type(); t.Category != types.CategoryString {
			panic(pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", p.Index+1).Detail("text versus %s", t))
		}
	}
	for i, t := range b.params.Types {
		if t.Is(types.Unknown) {
			panic(pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1))
		}
	}
	for _, p := range b.paramNodes {
		p.T = b.params.Types[p.Index]
	}
	return b.params.Types
}

// Constant binds an expression that reads no columns, such as an argument of EXECUTE, as a value of type t.
func Constant(env Env, n *pg.Node, t types.T, params Params) (e logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, params)
	b.enter()
	e = b.exprIn(&clause{name: "EXECUTE parameters", standalone: "EXECUTE parameter"}, n)
	converted, ok := b.tryCast(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "parameter of type %s cannot be coerced to the expected type %s", e.Type().Plain(), t).
			Hint(rewriteHint).At(b.at(e)))
	}
	return converted, nil
}
