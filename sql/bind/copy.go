package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/dml"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// CopyTo binds the query whose rows COPY TO writes.
func CopyTo(env Env, s *pg.CopyStmt) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	if s.Query != nil {
		rel := b.statement(s.Query)
		if rel.Columns == nil && s.Query.GetSelectStmt() == nil {
			panic(pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause"))
		}
		return b.result(rel), nil
	}
	b.Enter()
	node, it := b.RelationItem(s.Relation, Read)
	table, ok := it.Object.(*catalog.Table)
	if !ok || !table.HasStorage() && !table.IsPartitioned() {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy from %s "%s"`, it.Object.Kind(), s.Relation.Relname).
			Hint("Try the COPY (SELECT ...) TO variant."))
	}
	it.Use.Privileges |= catalog.PrivSelect
	rel := scope.Relation{Node: node, Columns: []scope.Column{}}
	for _, at := range dml.CopiedColumns(table, s.Attlist) {
		b.Read(it.Columns[at])
		rel.Columns = append(rel.Columns, it.Columns[at])
	}
	return b.result(rel), nil
}

// CopyFrom binds COPY FROM as an INSERT of a source's rows.
func CopyFrom(env Env, s *pg.CopyStmt, withDefaultMarker bool, open CopySource) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.result(b.dml.CopyFrom(s, withDefaultMarker, open)), nil
}
