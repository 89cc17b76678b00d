package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

func xmlExpr(n *pg.XmlExpr) string {
	var inside []string
	add := func(part string) {
		if part != "" {
			inside = append(inside, part)
		}
	}
	add(clause("NAME", optionalName(n.Name)))
	switch n.Op {
	case pg.XmlExprOp_IS_DOCUMENT:
		return operand(n.Args[0]) + " IS DOCUMENT"
	case pg.XmlExprOp_IS_XMLFOREST:
		add(targetList(n.NamedArgs))
	case pg.XmlExprOp_IS_XMLPARSE:
		add(words(spelled(n.Xmloption, "XMLOPTION_"), expr(n.Args[0]), when(n.Args[1].GetAConst().GetBoolval().GetBoolval(), "PRESERVE WHITESPACE")))
	case pg.XmlExprOp_IS_XMLROOT:
		add(expr(n.Args[0]))
		add("VERSION " + expr(n.Args[1]))
		add(clause("STANDALONE", [...]string{"YES", "NO", "NO VALUE", ""}[n.Args[2].GetAConst().GetIval().GetIval()]))
	default:
		add(when(n.NamedArgs != nil, "XMLATTRIBUTES"+parens(targetList(n.NamedArgs))))
		add(exprList(n.Args))
	}
	return spelled(n.Op, "IS_") + parens(strings.Join(inside, ", "))
}

func xmlSerialize(n *pg.XmlSerialize) string {
	return "XMLSERIALIZE" + parens(words(spelled(n.Xmloption, "XMLOPTION_"), expr(n.Expr), "AS", typeName(n.TypeName), when(n.Indent, "INDENT")))
}

// xmlPassing prints a path and its document, where the grammar takes nothing but simple values.
func xmlPassing(path, document *pg.Node) string {
	return words(parens(expr(path)), "PASSING", parens(expr(document)))
}

func xmlTable(n *pg.RangeTableFunc) string {
	namespaces := commaList(n.Namespaces, func(node *pg.Node) string {
		target := node.GetResTarget()
		return words(when(target.Name == "", "DEFAULT"), operand(target.Val), clause("AS", optionalName(target.Name)))
	})
	inside := words(when(namespaces != "", "XMLNAMESPACES"+parens(namespaces)+","),
		xmlPassing(n.Rowexpr, n.Docexpr), "COLUMNS", commaList(n.Columns, xmlTableColumn))
	return words(when(n.Lateral, "LATERAL"), "XMLTABLE"+parens(inside), alias(n.Alias))
}

func xmlTableColumn(node *pg.Node) string {
	n := node.GetRangeTableFuncCol()
	if n.ForOrdinality {
		return Quote(n.Colname) + " FOR ORDINALITY"
	}
	return words(Quote(n.Colname), typeName(n.TypeName),
		clause("PATH", operand(n.Colexpr)), clause("DEFAULT", operand(n.Coldefexpr)), when(n.IsNotNull, "NOT NULL"))
}
