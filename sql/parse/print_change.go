package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

func destination(n *pg.RangeVar) string { return words(relation(n), clause("AS", alias(n.Alias))) }

func returning(targets []*pg.Node) string { return clause("RETURNING", targetList(targets)) }

func insertStatement(n *pg.InsertStmt) string {
	source := "DEFAULT VALUES"
	if n.SelectStmt != nil {
		source = statement(n.SelectStmt)
	}
	return words(
		with(n.WithClause), "INSERT INTO", destination(n.Relation), insertedColumns(n.Cols, n.Override), source,
		onConflict(n.OnConflictClause), returning(n.ReturningList),
	)
}

func insertedColumns(columns []*pg.Node, override pg.OverridingKind) string {
	return words(parensIfAny(commaList(columns, assignedColumn)), when(override != pg.OverridingKind_OVERRIDING_NOT_SET, spelled(override, "")))
}

func assignedColumn(n *pg.Node) string {
	return Quote(n.GetResTarget().Name) + indirection(n.GetResTarget().Indirection)
}

func onConflict(n *pg.OnConflictClause) string {
	if n == nil {
		return ""
	}
	action := "DO NOTHING"
	if n.Action == pg.OnConflictAction_ONCONFLICT_UPDATE {
		action = words("DO UPDATE", setList(n.TargetList), clause("WHERE", expr(n.WhereClause)))
	}
	return words(
		"ON CONFLICT",
		clause("ON CONSTRAINT", optionalName(n.Infer.GetConname())),
		parensIfAny(commaList(n.Infer.GetIndexElems(), indexElement)),
		clause("WHERE", expr(n.Infer.GetWhereClause())),
		action,
	)
}

func indexElement(node *pg.Node) string {
	n := node.GetIndexElem()
	return words(
		optionalName(n.Name), parensIfAny(expr(n.Expr)),
		clause("COLLATE", dottedName(n.Collation)), dottedName(n.Opclass), ordering(n.Ordering, n.NullsOrdering),
	)
}

func setList(targets []*pg.Node) string {
	var assignments []string
	for len(targets) > 0 {
		value, count := targets[0].GetResTarget().Val, 1
		columns := assignedColumn(targets[0])
		// In SET (a, b) = row, each column's value holds the whole row.
		if several := value.GetMultiAssignRef(); several != nil {
			value, count = several.Source, int(several.Ncolumns)
			columns = parens(commaList(targets[:count], assignedColumn))
		}
		assignments = append(assignments, columns+" = "+expr(value))
		targets = targets[count:]
	}
	return "SET " + strings.Join(assignments, ", ")
}

func updateStatement(n *pg.UpdateStmt) string {
	return words(
		with(n.WithClause), "UPDATE", destination(n.Relation), setList(n.TargetList),
		clause("FROM", fromList(n.FromClause)), clause("WHERE", expr(n.WhereClause)), returning(n.ReturningList),
	)
}

func deleteStatement(n *pg.DeleteStmt) string {
	return words(
		with(n.WithClause), "DELETE FROM", destination(n.Relation),
		clause("USING", fromList(n.UsingClause)), clause("WHERE", expr(n.WhereClause)), returning(n.ReturningList),
	)
}

func mergeStatement(n *pg.MergeStmt) string {
	return words(
		with(n.WithClause), "MERGE INTO", destination(n.Relation), "USING", fromItem(n.SourceRelation), "ON", expr(n.JoinCondition),
		joined(n.MergeWhenClauses, " ", mergeWhen), returning(n.ReturningList),
	)
}

func mergeWhen(node *pg.Node) string {
	n := node.GetMergeWhenClause()
	var action string
	switch {
	case n.CommandType == pg.CmdType_CMD_NOTHING:
		action = "DO NOTHING"
	case n.CommandType == pg.CmdType_CMD_DELETE:
		action = "DELETE"
	case n.CommandType == pg.CmdType_CMD_UPDATE:
		action = "UPDATE " + setList(n.TargetList)
	case n.Values == nil:
		action = "INSERT DEFAULT VALUES"
	default:
		action = words("INSERT", insertedColumns(n.TargetList, n.Override), "VALUES", parens(exprList(n.Values)))
	}
	match := strings.TrimSuffix(spelled(n.MatchKind, "MERGE_"), " BY TARGET")
	return words(match, clause("AND", expr(n.Condition)), "THEN", action)
}
