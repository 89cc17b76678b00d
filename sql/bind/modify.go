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

var (
	updateClause    = &clause{name: "UPDATE"}
	returningClause = &clause{name: "RETURNING"}
)

// openTarget binds the table that a statement changes. It is not yet in the namespace.
func (b *binder) openTarget(r *pg.RangeVar) (*catalog.Table, *item) {
	_, it := b.relationItem(r, Write)
	switch kind := it.object.Kind(); {
	case it.object.Head().OID < catalog.FirstUserOID:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, r.Relname))
	case kind == catalog.KindTable:
		return it.scan.Table, it
	case kind == catalog.KindView:
		panic(pgerr.Unsupported("changing a view").At(r.Location))
	default:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot change %s "%s"`, kind, r.Relname))
	}
}

// need notes that the statement needs a privilege on a table, or on the columns at some positions.
func (b *binder) need(table *catalog.Table, privilege catalog.Privilege, positions []int) {
	use := newUse(table, Write, b.role)
	use.Privileges = privilege
	for _, at := range positions {
		use.need(privilege, table.Columns[at].ID)
	}
	b.uses = append(b.uses, use)
}

// targetColumn returns the position of the column that an INSERT or UPDATE names.
func targetColumn(table *catalog.Table, name string, location int32) int {
	c := table.ColumnNamed(name)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name).At(location))
	}
	return table.Position(c.ID)
}

// targetRows binds the rows that an UPDATE or a DELETE changes.
func (b *binder) targetRows(it *item, from []*pg.Node, where *pg.Node) (logical.Node, logical.ColumnID) {
	rowID := b.hiddenColumn(it, catalog.RowID, "row_id", types.Int8)
	var node logical.Node = it.scan
	b.level.namespace = []entry{{item: it, lateralOnly: from != nil, forbidden: from != nil}}
	if from != nil {
		node = &logical.Join{Left: node, Right: b.from(from)}
	}
	return b.where(node, where), rowID
}

// recheck returns how to judge a row of the target again by itself, or nil if that takes other rows.
func recheck(it *item, input logical.Node, values []logical.Expr) *logical.Assignment {
	a := &logical.Assignment{Reads: relation{columns: it.columns}.ids(), Values: values}
	exprs := values
	if filter, ok := input.(*logical.Filter); ok {
		input, a.Where = filter.Input, and(slices.Clone(filter.Conditions)...)
		exprs = append(slices.Clip(exprs), a.Where)
	}
	if input != logical.Node(it.scan) || slices.ContainsFunc(exprs, hasSubquery) || !logical.Reads(exprs...).Within(logical.SetOf(a.Reads...)) {
		return nil
	}
	return a
}

func (b *binder) update(s *pg.UpdateStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	table, it := b.openTarget(s.Relation)
	input, rowID := b.targetRows(it, s.FromClause, s.WhereClause)
	shared := b.projection(input)
	values := b.setList(table, it, s.TargetList, func(e logical.Expr) logical.Expr { return b.columns.Ref(shared.add("", e)) })
	n := &logical.Modify{Command: logical.Update, Table: table, RowID: rowID, Recheck: recheck(it, input, values)}
	n.Input, n.Values = b.rowColumns(table, shared.node(), values)
	return b.returning(n, it, s.ReturningList)
}

// rowColumns computes a value for each of a table's columns.
func (b *binder) rowColumns(table *catalog.Table, input logical.Node, values []logical.Expr) (_ logical.Node, ids []logical.ColumnID) {
	p := b.projection(input)
	for i, e := range values {
		ids = append(ids, p.add(table.Columns[i].Name, e))
	}
	return p.node(), ids
}

// setList binds SET, and returns the new value of every column. Share makes a
// subquery that sets several columns run once.
func (b *binder) setList(table *catalog.Table, it *item, list []*pg.Node, share func(logical.Expr) logical.Expr) []logical.Expr {
	defer b.within(updateClause)()
	values := make([]logical.Expr, len(table.Columns))
	for i := range values {
		values[i] = b.columns.Ref(it.columns[i].id)
	}
	var assigned, whole []int
	var row []logical.Expr
	for _, n := range list {
		res := n.GetResTarget()
		at := targetColumn(table, res.Name, res.Location)
		c := &table.Columns[at]
		if slices.Contains(whole, at) || res.Indirection == nil && slices.Contains(assigned, at) {
			panic(pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, c.Name))
		}
		if assigned = append(assigned, at); res.Indirection == nil {
			whole = append(whole, at)
		}
		var value logical.Expr
		if several := res.Val.GetMultiAssignRef(); several == nil {
			value = b.valueOrDefault(res.Val)
		} else {
			if several.Colno == 1 {
				row = b.assignedRow(several, share)
			}
			value = row[several.Colno-1]
		}
		switch {
		case value == nil && res.Indirection != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set a part of a column to DEFAULT").At(res.Location))
		case value == nil:
			values[at] = b.columnDefault(table, c)
		case c.Generated || c.Identity == catalog.IdentityAlways:
			panic(pgerr.New(pgerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, c.Name).Detail("%s", whyGenerated(c)))
		default:
			values[at] = b.assignInto(values[at], res.Indirection, value, c.Name, n)
		}
	}
	b.need(table, catalog.PrivUpdate, assigned)
	return values
}

func whyGenerated(c *catalog.Column) string {
	if c.Generated {
		return `Column "` + c.Name + `" is a generated column.`
	}
	return `Column "` + c.Name + `" is an identity column defined as GENERATED ALWAYS.`
}

// valueOrDefault returns nil for DEFAULT.
func (b *binder) valueOrDefault(n *pg.Node) logical.Expr {
	if n.GetSetToDefault() != nil {
		return nil
	}
	return b.expr(n)
}

// valuesOrDefaults is exprList with nil for each DEFAULT.
func (b *binder) valuesOrDefaults(list []*pg.Node) (row []logical.Expr) {
	for i, n := range list {
		if n.GetSetToDefault() != nil {
			row = append(row, nil)
		} else {
			row = append(row, b.exprList(list[i:i+1])...)
		}
	}
	return row
}

// assignedRow binds the right side of SET (a, b) = ....
func (b *binder) assignedRow(several *pg.MultiAssignRef, share func(logical.Expr) logical.Expr) (row []logical.Expr) {
	switch link := several.Source.GetSubLink(); {
	case several.Source.GetRowExpr() != nil:
		row = b.valuesOrDefaults(several.Source.GetRowExpr().Args)
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		rel := b.nestedQuery(link)
		record := share(b.rowSubquery(rel))
		for i := range rel.columns {
			row = append(row, b.field(record, i))
		}
	default:
		panic(pgerr.New(pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression").
			At(parse.Location(several.Source)))
	}
	if len(row) != int(several.Ncolumns) {
		panic(pgerr.New(pgerr.SyntaxError, "number of columns does not match number of values").At(parse.Location(several.Source)))
	}
	return row
}

func (b *binder) delete(s *pg.DeleteStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	table, it := b.openTarget(s.Relation)
	b.need(table, catalog.PrivDelete, nil)
	input, rowID := b.targetRows(it, s.UsingClause, s.WhereClause)
	n := &logical.Modify{Input: input, Command: logical.Delete, Table: table, RowID: rowID, Recheck: recheck(it, input, nil)}
	return b.returning(n, it, s.ReturningList)
}

// returning completes a Modify. From here on the target's item is the rows as they were written.
func (b *binder) returning(n *logical.Modify, it *item, list []*pg.Node) relation {
	if n.Command == logical.Insert && n.Table.Keyed != nil && n.OnConflict == nil {
		b.upsert(n)
	} else if n.Target == nil {
		n.Target = b.rules(n.Table, n.Command != logical.Insert)
	}
	if list == nil {
		return relation{node: n}
	}
	it.scan, it.padded = nil, false
	for i, c := range it.columns {
		it.columns[i].id = b.newColumn(it.name, c.name, n.Table.Columns[i].Type)
		n.Returning = append(n.Returning, it.columns[i].id)
	}
	defer b.within(returningClause)()
	targets := b.targets(list)
	exprs := make([]logical.Expr, len(targets))
	for i, t := range targets {
		exprs[i] = b.typed(t.expr)
	}
	n.Carry = logical.Reads(exprs...).Intersect(logical.SetOf(n.Input.Output()...)).List()
	p, rel := b.projection(n), relation{columns: []column{}}
	for i, t := range targets {
		rel.columns = append(rel.columns, column{name: t.name, id: p.add(t.name, exprs[i]), table: t.table, number: t.number, source: t.source})
	}
	rel.node = p.node()
	return rel
}

// modifyingCTE binds an INSERT, UPDATE, DELETE or MERGE in WITH.
func (b *binder) modifyingCTE(c *cte) relation {
	if c.level.parent != nil || b.stored != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(c.syntax.Location))
	}
	return b.statement(c.syntax.Ctequery)
}
