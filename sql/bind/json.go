package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var jsonKinds = map[pg.JsonValueType]string{
	pg.JsonValueType_JS_TYPE_OBJECT: "object", pg.JsonValueType_JS_TYPE_ARRAY: "array", pg.JsonValueType_JS_TYPE_SCALAR: "scalar",
}

// jsonSyntax binds the standard's JSON expressions as calls, and refuses any other node.
func (b *binder) jsonSyntax(node *pg.Node) logical.Expr {
	at := parse.Location(node)
	switch n := node.Node.(type) {
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		args := []logical.Expr{flag(c.AbsentOnNull), flag(c.Unique)}
		for _, item := range c.Exprs {
			args = append(args, b.expr(item.GetJsonKeyValue().Key), b.jsonValue(item.GetJsonKeyValue().Value))
		}
		return b.jsonOutput(b.callNamed("SQL/JSON object", at, args...), c.Output, args)
	case *pg.Node_JsonArrayConstructor:
		args := []logical.Expr{flag(n.JsonArrayConstructor.AbsentOnNull)}
		for _, item := range n.JsonArrayConstructor.Exprs {
			args = append(args, b.jsonValue(item.GetJsonValueExpr()))
		}
		return b.jsonOutput(b.callNamed("SQL/JSON array", at, args...), n.JsonArrayConstructor.Output, args)
	case *pg.Node_JsonArrayQueryConstructor:
		if n.JsonArrayQueryConstructor.Format.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON {
			panic(pgerr.Unsupported("FORMAT JSON after the query of JSON_ARRAY").Hint("Cast the query's column to json.").At(at))
		}
		rel := b.nestedQuery(&pg.SubLink{Subselect: n.JsonArrayQueryConstructor.Query, Location: at})
		checkWidth(1, len(rel.columns), at)
		return b.jsonOutput(b.scalarSubquery(b.aggregateAll(rel, "json_agg_strict", at)), n.JsonArrayQueryConstructor.Output, b.refs(rel))
	case *pg.Node_JsonObjectAgg:
		agg, name := n.JsonObjectAgg, "json_object_agg"
		if agg.Unique {
			name += "_unique"
		}
		return b.jsonAggregate(name, agg.AbsentOnNull, agg.Constructor, b.expr(agg.Arg.Key), b.jsonValue(agg.Arg.Value))
	case *pg.Node_JsonArrayAgg:
		return b.jsonAggregate("json_agg", n.JsonArrayAgg.AbsentOnNull, n.JsonArrayAgg.Constructor, b.jsonValue(n.JsonArrayAgg.Arg))
	case *pg.Node_JsonIsPredicate:
		kind := jsonKinds[n.JsonIsPredicate.ItemType]
		return b.callNamed("SQL/JSON is", at, b.jsonText(b.expr(n.JsonIsPredicate.Expr)), text(kind), flag(n.JsonIsPredicate.UniqueKeys))
	case *pg.Node_JsonParseExpr:
		return b.callNamed("SQL/JSON parse", at, b.jsonText(b.jsonDocument(n.JsonParseExpr.Expr, types.JSON)), flag(n.JsonParseExpr.UniqueKeys))
	case *pg.Node_JsonScalarExpr:
		return b.callNamed("to_json", at, b.typed(b.expr(n.JsonScalarExpr.Expr)))
	case *pg.Node_JsonSerializeExpr:
		e := b.jsonOutput(b.coerce(b.jsonDocument(n.JsonSerializeExpr.Expr, types.JSON), types.Text), n.JsonSerializeExpr.Output, nil)
		if t := e.Type(); t.Category != types.CategoryString && !t.Is(types.Bytea) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", t).Hint("Try returning a string type or bytea."))
		}
		return e
	case *pg.Node_JsonFuncExpr:
		return b.jsonQuery(n.JsonFuncExpr, b.jsonDocument(n.JsonFuncExpr.ContextItem, types.JSONB), b.jsonVariables(n.JsonFuncExpr.Passing))
	}
	panic(unsupportedSyntax(node))
}

