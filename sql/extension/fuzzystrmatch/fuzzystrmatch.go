// Package fuzzystrmatch is the extension fuzzystrmatch: edit distances, and codes for how names sound.
//
// This package is part of the engine's inside and has no stable API.
package fuzzystrmatch

import (
	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxLength bounds the arguments of levenshtein and metaphone, as in PostgreSQL.
const maxLength = 255

func init() {
	fn := kernel.Describe
	unit := costs{1, 1, 1}
	given := func(r *kernel.Row) costs { return costs{r.Int(2), r.Int(3), r.Int(4)} }
	extension.Register(extension.Extension{Name: "fuzzystrmatch", Version: "1.2", Comment: "determine similarities and distance between strings"},
		fn("levenshtein", "The edit distance, with optional costs of inserting, deleting and substituting.", "levenshtein('kitten', 'sitting')", "3",
			kernel.F2("text, text -> int4", unit.distance),
			kernel.F3("text, text, int4, int4, int4 -> int4", func(r *kernel.Row, a, b string) int64 { return given(r).distance(a, b) })),
		fn("levenshtein_less_equal", "The same if it is within a last argument, and otherwise one more than that.", "levenshtein_less_equal('extensive', 'exhaustive', 2)", "3",
			kernel.F3("text, text, int4 -> int4", func(a, b string, limit int64) int64 { return capped(unit.distance(a, b), limit) }),
			kernel.F3("text, text, int4, int4, int4, int4 -> int4", func(r *kernel.Row, a, b string) int64 { return capped(given(r).distance(a, b), r.Int(5)) })),
		fn("soundex text_soundex", "A name's Soundex code.", "soundex('Anne')", "A500", kernel.F1("text -> text", soundex)),
		fn("difference", "In how many of four places two names' Soundex codes agree.", "difference('Anne', 'Andrew')", "2", kernel.F2("text, text -> int4", difference)),
		fn("metaphone", "A word's Metaphone code, up to a length.", "metaphone('GUMBO', 4)", "KM", kernel.F2("text, int4 -> text", metaphone)),
		fn("dmetaphone", "A word's first Double Metaphone code.", "dmetaphone('Smith')", "SM0",
			kernel.F1("text -> text", func(word string) string { return doubleMetaphone(word)[0] })),
		fn("dmetaphone_alt", "Its second.", "dmetaphone_alt('Smith')", "XMT", kernel.F1("text -> text", func(word string) string { return doubleMetaphone(word)[1] })),
		fn("daitch_mokotoff", "A name's Daitch-Mokotoff codes.", "daitch_mokotoff('Peters')", "{739400,734000}", kernel.F1("text -> text[]", daitchMokotoff)),
	)
}

type costs struct{ insert, remove, substitute int64 }

func (c costs) distance(source, target string) int64 {
	from, to := []rune(source), []rune(target)
	if min(len(from), len(to)) > 0 && max(len(from), len(to)) > maxLength {
		panic(pgerr.New(pgerr.InvalidParameterValue, "levenshtein argument exceeds maximum length of %d characters", maxLength))
	}
	// row[j] is the distance from the source so far to the first j characters of the target.
	row := make([]int64, len(to)+1)
	for j := range row {
		row[j] = int64(j) * c.insert
	}
	for _, a := range from {
		diagonal := row[0]
		row[0] += c.remove
		for j, b := range to {
			if a != b {
				diagonal += c.substitute
			}
			above := row[j+1]
			row[j+1] = min(diagonal, above+c.remove, row[j]+c.insert)
			diagonal = above
		}
	}
	return row[len(to)]
}

// capped takes a negative limit for none.
func capped(distance, limit int64) int64 {
	if limit < 0 {
		return distance
	}
	return min(distance, limit+1)
}

func soundex(name string) string {
	const digits = "01230120022455012623010202" // of A to Z
	var code []byte
	var previous byte
	for _, letter := range []byte(upper(name)) {
		digit := letter
		if isLetter(letter) {
			digit = digits[letter-'A']
		}
		switch {
		case !isLetter(letter):
		case code == nil:
			code = append(code, letter)
		case digit != previous && digit != '0':
			code = append(code, digit)
		}
		previous = digit
	}
	if code == nil {
		return ""
	}
	return string(append(code, "000"...)[:4])
}

func difference(a, b string) (agreeing int) {
	const none = "    "
	first, second := soundex(a)+none, soundex(b)+none
	for i := range len(none) {
		if first[i] == second[i] {
			agreeing++
		}
	}
	return agreeing
}
