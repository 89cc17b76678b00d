package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// targetRows binds the rows that an UPDATE or a DELETE changes.
func (b *Binder) targetRows(d *destination, from []*pg.Node, where *pg.Node) logical.Node {
	node := d.rows()
	b.Level.Namespace = []scope.Entry{{Item: d.item, LateralOnly: from != nil, Forbidden: from != nil}}
	if from != nil {
		node = &logical.Join{Left: node, Right: b.queries.From(from)}
	}
	cursor := where.GetCurrentOfExpr()
	switch {
	case cursor == nil:
		return build.Filter(node, b.queries.Conditions(where))
	case d.view != nil || len(d.layers) > 1:
		panic(pgerr.Unsupported("WHERE CURRENT OF on a view"))
	}
	return build.Filter(node, []logical.Expr{b.queries.CurrentOf(cursor, d.table, d.rowID())})
}

// recheck returns how to judge a row of the target again by itself, or nil if that takes other rows.
func recheck(d *destination, input logical.Node, values []logical.Expr) *logical.Assignment {
	a := &logical.Assignment{Reads: d.row, Values: values}
	exprs := values
	var conditions []logical.Expr
	for where, ok := input.(*logical.Filter); ok; where, ok = input.(*logical.Filter) {
		conditions = slices.Concat(where.Conditions, conditions)
		input = where.Input
	}
	if conditions != nil {
		a.Where = build.And(conditions...)
		exprs = append(slices.Clip(exprs), a.Where)
	}
	readsOnlyRow := logical.Reads(exprs...).Within(logical.SetOf(a.Reads...))
	if input != d.base || slices.ContainsFunc(exprs, logical.HasSubquery) || !readsOnlyRow {
		return nil
	}
	return a
}

// Update binds UPDATE. The relation has nil columns without RETURNING.
func (b *Binder) Update(s *pg.UpdateStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	b.queries.With(s.WithClause)
	d := b.openDestination(s.Relation, scope.Write, catalog.OnUpdate)
	rowID := d.rowID()
	input := b.targetRows(d, s.FromClause, s.WhereClause)
	shared := b.Projection(input)
	values := b.setList(d, s.TargetList, func(e logical.Expr) logical.Expr { return b.Columns.Ref(shared.Add("", e)) })
	n := &logical.Modify{Command: logical.Update, Table: d.table, RowID: rowID, Recheck: recheck(d, input, values)}
	n.Input, n.Values = b.rowColumns(d.table, shared.Node(), values)
	return b.returning(n, d, &s.ReturningList)
}

// Delete binds DELETE. The relation has nil columns without RETURNING.
func (b *Binder) Delete(s *pg.DeleteStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	b.queries.With(s.WithClause)
	d := b.openDestination(s.Relation, scope.Write, catalog.OnDelete)
	b.need(d, catalog.PrivDelete, nil)
	rowID := d.rowID()
	input := b.targetRows(d, s.UsingClause, s.WhereClause)
	n := &logical.Modify{Input: input, Command: logical.Delete, Table: d.table, RowID: rowID, Recheck: recheck(d, input, nil)}
	return b.returning(n, d, &s.ReturningList)
}
