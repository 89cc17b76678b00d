package datafile

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/vector"
)

const (
	maxEntries = 1 << 15
	// trialRows is how soon a column of nearly unique values gives up.
	trialRows = 4096
)

// dictionary finds the distinct values of a column of byte strings.
type dictionary struct {
	entries vector.Vector
	codes   []int32
	slots   [2 * maxEntries]uint16 // a code plus one, or zero if free
}

// build codes v, which has no NULLs, unless it has too many distinct values.
func (d *dictionary) build(v *vector.Vector) bool {
	d.entries.Reset(vector.Bytes, 0)
	d.codes = vector.Resize(d.codes, v.Len())
	clear(d.slots[:])
	limit := min(maxEntries, v.Len()/3+1)
	for i := range v.Words {
		value := v.Bytes(i)
		slot := uint16(xxh3.Hash(value)) // probing wraps around with the type
		for d.slots[slot] != 0 && !bytes.Equal(d.entries.Bytes(int(d.slots[slot]-1)), value) {
			slot++
		}
		if d.slots[slot] == 0 {
			n := d.entries.Len()
			nearlyUnique := n >= trialRows && n > i-i/16
			if n == limit || nearlyUnique {
				return false
			}
			d.entries.Words = append(d.entries.Words, 0)
			d.entries.SetBytes(n, value)
			d.slots[slot] = uint16(n + 1)
		}
		d.codes[i] = int32(d.slots[slot] - 1)
	}
	return true
}
