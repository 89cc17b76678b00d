package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

type doc = jsondoc.Doc

func init() {
	const sample = `'{"a": {"b": ["x", "y"]}}'`
	field := func(r *row, d doc) doc { return d.Field(r.Text(1)) }
	element := func(r *row, d doc) doc {
		if d.IsScalar() && r.Args[0].Is(types.JSONB) { // which acts as an array of itself
			d = "[" + d + "]"
		}
		return d.Index(int(r.Int(1)))
	}
	path := func(r *row, d doc) doc { return follow(d, r.Array(1).Elems) }
	keys := func(all bool) overload {
		return kernel.F2("jsonb, text[] -> bool", func(d doc, keys types.Array) bool {
			return all != slices.ContainsFunc(keys.Elems, func(key value) bool { return !key.Null && hasKey(d, asString(key.Bytes)) != all })
		})
	}
	register("JSON",
		fn("->", "An object's field, or an array's element counting from 0.", sample+"::json -> 'a'", `{"b": ["x", "y"]}`,
			slices.Concat(accessors("text -> T", field), accessors("int4 -> T", element))...),
		fn("->>", "A field or an element, as text.", `'["x", "y"]'::jsonb ->> -1`, "y",
			slices.Concat(accessors("text -> text", field), accessors("int4 -> text", element))...),
		fn("#>", "The value at a path.", sample+"::json #> '{a,b,1}'", `"y"`, accessors("text[] -> T", path)...),
		fn("#>>", "The value at a path, as text.", sample+"::json #>> '{a,b,1}'", "y", accessors("text[] -> text", path)...),
		fn("@>", "Whether the first document contains the second.", `'{"a": 1, "b": 2}'::jsonb @> '{"b": 2}'`, "t",
			kernel.F2("jsonb, jsonb -> bool", doc.Contains)),
		fn("<@", "Whether the second document contains the first.", `'[2]'::jsonb <@ '[1, 2]'`, "t",
			kernel.F2("jsonb, jsonb -> bool", func(part, d doc) bool { return d.Contains(part) })),
		fn("? jsonb_exists", "Whether a string is a key or an element at the top level.", sample+"::jsonb ? 'b'", "f", kernel.F2("jsonb, text -> bool", hasKey)),
		fn("?| jsonb_exists_any", "Whether any of the strings is a key or an element.", sample+"::jsonb ?| '{a,b}'", "t", keys(false)),
		fn("?& jsonb_exists_all", "Whether all of the strings are keys or elements.", sample+"::jsonb ?& '{a,b}'", "f", keys(true)),
	)
	for _, t := range []string{"json", "jsonb"} {
		steps := func(r *row, d doc) doc { return follow(d, rest(r, 1)) }
		register("JSON",
			fn(t+"_typeof", "The kind of the value at the top level.", t+"_typeof('-1.5')", "number",
				kernel.F1(t+" -> text", func(d doc) string { return d.Kind().String() })),
			fn(t+"_array_length", "The number of an array's elements.", t+"_array_length('[1, [2, 3]]')", "2",
				kernel.F1(t+" -> int4", func(d doc) int { return expectKind(d, jsondoc.Array, "get array length of").Len() })),
			fn(t+"_extract_path", "The value at a path.", t+"_extract_path("+sample+", 'a', 'b')", `["x", "y"]`, accessor(t+", text... -> "+t, steps)),
			fn(t+"_extract_path_text", "The value at a path, as text.", t+"_extract_path_text("+sample+", 'a', 'b', '0')", "x", accessor(t+", text... -> text", steps)),
			fn(t+"_object_keys", "An object's keys.", t+`_object_keys('{"a": 1, "b": 2}')`, "a; b", kernel.F2(t+" -> text", eachMember)),
			fn(t+"_each", "An object's keys and values.", "* FROM "+t+`_each('{"a": "x"}')`, `a|"x"`, kernel.F2(t+" -> key text, value "+t, eachMember)),
			fn(t+"_each_text", "An object's keys and values, as text.", "* FROM "+t+`_each_text('{"a": "x"}')`, "a|x",
				kernel.F2(t+" -> key text, value text", eachMember)),
			fn(t+"_array_elements", "An array's elements.", t+`_array_elements('[1, "x"]')`, `1; "x"`, kernel.F2(t+" -> value "+t, eachElement)),
			fn(t+"_array_elements_text", "An array's elements, as text.", t+`_array_elements_text('[1, "x"]')`, "1; x", kernel.F2(t+" -> value text", eachElement)),
			fn(t+"_to_record", "An object as a row with the columns that AS gives.", "* FROM "+t+`_to_record('{"a": 1, "b": [2]}') AS t(a int, b int[])`, "1|{2}",
				kernel.F2(t+" -> record", func(r *row, d doc) value {
					return populate(r, r.Result, expectKind(d, jsondoc.Object, "make a row of"), types.Null)
				}, stable)),
			fn(t+"_to_recordset", "An array of objects as rows.", "* FROM "+t+`_to_recordset('[{"a": 1}, {"a": 2}]') AS t(a int)`, "1; 2",
				kernel.F2(t+" -> record", func(r *row, d doc) kernel.Set { return populateAll(r, d, types.Null) }, stable)),
			fn(t+"_populate_record", "A row with the fields that an object has replaced.", t+`_populate_record(ROW(1, 2), '{"f2": 5}')`, "(1,5)",
				kernel.F2("anyelement, "+t+" -> anyelement", func(r *row, base value) value {
					if r.IsNull(1) {
						return base
					}
					return populate(r, r.Result, expectKind(jsondoc.Of(r.Bytes(1)), jsondoc.Object, "make a row of"), base)
				}, calledOnNull, stable)),
			fn(t+"_populate_recordset", "Such a row for each object of an array.", t+`_populate_recordset(ROW(1, 2), '[{"f1": 3}, {"f2": 5}]')`, "(3,2); (1,5)",
				kernel.F3("anyelement, "+t+" -> anyelement", func(r *row, base, d value) kernel.Set {
					if d.Null {
						return kernel.SetOf(nil)
					}
					return populateAll(r, jsondoc.Of(d.Bytes), base)
				}, calledOnNull, stable)),
		)
	}
	registerJSONCasts()
}

