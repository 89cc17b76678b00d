package types

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// MaxDims is the most dimensions that an array may have.
const MaxDims = 6

// Dim is one dimension of an array.
type Dim struct{ Len, Lower int }

// Array is a decoded array, its elements in row-major order. An empty one has no Dims.
//
// Its encoding is part of the data format: the number of dimensions in a byte,
// each one's length and lower bound as varints, then the elements as members of a row.
type Array struct {
	Dims  []Dim
	Elems []Value
}

// List returns a one-dimensional array that starts at 1.
func List(elems []Value) Array { return (*ArrayBuffer)(nil).List(elems) }

// AppendArray appends the encoding of an array whose elements have type elem.
func AppendArray(dst []byte, elem *Def, a Array) []byte {
	if len(a.Elems) == 0 {
		return append(dst, 0)
	}
	dst = AppendDims(dst, a.Dims...)
	for _, v := range a.Elems {
		dst = AppendMember(dst, elem, v)
	}
	return dst
}

// AppendDims appends the start of an array's encoding, which its members follow.
func AppendDims(dst []byte, dims ...Dim) []byte {
	dst = append(dst, byte(len(dims)))
	for _, d := range dims {
		dst = binary.AppendVarint(binary.AppendVarint(dst, int64(d.Len)), int64(d.Lower))
	}
	return dst
}

// DecodeDims splits an encoded array into its dimensions and its members.
func DecodeDims(encoded []byte) (dims []Dim, members []byte) {
	return decodeDims(make([]Dim, 0, 1), encoded) // which stays on the caller's stack
}

func decodeDims(dims []Dim, encoded []byte) (_ []Dim, members []byte) {
	members = encoded[1:]
	for range encoded[0] {
		length, n := binary.Varint(members)
		lower, m := binary.Varint(members[n:])
		dims = append(dims, Dim{int(length), int(lower)})
		members = members[n+m:]
	}
	return dims, members
}

// Cardinality returns the number of elements in an array of the given dimensions.
func Cardinality(dims []Dim) int {
	n := min(len(dims), 1)
	for _, d := range dims {
		n *= d.Len
	}
	return n
}

// MemberWidth returns the length of each of an array's members, of which it has count, or 0 if they may differ.
func MemberWidth(members []byte, elem *Def, count int) int {
	const wordMember = 1 + 8
	if hasWords := elem.Rep == RepInt || elem.Rep == RepFloat; hasWords && len(members) == count*wordMember { // so none is NULL
		return wordMember
	}
	return 0
}

// SkipMembers returns an array's members, of which it has count, from number n on.
func SkipMembers(members []byte, elem *Def, count, n int) []byte {
	if width := MemberWidth(members, elem, count); width > 0 {
		return members[n*width:]
	}
	if n == count {
		return nil
	}
	for range n {
		_, members = CutMember(members)
	}
	return members
}

// AppendWithElement appends an array of one dimension in which the element at an offset, which may be its length, is v.
// It decodes no other.
func AppendWithElement(dst []byte, elem *Def, dim Dim, members []byte, offset int, v Value) []byte {
	replaced := SkipMembers(members, elem, dim.Len, offset)
	_, after := CutMember(replaced)
	dst = slices.Grow(dst, len(members)+len(v.Bytes)+32)
	dst = AppendDims(dst, Dim{Len: max(dim.Len, offset+1), Lower: dim.Lower})
	dst = append(dst, members[:len(members)-len(replaced)]...)
	return append(AppendMember(dst, elem, v), after...)
}

// DecodeArray decodes an array whose elements have type elem. They alias encoded.
func DecodeArray(encoded []byte, elem *Def) Array { return (*ArrayBuffer)(nil).Decode(encoded, elem) }

// ArrayBuffer is memory for decoded arrays, which last until it is reset. A nil one allocates each.
type ArrayBuffer struct {
	dims  []Dim
	elems []Value
}

// Reset ends the arrays so far.
func (b *ArrayBuffer) Reset() { b.dims, b.elems = b.dims[:0], b.elems[:0] }

// take returns an empty slice with room for just n, from the spare capacity of another.
func take[T any](from *[]T, n int) []T {
	if cap(*from)-len(*from) < n {
		*from = make([]T, 0, max(n, min(2*cap(*from), 1024)))
	}
	start := len(*from)
	*from = (*from)[:start+n]
	return (*from)[start : start : start+n]
}

