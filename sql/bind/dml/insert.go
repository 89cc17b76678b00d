package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// insertion is the column list of an INSERT.
type insertion struct {
	table    *catalog.Table
	names    []*pg.Node
	override pg.OverridingKind
	// positions are the columns that a row's items go to; with a path into it, one may repeat.
	positions []int
}

// newInsertion matches a column list with the first row that it is given.
func (b *Binder) newInsertion(d *destination, names []*pg.Node, override pg.OverridingKind, row []logical.Expr) *insertion {
	in := &insertion{table: d.table, names: names, override: override}
	for _, n := range names {
		res := n.GetResTarget()
		at := b.assignedPosition(d, "insert into", res)
		if other := slices.Index(in.positions, at); other >= 0 && (res.Indirection == nil || names[other].GetResTarget().Indirection == nil) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, res.Name).At(res.Location))
		}
		in.positions = append(in.positions, at)
	}
	if all := catalog.ColumnsOf(d.named().object); names == nil {
		for i := range min(len(row), len(all)) {
			at := b.writtenPosition(d, "insert into", i)
			if slices.Contains(in.positions, at) {
				panic(errAssignedTwice(d.table.Columns[at].Name))
			}
			in.positions = append(in.positions, at)
		}
	}
	if len(row) > len(in.positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more expressions than target columns").At(b.LocationOf(row[len(in.positions)])))
	}
	if len(row) < len(in.positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more target columns than expressions").At(names[len(row)].GetResTarget().Location))
	}
	b.need(d, catalog.PrivInsert, in.positions)
	return in
}

// assignRow returns a value for each of the table's columns that the list names,
// and nil for the others. The row has nil for DEFAULT.
func (b *Binder) assignRow(in *insertion, row []logical.Expr) []logical.Expr {
	values := make([]logical.Expr, len(in.table.Columns))
	for i, at := range in.positions {
		c := &in.table.Columns[at]
		intoPart := in.names != nil && in.names[i].GetResTarget().Indirection != nil
		switch {
		case row[i] == nil && intoPart:
			panic(errDefaultPart(in.names[i].GetResTarget()))
		case row[i] == nil || c.Identity != 0 && in.override == pg.OverridingKind_OVERRIDING_USER_VALUE:
			values[at] = b.queries.ColumnDefault(in.table, c)
		case c.Generated || c.Identity == catalog.IdentityAlways && in.override != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE:
			err := pgerr.New(pgerr.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, c.Name).Detail("%s", whyGenerated(c))
			if !c.Generated {
				err = err.Hint("Use OVERRIDING SYSTEM VALUE to override.")
			}
			panic(err)
		case intoPart:
			if values[at] == nil {
				values[at] = logical.Null(c.Type)
			}
			values[at] = b.queries.AssignInto(values[at], in.names[i].GetResTarget().Indirection, row[i], c.Name, in.names[i])
		default:
			values[at] = b.coerce.Assign(row[i], c.Type, c.Name, "expression")
		}
	}
	return values
}

// withDefaults fills in the columns that a row leaves out.
func (b *Binder) withDefaults(table *catalog.Table, values []logical.Expr) []logical.Expr {
	for i, e := range values {
		if c := &table.Columns[i]; e == nil && c.Generated {
			values[i] = logical.Null(c.Type)
		} else if e == nil {
			values[i] = b.queries.ColumnDefault(table, c)
		}
	}
	return values
}

