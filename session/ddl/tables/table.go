package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/bounds"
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
	partitioning := parse.PartitionByOf(n, e.Clauses)
	switch {
	case n.InhRelations != nil && partitioning != nil && n.Partbound == nil:
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "cannot create partitioned table as inheritance child"))
	case n.InhRelations != nil && n.Partbound == nil:
		panic(pgerr.Unsupported("table inheritance"))
	}
	table := newTable(e, n.Relation, n.Oncommit, n.AccessMethod)
	if e.SkipIfExists(table, n.IfNotExists) {
		return
	}
	var elements *tableElements
	switch {
	case n.Partbound != nil:
		elements = declarePartition(e, table, n)
	case n.OfTypename != nil:
		elements = declareTyped(e, table, n)
	default:
		elements = declareElements(e, table, n.TableElts)
	}
	if partitioning != nil {
		readyToPartition(table)
	}
	primaryKey := elements.primaryKey(table)
	setOptions(e, table, n.Options)
	if table.Partition == nil || e.Clauses.Distribution != nil {
		chooseDistribution(e, table, elements.distribution(table, primaryKey))
	}
	checkInTree(e, table)
	e.Create(table)

	// These may name the table, so they had to wait for it.
	completeColumns(e, catalog.Clone(table), elements.columns)
	if partitioning != nil {
		partitionBy(e, catalog.Clone(e.Catalog().Table(table.OID)), partitioning)
	}
	if table.Partition != nil {
		joinParent(e, table)
	}
	constraints.Add(e, table.OID, elements.constraints, false)
	for _, index := range elements.indexes {
		indexes.Add(e, e.Catalog().Table(table.OID), index)
	}
	if partitioning != nil && len(partitioning.Partitions) > 0 {
		table = e.Catalog().Table(table.OID)
		AddPartitions(e, table, bounds.Plan(e, table, partitioning.Partitions))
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
			panic(object.ErrSecondPrimaryKey(table).At(c.Location))
		}
		names = parse.Strings(c.Keys)
	}
	return names
}

// fill inserts a query's rows, which have a column for each of the table's.
func fill(e *object.Env, table *catalog.Table, rows *bind.Result) int64 {
	pgerr.Check(bind.InsertInto(e, table, rows.Query))
	return pgerr.Must(e.Run(rows, nil))
}
