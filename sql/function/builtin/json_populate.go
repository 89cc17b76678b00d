package builtin

import (
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func init() {
	for _, t := range []string{"json", "jsonb"} {
		register("JSON",
			fn(t+"_to_record", "An object as a row with the columns that AS gives.", "* FROM "+t+`_to_record('{"a": 1, "b": [2]}') AS t(a int, b int[])`, "1|{2}",
				kernel.F2(t+" -> record", func(r *row, d doc) value { return rowOfObject(r, r.Result, d, types.Null) }, stable)),
			fn(t+"_to_recordset", "An array of objects as rows.", "* FROM "+t+`_to_recordset('[{"a": 1}, {"a": 2}]') AS t(a int)`, "1; 2",
				kernel.F2(t+" -> record", func(r *row, d doc) kernel.Set { return rowsOfObjects(r, d, types.Null) }, stable)),
			fn(t+"_populate_record", "A row with the fields that an object has replaced.", t+`_populate_record(ROW(1, 2), '{"f2": 5}')`, "(1,5)",
				kernel.F2("anyelement, "+t+" -> anyelement", func(r *row, base value) value {
					if r.IsNull(1) {
						return base
					}
					return rowOfObject(r, r.Result, jsondoc.Of(r.Bytes(1)), base)
				}, calledOnNull, stable)),
			fn(t+"_populate_recordset", "Such a row for each object of an array.", t+`_populate_recordset(ROW(1, 2), '[{"f1": 3}, {"f2": 5}]')`, "(3,2); (1,5)",
				kernel.F3("anyelement, "+t+" -> anyelement", func(r *row, base, d value) kernel.Set {
					if d.Null {
						return kernel.SetOf(nil)
					}
					return rowsOfObjects(r, jsondoc.Of(d.Bytes), base)
				}, calledOnNull, stable)),
		)
	}
	register("JSON",
		fn("jsonb_populate_record_valid", "Whether jsonb_populate_record would succeed.", `jsonb_populate_record_valid(ROW(1), '{"f1": "x"}')`, "f",
			kernel.F3("anyelement, jsonb -> bool", func(r *row, base, d value) bool {
				checkRowType(r.Args[0])
				return d.Null || attempt(func() { rowOfObject(r, r.Args[0], jsondoc.Of(d.Bytes), base) }) == nil
			}, calledOnNull, stable)))
}

func checkRowType(t types.T) {
	switch {
	case !t.IsRow():
		panic(pgerr.New(pgerr.DatatypeMismatch, "first argument must be a row type"))
	case t.Fields == nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "could not determine row type for result").
			Hint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list."))
	}
}

func rowOfObject(r *row, t types.T, d doc, base value) value {
	checkRowType(t)
	v := populate(r, t, expectKind(d, jsondoc.Object, "make a row of"), base)
	return pgerr.Must(v, r.Conform(t, v))
}

func rowsOfObjects(r *row, d doc, base value) kernel.Set {
	checkRowType(r.Result)
	var rows []value
	for element := range expectKind(d, jsondoc.Array, "make rows of").Elements() {
		rows = append(rows, rowOfObject(r, r.Result, element, base))
	}
	return kernel.SetOf(rows)
}

// populate converts a document to type t, but for the checks of domains. What it lacks comes from base.
func populate(r *row, t types.T, d doc, base value) value {
	switch t = t.Underlying(); {
	case d == "":
		return base
	case d == "null":
		return types.Null
	case isJSON(t):
		return pgerr.Must(t.Parse(nil, []byte(d), nil))
	case t.IsRow() && d.Kind() != jsondoc.String:
		fields := types.DecodeRow(base.Bytes, t.Fields)
		expectKind(d, jsondoc.Object, "make a row of")
		for i, f := range t.Fields {
			fields[i] = populate(r, f.Type, d.Field(f.Name), fields[i])
		}
		return value{Bytes: types.AppendRow(nil, t.Fields, fields)}
	case t.IsArray() && d.Kind() == jsondoc.Array:
		return value{Bytes: types.AppendArray(nil, t.Elem, populateArray(r, t.Element(), d))}
	}
	return pgerr.Must(t.Input(nil, []byte(d.Text()), r.Format()))
}

// populateArray takes its dimensions from the first element at each level.
func populateArray(r *row, element types.T, d doc) (a array) {
	for first := d; first.Kind() == jsondoc.Array; first = first.Index(0) {
		a.Dims = append(a.Dims, types.Dim{Len: first.Len(), Lower: 1})
	}
	pgerr.Check(types.CheckDims(a.Dims))
	var add func(d doc, dims []types.Dim)
	add = func(d doc, dims []types.Dim) {
		if len(dims) == 0 {
			a.Elems = append(a.Elems, populate(r, element, d, types.Null))
			return
		}
		if d.Kind() != jsondoc.Array || d.Len() != dims[0].Len {
			panic(pgerr.New(pgerr.InvalidTextRepresentation, "malformed JSON array").Detail("Multidimensional arrays must have sub-arrays with matching dimensions."))
		}
		for inner := range d.Elements() {
			add(inner, dims[1:])
		}
	}
	add(d, a.Dims)
	return a
}
