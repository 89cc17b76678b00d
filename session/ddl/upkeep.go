package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

const lockTag = "LOCK TABLE"

func dispatchUpkeep(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_TruncateStmt:
		return command("TRUNCATE TABLE", (*Env).truncate, n.TruncateStmt)
	case *pg.Node_LockStmt:
		c := command(lockTag, (*Env).lockTables, n.LockStmt).readOnly()
		c.InBlock = true
		return c
	case *pg.Node_ConstraintsSetStmt:
		return command("SET CONSTRAINTS", (*Env).setConstraints, n.ConstraintsSetStmt).readOnly()
	case *pg.Node_VacuumStmt:
		if n.VacuumStmt.IsVacuumcmd {
			return command("VACUUM", (*Env).vacuum, n.VacuumStmt).alone(true).readOnly()
		}
		return command("ANALYZE", (*Env).vacuum, n.VacuumStmt).readOnly()
	case *pg.Node_ClusterStmt:
		return command("CLUSTER", (*Env).cluster, n.ClusterStmt)
	case *pg.Node_CheckPointStmt:
		return command("CHECKPOINT", (*Env).checkpoint, n.CheckPointStmt).readOnly()
	case *pg.Node_ReindexStmt:
		return command("REINDEX", (*Env).reindex, n.ReindexStmt).readOnly()
	}
	return Command{}
}

// empty puts a table with no rows. A keyed table's history, and incremental views, see them deleted.
func (e *Env) empty(table *catalog.Table) {
	if table.Keyed != nil || table.Query == nil && catalog.IncrementalViews(e.catalog(), table.OID) != nil {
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

func (e *Env) lockTables(n *pg.LockStmt) {
	mode, policy := storage.LockMode(n.Mode), storage.Wait
	if n.Nowait {
		policy = storage.NoWait
	}
	enough := catalog.PrivUpdate | catalog.PrivDelete | catalog.PrivTruncate | catalog.PrivMaintain
	if mode == storage.AccessShare {
		enough |= catalog.PrivSelect
	}
	if mode <= storage.RowExclusive {
		enough |= catalog.PrivInsert
	}
	// A view is locked with all that it reads.
	seen := map[catalog.OID]bool{}
	var lock func(catalog.Object)
	lock = func(o catalog.Object) {
		if seen[o.Head().OID] || o.Kind() != catalog.KindTable && o.Kind() != catalog.KindView {
			return
		}
		seen[o.Head().OID] = true
		check(e.Txn.LockTable(e.Ctx, o.Head().OID, mode, policy))
		if view, ok := o.(*catalog.View); ok {
			for _, d := range catalog.Dependencies(view) {
				read := e.catalog().Object(d.On)
				if held, _ := e.catalog().Granted(view.Owner, catalog.GrantsOf(read)); held&enough != 0 {
					lock(read)
				}
			}
		}
	}
	for _, r := range n.Relations {
		e.open(relation(r.GetRangeVar()), storage.AccessShare, func(o catalog.Object) {
			if o.Kind() != catalog.KindTable && o.Kind() != catalog.KindView {
				panic(pgerr.New(pgerr.WrongObjectType, `cannot lock relation "%s"`, o.Head().Name))
			}
			if held, _ := e.catalog().Granted(e.Role, catalog.GrantsOf(o)); held&enough == 0 {
				e.require(o, enough)
			}
			lock(o)
		})
	}
}

// vacuum compacts tables. ANALYZE has nothing to do, as every file carries its own statistics.
func (e *Env) vacuum(n *pg.VacuumStmt) {
	var chosen []catalog.Object
	for _, node := range n.Rels {
		r := node.GetVacuumRelation()
		o := e.open(relation(r.Relation), storage.AccessShare, func(catalog.Object) {})
		for _, name := range parse.Strings(r.VaCols) {
			requireColumn(o, name)
		}
		chosen = append(chosen, o)
	}
	if n.Rels == nil {
		chosen = catalog.Dependents[catalog.Object](e.catalog(), e.Scope().Database.OID)
	}
	for _, o := range chosen {
		if _, isTable := o.(*catalog.Table); !isTable || !n.IsVacuumcmd {
			continue
		}
		if e.catalog().Require(e.Role, o, catalog.PrivMaintain, nil) != nil {
			e.Notify("WARNING", pgerr.New(pgerr.Warning, `permission denied to vacuum "%s", skipping it`, o.Head().Name))
			continue
		}
		e.lock(o.Head().OID, storage.ShareUpdateExclusive)
		if table := e.catalog().Table(o.Head().OID); table != nil {
			check(e.Store.Vacuum(e.Ctx, table))
		}
	}
}

func (e *Env) checkpoint(*pg.CheckPointStmt) {
	if !e.self().Superuser {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to execute CHECKPOINT command"))
	}
	check(e.Store.Checkpoint(e.Ctx))
}

// reindex has nothing to rebuild, as lookups work from the rows themselves.
func (e *Env) reindex(n *pg.ReindexStmt) {
	if n.Relation != nil {
		e.open(relation(n.Relation), storage.AccessShare, e.mustOwn)
	}
}
