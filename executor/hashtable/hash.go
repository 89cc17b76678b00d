// Package hashtable finds rows by key, for joins, groups and join filters.
//
// A hash locates a key and never identifies it: every hit compares the keys
// themselves. The hash is independent of the one that places rows on segments,
// and has a seed for each spill level, so the bits that all of a table's rows
// share for those reasons cost it nothing. The build tag weakhash reduces it to
// a few values, so that the whole suite can run under collisions.
//
// This package is part of the engine's inside and has no stable API.
package hashtable

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Keyers converts the columns of a key to key form.
type Keyers struct {
	keyers []vector.Keyer
	keys   []*vector.Vector
}

// NewKeyers returns Keyers for columns that compare as the given types.
func NewKeyers(keyTypes []types.T) *Keyers {
	k := &Keyers{keyers: make([]vector.Keyer, len(keyTypes)), keys: make([]*vector.Vector, len(keyTypes))}
	for i, t := range keyTypes {
		k.keyers[i].Type = t.Underlying()
	}
	return k
}

// Keys returns the columns in key form, valid until the next call.
func (k *Keyers) Keys(columns []*vector.Vector) []*vector.Vector {
	for i, v := range columns {
		k.keys[i] = k.keyers[i].Keys(v)
	}
	return k.keys
}

// Hasher hashes keys in key form. Tables use seed 0.
type Hasher struct {
	Seed   uint64
	hashes []uint64
	dicts  []vector.DictHashes // by key
	warmed byte
}

const nullHash = 0x2545f4914f6cdd1d

func mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return (hi ^ lo) * 0x9fb21c651e98df25
}

// Hash returns a hash for each row in [from, to), valid until the next call.
func (h *Hasher) Hash(keys []*vector.Vector, from, to int) []uint64 {
	h.hashes = vector.Resize(h.hashes, to-from)
	hashes, seed := h.hashes, mix(h.Seed)
	for i := range hashes {
		hashes[i] = seed
	}
	for k, v := range keys {
		words := v.Words[from:to][:len(hashes)]
		var byCode []uint64
		if v.Dict != nil {
			h.dicts = append(h.dicts, make([]vector.DictHashes, len(keys)-len(h.dicts))...)
			byCode = h.dicts[k].Of(v.Dict, len(words))
		}
		switch {
		case v.Kind != vector.Bytes && v.Nulls == nil:
			for i, w := range words {
				hashes[i] = mix(hashes[i] ^ uint64(w))
			}
		case byCode != nil && v.Nulls == nil:
			for i, code := range words {
				hashes[i] = mix(hashes[i] ^ byCode[code])
			}
		case v.Kind == vector.Bytes && v.Dict == nil && v.Nulls == nil:
			addStrings(hashes, words, v.Heap())
		default:
			if v.Dict != nil && byCode == nil {
				h.warmed = v.Warm(from, to)
			}
			addMixed(hashes, v, from, byCode)
		}
	}
	if weakened {
		for i, hash := range hashes {
			hashes[i] = mix(hash >> 58)
		}
	}
	return hashes
}

func addStrings(hashes []uint64, refs []int64, heap []byte) {
	for i, ref := range refs[:len(hashes)] {
		offset, length := vector.Span(ref)
		hashes[i] = mix(hashes[i] ^ xxh3.Hash(heap[offset:offset+length]))
	}
}

// addMixed adds a key of any kind.
func addMixed(hashes []uint64, v *vector.Vector, from int, byCode []uint64) {
	for i, w := range v.Words[from:][:len(hashes)] {
		x := uint64(w)
		switch {
		case v.IsNull(from + i):
			x = nullHash
		case byCode != nil:
			x = byCode[w]
		case v.Kind == vector.Bytes:
			x = xxh3.Hash(v.Bytes(from + i))
		}
		hashes[i] = mix(hashes[i] ^ x)
	}
}

// Bucket maps a hash evenly to [0, buckets), which need not be a power of two.
func Bucket(hash uint64, buckets int) int {
	hi, _ := bits.Mul64(hash, uint64(buckets))
	return int(hi)
}

// comparer checks candidate pairs of rows. NULL equals NULL here.
type comparer struct {
	differs []bool
	// The candidates' values are gathered first, so that their cache misses overlap.
	left, right vector.Vector
	warmed      byte
}

// compare returns which pairs of a's and b's rows differ in some key, or nil if none does.
func (c *comparer) compare(a []*vector.Vector, aRows []int32, b []*vector.Vector, bRows []int32) []bool {
	c.differs = vector.Resize(c.differs, len(aRows))
	clear(c.differs)
	for k := range a {
		if a[k].Kind != vector.Bytes && a[k].Nulls == nil && b[k].Nulls == nil {
			c.markWords(a[k].Words, aRows, b[k].Words, bRows)
			continue
		}
		c.left.Gather(a[k], aRows)
		c.right.Gather(b[k], bRows)
		c.markMixed(&c.left, &c.right)
	}
	if !slices.Contains(c.differs, true) {
		return nil
	}
	return c.differs
}

func (c *comparer) markWords(a []int64, aRows []int32, b []int64, bRows []int32) {
	differs := c.differs[:len(aRows)]
	bRows = bRows[:len(aRows)]
	if 8*len(b) > vector.CachedBytes {
		c.warmed = byte(vector.WarmRows(b, bRows))
	}
	for i, row := range aRows {
		differs[i] = vector.Bit(differs[i])|vector.Bit(a[row] != b[bRows[i]]) != 0
	}
}

func (c *comparer) markMixed(a, b *vector.Vector) {
	wordsDecide := a.Kind != vector.Bytes || a.Dict != nil && a.Dict == b.Dict
	if !wordsDecide {
		c.warmed = b.Warm(0, b.Len())
	}
	if !wordsDecide && a.Nulls == nil && b.Nulls == nil {
		markStrings(c.differs, a, b)
		return
	}
	for i, word := range a.Words {
		aNull := a.IsNull(i)
		bNull := b.IsNull(i)
		switch {
		case aNull || bNull:
			c.differs[i] = c.differs[i] || aNull != bNull
		case wordsDecide && word == b.Words[i]:
		case a.Kind != vector.Bytes || a.Text(i) != b.Text(i):
			c.differs[i] = true
		}
	}
}

func markStrings(differs []bool, a, b *vector.Vector) {
	for i := range differs {
		if !equalBytes(a.Bytes(i), b.Bytes(i)) {
			differs[i] = true
		}
	}
}

// equalBytes spares the commonest keys a call that would branch on their length.
func equalBytes(a, b []byte) bool {
	n := len(a)
	if n != len(b) || n < 8 || n > 16 {
		return string(a) == string(b)
	}
	head := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
	tail := binary.LittleEndian.Uint64(a[n-8:]) ^ binary.LittleEndian.Uint64(b[n-8:])
	return head|tail == 0
}
