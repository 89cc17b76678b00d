// Package template prints and reads dates and numbers by the templates of
// to_char, to_timestamp and to_number, in the C locale. Bad input panics with a
// *pgerr.Error, for pgerr.Catch.
//
// This package is part of the engine's inside and has no stable API.
package template

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxBytes bounds a template, whose nodes take about a hundred times its size.
const maxBytes = 100_000

// node is a keyword of a template, or else literal text.
type node struct {
	keyword string // in upper case
	text    string // as written
	quoted  bool
}

// split cuts a template at its keywords, of which the first that fits is taken.
// One may be written in upper case, in lower case, or capitalized if it is a word.
func split(template string, keywords []string) (nodes []node) {
	if len(template) > maxBytes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "template is longer than %d bytes", maxBytes))
	}
	for quoted := false; template != ""; {
		if template[0] == '"' {
			quoted, template = !quoted, template[1:]
			continue
		}
		n := node{quoted: quoted}
		if i := slices.IndexFunc(keywords, func(k string) bool { return spells(template, k) }); i >= 0 && !quoted {
			n.keyword, n.text = keywords[i], template[:len(keywords[i])]
		} else {
			if len(template) > 1 && template[0] == '\\' && (quoted || template[1] == '"') {
				template = template[1:]
			}
			_, size := utf8.DecodeRuneInString(template)
			n.text = template[:size]
		}
		nodes, template = append(nodes, n), template[len(n.text):]
	}
	return nodes
}

func spells(template, keyword string) bool {
	const lowerCase = 'a' - 'A'
	if template[0]|lowerCase != keyword[0]|lowerCase {
		return false
	}
	written := template[:min(len(template), len(keyword))]
	return written == keyword || written == strings.ToLower(keyword) ||
		slices.Contains([]string{"Month", "Mon", "Day", "Dy"}, written) && strings.EqualFold(written, keyword)
}

// inCaseOf gives a capitalized word the case in which a keyword was written.
func inCaseOf(written, word string) string {
	switch written {
	case strings.ToUpper(written):
		return strings.ToUpper(word)
	case strings.ToLower(written):
		return strings.ToLower(word)
	}
	return word
}

func ordinalSuffix(digits string) string {
	last := digits[len(digits)-1]
	if last < '1' || last > '3' || len(digits) > 1 && digits[len(digits)-2] == '1' {
		return "th"
	}
	return map[byte]string{'1': "st", '2': "nd", '3': "rd"}[last]
}

var romanDigits = []struct {
	letters string
	worth   int
}{{"M", 1000}, {"CM", 900}, {"D", 500}, {"CD", 400}, {"C", 100}, {"XC", 90}, {"L", 50}, {"XL", 40}, {"X", 10}, {"IX", 9}, {"V", 5}, {"IV", 4}, {"I", 1}}

func roman(n int) (numeral string) {
	for _, digit := range romanDigits {
		numeral, n = numeral+strings.Repeat(digit.letters, n/digit.worth), n%digit.worth
	}
	return numeral
}
