package simd

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/gpgo/gpgo/internal/swar"
)

// Block is how many bytes FindEach looks at.
const Block = 64

// FindEach sets found[i] to a mask of the block's bytes that are wanted[i].
func FindEach(block *[Block]byte, wanted string, found []uint64) {
	found = found[:len(wanted)]
	if accelerated {
		findEachAVX2(&block[0], unsafe.StringData(wanted), len(wanted), &found[0])
		return
	}
	findEachPlain(block, wanted, found)
}

func findEachPlain(block *[Block]byte, wanted string, found []uint64) {
	const topBitsToByte = 0x0002040810204081
	for k := range found {
		found[k] = 0
		for i := 0; i < Block; i += 8 {
			found[k] |= swar.Matching(binary.LittleEndian.Uint64(block[i:]), wanted[k]) * topBitsToByte >> 56 << i
		}
	}
}

// step is the places that one vector tests.
const step = 32

// Index is bytes.Index, which is slow where the needle's first byte is common.
// It looks for the first, middle and last bytes together, and compares the rest only where all three match.
func Index(text, needle []byte) int {
	middle, last := len(needle)/2, len(needle)-1
	places := len(text) - last
	if !accelerated || len(needle) < 2 || places < step {
		return bytes.Index(text, needle)
	}
	for at := 0; at < places; {
		if places-at < step {
			return indexInTail(text, needle, at)
		}
		steps := (places - at) / step
		found := findTripleAVX2(&text[at], &text[at+middle], &text[at+last], steps, uint64(needle[0]), uint64(needle[middle]), uint64(needle[last]))
		if found < 0 {
			at += steps * step
			continue
		}
		at += found
		if bytes.HasPrefix(text[at:], needle) {
			return at
		}
		at++
	}
	return -1
}

// indexInTail searches fewer places than a vector has. One more step, which overlaps those before, mostly rules them out.
func indexInTail(text, needle []byte, from int) int {
	middle, last := len(needle)/2, len(needle)-1
	at := len(text) - last - step
	found := findTripleAVX2(&text[at], &text[at+middle], &text[at+last], 1, uint64(needle[0]), uint64(needle[middle]), uint64(needle[last]))
	if found < 0 {
		return -1
	}
	from = max(from, at+found)
	found = bytes.Index(text[from:], needle)
	if found < 0 {
		return -1
	}
	return from + found
}
