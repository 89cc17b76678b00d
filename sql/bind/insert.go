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

var insertRowClause = &clause{name: "VALUES", sets: true}

// insertion is the column list of an INSERT.
type insertion struct {
	table    *catalog.Table
	names    []*pg.Node
	override pg.OverridingKind
	// positions are the columns that a row's items go to; with a path into it, one may repeat.
	positions []int
}

// newInsertion matches a column list with the first row that it is given.
func (b *binder) newInsertion(table *catalog.Table, names []*pg.Node, override pg.OverridingKind, row []logical.Expr) *insertion {
	in := &insertion{table: table, names: names, override: override}
	for _, n := range names {
		res := n.GetResTarget()
		at := targetColumn(table, res.Name, res.Location)
		if other := slices.Index(in.positions, at); other >= 0 && (res.Indirection == nil || names[other].GetResTarget().Indirection == nil) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, res.Name).At(res.Location))
		}
		in.positions = append(in.positions, at)
	}
	for i := 0; names == nil && i < min(len(row), len(table.Columns)); i++ {
		in.positions = append(in.positions, i)
	}
	if len(row) > len(in.positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more expressions than target columns").At(b.at(row[len(in.positions)])))
	}
	if len(row) < len(in.positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more target columns than expressions").At(names[len(row)].GetResTarget().Location))
	}
	b.need(table, catalog.PrivInsert, in.positions)
	return in
}

// assignRow returns a value for each of the table's columns that the list names,
// and nil for the others. The row has nil for DEFAULT.
func (b *binder) assignRow(in *insertion, row []logical.Expr) []logical.Expr {
	values := make([]logical.Expr, len(in.table.Columns))
	for i, at := range in.positions {
		c := &in.table.Columns[at]
		switch {
		case row[i] == nil || c.Identity != 0 && in.override == pg.OverridingKind_OVERRIDING_USER_VALUE:
			values[at] = b.columnDefault(in.table, c)
		case c.Generated || c.Identity == catalog.IdentityAlways && in.override != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
			err := pgerr.New(pgerr.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, c.Name).Detail("%s", whyGenerated(c))
			if !c.Generated {
				err = err.Hint("Use OVERRIDING SYSTEM VALUE to override.")
			}
			panic(err)
		case in.names != nil && in.names[i].GetResTarget().Indirection != nil:
			if values[at] == nil {
				values[at] = logical.Null(c.Type)
			}
			values[at] = b.assignInto(values[at], in.names[i].GetResTarget().Indirection, row[i], c.Name, in.names[i])
		default:
			values[at] = b.assign(row[i], c.Type, c.Name, "expression")
		}
	}
	return values
}

// withDefaults fills in the columns that a row leaves out.
func (b *binder) withDefaults(table *catalog.Table, values []logical.Expr) []logical.Expr {
	for i, e := range values {
		if c := &table.Columns[i]; e == nil && c.Generated {
			values[i] = logical.Null(c.Type)
		} else if e == nil {
			values[i] = b.columnDefault(table, c)
		}
	}
	return values
}

func (b *binder) insert(s *pg.InsertStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	table, it := b.openTarget(s.Relation)
	var source logical.Node
	var values []logical.Expr
	switch query := s.SelectStmt.GetSelectStmt(); {
	case query == nil:
		source, values = logical.OneRow(), b.assignRow(b.newInsertion(table, nil, s.Override, nil), nil)
	case query.ValuesLists != nil && query.SortClause == nil && query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		source, values = b.insertValues(table, s, query.ValuesLists)
	default:
		rel := b.query(query)
		row := make([]logical.Expr, len(rel.columns))
		for i, c := range rel.columns {
			row[i] = b.read(c)
			b.sources[row[i]] = c.source
		}
		source, values = rel.node, b.assignRow(b.newInsertion(table, s.Cols, s.Override, row), row)
	}
	n := &logical.Modify{Command: logical.Insert, Table: table}
	n.Input, n.Values = b.rowColumns(table, source, b.withDefaults(table, values))
	it.scan = nil
	if s.OnConflictClause != nil {
		b.onConflict(n, it, s.OnConflictClause)
	}
	b.level.namespace = []entry{{item: it}}
	return b.returning(n, it, s.ReturningList)
}