func isJSON(t types.T) bool { return t.Underlying().Is(types.JSON) || t.Underlying().Is(types.JSONB) }

func isFormatted(format *pg.JsonFormat) bool {
	return format.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON
}

// jsonValue binds a value, which is the text of a document if it is marked FORMAT JSON.
func (b *binder) jsonValue(v *pg.JsonValueExpr) logical.Expr {
	e := b.typed(b.expr(v.RawExpr))
	if v.Format.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT && !e.Type().Is(types.Bytea) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type").At(v.Format.Location))
	}
	if !isFormatted(v.Format) || isJSON(e.Type()) {
		return e
	}
	checkJSONEncoding(v.Format)
	return b.explicitCast(b.jsonText(e), types.JSON, nowhere)
}

func checkJSONEncoding(format *pg.JsonFormat) {
	if format.GetEncoding() > pg.JsonEncoding_JS_ENC_UTF8 {
		panic(pgerr.Unsupported("a JSON encoding other than UTF8").At(format.Location))
	}
}

// jsonDocument binds a document as json or jsonb.
func (b *binder) jsonDocument(v *pg.JsonValueExpr, t types.T) logical.Expr {
	e := b.jsonValue(v)
	if e.Type().Is(types.Bytea) {
		e = b.jsonText(e)
	}
	return b.explicitCast(e, t, b.at(e))
}

// jsonReturning returns the type that a RETURNING clause names.
func (b *binder) jsonReturning(output *pg.JsonOutput) types.T {
	t, format := b.typeName(output.TypeName), output.Returning.GetFormat()
	switch checkJSONEncoding(format); {
	case output.TypeName.Setof || t.Class == types.ClassPseudo:
		panic(pgerr.Unsupported("returning a set or a pseudo-type from an SQL/JSON function"))
	case format.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types").At(format.Location))
	case isFormatted(format) && t.Category != types.CategoryString && !isJSON(t) && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use JSON format with non-string output types").At(format.Location))
	}
	return t
}

// jsonText returns the text of a document.
func (b *binder) jsonText(e logical.Expr) logical.Expr {
	e = b.typed(e)
	switch t := e.Type().Underlying(); {
	case t.Is(types.Bytea):
		return b.callNamed("convert_from", nowhere, e, text("UTF8"))
	case t.Category != types.CategoryString && !isJSON(t):
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s as JSON text", t.Plain()).At(b.at(e)))
	}
	return b.coerce(e, types.Text)
}

// jsonOutput gives a constructed value the type that RETURNING names, or else jsonb if an argument has it.
func (b *binder) jsonOutput(e logical.Expr, output *pg.JsonOutput, args []logical.Expr) logical.Expr {
	t := e.Type()
	if output != nil {
		t = b.jsonReturning(output)
	} else if slices.ContainsFunc(typesOf(args), types.JSONB.Is) {
		t = types.JSONB
	}
	if t.Is(types.Bytea) {
		return b.callNamed("convert_to", nowhere, b.coerce(e, types.Text), text("UTF8"))
	}
	if t.Category == types.CategoryString { // whose length is a limit, and cuts nothing off
		return b.coerce(e, t)
	}
	return b.explicitCast(e, t, nowhere)
}

func (b *binder) jsonAggregate(name string, absentOnNull bool, c *pg.JsonAggConstructor, args ...logical.Expr) logical.Expr {
	if absentOnNull {
		name += "_strict"
	}
	call := &pg.FuncCall{Args: make([]*pg.Node, len(args)), AggFilter: c.AggFilter, AggOrder: c.AggOrder, Over: c.Over, Location: c.Location}
	r := must(function.Resolve(name, typesOf(args), nil))(c.Location)
	return b.jsonOutput(b.callResolved(call, catalog.QualifiedName{Name: name}, r, nil, args), c.Output, args)
}
