package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Merge binds MERGE as a join of source and target, from whose rows a CASE picks each
// one's WHEN clause. So
//
//	MERGE INTO t USING s ON t.k = s.k
//	WHEN MATCHED THEN UPDATE SET v = s.v
//	WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v)
//
// becomes a Modify over
//
//	s LEFT JOIN t ON t.k = s.k
//	when   := CASE WHEN t's row is there THEN 0 WHEN it is not THEN 1 END
//	WHERE when IS NOT NULL
//	k      := CASE when WHEN 0 THEN t.k WHEN 1 THEN s.k END, and so for v
//	action := CASE when WHEN 0 THEN update WHEN 1 THEN insert END
func (b *Binder) Merge(s *pg.MergeStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	b.queries.With(s.WithClause)

	m := b.joinSourceToTarget(s)
	for _, when := range s.MergeWhenClauses {
		m.addWhen(when.GetMergeWhenClause())
	}
	n := m.modifyNode()

	b.Level.Namespace = m.both
	b.MergeAction = m.byArm(types.Text, func(arm mergeArm) logical.Expr { return build.Text(actionNames[arm.command]) })
	defer func() { b.MergeAction = nil }()
	return b.returning(n, m.destination, &s.ReturningList)
}

var actionNames = map[logical.Command]string{logical.Insert: "INSERT", logical.Update: "UPDATE", logical.Delete: "DELETE"}

// merge is a MERGE that is being bound.
type merge struct {
	*Binder
	destination *destination
	rowID       logical.ColumnID
	// source, target and both are what the three kinds of WHEN clause can name.
	source, target, both []scope.Entry
	// noSource and noTarget hold where the join has padded that side.
	noSource, noTarget logical.Expr

	// choice computes chosen: the number of the row's WHEN clause, or NULL if nothing is to be done.
	choice *logical.Case
	chosen logical.ColumnID
	// shared is above the rows that have a clause, and computes the subqueries that set several columns.
	shared *scope.Projection
	arms   []mergeArm
	// exhausted are the kinds that have had a clause without a condition.
	exhausted []pg.MergeMatchKind
}

// mergeArm is a WHEN clause that changes the table.
type mergeArm struct {
	taken   logical.Expr
	command logical.Command
	values  []logical.Expr // nil for a Delete
}

var actionEvents = map[pg.CmdType]catalog.Event{
	pg.CmdType_CMD_INSERT: catalog.OnInsert, pg.CmdType_CMD_UPDATE: catalog.OnUpdate, pg.CmdType_CMD_DELETE: catalog.OnDelete,
}

func mergeEvents(clauses []*pg.Node) (events catalog.Event) {
	for _, when := range clauses {
		events |= actionEvents[when.GetMergeWhenClause().CommandType]
	}
	return events
}

func (b *Binder) joinSourceToTarget(s *pg.MergeStmt) *merge {
	d := b.openDestination(s.Relation, scope.Write, mergeEvents(s.MergeWhenClauses))
	m := &merge{Binder: b, destination: d, rowID: d.rowID(), target: []scope.Entry{{Item: d.item}}}
	var sourceRows logical.Node
	sourceRows, m.source = b.queries.FromItem(s.SourceRelation)
	scope.CheckConflicts(m.source, m.target)
	m.both = slices.Concat(m.source, m.target)
	b.Level.Namespace = m.both

	// Any of the source's own columns may be NULL, so it gets one that only padding makes so.
	marked := b.Projection(sourceRows)
	m.noSource = &logical.IsNull{Arg: b.Columns.Ref(marked.Add("", logical.True))}
	m.noTarget = &logical.IsNull{Arg: b.Columns.Ref(m.rowID)}
	on := b.condition(scope.JoinClause, s.JoinCondition, "JOIN/ON")
	join := &logical.Join{Left: marked.Node(), Right: d.rows(), On: build.Conjuncts(on)}
	shapeMergeJoin(join, s.MergeWhenClauses)

	m.chosen = b.NewColumn("", "when", types.Int4)
	m.choice = &logical.Case{Else: logical.Null(types.Int4), T: types.Int4}
	choose := &logical.Compute{Input: join}
	choose.Add(m.chosen, m.choice)
	hasClause := &logical.IsNull{Arg: b.Columns.Ref(m.chosen), Negated: true}
	m.shared = b.Projection(&logical.Filter{Input: choose, Conditions: []logical.Expr{hasClause}})
	return m
}

