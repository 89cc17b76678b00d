package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// tuningActions change nothing of how gpgo works.
var tuningActions = []pg.AlterTableType{
	pg.AlterTableType_AT_SetStatistics,
	pg.AlterTableType_AT_SetOptions,
	pg.AlterTableType_AT_ResetOptions,
	pg.AlterTableType_AT_SetStorage,
	pg.AlterTableType_AT_SetCompression,
	pg.AlterTableType_AT_ClusterOn,
	pg.AlterTableType_AT_DropCluster,
	pg.AlterTableType_AT_DropOids,
	pg.AlterTableType_AT_SetAccessMethod,
	pg.AlterTableType_AT_SetTableSpace,
	pg.AlterTableType_AT_ReplicaIdentity,
}

// tune refuses one of tuningActions that names what is not there, and keeps what the catalogs and dumps show of it.
func tune(e *Env, o catalog.Object, cmd *pg.AlterTableCmd) {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions:
		tables.SetColumnOptions(object.RequireColumn(o, cmd.Name), cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetOptions)
		e.Put(o)
	case pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression:
		if o.Kind() != catalog.KindIndex {
			tables.TuneColumn(object.RequireColumn(o, cmd.Name), cmd)
			e.Put(o)
		}
	case pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster:
		indexes.MarkClustered(e, o, cmd.Name)
	case pg.AlterTableType_AT_ReplicaIdentity:
		table := asStored(o)
		identity := cmd.Def.GetReplicaIdentityStmt()
		indexes.MarkReplicaIdentity(e, table, identity.Name)
		table.ReplicaIdentity = identity.IdentityType[0]
		e.Put(table)
	case pg.AlterTableType_AT_SetAccessMethod:
		table := asStored(o)
		tables.SetAccessMethod(e, table, cmd.Name)
		e.Put(table)
	}
}

func asStored(o catalog.Object) *catalog.Table {
	table, isTable := o.(*catalog.Table)
	if !isTable {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a table or materialized view`, o.Head().Name))
	}
	return table
}
