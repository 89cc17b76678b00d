package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var (
	updateClause    = &clause{name: "UPDATE"}
	returningClause = &clause{name: "RETURNING"}
)

// targetRows binds the rows that an UPDATE or a DELETE changes.
func (b *binder) targetRows(d *destination, from []*pg.Node, where *pg.Node) logical.Node {
	node := d.rows()
	b.level.namespace = []entry{{item: d.item, lateralOnly: from != nil, forbidden: from != nil}}
	if from != nil {
		node = &logical.Join{Left: node, Right: b.from(from)}
	}
	return filter(node, b.conditions(where))
}

// recheck returns how to judge a row of the target again by itself, or nil if that takes other rows.
func recheck(d *destination, input logical.Node, values []logical.Expr) *logical.Assignment {
	a := &logical.Assignment{Reads: d.row, Values: values}
	exprs := values
	var conditions []logical.Expr
	for where, ok := input.(*logical.Filter); ok; where, ok = input.(*logical.Filter) {
		input, conditions = where.Input, slices.Concat(where.Conditions, conditions)
	}
	if conditions != nil {
		a.Where = and(conditions...)
		exprs = append(slices.Clip(exprs), a.Where)
	}
	if input != logical.Node(d.scan) || slices.ContainsFunc(exprs, hasSubquery) || !logical.Reads(exprs...).Within(logical.SetOf(a.Reads...)) {
		return nil
	}
	return a
}

func (b *binder) update(s *pg.UpdateStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	d := b.openDestination(s.Relation, Write)
	rowID, input := d.rowID(), b.targetRows(d, s.FromClause, s.WhereClause)
	shared := b.projection(input)
	values := b.setList(d, s.TargetList, func(e logical.Expr) logical.Expr { return b.columns.Ref(shared.add("", e)) })
	n := &logical.Modify{Command: logical.Update, Table: d.table, RowID: rowID, Recheck: recheck(d, input, values)}
	n.Input, n.Values = b.rowColumns(d.table, shared.node(), values)
	return b.returning(n, d, &s.ReturningList)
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
func (b *binder) setList(d *destination, list []*pg.Node, share func(logical.Expr) logical.Expr) []logical.Expr {
	defer b.within(updateClause)()
	table, values := d.table, make([]logical.Expr, len(d.row))
	for i, id := range d.row {
		values[i] = b.columns.Ref(id)
	}
	var assigned, whole []int
	var row []logical.Expr
	for _, n := range list {
		res := n.GetResTarget()
		at := b.assignedPosition(d, "update", res)
		c := &table.Columns[at]
		if slices.Contains(whole, at) || res.Indirection == nil && slices.Contains(assigned, at) {
			panic(errAssignedTwice(c.Name))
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
			panic(errDefaultPart(res))
		case value == nil:
			values[at] = b.columnDefault(table, c)
		case c.Generated || c.Identity == catalog.IdentityAlways:
			panic(pgerr.New(pgerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, c.Name).Detail("%s", whyGenerated(c)))
		default:
			values[at] = b.assignInto(values[at], res.Indirection, value, c.Name, n)
		}
	}
	b.need(d, catalog.PrivUpdate, assigned)
	return values
}

func errAssignedTwice(column string) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, column)
}

func errDefaultPart(target *pg.ResTarget) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot set a part of a column to DEFAULT").At(target.Location)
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
	d := b.openDestination(s.Relation, Write)
	b.need(d, catalog.PrivDelete, nil)
	rowID, input := d.rowID(), b.targetRows(d, s.UsingClause, s.WhereClause)
	n := &logical.Modify{Input: input, Command: logical.Delete, Table: d.table, RowID: rowID, Recheck: recheck(d, input, nil)}
	return b.returning(n, d, &s.ReturningList)
}

// bindRules gives a Modify the rules of its table, unless ON CONFLICT has.
func (b *binder) bindRules(n *logical.Modify) {
	if n.Command == logical.Insert && n.Table.Keyed != nil && n.OnConflict == nil {
		b.upsert(n)
	} else if n.Target == nil {
		n.Target = b.rules(n.Table, n.Command != logical.Insert)
	}
}

// returning completes a Modify. From here on the destination's item is the rows as they were written.
func (b *binder) returning(n *logical.Modify, d *destination, list *[]*pg.Node) relation {
	b.noteKeyedNeeds(n, d)
	if b.bindRules(n); n.Command != logical.Delete {
		checks := b.checkOptions(d, n.Target.Row)
		if checks != nil && n.OnConflict != nil && !n.OnConflict.Keyed {
			panic(pgerr.Unsupported("ON CONFLICT through a view WITH CHECK OPTION"))
		}
		n.Target.Checks = append(n.Target.Checks, checks...)
	}
	if *list == nil {
		return relation{node: n}
	}
	for _, c := range n.Table.Columns {
		n.Returning = append(n.Returning, b.newColumn(d.item.name, c.Name, c.Type))
	}
	d.item.scan, d.item.padded, d.item.columns = nil, false, b.columnsOver(d, n.Returning)
	defer b.within(returningClause)()
	targets := b.targets(*list)
	b.respellList(list, targets)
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
	if c.level.parent != nil || b.stored != nil && !b.mayWrite {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").At(c.syntax.Location))
	}
	return b.statement(c.syntax.Ctequery)
}
