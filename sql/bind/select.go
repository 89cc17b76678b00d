package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// query binds a SELECT, VALUES or set operation as a level of its own. Its
// untyped literals stay open, for a set operation or an INSERT to type.
func (b *binder) query(s *pg.SelectStmt) relation {
	b.enter()
	defer b.leave()
	return b.queryBody(s)
}

// derivedTable binds a subquery in FROM, or a view's query, and also returns its level.
func (b *binder) derivedTable(s *pg.SelectStmt) (relation, *level) {
	l := b.enter()
	defer b.leave()
	return b.withDistinctIDs(b.settle(b.queryBody(s))), l
}

func (b *binder) queryBody(s *pg.SelectStmt) relation {
	if s.IntoClause != nil {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT ... INTO is not allowed here").At(s.IntoClause.Rel.Location))
	}
	b.level.syntax = s
	b.with(s.WithClause)
	switch {
	case s.Larg != nil:
		return b.sortCombined(b.setOperation(s), s)
	case s.ValuesLists != nil:
		return b.sortCombined(b.values(s.ValuesLists), s)
	}
	return b.selectFrom(filter(b.from(s.FromClause), b.conditions(s.WhereClause)), s)
}

// conditions binds a WHERE clause, which may be nil.
func (b *binder) conditions(where *pg.Node) []logical.Expr {
	if where == nil {
		return nil
	}
	return conjuncts(b.boolean(b.exprIn(whereClause, where), "WHERE"))
}

func filter(input logical.Node, conditions []logical.Expr) logical.Node {
	if len(conditions) == 0 {
		return input
	}
	return &logical.Filter{Input: input, Conditions: conditions}
}

func conjuncts(e logical.Expr) []logical.Expr {
	all, ok := e.(*logical.And)
	if !ok {
		return []logical.Expr{e}
	}
	var list []logical.Expr
	for _, arg := range all.Args {
		list = append(list, conjuncts(arg)...)
	}
	return list
}

// selectFrom binds all that follows WHERE.
func (b *binder) selectFrom(node logical.Node, s *pg.SelectStmt) relation {
	l := b.level
	b.declareWindows(s.WindowClause)
	defer b.within(selectClause)()
	list := &targetList{targets: b.targets(s.TargetList)}
	list.visible = len(list.targets)
	b.respellList(&s.TargetList, list.targets)
	var having logical.Expr
	if s.HavingClause != nil {
		having = b.boolean(b.exprIn(havingClause, s.HavingClause), "HAVING")
	}
	order := b.orderBy(list, s.SortClause)
	grouping := b.groupBy(list, s)
	distinct := b.distinctKeys(list, s.DistinctClause, order)
	b.checkUnusedWindows()

	if s.GroupClause != nil || having != nil || len(l.aggregates) > 0 || len(l.groupings) > 0 {
		node = b.aggregate(node, grouping, list, having)
	}
	node = b.applyWindows(node)
	if l.onlyExists && l.hasPlainRows(s) {
		// PostgreSQL drops the select list, with its errors and its side effects.
		for i, t := range list.targets {
			if _, isColumn := t.expr.(*logical.Column); !isColumn && !isUntyped(t.expr) {
				list.targets[i].expr = logical.Null(t.expr.Type())
			}
		}
	}

	// What no key needs waits for the sort if it is volatile or returns a set, as in PostgreSQL.
	early := make([]bool, len(list.targets))
	for _, key := range order {
		early[key.target] = true
	}
	expandEarly := s.DistinctClause != nil || slices.ContainsFunc(order, func(key sortTarget) bool {
		return b.readsSetCall(list.targets[key.target].expr)
	})
	expandEarly = expandEarly || order == nil
	if expandEarly {
		node = b.expand(node, l.setCalls)
	}
	for i, t := range list.targets {
		early[i] = early[i] || expandEarly || !logical.IsVolatile(t.expr) && !b.readsSetCall(t.expr)
	}
	node = b.computeTargets(node, list, func(i int) bool { return early[i] })
	keys := list.sortKeys(order)
	if s.DistinctClause != nil {
		node = b.distinct(node, list, distinct, keys, s.DistinctClause[0].Node != nil)
	}
	if keys != nil {
		node = &logical.Sort{Input: node, Keys: keys}
	}
	node = b.computeTargets(b.expand(node, l.setCalls), list, func(i int) bool { return !early[i] })
	return relation{b.lockRows(b.limit(node, s, keys), s, list), list.columns()}
}

// hasPlainRows reports whether the select list has no say in whether a query yields a row.
func (l *level) hasPlainRows(s *pg.SelectStmt) bool {
	return len(l.aggregates)+len(l.windows)+len(l.setCalls) == 0 && s.HavingClause == nil && s.LimitOffset == nil && s.LockingClause == nil
}

