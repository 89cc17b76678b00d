package builtin

import (
	"context"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func init() {
	// convert can put a line break after each comma of the top level.
	convert := func(r *row, v value) doc {
		comma := ","
		if len(r.Args) > 1 && r.Bool(1) {
			comma = ",\n "
		}
		return doc(appendJSON(nil, r.Args[0], v, r.Format(), comma))
	}
	register("JSON",
		fn("row_to_json", "A row as an object.", "row_to_json(ROW(1, 'x'))", `{"f1":1,"f2":"x"}`, kernel.F2("record, bool = false -> json", convert, stable)),
		fn("array_to_json", "An array as a JSON array.", "array_to_json('{{1,5},{9,NULL}}'::int[])", "[[1,5],[9,null]]",
			kernel.F2("anyarray, bool = false -> json", convert, stable)),
	)
	for _, t := range []string{"json", "jsonb"} {
		asJSONB := func(call string) string { return t + call + "::jsonb" }
		register("JSON",
			fn("to_"+t, "Any value as JSON.", "to_"+t+"(timestamp '2020-01-02 03:04')", `"2020-01-02T03:04:00"`, kernel.F2("anyelement -> "+t, convert, stable)),
			fn(t+"_build_array", "An array of the arguments.", t+"_build_array(1, 'x', NULL)", `[1, "x", null]`,
				kernel.F1("-> "+t, buildArray), kernel.F1("any... -> "+t, buildArray, calledOnNull, stable)),
			fn(t+"_build_object", "An object of keys and values in turn.", asJSONB("_build_object('a', 1, 2, ROW(3))"), `{"2": {"f1": 3}, "a": 1}`,
				kernel.F1("-> "+t, buildObject), kernel.F1("any... -> "+t, buildObject, calledOnNull, stable)),
			fn(t+"_object", "An object of strings, from keys and values in turn or in two arrays.", asJSONB("_object('{a, 1, b, x}')"), `{"a": "1", "b": "x"}`,
				kernel.F2("text[] -> "+t, objectOfPairs), kernel.F3("text[], text[] -> "+t, objectOfArrays)),
			fn(t+"_strip_nulls", "Removes the fields that are null, at every level.", asJSONB(`_strip_nulls('[{"a": null}, null]')`), "[{}, null]",
				kernel.F2(t+", strip_in_arrays bool = false -> "+t, stripNulls)),
		)
	}
}

// AppendJSON appends any value as to_json gives it.
func AppendJSON(dst []byte, t types.T, v types.Value, f *types.Format) []byte {
	return appendJSON(dst, t, v, f, ",")
}

// hasCastToJSON reports whether an extension says how its type becomes JSON.
func hasCastToJSON(t types.T) bool {
	if t.Extension == "" {
		return false
	}
	_, _, ok := function.RegisteredCast(t, types.JSON)
	return ok
}

// appendJSON converts any value. The comma separates the items of the top level.
func appendJSON(dst []byte, t types.T, v value, f *types.Format, comma string) []byte {
	var text []byte
	switch t = t.Underlying(); {
	case v.Null:
		return append(dst, "null"...)
	case isJSON(t):
		return append(dst, v.Bytes...)
	case hasCastToJSON(t):
		cast, _, _ := function.RegisteredCast(t, types.JSON)
		return append(dst, pgerr.Must(cast.Apply(&function.Call{Ctx: context.Background()}, v)).Bytes...)
	case t.Is(types.Bool):
		return strconv.AppendBool(dst, v.IsTrue())
	case t.IsArray():
		element := func(dst []byte, v value) []byte { return appendJSON(dst, t.Element(), v, f, ",") }
		a := types.DecodeArray(v.Bytes, t.Elem)
		if len(a.Dims) < 2 {
			return a.AppendNested(dst, "[", comma, "]", element)
		}
		before := "["
		for i := range a.Dims[0].Len {
			dst = a.Sub(i).AppendNested(append(dst, before...), "[", ",", "]", element)
			before = comma
		}
		return append(dst, ']')
	case t.IsRow():
		dst = append(dst, '{')
		for i, field := range types.DecodeRow(v.Bytes, t.Fields) {
			if i > 0 {
				dst = append(dst, comma...)
			}
			dst = appendJSON(append(jsondoc.AppendString(dst, t.Fields[i].Name), ':'), t.Fields[i].Type, field, f, ",")
		}
		return append(dst, '}')
	case t.Is(types.Date):
		text = datetime.AppendDate(nil, v.Word, datetime.DateStyle{})
	case t.Is(types.Timestamp):
		text = datetime.AppendISO8601(nil, v.Word, nil)
	case t.Is(types.Timestamptz):
		text = datetime.AppendISO8601(nil, v.Word, f.TimeZone)
	default:
		text = t.Print(nil, v, f)
		isNumber := t.Category == types.CategoryNumeric && !t.Is(types.Oid) && !t.Is(types.Money) && !t.IsObjectName()
		if isNumber && text[len(text)-1] <= '9' { // not NaN or Infinity
			return append(dst, text...)
		}
	}
	return jsondoc.AppendString(dst, asString(text))
}

func buildArray(r *row) doc { return arrayOfArgs(r, 0, false) }

func arrayOfArgs(r *row, first int, absentOnNull bool) doc {
	text := []byte{'['}
	for k := first; k < len(r.Args); k++ {
		if absentOnNull && r.IsNull(k) {
			continue
		} else if len(text) > 1 {
			text = append(text, ", "...)
		}
		text = appendJSON(text, r.Args[k], r.Value(k), r.Format(), ",")
	}
	return doc(append(text, ']'))
}

// appendMember appends "key" : value, after a comma unless dst is empty.
func appendMember(dst []byte, ts []types.T, key, v value, f *types.Format) []byte {
	switch t := ts[0].Underlying(); {
	case key.Null:
		panic(pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key"))
	case t.IsArray() || t.IsRow() || isJSON(t):
		panic(invalidParameter("key value must be scalar, not array, composite, or json"))
	case len(dst) > 0:
		dst = append(dst, ", "...)
	}
	dst = jsondoc.AppendString(dst, jsondoc.Of(appendJSON(nil, ts[0], key, f, ",")).Text())
	return appendJSON(append(dst, " : "...), ts[1], v, f, ",")
}

func buildObject(r *row) doc {
	if len(r.Args)%2 != 0 {
		panic(invalidParameter("argument list must have even number of elements").
			Hint("The arguments of %s_build_object() must consist of alternating keys and values.", r.Result.Name))
	}
	return objectOfArgs(r, 0, false)
}

func objectOfArgs(r *row, first int, absentOnNull bool) doc {
	var members []byte
	for k := first; k < len(r.Args); k += 2 {
		if r.IsNull(k) && r.Result.Is(types.JSONB) {
			panic(invalidParameter("argument %d: key must not be null", k+1))
		}
		if !absentOnNull || !r.IsNull(k+1) || r.IsNull(k) {
			members = appendMember(members, r.Args[k:], r.Value(k), r.Value(k+1), r.Format())
		}
	}
	return "{" + doc(members) + "}"
}

func objectOfPairs(r *row, a array) doc {
	switch {
	case len(a.Dims) > 2:
		panic(subscriptError("wrong number of array subscripts"))
	case len(a.Dims) == 2 && a.Dims[1].Len != 2:
		panic(subscriptError("array must have two columns"))
	case len(a.Elems)%2 != 0:
		panic(subscriptError("array must have even number of elements"))
	}
	var members []byte
	for pair := range slices.Chunk(a.Elems, 2) {
		members = appendMember(members, []types.T{types.Text, types.Text}, pair[0], pair[1], r.Format())
	}
	return "{" + doc(members) + "}"
}

func objectOfArrays(r *row, keys, values array) doc {
	if len(keys.Dims) > 1 || len(keys.Dims) != len(values.Dims) {
		panic(subscriptError("wrong number of array subscripts"))
	} else if len(keys.Elems) != len(values.Elems) {
		panic(subscriptError("mismatched array dimensions"))
	}
	var pairs []value
	for i, key := range keys.Elems {
		pairs = append(pairs, key, values.Elems[i])
	}
	return objectOfPairs(r, types.List(pairs))
}

func stripNulls(d doc, inArrays bool) doc {
	switch d.Kind() {
	case jsondoc.Array:
		var elements []doc
		for element := range d.Elements() {
			if element != "null" || !inArrays {
				elements = append(elements, stripNulls(element, inArrays))
			}
		}
		return jsondoc.NewArray(elements)
	case jsondoc.Object:
		members := slices.DeleteFunc(d.MemberList(), func(m jsondoc.Member) bool { return m.Value == "null" })
		for i, m := range members {
			members[i].Value = stripNulls(m.Value, inArrays)
		}
		return jsondoc.NewObject(members)
	case jsondoc.String:
		return doc(jsondoc.AppendString(nil, d.Text()))
	}
	return d
}
