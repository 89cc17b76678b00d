package parse

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// IsOperation reports whether a node's text starts or ends with an operand,
// which an operator beside it could take.
func IsOperation(node *pg.Node) bool {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		return n.AExpr.Kind != pg.A_Expr_Kind_AEXPR_NULLIF
	case *pg.Node_SubLink:
		return n.SubLink.Testexpr != nil
	case *pg.Node_FuncCall:
		name := syntaxName(n.FuncCall)
		return name == "timezone" || name == "is_normalized" || name == "overlaps"
	case *pg.Node_XmlExpr:
		return n.XmlExpr.Op == pg.XmlExprOp_IS_DOCUMENT
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CollateClause, *pg.Node_JsonIsPredicate:
		return true
	}
	return false
}

// operand prints an expression that stands beside an operator. Every operation
// gets parentheses there, so that no table of precedence has to be right.
func operand(n *pg.Node) string {
	if IsOperation(n) {
		return parens(expr(n))
	}
	return expr(n)
}

func exprList(nodes []*pg.Node) string { return commaList(nodes, expr) }

// expr prints an expression, or nothing for nil.
func expr(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case nil:
		return ""
	case *pg.Node_AConst:
		return constant(n.AConst)
	case *pg.Node_ParamRef:
		return fmt.Sprint("$", n.ParamRef.Number)
	case *pg.Node_ColumnRef:
		return identifier(n.ColumnRef.Fields[0]) + indirection(n.ColumnRef.Fields[1:])
	case *pg.Node_AIndirection:
		return container(n.AIndirection) + indirection(n.AIndirection.Indirection)
	case *pg.Node_TypeCast:
		return cast(n.TypeCast)
	case *pg.Node_CollateClause:
		return words(operand(n.CollateClause.Arg), "COLLATE", dottedName(n.CollateClause.Collname))
	case *pg.Node_AExpr:
		return operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return boolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		return words(operand(n.NullTest.Arg), spelled(n.NullTest.Nulltesttype, ""))
	case *pg.Node_BooleanTest:
		return words(operand(n.BooleanTest.Arg), spelled(n.BooleanTest.Booltesttype, ""))
	case *pg.Node_SubLink:
		return subLink(n.SubLink)
	case *pg.Node_CaseExpr:
		return words("CASE", expr(n.CaseExpr.Arg), joined(n.CaseExpr.Args, " ", expr), clause("ELSE", expr(n.CaseExpr.Defresult)), "END")
	case *pg.Node_CaseWhen:
		if value := DistinctWhenValue(n.CaseWhen); value != nil {
			return words("WHEN IS NOT DISTINCT FROM", expr(value), "THEN", expr(n.CaseWhen.Result))
		}
		return words("WHEN", expr(n.CaseWhen.Expr), "THEN", expr(n.CaseWhen.Result))
	case *pg.Node_AArrayExpr:
		return "ARRAY[" + exprList(n.AArrayExpr.Elements) + "]"
	case *pg.Node_RowExpr:
		return when(n.RowExpr.RowFormat != pg.CoercionForm_COERCE_IMPLICIT_CAST, "ROW") + parens(exprList(n.RowExpr.Args))
	case *pg.Node_FuncCall:
		return call(n.FuncCall)
	case *pg.Node_NamedArgExpr:
		return words(Quote(n.NamedArgExpr.Name), "=>", expr(n.NamedArgExpr.Arg))
	case *pg.Node_CoalesceExpr:
		return "COALESCE" + parens(exprList(n.CoalesceExpr.Args))
	case *pg.Node_MinMaxExpr:
		return spelled(n.MinMaxExpr.Op, "IS_") + parens(exprList(n.MinMaxExpr.Args))
	case *pg.Node_SqlvalueFunction:
		return valueFunction(n.SqlvalueFunction)
	case *pg.Node_GroupingFunc:
		return "GROUPING" + parens(exprList(n.GroupingFunc.Args))
	case *pg.Node_GroupingSet:
		return groupingSet(n.GroupingSet)
	case *pg.Node_MergeSupportFunc:
		return "merge_action()"
	case *pg.Node_XmlExpr:
		return xmlExpr(n.XmlExpr)
	case *pg.Node_XmlSerialize:
		return xmlSerialize(n.XmlSerialize)
	case *pg.Node_SetToDefault:
		return "DEFAULT"
	}
	return jsonExpr(node)
}

// spelled returns the keywords that an enum's name is made of, after a prefix: IS_NOT_NULL is IS NOT NULL.
func spelled(value fmt.Stringer, prefix string) string {
	return strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", " ")
}

