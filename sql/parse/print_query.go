package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
)

func statement(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return query(n.SelectStmt)
	case *pg.Node_InsertStmt:
		return insertStatement(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return updateStatement(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return deleteStatement(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return mergeStatement(n.MergeStmt)
	}
	panic(errUnprintable(node))
}

func query(n *pg.SelectStmt) string {
	if n.IntoClause != nil {
		panic(errUnprintable(&pg.Node{Node: &pg.Node_IntoClause{IntoClause: n.IntoClause}}))
	}
	return words(with(n.WithClause), queryBody(n), orderBy(n.SortClause), limit(n), joined(n.LockingClause, " ", locking))
}

func queryBody(n *pg.SelectStmt) string {
	if n.Larg != nil {
		return words(setArm(n.Larg, n.Larg.Op == n.Op), spelled(n.Op, "SETOP_"), when(n.All, "ALL"), setArm(n.Rarg, false))
	}
	if n.ValuesLists != nil {
		return "VALUES " + commaList(n.ValuesLists, func(row *pg.Node) string { return parens(exprList(row.GetList().Items)) })
	}
	windows, qualify := Windows(n)
	return words(
		"SELECT",
		when(n.DistinctClause != nil, "DISTINCT"),
		clause("ON", parensIfAny(exprList(n.DistinctClause))),
		targetList(n.TargetList),
		clause("FROM", fromList(n.FromClause)),
		clause("WHERE", expr(n.WhereClause)),
		clause("GROUP BY", words(when(n.GroupDistinct, "DISTINCT"), commaList(n.GroupClause, groupingItem))),
		clause("HAVING", expr(n.HavingClause)),
		clause("WINDOW", commaList(windows, namedWindow)),
		clause("QUALIFY", expr(qualify)),
	)
}

// setArm prints a side of a set operation. One that continues a chain of the same operation needs no parentheses.
func setArm(n *pg.SelectStmt, continuesChain bool) string {
	hasClauses := n.WithClause != nil || n.SortClause != nil || n.LimitCount != nil || n.LimitOffset != nil || n.LockingClause != nil
	if hasClauses || n.Larg != nil && !continuesChain {
		return parens(query(n))
	}
	return query(n)
}

func targetList(targets []*pg.Node) string {
	return commaList(targets, func(n *pg.Node) string {
		target := n.GetResTarget()
		return words(expr(target.Val), clause("AS", optionalName(target.Name)))
	})
}

func namedWindow(n *pg.Node) string {
	return words(Quote(n.GetWindowDef().Name), "AS", window(n.GetWindowDef()))
}

func limit(n *pg.SelectStmt) string {
	offset := clause("OFFSET", expr(n.LimitOffset))
	if n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		return words(offset, "FETCH FIRST", parens(expr(n.LimitCount)), "ROWS WITH TIES")
	}
	return words(clause("LIMIT", expr(n.LimitCount)), offset)
}

var lockStrengths = map[pg.LockClauseStrength]string{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    "FOR KEY SHARE",
	pg.LockClauseStrength_LCS_FORSHARE:       "FOR SHARE",
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: "FOR NO KEY UPDATE",
	pg.LockClauseStrength_LCS_FORUPDATE:      "FOR UPDATE",
}

func locking(node *pg.Node) string {
	n := node.GetLockingClause()
	return words(
		lockStrengths[n.Strength],
		clause("OF", fromList(n.LockedRels)),
		when(n.WaitPolicy == pg.LockWaitPolicy_LockWaitError, "NOWAIT"),
		when(n.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip, "SKIP LOCKED"),
	)
}

func with(n *pg.WithClause) string {
	if n == nil {
		return ""
	}
	return words("WITH", when(n.Recursive, "RECURSIVE"), commaList(n.Ctes, commonTable))
}

func commonTable(node *pg.Node) string {
	n := node.GetCommonTableExpr()
	text := words(
		Quote(n.Ctename)+parensIfAny(nameList(n.Aliascolnames)),
		"AS",
		when(n.Ctematerialized == pg.CTEMaterialize_CTEMaterializeAlways, "MATERIALIZED"),
		when(n.Ctematerialized == pg.CTEMaterialize_CTEMaterializeNever, "NOT MATERIALIZED"),
		parens(statement(n.Ctequery)),
	)
	if search := n.SearchClause; search != nil {
		order := "DEPTH"
		if search.SearchBreadthFirst {
			order = "BREADTH"
		}
		text = words(text, "SEARCH", order, "FIRST BY", nameList(search.SearchColList), "SET", Quote(search.SearchSeqColumn))
	}
	if cycle := n.CycleClause; cycle != nil {
		text = words(text, "CYCLE", nameList(cycle.CycleColList), "SET", Quote(cycle.CycleMarkColumn),
			"TO", cycleMark(cycle.CycleMarkValue), "DEFAULT", cycleMark(cycle.CycleMarkDefault), "USING", Quote(cycle.CyclePathColumn))
	}
	return text
}

// cycleMark prints a constant where the grammar takes a type only before it.
func cycleMark(n *pg.Node) string {
	typed := n.GetTypeCast()
	if typed == nil {
		return expr(n)
	}
	return words(dottedName(typed.TypeName.Names)+parensIfAny(exprList(typed.TypeName.Typmods)), expr(typed.Arg))
}

func fromList(items []*pg.Node) string { return commaList(items, fromItem) }

func fromItem(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		return words(relation(n.RangeVar), alias(n.RangeVar.Alias))
	case *pg.Node_RangeSubselect:
		return words(when(n.RangeSubselect.Lateral, "LATERAL"), parens(statement(n.RangeSubselect.Subquery)), alias(n.RangeSubselect.Alias))
	case *pg.Node_RangeFunction:
		return functionItem(n.RangeFunction)
	case *pg.Node_RangeTableSample:
		sample := n.RangeTableSample
		method := dottedName(sample.Method) + parens(exprList(sample.Args))
		return words(fromItem(sample.Relation), "TABLESAMPLE", method, clause("REPEATABLE", parensIfAny(expr(sample.Repeatable))))
	case *pg.Node_JoinExpr:
		if n.JoinExpr.Alias != nil {
			return words(parens(join(n.JoinExpr)), alias(n.JoinExpr.Alias))
		}
		return join(n.JoinExpr)
	case *pg.Node_RangeTableFunc:
		return xmlTable(n.RangeTableFunc)
	case *pg.Node_JsonTable:
		return jsonTable(n.JsonTable)
	}
	panic(errUnprintable(node))
}

