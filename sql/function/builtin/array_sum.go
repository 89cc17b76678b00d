package builtin

import (
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// These have no topic, since the reference's examples must run on PostgreSQL too.
func init() {
	var sums, additions []overload
	for _, t := range [][2]string{{"int2[]", "int8[]"}, {"int4[]", "int8[]"}, {"int8[]", "int8[]"}, {"float8[]", "float8[]"}} {
		sums = append(sums, arraySum.Overload(t[0]+" -> "+t[1]))
	}
	for _, t := range []string{"int8[]", "float8[]"} {
		additions = append(additions, kernel.F1(t+", "+t+" -> "+t, func(r *row) value {
			sum := r.Array(0)
			addElements(&sum, r.Array(1), r.Result.Elem)
			return value{Bytes: types.AppendArray(nil, r.Result.Elem, sum)}
		}))
	}
	register("",
		fn("sum", "The sums of arrays of one shape, by element.", "", "", sums...),
		fn("matrix_add", "The sum of two arrays of one shape, by element.", "", "", additions...),
		fn("int8inc", "Adds one. Users' aggregates count by it.", "", "", kernel.F1("int8 -> int8", func(n int64) int64 { return addInt8(n, 1) })),
		fn("int2_sum", "Adds to a sum, skipping NULLs. It is for users' aggregates.", "", "", kernel.F1("int8, int2 -> int8", addUnlessNull, calledOnNull)),
		fn("int4_sum", "Adds to a sum, skipping NULLs. It is for users' aggregates.", "", "", kernel.F1("int8, int4 -> int8", addUnlessNull, calledOnNull)),
	)
}

func addUnlessNull(r *row) value {
	switch {
	case r.IsNull(0):
		return r.Value(1)
	case r.IsNull(1):
		return r.Value(0)
	}
	return types.IntValue(addInt8(r.Int(0), r.Int(1)))
}

func addInt8(a, b int64) int64 {
	sum := a + b
	if (sum > a) != (b > 0) {
		panic(kernel.OutOfRange(types.Int8))
	}
	return sum
}

// runningArray is the sum of the arrays so far.
type runningArray struct {
	sum  array
	seen bool
}

var arraySum = kernel.Fold[runningArray]{
	Add: func(s *runningArray, r *row) {
		term := r.Array(0)
		if !s.seen {
			s.seen = true
			s.sum = array{Dims: slices.Clone(term.Dims), Elems: make([]value, len(term.Elems))}
		}
		addElements(&s.sum, term, r.Result.Elem)
	},
	Final: func(s *runningArray, c *function.Call) value {
		if !s.seen {
			return types.Null
		}
		return value{Bytes: types.AppendArray(nil, c.Result.Elem, s.sum)}
	},
	Size: func(s *runningArray) int { return int(unsafe.Sizeof(value{})) * len(s.sum.Elems) },
}

func addElements(sum *array, term array, elem *types.Def) {
	if !slices.EqualFunc(sum.Dims, term.Dims, func(a, b types.Dim) bool { return a.Len == b.Len }) {
		panic(subscriptError("cannot add arrays of different dimensions"))
	}
	for i, x := range term.Elems {
		switch total := sum.Elems[i]; {
		case x.Null || total.Null:
			panic(pgerr.New(pgerr.NullValueNotAllowed, "cannot add arrays that have null elements"))
		case elem.Rep == types.RepFloat:
			sum.Elems[i] = types.FloatValue(total.Float() + x.Float())
		default:
			sum.Elems[i] = types.IntValue(addInt8(total.Word, x.Word))
		}
	}
}
