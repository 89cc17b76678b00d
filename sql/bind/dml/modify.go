package dml

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// rowColumns computes a value for each of a table's columns.
func (b *Binder) rowColumns(table *catalog.Table, input logical.Node, values []logical.Expr) (_ logical.Node, ids []logical.ColumnID) {
	p := b.Projection(input)
	for i, e := range values {
		ids = append(ids, p.Add(table.Columns[i].Name, e))
	}
	return p.Node(), ids
}

// bindRules gives a Modify the rules of its table, unless ON CONFLICT has.
func (b *Binder) bindRules(n *logical.Modify, d *destination) {
	switch {
	case d.view != nil:
		b.bindInstead(n, d)
	case n.Command == logical.Insert && n.Table.Keyed != nil && n.OnConflict == nil:
		b.upsert(n)
	case n.Target == nil:
		n.Target = b.changeRules(n.Table, n.Command != logical.Insert)
	}
	noteEvents(n, d)
}

// returning completes a Modify with its table's rules, and with RETURNING if the list is not nil.
func (b *Binder) returning(n *logical.Modify, d *destination, list *[]*pg.Node) scope.Relation {
	n.Leaf = d.leaf
	b.noteKeyedNeeds(n, d)
	b.bindRules(n, d)
	if n.Command != logical.Delete {
		checks := b.checkOptions(d, n.Target.Row)
		if checks != nil && n.OnConflict != nil && !n.OnConflict.Keyed {
			panic(pgerr.Unsupported("ON CONFLICT through a view WITH CHECK OPTION"))
		}
		n.Target.Checks = append(n.Target.Checks, checks...)
	}
	rel := scope.Relation{Node: n}
	if *list != nil {
		rel = b.returningList(n, d, list)
	}
	b.applyPolicies(n, d)
	return rel
}

// returningList takes a pointer to the list so that a Deparser can edit it.
func (b *Binder) returningList(n *logical.Modify, d *destination, list *[]*pg.Node) scope.Relation {
	// From here on the destination's item is the rows as they were written.
	for _, c := range n.Table.Columns {
		n.Returning = append(n.Returning, b.NewColumn(d.item.Name, c.Name, c.Type))
	}
	d.item.Columns = b.columnsOver(d, n.Returning)
	if n.Table.IsPartitioned() {
		leaf := scope.Column{Name: "tableoid", ID: b.NewColumn(d.item.Name, "tableoid", types.Oid)}
		n.Returning = append(n.Returning, leaf.ID)
		d.item.Hidden = append(d.item.Hidden, leaf)
	}
	d.item.Scan = nil
	d.item.Padded = false

	defer b.Within(returningClause)()
	targets := b.queries.Targets(*list)
	b.DeparseTargets(list, targets)
	exprs := make([]logical.Expr, len(targets))
	for i, t := range targets {
		exprs[i] = b.coerce.Typed(t.Expr)
	}
	// What the list reads of FROM or USING must pass through the Modify.
	n.Carry = logical.Reads(exprs...).Intersect(logical.Outputs(n.Input)).List()

	p := b.Projection(n)
	columns := make([]scope.Column, len(targets))
	for i, t := range targets {
		columns[i] = scope.Column{Name: t.Name, ID: p.Add(t.Name, exprs[i]), Table: t.Table, Number: t.Number, Source: t.Source}
	}
	return scope.Relation{Node: p.Node(), Columns: columns}
}
