package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/prove"
)

// onConflict binds ON CONFLICT, in which the destination's item is the stored row.
func (b *Binder) onConflict(n *logical.Modify, d *destination, c *pg.OnConflictClause) {
	updates := c.Action == pg.OnConflictAction_ONCONFLICT_UPDATE
	if updates && c.Infer == nil {
		panic(pgerr.New(pgerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			Hint("For example, ON CONFLICT (column_name).").At(c.Location))
	}
	n.Target = b.changeRules(n.Table, updates)
	n.OnConflict = &logical.OnConflict{Arbiters: b.arbiters(n.Target, d, c.Infer), AnyKey: c.Infer == nil}
	if !updates {
		return
	}
	for _, k := range n.OnConflict.Arbiters {
		if n.Target.Keys[k].Index.IsExclusion() {
			panic(pgerr.New(pgerr.WrongObjectType, "ON CONFLICT DO UPDATE not supported with exclusion constraints"))
		}
		if across := n.Target.Keys[k].Across; across != nil && !n.Target.Partitions.Node.Has(n.Target.Partitions.Node.Tree.Node(across.OID)) {
			panic(pgerr.Unsupported("ON CONFLICT DO UPDATE on a partition, by a key that other partitions share").Hint(`Insert into "%s".`, across.Name))
		}
	}
	proposed := b.TableColumns(n.Table)
	b.Level.Namespace = []scope.Entry{{Item: d.item}, {Item: b.NewItem("excluded", b.columnsOver(d, proposed), nil)}}
	update := &logical.Assignment{Reads: slices.Concat(d.row, proposed)}
	update.Values = b.setList(d, c.TargetList, func(row logical.Expr) logical.Expr {
		id := b.NewColumn("", "", row.Type())
		update.Shared = append(update.Shared, row)
		update.SharedIDs = append(update.SharedIDs, id)
		return b.Columns.Ref(id)
	})
	if c.WhereClause != nil {
		update.Where = b.condition(scope.WhereClause, c.WhereClause, "WHERE")
	}
	n.OnConflict.Update = update
}

// namedConstraint finds the constraint of ON CONFLICT ON CONSTRAINT.
func (b *Binder) namedConstraint(table *catalog.Table, infer *pg.InferClause) *catalog.Constraint {
	c := b.Names.Constraint(b.Env.Scope().Catalog, table.OID, infer.Conname)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, infer.Conname, table.Name))
	}
	b.Deparser.Edit(func() { infer.Conname = c.Name })
	return c
}

// arbiters returns the unique keys that a conflict target names; without one, all do.
func (b *Binder) arbiters(target *logical.Target, d *destination, infer *pg.InferClause) (arbiters []int) {
	matches := func(*logical.IndexKey) bool { return true }
	switch {
	case infer == nil:
	case infer.Conname != "":
		named := b.namedConstraint(target.Table, infer)
		if !named.OwnsIndex() {
			panic(pgerr.New(pgerr.WrongObjectType, "constraint in ON CONFLICT clause has no associated index"))
		}
		matches = func(key *logical.IndexKey) bool { return key.Index.OID == named.Index }
	default:
		matches = b.inferKey(target, d, infer)
	}
	for i := range target.Keys {
		if key := &target.Keys[i]; matches(key) {
			if key.Constraint != nil && key.Constraint.Deferrable {
				panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState,
					"ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"))
			}
			arbiters = append(arbiters, i)
		}
	}
	// A function's statement needs its index only to run, and a dump makes indexes after functions.
	if infer != nil && arbiters == nil && !b.Names.IsRecording() && b.Deparser == nil {
		panic(pgerr.New(pgerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification"))
	}
	return arbiters
}

// inferKey returns the test for a key that has just the listed columns and expressions.
func (b *Binder) inferKey(target *logical.Target, d *destination, infer *pg.InferClause) func(*logical.IndexKey) bool {
	defer func(was bool) { b.Unplanned = was }(b.Unplanned)
	b.Unplanned = true // as the index's own expressions are
	row := *d.item
	row.Columns = b.columnsOver(d, target.Row)
	b.Level.Namespace = []scope.Entry{{Item: &row}}
	var listed []logical.Expr
	for _, n := range infer.IndexElems {
		elem := n.GetIndexElem()
		if elem.Ordering != pg.SortByDir_SORTBY_DEFAULT || elem.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			panic(pgerr.New(pgerr.InvalidColumnReference, "ASC/DESC and NULLS FIRST/LAST are not allowed in ON CONFLICT clause").
				At(infer.Location))
		}
		written := elem.Expr
		if written == nil {
			written = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(elem.Name)}, infer.Location)
		}
		listed = append(listed, uncollated(b.coerce.Typed(b.queries.ExprIn(scope.IndexKeyClause, written))))
		if elem.Expr == nil {
			b.Deparser.Edit(func() { elem.Name = syntax.ColumnName(written) })
		}
	}
	var known logical.Expr = logical.True
	if infer.WhereClause != nil {
		known = b.condition(scope.IndexPredicateClause, infer.WhereClause, "WHERE")
	}
	constants := &eval.Context{Ctx: b.Env.Context(), Env: b.Env}
	return func(key *logical.IndexKey) bool {
		exprs := sliceutil.Map(key.Exprs, uncollated)
		sameKey := !key.Index.IsExclusion() && allAmong(listed, exprs) && allAmong(exprs, listed)
		return sameKey && (key.Where == nil || prove.Implies(constants, known, key.Where))
	}
}

// uncollated returns a key without its COLLATE clause, which a conflict target need not repeat.
func uncollated(e logical.Expr) logical.Expr {
	if cast, ok := e.(*logical.Cast); ok && cast.T.Declared() == cast.Arg.Type().Declared() {
		return cast.Arg
	}
	return e
}

func allAmong(some, all []logical.Expr) bool {
	return !slices.ContainsFunc(some, func(e logical.Expr) bool {
		return !slices.ContainsFunc(all, func(other logical.Expr) bool { return logical.Same(e, other) })
	})
}
