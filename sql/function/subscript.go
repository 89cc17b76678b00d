package function

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/trail"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The bounds of a slice that leaves them out.
const (
	NoLowerBound = math.MinInt64
	NoUpperBound = math.MaxInt64
)

// The names under which an extension registers value[key] and value[key] = text for its type.
const (
	KeySubscript  = "key subscript"
	KeyAssignment = "key assignment"
)

func encodeArray(c *Call, a types.Array) types.Value {
	if len(a.Elems) == 0 {
		a.Dims = nil
	}
	return types.Value{Bytes: types.AppendArray(nil, c.Result.Elem, a)}
}

// MakeArray is ARRAY[...], of elements or of arrays of one shape.
var MakeArray = &Overload{Name: "array", CalledOnNull: true, Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
	if len(args) == 0 || c.Args[0].Is(c.Result) {
		return stackArrays(c, out, args)
	}
	out.Reset(vector.Bytes, c.Rows)
	for row := range c.Rows {
		heap := types.AppendDims(out.Heap(), types.Dim{Len: len(args), Lower: 1})
		for _, arg := range args {
			heap = arg.AppendMember(heap, row, c.Result.Elem)
		}
		out.SetAppended(row, heap)
	}
	return nil
}}

var stackArrays = ByRow(func(c *Call, args []types.Value) (types.Value, error) {
	var whole types.Array
	for i, arg := range args {
		var part types.Array
		if !arg.Null {
			part = types.DecodeArray(arg.Bytes, c.Result.Elem)
		}
		if i > 0 && !slices.Equal(part.Dims, whole.Dims[1:]) {
			return types.Null, pgerr.New(pgerr.ArraySubscriptError, "multidimensional arrays must have array expressions with matching dimensions")
		}
		whole.Dims, whole.Elems = append([]types.Dim{{Len: len(args), Lower: 1}}, part.Dims...), append(whole.Elems, part.Elems...)
	}
	return encodeArray(c, whole), types.CheckDims(whole.Dims)
})

// ElementPosition returns where a row's subscripts lie among an array's elements, or -1.
func ElementPosition(dims []types.Dim, subscripts []*vector.Vector, row int) int {
	if len(dims) != len(subscripts) {
		return -1
	}
	at := 0
	for i, d := range dims {
		offset := int(subscripts[i].Words[row]) - d.Lower
		if offset < 0 || offset >= d.Len {
			return -1
		}
		at = at*d.Len + offset
	}
	return at
}

// ArrayElement is array[i][j]...
var ArrayElement = &Overload{Name: "subscript", Infallible: true, Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
	out.Reset(vector.KindOf(c.Result), 0)
	for row := range c.Rows {
		if err := pgerr.Interrupted(c.Ctx); err != nil {
			return err
		}
		dims, members := types.DecodeDims(args[0].Bytes(row))
		var member []byte
		if at := ElementPosition(dims, args[1:], row); at >= 0 {
			member, _ = types.CutMember(skipMembers(c, members, types.Cardinality(dims), at))
		}
		out.AddMember(member)
	}
	return nil
}}

// skipMembers is types.SkipMembers for a call that may go over the same long array many times.
func skipMembers(c *Call, members []byte, count, n int) []byte {
	elem := c.Result.Underlying().Def
	if n < trail.Near || types.MemberWidth(members, elem, count) > 0 {
		return types.SkipMembers(members, elem, count, n)
	}
	return StateOf[trail.Trail](c).Skip(members, n, func(members []byte) int {
		_, rest := types.CutMember(members)
		return len(members) - len(rest)
	})
}

// eachPosition calls f with the place of every element of a box within an array, in order.
func eachPosition(dims, box []types.Dim, base int, f func(int)) {
	if len(dims) == 0 {
		f(base)
		return
	}
	for i := range box[0].Len {
		eachPosition(dims[1:], box[1:], base*dims[0].Len+box[0].Lower-dims[0].Lower+i, f)
	}
}

// ArraySlice is array[a:b][c:d]..., with a pair of arguments for each dimension.
var ArraySlice = &Overload{Name: "slice", Infallible: true, Kernel: ByRow(func(c *Call, args []types.Value) (types.Value, error) {
	dims, members := types.DecodeDims(args[0].Bytes)
	bounds := args[1:]
	if len(bounds)/2 > len(dims) {
		return encodeArray(c, types.Array{}), nil
	}
	box := slices.Clone(dims)
	var sliceDims []types.Dim
	for i, d := range dims {
		if 2*i < len(bounds) {
			lower := max(int(bounds[2*i].Word), d.Lower)
			upper := min(int(bounds[2*i+1].Word), d.Lower+d.Len-1)
			if upper < lower {
				return encodeArray(c, types.Array{}), nil
			}
			box[i] = types.Dim{Len: upper - lower + 1, Lower: lower}
		}
		sliceDims = append(sliceDims, types.Dim{Len: box[i].Len, Lower: 1})
	}
	// Along the last dimension, the members of the box lie side by side.
	last := len(dims) - 1
	run := box[last].Len
	box[last].Len = 1
	count := types.Cardinality(dims)
	passed := 0
	slice := types.AppendDims(nil, sliceDims...)
	eachPosition(dims, box, 0, func(at int) {
		start := types.SkipMembers(members, c.Result.Elem, count-passed, at-passed)
		members = types.SkipMembers(start, c.Result.Elem, count-at, run)
		passed = at + run
		slice = append(slice, start[:len(start)-len(members)]...)
	})
	return types.Value{Bytes: slice}, nil
})}

