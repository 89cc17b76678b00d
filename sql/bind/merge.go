package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var mergeWhenClause = &clause{name: "MERGE WHEN conditions"}

// mergeArm is a WHEN clause that changes the table.
type mergeArm struct {
	taken   logical.Expr
	command logical.Command
	values  []logical.Expr // nil for a Delete
}

// merge binds MERGE as an outer join, from whose rows a CASE picks each one's WHEN clause.
func (b *binder) merge(s *pg.MergeStmt) relation {
	l := b.enter()
	defer b.leave()
	b.with(s.WithClause)
	d := b.openDestination(s.Relation, Write)
	table := d.table
	n := &logical.Modify{Command: logical.Merge, Table: table, RowID: d.rowID()}
	sourceNode, source := b.fromItem(s.SourceRelation)
	target := []entry{{item: d.item}}
	checkConflicts(source, target)
	both := slices.Concat(source, target)
	l.namespace = both

	marked := b.projection(sourceNode)
	noSource := &logical.IsNull{Arg: b.columns.Ref(marked.add("", logical.True))}
	noTarget := &logical.IsNull{Arg: b.columns.Ref(n.RowID)}
	join := &logical.Join{Left: marked.node(), Right: d.rows(), On: conjuncts(b.boolean(b.exprIn(joinClause, s.JoinCondition), "JOIN/ON"))}
	shapeMergeJoin(join, s.MergeWhenClauses)
	kinds := map[pg.MergeMatchKind]struct {
		test      logical.Expr
		namespace []entry
	}{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               {and(not(noSource), not(noTarget)), both},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: {noTarget, source},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: {noSource, target},
	}

	chosen := b.newColumn("", "when", types.Int4)
	choice := &logical.Case{Else: logical.Null(types.Int4), T: types.Int4}
	filtered := &logical.Filter{
		Input:      &logical.Compute{Input: join, Columns: []logical.ColumnID{chosen}, Exprs: []logical.Expr{choice}},
		Conditions: []logical.Expr{&logical.IsNull{Arg: b.columns.Ref(chosen), Negated: true}},
	}
	shared := b.projection(filtered)
	var arms []mergeArm
	var exhausted []pg.MergeMatchKind
	for i, node := range s.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		if slices.Contains(exhausted, when.MatchKind) {
			panic(pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause"))
		}
		test, number := kinds[when.MatchKind].test, logical.Expr(int4(int64(i)))
		l.namespace = kinds[when.MatchKind].namespace
		if when.Condition == nil {
			exhausted = append(exhausted, when.MatchKind)
		} else {
			test = &logical.Case{When: []logical.Expr{test}, Then: []logical.Expr{b.boolean(b.exprIn(mergeWhenClause, when.Condition), "WHEN")}, Else: logical.False, T: types.Bool}
		}
		if when.CommandType == pg.CmdType_CMD_NOTHING {
			number = logical.Null(types.Int4)
		} else {
			arms = append(arms, b.mergeArm(d, when, &logical.Compare{Op: function.Equal, Left: b.columns.Ref(chosen), Right: number}, shared))
		}
		choice.When, choice.Then = append(choice.When, test), append(choice.Then, number)
	}

	p := b.projection(shared.node())
	for i := range table.Columns {
		n.Values = append(n.Values, p.add(table.Columns[i].Name, byArm(arms, table.Columns[i].Type, func(arm mergeArm) logical.Expr {
			if arm.values == nil {
				return logical.Null(table.Columns[i].Type)
			}
			return arm.values[i]
		})))
	}
	n.Action = p.add("action", byArm(arms, types.Int4, func(arm mergeArm) logical.Expr { return int4(int64(arm.command)) }))
	n.Input, l.namespace = p.node(), both
	b.mergeAction = byArm(arms, types.Text, func(arm mergeArm) logical.Expr {
		return text([...]string{logical.Insert: "INSERT", logical.Update: "UPDATE", logical.Delete: "DELETE"}[arm.command])
	})
	defer func() { b.mergeAction = nil }()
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

func (b *binder) mergeArm(d *destination, when *pg.MergeWhenClause, taken logical.Expr, shared *projection) mergeArm {
	switch when.CommandType {
	case pg.CmdType_CMD_INSERT:
		defer b.within(valuesClause)()
		row := b.valuesOrDefaults(when.Values)
		return mergeArm{taken, logical.Insert, b.withDefaults(d.table, b.assignRow(b.newInsertion(d, when.TargetList, when.Override, row), row))}
	case pg.CmdType_CMD_UPDATE:
		return mergeArm{taken, logical.Update, b.setList(d, when.TargetList, func(e logical.Expr) logical.Expr {
			return b.columns.Ref(shared.add("", unless(not(taken), e)))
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

func (b *binder) mergeActionCall(n *pg.MergeSupportFunc) logical.Expr {
	if b.mergeAction == nil {
		panic(pgerr.New(pgerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command").At(n.Location))
	}
	return b.mergeAction
}
