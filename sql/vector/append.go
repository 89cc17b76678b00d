package vector

import (
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Append adds the given rows of src to v, or all of them if rows is nil. The
// copy does not depend on src. An empty v takes src's form; otherwise v turns
// to the general form when scales or dictionaries differ.
func (v *Vector) Append(src *Vector, rows []int32) {
	n := len(rows)
	if rows == nil {
		n = src.Len()
	}
	if v.Len() == 0 {
		v.Reset(src.Kind, 0)
		v.Scale = src.Scale
		if src.Dict != nil {
			v.SetDict(src.Dict)
		}
	}
	sameForm := v.Kind == src.Kind && v.Scale == src.Scale && v.Dict == src.Dict
	if !sameForm && !v.adoptForm(src) {
		v.Flatten()
	}

	start := v.extend(n)
	if src.Nulls != nil {
		appendRows(v.NullMask()[start:], src.Nulls, rows)
	}
	words := v.Words[start:]
	switch appendRows(words, src.Words, rows); {
	case v.Kind == Bytes && v.Dict == nil:
		v.copyBytes(start, src)
	case v.Dict != src.Dict:
		clear(words) // of NULLs, which must be safe to read as codes
	}
}

func appendRows[T any](dst, src []T, rows []int32) {
	if rows == nil {
		copy(dst, src)
	} else {
		gather(dst, src, rows)
	}
}

// adoptForm lets vectors stay scaled or coded when one of the two holds only NULLs.
func (v *Vector) adoptForm(src *Vector) bool {
	isCoded := func(v *Vector) bool { return v.Dict != nil && v.Dict.Len() > 0 }
	switch {
	case v.Kind != src.Kind:
		return false
	case v.Kind == Scaled && v.allNull():
		v.Scale = src.Scale
		return true
	case isCoded(src) && v.allNull():
		clear(v.Words)
		v.SetDict(src.Dict)
		return true
	}
	return (v.Kind == Scaled || isCoded(v)) && src.allNull()
}

func (v *Vector) allNull() bool {
	return v.Len() == 0 || v.Nulls != nil && !slices.Contains(v.Nulls, false)
}

// extend adds n non-NULL rows with arbitrary words and returns the first.
func (v *Vector) extend(n int) (start int) {
	start = v.Len()
	v.Const = false
	v.Words = grow(v.Words, n)[:start+n]
	if v.Nulls != nil {
		v.Nulls = grow(v.Nulls, n)[:start+n]
		clear(v.Nulls[start:])
	}
	return start
}

// grow doubles, where append would add a quarter and copy five times as much.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(memory.Slice[T](0, max(2*cap(s), len(s)+n)), s...)
}

// Reserve makes room for more rows, and for more bytes in the heap.
func (v *Vector) Reserve(rows, bytes int) {
	v.Words = grow(v.Words, rows)
	if !v.borrowed {
		v.heap = grow(v.heap, bytes)
	}
}

// GrowTo makes room for so many rows in all, of the same size as those that v has.
func (v *Vector) GrowTo(rows int) {
	if more := rows - v.Len(); more > 0 && v.Len() > 0 {
		v.Reserve(more, int(float64(len(v.heap))/float64(v.Len())*float64(more)))
	}
}

// copyBytes turns the words from start on, which have src's meaning, into
// references to copies in v's own heap.
func (v *Vector) copyBytes(start int, src *Vector) {
	words := v.Words[start:]
	if src.Kind == Scaled {
		for i, coef := range words {
			words[i] = 0
			if !v.IsNull(start + i) {
				v.SetAppended(start+i, decimal.AppendScaled(v.heap, coef, src.Scale))
			}
		}
		return
	}
	for from := 0; from < len(words); from += overlappedRows {
		refs := words[from:min(from+overlappedRows, len(words))]
		if src.Dict != nil {
			for i, code := range refs {
				refs[i] = src.Dict.Words[code]
			}
		}
		for i := 0; v.Nulls != nil && i < len(refs); i++ {
			refs[i] *= int64(Bit(!v.Nulls[start+from+i]))
		}
		v.copyRefs(refs, src.heap)
	}
}

// overlappedRows is how many strings are asked for before the first is copied.
const overlappedRows = 256

// copyRefs turns references into a heap into ones to copies in v's own.
func (v *Vector) copyRefs(refs []int64, heap []byte) {
	total := 0
	for _, ref := range refs {
		total += int(ref & MaxBytes)
	}
	v.warmed = warm(heap, refs)
	at := len(v.heap)
	v.heap = grow(v.heap, total)[:at+total]
	for i, ref := range refs {
		offset, length := Span(ref)
		refs[i] = Ref(at, length)
		at += copy(v.heap[at:], heap[offset:offset+length])
	}
}

// Flatten turns a scaled, dictionary or borrowing vector into a Bytes vector
// with a heap of its own.
func (v *Vector) Flatten() {
	if v.Kind == Word || v.Kind == Bytes && !v.borrowed {
		return
	}
	old := *v
	if v.borrowed {
		v.heap, v.borrowed = v.ownHeap, false
	}
	v.Kind = Bytes
	v.Scale = 0
	v.Dict = nil
	v.heap = v.heap[:0]
	v.copyBytes(0, &old)
}

// AppendValue adds one row. A numeric vector stays scaled while it can.
func (v *Vector) AppendValue(value types.Value) {
	if v.Kind == Scaled && !value.Null {
		if coef, scale, ok := decimal.Scaled(value.Bytes); ok && (scale == v.Scale || v.allNull()) {
			v.Scale = scale
			i := v.extend(1)
			v.Words[i] = coef
			return
		}
		v.Flatten()
	}
	if v.borrowed {
		v.Flatten()
	}
	switch i := v.extend(1); {
	case value.Null:
		v.SetNull(i)
	case v.Kind == Bytes:
		v.SetBytes(i, value.Bytes)
	default:
		v.Words[i] = value.Word
	}
}
