package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var (
	updateClause    = &clause{name: "UPDATE"}
	insertRowClause = &clause{name: "VALUES", sets: true}
)

// openTarget binds the table that a statement changes. It is not yet in the namespace.
func (b *binder) openTarget(r *pg.RangeVar, returning []*pg.Node) (*catalog.Table, *item) {
	if returning != nil {
		panic(pgerr.Unsupported("RETURNING"))
	}
	_, it := b.relationItem(r, Write)
	switch kind := it.object.Kind(); kind {
	case catalog.KindTable:
		return it.scan.Table, it
	case catalog.KindView:
		panic(pgerr.Unsupported("changing a view").At(r.Location))
	default:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot change %s "%s"`, kind, r.Relname))
	}
}

// targetColumn returns the position of the column that an INSERT or UPDATE names.
func targetColumn(table *catalog.Table, res *pg.ResTarget) int {
	c := table.ColumnNamed(res.Name)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, res.Name, table.Name).At(res.Location))
	}
	return table.Position(c.ID)
}

// insertColumns returns the positions of the columns that a row of the given width fills.
func (b *binder) insertColumns(table *catalog.Table, names []*pg.Node, row []logical.Expr) (positions []int) {
	for _, n := range names {
		res := n.GetResTarget()
		if res.Indirection != nil {
			panic(pgerr.Unsupported("INSERT into a part of a column").At(res.Location))
		}
		at := targetColumn(table, res)
		if slices.Contains(positions, at) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, res.Name).At(res.Location))
		}
		positions = append(positions, at)
	}
	for i := 0; names == nil && i < min(len(row), len(table.Columns)); i++ {
		positions = append(positions, i)
	}
	if len(row) > len(positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more expressions than target columns").At(b.at(row[len(positions)])))
	}
	if len(row) < len(positions) {
		panic(pgerr.New(pgerr.SyntaxError, "INSERT has more target columns than expressions").At(names[len(row)].GetResTarget().Location))
	}
	return positions
}

func (b *binder) insert(s *pg.InsertStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	if s.OnConflictClause != nil {
		panic(pgerr.Unsupported("ON CONFLICT"))
	}
	table, it := b.openTarget(s.Relation, s.ReturningList)
	it.use.Privileges |= catalog.PrivInsert
	source := relation{node: logical.OneRow()}
	var positions []int
	switch query := s.SelectStmt.GetSelectStmt(); {
	case query == nil:
	case query.ValuesLists != nil && query.SortClause == nil && query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		source, positions = b.insertValues(table, s.Cols, query.ValuesLists)
	default:
		source = b.query(query)
		row := make([]logical.Expr, len(source.columns))
		for i, c := range source.columns {
			row[i] = b.read(c)
			b.sources[row[i]] = c.source
		}
		positions = b.insertColumns(table, s.Cols, row)
		source = b.convert(source, func(i int, e logical.Expr) logical.Expr {
			c := &table.Columns[positions[i]]
			return b.assign(e, c.Type, c.Name, "expression")
		})
	}
	p := b.projection(source.node)
	n := &logical.Modify{Command: logical.Insert, Table: table}
	for i := range table.Columns {
		if at := slices.Index(positions, i); at >= 0 {
			n.Values = append(n.Values, source.columns[at].id)
		} else {
			n.Values = append(n.Values, p.add(table.Columns[i].Name, b.columnDefault(table, &table.Columns[i])))
		}
	}
	n.Input = p.node()
	return relation{node: n}
}

// insertValues binds the rows of INSERT ... VALUES, whose items take their columns' types and may be DEFAULT.
func (b *binder) insertValues(table *catalog.Table, names, lists []*pg.Node) (rel relation, positions []int) {
	if len(lists) == 1 {
		defer b.within(insertRowClause)()
	} else {
		defer b.within(valuesClause)()
	}
	useDefault := logical.Null(types.Unknown)
	rows := valuesRows(lists, func(list []*pg.Node) (row []logical.Expr) {
		for i, n := range list {
			if n.GetSetToDefault() != nil {
				row = append(row, useDefault)
			} else {
				row = append(row, b.exprList(list[i:i+1])...)
			}
		}
		return row
	})
	positions = b.insertColumns(table, names, rows[0])
	for _, row := range rows {
		for i, at := range positions {
			if c := &table.Columns[at]; row[i] == logical.Expr(useDefault) {
				row[i] = b.columnDefault(table, c)
			} else {
				row[i] = b.assign(row[i], c.Type, c.Name, "expression")
			}
		}
	}
	if len(b.level.setCalls) > 0 {
		p := b.projection(b.expand(logical.OneRow(), b.level.setCalls))
		for _, e := range rows[0] {
			rel.columns = append(rel.columns, column{id: p.add("", e)})
		}
		rel.node = p.node()
		return rel, positions
	}
	for _, at := range positions {
		rel.columns = append(rel.columns, column{id: b.newColumn("", table.Columns[at].Name, table.Columns[at].Type)})
	}
	rel.node = &logical.Values{Leaf: logical.Leaf{Columns: rel.ids()}, Rows: rows}
	return rel, positions
}

// targetRows binds the rows that an UPDATE or a DELETE changes.
func (b *binder) targetRows(it *item, from []*pg.Node, where *pg.Node) (logical.Node, logical.ColumnID) {
	if from != nil {
		panic(pgerr.Unsupported("joining the target of UPDATE or DELETE"))
	}
	b.level.namespace = []entry{{item: it}}
	rowID := b.hiddenColumn(it, catalog.RowID, "row_id", types.Int8)
	return b.where(it.scan, where), rowID
}

func (b *binder) update(s *pg.UpdateStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	table, it := b.openTarget(s.Relation, s.ReturningList)
	it.use.Privileges |= catalog.PrivUpdate
	input, rowID := b.targetRows(it, s.FromClause, s.WhereClause)
	defer b.within(updateClause)()
	values := make([]logical.Expr, len(table.Columns))
	for _, n := range s.TargetList {
		res := n.GetResTarget()
		at := targetColumn(table, res)
		c := &table.Columns[at]
		switch {
		case values[at] != nil && res.Indirection == nil:
			panic(pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, c.Name))
		case res.Val.GetSetToDefault() != nil:
			values[at] = b.columnDefault(table, c)
			continue
		case values[at] == nil:
			values[at] = b.columns.Ref(it.columns[at].id)
		}
		values[at] = b.assignInto(values[at], res.Indirection, b.expr(res.Val), c.Name, n)
	}
	p := b.projection(input)
	n := &logical.Modify{Command: logical.Update, Table: table, RowID: rowID}
	for i, e := range values {
		if e == nil {
			e = b.columns.Ref(it.columns[i].id)
		}
		n.Values = append(n.Values, p.add(table.Columns[i].Name, e))
	}
	n.Input = p.node()
	return relation{node: n}
}

func (b *binder) delete(s *pg.DeleteStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	table, it := b.openTarget(s.Relation, s.ReturningList)
	it.use.Privileges |= catalog.PrivDelete
	input, rowID := b.targetRows(it, s.UsingClause, s.WhereClause)
	return relation{node: &logical.Modify{Input: input, Command: logical.Delete, Table: table, RowID: rowID}}
}

// lockRows applies FOR UPDATE and its kin to the rows that passed WHERE.
func (b *binder) lockRows(input logical.Node, s *pg.SelectStmt) logical.Node {
	if s.LockingClause != nil {
		panic(pgerr.Unsupported("FOR UPDATE or FOR SHARE"))
	}
	return input
}

// modifyingCTE binds an INSERT, UPDATE, DELETE or MERGE in WITH.
func (b *binder) modifyingCTE(c *cte) relation {
	panic(pgerr.Unsupported("a data-modifying statement in WITH").At(c.syntax.Location))
}