// Insert binds INSERT. The relation has nil columns without RETURNING.
func (b *Binder) Insert(s *pg.InsertStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	b.queries.With(s.WithClause)
	d := b.openForeign(s.Relation)
	if d != nil && (s.OnConflictClause != nil || s.ReturningList != nil) {
		panic(pgerr.Unsupported("ON CONFLICT or RETURNING with a foreign table"))
	}
	if d == nil {
		d = b.openDestination(s.Relation, scope.Write, catalog.OnInsert)
	}
	var source logical.Node
	var values []logical.Expr
	switch query := s.SelectStmt.GetSelectStmt(); {
	case query == nil:
		// DEFAULT VALUES
		source = logical.OneRow()
		values = b.assignRow(b.newInsertion(d, nil, s.Override, nil), nil)
	case isBareValues(query):
		source, values = b.insertValues(d, s, query.ValuesLists)
	default:
		rel := b.queries.Query(query)
		row := make([]logical.Expr, len(rel.Columns))
		for i, c := range rel.Columns {
			row[i] = b.Read(c)
			b.Sources[row[i]] = c.Source
		}
		source = rel.Node
		values = b.assignRow(b.newInsertion(d, s.Cols, s.Override, row), row)
	}
	n := &logical.Modify{Command: logical.Insert, Table: d.table}
	n.Input, n.Values = b.rowColumns(d.table, source, b.withDefaults(d.table, values))
	if d.table.TableKind == catalog.ForeignTable {
		return b.export(n)
	}
	d.item.Scan = nil // an INSERT does not read the table, so it has no system columns
	if s.OnConflictClause != nil {
		b.onConflict(n, d, s.OnConflictClause)
	}
	b.Level.Namespace = []scope.Entry{{Item: d.item}}
	return b.returning(n, d, &s.ReturningList)
}

// insertValues binds the rows of INSERT ... VALUES, whose items take their columns' types and may be DEFAULT.
func (b *Binder) insertValues(d *destination, s *pg.InsertStmt, lists []*pg.Node) (logical.Node, []logical.Expr) {
	if len(lists) == 1 {
		defer b.Within(insertRowClause)()
	} else {
		defer b.Within(scope.ValuesClause)()
	}
	rows := syntax.ValuesRows(lists, b.valuesOrDefaults)
	in := b.newInsertion(d, s.Cols, s.Override, rows[0])
	if len(rows) == 1 {
		return b.Expand(logical.OneRow(), b.Level.SetCalls), b.assignRow(in, rows[0])
	}
	table := d.table
	named := slices.Compact(slices.Sorted(slices.Values(in.positions)))
	source := new(logical.Values)
	values := make([]logical.Expr, len(table.Columns))
	for _, at := range named {
		id := b.NewColumn("", table.Columns[at].Name, table.Columns[at].Type)
		source.Columns = append(source.Columns, id)
		values[at] = b.Columns.Ref(id)
	}
	for _, row := range rows {
		assigned := b.assignRow(in, row)
		source.Rows = append(source.Rows, slices.DeleteFunc(assigned, func(e logical.Expr) bool { return e == nil }))
	}
	return source, values
}

// Fill makes a query insert its rows into a table that DDL is making. It checks no
// privilege, no foreign key and no constraint that is NOT VALID, and fires no trigger.
func (b *Binder) Fill(table *catalog.Table, query *logical.Query) *logical.Modify {
	b.Columns = query.Columns
	n := &logical.Modify{Command: logical.Insert, Table: table}
	values := make([]logical.Expr, len(query.Result))
	for i, id := range query.Result {
		values[i] = b.Columns.Ref(id)
		// A system catalog's column may have changed its type since a materialized view of it was made.
		if c := table.Columns[i]; !values[i].Type().Underlying().Is(c.Type.Underlying()) {
			values[i] = b.coerce.Assign(values[i], c.Type, c.Name, "expression")
		}
	}
	n.Input, n.Values = b.rowColumns(table, query.Root, values)
	if table.Keyed != nil {
		b.upsert(n)
	} else {
		n.Target = b.Rules(table)
	}
	n.Target = onlyForFilling(n.Target)
	query.Root = n
	query.Result = nil
	return n
}

// onlyForFilling returns those of a table's rules that Fill keeps.
func onlyForFilling(all *logical.Target) *logical.Target {
	t := *all
	t.Triggers = nil
	t.References = nil
	t.Checks = slices.DeleteFunc(slices.Clone(t.Checks), func(c logical.Check) bool { return c.NotValid })
	return &t
}

func isBareValues(s *pg.SelectStmt) bool {
	return s.ValuesLists != nil && s.SortClause == nil && s.LimitCount == nil && s.LimitOffset == nil && s.WithClause == nil
}
