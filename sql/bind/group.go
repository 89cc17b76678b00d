package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// grouping is a bound GROUP BY.
type grouping struct {
	keys []logical.Expr
	// sets lists positions in keys. A plain GROUP BY has one set.
	sets [][]int
	// inputs and outputs hold each key below and above the aggregation.
	inputs, outputs []logical.ColumnID
	// items is set for grouping sets, where equal items of the select list are different keys.
	// It has the position in keys of each item that GROUP BY has named.
	items map[int]int
}

func (b *binder) groupBy(list *targetList, s *pg.SelectStmt) *grouping {
	defer b.Within(scope.GroupClause)()
	g := &grouping{sets: [][]int{nil}}
	if slices.ContainsFunc(s.GroupClause, func(n *pg.Node) bool { return n.GetGroupingSet() != nil }) {
		g.items = map[int]int{}
	}
	items := s.GroupClause
	if parse.GroupsByAll(s) {
		items = b.positionsOfKeys(list)
	}
	for _, n := range items {
		g.sets = crossSets(g.sets, b.groupingSets(g, list, n))
	}
	var kept [][]int
	for _, set := range g.sets {
		slices.Sort(set)
		set = slices.Compact(set)
		if !s.GroupDistinct || !slices.ContainsFunc(kept, func(other []int) bool { return slices.Equal(other, set) }) {
			kept = append(kept, set)
		}
	}
	g.sets = kept
	return g
}

// positionsOfKeys returns what GROUP BY ALL stands for: the items of the select list that vary from row to row, and hold no aggregate or window.
func (b *binder) positionsOfKeys(list *targetList) (positions []*pg.Node) {
	for i, t := range list.targets[:list.visible] {
		reads := logical.Reads(t.Expr)
		readsGrouping := slices.ContainsFunc(b.Level.Groupings, func(call *scope.GroupingCall) bool { return reads.Has(call.Column) })
		if slices.ContainsFunc(reads.List(), b.isInput) && !readsGrouping && !b.ReadsAggregate(t.Expr) && !b.ReadsWindow(t.Expr) || b.expandsInput(t.Expr) {
			positions = append(positions, pg.MakeAConstIntNode(int64(i+1), syntax.Nowhere))
		}
	}
	return positions
}

// expandsInput reports whether e holds set-returning calls, none of which needs an aggregate or a window.
func (b *binder) expandsInput(e logical.Expr) bool {
	calls := b.SetCallsFor([]logical.Expr{e})
	late := func(e logical.Expr) bool { return b.ReadsAggregate(e) || b.ReadsWindow(e) }
	return calls != nil && !late(e) && !slices.ContainsFunc(calls, func(call *scope.SetCall) bool { return late(call.Call) })
}

// groupKeys binds an expression, or a list of them in parentheses.
func (b *binder) groupKeys(g *grouping, list *targetList, n *pg.Node) (positions []int) {
	if row := n.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, arg := range row.Args {
			positions = append(positions, b.groupKeys(g, list, arg)...)
		}
		return positions
	}
	before := len(list.targets)
	i := b.findTarget(list, n, scope.GroupClause.Name)
	key := b.coerce.Comparable(list.targets[i].Expr, "equality")
	list.targets[i].Expr = key
	list.targets = list.targets[:before]
	if b.ReadsAggregate(key) {
		panic(pgerr.New(pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(b.LocationOf(key)))
	}
	if b.ReadsWindow(key) {
		panic(pgerr.New(pgerr.WindowingError, "window functions are not allowed in GROUP BY").At(b.LocationOf(key)))
	}
	if g.items == nil || i >= before {
		return []int{g.findOrAdd(key)}
	}
	if _, named := g.items[i]; !named {
		g.items[i] = g.add(key)
	}
	return []int{g.items[i]}
}

func (g *grouping) add(key logical.Expr) int {
	g.keys = append(g.keys, key)
	return len(g.keys) - 1
}

func (g *grouping) findOrAdd(key logical.Expr) int {
	if position := g.find(key); position >= 0 {
		return position
	}
	return g.add(key)
}

func (g *grouping) find(e logical.Expr) int {
	return slices.IndexFunc(g.keys, func(key logical.Expr) bool { return logical.Same(key, e) })
}

