package sqljson

import (
	"cmp"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// jsonVariables is a PASSING clause: an object, and an array of the names that hold dates or times.
type jsonVariables struct{ values, times logical.Expr }

func (b *Binder) passing(passing []*pg.Node) jsonVariables {
	members := []logical.Expr{logical.False, logical.False}
	var times []types.Value
	for _, item := range passing {
		name, value := item.GetJsonArgument().Name, b.value(item.GetJsonArgument().Val)
		members = append(members, build.Text(name), value)
		if value.Type().Category == types.CategoryDateTime {
			times = append(times, types.TextValue(name))
		}
	}
	return jsonVariables{
		values: b.Coerce.To(b.Builtin("SQL/JSON object", syntax.Nowhere, members...), types.JSONB),
		times:  &logical.Const{Value: types.ArrayValue(types.Text, times...), T: build.ArrayOf(types.Text)},
	}
}

// The behaviors of ON EMPTY and ON ERROR.
const (
	behaveError       = pg.JsonBehaviorType_JSON_BEHAVIOR_ERROR
	behaveNull        = pg.JsonBehaviorType_JSON_BEHAVIOR_NULL
	behaveDefault     = pg.JsonBehaviorType_JSON_BEHAVIOR_DEFAULT
	behaveEmpty       = pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY
	behaveEmptyArray  = pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_ARRAY
	behaveEmptyObject = pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_OBJECT
	behaveTrue        = pg.JsonBehaviorType_JSON_BEHAVIOR_TRUE
	behaveFalse       = pg.JsonBehaviorType_JSON_BEHAVIOR_FALSE
	behaveUnknown     = pg.JsonBehaviorType_JSON_BEHAVIOR_UNKNOWN
)

// jsonQueries has, for JSON_EXISTS, JSON_VALUE and JSON_QUERY, the function behind it, its
// usual result and its behaviors, of which the first is the default.
var jsonQueries = map[pg.JsonExprOp]struct {
	function  string
	result    types.T
	behaviors []pg.JsonBehaviorType
}{
	pg.JsonExprOp_JSON_EXISTS_OP: {"SQL/JSON exists", types.Bool, []pg.JsonBehaviorType{behaveFalse, behaveError, behaveTrue, behaveUnknown}},
	pg.JsonExprOp_JSON_VALUE_OP:  {"SQL/JSON value", types.Text, []pg.JsonBehaviorType{behaveNull, behaveError, behaveDefault}},
	pg.JsonExprOp_JSON_QUERY_OP: {"SQL/JSON query", types.JSONB,
		[]pg.JsonBehaviorType{behaveNull, behaveError, behaveDefault, behaveEmpty, behaveEmptyArray, behaveEmptyObject}},
}

// query binds JSON_EXISTS, JSON_VALUE or JSON_QUERY of a document.
func (b *Binder) query(n *pg.JsonFuncExpr, document logical.Expr, variables jsonVariables) logical.Expr {
	query := jsonQueries[n.Op]
	if format := n.Output.GetReturning().GetFormat(); isFormatted(format) && n.Op == pg.JsonExprOp_JSON_VALUE_OP {
		panic(pgerr.New(pgerr.SyntaxError, "cannot specify FORMAT JSON in RETURNING clause of JSON_VALUE()").At(format.Location))
	}
	if n.Output != nil {
		query.result = b.returningType(n.Output)
	}
	written := b.operands.Expr(n.Pathspec)
	path, ok := b.Coerce.Try(written, types.JSONPath, function.Explicit)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "JSON path expression must be of type jsonpath, not of type %s", written.Type()).
			At(b.LocationOf(written)))
	}
	args := slices.Concat([]logical.Expr{document, path, variables.values, variables.times},
		b.behavior("ON EMPTY", n.OnEmpty, query.behaviors, query.result), b.behavior("ON ERROR", n.OnError, query.behaviors, query.result))
	if n.Op == pg.JsonExprOp_JSON_QUERY_OP {
		args = append(args, build.Int4(wrapFrom(n)), build.Bool(n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT))
	}
	return &logical.Call{Fn: function.Overloads(query.function)[0], Args: args, T: query.result}
}

// wrapFrom returns the least number of items that JSON_QUERY wraps in an array.
func wrapFrom(n *pg.JsonFuncExpr) int64 {
	switch {
	case n.Wrapper != pg.JsonWrapper_JSW_UNCONDITIONAL && n.Wrapper != pg.JsonWrapper_JSW_CONDITIONAL:
		return math.MaxInt32
	case n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT:
		panic(pgerr.New(pgerr.SyntaxError, "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used").At(n.Location))
	case n.Wrapper == pg.JsonWrapper_JSW_CONDITIONAL:
		return 2
	}
	return 1
}

// behavior returns the value to fall back on, and whether to fail instead.
func (b *Binder) behavior(clause string, n *pg.JsonBehavior, allowed []pg.JsonBehaviorType, result types.T) []logical.Expr {
	kind := cmp.Or(n.GetBtype(), allowed[0])
	if !slices.Contains(allowed, kind) {
		panic(pgerr.New(pgerr.SyntaxError, "invalid %s behavior", clause).At(n.Location))
	}
	var value logical.Expr = logical.Null(types.Unknown)
	switch kind {
	case behaveDefault:
		value = b.operands.Expr(n.Expr)
		if logical.HasSubquery(value) || !logical.Reads(value).Empty() {
			panic(pgerr.New(pgerr.DatatypeMismatch, "can only specify a constant, non-aggregate function, or operator expression for DEFAULT").
				At(b.LocationOf(value)))
		}
	case behaveEmpty, behaveEmptyArray:
		value = build.Text("[]")
		if result.IsArray() {
			value = build.Text("{}")
		}
	case behaveEmptyObject:
		value = build.Text("{}")
	case behaveTrue, behaveFalse:
		value = build.Bool(kind == behaveTrue)
		if isJSON(result) {
			value = b.Coerce.To(value, types.Text)
		}
	}
	context := function.Explicit
	if result.Category == types.CategoryString { // whose length is a limit, and cuts nothing off
		context = function.Assignment
	}
	converted, ok := b.Coerce.Try(value, result.Underlying(), context)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast behavior expression of type %s to %s", value.Type().Plain(), result).
			At(b.LocationOf(value)))
	}
	return []logical.Expr{converted, build.Bool(kind == behaveError)}
}
