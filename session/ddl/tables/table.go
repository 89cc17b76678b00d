package tables

import (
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
	SetAccessMethod(e, table, accessMethod)
	return table
}

// Create runs CREATE TABLE.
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
	elements := declareElements(e, table, n.TableElts)
	if bounds := e.Clauses.Bounds; bounds != nil {
		fits := &pg.Constraint{Contype: pg.ConstrType_CONSTR_CHECK, Conname: catalog.PartitionBounds, RawExpr: bounds}
		elements.constraints = append(elements.constraints, fits)
	}
	primaryKey := elements.primaryKey(table)
	setOptions(e, table, n.Options)
	chooseDistribution(e, table, elements.distribution(table, primaryKey))
	e.Create(table)

	// These may name the table, so they had to wait for it.
	completeColumns(e, catalog.Clone(table), elements.columns)
	constraints.Add(e, table.OID, elements.constraints, false)
	for _, index := range elements.indexes {
		indexes.Add(e, e.Catalog().Table(table.OID), index)
	}
}

// tableElements is what is left to do for the list of a CREATE TABLE once the table exists.
type tableElements struct {
	columns     []*columnDefinition
	constraints []*pg.Constraint
	indexes     []*pg.IndexStmt
	// model is the first table that a LIKE names.
	model *catalog.Table
}

// declareElements gives a table its columns.
func declareElements(e *object.Env, table *catalog.Table, list []*pg.Node) *tableElements {
	elements := new(tableElements)
	for _, element := range list {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			d := declareColumn(e, table, element.ColumnDef)
			elements.columns = append(elements.columns, d)
			elements.constraints = append(elements.constraints, d.constraints...)
		case *pg.Node_Constraint:
			elements.constraints = append(elements.constraints, element.Constraint)
		case *pg.Node_TableLikeClause:
			like(e, table, element.TableLikeClause, elements)
		}
	}
	return elements
}

// primaryKey returns the names of its columns, or nil.
func (elements *tableElements) primaryKey(table *catalog.Table) (names []string) {
	for _, c := range elements.constraints {
		if c.Contype != pg.ConstrType_CONSTR_PRIMARY {
			continue
		}
		if names != nil {
			panic(constraints.ErrSecondPrimaryKey(table).At(c.Location))
		}
		names = parse.Strings(c.Keys)
	}
	return names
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
