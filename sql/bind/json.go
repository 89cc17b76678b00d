package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func flag(set bool) *logical.Const { return &logical.Const{Value: types.BoolValue(set), T: types.Bool} }

// jsonSyntax binds the standard's JSON expressions as calls, and refuses any other node.
func (b *binder) jsonSyntax(node *pg.Node) logical.Expr {
	at := parse.Location(node)
	switch n := node.Node.(type) {
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		args := []logical.Expr{flag(c.AbsentOnNull), flag(c.Unique)}
		for _, item := range c.Exprs {
			args = append(args, b.expr(item.GetJsonKeyValue().Key), b.expr(jsonValue(item.GetJsonKeyValue().Value)))
		}
		return b.jsonOutput(b.callNamed("SQL/JSON object", at, args...), c.Output, args)
	case *pg.Node_JsonArrayConstructor:
		args := []logical.Expr{flag(n.JsonArrayConstructor.AbsentOnNull)}
		for _, item := range n.JsonArrayConstructor.Exprs {
			args = append(args, b.expr(jsonValue(item.GetJsonValueExpr())))
		}
		return b.jsonOutput(b.callNamed("SQL/JSON array", at, args...), n.JsonArrayConstructor.Output, args)
	case *pg.Node_JsonArrayQueryConstructor:
		rel := b.nestedQuery(&pg.SubLink{Subselect: n.JsonArrayQueryConstructor.Query, Location: at})
		checkWidth(1, len(rel.columns), at)
		return b.jsonOutput(b.scalarSubquery(b.aggregateAll(rel, "json_agg_strict", at)), n.JsonArrayQueryConstructor.Output, b.refs(rel))
	case *pg.Node_JsonObjectAgg:
		agg, name := n.JsonObjectAgg, "json_object_agg"
		if agg.Unique {
			name += "_unique"
		}
		return b.jsonAggregate(name, agg.AbsentOnNull, agg.Constructor, agg.Arg.Key, jsonValue(agg.Arg.Value))
	case *pg.Node_JsonArrayAgg:
		return b.jsonAggregate("json_agg", n.JsonArrayAgg.AbsentOnNull, n.JsonArrayAgg.Constructor, jsonValue(n.JsonArrayAgg.Arg))
	case *pg.Node_JsonIsPredicate:
		kind := map[pg.JsonValueType]string{
			pg.JsonValueType_JS_TYPE_OBJECT: "object", pg.JsonValueType_JS_TYPE_ARRAY: "array", pg.JsonValueType_JS_TYPE_SCALAR: "scalar",
		}[n.JsonIsPredicate.ItemType]
		return b.callNamed("SQL/JSON is", at, b.jsonText(n.JsonIsPredicate.Expr), text(kind), flag(n.JsonIsPredicate.UniqueKeys))
	case *pg.Node_JsonParseExpr:
		return b.callNamed("SQL/JSON parse", at, b.jsonText(n.JsonParseExpr.Expr.RawExpr), flag(n.JsonParseExpr.UniqueKeys))
	case *pg.Node_JsonScalarExpr:
		return b.callNamed("to_json", at, b.typed(b.expr(n.JsonScalarExpr.Expr)))
	case *pg.Node_JsonSerializeExpr:
		e := b.callNamed("SQL/JSON parse", at, b.jsonText(n.JsonSerializeExpr.Expr.RawExpr), logical.False)
		return b.jsonOutput(b.coerce(e, types.Text), n.JsonSerializeExpr.Output, nil)
	case *pg.Node_JsonFuncExpr:
		return b.jsonQuery(n.JsonFuncExpr, b.jsonDocument(n.JsonFuncExpr.ContextItem), b.jsonVariables(n.JsonFuncExpr.Passing))
	}
	panic(unsupportedSyntax(node))
}

// jsonValue casts a value that is marked FORMAT JSON.
func jsonValue(v *pg.JsonValueExpr) *pg.Node {
	if v.Format.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON {
		return v.RawExpr
	}
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: v.RawExpr, TypeName: &pg.TypeName{Names: systemName("json")}, Location: -1}}}
}

