package parquet

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/vector"
)

// dictionaryBuilder makes a dictionary of stored values, if they repeat enough.
type dictionaryBuilder struct {
	// These are the result of build.
	distinct vector.Vector
	codes    []int32

	// firsts has the row in which each distinct value first came, and slots holds their codes plus one.
	firsts, slots []int32
}

// build reports whether it has made a dictionary of a vector without NULLs.
func (c *dictionaryBuilder) build(v *vector.Vector) bool {
	if v.Len() == 0 {
		return false
	}
	c.firsts = c.firsts[:0]
	c.codes = vector.Resize(c.codes, v.Len())
	// Beyond this many, the dictionary would be as large as the values.
	limit := v.Len() / 8
	isFlat := v.Kind == vector.Bytes && v.Dict == nil
	var ok bool
	if least, greatest := v.WordRange(); !isFlat && uint64(greatest-least) < uint64(2*v.Len()) {
		ok = c.codeDense(v.Words, least, int(greatest-least)+1, limit)
	} else {
		ok = c.codeHashed(v, isFlat, limit)
	}
	if ok {
		c.distinct.Gather(v, c.firsts)
	}
	return ok
}

func (c *dictionaryBuilder) clearSlots(n int) []int32 {
	c.slots = vector.Resize(c.slots, n)
	clear(c.slots)
	return c.slots
}

// codeDense has a slot for each word of a narrow range.
func (c *dictionaryBuilder) codeDense(words []int64, least int64, span, limit int) bool {
	slots := c.clearSlots(span)
	for row, word := range words {
		slot := &slots[word-least]
		if *slot == 0 {
			if len(c.firsts) == limit {
				return false
			}
			c.firsts = append(c.firsts, int32(row))
			*slot = int32(len(c.firsts))
		}
		c.codes[row] = *slot - 1
	}
	return true
}

func (c *dictionaryBuilder) codeHashed(v *vector.Vector, isFlat bool, limit int) bool {
	size := bits.Len(uint(2 * limit))
	slots := c.clearSlots(1 << size)
	for row, word := range v.Words {
		hash := uint64(word) * 0x9e3779b97f4a7c15
		if isFlat {
			hash = xxh3.Hash(v.Bytes(row))
		}
		at := int(hash >> (64 - size))
		for ; slots[at] != 0; at = (at + 1) & (len(slots) - 1) {
			first := int(c.firsts[slots[at]-1])
			if v.Words[first] == word || isFlat && v.Text(first) == v.Text(row) {
				break
			}
		}
		if slots[at] == 0 {
			if len(c.firsts) == limit {
				return false
			}
			c.firsts = append(c.firsts, int32(row))
			slots[at] = int32(len(c.firsts))
		}
		c.codes[row] = slots[at] - 1
	}
	return true
}
