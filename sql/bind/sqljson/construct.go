package sqljson

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var jsonKinds = map[pg.JsonValueType]string{
	pg.JsonValueType_JS_TYPE_OBJECT: "object", pg.JsonValueType_JS_TYPE_ARRAY: "array", pg.JsonValueType_JS_TYPE_SCALAR: "scalar",
}

// Expr binds the standard's JSON expressions as calls, and returns nil for any other node.
func (b *Binder) Expr(node *pg.Node) logical.Expr {
	at := parse.Location(node)
	switch n := node.Node.(type) {
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		args := []logical.Expr{build.Bool(c.AbsentOnNull), build.Bool(c.Unique)}
		for _, item := range c.Exprs {
			args = append(args, b.operands.Expr(item.GetJsonKeyValue().Key), b.value(item.GetJsonKeyValue().Value))
		}
		return b.output(b.Builtin("SQL/JSON object", at, args...), c.Output, args)
	case *pg.Node_JsonArrayConstructor:
		args := []logical.Expr{build.Bool(n.JsonArrayConstructor.AbsentOnNull)}
		for _, item := range n.JsonArrayConstructor.Exprs {
			args = append(args, b.value(item.GetJsonValueExpr()))
		}
		return b.output(b.Builtin("SQL/JSON array", at, args...), n.JsonArrayConstructor.Output, args)
	case *pg.Node_JsonArrayQueryConstructor:
		if n.JsonArrayQueryConstructor.Format.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON {
			panic(pgerr.Unsupported("FORMAT JSON after the query of JSON_ARRAY").Hint("Cast the query's column to json.").At(at))
		}
		array, input := b.operands.AggregateSubquery("json_agg_strict", n.JsonArrayQueryConstructor.Query, at)
		return b.output(array, n.JsonArrayQueryConstructor.Output, input)
	case *pg.Node_JsonObjectAgg:
		agg, name := n.JsonObjectAgg, "json_object_agg"
		if agg.Unique {
			name += "_unique"
		}
		return b.aggregate(name, agg.AbsentOnNull, agg.Constructor, b.operands.Expr(agg.Arg.Key), b.value(agg.Arg.Value))
	case *pg.Node_JsonArrayAgg:
		return b.aggregate("json_agg", n.JsonArrayAgg.AbsentOnNull, n.JsonArrayAgg.Constructor, b.value(n.JsonArrayAgg.Arg))
	case *pg.Node_JsonIsPredicate:
		kind := jsonKinds[n.JsonIsPredicate.ItemType]
		text := b.documentText(b.operands.Expr(n.JsonIsPredicate.Expr))
		return b.Builtin("SQL/JSON is", at, text, build.Text(kind), build.Bool(n.JsonIsPredicate.UniqueKeys))
	case *pg.Node_JsonParseExpr:
		text := b.documentText(b.document(n.JsonParseExpr.Expr, types.JSON))
		return b.Builtin("SQL/JSON parse", at, text, build.Bool(n.JsonParseExpr.UniqueKeys))
	case *pg.Node_JsonScalarExpr:
		return b.Builtin("to_json", at, b.Coerce.Typed(b.operands.Expr(n.JsonScalarExpr.Expr)))
	case *pg.Node_JsonSerializeExpr:
		e := b.output(b.Coerce.To(b.document(n.JsonSerializeExpr.Expr, types.JSON), types.Text), n.JsonSerializeExpr.Output, nil)
		if t := e.Type(); t.Category != types.CategoryString && !t.Is(types.Bytea) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", t).
				Hint("Try returning a string type or bytea."))
		}
		return e
	case *pg.Node_JsonFuncExpr:
		return b.query(n.JsonFuncExpr, b.document(n.JsonFuncExpr.ContextItem, types.JSONB), b.passing(n.JsonFuncExpr.Passing))
	}
	return nil
}

func isJSON(t types.T) bool { return t.Underlying().Is(types.JSON) || t.Underlying().Is(types.JSONB) }

func isFormatted(format *pg.JsonFormat) bool {
	return format.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON
}

// value binds a value, which is the text of a document if it is marked FORMAT JSON.
func (b *Binder) value(v *pg.JsonValueExpr) logical.Expr {
	e := b.Coerce.Typed(b.operands.Expr(v.RawExpr))
	if v.Format.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT && !e.Type().Is(types.Bytea) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type").At(v.Format.Location))
	}
	if !isFormatted(v.Format) || isJSON(e.Type()) {
		return e
	}
	checkJSONEncoding(v.Format)
	return b.Coerce.Explicit(b.documentText(e), types.JSON, syntax.Nowhere)
}

func checkJSONEncoding(format *pg.JsonFormat) {
	if format.GetEncoding() > pg.JsonEncoding_JS_ENC_UTF8 {
		panic(pgerr.Unsupported("a JSON encoding other than UTF8").At(format.Location))
	}
}

// document binds a document as json or jsonb.
func (b *Binder) document(v *pg.JsonValueExpr, t types.T) logical.Expr {
	e := b.value(v)
	if e.Type().Is(types.Bytea) {
		e = b.documentText(e)
	}
	return b.Coerce.Explicit(e, t, b.LocationOf(e))
}

// returningType returns the type that a RETURNING clause names.
func (b *Binder) returningType(output *pg.JsonOutput) types.T {
	t, format := b.operands.TypeName(output.TypeName), output.Returning.GetFormat()
	checkJSONEncoding(format)
	switch {
	case output.TypeName.Setof || t.Class == types.ClassPseudo:
		panic(pgerr.Unsupported("returning a set or a pseudo-type from an SQL/JSON function"))
	case format.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types").At(format.Location))
	case isFormatted(format) && t.Category != types.CategoryString && !isJSON(t) && !t.Is(types.Bytea):
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use JSON format with non-string output types").At(format.Location))
	}
	return t
}

// documentText returns the text of a document.
func (b *Binder) documentText(e logical.Expr) logical.Expr {
	e = b.Coerce.Typed(e)
	switch t := e.Type().Underlying(); {
	case t.Is(types.Bytea):
		return b.Builtin("convert_from", syntax.Nowhere, e, build.Text("UTF8"))
	case t.Category != types.CategoryString && !isJSON(t):
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s as JSON text", t.Plain()).At(b.LocationOf(e)))
	}
	return b.Coerce.To(e, types.Text)
}

// output gives a constructed value the type that RETURNING names, or else jsonb if an argument has it.
func (b *Binder) output(e logical.Expr, output *pg.JsonOutput, args []logical.Expr) logical.Expr {
	t := e.Type()
	if output != nil {
		t = b.returningType(output)
	} else if slices.ContainsFunc(build.TypesOf(args), types.JSONB.Is) {
		t = types.JSONB
	}
	if t.Is(types.Bytea) {
		return b.Builtin("convert_to", syntax.Nowhere, b.Coerce.To(e, types.Text), build.Text("UTF8"))
	}
	if t.Category == types.CategoryString { // whose length is a limit, and cuts nothing off
		return b.Coerce.To(e, t)
	}
	return b.Coerce.Explicit(e, t, syntax.Nowhere)
}

func (b *Binder) aggregate(name string, absentOnNull bool, c *pg.JsonAggConstructor, args ...logical.Expr) logical.Expr {
	if absentOnNull {
		name += "_strict"
	}
	call := &pg.FuncCall{Args: make([]*pg.Node, len(args)), AggFilter: c.AggFilter, AggOrder: c.AggOrder, Over: c.Over, Location: c.Location}
	return b.output(b.operands.BuiltinAggregate(name, call, args), c.Output, args)
}
