package sqljson

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Operands binds the ordinary SQL that stands inside JSON syntax.
type Operands interface {
	Expr(n *pg.Node) logical.Expr
	TypeName(n *pg.TypeName) types.T
	// BuiltinAggregate binds a call of a built-in aggregate, with the FILTER, ORDER BY and OVER of n.
	BuiltinAggregate(name string, n *pg.FuncCall, args []logical.Expr) logical.Expr
	// AggregateSubquery folds the one column of a query with a built-in aggregate. It also returns that column.
	AggregateSubquery(name string, query *pg.Node, location int32) (value logical.Expr, input []logical.Expr)
}

// Binder binds the JSON syntax of one statement.
type Binder struct {
	*overload.Resolver
	operands Operands
}

// New returns the Binder of a statement.
func New(r *overload.Resolver, operands Operands) Binder { return Binder{r, operands} }
