package jsondoc

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/swar"
)

// scanner finds the brackets that are outside strings, a block of text at a time.
type scanner struct {
	// inString has all bits set within a string, and escaped its lowest after a backslash.
	inString, escaped uint64
}

// brackets returns masks of those among the next simd.Block bytes that open and that close.
func (s *scanner) brackets(text string) (opens, closes uint64) {
	var found [6]uint64
	if len(text) >= simd.Block {
		simd.FindEach((*[simd.Block]byte)(bytesOf(text)), `"\[]{}`, found[:])
	} else {
		var padded [simd.Block]byte
		copy(padded[:], text)
		simd.FindEach(&padded, `"\[]{}`, found[:])
	}
	quotes, backslashes := found[0]&^s.escaped, found[1]&^s.escaped
	s.escaped = 0
	for backslashes != 0 {
		first := backslashes & -backslashes
		quotes &^= first << 1
		backslashes &^= first | first<<1
		s.escaped = first >> 63
	}
	// A byte is in a string if an odd number of quotes precede it.
	quotes ^= quotes << 1
	quotes ^= quotes << 2
	quotes ^= quotes << 4
	quotes ^= quotes << 8
	quotes ^= quotes << 16
	inString := quotes ^ quotes<<32 ^ s.inString
	s.inString = -(inString >> 63)
	return (found[2] | found[4]) &^ inString, (found[3] | found[5]) &^ inString
}

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// measure returns the length and the depth of the value that text starts with.
func measure(text string) (length, deepest int) {
	switch {
	case text == "":
		return 0, 0
	case text[0] == '"':
		return min(closingQuote(text, 1)+1, len(text)), 0
	case text[0] == '[' || text[0] == '{':
		return measureNested(text)
	}
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c == ',' || c == ']' || c == '}' {
			return i, 0
		}
	}
	return len(text), 0
}

func measureNested(text string) (length, deepest int) {
	var s scanner
	depth := 0
	for at := 0; at < len(text); at += simd.Block {
		opens, closes := s.brackets(text[at:])
		for rest := opens | closes; rest != 0; rest &= rest - 1 {
			place := bits.TrailingZeros64(rest)
			depth += int(opens>>place&1)*2 - 1
			deepest = max(deepest, depth)
			if depth == 0 {
				return at + place + 1, deepest
			}
		}
	}
	return len(text), deepest
}

// depthChange returns how many more brackets open than close in a text that starts outside a string.
func depthChange(text string) (change int) {
	var s scanner
	for at := 0; at < len(text); at += simd.Block {
		opens, closes := s.brackets(text[at:])
		change += bits.OnesCount64(opens) - bits.OnesCount64(closes)
	}
	return change
}

// closingQuote returns where a string ends that goes on at some place, or a place past the text.
func closingQuote(text string, at int) int {
	for at < len(text) {
		if at+8 <= len(text) {
			word := binary.LittleEndian.Uint64(bytesOf(text[at:]))
			special := swar.Matching(word, '"') | swar.Matching(word, '\\')
			at += bits.TrailingZeros64(special) / 8
			if special == 0 {
				continue
			}
		}
		switch text[at] {
		case '"':
			return at
		case '\\':
			at++
		}
		at++
	}
	return at
}
