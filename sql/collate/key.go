package collate

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A key is the levels of weights, one after the other. No code starts with a byte below firstCode, so a shorter level sorts first.
const (
	keyEnd    = 0
	levelEnd  = 1
	firstCode = 2
)

// The weights of a letter without an accent, in lower case.
const (
	plainSecondary = 0x20
	plainTertiary  = 2
)

func (r *rules) appendKey(dst, text []byte) []byte {
	r.prepare.Do(r.makeTables)
	var secondary, tertiary [64]uint16
	w := weights{dst, secondary[:0], tertiary[:0]}
	if r.numeric {
		w = r.appendWithNumbers(w, text)
	} else {
		w = r.appendWeights(w, text)
	}
	dst = w.primary
	if r.levels >= 2 {
		if r.backwards {
			slices.Reverse(w.secondary)
		}
		dst = appendLevel(dst, w.secondary, r.leastSecondary)
	}
	if r.caseLevel || r.upperFirst && r.levels >= 3 {
		dst = appendLevel(dst, r.cases(text), 0)
	}
	if r.levels >= 3 {
		dst = appendLevel(dst, w.tertiary, plainTertiary)
	}
	if r.levels >= 4 && r.shifted {
		dst = r.appendVariables(dst, text)
	}
	if r.levels == 5 {
		dst = append(append(dst, levelEnd), norm.NFD.Bytes(text)...)
	}
	return dst
}

// appendLevel appends each weight that is not the plain and least one, after a code for how many plain ones precede it.
// More of them sort first. Those at the end decide nothing, as the levels before have fixed their number.
func appendLevel(dst []byte, level []uint16, plain uint16) []byte {
	const longestRun = 0xff - firstCode
	dst = append(dst, levelEnd)
	run := 0
	for _, weight := range level {
		if weight == plain {
			run++
			continue
		}
		for ; run >= longestRun; run -= longestRun {
			dst = append(dst, firstCode)
		}
		dst = append(dst, byte(0xff-run), byte(weight>>8), byte(weight))
		run = 0
	}
	return dst
}

// cases returns 0 for each letter of the case that sorts first, and 1 for each of the other.
func (r *rules) cases(text []byte) (level []uint16) {
	for _, char := range string(text) {
		switch upper := unicode.IsUpper(char); {
		case !upper && !unicode.IsLower(char):
		case upper == r.upperFirst:
			level = append(level, 0)
		default:
			level = append(level, 1)
		}
	}
	return level
}

// isVariable reports whether the option shifted applies to a character.
func (r *rules) isVariable(char rune) bool {
	return unicode.IsSpace(char) || unicode.IsPunct(char) || r.shiftsSymbols && unicode.In(char, unicode.Sm, unicode.Sk, unicode.So)
}

// muteVariable replaces such a character by one that has no weights, and still keeps its neighbours apart.
func (r *rules) muteVariable(char rune) rune {
	if r.isVariable(char) {
		return '\x01'
	}
	return char
}

// appendVariables appends the fourth level, where spaces and punctuation sort before all else.
func (r *rules) appendVariables(dst, text []byte) []byte {
	dst = append(dst, levelEnd)
	for _, char := range string(text) {
		if r.isVariable(char) {
			dst = r.appendPrimary(dst, r.firstPrimary(char))
		} else if !unicode.IsMark(char) {
			dst = append(dst, 0xff)
		}
	}
	return dst
}

// appendWithNumbers is appendWeights, except that a run of digits weighs as a zero that is followed by its value.
func (r *rules) appendWithNumbers(w weights, text []byte) weights {
	const digits = "0123456789"
	for {
		start := bytes.IndexAny(text, digits)
		if start < 0 {
			return r.appendWeights(w, text)
		}
		w = r.appendWeights(w, text[:start])
		rest := bytes.TrimLeft(text[start:], digits)
		number := bytes.TrimLeft(text[start:len(text)-len(rest)], "0")
		w = r.appendWeights(w, []byte("0"))
		w.primary = binary.BigEndian.AppendUint32(w.primary, uint32(len(number)))
		w.primary = append(w.primary, number...)
		text = rest
	}
}
