package fuzzystrmatch

import "strings"

func isLetter(b byte) bool { return 'A' <= b && b <= 'Z' }

// upper changes only ASCII letters, which are all that the codes know.
func upper(text string) string {
	b := []byte(text)
	for i, letter := range b {
		if 'a' <= letter && letter <= 'z' {
			b[i] -= 'a' - 'A'
		}
	}
	return string(b)
}

// word is a word in upper case, and a place in it. Offsets count from that place.
type word struct {
	text string
	at   int
}

// letter returns zero outside the word.
func (w *word) letter(offset int) byte {
	if i := w.at + offset; i >= 0 && i < len(w.text) {
		return w.text[i]
	}
	return 0
}

// is reports whether the letter at an offset is one of the given ones.
func (w *word) is(offset int, letters string) bool {
	return strings.IndexByte(letters, w.letter(offset)) >= 0
}

// has reports whether any of some spellings starts at an offset.
func (w *word) has(offset int, spellings ...string) bool {
	start := w.at + offset
	for _, spelling := range spellings {
		if start >= 0 && start <= len(w.text) && strings.HasPrefix(w.text[start:], spelling) {
			return true
		}
	}
	return false
}

func (w *word) startsWith(spellings ...string) bool { return w.has(-w.at, spellings...) }
