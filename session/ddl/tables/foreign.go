package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// CreateForeign runs CREATE FOREIGN TABLE, and so CREATE EXTERNAL TABLE.
func CreateForeign(e *object.Env, n *pg.CreateForeignTableStmt) {
	base := n.BaseStmt
	if e.Clauses.External != nil {
		e.Tag = "CREATE EXTERNAL TABLE"
	}
	if base.InhRelations != nil && base.Partbound == nil {
		panic(pgerr.Unsupported("table inheritance"))
	}
	if n.Servername != catalog.ExternalServer.Name {
		createRemote(e, n)
		return
	}
	table := &catalog.Table{
		Header:    object.NewRelationHeader(e, base.Relation),
		TableKind: catalog.ForeignTable,
		Foreign:   &catalog.Foreign{Server: catalog.ExternalServer.OID, Options: object.ChangeOptions(nil, n.Options)},
	}
	external := checkExternal(e, table)
	if e.SkipIfExists(table, base.IfNotExists) {
		return
	}
	if base.Partbound != nil {
		createForeignPartition(e, table, base)
		return
	}
	for _, element := range base.TableElts {
		if like := element.GetTableLikeClause(); like == nil || like.Options&^likeComments != 0 {
			requirePlain(element.GetColumnDef())
		}
	}
	for _, d := range declareElements(e, table, base.TableElts).columns {
		if d.serial {
			panic(errNotPlain())
		}
		table.Column(d.id).NotNull = false // which LIKE has copied
	}
	checkForeignDistribution(e, table, external)
	e.Create(table)
}

func createForeignPartition(e *object.Env, table *catalog.Table, n *pg.CreateStmt) {
	if n.TableElts != nil {
		panic(errNotPlain())
	}
	declarePartition(e, table, n)
	if table.IsExternal() {
		checkForeignDistribution(e, table, checkExternal(e, table))
	}
	e.Create(table)
	joinParent(e, table)
}

// checkForeignDistribution checks any DISTRIBUTED clause, which then changes nothing: one goroutine writes all rows.
func checkForeignDistribution(e *object.Env, table *catalog.Table, external *copyopt.External) {
	if e.Clauses.Distribution != nil && !external.Writable {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "readable external tables can't specify a DISTRIBUTED BY clause"))
	}
	chooseDistribution(e, table, nil)
	table.Distribution = catalog.Distribution{Kind: catalog.Random}
}

// requirePlain refuses all but a column without constraints, which nothing could enforce.
func requirePlain(def *pg.ColumnDef) {
	isNull := len(def.GetConstraints()) == 1 && def.Constraints[0].GetConstraint().Contype == pg.ConstrType_CONSTR_NULL
	if def == nil || def.Constraints != nil && !isNull || def.Fdwoptions != nil {
		panic(errNotPlain())
	}
}

func errNotPlain() *pgerr.Error {
	return pgerr.Unsupported("a constraint, a default or a column's options in a foreign table")
}

// checkExternal checks a table's options, and that the role may go where they lead.
func checkExternal(e *object.Env, table *catalog.Table) *copyopt.External {
	external := pgerr.Must(copyopt.ParseExternal(table.Foreign.Options))
	if external.Writable && table.Partition != nil {
		panic(errWritablePartition(table))
	}
	if external.Writable {
		pgerr.Check(files.RequireWrite(e.Catalog(), e.Role))
	} else {
		pgerr.Check(files.RequireRead(e.Catalog(), e.Role))
	}
	return external
}

func errWritablePartition(table *catalog.Table) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `writable external table "%s" cannot be a partition`, table.Name)
}

// AlterForeign is Alter for a foreign table.
func AlterForeign(e *object.Env, table *catalog.Table, cmd *pg.AlterTableCmd) {
	def := cmd.Def.GetColumnDef()
	if def != nil && table.Partition != nil {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change the columns of partition "%s"`, table.Name))
	}
	if cmd.Subtype == pg.AlterTableType_AT_AddColumn && cmd.MissingOk && table.ColumnNamed(def.Colname) != nil {
		e.Notice(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists, skipping`, def.Colname, table.Name)
		return
	}
	if !table.IsExternal() && alterRemote(e, table, cmd) {
		return
	}
	switch cmd.Subtype {
	case pg.AlterTableType_AT_GenericOptions:
		table.Foreign.Options = object.ChangeOptions(table.Foreign.Options, cmd.Def.GetList().Items)
		checkExternal(e, table)
	case pg.AlterTableType_AT_AddColumn:
		requirePlain(def)
		if declareColumn(e, table, def).serial {
			panic(errNotPlain())
		}
	case pg.AlterTableType_AT_AlterColumnType:
		column := object.RequireColumn(table, cmd.Name)
		if def.RawDefault != nil {
			panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a table`, table.Name))
		}
		checkRetypable(e, table, column, def)
		if column.Default != nil {
			panic(pgerr.Unsupported("changing the type of a foreign table's column that has a default").Hint("Drop the default first."))
		}
		column.Type = object.ColumnType(e, def)
	case pg.AlterTableType_AT_SetRelOptions:
		if e.Clauses.Distribution == nil || !table.IsExternal() {
			panic(pgerr.Unsupported("ALTER FOREIGN TABLE ... SET (...)"))
		}
		checkForeignDistribution(e, table, checkExternal(e, table))
	case pg.AlterTableType_AT_DropColumn:
		Alter(e, table, cmd)
		return
	default:
		panic(pgerr.Unsupported("ALTER FOREIGN TABLE ... %s", actionName(cmd.Subtype)))
	}
	e.Put(table)
}
