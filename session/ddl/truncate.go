package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// empty puts a table with no rows. A keyed table's history, and incremental views, see them deleted.
func (e *Env) empty(table *catalog.Table) {
	if table.Keyed != nil || !table.IsMaterializedView() && catalog.IncrementalViews(e.catalog(), table.OID) != nil {
		check(e.Txn.DeleteAll(e.Ctx, table))
		return
	}
	table.Storage = e.Store.NewOID()
	e.put(table)
}

func (e *Env) truncate(n *pg.TruncateStmt) {
	var tables []catalog.OID
	for _, r := range n.Relations {
		o := e.open(relation(r.GetRangeVar()), storage.AccessExclusive, func(o catalog.Object) { e.require(asTable(o), catalog.PrivTruncate) })
		tables = append(tables, o.Head().OID)
	}
	for i := 0; i < len(tables); i++ {
		for _, key := range catalog.Dependents[*catalog.Constraint](e.catalog(), tables[i]) {
			if key.RefTable != tables[i] || slices.Contains(tables, key.Table) {
				continue
			}
			child := e.catalog().Table(key.Table)
			if n.Behavior != pg.DropBehavior_DROP_CASCADE {
				panic(pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					Detail(`Table "%s" references "%s".`, child.Name, e.catalog().Table(tables[i]).Name).
					Hint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name))
			}
			e.require(child, catalog.PrivTruncate)
			e.notice(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, child.Name)
			e.checkIdle(locked[*catalog.Table](e, child.OID, storage.AccessExclusive))
			tables = append(tables, child.OID)
		}
	}
	for _, oid := range tables {
		e.empty(catalog.Clone(e.catalog().Table(oid)))
		for _, s := range catalog.Dependents[*catalog.Sequence](e.catalog(), oid) {
			if n.RestartSeqs {
				e.mustOwn(s)
				s = catalog.Clone(locked[*catalog.Sequence](e, s.OID, storage.AccessExclusive))
				s.Storage, s.Restart = e.Store.NewOID(), nil
				e.put(s)
			}
		}
	}
}

// BeforeCommit carries out the ON COMMIT clauses of the session's temporary tables.
func BeforeCommit(e *Env) (err error) {
	defer pgerr.Catch(&err)
	e.Notify = func(string, *pgerr.Error) {}
	for _, table := range catalog.Dependents[*catalog.Table](e.catalog(), e.Scope().Schema(catalog.TempSchemaAlias).OID) {
		switch table.OnCommit {
		case catalog.DeleteRows:
			e.empty(catalog.Clone(table))
		case catalog.DropTable:
			e.remove(true, part{oid: table.OID})
		}
	}
	return nil
}