// aggregate groups the input, and makes all that is evaluated later read the groups.
//
// The select list and HAVING were bound over the input's columns, with a pending column for
// each aggregate. Now each part of them that equals a key is replaced by that key's column. In
//
//	SELECT (a + b) * 2, sum(c) FROM t GROUP BY a + b
//
// a + b becomes a column k beneath the Aggregate, and the first target k * 2. A column of
// the input that is left over is an error, unless a grouped primary key determines it.
func (b *binder) aggregate(input logical.Node, g *grouping, list *targetList, having logical.Expr) logical.Node {
	p := b.Projection(b.Expand(input, b.SetCallsFor(g.keys)))
	for _, key := range g.keys {
		b.addKey(g, p.Add("", key))
	}
	b.regroupTargets(g, list)
	if having != nil {
		having = b.regroup(g, having)
	}
	b.regroupPendingCalls(g)
	calls := b.aggregateCalls(g, p)

	var node logical.Node = &logical.Aggregate{Input: p.Node(), Keys: g.inputs, Calls: calls}
	var setIndex logical.ColumnID
	if len(g.sets) > 1 {
		setIndex = b.NewColumn("", "grouping_set", types.Int8)
		node = &logical.GroupingSets{Input: p.Node(), Keys: g.inputs, Columns: g.outputs, Sets: g.sets, SetIndex: setIndex, Calls: calls}
	}
	if len(b.Level.Groupings) > 0 {
		compute := &logical.Compute{Input: node}
		for _, call := range b.Level.Groupings {
			compute.Add(call.Column, b.groupingValue(g, call, setIndex))
		}
		node = compute
	}
	if having != nil {
		node = &logical.Filter{Input: node, Conditions: build.Conjuncts(having)}
	}
	return node
}

func (b *binder) regroupTargets(g *grouping, list *targetList) {
	if list.qualify != nil {
		list.qualify = b.regroup(g, list.qualify)
	}
	for i := range list.targets {
		t := &list.targets[i]
		if position, named := g.items[i]; named {
			t.Expr = b.Columns.Ref(g.outputs[position])
		} else {
			t.Expr = b.regroup(g, t.Expr)
		}
	}
}

// regroupPendingCalls does the arguments of the window and set-returning calls that run after the grouping.
func (b *binder) regroupPendingCalls(g *grouping) {
	for _, w := range b.Level.Windows {
		w.Visit(func(e *logical.Expr) { *e = b.regroup(g, *e) })
	}
	for _, call := range b.Level.SetCalls {
		if !call.Expanded {
			call.Call = logical.MapOperands(call.Call, func(arg logical.Expr) logical.Expr { return b.regroup(g, arg) })
		}
	}
}

// aggregateCalls completes the level's aggregates, whose sort keys p computes.
func (b *binder) aggregateCalls(g *grouping, p *scope.Projection) []logical.AggregateCall {
	l := b.Level
	for _, direct := range l.Hypothetical {
		b.directArgument(g, direct)
	}
	calls := make([]logical.AggregateCall, len(l.Aggregates))
	for i, call := range l.Aggregates {
		for j, direct := range call.Args[:call.Direct] {
			call.Args[j] = b.directArgument(g, direct)
		}
		if call.Filter != nil && l.Hypothetical != nil {
			call.Filter = b.regroupHypothetical(g, call.Filter)
		}
		calls[i] = b.finishAggregate(call, p)
	}
	return calls
}

// addKey groups by a column. Under grouping sets it has another id above, where it may be NULL.
func (b *binder) addKey(g *grouping, input logical.ColumnID) {
	output := input
	if len(g.sets) > 1 {
		output = b.Columns.Like(input)
		b.Owners[output] = b.Level
		b.Level.Pending.Add(output)
	}
	g.inputs = append(g.inputs, input)
	g.outputs = append(g.outputs, output)
}

// directArgument checks an argument before WITHIN GROUP, which is one value for
// a group. Under grouping sets it reads the keys as each set has them.
func (b *binder) directArgument(g *grouping, e logical.Expr) logical.Expr {
	if logical.HasSubquery(e) {
		return e
	}
	grouped := b.regroup(g, e) // which fails if e is not one value for a group
	if len(g.sets) > 1 {
		return grouped
	}
	return e
}

// regroupHypothetical finds the direct arguments within the filter that hypotheticalCall has made of them.
func (b *binder) regroupHypothetical(g *grouping, e logical.Expr) logical.Expr {
	source := b.Sources[e]
	if source != nil && slices.ContainsFunc(b.Level.Hypothetical, func(direct logical.Expr) bool { return b.Sources[direct] == source }) {
		return b.directArgument(g, e)
	}
	return logical.MapOperands(e, func(operand logical.Expr) logical.Expr { return b.regroupHypothetical(g, operand) })
}

