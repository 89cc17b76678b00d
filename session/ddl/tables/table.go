package tables

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/constraints"
	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var onCommitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: catalog.DropTable,
}

// newTable returns a table without columns.
func newTable(e *object.Env, r *pg.RangeVar, onCommit pg.OnCommitAction, accessMethod string) *catalog.Table {
	table := &catalog.Table{Header: object.NewRelationHeader(e, r), Unlogged: r.Relpersistence == "u", OnCommit: onCommitActions[onCommit]}
	table.Storage = table.OID
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !e.Scope().IsTemporary(table) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables"))
	}
	CheckAccessMethod(accessMethod)
	return table
}

func CheckAccessMethod(name string) {
	if !slices.Contains([]string{"", "heap", "ao_row", "ao_column"}, name) {
		panic(indexes.ErrNoAccessMethod(name))
	}
}

func Create(e *object.Env, n *pg.CreateStmt) {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		panic(pgerr.Unsupported("declarative partitioning"))
	case n.InhRelations != nil:
		panic(pgerr.Unsupported("table inheritance"))
	case n.OfTypename != nil:
		panic(pgerr.Unsupported("CREATE TABLE OF"))
	}
	table := newTable(e, n.Relation, n.Oncommit, n.AccessMethod)
	if e.SkipIfExists(table, n.IfNotExists) {
		return
	}
	var definitions []*columnDefinition
	var declared []*pg.Constraint
	var likeIndexes []*pg.IndexStmt
	for _, element := range n.TableElts {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			d := declareColumn(e, table, element.ColumnDef)
			definitions, declared = append(definitions, d), append(declared, d.constraints...)
		case *pg.Node_Constraint:
			declared = append(declared, element.Constraint)
		case *pg.Node_TableLikeClause:
			columns, checks, copied := like(e, table, element.TableLikeClause)
			definitions, declared, likeIndexes = append(definitions, columns...), append(declared, checks...), append(likeIndexes, copied...)
		}
	}
	if e.Clauses.Bounds != nil {
		declared = append(declared, &pg.Constraint{Contype: pg.ConstrType_CONSTR_CHECK, Conname: catalog.PartitionBounds, RawExpr: e.Clauses.Bounds})
	}
	var primaryKey []string
	for _, c := range declared {
		if c.Contype == pg.ConstrType_CONSTR_PRIMARY {
			if primaryKey != nil {
				panic(constraints.ErrSecondPrimaryKey(table).At(c.Location))
			}
			primaryKey = parse.Strings(c.Keys)
		}
	}
	setOptions(e, table, n.Options)
	chooseDistribution(e, table, primaryKey)
	e.Create(table)
	completeColumns(e, catalog.Clone(table), definitions)
	constraints.Add(e, table.OID, declared, false)
	for _, index := range likeIndexes {
		indexes.Add(e, e.Catalog().Table(table.OID), index)
	}
}

// rewrite puts a table with new storage, and fills that with the given rows or, if nil, the old ones.
func rewrite(e *object.Env, table *catalog.Table, rows *bind.Result) int64 {
	if rows == nil {
		rows = pgerr.Must(bind.Rewritten(e, e.Catalog().Table(table.OID), table, nil))
	}
	table.Storage = e.Store.NewOID()
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	e.Put(table)
	pgerr.Check(bind.Refill(e, table, rows.Query))
	return pgerr.Must(e.Run(rows, nil))
}

// fill inserts a query's rows, which have a column for each of the table's.
func fill(e *object.Env, table *catalog.Table, rows *bind.Result) int64 {
	pgerr.Check(bind.InsertInto(e, table, rows.Query))
	return pgerr.Must(e.Run(rows, nil))
}
