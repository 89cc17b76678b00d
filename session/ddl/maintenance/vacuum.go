package maintenance

import (
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/usage"
)

// The options of ANALYZE, and those that VACUUM has besides. All but skip_locked only tune PostgreSQL.
var (
	analyzeOptions = strings.Fields("verbose skip_locked buffer_usage_limit")
	vacuumOptions  = strings.Fields(`analyze full freeze disable_page_skipping index_cleanup process_main process_toast truncate parallel
skip_database_stats only_database_stats`)
)

// Vacuum compacts tables. ANALYZE has nothing to do, as every file carries its own statistics.
func Vacuum(e *object.Env, n *pg.VacuumStmt) {
	given := settings.Options(n.Options)
	for name, option := range given {
		if !slices.Contains(analyzeOptions, name) && (!n.IsVacuumcmd || !slices.Contains(vacuumOptions, name)) {
			panic(pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, e.Tag, name).At(option.Location))
		}
	}
	skipsLocked := settings.IsOn(given["skip_locked"])
	var chosen []catalog.Object
	for _, node := range n.Rels {
		r := node.GetVacuumRelation()
		if o, _ := e.Find(object.RelationRef(r.Relation)); o != nil && skipsLocked && skipIfLocked(e, o) {
			continue
		}
		o := e.Open(object.RelationRef(r.Relation), storage.AccessShare, object.Anyone)
		for _, name := range parse.Strings(r.VaCols) {
			object.RequireColumn(o, name)
		}
		chosen = append(chosen, o)
		chosen = append(chosen, catalog.Descendants(e.Catalog(), o)...)
	}
	if n.Rels == nil {
		chosen = catalog.Dependents[catalog.Object](e.Catalog(), e.Scope().Database.OID)
	}
	for _, o := range chosen {
		if table, isTable := o.(*catalog.Table); !isTable || table.TableKind == catalog.ForeignTable {
			continue
		}
		isAllowed := e.Catalog().Require(e.Role, o, catalog.PrivMaintain, nil) == nil
		if isAllowed && (!n.IsVacuumcmd || settings.IsOn(given["analyze"])) {
			e.Vacuums.Note(e.Txn.Catalog(), o.Head().OID, e.Operation("ANALYZE", ""))
			e.Store.Usage().Of(o.Head()).Add(usage.Analyzes, 1)
		}
		if !n.IsVacuumcmd {
			continue
		}
		if !isAllowed {
			e.Notify("WARNING", pgerr.New(pgerr.Warning, `permission denied to vacuum "%s", skipping it`, o.Head().Name))
			continue
		}
		if skipsLocked && skipIfLocked(e, o) {
			continue
		}
		e.LockObject(o.Head().OID, storage.ShareUpdateExclusive)
		if table := e.Catalog().Table(o.Head().OID); table != nil && table.HasStorage() {
			watched(e, progress.Vacuum, table, e.Store.Vacuum)
			e.Txn.Count(table, usage.Vacuums, 1)
			vacuum := e.Operation("VACUUM", "")
			if settings.IsOn(given["full"]) {
				vacuum.Subtype = "FULL"
			}
			e.Vacuums.Note(e.Txn.Catalog(), table.OID, vacuum)
		}
	}
}

// watched does some work on a table, and shows its progress.
func watched(e *object.Env, command progress.Command, table *catalog.Table, work func(context.Context, *catalog.Table) error) {
	defer progress.Of(e.Ctx).Begin(progress.Task{Command: command, Table: uint32(table.OID)})()
	pgerr.Check(work(e.Ctx, table))
}

// skipIfLocked locks a relation for VACUUM or ANALYZE if it can at once, and otherwise warns and reports true.
func skipIfLocked(e *object.Env, o catalog.Object) bool {
	mode := storage.ShareUpdateExclusive
	if e.Catalog().Require(e.Role, o, catalog.PrivMaintain, nil) != nil {
		mode = storage.AccessShare
	}
	err := e.Txn.LockTable(e.Ctx, o.Head().OID, mode, storage.NoWait)
	if !pgerr.Is(err, pgerr.LockNotAvailable) {
		pgerr.Check(err)
		return false
	}
	e.Notify("WARNING", pgerr.New(pgerr.LockNotAvailable, `skipping %s of "%s" --- lock not available`, strings.ToLower(e.Tag), o.Head().Name))
	return true
}

// Checkpoint runs CHECKPOINT.
func Checkpoint(e *object.Env, _ *pg.CheckPointStmt) {
	pgerr.Check(e.Catalog().RequireRole(e.Role, catalog.Checkpoint, "execute CHECKPOINT command"))
	pgerr.Check(e.Store.Checkpoint(e.Ctx))
}

// Reindex derives all the indexes of some tables again. The engine's indexer follows with those that have expressions.
func Reindex(e *object.Env, n *pg.ReindexStmt) {
	for _, table := range reindexed(e, n) {
		if table.HasStorage() {
			e.Txn.DiscardIndexes(table)
			watched(e, progress.Reindex, table, func(ctx context.Context, table *catalog.Table) error {
				e.ExpectRowsOf(table)
				return e.Txn.BuildIndexes(ctx, table, nil)
			})
		}
	}
}

func reindexed(e *object.Env, n *pg.ReindexStmt) []*catalog.Table {
	within := e.Scope().Database.OID
	switch n.Kind {
	case pg.ReindexObjectType_REINDEX_OBJECT_INDEX:
		o := e.Open(object.Ref{Type: pg.ObjectType_OBJECT_INDEX, Relation: n.Relation}, storage.AccessShare, e.MustOwn)
		if index, ok := o.(*catalog.Index); ok {
			return e.Tree(e.Catalog().Table(index.Table))
		}
		return nil
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		return e.Tree(openForUpkeep(e, n.Relation, storage.AccessShare))
	case pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		within = e.Open(object.NamedRef(pg.ObjectType_OBJECT_SCHEMA, n.Name), storage.AccessShare, e.MustOwn).Head().OID
	case pg.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		return nil
	}
	return slices.DeleteFunc(catalog.Dependents[*catalog.Table](e.Catalog(), within), func(table *catalog.Table) bool {
		return e.Catalog().Require(e.Role, table, catalog.PrivMaintain, nil) != nil
	})
}

func openForUpkeep(e *object.Env, r *pg.RangeVar, mode storage.LockMode) *catalog.Table {
	return e.Open(object.RelationRef(r), mode, func(o catalog.Object) {
		if table, ok := o.(*catalog.Table); !ok || table.TableKind == catalog.ForeignTable {
			panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, o.Head().Name))
		}
		e.Require(o, catalog.PrivMaintain)
	}).(*catalog.Table)
}

// Cluster orders the files of a keyed table by its option cluster_by. An index has no order to give, and none can be relied on.
func Cluster(e *object.Env, n *pg.ClusterStmt) {
	if n.Relation == nil {
		panic(pgerr.Unsupported("CLUSTER without a table"))
	}
	switch table := openForUpkeep(e, n.Relation, storage.ShareUpdateExclusive); {
	case n.Indexname != "":
		indexes.MarkClustered(e, table, n.Indexname)
	case table.Keyed != nil && table.Keyed.ClusterBy != nil:
		watched(e, progress.Cluster, table, e.Store.Cluster)
	case table.Keyed != nil || catalog.Dependents[*catalog.Index](e.Catalog(), table.OID) == nil:
		panic(pgerr.New(pgerr.UndefinedObject, `there is nothing to cluster table "%s" by`, table.Name).
			Hint("Set the option cluster_by of a keyed table."))
	}
}
