package sorter

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/gpgo/gpgo/sql/vector"
)

// A prefix is some bytes of a string, above lengthBits that say how many there were, or that more follow.
const lengthBits = 4

// prefixWidth returns the bytes of a prefix of at most so many bits.
func prefixWidth(bits int) int { return (bits - lengthBits) / 8 }

// goesOn reports whether a string has more bytes than its prefix.
func goesOn(prefix uint64, width int) bool { return int(prefix%(1<<lengthBits)) > width }

// readPrefixes sets each item to the prefix that starts depth bytes into its row's string, XORed with flip.
func readPrefixes(items []uint64, v *vector.Vector, rows []int32, depth, width int, flip uint64) {
	// The references come first, so that no branch waits for their misses.
	for i, row := range rows[:len(items)] {
		items[i] = uint64(v.Words[row])
	}
	if v.Dict != nil {
		for i, code := range items {
			items[i] = uint64(v.Dict.Words[code])
		}
	}
	heap := v.Heap()
	unused := (64 - 8*width) & 63
	for i, ref := range items {
		offset, length := vector.Span(int64(ref))
		offset, length = offset+depth, length-depth
		var word uint64
		if offset+8 <= len(heap) {
			word = binary.BigEndian.Uint64(heap[offset:])
		} else {
			var padded [8]byte
			copy(padded[:], heap[offset:])
			word = binary.BigEndian.Uint64(padded[:])
		}
		word &^= math.MaxUint64 >> (8 * uint(length)) // what follows the string
		items[i] = (word>>unused<<lengthBits | uint64(min(length, width+1))) ^ flip
	}
}

// commonLength returns the length of the longest start that some strings share, which is at least known.
func commonLength(v *vector.Vector, rows []int32, known int) int {
	common := v.Bytes(int(rows[0]))[known:]
	for i := 1; i < len(rows) && len(common) > 0; i++ {
		rest := v.Bytes(int(rows[i]))[known:]
		if bytes.HasPrefix(rest, common) {
			continue
		}
		length := 0
		for length < len(rest) && rest[length] == common[length] {
			length++
		}
		common = common[:length]
	}
	return known + len(common)
}
