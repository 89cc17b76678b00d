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
			if pgerr.Check(jsondoc.Check(text)); unique {
				pgerr.Check(checkKeys(jsondoc.Of(text), true))
			}
			return text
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
		pgerr.Check(checkKeys(objectOfArgs(r, 2, false), false))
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
