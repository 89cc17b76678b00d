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

// mergeArm is a WHEN clause that changes the table.
type mergeArm struct {
	taken   logical.Expr
	command logical.Command
	values  []logical.Expr // nil for a Delete
}

// Merge binds MERGE as an outer join, from whose rows a CASE picks each one's WHEN clause.
func (b *Binder) Merge(s *pg.MergeStmt) scope.Relation {
	l := b.Enter()
	defer b.Leave()
	b.queries.With(s.WithClause)
	d := b.openDestination(s.Relation, scope.Write)
	table := d.table
	n := &logical.Modify{Command: logical.Merge, Table: table, RowID: d.rowID()}
	sourceNode, source := b.queries.FromItem(s.SourceRelation)
	target := []scope.Entry{{Item: d.item}}
	scope.CheckConflicts(source, target)
	both := slices.Concat(source, target)
	l.Namespace = both

	marked := b.Projection(sourceNode)
	noSource := &logical.IsNull{Arg: b.Columns.Ref(marked.Add("", logical.True))}
	noTarget := &logical.IsNull{Arg: b.Columns.Ref(n.RowID)}
	join := &logical.Join{Left: marked.Node(), Right: d.rows(), On: build.Conjuncts(b.coerce.Boolean(b.queries.ExprIn(scope.JoinClause, s.JoinCondition), "JOIN/ON"))}
	shapeMergeJoin(join, s.MergeWhenClauses)
	kinds := map[pg.MergeMatchKind]struct {
		test      logical.Expr
		namespace []scope.Entry
	}{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               {build.And(build.Not(noSource), build.Not(noTarget)), both},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: {noTarget, source},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: {noSource, target},
	}

	chosen := b.NewColumn("", "when", types.Int4)
	choice := &logical.Case{Else: logical.Null(types.Int4), T: types.Int4}
	filtered := &logical.Filter{
		Input:      &logical.Compute{Input: join, Columns: []logical.ColumnID{chosen}, Exprs: []logical.Expr{choice}},
		Conditions: []logical.Expr{&logical.IsNull{Arg: b.Columns.Ref(chosen), Negated: true}},
	}
	shared := b.Projection(filtered)
	var arms []mergeArm
	var exhausted []pg.MergeMatchKind
	for i, node := range s.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		if slices.Contains(exhausted, when.MatchKind) {
			panic(pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		test, number := kinds[when.MatchKind].test, logical.Expr(build.Int4(int64(i)))
		l.Namespace = kinds[when.MatchKind].namespace
		if when.Condition == nil {
			exhausted = append(exhausted, when.MatchKind)
		} else {
			test = &logical.Case{When: []logical.Expr{test}, Then: []logical.Expr{b.coerce.Boolean(b.queries.ExprIn(mergeWhenClause, when.Condition), "WHEN")}, Else: logical.False, T: types.Bool}
		}
		if when.CommandType == pg.CmdType_CMD_NOTHING {
			number = logical.Null(types.Int4)
		} else {
			arms = append(arms, b.mergeArm(d, when, &logical.Compare{Op: function.Equal, Left: b.Columns.Ref(chosen), Right: number}, shared))
		}
		choice.When, choice.Then = append(choice.When, test), append(choice.Then, number)
	}

	p := b.Projection(shared.Node())
	for i := range table.Columns {
		n.Values = append(n.Values, p.Add(table.Columns[i].Name, byArm(arms, table.Columns[i].Type, func(arm mergeArm) logical.Expr {
			if arm.values == nil {
				return logical.Null(table.Columns[i].Type)
			}
			return arm.values[i]
		})))
	}
	n.Action = p.Add("action", byArm(arms, types.Int4, func(arm mergeArm) logical.Expr { return build.Int4(int64(arm.command)) }))
	n.Input, l.Namespace = p.Node(), both
	b.MergeAction = byArm(arms, types.Text, func(arm mergeArm) logical.Expr {
		return build.Text([...]string{logical.Insert: "INSERT", logical.Update: "UPDATE", logical.Delete: "DELETE"}[arm.command])
	})
	defer func() { b.MergeAction = nil }()
	return b.returning(n, d, &s.ReturningList)
}

// shapeMergeJoin makes the join of source and target keep the unmatched rows that a clause asks about.
func shapeMergeJoin(join *logical.Join, clauses []*pg.Node) {
	has := func(kind pg.MergeMatchKind) bool {
		return slices.ContainsFunc(clauses, func(n *pg.Node) bool { return n.GetMergeWhenClause().MatchKind == kind })
	}
	switch byTarget, bySource := has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET), has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE); {
	case byTarget && bySource:
		join.Kind = logical.FullJoin
	case byTarget:
		join.Kind = logical.LeftJoin
	case bySource:
		join.Kind, join.Left, join.Right = logical.LeftJoin, join.Right, join.Left
	}
}

func (b *Binder) mergeArm(d *destination, when *pg.MergeWhenClause, taken logical.Expr, shared *scope.Projection) mergeArm {
	switch when.CommandType {
	case pg.CmdType_CMD_INSERT:
		defer b.Within(scope.ValuesClause)()
		row := b.valuesOrDefaults(when.Values)
		return mergeArm{taken, logical.Insert, b.withDefaults(d.table, b.assignRow(b.newInsertion(d, when.TargetList, when.Override, row), row))}
	case pg.CmdType_CMD_UPDATE:
		return mergeArm{taken, logical.Update, b.setList(d, when.TargetList, func(e logical.Expr) logical.Expr {
			return b.Columns.Ref(shared.Add("", build.Unless(build.Not(taken), e)))
		})}
	default:
		b.need(d, catalog.PrivDelete, nil)
		return mergeArm{taken: taken, command: logical.Delete}
	}
}

// byArm returns the expression that has a value for each arm.
func byArm(arms []mergeArm, t types.T, value func(mergeArm) logical.Expr) logical.Expr {
	if len(arms) == 0 {
		return logical.Null(t)
	}
	e := &logical.Case{Else: logical.Null(t), T: t}
	for _, arm := range arms {
		e.When, e.Then = append(e.When, arm.taken), append(e.Then, value(arm))
	}
	return e
}
