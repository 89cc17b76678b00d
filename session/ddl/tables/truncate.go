package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// empty puts a table with no rows. A keyed table's history, and incremental views, see them deleted.
func empty(e *object.Env, table *catalog.Table) {
	if !table.HasStorage() {
		return
	}
	if table.Keyed != nil || !table.IsMaterializedView() && catalog.IncrementalViews(e.Catalog(), table.OID) != nil {
		pgerr.Check(e.Txn.DeleteAll(e.Ctx, table))
		return
	}
	table.Storage = e.Store.NewOID()
	e.Put(table)
}

// Truncate runs TRUNCATE.
func Truncate(e *object.Env, n *pg.TruncateStmt) {
	var named []*catalog.Table
	for _, r := range n.Relations {
		table := object.AsTable(e.Open(object.RelationRef(r.GetRangeVar()), storage.AccessExclusive, func(o catalog.Object) {
			e.Require(object.AsTable(o), catalog.PrivTruncate)
		}))
		if table.IsPartitioned() && !r.GetRangeVar().Inh {
			panic(pgerr.New(pgerr.WrongObjectType, "cannot truncate only a partitioned table").
				Hint("Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly."))
		}
		named = append(named, table)
	}
	TruncateTables(e, named, n.Behavior == pg.DropBehavior_DROP_CASCADE, n.RestartSeqs)
}

// TruncateTables empties some tables that are locked, and their partitions.
func TruncateTables(e *object.Env, named []*catalog.Table, cascade, restartSequences bool) {
	tables := withReferencing(e, named, cascade)
	fireTruncate(e, tables, catalog.Before)
	for _, oid := range tables {
		table := object.Locked[*catalog.Table](e, oid, storage.AccessExclusive)
		e.CheckIdle(table) // a trigger may have left events on it
		empty(e, catalog.Clone(table))
		for _, s := range catalog.Dependents[*catalog.Sequence](e.Catalog(), oid) {
			if restartSequences {
				s = catalog.Clone(object.Owned(e, s, storage.AccessExclusive))
				s.Storage, s.Restart = e.Store.NewOID(), nil
				e.Put(s)
			}
		}
	}
	fireTruncate(e, tables, catalog.After)
}

func fireTruncate(e *object.Env, tables []catalog.OID, timing catalog.TriggerTiming) {
	defer e.Use(tables)()
	for _, oid := range tables {
		target := pgerr.Must(bind.TruncateTriggers(e, object.Locked[*catalog.Table](e, oid, storage.AccessExclusive)))
		pgerr.Check(modify.FireTruncate(e.EvalContext(), target, timing))
	}
}

// withReferencing returns some tables and their partitions. It adds and locks those
// whose foreign keys lead to any of them, or refuses if cascade does not allow it.
func withReferencing(e *object.Env, named []*catalog.Table, cascade bool) (tables []catalog.OID) {
	has := map[catalog.OID]bool{}
	add := func(table *catalog.Table) {
		for _, each := range e.Tree(table) {
			if each.TableKind == catalog.ForeignTable {
				panic(pgerr.New(pgerr.WrongObjectType, `"%s" is an external relation and can't be truncated`, each.Name))
			}
			if !has[each.OID] {
				has[each.OID] = true
				tables = append(tables, each.OID)
			}
		}
	}
	for _, table := range named {
		add(table)
	}
	for i := 0; i < len(tables); i++ {
		for _, key := range catalog.KeysReferencing(e.Catalog(), e.Catalog().Table(tables[i])) {
			if has[key.Table] {
				continue
			}
			child := e.Catalog().Table(key.Table)
			if !cascade {
				panic(pgerr.New(pgerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					Detail(`Table "%s" references "%s".`, child.Name, e.Catalog().Table(tables[i]).Name).
					Hint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name))
			}
			e.Require(child, catalog.PrivTruncate)
			e.Notice(pgerr.SuccessfulCompletion, `truncate cascades to table "%s"`, child.Name)
			child = object.Locked[*catalog.Table](e, child.OID, storage.AccessExclusive)
			e.CheckIdle(child)
			add(child)
		}
	}
	return tables
}