// insertValues binds the rows of INSERT ... VALUES, whose items take their columns' types and may be DEFAULT.
func (b *binder) insertValues(table *catalog.Table, s *pg.InsertStmt, lists []*pg.Node) (logical.Node, []logical.Expr) {
	if len(lists) == 1 {
		defer b.within(insertRowClause)()
	} else {
		defer b.within(valuesClause)()
	}
	rows := valuesRows(lists, b.valuesOrDefaults)
	in := b.newInsertion(table, s.Cols, s.Override, rows[0])
	if len(rows) == 1 {
		return b.expand(logical.OneRow(), b.level.setCalls), b.assignRow(in, rows[0])
	}
	named := slices.Compact(slices.Sorted(slices.Values(in.positions)))
	source, values := new(logical.Values), make([]logical.Expr, len(table.Columns))
	for _, at := range named {
		id := b.newColumn("", table.Columns[at].Name, table.Columns[at].Type)
		source.Columns, values[at] = append(source.Columns, id), b.columns.Ref(id)
	}
	for _, row := range rows {
		assigned := b.assignRow(in, row)
		source.Rows = append(source.Rows, slices.DeleteFunc(assigned, func(e logical.Expr) bool { return e == nil }))
	}
	return source, values
}

// InsertInto makes a query insert its rows into a table, as a rewrite, CREATE
// TABLE AS and REFRESH do. It has a result for each column, of that column's type.
// Foreign keys are the caller's to validate.
func InsertInto(env Env, table *catalog.Table, query *logical.Query) (err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.columns = query.Columns
	n := &logical.Modify{Input: query.Root, Command: logical.Insert, Table: table, Values: query.Result}
	b.returning(n, nil, nil)
	n.Target.References = nil
	n.Target.Checks = slices.DeleteFunc(n.Target.Checks, func(c logical.Check) bool { return c.NotValid })
	query.Root, query.Result = n, nil
	return nil
}

// CopySource returns the rows of COPY's input: the given columns, and then each row's line number.
type CopySource func(table *catalog.Table, columns []catalog.Column) (logical.RowSource, error)

// CopyFrom binds COPY FROM as an INSERT of a source's rows.
func CopyFrom(env Env, s *pg.CopyStmt, open CopySource) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.enter()
	table, it := b.openCopied(s.Relation)
	positions := copiedColumns(table, s.Attlist)
	b.need(table, catalog.PrivInsert, positions)

	scan, values := new(logical.SourceScan), make([]logical.Expr, len(table.Columns))
	add := func(name string, t types.T) logical.ColumnID {
		scan.Positions, scan.Columns = append(scan.Positions, len(scan.Columns)), append(scan.Columns, b.newColumn("", name, t))
		return scan.Columns[len(scan.Columns)-1]
	}
	var columns []catalog.Column
	for _, at := range positions {
		c := table.Columns[at]
		columns = append(columns, c)
		values[at] = b.assign(b.columns.Ref(add(c.Name, c.Type.Underlying())), c.Type, c.Name, "expression")
	}
	n := &logical.Modify{Command: logical.Insert, Table: table, Line: add("line", types.Int8)}
	scan.Source = must(open(table, columns))(-1)
	n.Input, n.Values = b.rowColumns(table, scan, b.withDefaults(table, values))
	if s.WhereClause != nil {
		for i := range it.columns {
			it.columns[i].id, it.columns[i].uses = n.Values[i], nil
		}
		it.scan, b.level.namespace = nil, []entry{{item: it}}
		condition := b.exprIn(&clause{name: "COPY FROM WHERE conditions", standalone: "COPY FROM WHERE condition"}, s.WhereClause)
		n.Input = &logical.Filter{Input: n.Input, Conditions: conjuncts(b.boolean(condition, "WHERE"))}
	}
	return b.result(b.returning(n, it, nil)), nil
}

func (b *binder) openCopied(r *pg.RangeVar) (*catalog.Table, *item) {
	if o, _ := b.open(r, Write); o.Kind() != catalog.KindTable {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy to %s "%s"`, o.Kind(), r.Relname))
	}
	return b.openTarget(r)
}

// copiedColumns returns the positions of the columns that COPY lists, or of all that are not generated.
func copiedColumns(table *catalog.Table, list []*pg.Node) (positions []int) {
	for _, name := range parse.Strings(list) {
		switch at := targetColumn(table, name, -1); {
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
