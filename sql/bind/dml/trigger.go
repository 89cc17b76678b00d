package dml

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

const rowEvents = catalog.OnInsert | catalog.OnUpdate | catalog.OnDelete

// BindTriggers gives a target its enabled triggers on some events.
func (b *Binder) BindTriggers(t *logical.Target, events catalog.Event) {
	scope := b.Env.Scope()
	for _, def := range catalog.TriggersOf(scope.Catalog, t.Table.OID) {
		if def.Events&events == 0 || !def.Fires(scope.Replica) {
			continue
		}
		trigger := logical.Trigger{
			Def:           def,
			Constraint:    catalog.Get[*catalog.Constraint](scope.Catalog, def.Constraint),
			Columns:       withSources(t.Table, def.Columns),
			SelfContained: b.queries.CallTrigger(def),
		}
		if def.When != nil {
			if t.OldRow == nil {
				t.OldRow = b.TableColumns(t.Table)
			}
			trigger.When = b.queries.TriggerCondition(def.When, t.Relation(), t.OldRow, t.Row)
			trigger.SelfContained = trigger.SelfContained && !logical.Calls(trigger.When, mayHaveEffects)
		}
		t.Triggers = append(t.Triggers, trigger)
	}
}

func mayHaveEffects(fn *function.Overload) bool {
	return fn.Volatility == function.Volatile || fn.UserCode && !fn.SelfContained
}

// withSources returns some of a table's columns, and those that any of them is generated from.
func withSources(table *catalog.Table, columns []catalog.ColumnID) []catalog.ColumnID {
	all := slices.Clone(columns)
	for _, id := range columns {
		if c := table.Column(id); c.Generated {
			for _, d := range c.Default.Depends {
				if d.On == table.OID && d.Column > 0 {
					all = append(all, d.Column)
				}
			}
		}
	}
	return all
}

// noteEvents tells a Modify, whose rules are bound, what its statement's triggers fire on.
func noteEvents(n *logical.Modify, d *destination) {
	n.Events, n.Assigned = d.events, d.assigned
	if n.OnConflict != nil && n.OnConflict.Update != nil {
		n.Events |= catalog.OnUpdate
	}
	if n.Target.DeleteMarker != 0 && n.Events&(catalog.OnInsert|catalog.OnUpdate) != 0 {
		n.Events |= catalog.OnDelete
	}
	if n.OnConflict == nil || !n.OnConflict.Keyed {
		return
	}
	for _, c := range n.Table.Columns {
		if !slices.Contains(n.Table.Keyed.RecordKey, c.ID) {
			n.Assigned = append(n.Assigned, c.ID)
		}
	}
}
