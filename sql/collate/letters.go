package collate

import (
	"bytes"
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// tableSize covers Latin, Greek and Cyrillic.
const tableSize = 0x530

// weights are those of a text at each level, with the primary ones as a key has them.
type weights struct {
	primary             []byte
	secondary, tertiary []uint16
}

// letter is a character's weights, and what is known of the characters that follow it.
type letter struct {
	weights
	// next says for each whether the two weigh what they do apart. Czech's ch does not.
	next [tableSize]atomic.Int32
}

// The values of letter.next.
const (
	untried = iota
	apart
	contracted
)

// letterTable fills as characters are met.
type letterTable [tableSize]atomic.Pointer[letter]

// appendWeights adds the weights of a text to w.
func (r *rules) appendWeights(w weights, text []byte) weights {
	start := w
	var previous *letter
	var previousChar rune
	for i := 0; i < len(text); {
		char, size := rune(text[i]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRune(text[i:])
			if char >= tableSize || isCombining(char) {
				return r.appendFromLibrary(start, text)
			}
		}
		if previous != nil && previous.next[char].Load() != apart && !r.weighApart(previousChar, char) {
			return r.appendFromLibrary(start, text)
		}
		l := r.letters[char].Load()
		if l == nil {
			l = r.letter(char)
		}
		if len(l.primary) == 1 && len(l.secondary) == 1 && len(l.tertiary) == 1 { // which spares three copies
			w.primary = append(w.primary, l.primary[0])
			w.secondary = append(w.secondary, l.secondary[0])
			w.tertiary = append(w.tertiary, l.tertiary[0])
		} else {
			w.primary = append(w.primary, l.primary...)
			w.secondary = append(w.secondary, l.secondary...)
			w.tertiary = append(w.tertiary, l.tertiary...)
		}
		previous, previousChar = l, char
		i += size
	}
	return w
}

func isCombining(char rune) bool { return char >= 0x300 && unicode.IsMark(char) }

func (r *rules) appendFromLibrary(w weights, text []byte) weights {
	if r.shifted {
		text = bytes.Map(r.muteVariable, text)
	}
	var buffer [32]uint32
	var primary []uint32
	primary, w.secondary, w.tertiary = r.weigh(text, buffer[:0], w.secondary, w.tertiary)
	for _, weight := range primary {
		w.primary = r.appendPrimary(w.primary, weight)
	}
	return w
}

func (r *rules) letter(char rune) *letter {
	if r.letters[char].Load() == nil {
		r.letters[char].CompareAndSwap(nil, &letter{weights: r.appendFromLibrary(weights{}, []byte(string(char)))})
	}
	return r.letters[char].Load()
}

// weighApart reports whether two characters in a row have the weights of one and then the other.
func (r *rules) weighApart(first, second rune) bool {
	a, b := r.letter(first), r.letter(second)
	known := &a.next[second]
	if known.Load() == untried {
		both := r.appendFromLibrary(weights{}, []byte(string([]rune{first, second})))
		if slices.Equal(both.primary, slices.Concat(a.primary, b.primary)) &&
			slices.Equal(both.secondary, slices.Concat(a.secondary, b.secondary)) &&
			slices.Equal(both.tertiary, slices.Concat(a.tertiary, b.tertiary)) {
			known.Store(apart)
		} else {
			known.Store(contracted)
		}
	}
	return known.Load() == apart
}