// rowsOf returns the test for the joined rows that a kind of clause is about, and what it can name.
func (m *merge) rowsOf(kind pg.MergeMatchKind) (test logical.Expr, namespace []scope.Entry) {
	switch kind {
	case pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET:
		return m.noTarget, m.source
	case pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE:
		return m.noSource, m.target
	}
	return build.And(build.Not(m.noSource), build.Not(m.noTarget)), m.both
}

func (m *merge) addWhen(when *pg.MergeWhenClause) {
	if slices.Contains(m.exhausted, when.MatchKind) {
		panic(pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
	}
	test, namespace := m.rowsOf(when.MatchKind)
	m.Level.Namespace = namespace
	if when.Condition == nil {
		m.exhausted = append(m.exhausted, when.MatchKind)
	} else {
		// Unlike AND, a CASE keeps the condition from rows of another kind, on which it could fail.
		test = build.If(test, m.condition(mergeWhenClause, when.Condition, "WHEN"), logical.False)
	}

	number := logical.Null(types.Int4)
	if when.CommandType != pg.CmdType_CMD_NOTHING {
		number = build.Int4(int64(len(m.choice.When)))
		taken := &logical.Compare{Op: function.Equal, Left: m.Columns.Ref(m.chosen), Right: number}
		m.arms = append(m.arms, m.bindArm(when, taken))
	}
	m.choice.When = append(m.choice.When, test)
	m.choice.Then = append(m.choice.Then, number)
}

func (m *merge) bindArm(when *pg.MergeWhenClause, taken logical.Expr) mergeArm {
	d := m.destination
	switch when.CommandType {
	case pg.CmdType_CMD_INSERT:
		defer m.Within(scope.ValuesClause)()
		row := m.valuesOrDefaults(when.Values)
		values := m.assignRow(m.newInsertion(d, when.TargetList, when.Override, row), row)
		return mergeArm{taken, logical.Insert, m.withDefaults(d.table, values)}
	case pg.CmdType_CMD_UPDATE:
		share := func(e logical.Expr) logical.Expr {
			return m.Columns.Ref(m.shared.Add("", build.Unless(build.Not(taken), e)))
		}
		return mergeArm{taken, logical.Update, m.setList(d, when.TargetList, share)}
	default:
		m.need(d, catalog.PrivDelete, nil)
		return mergeArm{taken: taken, command: logical.Delete}
	}
}

// modifyNode computes each row's new values and its action.
func (m *merge) modifyNode() *logical.Modify {
	table := m.destination.table
	n := &logical.Modify{Command: logical.Merge, Table: table, RowID: m.rowID}
	p := m.Projection(m.shared.Node())
	for i, c := range table.Columns {
		value := m.byArm(c.Type, func(arm mergeArm) logical.Expr {
			if arm.command == logical.Delete {
				return logical.Null(c.Type)
			}
			return arm.values[i]
		})
		n.Values = append(n.Values, p.Add(c.Name, value))
	}
	action := m.byArm(types.Int4, func(arm mergeArm) logical.Expr { return build.Int4(int64(arm.command)) })
	n.Action = p.Add("action", action)
	n.Input = p.Node()
	return n
}

// byArm returns the expression that has a value for each arm.
func (m *merge) byArm(t types.T, value func(mergeArm) logical.Expr) logical.Expr {
	if len(m.arms) == 0 {
		return logical.Null(t)
	}
	e := &logical.Case{Else: logical.Null(t), T: t}
	for _, arm := range m.arms {
		e.When = append(e.When, arm.taken)
		e.Then = append(e.Then, value(arm))
	}
	return e
}

// shapeMergeJoin makes the join of source and target keep the unmatched rows that a clause asks about.
func shapeMergeJoin(join *logical.Join, clauses []*pg.Node) {
	has := func(kind pg.MergeMatchKind) bool {
		return slices.ContainsFunc(clauses, func(n *pg.Node) bool { return n.GetMergeWhenClause().MatchKind == kind })
	}
	byTarget := has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET)
	bySource := has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE)
	switch {
	case byTarget && bySource:
		join.Kind = logical.FullJoin
	case byTarget:
		join.Kind = logical.LeftJoin
	case bySource:
		join.Kind = logical.LeftJoin
		join.Left, join.Right = join.Right, join.Left
	}
}
