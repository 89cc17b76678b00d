package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Query binds a SELECT, VALUES or set operation as a level of its own. Its
// untyped literals stay open, for a set operation or an INSERT to type.
func (b *binder) Query(s *pg.SelectStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	return b.queryBody(s)
}

// derivedTable binds a subquery in FROM, or a view's query, and also returns its level.
func (b *binder) derivedTable(s *pg.SelectStmt) (scope.Relation, *scope.Level) {
	l := b.Enter()
	defer b.Leave()
	rel := b.coerce.Settle(b.queryBody(s))
	return b.withDistinctIDs(rel), l
}

func (b *binder) queryBody(s *pg.SelectStmt) scope.Relation {
	if s.IntoClause != nil {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT ... INTO is not allowed here").At(s.IntoClause.Rel.Location))
	}
	b.Level.Syntax = s
	b.With(s.WithClause)
	switch {
	case s.Larg != nil:
		return b.sortCombined(b.setOperation(s), s)
	case s.ValuesLists != nil:
		return b.sortCombined(b.values(s.ValuesLists), s)
	}
	rows := b.From(s.FromClause)
	rows = build.Filter(rows, b.Conditions(s.WhereClause))
	return b.selectFrom(rows, s)
}

// Conditions binds a WHERE clause, which may be nil.
func (b *binder) Conditions(where *pg.Node) []logical.Expr {
	if where == nil {
		return nil
	}
	return build.Conjuncts(b.coerce.Boolean(b.ExprIn(scope.WhereClause, where), "WHERE"))
}

// selectFrom binds all that follows WHERE. It first binds every clause, since any of them may
// add targets, aggregates or windows, and then stacks the nodes in SQL's order of evaluation:
// grouping, windows, QUALIFY, the select list, DISTINCT, the sort, row locks and the limit.
func (b *binder) selectFrom(node logical.Node, s *pg.SelectStmt) scope.Relation {
	l := b.Level
	windows, qualifyClause := parse.Windows(s)
	b.declareWindows(windows)
	defer b.Within(scope.SelectClause)()
	list := &targetList{targets: b.Targets(s.TargetList)}
	list.visible = len(list.targets)
	b.DeparseTargets(&s.TargetList, list.targets)
	var having logical.Expr
	if s.HavingClause != nil {
		having = b.coerce.Boolean(b.ExprIn(scope.HavingClause, s.HavingClause), "HAVING")
	}
	list.qualify = b.qualify(qualifyClause, list)
	order := b.orderBy(list, s.SortClause)
	grouping := b.groupBy(list, s)
	distinct := b.distinctKeys(list, s.DistinctClause, order)
	b.checkUnusedWindows()

	if s.GroupClause != nil || having != nil || len(l.Aggregates) > 0 || len(l.Groupings) > 0 {
		node = b.aggregate(node, grouping, list, having)
	}
	node = b.applyWindows(node)
	if list.qualify != nil {
		node = build.Filter(node, build.Conjuncts(list.qualify))
	}
	if l.OnlyExists && l.HasPlainRows(s) {
		list.discardValues()
	}

	early := make([]bool, len(list.targets))
	expandEarly := b.markEarlyTargets(early, list, order, s.DistinctClause != nil)
	if expandEarly {
		node = b.Expand(node, l.SetCalls)
	}
	node = b.computeTargets(node, list, func(i int) bool { return early[i] })
	keys := list.sortKeys(order)
	if s.DistinctClause != nil {
		isDistinctOn := s.DistinctClause[0].Node != nil
		node = b.distinct(node, list, distinct, keys, isDistinctOn)
	}
	if keys != nil {
		node = b.sort(node, keys)
	}
	node = b.Expand(node, l.SetCalls)
	node = b.computeTargets(node, list, func(i int) bool { return !early[i] })
	node = b.limit(node, s, keys)
	node = b.lockRows(node, s, list)
	return scope.Relation{Node: node, Columns: list.columns()}
}

// markEarlyTargets marks those that are computed beneath the sort, and reports whether the
// set-returning calls are. What no key needs waits if it is volatile or returns a set, as in
// PostgreSQL, so that SELECT nextval('s') ... ORDER BY x numbers the rows in their order.
func (b *binder) markEarlyTargets(early []bool, list *targetList, order []sortTarget, distinct bool) (expandEarly bool) {
	expandEarly = distinct || order == nil
	for _, key := range order {
		early[key.target] = true
		expandEarly = expandEarly || b.ReadsSetCall(list.targets[key.target].Expr)
	}
	for i, t := range list.targets {
		if expandEarly || !logical.IsVolatile(t.Expr) && !b.ReadsSetCall(t.Expr) {
			early[i] = true
		}
	}
	return expandEarly
}

// sortCombined applies ORDER BY and LIMIT to VALUES or a set operation.
func (b *binder) sortCombined(rel scope.Relation, s *pg.SelectStmt) scope.Relation {
	if s.LockingClause != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT or VALUES"))
	}
	var keys []logical.SortKey
	if s.SortClause != nil {
		b.Level.Namespace = []scope.Entry{{Item: b.NewItem("", rel.Columns, nil)}}
		list := &targetList{visible: len(rel.Columns)}
		for _, c := range rel.Columns {
			list.targets = append(list.targets, scope.Target{Column: c, Expr: b.Read(c)})
		}
		defer b.Within(&scope.Clause{Name: "ORDER BY"})()
		order := b.orderBy(list, s.SortClause)
		if s.Larg != nil && len(list.targets) > list.visible {
			panic(pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
				Detail("Only result column names can be used, not expressions or functions.").
				Hint("Add the expression/function to every SELECT, or move the UNION into a FROM clause.").
				At(b.LocationOf(list.targets[list.visible].Expr)))
		}
		node := b.computeTargets(rel.Node, list, func(int) bool { return true })
		keys = list.sortKeys(order)
		rel.Node = b.sort(node, keys)
	}
	rel.Node = b.limit(rel.Node, s, keys)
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
				At(b.LocationOf(list.targets[list.visible].Expr)))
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
		list.targets[key].Expr = b.coerce.Comparable(list.targets[key].Expr, "equality")
	}
	return keys
}

// distinct keeps one row for each key: with DISTINCT ON, the first in the given order.
func (b *binder) distinct(input logical.Node, list *targetList, targets []int, order []logical.SortKey, on bool) logical.Node {
	var keys []logical.ColumnID
	for _, i := range targets {
		if id := list.targets[i].ID; !slices.Contains(keys, id) {
			keys = append(keys, id)
		}
	}
	if !on {
		return &logical.Aggregate{Input: input, Keys: keys}
	}
	order = slices.DeleteFunc(slices.Clone(order), func(k logical.SortKey) bool { return slices.Contains(keys, k.Column) })
	input, order = b.inCollatedOrder(input, order)
	number := b.NewColumn("", "row_number", types.Int8)
	return &logical.Filter{
		Input: &logical.Window{
			Input: input, PartitionBy: keys,
			OrderBy: order,
			Calls:   []logical.WindowCall{{Column: number, Fn: function.Builtin("row_number").Overload, Frame: logical.DefaultFrame}},
		},
		Conditions: []logical.Expr{&logical.Compare{Op: function.Equal, Left: b.Columns.Ref(number), Right: logical.Int8(1)}},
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
	e := b.coerce.Require(b.ExprIn(&scope.Clause{Name: construct}, n), t, construct)
	for id := range logical.Reads(e).All() {
		if b.Owners[id] == b.Level {
			panic(pgerr.New(pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct).At(parse.Location(n)))
		}
	}
	return e
}
