package bind

import (
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/prove"
)

// onConflict binds ON CONFLICT, in which the destination's item is the stored row.
func (b *binder) onConflict(n *logical.Modify, d *destination, c *pg.OnConflictClause) {
	updates := c.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && c.Infer == nil {
		panic(pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			Hint("For example, ON CONFLICT (column_name).").At(c.Location))
	}
	n.Target = b.rules(n.Table, updates)
	n.OnConflict = &logical.OnConflict{Arbiters: b.arbiters(n.Target, d, c.Infer)}
	if !updates {
		return
	}
	proposed := b.tableColumns(n.Table)
	b.level.namespace = []entry{{item: d.item}, {item: b.newItem("excluded", b.columnsOver(d, proposed), nil)}}
	update := &logical.Assignment{Reads: slices.Concat(d.row, proposed)}
	update.Values = b.setList(d, c.TargetList, func(row logical.Expr) logical.Expr {
		id := b.newColumn("", "", row.Type())
		update.Shared, update.SharedIDs = append(update.Shared, row), append(update.SharedIDs, id)
		return b.columns.Ref(id)
	})
	if c.WhereClause != nil {
		update.Where = b.boolean(b.exprIn(whereClause, c.WhereClause), "WHERE")
	}
	n.OnConflict.Update = update
}

// namedConstraint finds the constraint of ON CONFLICT ON CONSTRAINT, which stored text binds as it does other names.
func (b *binder) namedConstraint(table *catalog.Table, infer *pg.InferClause) *catalog.Constraint {
	all, name := b.env.Scope().Catalog, catalog.QualifiedName{Name: infer.Conname}
	if b.stored != nil {
		for _, binding := range b.stored.Names {
			if binding.Namespace != catalog.Constraints || binding.Name != name {
				continue
			}
			if c := catalog.Get[*catalog.Constraint](all, binding.OID); c != nil && c.Table == table.OID {
				b.respelling.edit(func() { infer.Conname = c.Name })
				return c
			}
		}
	}
	c, _ := all.Lookup(catalog.Name{Namespace: catalog.Constraints, Scope: table.OID, Name: name.Name}).(*catalog.Constraint)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name.Name, table.Name))
	}
	b.record(catalog.Constraints, name, c)
	b.dependOn(c.OID, 0)
	return c
}

// arbiters returns the unique keys that a conflict target names; without one, all do.
func (b *binder) arbiters(target *logical.Target, d *destination, infer *pg.InferClause) (arbiters []int) {
	matches := func(*logical.UniqueKey) bool { return true }
	switch {
	case infer == nil:
	case infer.Conname != "":
		named := b.namedConstraint(target.Table, infer)
		if named.Type != catalog.PrimaryKey && named.Type != catalog.Unique {
			panic(pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index"))
		}
		matches = func(key *logical.UniqueKey) bool { return key.Index.OID == named.Index }
	default:
		matches = b.inferKey(target, d, infer)
	}
	for i := range target.Keys {
		if key := &target.Keys[i]; matches(key) {
			if key.Constraint != nil && key.Constraint.Deferrable {
				panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"))
			}
			arbiters = append(arbiters, i)
		}
	}
	// A function's statement needs its index only to run, and a dump makes indexes after functions.
	if infer != nil && arbiters == nil && !b.recording && b.respelling == nil {
		panic(pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	}
	return arbiters
}

// inferKey returns the test for a key that has just the listed columns and expressions.
func (b *binder) inferKey(target *logical.Target, d *destination, infer *pg.InferClause) func(*logical.UniqueKey) bool {
	defer func(was bool) { b.unplanned = was }(b.unplanned)
	b.unplanned = true // as the index's own expressions are
	row := *d.item
	row.columns = b.columnsOver(d, target.Row)
	b.level.namespace = []entry{{item: &row}}
	var listed []logical.Expr
	for _, n := range infer.IndexElems {
		elem := n.GetIndexElem()
		if elem.Ordering != pg.SortByDir_SORTBY_DEFAULT || elem.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			panic(pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC and NULLS FIRST/LAST are not allowed in ON CONFLICT clause").At(infer.Location))
		}
		written := elem.Expr
		if written == nil {
			written = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(elem.Name)}, infer.Location)
		}
		listed = append(listed, b.typed(b.exprIn(&IndexKey.clause, written)))
		if elem.Expr == nil {
			b.respelling.edit(func() { elem.Name = ColumnName(written) })
		}
	}
	var known logical.Expr = logical.True
	if infer.WhereClause != nil {
		known = b.boolean(b.exprIn(&IndexPredicate.clause, infer.WhereClause), "WHERE")
	}
	constants := &eval.Context{Ctx: context.Background(), Env: b.env}
	return func(key *logical.UniqueKey) bool {
		sameKey := allAmong(listed, key.Exprs) && allAmong(key.Exprs, listed)
		return sameKey && (key.Where == nil || prove.Implies(constants, known, key.Where))
	}
}

func allAmong(some, all []logical.Expr) bool {
	return !slices.ContainsFunc(some, func(e logical.Expr) bool {
		return !slices.ContainsFunc(all, func(other logical.Expr) bool { return logical.Same(e, other) })
	})
}
