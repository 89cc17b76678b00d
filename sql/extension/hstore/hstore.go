package hstore

import (
	"slices"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	fromArray := kernel.F1("text[] -> hstore", ofArray)
	function.RegisterCast(function.Explicit, fromArray, toJSON("json", false), toJSON("jsonb", false))

	fn := kernel.Describe
	const h = "'a=>1, b=>NULL'::hstore"
	const both = `"a"=>"1", "b"=>NULL`
	fetch := kernel.F2("hstore, text -> text", func(h, key []byte) types.Value { v, _ := lookUp(h, key); return v }, kernel.Infallible)
	extension.Register(extension.Extension{Name: name, Version: "1.8", Comment: "data type for storing sets of (key, value) pairs"},
		fn("hstore", "Makes one of a row, of a key and a value, of arrays of keys and values, or of one array of both.", "hstore(ARRAY['a', '1', 'b', NULL])", both,
			kernel.F2("record -> hstore", ofRecord, kernel.CalledOnNull), kernel.F2("text, text -> hstore", ofPair, kernel.CalledOnNull),
			kernel.F1("text[], text[] -> hstore", ofArrays, kernel.CalledOnNull), fromArray),
		fn("=", "Equal.", h+" = 'b=>NULL, a=>1'", "t", comparison(function.Equal)),
		fn("<>", "Not equal.", h+" <> 'a=>1'", "t", comparison(function.NotEqual)),
		fn("->", "The value of a key, or of several.", h+" -> 'a'", "1", fetch, kernel.F2("hstore, text[] -> text[]", valuesOf)),
		fn("fetchval", "The value of a key.", "fetchval("+h+", 'a')", "1", fetch),
		fn("slice_array", "The values of several keys.", "slice_array("+h+", '{b,a}')", "{NULL,1}", kernel.F2("hstore, text[] -> text[]", valuesOf)),
		fn("|| hs_concat", "Joins two. The second's values win.", h+" || 'b=>2'", `"a"=>"1", "b"=>"2"`, kernel.F2("hstore, hstore -> hstore", concat)),
		fn("? exist isexists", "Whether it has a key.", h+" ? 'b'", "t",
			kernel.F2("hstore, text -> bool", func(h, key []byte) bool { _, found := lookUp(h, key); return found }, kernel.Infallible)),
		fn("?& exists_all", "Whether it has all of some keys.", h+" ?& '{a,c}'", "f",
			kernel.F2("hstore, text[] -> bool", func(h []byte, keys types.Array) bool { return !hasAnyKey(h, keys, false) })),
		fn("?| exists_any", "Whether it has any of some keys.", h+" ?| '{a,c}'", "t",
			kernel.F2("hstore, text[] -> bool", func(h []byte, keys types.Array) bool { return hasAnyKey(h, keys, true) })),
		fn("defined isdefined", "Whether a key's value is not NULL.", "defined("+h+", 'b')", "f",
			kernel.F2("hstore, text -> bool", func(h, key []byte) bool { v, _ := lookUp(h, key); return !v.Null })),
		fn("@> hs_contains", "Whether it has all the pairs of another.", h+" @> 'a=>1'", "t", kernel.F2("hstore, hstore -> bool", contains)),
		fn("<@ hs_contained", "Whether another has all its pairs.", h+" <@ 'a=>1'", "f", kernel.F2("hstore, hstore -> bool", func(a, b []byte) bool { return contains(b, a) })),
		fn("- delete", "Removes a key, several keys, or the pairs of another.", h+" - 'b'::text", `"a"=>"1"`,
			kernel.F2("hstore, text -> hstore", func(h []byte, key types.Value) []byte { return without(h, types.List([]types.Value{key})) }),
			kernel.F2("hstore, text[] -> hstore", without), kernel.F2("hstore, hstore -> hstore", withoutPairs)),
		fn("slice", "Keeps only some keys.", "slice("+h+", '{a,c}')", `"a"=>"1"`, kernel.F2("hstore, text[] -> hstore", slice)),
		fn("#= populate_record", "A row with the fields that it names replaced.", "ROW(1, 2) #= 'f2=>5'::hstore", "(1,5)",
			kernel.F2("anyelement, hstore -> anyelement", populate, kernel.CalledOnNull)),
		fn("%% hstore_to_array", "Its keys and values, in turn.", "%% "+h, "{a,1,b,NULL}", kernel.F1("hstore -> text[]", flattened)),
		fn("%# hstore_to_matrix", "Its pairs, as an array of two dimensions.", "%# "+h, "{{a,1},{b,NULL}}", kernel.F1("hstore -> text[]", matrix)),
		fn("akeys", "Its keys.", "akeys("+h+")", "{a,b}", kernel.F1("hstore -> text[]", func(h []byte) types.Array { return types.List(each(h, keyOf)) })),
		fn("avals", "Its values.", "avals("+h+")", "{1,NULL}", kernel.F1("hstore -> text[]", func(h []byte) types.Array { return types.List(each(h, valueOf)) })),
		fn("skeys", "Its keys, as rows.", "skeys("+h+")", "a; b", kernel.F1("hstore -> text", func(h []byte) kernel.Set { return kernel.SetOf(each(h, keyOf)) })),
		fn("svals", "Its values, as rows.", "svals('a=>1, b=>2')", "1; 2", kernel.F1("hstore -> text", func(h []byte) kernel.Set { return kernel.SetOf(each(h, valueOf)) })),
		fn("each", "Its pairs, as rows.", "* FROM each('a=>1, b=>2')", "a|1; b|2", kernel.F2("hs hstore -> key text, value text", func(r *kernel.Row, h []byte) kernel.Set {
			return kernel.SetOf(each(h, func(p pair) types.Value { return r.Record(keyOf(p), p.value) }))
		})),
		fn("hstore_to_json", "As an object of strings.", "hstore_to_json("+h+")", `{"a": "1", "b": null}`, toJSON("json", false)),
		fn("hstore_to_jsonb", "The same as jsonb.", "hstore_to_jsonb("+h+")", `{"a": "1", "b": null}`, toJSON("jsonb", false)),
		fn("hstore_to_json_loose", "As an object in which numbers, t and f are no strings.", "hstore_to_json_loose('a=>1, b=>t')", `{"a": 1, "b": true}`, toJSON("json", true)),
		fn("hstore_to_jsonb_loose", "The same as jsonb.", "hstore_to_jsonb_loose('a=>1, b=>t')", `{"a": 1, "b": true}`, toJSON("jsonb", true)),
		function.Function{Name: function.KeySubscript, Overloads: []function.Overload{fetch}},
		function.Function{Name: function.KeyAssignment, Overloads: []function.Overload{kernel.F3("hstore, text, text -> hstore", assign, kernel.CalledOnNull)}},
	)
}