// Elems returns room for n elements.
func (b *ArrayBuffer) Elems(n int) []Value {
	if b == nil {
		return make([]Value, 0, n)
	}
	return take(&b.elems, n)
}

func (b *ArrayBuffer) roomForDims(n int) []Dim {
	if b == nil {
		return make([]Dim, 0, n)
	}
	return take(&b.dims, n)
}

// List is the function List.
func (b *ArrayBuffer) List(elems []Value) Array {
	if len(elems) == 0 {
		return Array{}
	}
	return Array{append(b.roomForDims(1), Dim{len(elems), 1}), elems}
}

// Decode is DecodeArray.
func (b *ArrayBuffer) Decode(encoded []byte, elem *Def) Array {
	dims, members := decodeDims(b.roomForDims(int(encoded[0])), encoded)
	count := Cardinality(dims)
	a := Array{dims, b.Elems(count)[:count]}
	hasWords := elem.Rep == RepInt || elem.Rep == RepFloat
	for i := range a.Elems {
		// Setting the fields one by one is several times as quick as copying a Value.
		v := &a.Elems[i]
		v.Bytes, members = CutMember(members)
		v.Null, v.Word = v.Bytes == nil, 0
		if hasWords && !v.Null {
			v.Word, v.Bytes = MemberWord(v.Bytes), nil
		}
	}
	return a
}

// ArrayValue returns a one-dimensional array of elem.
func ArrayValue(elem T, elems ...Value) Value {
	return Value{Bytes: AppendArray(nil, elem.Def, List(elems))}
}

// VectorValue returns an int2vector or an oidvector, which start at 0.
func VectorValue(words ...int64) Value {
	a := Array{Dims: []Dim{{len(words), 0}}}
	for _, w := range words {
		a.Elems = append(a.Elems, IntValue(w))
	}
	return Value{Bytes: AppendArray(nil, &Def{Rep: RepInt}, a)}
}

func newArray(oid OID, elem *Def) *Def {
	def := &Def{
		OID: oid, Name: "_" + elem.Name, SQLName: elem.SQLName + "[]", Class: ClassBase, Category: CategoryArray,
		Len: -1, Rep: RepBytes, Elem: elem, Codec: arrayCodec(elem), Key: arrayKey(elem), Incomparable: elem.Incomparable,
		Extension: elem.Extension, Collating: elem.Collating,
		Delimiter: elem.Delimiter,
	}
	if m := elem.Modifier; m != nil {
		def.Modifier = &Modifier{Parse: m.Parse, Print: func(mod int32) string { return m.Print(mod) + "[]" }}
		def.Modifier.Fit = func(_ []byte, v Value, mod int32, explicit bool) (_ Value, err error) {
			a := DecodeArray(v.Bytes, elem)
			for i, e := range a.Elems {
				if e.Null {
					continue
				}
				if a.Elems[i], err = m.Fit(nil, e, mod, explicit); err != nil {
					return Null, err
				}
			}
			return Value{Bytes: AppendArray(nil, elem, a)}, nil
		}
	}
	return def
}

// arrayKey orders by the elements, and then by the shape.
func arrayKey(elem *Def) func(dst, value []byte) []byte {
	return func(dst, value []byte) []byte {
		dims, members := DecodeDims(value)
		for len(members) > 0 {
			var v Value
			v, members = NextMember(members, elem)
			dst = appendMemberKey(dst, elem, v)
		}
		dst = append(dst, 0, byte(len(dims)))
		for _, d := range dims {
			dst = binary.BigEndian.AppendUint32(dst, uint32(d.Len))
		}
		for _, d := range dims {
			dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower)^1<<31)
		}
		return dst
	}
}

// maxElems is the most elements that an array may have.
const maxElems = 1<<27 - 1

// CheckDims refuses a shape that no array can have.
func CheckDims(dims []Dim) error {
	if len(dims) > MaxDims {
		return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(dims), MaxDims)
	}
	count := 1
	for _, d := range dims {
		if count *= d.Len; d.Len < 0 || d.Len > maxElems || count > maxElems {
			return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElems)
		}
		if d.Lower+d.Len > math.MaxInt32 {
			return pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return nil
}