func relation(n *pg.RangeVar) string {
	name := Quote(n.Relname)
	for _, qualifier := range []string{n.Schemaname, n.Catalogname} {
		if qualifier != "" {
			name = Quote(qualifier) + "." + name
		}
	}
	return words(when(!n.Inh, "ONLY"), name)
}

func alias(n *pg.Alias) string {
	return optionalName(n.GetAliasname()) + parensIfAny(nameList(n.GetColnames()))
}

func join(n *pg.JoinExpr) string {
	kind := spelled(n.Jointype, "JOIN_")
	if n.Jointype == pg.JoinType_JOIN_INNER {
		kind = when(!n.IsNatural && n.Quals == nil && n.UsingClause == nil, "CROSS")
	}
	right := fromItem(n.Rarg)
	if inner := n.Rarg.GetJoinExpr(); inner != nil && inner.Alias == nil {
		right = parens(right)
	}
	return words(
		fromItem(n.Larg), when(n.IsNatural, "NATURAL"), when(IsAsOf(n), "ASOF"), kind, "JOIN", right,
		clause("ON", expr(n.Quals)),
		clause("USING", parensIfAny(nameList(n.UsingClause))),
		clause("AS", alias(n.JoinUsingAlias)),
	)
}

func functionItem(n *pg.RangeFunction) string {
	calls := commaList(n.Functions, func(item *pg.Node) string {
		callAndColumns := item.GetList().Items
		return words(tableFunction(callAndColumns[0]), clause("AS", columnDefinitions(callAndColumns[1].GetList().GetItems())))
	})
	if n.IsRowsfrom {
		calls = "ROWS FROM " + parens(calls)
	}
	name := alias(n.Alias)
	if n.Coldeflist != nil {
		name = words("AS", name, columnDefinitions(n.Coldeflist))
	}
	return words(when(n.Lateral, "LATERAL"), calls, when(n.Ordinality, "WITH ORDINALITY"), name)
}

// tableFunction prints a call in FROM, where a cast must look like one too.
func tableFunction(n *pg.Node) string {
	if typed := n.GetTypeCast(); typed != nil {
		return "CAST" + parens(words(expr(typed.Arg), "AS", typeName(typed.TypeName)))
	}
	return expr(n)
}

func columnDefinitions(columns []*pg.Node) string {
	return parensIfAny(commaList(columns, func(n *pg.Node) string {
		column := n.GetColumnDef()
		return words(Quote(column.Colname), typeName(column.TypeName), clause("COLLATE", dottedName(column.CollClause.GetCollname())))
	}))
}
