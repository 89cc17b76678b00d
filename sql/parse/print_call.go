package parse

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

func call(n *pg.FuncCall) string {
	if text := callSyntax(n); text != "" {
		return text
	}
	args := make([]string, len(n.Args))
	for i, arg := range n.Args {
		args[i] = words(when(n.FuncVariadic && i == len(args)-1, "VARIADIC"), expr(arg))
	}
	order, withinGroup := orderBy(n.AggOrder), ""
	if n.AggWithinGroup {
		order, withinGroup = "", "WITHIN GROUP "+parens(order)
	}
	inside := words(when(n.AggDistinct, "DISTINCT"), when(n.AggStar, "*"), strings.Join(args, ", "), order)
	return words(dottedName(n.Funcname)+parens(inside), withinGroup, when(IgnoresNulls(n), "IGNORE NULLS"), filterAndOver(n.AggFilter, n.Over))
}

// syntaxName returns the built-in function that a call's special syntax stands for, or nothing.
func syntaxName(n *pg.FuncCall) string {
	return when(n.GetFuncformat() == pg.CoercionForm_COERCE_SQL_SYNTAX, builtinName(n.GetFuncname()))
}

var trimmedSides = map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

// callSyntax prints a call that was written with keywords, or returns nothing.
func callSyntax(n *pg.FuncCall) string {
	arg := func(i int) *pg.Node {
		if i < len(n.Args) {
			return n.Args[i]
		}
		return nil
	}
	normalForm := arg(1).GetAConst().GetSval().GetSval()
	switch name := syntaxName(n); name {
	case "extract":
		return "EXTRACT" + parens(words(extractedField(arg(0)), "FROM", expr(arg(1))))
	case "position":
		return "POSITION" + parens(words(operand(arg(1)), "IN", operand(arg(0))))
	case "substring":
		return "SUBSTRING" + parens(words(expr(arg(0)), "FROM", expr(arg(1)), clause("FOR", expr(arg(2)))))
	case "overlay":
		return "OVERLAY" + parens(words(expr(arg(0)), "PLACING", expr(arg(1)), "FROM", expr(arg(2)), clause("FOR", expr(arg(3)))))
	case "btrim", "ltrim", "rtrim":
		if len(n.Args) == 2 {
			return "TRIM" + parens(words(trimmedSides[name], expr(arg(1)), "FROM", expr(arg(0))))
		}
		return "TRIM" + parens(words(trimmedSides[name], "FROM", exprList(n.Args)))
	case "timezone":
		if len(n.Args) == 1 {
			return operand(arg(0)) + " AT LOCAL"
		}
		return words(operand(arg(1)), "AT TIME ZONE", operand(arg(0)))
	case "overlaps":
		return words(parens(exprList(n.Args[:2])), "OVERLAPS", parens(exprList(n.Args[2:])))
	case "normalize":
		return "NORMALIZE" + parens(expr(arg(0))+clause(",", normalForm))
	case "is_normalized":
		return words(operand(arg(0)), "IS", normalForm, "NORMALIZED")
	case "pg_collation_for":
		return "COLLATION FOR " + parens(expr(arg(0)))
	case "xmlexists":
		return "XMLEXISTS" + parens(xmlPassing(arg(0), arg(1)))
	case "system_user":
		return "SYSTEM_USER"
	}
	return ""
}

// extractedField prints the field of EXTRACT as a bare word where the grammar takes one.
func extractedField(n *pg.Node) string {
	switch field := n.GetAConst().GetSval().GetSval(); field {
	case "year", "month", "day", "hour", "minute", "second":
		return field
	default:
		if Quote(field) == field && Keywords()[field] == pg.KeywordKind_NO_KEYWORD {
			return field
		}
		return expr(n)
	}
}

// valueFunction prints CURRENT_DATE and its kin.
func valueFunction(n *pg.SQLValueFunction) string {
	name, hasPrecision := strings.CutSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N")
	return name + when(hasPrecision, fmt.Sprintf("(%d)", n.Typmod))
}

