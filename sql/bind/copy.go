package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// CopySource returns the rows of COPY's input: the given columns, and then each row's line number.
// With the option DEFAULT, a boolean for each column follows, which is true where it takes its default.
type CopySource func(table *catalog.Table, columns []catalog.Column) (logical.RowSource, error)

// CopyFrom binds COPY FROM as an INSERT of a source's rows.
func CopyFrom(env Env, s *pg.CopyStmt, withDefaultMarker bool, open CopySource) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.enter()
	if o, _ := b.open(s.Relation, Write); o.Kind() != catalog.KindTable {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy to %s "%s"`, o.Kind(), s.Relation.Relname))
	}
	d := b.openDestination(s.Relation, Write)
	table, positions := d.table, copiedColumns(d.table, s.Attlist)
	b.need(d, catalog.PrivInsert, positions)

	scan, values := new(logical.SourceScan), make([]logical.Expr, len(table.Columns))
	add := func(name string, t types.T) logical.ColumnID {
		scan.Positions, scan.Columns = append(scan.Positions, len(scan.Columns)), append(scan.Columns, b.newColumn("", name, t))
		return scan.Columns[len(scan.Columns)-1]
	}
	var columns []catalog.Column
	for _, at := range positions {
		c := table.Columns[at]
		columns = append(columns, c)
		values[at] = b.assign(b.checkMembers(b.columns.Ref(add(c.Name, c.Type.Underlying()))), c.Type, c.Name, "expression")
	}
	n := &logical.Modify{Command: logical.Insert, Table: table, Line: add("line", types.Int8)}
	if withDefaultMarker {
		for _, at := range positions {
			c, marked := &table.Columns[at], b.columns.Ref(add("default", types.Bool))
			values[at] = &logical.Case{When: []logical.Expr{marked}, Then: []logical.Expr{b.columnDefault(table, c)}, Else: values[at], T: c.Type}
		}
	}
	scan.Source = must(open(table, columns))(nowhere)
	n.Input, n.Values = b.rowColumns(table, scan, b.withDefaults(table, values))
	if s.WhereClause != nil {
		incoming := b.columnsOver(d, n.Values)
		for i := range incoming {
			incoming[i].uses = nil // reading them takes no privilege
		}
		b.level.namespace = []entry{{item: b.newItem(table.Name, incoming, nil)}}
		condition := b.exprIn(&clause{name: "COPY FROM WHERE conditions", standalone: "COPY FROM WHERE condition"}, s.WhereClause)
		n.Input = filter(n.Input, conjuncts(b.boolean(condition, "WHERE")))
	}
	b.noteKeyedNeeds(n, d)
	b.bindRules(n)
	return b.result(relation{node: n}), nil
}

// copiedColumns returns the positions of the columns that COPY lists, or of all that are not generated.
func copiedColumns(table *catalog.Table, list []*pg.Node) (positions []int) {
	for _, name := range parse.Strings(list) {
		switch at := columnPosition(table, name, nowhere); {
		case table.Columns[at].Generated:
			panic(pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, name).Detail("Generated columns cannot be used in COPY."))
		case slices.Contains(positions, at):
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name))
		default:
			positions = append(positions, at)
		}
	}
	for i := range table.Columns {
		if list == nil && !table.Columns[i].Generated {
			positions = append(positions, i)
		}
	}
	return positions
}

// CopyTo binds the query whose rows COPY TO writes.
func CopyTo(env Env, s *pg.CopyStmt) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	if s.Query != nil {
		rel := b.statement(s.Query)
		if rel.columns == nil && s.Query.GetSelectStmt() == nil {
			panic(pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause"))
		}
		return b.result(rel), nil
	}
	b.enter()
	node, it := b.relationItem(s.Relation, Read)
	table, ok := it.object.(*catalog.Table)
	if !ok {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy from %s "%s"`, it.object.Kind(), s.Relation.Relname).
			Hint("Try the COPY (SELECT ...) TO variant."))
	}
	it.use.Privileges |= catalog.PrivSelect
	rel := relation{node, []column{}}
	for _, at := range copiedColumns(table, s.Attlist) {
		b.read(it.columns[at])
		rel.columns = append(rel.columns, it.columns[at])
	}
	return b.result(rel), nil
}
