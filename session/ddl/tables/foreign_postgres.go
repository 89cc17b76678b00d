package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/servers"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// openServer returns one that the role may use.
func openServer(e *object.Env, name string) *catalog.Server {
	mayUse := func(o catalog.Object) { e.Require(o, catalog.PrivUsage) }
	return e.Open(object.NamedRef(pg.ObjectType_OBJECT_FOREIGN_SERVER, name), storage.AccessShare, mayUse).(*catalog.Server)
}

// createRemote is CreateForeign for a table of postgres_fdw. As in PostgreSQL, its NOT NULL is for the remote table to enforce.
func createRemote(e *object.Env, n *pg.CreateForeignTableStmt) {
	base := n.BaseStmt
	server := openServer(e, n.Servername)
	table := &catalog.Table{
		Header:       object.NewRelationHeader(e, base.Relation),
		TableKind:    catalog.ForeignTable,
		Foreign:      &catalog.Foreign{Server: server.OID, Options: servers.TableOptions(server, nil, n.Options)},
		Distribution: catalog.Distribution{Kind: catalog.Random},
	}
	table.Depends = append(table.Depends, catalog.Dependency{On: server.OID})
	switch {
	case e.Clauses.Distribution != nil:
		panic(pgerr.Unsupported("DISTRIBUTED in a table of postgres_fdw"))
	case e.SkipIfExists(table, base.IfNotExists):
		return
	case base.Partbound != nil:
		createForeignPartition(e, table, base)
		return
	}
	elements := declareElements(e, table, base.TableElts)
	if elements.constraints != nil || elements.indexes != nil {
		panic(errRemoteConstraint())
	}
	for _, element := range base.TableElts {
		if def := element.GetColumnDef(); def != nil {
			table.ColumnNamed(def.Colname).Options = servers.ColumnOptions(nil, def.Fdwoptions)
		}
	}
	for _, d := range elements.columns {
		checkRemoteColumn(d)
	}
	e.Create(table)
	completeColumns(e, catalog.Clone(table), elements.columns)
}

func errRemoteConstraint() *pgerr.Error {
	return pgerr.Unsupported("a constraint other than NOT NULL, or a generated column, in a foreign table")
}

func checkRemoteColumn(d *columnDefinition) {
	if d.constraints != nil || d.value != nil && d.value.Contype != pg.ConstrType_CONSTR_DEFAULT {
		panic(errRemoteConstraint())
	}
}

// alterRemote carries out the actions in which a table of postgres_fdw differs from an external one, and reports whether cmd is one.
func alterRemote(e *object.Env, table *catalog.Table, cmd *pg.AlterTableCmd) bool {
	switch def := cmd.Def.GetColumnDef(); cmd.Subtype {
	case pg.AlterTableType_AT_GenericOptions:
		server := catalog.Get[*catalog.Server](e.Catalog(), table.Foreign.Server)
		table.Foreign.Options = servers.TableOptions(server, table.Foreign.Options, cmd.Def.GetList().Items)
	case pg.AlterTableType_AT_AlterColumnGenericOptions:
		column := object.RequireColumn(table, cmd.Name)
		column.Options = servers.ColumnOptions(column.Options, cmd.Def.GetList().Items)
	case pg.AlterTableType_AT_AddColumn:
		d := declareColumn(e, table, def)
		checkRemoteColumn(d)
		table.Column(d.id).Options = servers.ColumnOptions(nil, def.Fdwoptions)
		completeColumn(e, table, d)
	case pg.AlterTableType_AT_ColumnDefault:
		object.SetDefault(e, table, object.RequireColumn(table, cmd.Name), cmd.Def)
	case pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull:
		object.RequireColumn(table, cmd.Name).NotNull = cmd.Subtype == pg.AlterTableType_AT_SetNotNull
	default:
		return false
	}
	e.Put(table)
	return true
}
