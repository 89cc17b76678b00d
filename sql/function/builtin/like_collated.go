package builtin

import (
	"slices"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// collatedLike is LIKE under a nondeterministic collation: what lies between wildcards matches any text that equals it.
type collatedLike struct {
	r         *row
	collation *collate.Collation
}

// matches follows all the places in the text that the pattern so far can have reached.
func (l collatedLike) matches(text, pattern string) bool {
	places := []int{0}
	for pattern != "" && len(places) > 0 {
		var next []int
		switch pattern[0] {
		case '%':
			pattern = pattern[1:]
			next = boundaries(text, places[0])
		case '_':
			pattern = pattern[1:]
			for _, place := range places {
				if _, size := utf8.DecodeRuneInString(text[place:]); size > 0 {
					next = append(next, place+size)
				}
			}
		default:
			var literal []byte
			literal, pattern = cutLiteral(pattern)
			next = l.ends(text, places, literal)
		}
		places = next
	}
	return slices.Contains(places, len(text))
}

// boundaries returns the places between characters, from one on.
func boundaries(text string, from int) (places []int) {
	for i := range text[from:] {
		places = append(places, from+i)
	}
	return append(places, len(text))
}

// ends returns where the texts end that equal a literal and start at one of the given places.
func (l collatedLike) ends(text string, starts []int, literal []byte) (ends []int) {
	want := string(l.collation.AppendKey(nil, literal))
	var key []byte
	for _, start := range starts {
		for _, end := range boundaries(text, start) {
			pgerr.CheckInterrupt(l.r.Ctx)
			key = l.collation.AppendKey(key[:0], []byte(text[start:end]))
			if string(key) == want {
				ends = append(ends, end)
			} else if len(key) > 4*len(want)+16 { // no contraction makes it that much shorter again
				break
			}
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// cutLiteral splits a pattern at its first wildcard.
func cutLiteral(pattern string) (literal []byte, rest string) {
	for pattern != "" && pattern[0] != '%' && pattern[0] != '_' {
		if pattern[0] == '\\' {
			pattern = pattern[1:]
			if pattern == "" {
				panic(pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character"))
			}
		}
		literal = append(literal, pattern[0])
		pattern = pattern[1:]
	}
	return literal, pattern
}
