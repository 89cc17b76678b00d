package builtin

import (
	"strconv"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/types/jsonpath"
)

// These stand behind JSON_EXISTS, JSON_VALUE, JSON_QUERY and JSON_TABLE. The
// binder gives each call its result type, and its fallbacks the type beneath that.
func init() {
	const path = "jsonb, jsonpath, variables jsonb, time_variables text[], "
	const fallbacks = "on_empty any, fail_on_empty bool, on_error any, fail_on_error bool"
	for name, o := range map[string]overload{
		"SQL/JSON rows":   kernel.F1(path+"silent bool -> jsonb", tableRows, stable),
		"SQL/JSON exists": kernel.F1(path+fallbacks+" -> any", queryWith(existsResult), calledOnNull, stable),
		"SQL/JSON value":  kernel.F1(path+fallbacks+" -> any", queryWith(valueResult), calledOnNull, stable),
		"SQL/JSON query":  kernel.F1(path+fallbacks+", wrap_from int4, omit_quotes bool -> any", queryWith(queryResult), calledOnNull, stable),
	} {
		function.Register(function.Function{Name: name, Overloads: []overload{o}})
	}
}

// The positions of the arguments after the variables.
const (
	timeVariablesArg = 3 + iota
	onEmptyArg
	failOnEmptyArg
	onErrorArg
	failOnErrorArg
	wrapFromArg
	omitQuotesArg
)

func standardArguments(r *row) (doc, *jsonpath.Path, *jsonpath.Context) {
	target, path, c := pathRunner{useZone: true}.arguments(r)
	for _, name := range r.Array(timeVariablesArg).Elems {
		c.TimeVariables = append(c.TimeVariables, asString(name.Bytes))
	}
	return target, path, c
}

func findItems(r *row) []jsonpath.Item {
	target, path, c := standardArguments(r)
	return pgerr.Must(path.Query(target, c))
}

func tableRows(r *row) kernel.Set {
	var items []jsonpath.Item
	checkPath(attempt(func() { items = findItems(r) }), r.Bool(len(r.Args)-1))
	return setOfDocs(docsOf(items))
}

// queryWith applies ON EMPTY and ON ERROR to a function that finds a result.
func queryWith(find func(*row) (_ value, found bool)) func(*row) value {
	return func(r *row) value {
		v, found := types.Null, true
		err := attempt(func() {
			if !r.IsNull(0) && !r.IsNull(1) {
				v, found = find(r)
			}
			if found {
				pgerr.Check(r.Conform(r.Result, v))
			}
		})
		switch {
		case err != nil:
			if breaksDomain := pgerr.From(err).DataType != ""; r.Bool(failOnErrorArg) || !jsonpath.IsDataError(err) && !breaksDomain {
				pgerr.Check(err)
			}
			v = r.Value(onErrorArg)
		case found:
			return v
		case r.Bool(failOnEmptyArg):
			panic(pgerr.New(pgerr.NoSQLJSONItem, "no SQL/JSON item found for specified path"))
		default:
			v = r.Value(onEmptyArg)
		}
		return pgerr.Must(v, r.Conform(r.Result, v))
	}
}

func resultOfText(r *row, text string) value {
	return pgerr.Must(r.Result.Input(nil, []byte(text), r.Format()))
}

func existsResult(r *row) (value, bool) {
	target, path, c := standardArguments(r)
	exists := pgerr.Must(path.Exists(target, c))
	if r.Result.Underlying().Is(types.Int4) {
		return types.BoolValue(exists), true
	}
	return resultOfText(r, strconv.FormatBool(exists)), true
}

func valueResult(r *row) (value, bool) {
	switch items := findItems(r); {
	case len(items) == 0:
		return types.Null, false
	case len(items) > 1:
		panic(pgerr.New(pgerr.MoreThanOneSQLJSONItem, "JSON path expression in JSON_VALUE must return single scalar item"))
	case !items[0].IsScalar():
		panic(pgerr.New(pgerr.SQLJSONScalarRequired, "JSON path expression in JSON_VALUE must return single scalar item"))
	case items[0].Kind() == jsondoc.Null:
		return types.Null, true
	case isJSON(r.Result):
		return types.TextValue(string(items[0].Doc)), true
	case items[0].Kind() == jsondoc.Boolean:
		return resultOfText(r, items[0].Text()[:1]), true
	default:
		return resultOfText(r, items[0].SQLText(r.Format().Clock())), true
	}
}

func queryResult(r *row) (value, bool) {
	items := docsOf(findItems(r))
	if len(items) >= int(r.Int(wrapFromArg)) {
		items = []doc{doc(jsondoc.NewArray(items).AppendCanonical(nil))}
	}
	switch t := r.Result.Underlying(); {
	case len(items) == 0:
		return types.Null, false
	case len(items) > 1:
		panic(pgerr.New(pgerr.MoreThanOneSQLJSONItem, "JSON path expression in JSON_QUERY must return single item when no wrapper is requested").
			Hint("Use the WITH WRAPPER clause to wrap SQL/JSON items into an array."))
	case items[0].Kind() == jsondoc.String && r.Bool(omitQuotesArg):
		return resultOfText(r, items[0].Text()), true
	case items[0].Kind() == jsondoc.String || isJSON(t) || t.Category == types.CategoryString:
		return resultOfText(r, string(items[0])), true
	default:
		return populate(r, t, items[0], types.Null), true
	}
}
