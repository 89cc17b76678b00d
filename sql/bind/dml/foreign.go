package dml

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// openForeign is openDestination for an INSERT or a COPY into a foreign table. It returns nil for any other.
func (b *Binder) openForeign(r *pg.RangeVar) *destination {
	if b.queries.IsTransitionTable(r) {
		return nil
	}
	o, then := b.Open(r, scope.Write)
	if o.Kind() != catalog.KindForeignTable {
		return nil
	}
	_, it := b.queries.RelationItem(r, scope.Write)
	table := o.(*catalog.Table)
	positions := identity(len(table.Columns))
	return &destination{table: table, item: it, then: then, layers: []layer{{object: o, role: b.Role, positions: positions}}}
}

// export completes an INSERT into a foreign table.
func (b *Binder) export(n *logical.Modify) scope.Relation {
	if files := b.Env.Files(); files != nil {
		n.Sink = pgerr.Must(files.ForeignSink(n.Table, b.Role))
	}
	return scope.Relation{Node: n}
}
