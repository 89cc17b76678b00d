// Package vector holds columns of values, the unit that every operator and
// function works on.
//
// A vector has one 64-bit word for each row, whatever its type: the value
// itself, a reference into a byte heap, or a dictionary code. So one loop moves
// any column, and the collector has no pointer per value to follow. Vectors are
// always dense: a filter gathers the rows that it keeps, and kernels need no
// selection. The word of a NULL is arbitrary, but safe to read.
//
// A vector belongs to whoever produced it. Others only read it, and only until
// they ask the producer for more; Append makes a copy that lasts.
//
// This package is part of the engine's inside and has no stable API.
package vector

import (
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Kind says what a vector's words mean.
type Kind uint8

const (
	// Word vectors hold values of a RepInt or RepFloat type.
	Word Kind = iota
	// Scaled vectors hold the coefficients of numerics that share Scale. Any
	// numeric vector may be of kind Bytes instead.
	Scaled
	// Bytes vectors hold references into a heap, or codes into Dict.
	Bytes
)

// KindOf returns the kind that a vector of type t starts as.
func KindOf(t types.T) Kind {
	switch t.Rep {
	case types.RepDecimal:
		return Scaled
	case types.RepBytes:
		return Bytes
	default:
		return Word
	}
}

// Vector is a column of values. The zero Vector is empty.
type Vector struct {
	Kind  Kind
	Scale int
	// Const promises that all rows are the same. The words are still all there,
	// so a kernel may ignore it.
	Const bool
	Words []int64
	// Nulls marks the NULL rows. It is nil, or as long as Words.
	Nulls []bool
	// Dict, if set, is a flat Bytes vector that never changes, so results may be
	// remembered by its address. Its entries need not be distinct or used.
	Dict *Vector

	heap     []byte
	warmed   byte   // keeps the loads of warm from being dropped
	borrowed bool   // heap belongs to another vector
	ownHeap  []byte // kept for reuse while borrowing
	ownNulls []bool
}

// A reference is an offset above a length, which allows PostgreSQL's 1 GB a value.
const (
	lengthBits = 30
	// MaxBytes is the length of the longest value.
	MaxBytes = 1<<lengthBits - 1
)

// New returns an empty vector for values of type t.
func New(t types.T) *Vector { return &Vector{Kind: KindOf(t)} }

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Words) }

// Reset gives v n non-NULL rows with arbitrary words, keeping its buffers.
// Bytes rows must be set, and Scale starts at zero.
func (v *Vector) Reset(kind Kind, n int) {
	if v.borrowed {
		v.heap, v.borrowed = v.ownHeap, false
	}
	if v.Nulls != nil {
		v.ownNulls = v.Nulls
	}
	v.Kind = kind
	v.Scale = 0
	v.Const = false
	v.Nulls = nil
	v.Dict = nil
	v.heap = v.heap[:0]
	v.Words = Resize(v.Words, n)
}

// Resize returns a slice of length n with arbitrary contents, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return memory.Slice[T](n, max(n, min(2*cap(s), BatchRows)))
	}
	return s[:n]
}

// Floats returns the words of a RepFloat vector as floats.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// HasNulls reports whether any row is NULL.
func (v *Vector) HasNulls() bool { return slices.Contains(v.Nulls, true) }

// NullMask returns Nulls, first creating it if v has none.
func (v *Vector) NullMask() []bool {
	if v.Nulls == nil {
		v.Nulls = Resize(v.ownNulls, max(len(v.Words), 1))[:len(v.Words)]
		clear(v.Nulls)
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.NullMask()[i] = true
	v.Words[i] = 0
}

// Bytes returns row i of a Bytes vector. The caller must not change it.
func (v *Vector) Bytes(i int) []byte {
	ref := uint64(v.Words[i])
	if v.Dict != nil {
		ref = uint64(v.Dict.Words[ref])
	}
	start := ref >> lengthBits
	end := start + ref&MaxBytes
	return v.heap[start:end:end]
}

// Text returns row i of a Bytes vector as a string that lasts only as long as the row.
func (v *Vector) Text(i int) string {
	b := v.Bytes(i)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// SetBytes copies b into row i of a Bytes vector that was just Reset.
func (v *Vector) SetBytes(i int, b []byte) { v.SetAppended(i, append(v.heap, b...)) }

// Heap returns the bytes that the words of a flat vector refer to.
func (v *Vector) Heap() []byte { return v.heap }

// SetAppended sets row i to whatever was appended to Heap, which saves a copy:
//
//	v.SetAppended(i, strconv.AppendInt(v.Heap(), n, 10))
func (v *Vector) SetAppended(i int, grown []byte) {
	v.Words[i] = Ref(len(v.heap), len(grown)-len(v.heap))
	v.heap = grown
}

// Ref returns the word that refers to length bytes at an offset in the heap.
func Ref(offset, length int) int64 { return int64(offset)<<lengthBits | int64(length) }

// Span is the inverse of Ref.
func Span(ref int64) (offset, length int) { return int(uint64(ref) >> lengthBits), int(ref & MaxBytes) }

// Borrow makes v's references point into a heap that it will not write to.
func (v *Vector) Borrow(heap []byte) {
	if !v.borrowed {
		v.ownHeap, v.borrowed = v.heap, true
	}
	v.heap = heap
}

// SetDict makes v's words codes into dict.
func (v *Vector) SetDict(dict *Vector) {
	v.Borrow(dict.heap)
	v.Dict = dict
}

// Value returns row i. Its Bytes alias the vector or, for a scaled numeric, buf.
func (v *Vector) Value(i int, buf []byte) types.Value {
	switch {
	case v.IsNull(i):
		return types.Null
	case v.Kind == Bytes:
		return types.Value{Bytes: v.Bytes(i)}
	case v.Kind == Scaled:
		return types.Value{Bytes: decimal.AppendScaled(buf[:0], v.Words[i], v.Scale)}
	}
	return types.Value{Word: v.Words[i]}
}

// Fill makes v n copies of a value of type t.
func (v *Vector) Fill(t types.T, value types.Value, n int) {
	v.Reset(KindOf(t), 0)
	v.AppendValue(value)
	word := v.Words[0]
	v.Words, v.Const = Resize(v.Words, n), true
	fill(v.Words, word)
	if value.Null {
		v.Nulls = Resize(v.Nulls, n)
		fill(v.Nulls, true)
	}
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// Size returns the bytes of memory that v owns.
func (v *Vector) Size() int64 {
	heap := v.heap
	if v.borrowed {
		heap = v.ownHeap
	}
	return int64(8*cap(v.Words) + max(cap(v.Nulls), cap(v.ownNulls)) + cap(heap))
}
