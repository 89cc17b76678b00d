package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var onCommitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: catalog.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: catalog.DropTable,
}

// newTable returns a table without columns.
func (e *Env) newTable(r *pg.RangeVar, onCommit pg.OnCommitAction, accessMethod string) *catalog.Table {
	table := &catalog.Table{Header: e.relationHeader(r), Unlogged: r.Relpersistence == "u", OnCommit: onCommitActions[onCommit]}
	table.Storage = table.OID
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !e.Scope().IsTemporary(table) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables"))
	}
	checkTableMethod(accessMethod)
	return table
}

func checkTableMethod(name string) {
	if !slices.Contains([]string{"", "heap", "ao_row", "ao_column"}, name) {
		panic(errNoAccessMethod(name))
	}
}

func errNoAccessMethod(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

func (e *Env) createTable(n *pg.CreateStmt) {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		panic(pgerr.Unsupported("declarative partitioning"))
	case n.InhRelations != nil:
		panic(pgerr.Unsupported("table inheritance"))
	case n.OfTypename != nil:
		panic(pgerr.Unsupported("CREATE TABLE OF"))
	}
	table := e.newTable(n.Relation, n.Oncommit, n.AccessMethod)
	if e.exists(table, n.IfNotExists) {
		return
	}
	var definitions []*columnDefinition
	var constraints []*pg.Constraint
	var indexes []*pg.IndexStmt
	for _, element := range n.TableElts {
		switch element := element.Node.(type) {
		case *pg.Node_ColumnDef:
			d := e.declareColumn(table, element.ColumnDef)
			definitions, constraints = append(definitions, d), append(constraints, d.constraints...)
		case *pg.Node_Constraint:
			constraints = append(constraints, element.Constraint)
		case *pg.Node_TableLikeClause:
			columns, checks, copied := e.like(table, element.TableLikeClause)
			definitions, constraints, indexes = append(definitions, columns...), append(constraints, checks...), append(indexes, copied...)
		}
	}
	if e.clauses.Bounds != nil {
		constraints = append(constraints, &pg.Constraint{Contype: pg.ConstrType_CONSTR_CHECK, Conname: catalog.PartitionBounds, RawExpr: e.clauses.Bounds})
	}
	var primaryKey []string
	for _, c := range constraints {
		if c.Contype == pg.ConstrType_CONSTR_PRIMARY {
			if primaryKey != nil {
				panic(errSecondPrimaryKey(table).At(c.Location))
			}
			primaryKey = parse.Strings(c.Keys)
		}
	}
	e.setOptions(table, n.Options)
	e.chooseDistribution(table, primaryKey)
	e.create(table)
	e.completeColumns(catalog.Clone(table), definitions)
	e.addConstraints(table.OID, constraints, false)
	for _, index := range indexes {
		e.addIndex(e.catalog().Table(table.OID), index)
	}
}

// rewrite puts a table with new storage, and fills that with the given rows or, if nil, the old ones.
func (e *Env) rewrite(table *catalog.Table, rows *bind.Result) int64 {
	if rows == nil {
		rows = must(bind.Rewritten(e, e.catalog().Table(table.OID), table, nil))
	}
	table.Storage = e.Store.NewOID()
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	e.put(table)
	check(bind.Refill(e, table, rows.Query))
	return must(e.Run(rows, nil))
}

// fill inserts a query's rows, which have a column for each of the table's.
func (e *Env) fill(table *catalog.Table, rows *bind.Result) int64 {
	check(bind.InsertInto(e, table, rows.Query))
	return must(e.Run(rows, nil))
}
