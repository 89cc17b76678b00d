package dml

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Apply binds a change whose rows a source has found for itself, as a subscription does. The source's columns
// are the table's at some positions and then, unless it inserts, the id and the tableoid of the row to change.
// An update must give all that are not generated. As in PostgreSQL, it fires no statement's triggers.
func (b *Binder) Apply(table *catalog.Table, command logical.Command, positions []int, source logical.RowSource) scope.Relation {
	b.Enter()
	defer b.Leave()
	d := b.openDestination(syntax.RangeVar(b.Env.Scope().FullName(table), syntax.Nowhere), scope.Write, command.Event())
	privilege := map[logical.Command]catalog.Privilege{
		logical.Insert: catalog.PrivInsert, logical.Update: catalog.PrivUpdate, logical.Delete: catalog.PrivDelete,
	}[command]
	b.need(d, privilege, positions)

	scan := &logical.SourceScan{Source: source}
	values := make([]logical.Expr, len(d.table.Columns))
	for _, at := range positions {
		values[at] = b.sourceValue(scan, &d.table.Columns[at])
		d.assigned = append(d.assigned, d.table.Columns[at].ID)
	}
	n := &logical.Modify{Command: command, Table: d.table, Input: scan}
	if command != logical.Insert {
		n.RowID = b.sourceColumn(scan, "row", types.Int8)
	}
	if command != logical.Insert && d.table.IsPartitioned() {
		n.Leaf = b.sourceColumn(scan, "tableoid", types.Oid)
	}
	if command != logical.Delete {
		n.Input, n.Values = b.rowColumns(d.table, scan, b.withDefaults(d.table, values))
	}
	b.noteKeyedNeeds(n, d)
	b.bindRules(n, d)
	n.Target.Triggers = slices.DeleteFunc(n.Target.Triggers, func(t logical.Trigger) bool { return !t.Def.ForEachRow })
	return scope.Relation{Node: n}
}
