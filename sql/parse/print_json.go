package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// jsonExpr prints the expressions of SQL/JSON, and their parts.
func jsonExpr(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_JsonValueExpr:
		return jsonValue(n.JsonValueExpr)
	case *pg.Node_JsonKeyValue:
		return jsonPair(n.JsonKeyValue)
	case *pg.Node_JsonArgument:
		return words(jsonValue(n.JsonArgument.Val), "AS", Quote(n.JsonArgument.Name))
	case *pg.Node_JsonIsPredicate:
		test := n.JsonIsPredicate
		kind := when(test.ItemType != pg.JsonValueType_JS_TYPE_ANY, spelled(test.ItemType, "JS_TYPE_"))
		return words(operand(test.Expr), "IS JSON", kind, uniqueKeys(test.UniqueKeys))
	case *pg.Node_JsonParseExpr:
		return "JSON" + parens(words(jsonValue(n.JsonParseExpr.Expr), uniqueKeys(n.JsonParseExpr.UniqueKeys)))
	case *pg.Node_JsonScalarExpr:
		return "JSON_SCALAR" + parens(expr(n.JsonScalarExpr.Expr))
	case *pg.Node_JsonSerializeExpr:
		return "JSON_SERIALIZE" + parens(words(jsonValue(n.JsonSerializeExpr.Expr), jsonOutput(n.JsonSerializeExpr.Output)))
	case *pg.Node_JsonObjectConstructor:
		object := n.JsonObjectConstructor
		options := words(when(object.AbsentOnNull, "ABSENT ON NULL"), uniqueKeys(object.Unique), jsonOutput(object.Output))
		return "JSON_OBJECT" + parens(words(exprList(object.Exprs), options))
	case *pg.Node_JsonArrayConstructor:
		array := n.JsonArrayConstructor
		return "JSON_ARRAY" + parens(words(exprList(array.Exprs), when(!array.AbsentOnNull, "NULL ON NULL"), jsonOutput(array.Output)))
	case *pg.Node_JsonArrayQueryConstructor:
		array := n.JsonArrayQueryConstructor
		return "JSON_ARRAY" + parens(words(statement(array.Query), jsonFormat(array.Format), jsonOutput(array.Output)))
	case *pg.Node_JsonObjectAgg:
		object := n.JsonObjectAgg
		options := words(when(object.AbsentOnNull, "ABSENT ON NULL"), uniqueKeys(object.Unique))
		return jsonAggregate("JSON_OBJECTAGG", jsonPair(object.Arg), options, object.Constructor)
	case *pg.Node_JsonArrayAgg:
		array := n.JsonArrayAgg
		return jsonAggregate("JSON_ARRAYAGG", jsonValue(array.Arg), when(!array.AbsentOnNull, "NULL ON NULL"), array.Constructor)
	case *pg.Node_JsonFuncExpr:
		return jsonQuery(n.JsonFuncExpr)
	}
	panic(errUnprintable(node))
}

func uniqueKeys(unique bool) string { return when(unique, "WITH UNIQUE KEYS") }

func jsonValue(n *pg.JsonValueExpr) string { return words(operand(n.RawExpr), jsonFormat(n.Format)) }

func jsonPair(n *pg.JsonKeyValue) string { return words(operand(n.Key), ":", jsonValue(n.Value)) }

func jsonFormat(n *pg.JsonFormat) string {
	if n.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON {
		return ""
	}
	return words("FORMAT JSON", when(n.Encoding != pg.JsonEncoding_JS_ENC_DEFAULT, "ENCODING "+spelled(n.Encoding, "JS_ENC_")))
}

func jsonOutput(n *pg.JsonOutput) string {
	if n == nil {
		return ""
	}
	return words("RETURNING", typeName(n.TypeName), jsonFormat(n.Returning.GetFormat()))
}

func jsonAggregate(name, arg, options string, n *pg.JsonAggConstructor) string {
	return words(name+parens(words(arg, orderBy(n.AggOrder), options, jsonOutput(n.Output))), filterAndOver(n.AggFilter, n.Over))
}

func jsonQuery(n *pg.JsonFuncExpr) string {
	return strings.TrimSuffix(n.Op.String(), "_OP") + parens(words(
		jsonValue(n.ContextItem)+",", operand(n.Pathspec), clause("PASSING", exprList(n.Passing)), jsonOutput(n.Output),
		jsonWrapping(n.Wrapper, n.Quotes), jsonBehavior(n.OnEmpty, "EMPTY"), jsonBehavior(n.OnError, "ERROR"),
	))
}

func jsonWrapping(wrapper pg.JsonWrapper, quotes pg.JsonQuotes) string {
	return words(
		when(wrapper == pg.JsonWrapper_JSW_NONE, "WITHOUT WRAPPER"),
		when(wrapper == pg.JsonWrapper_JSW_CONDITIONAL, "WITH CONDITIONAL WRAPPER"),
		when(wrapper == pg.JsonWrapper_JSW_UNCONDITIONAL, "WITH UNCONDITIONAL WRAPPER"),
		when(quotes == pg.JsonQuotes_JS_QUOTES_KEEP, "KEEP QUOTES"),
		when(quotes == pg.JsonQuotes_JS_QUOTES_OMIT, "OMIT QUOTES"),
	)
}

func jsonBehavior(n *pg.JsonBehavior, event string) string {
	if n == nil {
		return ""
	}
	return words(spelled(n.Btype, "JSON_BEHAVIOR_"), operand(n.Expr), "ON", event)
}

func jsonTable(n *pg.JsonTable) string {
	inside := words(
		jsonValue(n.ContextItem)+",", jsonTablePath(n.Pathspec), clause("PASSING", exprList(n.Passing)),
		jsonTableColumns(n.Columns), jsonBehavior(n.OnError, "ERROR"),
	)
	return words(when(n.Lateral, "LATERAL"), "JSON_TABLE"+parens(inside), alias(n.Alias))
}

func jsonTablePath(n *pg.JsonTablePathSpec) string {
	return words(expr(n.GetString_()), clause("AS", optionalName(n.GetName())))
}

func jsonTableColumns(columns []*pg.Node) string {
	return "COLUMNS " + parens(commaList(columns, func(node *pg.Node) string {
		n := node.GetJsonTableColumn()
		path := clause("PATH", jsonTablePath(n.Pathspec))
		switch n.Coltype {
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			return Quote(n.Name) + " FOR ORDINALITY"
		case pg.JsonTableColumnType_JTC_NESTED:
			return words("NESTED", path, jsonTableColumns(n.Columns))
		case pg.JsonTableColumnType_JTC_EXISTS:
			return words(Quote(n.Name), typeName(n.TypeName), "EXISTS", path, jsonBehavior(n.OnError, "ERROR"))
		}
		return words(
			Quote(n.Name), typeName(n.TypeName), jsonFormat(n.Format), path,
			jsonWrapping(n.Wrapper, n.Quotes), jsonBehavior(n.OnEmpty, "EMPTY"), jsonBehavior(n.OnError, "ERROR"),
		)
	}))
}
