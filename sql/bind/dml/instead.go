package dml

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// changedByTriggers reports whether a view's INSTEAD OF triggers carry out a statement's changes.
func (b *Binder) changedByTriggers(view *catalog.View, events catalog.Event) bool {
	taken := catalog.InsteadEvents(b.Env.Scope().Catalog, view.OID) & events
	if taken != 0 && taken != events {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot merge into view "%s"`, view.Name).
			Detail("MERGE is not supported for views with INSTEAD OF triggers for some actions but not all.").
			Hint("To enable merging into the view, either provide a full set of INSTEAD OF triggers or drop the existing INSTEAD OF triggers."))
	}
	return taken != 0
}

// insteadOfView returns the destination for such a view, which stands in for a table.
func (b *Binder) insteadOfView(view *catalog.View, r *pg.RangeVar, then *catalog.Binding, access scope.Access, events catalog.Event) *destination {
	d := &destination{table: &catalog.Table{Header: view.Header, Columns: view.Columns}, view: view, then: then, events: events}
	d.row = b.TableColumns(d.table)
	// The rows have no ids, but MERGE tells by one that a row is there.
	rowID := b.NewColumn(view.Name, "row_id", types.Int8)
	d.rowID = func() logical.ColumnID { return rowID }

	b.queries.InView(view, func(s *pg.SelectStmt) {
		uses := len(b.Uses)
		rel := b.coerce.Settle(b.queries.Query(s))
		if events == catalog.OnInsert {
			b.Uses = b.Uses[:uses] // which reads none of the view's rows
		}
		rows := &logical.Compute{Input: build.BehindBarrier(rel.Node, view)}
		for i, id := range d.row {
			rows.Add(id, b.Columns.Ref(rel.Columns[i].ID))
		}
		rows.Add(rowID, logical.Int8(0))
		d.base = rows
	})

	use := scope.NewUse(view, access, b.Role)
	b.Uses = append(b.Uses, use)
	d.layers = []layer{{object: view, role: b.Role, positions: identity(len(d.row))}}
	d.item = b.NewItem(r.Relname, scope.NamedColumns(use, d.row, then), r.Alias)
	d.item.Object = view
	b.DeparseRelation(r, d.item, access)
	return d
}

// bindInstead gives the Modify of such a view its triggers, in place of a table's rules.
func (b *Binder) bindInstead(n *logical.Modify, d *destination) {
	n.Target = &logical.Target{Table: d.table, View: d.view, Row: b.TableColumns(d.table)}
	b.BindTriggers(n.Target, d.events)
	n.OnConflict = nil // a view has no key to conflict on
	n.Recheck = nil
	if n.Command != logical.Insert {
		n.Old = d.row
	}
}

// identity returns the numbers below n.
func identity(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