// sortCombined applies ORDER BY and LIMIT to VALUES or a set operation.
func (b *binder) sortCombined(rel relation, s *pg.SelectStmt) relation {
	if s.LockingClause != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT or VALUES"))
	}
	var keys []logical.SortKey
	if s.SortClause != nil {
		b.level.namespace = []entry{{item: b.newItem("", rel.columns, nil)}}
		list := &targetList{visible: len(rel.columns)}
		for _, c := range rel.columns {
			list.targets = append(list.targets, target{column: c, expr: b.read(c)})
		}
		defer b.within(&clause{name: "ORDER BY"})()
		order := b.orderBy(list, s.SortClause)
		if s.Larg != nil && len(list.targets) > list.visible {
			panic(pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
				Detail("Only result column names can be used, not expressions or functions.").
				Hint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.").
				At(b.at(list.targets[list.visible].expr)))
		}
		node := b.computeTargets(rel.node, list, func(int) bool { return true })
		keys = list.sortKeys(order)
		rel.node = &logical.Sort{Input: node, Keys: keys}
	}
	rel.node = b.limit(rel.node, s, keys)
	return rel
}

// distinctKeys returns the targets that DISTINCT compares.
func (b *binder) distinctKeys(list *targetList, on []*pg.Node, order []sortTarget) (keys []int) {
	if on == nil {
		return nil
	}
	if on[0].Node == nil {
		if len(list.targets) > list.visible {
			panic(pgerr.New(pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").
				At(b.at(list.targets[list.visible].expr)))
		}
		for i := range list.targets {
			keys = append(keys, i)
		}
	} else {
		for _, n := range on {
			keys = append(keys, b.findTarget(list, n, "DISTINCT ON"))
		}
		leading := 0
		for leading < len(order) && slices.Contains(keys, order[leading].target) {
			leading++
		}
		for i, key := range keys {
			if leading < len(order) && !slices.ContainsFunc(order[:leading], func(s sortTarget) bool { return s.target == key }) {
				panic(pgerr.New(pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").
					At(parse.Location(on[i])))
			}
		}
	}
	for _, key := range keys {
		list.targets[key].expr = b.comparable(list.targets[key].expr, "equality")
	}
	return keys
}

// distinct keeps one row for each key: with DISTINCT ON, the first in the given order.
func (b *binder) distinct(input logical.Node, list *targetList, targets []int, order []logical.SortKey, on bool) logical.Node {
	var keys []logical.ColumnID
	for _, i := range targets {
		if id := list.targets[i].id; !slices.Contains(keys, id) {
			keys = append(keys, id)
		}
	}
	if !on {
		return &logical.Aggregate{Input: input, Keys: keys}
	}
	number := b.newColumn("", "row_number", types.Int8)
	return &logical.Filter{
		Input: &logical.Window{
			Input: input, PartitionBy: keys,
			OrderBy: slices.DeleteFunc(slices.Clone(order), func(k logical.SortKey) bool { return slices.Contains(keys, k.Column) }),
			Calls:   []logical.WindowCall{{Column: number, Fn: function.Builtin("row_number").Overload, Frame: logical.DefaultFrame}},
		},
		Conditions: []logical.Expr{&logical.Compare{Op: function.Equal, Left: b.columns.Ref(number), Right: logical.Int8(1)}},
	}
}

func (b *binder) limit(input logical.Node, s *pg.SelectStmt, order []logical.SortKey) logical.Node {
	if s.LimitCount == nil && s.LimitOffset == nil {
		return input
	}
	n := &logical.Limit{Input: input}
	if s.LimitOffset != nil {
		n.Offset = b.fixedValue(s.LimitOffset, types.Int8, "OFFSET")
	}
	if s.LimitCount != nil {
		n.Count = b.fixedValue(s.LimitCount, types.Int8, "LIMIT")
	}
	if s.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		if s.LimitCount.GetAConst().GetIsnull() {
			panic(pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause"))
		}
		for _, key := range order {
			n.Ties = append(n.Ties, key.Column)
		}
	}
	return n
}

// fixedValue binds an argument of a clause that is the same for all rows of this level.
func (b *binder) fixedValue(n *pg.Node, t types.T, construct string) logical.Expr {
	e := b.exprIn(&clause{name: construct}, n)
	if t.Def != nil {
		e = b.require(e, t, construct)
	}
	for id := range logical.Reads(e).All() {
		if b.owners[id] == b.level {
			panic(pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct).At(parse.Location(n)))
		}
	}
	return e
}