// ArrayAssign is SET array[a:b]... = values. Its arguments are the array, the new
// values and the bounds. A value that is no array is one element, and its bounds are equal.
var ArrayAssign = &Overload{Name: "assign", CalledOnNull: true, Kernel: ByRow(func(c *Call, args []types.Value) (types.Value, error) {
	var a types.Array
	var members []byte
	if !args[0].Null {
		a.Dims, members = types.DecodeDims(args[0].Bytes)
	}
	isSlice := c.Args[1].Is(c.Result)
	box, err := assignedBox(a.Dims, args[2:], isSlice)
	if err != nil {
		return types.Null, err
	}
	if len(a.Dims) == 1 && !isSlice {
		if offset := box[0].Lower - a.Dims[0].Lower; offset >= 0 && offset <= a.Dims[0].Len {
			room, _ := c.State.([]byte)
			room = types.AppendWithElement(room[:0], c.Result.Elem, a.Dims[0], members, offset, args[1])
			c.State = room
			return types.Value{Bytes: room}, nil
		}
	}
	if !args[0].Null {
		a = types.DecodeArray(args[0].Bytes, c.Result.Elem)
	}
	values := args[1:2]
	if isSlice {
		if args[1].Null {
			return args[0], nil
		}
		if values = types.DecodeArray(args[1].Bytes, c.Result.Elem).Elems; len(values) < types.Cardinality(box) {
			return types.Null, pgerr.New(pgerr.ArraySubscriptError, "source array too small")
		}
	}
	if a, err = extend(a, box); err != nil {
		return types.Null, err
	}
	eachPosition(a.Dims, box, 0, func(at int) { a.Elems[at], values = values[0], values[1:] })
	return encodeArray(c, a), nil
})}

// assignedBox returns the part of an array that bounds name. A slice takes the whole of the dimensions that it leaves out.
func assignedBox(dims []types.Dim, bounds []types.Value, isSlice bool) (box []types.Dim, err error) {
	if given := len(bounds) / 2; len(dims) > 0 && (given > len(dims) || given < len(dims) && !isSlice) {
		return nil, pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts")
	}
	for pair := range slices.Chunk(bounds, 2) {
		lower, upper := int(pair[0].Word), int(pair[1].Word)
		switch {
		case pair[0].Null || pair[1].Null:
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "array subscript in assignment must not be null")
		case len(dims) == 0 && (lower == NoLowerBound || upper == NoUpperBound):
			return nil, pgerr.New(pgerr.ArraySubscriptError, "array slice subscript must provide both boundaries")
		}
		if lower == NoLowerBound {
			lower = dims[len(box)].Lower
		}
		if upper == NoUpperBound {
			upper = dims[len(box)].Lower + dims[len(box)].Len - 1
		}
		if upper < lower {
			return nil, pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		}
		box = append(box, types.Dim{Len: upper - lower + 1, Lower: lower})
	}
	return append(box, dims[min(len(box), len(dims)):]...), types.CheckDims(box)
}

// extend returns an array that holds box. Only an empty one or one of one dimension can grow.
func extend(a types.Array, box []types.Dim) (types.Array, error) {
	dims := slices.Clone(box)
	for i, d := range a.Dims {
		lower := min(d.Lower, box[i].Lower)
		dims[i] = types.Dim{Len: max(d.Lower+d.Len, box[i].Lower+box[i].Len) - lower, Lower: lower}
	}
	switch {
	case slices.Equal(dims, a.Dims):
		return a, nil
	case len(a.Dims) > 1:
		return a, pgerr.New(pgerr.ArraySubscriptError, "array subscript out of range")
	}
	if err := types.CheckDims(dims); err != nil {
		return a, err
	}
	grown := types.Array{Dims: dims, Elems: slices.Repeat([]types.Value{types.Null}, types.Cardinality(dims))}
	if len(a.Dims) == 1 {
		copy(grown.Elems[a.Dims[0].Lower-dims[0].Lower:], a.Elems)
	}
	return grown, nil
}