func constant(n *pg.A_Const) string {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return strconv.Itoa(int(v.Ival.Ival))
	case *pg.A_Const_Fval:
		return v.Fval.Fval
	case *pg.A_Const_Boolval:
		return strconv.FormatBool(v.Boolval.Boolval)
	case *pg.A_Const_Bsval: // b or x, and then the digits
		return v.Bsval.Bsval[:1] + QuoteLiteral(v.Bsval.Bsval[1:])
	case *pg.A_Const_Sval:
		// E'…' means the same whatever standard_conforming_strings is where a dump is restored.
		if text := v.Sval.Sval; strings.Contains(text, `\`) {
			return "E" + QuoteLiteral(strings.ReplaceAll(text, `\`, `\\`))
		}
		return QuoteLiteral(v.Sval.Sval)
	}
	return "NULL"
}

// container prints what a subscript or a field is taken from.
func container(n *pg.A_Indirection) string {
	// After a bare name, a field would be read as a part of that name.
	if n.Arg.GetColumnRef() != nil && n.Indirection[0].GetAIndices() != nil {
		return expr(n.Arg)
	}
	return parens(expr(n.Arg))
}

func indirection(steps []*pg.Node) string {
	return joined(steps, "", func(step *pg.Node) string {
		if subscript := step.GetAIndices(); subscript != nil {
			return "[" + expr(subscript.Lidx) + when(subscript.IsSlice, ":") + expr(subscript.Uidx) + "]"
		}
		return "." + identifier(step)
	})
}

func cast(n *pg.TypeCast) string {
	value := operand(n.Arg)
	if strings.HasPrefix(value, "-") { // a cast binds more tightly than the sign
		value = parens(value)
	}
	return value + "::" + typeName(n.TypeName)
}

func operator(name []*pg.Node) string {
	last := len(name) - 1
	symbol := name[last].GetString_().GetSval()
	if last == 0 {
		return symbol
	}
	return "OPERATOR" + parens(dottedName(name[:last])+"."+symbol)
}

// patternKeywords has the spelling of each operator that LIKE, ILIKE and SIMILAR TO stand for.
var patternKeywords = map[string]string{
	"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE", "~": "SIMILAR TO", "!~": "NOT SIMILAR TO",
}

func operation(n *pg.A_Expr) string {
	if n.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
		return "NULLIF" + parens(expr(n.Lexpr)+", "+expr(n.Rexpr))
	}
	left, name, items := operand(n.Lexpr), operator(n.Name), n.Rexpr.GetList().GetItems()
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP:
		return words(left, qualifiedIfNeeded(name, n), operand(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return words(left, name, spelled(n.Kind, "AEXPR_OP_"), parens(expr(n.Rexpr)))
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return words(left, "IS", spelled(n.Kind, "AEXPR_"), "FROM", operand(n.Rexpr))
	case pg.A_Expr_Kind_AEXPR_IN:
		return words(left, when(name == "<>", "NOT"), "IN", parens(exprList(items)))
	case pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		return words(left, patternKeywords[name], pattern(n.Rexpr, "like_escape", 2))
	case pg.A_Expr_Kind_AEXPR_SIMILAR:
		return words(left, patternKeywords[name], pattern(n.Rexpr, "similar_to_escape", 1))
	default: // the kinds of BETWEEN, whose name is their keywords
		return words(left, name, operand(items[0]), "AND", operand(items[1]))
	}
}

// qualifiedIfNeeded writes OPERATOR(…) where the bare symbol would make another tree: the
// grammar folds a minus into a number, and lacks the prefix form of some symbols.
func qualifiedIfNeeded(symbol string, n *pg.A_Expr) string {
	if n.Lexpr != nil || len(n.Name) > 1 {
		return symbol
	}
	value := n.Rexpr.GetAConst()
	negatesNumber := symbol == "-" && (value.GetIval() != nil || value.GetFval() != nil)
	onlyInfix := isComparison(symbol) || strings.Contains("*/%^", symbol)
	if negatesNumber || onlyInfix {
		return "OPERATOR" + parens(symbol)
	}
	return symbol
}

func isComparison(symbol string) bool {
	switch symbol {
	case "=", "<>", "<", "<=", ">", ">=":
		return true
	}
	return false
}

// pattern prints the right side of a match, which the grammar may have wrapped in a
// call of escaper, with at least minArgs of the pattern and the escape character.
func pattern(n *pg.Node, escaper string, minArgs int) string {
	wrapper := n.GetFuncCall()
	args := wrapper.GetArgs()
	switch {
	case builtinName(wrapper.GetFuncname()) != escaper || len(args) < minArgs || len(args) > 2:
		return operand(n)
	case len(args) == 1:
		return operand(args[0])
	}
	return words(operand(args[0]), "ESCAPE", operand(args[1]))
}

func boolExpr(n *pg.BoolExpr) string {
	// All other operators bind more tightly than AND and OR.
	condition := func(arg *pg.Node) string {
		if inner := arg.GetBoolExpr(); inner != nil && inner.Boolop != pg.BoolExprType_NOT_EXPR {
			return parens(expr(arg))
		}
		return expr(arg)
	}
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return joined(n.Args, " AND ", condition)
	case pg.BoolExprType_OR_EXPR:
		return joined(n.Args, " OR ", condition)
	}
	return "NOT " + condition(n.Args[0])
}

func subLink(n *pg.SubLink) string {
	query := parens(statement(n.Subselect))
	switch {
	case n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK:
		return "EXISTS " + query
	case n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK:
		return "ARRAY" + query
	case n.Testexpr == nil:
		return query
	case n.OperName == nil:
		return words(operand(n.Testexpr), "IN", query)
	}
	quantifier := strings.TrimSuffix(n.SubLinkType.String(), "_SUBLINK")
	return words(operand(n.Testexpr), operator(n.OperName), quantifier, query)
}

func groupingSet(n *pg.GroupingSet) string {
	keywords := map[pg.GroupingSetKind]string{
		pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP",
		pg.GroupingSetKind_GROUPING_SET_CUBE:   "CUBE",
		pg.GroupingSetKind_GROUPING_SET_SETS:   "GROUPING SETS",
	}
	return words(keywords[n.Kind], parens(commaList(n.Content, groupingItem)))
}

// groupingItem keeps a call of a function named cube or rollup from being read as a grouping set.
func groupingItem(n *pg.Node) string {
	if n.GetAStar() != nil {
		return "ALL"
	}
	text := expr(n)
	if strings.HasPrefix(text, "cube(") || strings.HasPrefix(text, "rollup(") {
		return parens(text)
	}
	return text
}
