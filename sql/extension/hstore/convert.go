package hstore

import (
	"regexp"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func ofPair(key, value types.Value) types.Value {
	if key.Null {
		return types.Null
	}
	return types.Value{Bytes: encode([]pair{{key.Bytes, value}})}
}

func errSubscripts(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, "%s", message)
}

func ofArray(a types.Array) []byte {
	switch {
	case len(a.Dims) > 2:
		panic(errSubscripts("wrong number of array subscripts"))
	case len(a.Dims) == 2 && a.Dims[1].Len != 2:
		panic(errSubscripts("array must have two columns"))
	case len(a.Elems)%2 != 0:
		panic(errSubscripts("array must have even number of elements"))
	}
	var pairs []pair
	for two := range slices.Chunk(a.Elems, 2) {
		pairs = append(pairs, newPair(two[0], two[1]))
	}
	return encode(pairs)
}

func ofArrays(r *kernel.Row) types.Value {
	keys, values := r.Array(0), r.Array(1)
	switch {
	case r.IsNull(0):
		return types.Null
	case len(keys.Dims) > 1 || len(values.Dims) > 1:
		panic(errSubscripts("wrong number of array subscripts"))
	case r.IsNull(1):
		values.Elems = slices.Repeat([]types.Value{types.Null}, len(keys.Elems))
	case !slices.Equal(keys.Dims, values.Dims):
		panic(errSubscripts("arrays must have same bounds"))
	}
	pairs := make([]pair, len(keys.Elems))
	for i, key := range keys.Elems {
		pairs[i] = newPair(key, values.Elems[i])
	}
	return types.Value{Bytes: encode(pairs)}
}

// fieldValues returns those of a row, which are all NULL if the row is.
func fieldValues(row types.Value, fields []types.Field) []types.Value {
	if row.Null {
		return slices.Repeat([]types.Value{types.Null}, len(fields))
	}
	return types.DecodeRow(row.Bytes, fields)
}

func ofRecord(r *kernel.Row, row types.Value) []byte {
	fields := r.Args[0].Underlying().Fields
	pairs := make([]pair, len(fields))
	for i, value := range fieldValues(row, fields) {
		if !value.Null {
			value = types.Value{Bytes: fields[i].Type.Print(nil, value, r.Format())}
		}
		pairs[i] = pair{[]byte(fields[i].Name), value}
	}
	return encode(pairs)
}

func populate(r *kernel.Row, row types.Value) types.Value {
	fields := r.Args[0].Underlying().Fields
	switch {
	case !r.Args[0].Underlying().IsRow():
		panic(pgerr.New(pgerr.DatatypeMismatch, "first argument must be a rowtype"))
	case r.IsNull(1):
		return row
	}
	values, pairs := fieldValues(row, fields), decode(r.Bytes(1))
	for i, field := range fields {
		if text, found := find(pairs, []byte(field.Name)); found {
			values[i] = text
			if !text.Null {
				values[i] = pgerr.Must(field.Type.Input(nil, text.Bytes, r.Format()))
			}
		}
	}
	row = types.Value{Bytes: types.AppendRow(nil, fields, values)}
	pgerr.Check(r.Conform(r.Args[0], row))
	return row
}

func flattened(h []byte) types.Array {
	var elements []types.Value
	for _, p := range decode(h) {
		elements = append(elements, keyOf(p), p.value)
	}
	return types.List(elements)
}

func matrix(h []byte) types.Array {
	a := flattened(h)
	if len(a.Elems) > 0 {
		a.Dims = []types.Dim{{Len: len(a.Elems) / 2, Lower: 1}, {Len: 2, Lower: 1}}
	}
	return a
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

func toJSON(result string, loose bool) function.Overload {
	return kernel.F2("hstore -> "+result, func(r *kernel.Row, h []byte) types.Value {
		object := []byte("{")
		for i, p := range decode(h) {
			if i > 0 {
				object = append(object, ", "...)
			}
			object = append(jsondoc.AppendString(object, string(p.key)), ": "...)
			object = appendJSONValue(object, p.value, loose)
		}
		return pgerr.Must(r.Result.Parse(nil, append(object, '}'), nil))
	})
}

func appendJSONValue(dst []byte, v types.Value, loose bool) []byte {
	switch text := string(v.Bytes); {
	case v.Null:
		return append(dst, "null"...)
	case loose && text == "t":
		return append(dst, "true"...)
	case loose && text == "f":
		return append(dst, "false"...)
	case loose && jsonNumber.MatchString(text):
		return append(dst, text...)
	default:
		return jsondoc.AppendString(dst, text)
	}
}
