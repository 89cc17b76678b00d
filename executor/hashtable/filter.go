package hashtable

import (
	"math"

	"github.com/gpgo/gpgo/sql/vector"
)

// maxExactBits bounds an exact filter at what stays in the processor's cache.
const maxExactBits = 1 << 26

// Filter tells that a key is not in a set. It is an exact bitmap if the keys are
// words in a small range, and else a Bloom filter with one word to read for each
// key. It never changes, so any goroutine may test it.
type Filter struct {
	// Min and Max enclose keys that are words.
	Min, Max int64
	Empty    bool
	exact    bool
	bits     []uint64
}

// NewFilter returns a filter of the non-NULL rows of some vectors in key form.
func NewFilter(parts []*vector.Vector) *Filter {
	f := &Filter{Min: math.MaxInt64, Max: math.MinInt64, exact: true}
	rows := 0
	for _, v := range parts {
		if v.Len() > 0 {
			lo, hi := v.WordRange()
			f.Min, f.Max, f.exact = min(f.Min, lo), max(f.Max, hi), v.Kind != vector.Bytes
			rows += v.Len()
		}
	}
	span := uint64(f.Max - f.Min)
	f.Empty, f.exact = rows == 0, f.exact && span < min(maxExactBits, uint64(rows)<<13)
	if f.exact {
		f.bits = make([]uint64, span/64+1)
	} else {
		f.bits = make([]uint64, rows/4+1)
	}
	for _, v := range parts {
		f.add(v)
	}
	return f
}

func bloomBits(hash uint64) uint64 {
	return 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}

func (f *Filter) add(v *vector.Vector) {
	if f.exact {
		for i, w := range v.Words {
			if offset := uint64(w - f.Min); !v.IsNull(i) {
				f.bits[offset/64] |= 1 << (offset & 63)
			}
		}
		return
	}
	var hasher Hasher
	for from := 0; from < v.Len(); from += vector.BatchRows {
		for _, hash := range hasher.Hash([]*vector.Vector{v}, from, min(from+vector.BatchRows, v.Len())) {
			f.bits[Bucket(hash, len(f.bits))] |= bloomBits(hash)
		}
	}
}

// Bitmap returns an exact filter's bit for each word from Min on, or nil.
func (f *Filter) Bitmap() []uint64 {
	if f.exact {
		return f.bits
	}
	return nil
}

// Size returns the filter's bytes.
func (f *Filter) Size() int64 { return 8 * int64(len(f.bits)) }

// Keep cuts rows down to those whose key may be in the set; keys[i] belongs to
// rows[i]. A NULL may pass.
func (f *Filter) Keep(rows []int32, keys *vector.Vector, hasher *Hasher) []int32 {
	n, bits := 0, f.bits
	if f.exact {
		for i, w := range keys.Words[:len(rows)] {
			if offset := uint64(w - f.Min); offset/64 < uint64(len(bits)) {
				rows[n] = rows[i]
				n += int(bits[offset/64] >> (offset & 63) & 1)
			}
		}
		return rows[:n]
	}
	for i, hash := range hasher.Hash([]*vector.Vector{keys}, 0, len(rows)) {
		want := bloomBits(hash)
		rows[n] = rows[i]
		n += vector.Bit(bits[Bucket(hash, len(bits))]&want == want)
	}
	return rows[:n]
}
