package builtin

import (
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func init() {
	const target = "jsonb_in jsonb, path text[], replacement jsonb, "
	register("JSON",
		fn("|| jsonb_concat", "Merges two objects, or joins anything else into an array.", `'{"a": 1}'::jsonb || '{"b": 2}'`, `{"a": 1, "b": 2}`,
			kernel.F2("jsonb, jsonb -> jsonb", func(a, b doc) doc {
				if a.Kind() == jsondoc.Object && b.Kind() == jsondoc.Object {
					return jsondoc.NewObject(append(a.MemberList(), b.MemberList()...))
				}
				return jsondoc.NewArray(append(asElements(a), asElements(b)...))
			})),
		fn("- jsonb_delete", "Removes keys, strings or the element at an index.", `'["a", "b"]'::jsonb - 'a'`, `["b"]`,
			kernel.F2("jsonb, text -> jsonb", func(d doc, key value) doc { return withoutKeys(d, array{Elems: []value{key}}) }),
			kernel.F2("jsonb, text[] -> jsonb", withoutKeys),
			kernel.F2("jsonb, int4 -> jsonb", func(d doc, i int64) doc {
				if notScalar(d, "delete from").Kind() == jsondoc.Object {
					panic(invalidParameter("cannot delete from object using integer index"))
				}
				return pathEdit{path: []value{types.TextValue(strconv.FormatInt(i, 10))}}.apply(d, 0)
			})),
		fn("#- jsonb_delete_path", "Removes the value at a path.", `'["a", {"b": 1}]'::jsonb #- '{1,b}'`, `["a", {}]`,
			kernel.F2("jsonb, text[] -> jsonb", deletePath)),
		fn("jsonb_set", "Replaces the value at a path, or adds it.", `jsonb_set('{"a": [1]}', '{a,0}', '2')`, `{"a": [2]}`,
			kernel.F4(target+"create_if_missing bool = true -> jsonb", setPath)),
		fn("jsonb_set_lax", "jsonb_set, with a choice of what a NULL value does.", `jsonb_set_lax('{"a": 1}', '{a}', NULL, true, 'delete_key')`, "{}",
			kernel.F1(target+"create_if_missing bool = true, null_value_treatment text = use_json_null -> jsonb", setPathLax, calledOnNull)),
		fn("jsonb_insert", "Inserts a value before or after the place that a path names.", `jsonb_insert('[0, 1]', '{1}', '"x"')`, `[0, "x", 1]`,
			kernel.F4(target+"insert_after bool = false -> jsonb", func(d doc, path array, v doc, after bool) doc {
				return pathEdit{path: path.Elems, value: v, create: true, insert: true, after: after}.apply(notScalar(d, "set path in"), 0)
			})),
		fn("jsonb_pretty", "A document as indented text.", `jsonb_pretty('[1]') = E'[\n    1\n]'`, "t",
			kernel.F2("jsonb -> text", func(dst buf, d doc) buf { return d.AppendPretty(dst) })),
	)
}

func asElements(d doc) []doc {
	if d.Kind() == jsondoc.Array {
		return slices.Collect(d.Elements())
	}
	return []doc{d}
}

func notScalar(d doc, action string) doc {
	if d.IsScalar() {
		panic(invalidParameter("cannot %s scalar", action))
	}
	return d
}

func withoutKeys(d doc, keys array) doc {
	if len(keys.Dims) > 1 {
		panic(subscriptError("wrong number of array subscripts"))
	}
	listed := map[string]bool{}
	for _, key := range keys.Elems {
		if !key.Null {
			listed[asString(key.Bytes)] = true
		}
	}
	if notScalar(d, "delete from").Kind() == jsondoc.Object {
		return jsondoc.NewObject(slices.DeleteFunc(d.MemberList(), func(m jsondoc.Member) bool { return listed[m.Key] }))
	}
	return jsondoc.NewArray(slices.DeleteFunc(asElements(d), func(e doc) bool { return e.Kind() == jsondoc.String && listed[e.Text()] }))
}

func deletePath(d doc, path array) doc {
	return pathEdit{path: path.Elems}.apply(notScalar(d, "delete path in"), 0)
}

func setPath(d doc, path array, v doc, create bool) doc {
	return pathEdit{path: path.Elems, value: v, create: create}.apply(notScalar(d, "set path in"), 0)
}

func setPathLax(r *row) doc {
	if r.IsNull(0) || r.IsNull(1) || r.IsNull(3) {
		return ""
	}
	d, treatment := jsondoc.Of(r.Bytes(0)), string(r.Value(4).Bytes)
	switch {
	case !r.IsNull(2) && !r.IsNull(4):
		return setPath(d, r.Array(1), jsondoc.Of(r.Bytes(2)), r.Bool(3))
	case treatment == "use_json_null":
		return setPath(d, r.Array(1), "null", r.Bool(3))
	case treatment == "delete_key":
		return deletePath(d, r.Array(1))
	case treatment == "return_target":
		return d
	case treatment == "raise_exception":
		panic(pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null"))
	}
	panic(invalidParameter(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`))
}

// pathEdit changes the value at a path, or removes it if value is missing.
type pathEdit struct {
	path                  []value
	value                 doc
	create, insert, after bool
}

func (e pathEdit) apply(d doc, level int) doc {
	if level == len(e.path) || level == 0 && !e.create && d.Len() == 0 {
		return d
	}
	if e.path[level].Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1))
	}
	switch step := asString(e.path[level].Bytes); d.Kind() {
	case jsondoc.Object:
		return jsondoc.NewObject(e.inObject(d.MemberList(), step, level))
	case jsondoc.Array:
		i, err := strconv.ParseInt(step, 10, 32)
		if err != nil {
			panic(pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step))
		}
		return jsondoc.NewArray(e.inArray(asElements(d), int(i), level))
	}
	return d
}

func (e pathEdit) inObject(members []jsondoc.Member, key string, level int) []jsondoc.Member {
	i, last := slices.IndexFunc(members, func(m jsondoc.Member) bool { return m.Key == key }), level == len(e.path)-1
	switch {
	case i < 0 && last && e.create:
		return append(members, jsondoc.Member{Key: key, Value: e.value})
	case i < 0:
	case !last:
		members[i].Value = e.apply(members[i].Value, level+1)
	case e.insert:
		panic(invalidParameter("cannot replace existing key").Hint("Try using the function jsonb_set to replace key value."))
	case e.value == "":
		return slices.Delete(members, i, i+1)
	default:
		members[i].Value = e.value
	}
	return members
}

func (e pathEdit) inArray(elements []doc, i, level int) []doc {
	if i < 0 {
		i += len(elements)
	}
	switch exists, last := i >= 0 && i < len(elements), level == len(e.path)-1; {
	case !exists && last && e.create:
		return slices.Insert(elements, min(max(i, 0), len(elements)), e.value)
	case !exists:
	case !last:
		elements[i] = e.apply(elements[i], level+1)
	case e.insert && e.after:
		return slices.Insert(elements, i+1, e.value)
	case e.insert:
		return slices.Insert(elements, i, e.value)
	case e.value == "":
		return slices.Delete(elements, i, i+1)
	default:
		elements[i] = e.value
	}
	return elements
}

// assignAt is assignment to subscripts, which makes whatever the path lacks.
func assignAt(d doc, path []value, v doc) doc {
	if len(path) == 0 {
		return v
	}
	step := asString(path[0].Bytes)
	index, notIndex := strconv.ParseInt(step, 10, 32)
	switch {
	case d.Kind() == jsondoc.Object || d == "" && notIndex != nil:
		return jsondoc.NewObject(append(d.MemberList(), jsondoc.Member{Key: step, Value: assignAt(d.Field(step), path[1:], v)}))
	case d != "" && d.IsScalar():
		panic(invalidParameter("cannot replace existing key").Detail("The path assumes key is a composite object, but it is a scalar value."))
	case notIndex != nil:
		panic(pgerr.New(pgerr.InvalidTextRepresentation, `path element is not an integer: "%s"`, step))
	}
	elements, i := slices.Collect(d.Elements()), int(index)
	if i < 0 {
		if i += len(elements); i < 0 {
			panic(invalidParameter("path element is out of range: %d", index))
		}
	}
	kernel.CheckSize(int64(i) * valueSize)
	for len(elements) <= i {
		elements = append(elements, "null")
	}
	elements[i] = assignAt(d.Index(i), path[1:], v)
	return jsondoc.NewArray(elements)
}