// regroup returns e over the aggregation's output, and fails if it needs more.
func (b *binder) regroup(g *grouping, e logical.Expr) logical.Expr {
	position := slices.Index(g.keys, e)
	// A constant that only equals a key keeps its value in the sets that leave the key out.
	if _, constant := e.(*logical.Const); position < 0 && !constant {
		position = g.find(e)
	}
	if position >= 0 {
		return b.Columns.Ref(g.outputs[position])
	}
	switch e := e.(type) {
	case *logical.Column:
		if !b.isInput(e.ID) {
			return e
		}
		if output := b.groupedColumn(g, e.ID); output != 0 {
			return b.Columns.Ref(output)
		}
		panic(pgerr.New(pgerr.GroupingError, `column "%s" must appear in the GROUP BY clause or be used in an aggregate function`,
			b.describe(e.ID)).At(b.LocationOf(e)))
	case *logical.Subquery:
		for id := range logical.Free(e.Plan).All() {
			if !b.isInput(id) {
				continue
			}
			output := b.groupedColumn(g, id)
			if output == 0 {
				panic(pgerr.New(pgerr.GroupingError, `subquery uses ungrouped column "%s" from outer query`, b.describe(id)).
					At(b.firstRead(e.Plan, id)))
			}
			if output != id {
				b.renameColumn(e.Plan, id, output)
			}
		}
	}
	return logical.MapOperands(e, func(operand logical.Expr) logical.Expr { return b.regroup(g, operand) })
}

// isInput reports whether a column comes from the current level's FROM.
func (b *binder) isInput(id logical.ColumnID) bool {
	return b.Owners[id] == b.Level && !b.Level.Pending.Has(id)
}

// groupedColumn returns an input column's id above the aggregation, or zero. A
// column that the grouped primary key determines becomes a key itself.
func (b *binder) groupedColumn(g *grouping, id logical.ColumnID) logical.ColumnID {
	if at := slices.Index(g.inputs, id); at >= 0 {
		return g.outputs[at]
	}
	for _, it := range b.Level.Items {
		if it.Scan == nil || !slices.Contains(it.Scan.Columns, id) {
			continue
		}
		for _, key := range catalog.Dependents[*catalog.Constraint](b.Env.Scope().Catalog, it.Scan.Table.OID) {
			if key.Type != catalog.PrimaryKey || key.Table != it.Scan.Table.OID || key.Deferrable || !g.alwaysGroups(it.Scan, key.Columns) {
				continue
			}
			b.Names.DependOn(key.OID, 0)
			for i := range g.sets {
				g.sets[i] = append(g.sets[i], len(g.inputs))
			}
			b.addKey(g, id)
			return g.outputs[len(g.outputs)-1]
		}
	}
	return 0
}

// alwaysGroups reports whether every set has the given columns of a scan among its keys.
func (g *grouping) alwaysGroups(scan *logical.Scan, stored []catalog.ColumnID) bool {
	for _, c := range stored {
		position := slices.Index(g.inputs, scan.Columns[slices.Index(scan.Stored, c)])
		if slices.ContainsFunc(g.sets, func(set []int) bool { return !slices.Contains(set, position) }) {
			return false
		}
	}
	return true
}

// describe names an input column as the query does.
func (b *binder) describe(id logical.ColumnID) string {
	for _, it := range b.Level.Items {
		for _, c := range it.Columns {
			if c.ID == id && it.Name != "" {
				return it.Name + "." + c.Name
			}
		}
	}
	info := b.Columns.Info(id)
	return info.Qualifier + "." + info.Name
}

// visitExprs shows f the expressions of a tree, of its subqueries and of the CTEs that it reads.
func visitExprs(root logical.Node, f func(*logical.Expr)) {
	var seen []*logical.CTE
	var visit func(logical.Node)
	visit = func(n logical.Node) {
		n.Visit(logical.Visitor{Expr: f})
		if scan, ok := n.(*logical.CTEScan); ok && !slices.Contains(seen, scan.CTE) {
			seen = append(seen, scan.CTE)
			logical.Walk(scan.CTE.Plan, visit)
		}
	}
	logical.Walk(root, visit)
}

func (b *binder) renameColumn(root logical.Node, from, to logical.ColumnID) {
	visitExprs(root, func(e *logical.Expr) {
		*e = logical.Rewrite(*e, func(e logical.Expr) logical.Expr {
			if c, ok := e.(*logical.Column); ok && c.ID == from {
				return b.Columns.Ref(to)
			}
			return e
		})
	})
}

// firstRead returns where a tree names a column.
func (b *binder) firstRead(root logical.Node, id logical.ColumnID) int32 {
	var source *pg.Node
	visitExprs(root, func(e *logical.Expr) {
		logical.Contains(*e, func(e logical.Expr) bool {
			if c, ok := e.(*logical.Column); ok && c.ID == id && source == nil {
				source = b.Sources[e]
			}
			return source != nil
		})
	})
	return parse.Location(source)
}