// jsonText binds an expression that stands for the text of a document.
func (b *binder) jsonText(n *pg.Node) logical.Expr {
	e := b.typed(b.expr(n))
	switch t := e.Type().Underlying(); {
	case t.Is(types.Bytea):
		return b.callNamed("convert_from", -1, e, text("UTF8"))
	case t.Category != types.CategoryString && !t.Is(types.JSON) && !t.Is(types.JSONB):
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s as JSON text", t.Plain()).At(parse.Location(n)))
	}
	return b.coerce(e, types.Text)
}

// jsonOutput gives a constructed value the type that RETURNING names, or else jsonb if an argument has it.
func (b *binder) jsonOutput(e logical.Expr, output *pg.JsonOutput, args []logical.Expr) logical.Expr {
	t := e.Type()
	if output != nil {
		t = b.typeName(output.TypeName)
	} else if slices.ContainsFunc(typesOf(args), types.JSONB.Is) {
		t = types.JSONB
	}
	if t.Is(types.Bytea) {
		return b.callNamed("convert_to", -1, b.coerce(e, types.Text), text("UTF8"))
	}
	return b.explicitCast(e, t, -1)
}

func (b *binder) jsonAggregate(name string, absentOnNull bool, c *pg.JsonAggConstructor, args ...*pg.Node) logical.Expr {
	if absentOnNull {
		name += "_strict"
	}
	call := &pg.FuncCall{Funcname: systemName(name), Args: args, AggFilter: c.AggFilter, AggOrder: c.AggOrder, Over: c.Over, Location: c.Location}
	return b.jsonOutput(b.functionCall(call, false), c.Output, b.exprs(args))
}

// jsonDocument binds the document that a path is applied to.
func (b *binder) jsonDocument(v *pg.JsonValueExpr) logical.Expr {
	return b.explicitCast(b.jsonText(v.RawExpr), types.JSONB, -1)
}

// jsonVariables binds PASSING as an object.
func (b *binder) jsonVariables(passing []*pg.Node) logical.Expr {
	variables := []logical.Expr{logical.False, logical.False}
	for _, item := range passing {
		variables = append(variables, text(item.GetJsonArgument().Name), b.expr(jsonValue(item.GetJsonArgument().Val)))
	}
	return b.coerce(b.callNamed("SQL/JSON object", -1, variables...), types.JSONB)
}

// jsonQuery binds JSON_EXISTS, JSON_VALUE and JSON_QUERY of a document.
func (b *binder) jsonQuery(n *pg.JsonFuncExpr, document, variables logical.Expr) logical.Expr {
	t, options := types.JSONB, "query"
	switch {
	case n.Op == pg.JsonExprOp_JSON_EXISTS_OP:
		t, options = types.Bool, "exists"
	case n.Op == pg.JsonExprOp_JSON_VALUE_OP:
		t, options = types.Text, "value"
	case n.Wrapper == pg.JsonWrapper_JSW_UNCONDITIONAL:
		options = "wrap"
	case n.Wrapper == pg.JsonWrapper_JSW_CONDITIONAL:
		options = "wrap several"
	case n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT:
		options = "unquote"
	}
	if n.Output != nil {
		t = b.typeName(n.Output.TypeName)
	}
	args := []logical.Expr{document, b.explicitCast(b.expr(n.Pathspec), types.JSONPath, -1), variables, text(options)}
	for _, behavior := range []*pg.JsonBehavior{n.OnEmpty, n.OnError} {
		kind := behavior.GetBtype()
		args = append(args, b.explicitCast(b.jsonFallback(behavior, options == "exists"), t, -1), flag(kind == pg.JsonBehaviorType_JSON_BEHAVIOR_ERROR))
	}
	return b.explicitCast(b.callNamed("SQL/JSON query", n.Location, args...), t, -1)
}

func (b *binder) jsonFallback(behavior *pg.JsonBehavior, isExists bool) logical.Expr {
	switch kind := behavior.GetBtype(); {
	case kind == pg.JsonBehaviorType_JSON_BEHAVIOR_DEFAULT:
		return b.expr(behavior.Expr)
	case kind == pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_ARRAY:
		return text("[]")
	case kind == pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_OBJECT:
		return text("{}")
	case isExists && kind != pg.JsonBehaviorType_JSON_BEHAVIOR_UNKNOWN:
		return flag(kind == pg.JsonBehaviorType_JSON_BEHAVIOR_TRUE)
	}
	return logical.Null(types.Unknown)
}
