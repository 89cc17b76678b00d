package dml

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// openForeign is openDestination for an INSERT into a foreign table. It returns nil for any other.
func (b *Binder) openForeign(s *pg.InsertStmt) *destination {
	if b.queries.IsTransitionTable(s.Relation) {
		return nil
	}
	o, then := b.Open(s.Relation, scope.Write)
	if o.Kind() != catalog.KindForeignTable {
		return nil
	}
	if s.OnConflictClause != nil || s.ReturningList != nil {
		panic(pgerr.Unsupported("ON CONFLICT or RETURNING with a foreign table"))
	}
	_, it := b.queries.RelationItem(s.Relation, scope.Write)
	table := o.(*catalog.Table)
	positions := identity(len(table.Columns))
	return &destination{table: table, item: it, then: then, layers: []layer{{object: o, role: b.Role, positions: positions}}}
}

// export completes an INSERT into a foreign table.
func (b *Binder) export(n *logical.Modify) scope.Relation {
	if files := b.Env.Files(); files != nil {
		n.Sink = pgerr.Must(files.Sink(n.Table))
	}
	return scope.Relation{Node: n}
}
