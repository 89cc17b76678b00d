package hashtable

import (
	"math"
	"math/bits"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/vector"
)

// maxExactBits bounds an exact filter at what stays in the processor's cache.
// One of up to smallBits is worth clearing for fewer keys, since it also rules out whole blocks.
const maxExactBits, smallBits = 1 << 26, 1 << 23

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
			f.Min = min(f.Min, lo)
			f.Max = max(f.Max, hi)
			f.exact = v.Kind != vector.Bytes
			rows += v.Len()
		}
	}
	span := uint64(f.Max - f.Min)
	f.Empty = rows == 0
	f.exact = f.exact && span < min(maxExactBits, max(uint64(rows)<<13, min(smallBits, uint64(rows)<<18)))
	words := rows/4 + 1
	if f.exact {
		words = int(span/64 + 1)
	}
	f.bits = memory.Slice[uint64](words, words)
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

// MayHaveBetween reports whether a set of words may have any from least to greatest.
func (f *Filter) MayHaveBetween(least, greatest int64) bool {
	least, greatest = max(least, f.Min), min(greatest, f.Max)
	if f.Empty || least > greatest || !f.exact {
		return !f.Empty && least <= greatest
	}
	for offset := least - f.Min; offset <= greatest-f.Min; offset = (offset/64 + 1) * 64 {
		if rest := f.bits[offset/64] >> (offset & 63); rest != 0 {
			return offset+int64(bits.TrailingZeros64(rest)) <= greatest-f.Min
		}
	}
	return false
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

// Tester tests keys against a Filter. It belongs to one goroutine.
type Tester struct {
	*Filter
	hasher Hasher
	mask   vector.RowMask
}

// Keep cuts rows down to those whose key may be in the set; keys[i] belongs to
// rows[i]. A NULL may pass.
func (t *Tester) Keep(rows []int32, keys *vector.Vector) []int32 {
	var hashes []uint64
	if t.mask.Fill(len(rows)); !t.exact {
		hashes = t.hasher.Hash([]*vector.Vector{keys}, 0, len(rows))
	}
	// Collecting bits leaves the loads no store to wait for.
	for w := range t.mask.Bits {
		if from, to := 64*w, min(64*w+64, len(rows)); t.exact {
			t.mask.Bits[w] = t.testWords(keys.Words[from:to])
		} else {
			t.mask.Bits[w] = t.testHashes(hashes[from:to])
		}
	}
	positions := t.mask.Rows(0)
	for i, position := range positions {
		rows[i] = rows[position]
	}
	return rows[:len(positions)]
}

func (f *Filter) testWords(words []int64) (passing uint64) {
	bits, least := f.bits, f.Min
	for i := len(words) - 1; i >= 0; i-- {
		passing += passing
		if offset := uint64(words[i] - least); offset/64 < uint64(len(bits)) {
			passing += bits[offset/64] >> (offset & 63) & 1
		}
	}
	return passing
}

func (f *Filter) testHashes(hashes []uint64) (passing uint64) {
	for i := len(hashes) - 1; i >= 0; i-- {
		want := bloomBits(hashes[i])
		passing += passing + uint64(vector.Bit(f.bits[Bucket(hashes[i], len(f.bits))]&want == want))
	}
	return passing
}
