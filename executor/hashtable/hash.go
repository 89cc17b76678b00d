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
	"math/bits"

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
	for _, v := range keys {
		words := v.Words[from:to][:len(hashes)]
		if v.Kind != vector.Bytes && v.Nulls == nil {
			for i, w := range words {
				hashes[i] = mix(hashes[i] ^ uint64(w))
			}
			continue
		}
		for i, w := range words {
			x := uint64(w)
			if v.IsNull(from + i) {
				x = nullHash
			} else if v.Kind == vector.Bytes {
				x = xxh3.Hash(v.Bytes(from + i))
			}
			hashes[i] = mix(hashes[i] ^ x)
		}
	}
	if weakened {
		for i, hash := range hashes {
			hashes[i] = mix(hash >> 58)
		}
	}
	return hashes
}

// Bucket maps a hash evenly to [0, buckets), which need not be a power of two.
func Bucket(hash uint64, buckets int) int {
	hi, _ := bits.Mul64(hash, uint64(buckets))
	return int(hi)
}

// markDifferent sets differs[i] if row aRows[i] of a is not row bRows[i] of b.
// NULL equals NULL here. It reports whether it found any.
func markDifferent(differs []bool, a *vector.Vector, aRows []int32, b *vector.Vector, bRows []int32) (found bool) {
	differs, bRows = differs[:len(aRows)], bRows[:len(aRows)]
	if a.Kind != vector.Bytes && a.Nulls == nil && b.Nulls == nil {
		x, y := a.Words, b.Words
		for i, row := range aRows {
			if x[row] != y[bRows[i]] {
				differs[i], found = true, true
			}
		}
		return found
	}
	sameCodes := a.Kind != vector.Bytes || a.Dict != nil && a.Dict == b.Dict
	for i := range aRows {
		x, y := int(aRows[i]), int(bRows[i])
		var equal bool
		if xNull, yNull := a.IsNull(x), b.IsNull(y); xNull || yNull {
			equal = xNull == yNull
		} else {
			equal = sameCodes && a.Words[x] == b.Words[y] || a.Kind == vector.Bytes && a.Text(x) == b.Text(y)
		}
		if !equal {
			differs[i], found = true, true
		}
	}
	return found
}

// comparer checks candidate pairs of rows.
type comparer struct{ differs []bool }

// compare returns which pairs differ in some key, or nil if none does.
func (c *comparer) compare(a []*vector.Vector, aRows []int32, b []*vector.Vector, bRows []int32) []bool {
	c.differs = vector.Resize(c.differs, len(aRows))
	clear(c.differs)
	found := false
	for k := range a {
		found = markDifferent(c.differs, a[k], aRows, b[k], bRows) || found
	}
	if !found {
		return nil
	}
	return c.differs
}
