package fuzzystrmatch

import (
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Lawrence Philips's Metaphone, with the departures of PostgreSQL's. X is the sound sh, and 0 is th.

const vowels, softeners = "AEIOU", "EIY"

func metaphone(text string, length int64) string {
	switch {
	case text == "":
		return ""
	case len(text) > maxLength:
		panic(pgerr.New(pgerr.InvalidParameterValue, "argument exceeds the maximum length of %d bytes", maxLength))
	case length > maxLength:
		panic(pgerr.New(pgerr.InvalidParameterValue, "output exceeds the maximum length of %d bytes", maxLength))
	case length <= 0:
		panic(pgerr.New(pgerr.ZeroLengthCharacterString, "output cannot be empty string"))
	}
	w := &word{text: strings.TrimLeftFunc(upper(text), func(c rune) bool { return c < 'A' || c > 'Z' })}
	code, used := w.initialSound()
	for w.at = used; w.at < len(w.text) && int64(len(code)) < length; w.at += used {
		var sound string
		sound, used = w.sound()
		code += sound
	}
	return code[:min(int64(len(code)), length)]
}

// initialSound returns the sound of a word's first letters, and how many those are, if they are special there.
func (w *word) initialSound() (string, int) {
	switch {
	case w.has(0, "AE", "GN", "KN", "PN", "WH", "WR"):
		return w.text[1:2], 2
	case w.is(0, "W") && w.is(1, vowels):
		return "W", 2
	case w.is(0, "X"):
		return "S", 1
	case w.is(0, vowels):
		return w.text[:1], 1
	}
	return "", 0
}

// sound returns that of the letters at the word's place, and how many those are.
func (w *word) sound() (string, int) {
	letter := w.letter(0)
	switch {
	case letter == w.letter(-1) && letter != 'C':
	case letter == 'C':
		return w.soundOfC()
	case letter == 'G':
		return w.soundOfG()
	case letter == 'S', letter == 'T':
		return w.soundOfST()
	case w.has(0, "DG") && w.is(2, softeners):
		return "J", 2
	case w.has(0, "PH"):
		return "F", 1
	case w.has(-1, "MB", "CK"):
	case letter == 'H' && w.is(-1, "CGPST"):
	case w.is(0, "HWY") && !w.is(1, vowels):
	case w.is(0, "BFHJKLMNPRWY"):
		return string(letter), 1
	default:
		return map[byte]string{'D': "T", 'Q': "K", 'V': "F", 'X': "KS", 'Z': "S"}[letter], 1
	}
	return "", 1
}

func (w *word) soundOfC() (string, int) {
	switch {
	case w.has(1, "IA"):
		return "X", 2
	case w.is(1, softeners) && w.is(-1, "S"):
		return "", 2
	case w.is(1, softeners):
		return "S", 2
	case w.has(1, "HR") || w.has(-1, "SCH"):
		return "K", 2
	case w.is(1, "H"):
		return "X", 2
	}
	return "K", 1
}

func (w *word) soundOfG() (string, int) {
	switch {
	case w.is(1, "H") && (w.is(-3, "BDH") || w.is(-4, "H")):
		return "", 1
	case w.is(1, "H"):
		return "F", 2
	case w.is(1, "N") && (!isLetter(w.letter(2)) || w.has(2, "ED")):
		return "", 1
	case w.is(1, softeners):
		return "J", 1
	}
	return "K", 1
}

func (w *word) soundOfST() (string, int) {
	switch {
	case w.has(1, "IO", "IA"):
		return "X", 1
	case w.has(0, "SH"):
		return "X", 2
	case w.has(0, "SCHW"):
		return "X", 3
	case w.has(0, "TH"):
		return "0", 2
	case w.has(0, "TCH"):
		return "", 1
	}
	return string(w.letter(0)), 1
}
