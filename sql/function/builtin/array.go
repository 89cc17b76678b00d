package builtin

import (
	"iter"
	"slices"
	"sort"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

type array = types.Array

func init() {
	const list, item = "anycompatiblearray", "anycompatible"
	appending := kernel.F4(list+", "+item+" -> "+list, appendElement, calledOnNull)
	prepending := kernel.F3(item+", "+list+" -> "+list, prependElement, calledOnNull)
	joining := kernel.F3(list+", "+list+" -> "+list, func(dst buf, a, b value) kernel.Maybe[buf] {
		return kernel.If(joinArrays(dst, a, b), !a.Null || !b.Null)
	}, calledOnNull)
	register("Arrays",
		fn("||", "Joins arrays, or an array and an element.", "ARRAY[1, 2] || 3", "{1,2,3}", appending, prepending, joining),
		fn("array_append", "Adds an element at the end.", "array_append(ARRAY[1, 2], 3)", "{1,2,3}", appending),
		fn("array_prepend", "Adds an element at the start.", "array_prepend(1, ARRAY[2, 3])", "{1,2,3}", prepending),
		fn("array_cat", "Joins two arrays.", "array_cat(ARRAY[[1, 2]], ARRAY[3, 4])", "{{1,2},{3,4}}", joining),
		fn("@>", "Whether the first array has every element of the second.", "ARRAY[1, 4, 3] @> ARRAY[3, 1, 3]", "t",
			kernel.F1("anyarray, anyarray -> bool", func(r *row) bool { return countShared(r, 0, 1) == countOf(r, 1) })),
		fn("<@", "Whether the second array has every element of the first.", "ARRAY[2, 2] <@ ARRAY[1, 2]", "t",
			kernel.F1("anyarray, anyarray -> bool", func(r *row) bool { return countShared(r, 1, 0) == countOf(r, 0) })),
		fn("&&", "Whether two arrays share an element.", "ARRAY[1, 4] && ARRAY[2, 1]", "t",
			kernel.F1("anyarray, anyarray -> bool", overlap)),
		fn("cardinality", "The number of elements.", "cardinality(ARRAY[[1, 2], [3, 4]])", "4",
			kernel.F1("anyarray -> int4", func(a []byte) int { return types.Cardinality(dimsOf(a)) }, infallible)),
		fn("array_ndims", "The number of dimensions.", "array_ndims(ARRAY[[1, 2]])", "2",
			kernel.F1("anyarray -> int4", func(a []byte) kernel.Maybe[int] { return kernel.If(len(dimsOf(a)), len(dimsOf(a)) > 0) }, infallible)),
		fn("array_dims", "The bounds as text.", "array_dims(ARRAY[[1, 2]])", "[1:1][1:2]",
			kernel.F2("anyarray -> text", func(dst buf, a []byte) kernel.Maybe[buf] {
				return kernel.If[buf](types.AppendBounds(dst, dimsOf(a)), len(dimsOf(a)) > 0)
			}, infallible)),
		fn("array_length", "The length of a dimension.", "array_length(ARRAY[1, 2, 3], 1)", "3", ofDimension(func(d types.Dim) int { return d.Len })),
		fn("array_lower", "The lower bound of a dimension.", "array_lower('[0:2]={1,2,3}'::int[], 1)", "0", ofDimension(func(d types.Dim) int { return d.Lower })),
		fn("array_upper", "The upper bound of a dimension.", "array_upper(ARRAY[1, 8, 3], 1)", "3", ofDimension(func(d types.Dim) int { return d.Lower + d.Len - 1 })),
		fn("array_position", "The subscript of the first equal element, perhaps from a start.", "array_position(ARRAY['a', 'b'], 'b')", "2",
			kernel.F3(list+", "+item+", int4 = -2147483648 -> int4", func(r *row, a, v value) kernel.Maybe[int64] {
				if r.IsNull(2) {
					panic(pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null"))
				}
				for at := range positions(r, a, v) {
					if at >= r.Int(2) {
						return kernel.If(at, true)
					}
				}
				return kernel.Maybe[int64]{}
			}, calledOnNull)),
		fn("array_positions", "The subscripts of all equal elements.", "array_positions(ARRAY['a', 'b', 'a'], 'a')", "{1,3}",
			kernel.F3(list+", "+item+" -> int4[]", func(r *row, a, v value) kernel.Maybe[array] {
				var found []value
				for at := range positions(r, a, v) {
					found = append(found, types.IntValue(at))
				}
				return kernel.If(types.List(found), !a.Null)
			}, calledOnNull)),
		fn("array_remove", "Removes all equal elements.", "array_remove(ARRAY[1, 2, 3, 2], 2)", "{1,3}",
			kernel.F3(list+", "+item+" -> "+list, func(r *row, a array, v value) kernel.Maybe[array] {
				refuseNested(a, "removing elements from")
				return kernel.If(withElems(r, a, slices.DeleteFunc(a.Elems, equalTo(r, v))), !r.IsNull(0))
			}, calledOnNull)),
		fn("array_replace", "Replaces all equal elements.", "array_replace(ARRAY[1, 2, 5], 5, 3)", "{1,2,3}",
			kernel.F4(list+", "+item+", "+item+" -> "+list, func(r *row, a array, from, to value) kernel.Maybe[array] {
				for i, v := range a.Elems {
					if equalTo(r, from)(v) {
						a.Elems[i] = to
					}
				}
				return kernel.If(a, !r.IsNull(0))
			}, calledOnNull)),
		fn("array_fill", "An array of copies of a value, with the given lengths and lower bounds.", "array_fill(7, ARRAY[3], ARRAY[2])", "[2:4]={7,7,7}",
			kernel.F2("anyelement, int4[] -> anyarray", fillArray, calledOnNull), kernel.F2("anyelement, int4[], int4[] -> anyarray", fillArray, calledOnNull)),
		fn("unnest", "The elements, as rows.", "unnest(ARRAY[1, 2])", "1; 2", unnesting()),
		fn("generate_subscripts", "The subscripts of a dimension.", "generate_subscripts('[0:1]={7,8}'::int[], 1)", "0; 1",
			kernel.F3("anyarray, int4, bool = false -> int4", subscripts)),
		fn("_pg_expandarray", "Each element with its position.", "* FROM information_schema._pg_expandarray(ARRAY['a', 'b'])", "a|1; b|2",
			kernel.F2("anyarray -> x anyelement, n int4", expandArray)),
		fn("width_bucket", "How many of the sorted thresholds a value has reached.", "width_bucket(5, ARRAY[3, 4, 10])", "2",
			kernel.F3(item+", "+list+" -> int4", func(r *row, v value, bounds array) int {
				if slices.ContainsFunc(bounds.Elems, isNull) {
					panic(pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs"))
				}
				if len(bounds.Dims) > 1 {
					panic(subscriptError("thresholds must be one-dimensional array"))
				}
				return sort.Search(len(bounds.Elems), func(i int) bool { return r.Args[0].Compare(v, bounds.Elems[i]) < 0 })
			})),
	)
}

func dimsOf(encoded []byte) []types.Dim {
	dims, _ := types.DecodeDims(encoded)
	return dims
}

func ofDimension(get func(types.Dim) int) overload {
	return kernel.F2("anyarray, int4 -> int4", func(a []byte, n int64) kernel.Maybe[int] {
		if dims := dimsOf(a); n >= 1 && int(n) <= len(dims) {
			return kernel.If(get(dims[n-1]), true)
		}
		return kernel.Maybe[int]{}
	}, infallible)
}

// unnest yields an array's members as they lie.
type unnest struct{ members []byte }

func unnesting() overload {
	o := kernel.Declare("anyarray -> anyelement")
	o.Rows = func(c *function.Call) function.RowGenerator {
		if c.Result.IsRow() { // whose fields may be wanted as columns
			return unnestRecords.Rows(c)
		}
		return new(unnest)
	}
	return o
}

var unnestRecords = kernel.F1("anyarray -> anyelement", func(a array) kernel.Set { return kernel.SetOf(a.Elems) })

func (u *unnest) Start(args []*vector.Vector, row int) error {
	_, u.members = types.DecodeDims(args[0].Bytes(row))
	return nil
}

func (u *unnest) Next(out []*vector.Vector, limit int) (rows int, _ error) {
	members := u.members
	for ; rows < limit && len(members) > 0; rows++ {
		var member []byte
		member, members = types.CutMember(members)
		out[0].AddMember(member)
	}
	u.members = members
	return rows, nil
}

func appendElement(r *row, dst buf, list, v value) buf {
	dim, members := types.Dim{Lower: 1}, []byte(nil)
	if !list.Null && len(dimsOf(list.Bytes)) > 0 {
		var dims []types.Dim
		dims, members = types.DecodeDims(list.Bytes)
		dim = oneDimension(array{Dims: dims}).Dims[0]
	}
	pgerr.Check(types.CheckDims([]types.Dim{{Len: dim.Len + 1, Lower: dim.Lower}}))
	return types.AppendWithElement(dst, r.Result.Underlying().Elem, dim, members, dim.Len, v)
}

func oneDimension(a array) array {
	if len(a.Dims) > 1 {
		panic(pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array"))
	}
	return a
}

func refuseNested(a array, action string) {
	if len(a.Dims) > 1 {
		panic(pgerr.Unsupported("%s multidimensional arrays", action))
	}
}

// withElems returns a list that keeps a's lower bound.
func withElems(r *row, a array, elems []value) array {
	list := r.Arrays().List(elems)
	if len(a.Dims) > 0 && len(elems) > 0 {
		list.Dims[0].Lower = a.Dims[0].Lower
	}
	return list
}

func prependElement(r *row, v value, a array) array {
	elems := append(r.Arrays().Elems(1+len(a.Elems)), v)
	return withElems(r, oneDimension(a), append(elems, a.Elems...))
}

func joinArrays(dst buf, first, second value) buf {
	switch {
	case first.Null:
		return append(dst, second.Bytes...)
	case second.Null || len(dimsOf(second.Bytes)) == 0:
		return append(dst, first.Bytes...)
	case len(dimsOf(first.Bytes)) == 0:
		return append(dst, second.Bytes...)
	}
	a, firstMembers := types.DecodeDims(first.Bytes)
	b, secondMembers := types.DecodeDims(second.Bytes)
	dims := a
	switch {
	case slices.Equal(a[1:], b[1:]):
		dims[0].Len += b[0].Len
	case slices.Equal(a[1:], b):
		dims[0].Len++
	case slices.Equal(a, b[1:]):
		dims = b
		dims[0].Len++
	default:
		panic(subscriptError("cannot concatenate incompatible arrays").Detail("Arrays with differing dimensions are not compatible for concatenation."))
	}
	pgerr.Check(types.CheckDims(dims))
	dst = types.AppendDims(dst, dims...)
	dst = append(dst, firstMembers...)
	return append(dst, secondMembers...)
}

// compareElements orders two elements of the first argument, NULL last.
func compareElements(r *row, a, b value) int {
	pgerr.CheckInterrupt(r.Ctx)
	elem := r.Args[0].Elem
	switch {
	case elem.Incomparable:
		panic(pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", elem.SQLName))
	case a.Null || b.Null:
		return vector.Bit(a.Null) - vector.Bit(b.Null)
	}
	return elem.Compare(a, b)
}

func equalTo(r *row, v value) func(value) bool {
	return func(other value) bool { return compareElements(r, v, other) == 0 }
}

// countOf returns the number of an argument's elements.
func countOf(r *row, arg int) int { return types.Cardinality(dimsOf(r.Bytes(arg))) }

func overlap(r *row) bool {
	if countOf(r, 0) < countOf(r, 1) {
		return countShared(r, 1, 0) > 0
	}
	return countShared(r, 0, 1) > 0
}

// countShared returns how many of the elements of argument part are in argument whole. NULL is in nothing.
func countShared(r *row, whole, part int) (shared int) {
	// A set repays its making if it is long and often asked.
	const long = 32
	elem := r.Args[whole].Elem
	sought := r.Array(part).Elems
	if countOf(r, whole) >= long && (r.IsConst(whole) || len(sought) >= long) && !elem.Incomparable {
		pgerr.CheckInterrupt(r.Ctx)
		set := function.StateOf[function.MemberSet](r.Call)
		set.Load(r.Bytes(whole), elem)
		for _, v := range sought {
			shared += vector.Bit(set.Has(v))
		}
		return shared
	}
	elements := r.Array(whole).Elems
	for _, v := range sought {
		if !v.Null && slices.ContainsFunc(elements, equalTo(r, v)) {
			shared++
		}
	}
	return shared
}

// positions yields the subscripts of a list's elements that equal v.
func positions(r *row, list, v value) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if list.Null {
			return
		}
		dims, members := types.DecodeDims(list.Bytes)
		refuseNested(array{Dims: dims}, "searching for elements in")
		for i := range types.Cardinality(dims) {
			var element value
			element, members = types.NextMember(members, r.Args[0].Elem)
			if compareElements(r, element, v) == 0 && !yield(int64(dims[0].Lower+i)) {
				return
			}
		}
	}
}

func fillArray(r *row, v value) (a array) {
	lengths, lowers := r.Array(1).Elems, []value(nil)
	if len(r.Args) > 2 {
		if lowers = r.Array(2).Elems; len(lowers) != len(lengths) && !r.IsNull(2) && !r.IsNull(1) {
			panic(subscriptError("wrong number of array subscripts").Detail("Low bound array has different size than dimensions array."))
		}
	}
	if len(r.Array(1).Dims) > 1 {
		panic(subscriptError("wrong number of array subscripts").Detail("Dimension array must be one dimensional."))
	}
	if slices.ContainsFunc(slices.Concat(rest(r, 1), lengths, lowers), isNull) {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null"))
	}
	for i, length := range lengths {
		if a.Dims = append(a.Dims, types.Dim{Len: int(length.Word), Lower: 1}); lowers != nil {
			a.Dims[i].Lower = int(lowers[i].Word)
		}
	}
	pgerr.Check(types.CheckDims(a.Dims))
	kernel.CheckSize(int64(types.Cardinality(a.Dims)) * int64(valueSize+len(v.Bytes)))
	a.Elems = slices.Repeat([]value{v}, types.Cardinality(a.Dims))
	return a
}

// valueSize is the memory of one decoded element.
const valueSize = 40

func subscripts(a []byte, n int64, reverse bool) kernel.Set {
	var rows []value
	if dims := dimsOf(a); n >= 1 && int(n) <= len(dims) {
		for i := range dims[n-1].Len {
			rows = append(rows, types.IntValue(int64(dims[n-1].Lower+i)))
		}
	}
	if reverse {
		slices.Reverse(rows)
	}
	return kernel.SetOf(rows)
}

func expandArray(r *row, a array) kernel.Set {
	for i, v := range a.Elems {
		a.Elems[i] = r.Record(v, types.IntValue(int64(i+1)))
	}
	return kernel.SetOf(a.Elems)
}
