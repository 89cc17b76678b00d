package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
)

// ColumnName returns the name that PostgreSQL gives an expression, or "" if its syntax suggests none.
func ColumnName(n *pg.Node) string {
	name, _ := suggestName(n)
	return name
}

// suggestName also reports whether the name is strong, so that a cast or a CASE keeps it.
func suggestName(node *pg.Node) (name string, strong bool) {
	lastName := func(parts []*pg.Node) string {
		for _, part := range slices.Backward(parts) {
			if s := part.GetString_(); s != nil {
				return s.Sval
			}
		}
		return ""
	}
	orWeak := func(inner *pg.Node, weak string) (string, bool) {
		if name, strong := suggestName(inner); strong {
			return name, true
		}
		return weak, false
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = lastName(n.ColumnRef.Fields)
	case *pg.Node_AIndirection:
		name = lastName(n.AIndirection.Indirection)
		if name == "" {
			return suggestName(n.AIndirection.Arg)
		}
	case *pg.Node_FuncCall:
		name = lastName(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_TypeCast:
		return orWeak(n.TypeCast.Arg, lastName(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return orWeak(n.CaseExpr.Defresult, "case")
	case *pg.Node_CollateClause:
		return suggestName(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		name = subqueryName(n.SubLink)
	case *pg.Node_XmlExpr:
		if n.XmlExpr.Op != pg.XmlExprOp_IS_DOCUMENT {
			name = strings.ToLower(strings.TrimPrefix(n.XmlExpr.Op.String(), "IS_"))
		}
	case *pg.Node_MinMaxExpr:
		name = MinMaxName(n.MinMaxExpr)
	case *pg.Node_SqlvalueFunction:
		name = ValueFunctionName(n.SqlvalueFunction)
	default:
		name = syntaxNames[parse.Kind(node)]
		if node.GetJsonFuncExpr() != nil {
			name = strings.ToLower(strings.TrimSuffix(node.GetJsonFuncExpr().Op.String(), "_OP"))
		}
	}
	return name, name != ""
}

var syntaxNames = map[string]string{
	"GroupingFunc": "grouping", "A_ArrayExpr": "array", "RowExpr": "row", "CoalesceExpr": "coalesce",
	"MergeSupportFunc": "merge_action", "JsonObjectConstructor": "json_object", "JsonArrayConstructor": "json_array",
	"JsonArrayQueryConstructor": "json_array", "JsonObjectAgg": "json_objectagg", "JsonArrayAgg": "json_arrayagg",
	"JsonParseExpr": "json", "JsonScalarExpr": "json_scalar", "JsonSerializeExpr": "json_serialize", "XmlSerialize": "xmlserialize",
}

func subqueryName(link *pg.SubLink) string {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case pg.SubLinkType_EXPR_SUBLINK:
		s := link.Subselect.GetSelectStmt()
		for s.Larg != nil {
			s = s.Larg
		}
		if len(s.TargetList) > 0 {
			res := s.TargetList[0].GetResTarget()
			if res.Name != "" || IsStar(res.Val) {
				return res.Name
			}
			return ColumnName(res.Val)
		}
	}
	return ""
}

func MinMaxName(n *pg.MinMaxExpr) string {
	return strings.ToLower(strings.TrimPrefix(n.Op.String(), "IS_"))
}

func ValueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}
