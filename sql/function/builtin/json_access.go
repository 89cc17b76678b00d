package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/internal/trail"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

type doc = jsondoc.Doc

func isJSON(t types.T) bool { return t.Is(types.JSON) || t.Is(types.JSONB) }

func init() {
	const sample = `'{"a": {"b": ["x", "y"]}}'`
	field := func(r *row, d doc) doc {
		if r.Args[0].Is(types.JSONB) {
			return kernel.Memo(r.Call, r.Text(1), jsondoc.NewKey).Of(d)
		}
		return d.Field(r.Text(1))
	}
	element := func(r *row, d doc) doc {
		if d.IsScalar() && r.Args[0].Is(types.JSONB) { // which acts as an array of itself
			d = "[" + d + "]"
		}
		return d.IndexAlong(function.StateOf[trail.Trail](r.Call), int(r.Int(1)))
	}
	path := func(r *row, d doc) doc { return follow(d, r.Array(1).Elems) }
	hasAny := func(r *row, d doc, keys array) bool { return findsKey(r, d, keys, true) }
	hasAll := func(r *row, d doc, keys array) bool { return !findsKey(r, d, keys, false) }
	register("JSON",
		fn("->", "An object's field, or an array's element counting from 0.", sample+"::json -> 'a'", `{"b": ["x", "y"]}`,
			slices.Concat(accessors("text -> T", field), accessors("int4 -> T", element))...),
		fn("->>", "A field or an element, as text.", `'["x", "y"]'::jsonb ->> -1`, "y",
			slices.Concat(accessors("text -> text", field), accessors("int4 -> text", element))...),
		fn("#>", "The value at a path.", sample+"::json #> '{a,b,1}'", `"y"`, accessors("text[] -> T", path)...),
		fn("#>>", "The value at a path, as text.", sample+"::json #>> '{a,b,1}'", "y", accessors("text[] -> text", path)...),
		fn("@>", "Whether the first document contains the second.", `'{"a": 1, "b": 2}'::jsonb @> '{"b": 2}'`, "t",
			kernel.F3("jsonb, jsonb -> bool", func(r *row, d, part doc) bool { return d.Contains(r.Ctx, part) })),
		fn("<@", "Whether the second document contains the first.", `'[2]'::jsonb <@ '[1, 2]'`, "t",
			kernel.F3("jsonb, jsonb -> bool", func(r *row, part, d doc) bool { return d.Contains(r.Ctx, part) })),
		fn("? jsonb_exists", "Whether a string is a key or an element at the top level.", sample+"::jsonb ? 'b'", "f",
			kernel.F3("jsonb, text -> bool", hasKey)),
		fn("?| jsonb_exists_any", "Whether any of the strings is a key or an element.", sample+"::jsonb ?| '{a,b}'", "t",
			kernel.F3("jsonb, text[] -> bool", hasAny)),
		fn("?& jsonb_exists_all", "Whether all of the strings are keys or elements.", sample+"::jsonb ?& '{a,b}'", "f",
			kernel.F3("jsonb, text[] -> bool", hasAll)),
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
		)
	}
	registerJSONCasts()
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

func hasKey(r *row, d doc, key string) bool {
	if d.Kind() == jsondoc.Object {
		return kernel.Memo(r.Call, key, jsondoc.NewKey).Of(d) != ""
	}
	return d.Contains(r.Ctx, doc(jsondoc.AppendString(nil, key)))
}

// findsKey reports whether d has one of the keys or, unless present is set, whether it lacks one.
func findsKey(r *row, d doc, keys array, present bool) bool {
	fields := d.Fields(len(keys.Elems))
	return slices.ContainsFunc(keys.Elems, func(key value) bool {
		pgerr.CheckInterrupt(r.Ctx)
		switch {
		case key.Null:
			return false
		case d.Kind() == jsondoc.Object:
			return (fields.Get(asString(key.Bytes)) != "") == present
		}
		return hasKey(r, d, asString(key.Bytes)) == present
	})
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
			return pgerr.Must(t.Parse(nil, []byte(d), nil))
		}))
	}
}
