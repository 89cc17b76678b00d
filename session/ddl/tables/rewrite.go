package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Renew puts a clone of a table with new storage, which has no rows. The old ones can be read until the commit.
func Renew(e *object.Env, table *catalog.Table) {
	if table.HasStorage() {
		table.Storage = e.Store.NewOID()
	}
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	e.Put(table)
}

// refill inserts rows that a table has had before, in another form.
func refill(e *object.Env, table *catalog.Table, rows *bind.Result) {
	pgerr.Check(bind.Refill(e, table, rows.Query))
	pgerr.Must(e.Run(rows, nil))
}

// rewrite puts clones of some tables with new storage, and fills that with their old rows. Using has, by a column's name,
// what ALTER COLUMN TYPE computes it with. All are renewed first, since a partition's keys may look into the others.
func rewrite(e *object.Env, tables []*catalog.Table, using map[string]*pg.Node) {
	rows := make([]*bind.Result, len(tables))
	for i, table := range tables {
		// Even one with no rows of its own has its expressions checked.
		if table.TableKind != catalog.ForeignTable {
			rows[i] = pgerr.Must(bind.Rewritten(e, e.Catalog().Table(table.OID), table, using))
		}
	}
	for _, table := range tables {
		Renew(e, table)
	}
	for i, table := range tables {
		if table.HasStorage() {
			refill(e, table, rows[i])
		}
	}
}

// Reroute inserts the rows that a leaf had before it was renewed into its parent.
func Reroute(e *object.Env, leaf, parent *catalog.Table) {
	inParentsOrder := *leaf
	inParentsOrder.Columns = sliceutil.Map(parent.Columns, func(c catalog.Column) catalog.Column { return *leaf.ColumnNamed(c.Name) })
	refill(e, parent, pgerr.Must(bind.Rewritten(e, leaf, &inParentsOrder, nil)))
}
