package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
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
	b.level.namespace = []entry{{item: d.item}, {item: b.newItem("excluded", b.columnsOver(d, n.Values), nil)}}

	// The operator runs no subquery, so the input computes them, for every row.
	p := b.projection(n.Input)
	hoist := func(e logical.Expr) logical.Expr {
		if _, ok := e.(*logical.Subquery); !ok {
			return e
		}
		if !logical.Reads(e).Within(p.has) {
			panic(pgerr.Unsupported("a subquery in ON CONFLICT DO UPDATE that reads the stored row").At(c.Location))
		}
		n.Extra = append(n.Extra, p.add("", e))
		return b.columns.Ref(n.Extra[len(n.Extra)-1])
	}
	update := &logical.Assignment{Values: b.setList(d, c.TargetList, hoist)}
	for i, e := range update.Values {
		update.Values[i] = logical.Rewrite(e, hoist)
	}
	if c.WhereClause != nil {
		update.Where = logical.Rewrite(b.boolean(b.exprIn(whereClause, c.WhereClause), "WHERE"), hoist)
	}
	update.Reads = slices.Concat(d.row, n.Values, n.Extra)
	n.Input, n.OnConflict.Update = p.node(), update
}

// arbiters returns the unique keys that a conflict target names; without one, all do.
func (b *binder) arbiters(target *logical.Target, d *destination, infer *pg.InferClause) (arbiters []int) {
	matches := func(*logical.UniqueKey) bool { return true }
	switch {
	case infer == nil:
	case infer.Conname != "":
		name := catalog.Name{Namespace: catalog.Constraints, Scope: target.Table.OID, Name: infer.Conname}
		named, _ := b.env.Scope().Catalog.Lookup(name).(*catalog.Constraint)
		if named == nil {
			panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, infer.Conname, target.Table.Name))
		}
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
	if infer != nil && arbiters == nil {
		panic(pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	}
	return arbiters
}

// inferKey returns the test for a key that has just the listed columns and expressions.
func (b *binder) inferKey(target *logical.Target, d *destination, infer *pg.InferClause) func(*logical.UniqueKey) bool {
	row := *d.item
	row.columns = b.columnsOver(d, target.Row)
	b.level.namespace = []entry{{item: &row}}
	var listed, known []logical.Expr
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
	}
	if infer.WhereClause != nil {
		known = conjuncts(b.boolean(b.exprIn(&IndexPredicate.clause, infer.WhereClause), "WHERE"))
	}
	return func(key *logical.UniqueKey) bool {
		return allAmong(listed, key.Exprs) && allAmong(key.Exprs, listed) && (key.Where == nil || allAmong(conjuncts(key.Where), known))
	}
}

func allAmong(some, all []logical.Expr) bool {
	return !slices.ContainsFunc(some, func(e logical.Expr) bool {
		return !slices.ContainsFunc(all, func(other logical.Expr) bool { return logical.Same(e, other) })
	})
}