func comparison(c function.Comparison) function.Overload {
	o := kernel.Declare("hstore, hstore -> bool", kernel.Infallible)
	o.Comparison = c
	return o
}

func keyOf(p pair) types.Value   { return types.Value{Bytes: p.key} }
func valueOf(p pair) types.Value { return p.value }

func each(h []byte, part func(pair) types.Value) (values []types.Value) {
	for _, p := range decode(h) {
		values = append(values, part(p))
	}
	return values
}

func valuesOf(h []byte, keys types.Array) types.Array {
	pairs := decode(h)
	for i, key := range keys.Elems {
		if !key.Null {
			keys.Elems[i], _ = find(pairs, key.Bytes)
		}
	}
	return keys
}

func concat(a, b []byte) []byte { return encode(append(decode(b), decode(a)...)) }

func assign(h, key, value types.Value) []byte {
	if key.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "hstore subscript in assignment must not be null"))
	}
	return encode(append([]pair{{key.Bytes, value}}, decode(h.Bytes)...))
}

// hasAnyKey reports whether any of some keys is present, or else whether any is absent.
func hasAnyKey(h []byte, keys types.Array, present bool) bool {
	pairs := decode(h)
	return slices.ContainsFunc(keys.Elems, func(key types.Value) bool {
		_, found := find(pairs, key.Bytes)
		return !key.Null && found == present
	})
}

func hasPair(pairs []pair, p pair) bool {
	value, found := find(pairs, p.key)
	return found && value.Identical(p.value)
}

func contains(whole, part []byte) bool {
	pairs := decode(whole)
	return !slices.ContainsFunc(decode(part), func(p pair) bool { return !hasPair(pairs, p) })
}

func slice(h []byte, keys types.Array) []byte {
	pairs := decode(h)
	var kept []pair
	for _, key := range keys.Elems {
		if value, found := find(pairs, key.Bytes); found && !key.Null {
			kept = append(kept, pair{key.Bytes, value})
		}
	}
	return encode(kept)
}

func without(h []byte, keys types.Array) []byte { return withoutPairs(h, slice(h, keys)) }

func withoutPairs(h, removed []byte) []byte {
	pairs := decode(removed)
	return encode(slices.DeleteFunc(decode(h), func(p pair) bool { return hasPair(pairs, p) }))
}
