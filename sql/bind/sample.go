package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// sample binds TABLESAMPLE as a filter on a hash of each row's id. Both methods choose single rows.
func (b *binder) sample(n *pg.RangeTableSample) (logical.Node, *scope.Item) {
	r := n.Relation.GetRangeVar()
	node, it := b.namedItem(r)
	if it.Scan == nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views").At(r.Location))
	}
	method := pgerr.MustAt(catalog.Qualify(parse.Strings(n.Method)))(n.Location)
	if !syntax.IsSystem(method) || method.Name != "system" && method.Name != "bernoulli" {
		panic(pgerr.New(pgerr.UndefinedObject, "tablesample method %s does not exist", method).At(n.Location))
	}
	if len(n.Args) != 1 {
		panic(pgerr.New(pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args)).
			At(n.Location))
	}
	defer b.Laterally()()
	percent := b.coerce.Require(b.Expr(n.Args[0]), types.Float4, "TABLESAMPLE")
	var seed logical.Expr
	if n.Repeatable != nil {
		seed = b.coerce.Require(b.Expr(n.Repeatable), types.Float8, "REPEATABLE")
	} else {
		seed = b.overloads.Builtin("random", syntax.Nowhere)
	}
	row := b.Columns.Ref(b.RowID(it))
	test := &logical.Call{Fn: function.Sample, Args: []logical.Expr{row, percent, seed}, T: types.Bool}
	return &logical.Filter{Input: node, Conditions: []logical.Expr{test}}, it
}
