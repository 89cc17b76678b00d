package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/internal/simd"
)

// Packed is an immutable column in the compact form that the cache keeps: each
// word is stored as its distance from the least one, in as few bytes as will do.
// Scans filter it directly, and unpack only the rows that pass.
type Packed struct {
	rows     int
	min, max int64
	width    int // bytes a word: 1, 2, 4 or 8, or 0 if all are the same
	data     []byte
	form     Vector // all but the words
}

func lanes[T simd.Lane](p *Packed) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(p.data))), p.rows)
}

// Pack returns v in packed form. It keeps v's heap and dictionary, which must
// never change afterwards; the rest of v may be reused.
func Pack(v *Vector) *Packed {
	p := &Packed{rows: v.Len(), form: Vector{Kind: v.Kind, Scale: v.Scale, Dict: v.Dict}}
	if v.Kind == Bytes {
		p.form.heap = v.heap
	}
	if v.HasNulls() {
		p.form.Nulls = slices.Clone(v.Nulls)
	}
	p.min, p.max = v.WordRange()
	switch span := uint64(p.max - p.min); {
	case span == 0:
	case span <= math.MaxUint8:
		narrow[uint8](p, v.Words)
	case span <= math.MaxUint16:
		narrow[uint16](p, v.Words)
	case span <= math.MaxUint32:
		narrow[uint32](p, v.Words)
	default:
		narrow[uint64](p, v.Words)
	}
	return p
}

// Repeat returns a packed column of n copies of v's only row.
func Repeat(v *Vector, n int) *Packed {
	p := Pack(v)
	p.rows = n
	if p.form.Nulls != nil {
		p.form.Nulls = slices.Repeat(p.form.Nulls, n)
	}
	return p
}

// WordRange returns the least and greatest word among the non-NULL rows, or
// zeros if there are none.
func (v *Vector) WordRange() (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	if v.Nulls == nil {
		lo, hi = simd.Bounds(v.Words)
	} else {
		for i, w := range v.Words {
			if !v.Nulls[i] {
				lo, hi = min(lo, w), max(hi, w)
			}
		}
	}
	if lo > hi {
		return 0, 0
	}
	return lo, hi
}

func narrow[T simd.Lane](p *Packed, words []int64) {
	dst, base := make([]T, len(words)), p.min
	for i, w := range words {
		dst[i] = T(w - base)
	}
	for i, null := range p.form.Nulls {
		if null {
			dst[i] = 0
		}
	}
	p.width = int(unsafe.Sizeof(dst[0]))
	p.data = unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), len(dst)*p.width)
}

// Len returns the number of rows.
func (p *Packed) Len() int { return p.rows }

// Form describes the column's kind, scale, dictionary and NULLs. It has no words.
func (p *Packed) Form() *Vector { return &p.form }

// Size returns the bytes of memory that p keeps alive.
func (p *Packed) Size() int64 {
	size := int64(unsafe.Sizeof(*p)) + int64(len(p.data)+len(p.form.Nulls)+cap(p.form.heap))
	if p.form.Dict != nil {
		size += 8 * int64(cap(p.form.Dict.Words))
	}
	return size
}

// Unpack makes dst the rows in [from, to).
func (p *Packed) Unpack(dst *Vector, from, to int) {
	dst.resetLike(&p.form, to-from)
	switch p.width {
	case 0:
		fill(dst.Words, p.min)
	case 1:
		simd.Widen(dst.Words, lanes[uint8](p)[from:to], p.min)
	case 2:
		simd.Widen(dst.Words, lanes[uint16](p)[from:to], p.min)
	case 4:
		simd.Widen(dst.Words, lanes[uint32](p)[from:to], p.min)
	default:
		simd.Widen(dst.Words, lanes[uint64](p)[from:to], p.min)
	}
	if p.form.Nulls != nil {
		copy(dst.NullMask(), p.form.Nulls[from:to])
	}
}

// Gather makes dst the given rows.
func (p *Packed) Gather(dst *Vector, rows []int32) {
	dst.resetLike(&p.form, len(rows))
	switch p.width {
	case 0:
		fill(dst.Words, p.min)
	case 1:
		widenRows(dst.Words, lanes[uint8](p), rows, p.min)
	case 2:
		widenRows(dst.Words, lanes[uint16](p), rows, p.min)
	case 4:
		widenRows(dst.Words, lanes[uint32](p), rows, p.min)
	default:
		widenRows(dst.Words, lanes[uint64](p), rows, p.min)
	}
	if p.form.Nulls != nil {
		gather(dst.NullMask(), p.form.Nulls, rows)
	}
}

func widenRows[T simd.Lane](dst []int64, src []T, rows []int32, base int64) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = base + int64(src[row])
	}
}

// KeepRange clears the bits of the rows in [from, to) that are NULL or whose
// words are outside [lo, hi]. Bit 0 of the mask is row from.
func (p *Packed) KeepRange(mask []uint64, from, to int, lo, hi int64) {
	lo = max(lo, p.min)
	hi = min(hi, p.max)
	first, span := lo-p.min, hi-lo
	switch {
	case lo > hi:
		clear(mask)
	case lo == p.min && hi == p.max:
	case p.width == 1:
		simd.KeepRange(mask, lanes[uint8](p)[from:to], uint8(first), uint8(span))
	case p.width == 2:
		simd.KeepRange(mask, lanes[uint16](p)[from:to], uint16(first), uint16(span))
	case p.width == 4:
		simd.KeepRange(mask, lanes[uint32](p)[from:to], uint32(first), uint32(span))
	default:
		simd.KeepRange(mask, lanes[uint64](p)[from:to], uint64(first), uint64(span))
	}
	if p.form.Nulls != nil {
		KeepNotNull(mask, p.form.Nulls[from:to])
	}
}

// KeepMembers is KeepRange for the words that a bitmap has, whose bit 0 stands for least.
// A NULL may pass. It reports false, and does nothing, if the words are too far apart for it.
func (p *Packed) KeepMembers(mask []uint64, from, to int, bitmap []uint64, least int64) bool {
	const near = 1 << 30
	if uint64(p.max-p.min) >= near || uint64(max(p.min, least)-min(p.min, least)) >= near || len(bitmap) >= near/64 {
		return false
	}
	switch offset := uint32(p.min - least); p.width {
	case 1:
		simd.KeepMembers(mask, lanes[uint8](p)[from:to], bitmap, offset)
	case 2:
		simd.KeepMembers(mask, lanes[uint16](p)[from:to], bitmap, offset)
	case 4:
		simd.KeepMembers(mask, lanes[uint32](p)[from:to], bitmap, offset)
	default:
		return false
	}
	return true
}

// KeepNotNull clears the bits of the rows that nulls marks.
func KeepNotNull(mask []uint64, nulls []bool) {
	if len(nulls) > 0 {
		simd.KeepRange(mask, unsafe.Slice((*uint8)(unsafe.Pointer(&nulls[0])), len(nulls)), 0, 0)
	}
}