func filterAndOver(filter *pg.Node, over *pg.WindowDef) string {
	text := clause("FILTER", parensIfAny(clause("WHERE", expr(filter))))
	switch {
	case over == nil:
		return text
	case over.Name != "":
		return words(text, "OVER", Quote(over.Name))
	}
	return words(text, "OVER", window(over))
}

func window(n *pg.WindowDef) string {
	base := optionalName(n.Refname)
	if base != "" && Keywords()[base] != pg.KeywordKind_NO_KEYWORD { // such as rows, which would start a frame
		base = `"` + base + `"`
	}
	return parens(words(base, clause("PARTITION BY", exprList(n.PartitionClause)), orderBy(n.OrderClause), frame(n)))
}

// The bits of WindowDef.FrameOptions.
const (
	FrameGiven = 1 << iota
	FrameRange
	FrameRows
	FrameGroups
	FrameBetween
	FrameStartUnboundedPreceding
	FrameEndUnboundedPreceding
	FrameStartUnboundedFollowing
	FrameEndUnboundedFollowing
	FrameStartCurrentRow
	FrameEndCurrentRow
	FrameStartOffsetPreceding
	FrameEndOffsetPreceding
	FrameStartOffsetFollowing
	FrameEndOffsetFollowing
	FrameExcludeCurrentRow
	FrameExcludeGroup
	FrameExcludeTies
	frameIgnoresNulls
)

func frame(n *pg.WindowDef) string {
	if n.FrameOptions&FrameGiven == 0 {
		return ""
	}
	option := func(bit int32, keywords string) string { return when(n.FrameOptions&bit != 0, keywords) }
	start := words(
		frameOffset(n.StartOffset),
		option(FrameStartUnboundedPreceding, "UNBOUNDED PRECEDING"),
		option(FrameStartCurrentRow, "CURRENT ROW"),
		option(FrameStartOffsetPreceding, "PRECEDING"),
		option(FrameStartOffsetFollowing, "FOLLOWING"),
	)
	end := words(
		frameOffset(n.EndOffset),
		option(FrameEndUnboundedFollowing, "UNBOUNDED FOLLOWING"),
		option(FrameEndCurrentRow, "CURRENT ROW"),
		option(FrameEndOffsetPreceding, "PRECEDING"),
		option(FrameEndOffsetFollowing, "FOLLOWING"),
	)
	return words(
		option(FrameRange, "RANGE"),
		option(FrameRows, "ROWS"),
		option(FrameGroups, "GROUPS"),
		option(FrameBetween, "BETWEEN"),
		start,
		option(FrameBetween, "AND "+end),
		option(FrameExcludeCurrentRow, "EXCLUDE CURRENT ROW"),
		option(FrameExcludeGroup, "EXCLUDE GROUP"),
		option(FrameExcludeTies, "EXCLUDE TIES"),
	)
}

func frameOffset(n *pg.Node) string {
	if n.GetColumnRef() != nil { // which may be named unbounded
		return parens(expr(n))
	}
	return operand(n)
}

func orderBy(keys []*pg.Node) string {
	return clause("ORDER BY", commaList(keys, func(n *pg.Node) string {
		key := n.GetSortBy()
		if key.UseOp != nil {
			return words(expr(key.Node), "USING", operator(key.UseOp), ordering(pg.SortByDir_SORTBY_DEFAULT, key.SortbyNulls))
		}
		return words(expr(key.Node), ordering(key.SortbyDir, key.SortbyNulls))
	}))
}

func ordering(direction pg.SortByDir, nulls pg.SortByNulls) string {
	return words(
		when(direction != pg.SortByDir_SORTBY_DEFAULT, spelled(direction, "SORTBY_")),
		when(nulls != pg.SortByNulls_SORTBY_NULLS_DEFAULT, spelled(nulls, "SORTBY_")),
	)
}
