package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Scalar is an expression that needs no plan. It reads its parameters as the columns Inputs.
type Scalar struct {
	// Bound has what it uses.
	Bound  *Result
	Expr   logical.Expr
	Inputs []logical.ColumnID
}

// IsPlainExpression reports whether a statement selects one expression from nothing, and holds no subquery.
func IsPlainExpression(stmt *pg.Node) bool {
	s := stmt.GetSelectStmt()
	if assignment := stmt.GetPlassignStmt(); assignment != nil {
		s = assignment.Val
	}
	if len(s.GetTargetList()) != 1 || syntax.IsStar(s.TargetList[0].GetResTarget().Val) {
		return false
	}
	if !proto.Equal(s, &pg.SelectStmt{TargetList: s.TargetList, Op: s.Op, LimitOption: s.LimitOption}) {
		return false
	}
	plain := true
	parse.Walk(stmt, func(m proto.Message) bool {
		_, isSubquery := m.(*pg.SubLink)
		plain = plain && !isSubquery
		return plain
	})
	return plain
}

// ScalarOf binds a statement that computes one value. It returns nil if that takes a plan.
func ScalarOf(env Env, stmt *pg.Node, params Params) (_ *Scalar, err error) {
	defer pgerr.Catch(&err)
	if !IsPlainExpression(stmt) {
		return nil, nil
	}
	b := newBinder(env, params)
	b.Unplanned = true
	rel := b.statement(stmt)
	if len(rel.Columns) != 1 {
		return nil, nil
	}
	value := logical.Expr(b.Columns.Ref(rel.Columns[0].ID))
	for node := rel.Node; !isOneRow(node); {
		compute, ok := node.(*logical.Compute)
		if !ok {
			return nil, nil
		}
		for i, id := range compute.Columns {
			value = substitute(value, id, compute.Exprs[i])
		}
		node = compute.Input
	}
	return b.scalar(rel, value, params.Types), nil
}

// substitute gives a column of e its value.
func substitute(e logical.Expr, id logical.ColumnID, value logical.Expr) logical.Expr {
	if column, ok := e.(*logical.Column); ok && column.ID == id {
		return value
	}
	if !logical.Reads(e).Has(id) {
		return e
	}
	return &logical.Let{ID: id, Value: value, Body: e}
}

// Conversion binds the conversion of its one input to another type, as for a variable of PL/pgSQL.
func Conversion(env Env, from, to types.T) (_ *Scalar, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{Types: []types.T{from}})
	b.Unplanned = true
	b.Enter()
	value := b.coerce.Loosely(&logical.Param{T: from}, to)
	p := b.Projection(logical.OneRow())
	column := scope.Column{ID: p.Add("", value)}
	return b.scalar(scope.Relation{Node: p.Node(), Columns: []scope.Column{column}}, value, []types.T{from}), nil
}

func (b *binder) scalar(rel scope.Relation, value logical.Expr, params []types.T) *Scalar {
	s := &Scalar{Bound: b.result(rel)}
	for _, t := range params {
		s.Inputs = append(s.Inputs, b.Columns.New("", "", t))
	}
	s.Expr = logical.Rewrite(value, func(e logical.Expr) logical.Expr {
		if param, ok := e.(*logical.Param); ok {
			return b.Columns.Ref(s.Inputs[param.Index])
		}
		return e
	})
	return s
}