// rest returns the arguments from one on.
func rest(r *row, first int) (values []value) {
	for k := first; k < len(r.Args); k++ {
		values = append(values, r.Value(k))
	}
	return values
}

// docValue returns part of a document as a value of type t, which is text or the document's own.
func docValue(d doc, t types.T) value {
	switch {
	case d == "" || d == "null" && t.Is(types.Text):
		return types.Null
	case t.Is(types.Text):
		return types.TextValue(d.Text())
	}
	return types.TextValue(string(d))
}

func accessor(signature string, get func(*row, doc) doc) overload {
	return kernel.F2(signature, func(r *row, d doc) kernel.Maybe[string] {
		if d = get(r, d); r.Result.Is(types.Text) {
			return kernel.If(d.Text(), d.Kind() > jsondoc.Null)
		}
		return kernel.If(string(d), d != "")
	})
}

func accessors(signature string, get func(*row, doc) doc) []overload {
	return forTypes("json jsonb", "T, "+signature, func(signature string) overload { return accessor(signature, get) })
}

func follow(d doc, path []value) doc {
	for _, step := range path {
		if step.Null {
			return ""
		}
		d = d.Step(asString(step.Bytes))
	}
	return d
}

func hasKey(d doc, key string) bool {
	return d.Field(key) != "" || d.Contains(doc(jsondoc.AppendString(nil, key)))
}

func expectKind(d doc, kind jsondoc.Kind, action string) doc {
	switch {
	case d.Kind() == kind:
		return d
	case d.IsScalar():
		panic(invalidParameter("cannot %s a scalar", action))
	}
	panic(invalidParameter("cannot %s a non-%s", action, kind))
}

func eachMember(r *row, d doc) kernel.Set {
	var rows []value
	for key, v := range expectKind(d, jsondoc.Object, "deconstruct").Members() {
		if r.Result.IsRow() {
			rows = append(rows, r.Record(types.TextValue(key), docValue(v, r.Result.Fields[1].Type)))
		} else {
			rows = append(rows, types.TextValue(key))
		}
	}
	return kernel.SetOf(rows)
}

func eachElement(r *row, d doc) kernel.Set {
	var rows []value
	for element := range expectKind(d, jsondoc.Array, "extract elements from").Elements() {
		rows = append(rows, docValue(element, r.Result))
	}
	return kernel.SetOf(rows)
}

func populateAll(r *row, d doc, base value) kernel.Set {
	var rows []value
	for element := range expectKind(d, jsondoc.Array, "make rows of").Elements() {
		rows = append(rows, populate(r, r.Result, expectKind(element, jsondoc.Object, "make a row of"), base))
	}
	return kernel.SetOf(rows)
}

// populate converts a document to type t. What it lacks comes from base.
func populate(r *row, t types.T, d doc, base value) value {
	switch t = t.Underlying(); {
	case d == "":
		return base
	case d == "null":
		return types.Null
	case t.Is(types.JSON) || t.Is(types.JSONB):
		return must(t.Parse(nil, []byte(d), nil))
	case t.IsRow() && d.Kind() == jsondoc.Object:
		fields := types.DecodeRow(base.Bytes, t.Fields)
		for i, f := range t.Fields {
			fields[i] = populate(r, f.Type, d.Field(f.Name), fields[i])
		}
		return value{Bytes: types.AppendRow(nil, t.Fields, fields)}
	case t.IsArray() && d.Kind() == jsondoc.Array:
		var elements []value
		nested := d.Index(0).Kind() == jsondoc.Array
		for element := range d.Elements() {
			if nested {
				elements = append(elements, populate(r, t, element, types.Null))
			} else {
				elements = append(elements, populate(r, t.Element(), element, types.Null))
			}
		}
		if nested {
			return value{Bytes: types.AppendArray(nil, t.Elem, stack(elements, t.Elem))}
		}
		return types.ArrayValue(t.Element(), elements...)
	}
	return must(t.Input(nil, []byte(d.Text()), r.Format()))
}

func registerJSONCasts() {
	function.RegisterCast(function.Assignment, kernel.F1("json -> jsonb", identity[doc]), relabel("jsonb -> json"))
	for _, t := range []types.T{types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		function.RegisterCast(function.Explicit, kernel.F2("jsonb -> "+t.Name, func(r *row, d doc) value {
			switch kind := d.Kind(); {
			case kind == jsondoc.Boolean && t.Is(types.Bool):
				return types.BoolValue(d == "true")
			case kind != jsondoc.Number || t.Is(types.Bool):
				panic(invalidParameter("cannot cast jsonb %s to type %s", kind, t))
			case t.Rep == types.RepInt:
				return types.IntValue(numberToInt(r, d.Number()))
			}
			return must(t.Parse(nil, []byte(d), nil))
		}))
	}
}
