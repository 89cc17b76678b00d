package dml

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

// applyPolicies subjects a change of a secured table to its policies. It must come last, since
// those for SELECT apply only if the statement reads a column.
//
// UPDATE and DELETE pass over the rows that they may not change. Any other statement fails on such a row.
func (b *Binder) applyPolicies(n *logical.Modify, d *destination) {
	it := d.secured
	if it == nil {
		return
	}
	reads := it.Use.Privileges&catalog.PrivSelect != 0 || n.Command == logical.Merge
	switch n.Command {
	case logical.Update:
		b.queries.Restrict(it, catalog.ForUpdate)
	case logical.Delete:
		b.queries.Restrict(it, catalog.ForDelete)
	}
	if reads && n.Command != logical.Insert {
		b.queries.Restrict(it, catalog.ForSelect)
	}

	p := &logical.Policies{Row: b.TableColumns(n.Table)}
	rules := func(command catalog.PolicyCommand, isNew, mustBeVisible bool) []logical.PolicyRule {
		list := b.queries.PolicyRules(it.Use, command, isNew, p.Row)
		if mustBeVisible {
			list = append(list, b.queries.PolicyRules(it.Use, catalog.ForSelect, false, p.Row)...)
		}
		return list
	}
	upserts := n.OnConflict != nil && n.OnConflict.Update != nil
	if n.Command == logical.Insert || n.Events&catalog.OnInsert != 0 {
		readsNewRow := reads && (n.Command == logical.Insert || n.Returning != nil)
		p.Rules[logical.InsertedRow] = rules(catalog.ForInsert, true, readsNewRow)
	}
	if upserts || n.Events&catalog.OnUpdate != 0 {
		p.Rules[logical.UpdatedRow] = rules(catalog.ForUpdate, true, reads)
	}
	if upserts || n.Command == logical.Merge {
		p.Rules[logical.RowToUpdate] = rules(catalog.ForUpdate, false, upserts)
	}
	if n.Command == logical.Merge || n.Target.DeleteMarker != 0 {
		p.Rules[logical.RowToDelete] = rules(catalog.ForDelete, false, n.Command != logical.Delete)
	}
	n.Policies = p
}
