package coerce

import (
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Coercer makes the conversions of one statement.
type Coercer struct {
	*scope.State
	checks CheckBinder
	casts  map[castKey]castSteps

	params     Params
	paramNodes []*logical.Param
	// rowParams are untyped parameters in row constructors, which are text unless more is learnt.
	rowParams []*logical.Param
	// literals has the untyped items of row constructors, by the text that stands for each.
	literals map[logical.Expr]logical.Expr
}

// CheckBinder binds the checks of domains.
type CheckBinder interface {
	// TableExpr binds a stored expression in which table.Columns[i] is ids[i].
	TableExpr(stored *catalog.Expr, table *catalog.Table, ids []logical.ColumnID) logical.Expr
}

// New returns the Coercer of a statement with the given parameters.
func New(s *scope.State, checks CheckBinder, params Params) Coercer {
	params.Types = append([]types.T(nil), params.Types...) // inference changes them
	return Coercer{State: s, checks: checks, params: params, literals: map[logical.Expr]logical.Expr{}}
}
