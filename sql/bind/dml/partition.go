package dml

import (
	"maps"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Later returns a Binder for a statement that is running, whose columns go on from the statement's.
type Later func(function.Env) *Binder

// Partitions binds the keys of the tree that a table is in, over a row of it. It returns nil for a table that is in none.
func (b *Binder) Partitions(table *catalog.Table, row []logical.ColumnID) *logical.Partitions {
	node := partition.Of(b.Env.Scope().Catalog, table)
	if node == nil {
		return nil
	}
	bound := &logical.Partitions{Node: node, Row: row}
	for _, key := range node.Tree.Keys {
		own := row
		if positions := catalog.Positions(table, key.Table); positions != nil {
			own = make([]logical.ColumnID, len(positions))
			for i, at := range positions {
				own[i] = row[at]
			}
		}
		if key.Expr == nil {
			bound.Keys = append(bound.Keys, b.Columns.Ref(own[key.Table.Position(key.Column)]))
		} else {
			bound.Keys = append(bound.Keys, b.coerce.Typed(b.queries.TableExpr(key.Expr, key.Table, own)))
		}
	}
	return bound
}

// bindLeaves readies a partitioned target to bind each leaf's rules when they are needed. Most are copies of
// its own, which have taken the locks and noted the privileges. Those of the other partitions are bound now.
func (r ruleBinder) bindLeaves(t *logical.Target, rowsGo bool) {
	node := t.Partitions.Node
	rules := &logical.LeafRules{Triggers: slices.Clone(t.Triggers)}
	t.Leaves = rules
	for _, irregular := range node.Tree.Irregular {
		if irregular != node && node.Has(irregular) {
			own := r.targetOf(irregular.Table)
			r.bind(own, rowsGo)
			rules.Triggers = append(rules.Triggers, own.Triggers...)
		}
	}

	later := r.queries.Later()
	fires, targets, complete := r.fires, r.targets, r.complete // so that the plan does not keep the statement's binder
	rules.Bind = func(env function.Env, leaf *catalog.Table) (_ *logical.Target, err error) {
		defer pgerr.Catch(&err)
		// It shares the tables that are bound, so that a cycle of foreign keys comes back to them.
		r := ruleBinder{Binder: later(env), fires: fires, targets: maps.Clone(targets), complete: maps.Clone(complete)}
		maps.DeleteFunc(r.targets, func(oid catalog.OID, _ *logical.Target) bool { return !complete[oid] })
		own := r.targetOf(leaf)
		if !complete[leaf.OID] {
			r.bind(own, rowsGo)
			r.copyTraits(own.Triggers, rules.Triggers)
		}
		if !fires {
			own = onlyForFilling(own)
		}
		return own, nil
	}
}

// copyTraits tells a leaf's triggers what is known of those that they are copies of.
func (r ruleBinder) copyTraits(copies, originals []logical.Trigger) {
	all := r.Env.Scope().Catalog
	for i := range copies {
		root := catalog.RootOf(all, copies[i].Def)
		copies[i].SelfContained = slices.ContainsFunc(originals, func(t logical.Trigger) bool {
			return t.SelfContained && catalog.RootOf(all, t.Def).OID == root.OID
		})
	}
}
