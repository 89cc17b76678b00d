package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// These functions stand behind syntax, so the reference leaves them out.
func init() {
	for name, overloads := range map[string][]overload{
		"SQL/JSON array":  {kernel.F2("absent bool -> json", sqlArray), kernel.F2("absent bool, any... -> json", sqlArray, calledOnNull, stable)},
		"SQL/JSON object": {kernel.F3("absent bool, unique bool -> json", sqlObject), kernel.F3("absent bool, unique bool, any... -> json", sqlObject, calledOnNull, stable)},
		"SQL/JSON is": {kernel.F3("text, kind text, unique bool -> bool", func(text []byte, kind string, unique bool) bool {
			d := jsondoc.Of(text)
			return jsondoc.Check(text) == nil && (kind == "" || kind == d.Kind().String() || kind == "scalar" && d.IsScalar()) && (!unique || checkKeys(d, true) == nil)
		})},
		"SQL/JSON parse": {kernel.F2("text, unique bool -> json", func(text []byte, unique bool) []byte {
			if check(jsondoc.Check(text)); unique {
				check(checkKeys(jsondoc.Of(text), true))
			}
			return text
		})},
		"SQL/JSON query": {kernel.F1("jsonb, jsonpath, jsonb, text, anyelement, bool, anyelement, bool -> anyelement", sqlQuery, calledOnNull, stable)},
		"SQL/JSON rows": {kernel.F1("jsonb, jsonpath, jsonb, silent bool -> jsonb", func(r *row) kernel.Set {
			items, err := queryPath(r)
			if err != nil {
				items = nil
			}
			return setOfDocs(items)
		})},
		"jsonb assign": {kernel.F3("jsonb, text[], jsonb -> jsonb", func(d value, path array, v value) doc {
			if slices.ContainsFunc(path.Elems, isNull) {
				panic(pgerr.New(pgerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null"))
			}
			if v.Null {
				v = types.TextValue("null")
			}
			return assignAt(jsondoc.Of(d.Bytes), path.Elems, jsondoc.Of(v.Bytes))
		}, calledOnNull)},
	} {
		function.Register(function.Function{Name: name, Overloads: overloads})
	}
}

func sqlArray(r *row, absentOnNull bool) doc { return arrayOfArgs(r, 1, absentOnNull) }

func sqlObject(r *row, absentOnNull, unique bool) doc {
	if unique {
		check(checkKeys(objectOfArgs(r, 2, false), false))
	}
	return objectOfArgs(r, 2, absentOnNull)
}

// checkKeys refuses an object that repeats a key, or with deep one within d.
func checkKeys(d doc, deep bool) error {
	seen, children := map[string]bool{}, slices.Collect(d.Elements())
	for key, child := range d.Members() {
		if seen[key] {
			return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, `duplicate JSON object key value: "%s"`, key)
		}
		seen[key], children = true, append(children, child)
	}
	for i := 0; deep && i < len(children); i++ {
		if err := checkKeys(children[i], true); err != nil {
			return err
		}
	}
	return nil
}

// sqlQuery takes a document, a path, variables and a mode, then for an empty
// result and for an error each a value and whether to fail instead.
func sqlQuery(r *row) value {
	const onEmpty, onError = 4, 6
	if r.IsNull(0) || r.IsNull(1) {
		return types.Null
	}
	items, err := runPath(r)
	if err == nil && len(items) == 0 && r.Text(3) != "exists" {
		if r.Bool(onEmpty + 1) {
			panic(pgerr.New(pgerr.NoSQLJSONItem, "no SQL/JSON item found for specified path"))
		}
		return r.Value(onEmpty)
	}
	var result value
	if err == nil {
		result, err = convertItems(r, items, r.Text(3))
	}
	if err == nil {
		return result
	} else if r.Bool(onError + 1) {
		check(err)
	}
	return r.Value(onError)
}

func convertItems(r *row, items []doc, mode string) (_ value, err error) {
	defer pgerr.Catch(&err)
	if mode == "exists" {
		return types.BoolValue(len(items) > 0), nil
	}
	item := items[0]
	switch {
	case mode == "wrap" || mode == "wrap several" && len(items) > 1:
		item = doc(jsondoc.NewArray(items).AppendCanonical(nil))
	case len(items) > 1:
		return types.Null, pgerr.New(pgerr.MoreThanOneSQLJSONItem, "JSON path expression must return single item")
	case mode == "value" && !item.IsScalar():
		return types.Null, pgerr.New(pgerr.SQLJSONScalarRequired, "JSON path expression in JSON_VALUE must return single scalar item")
	case mode == "value" && item.Kind() == jsondoc.Boolean && r.Result.Category == types.CategoryString:
		return types.TextValue(string(item[:1])), nil
	}
	switch isJSON := r.Result.Is(types.JSON) || r.Result.Is(types.JSONB); {
	case mode == "unquote":
		return r.Result.Input(nil, []byte(item.Text()), r.Format())
	case mode != "value" && (isJSON || r.Result.Category == types.CategoryString):
		return types.TextValue(string(item)), nil
	}
	return populate(r, r.Result, item, types.Null), nil
}
