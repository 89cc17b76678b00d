package password

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// todoSoftHyphen is in RFC 3454's table B.1, and missing from the library's.
const todoSoftHyphen = '\u1806'

// Prepare returns the bytes that libpq and PostgreSQL hash for a password: its
// SASLprep form or, if it has none, the password itself.
//
// They depart from RFC 4013 in looking for prohibited characters before normalizing,
// and in turning a zero-width space into a space. So the library's profile does not fit.
func Prepare(password string) string {
	if !utf8.ValidString(password) {
		return password
	}
	var mapped []rune
	for _, r := range password {
		_, dropped := stringprep.TableB1.Map(r)
		switch {
		case stringprep.TableC1_2.Contains(r):
			mapped = append(mapped, ' ')
		case !dropped && r != todoSoftHyphen:
			mapped = append(mapped, r)
		}
	}
	if len(mapped) == 0 || slices.ContainsFunc(mapped, isProhibited) || mixesDirections(mapped) {
		return password
	}
	// This is NFKC. Package norm's own inserts a joiner after 30 combining marks, and libpq's does not.
	return string(compose(decompose(mapped)))
}

func isProhibited(r rune) bool {
	return slices.ContainsFunc(stringprep.SASLprep.Prohibits, func(table stringprep.Set) bool { return table.Contains(r) })
}

// mixesDirections reports whether text breaks the rules for right-to-left scripts in RFC 3454, section 6.
func mixesDirections(text []rune) bool {
	rightToLeft, leftToRight := stringprep.TableD1.Contains, stringprep.TableD2.Contains
	if !slices.ContainsFunc(text, rightToLeft) {
		return false
	}
	return slices.ContainsFunc(text, leftToRight) || !rightToLeft(text[0]) || !rightToLeft(text[len(text)-1])
}

// combiningClass is zero for a starter, and orders the marks that follow one.
func combiningClass(r rune) uint8 { return norm.NFD.PropertiesString(string(r)).CCC() }

// decompose returns text in NFKD.
func decompose(text []rune) (parts []rune) {
	for _, r := range text {
		parts = append(parts, []rune(norm.NFKD.String(string(r)))...)
	}
	for start := 0; start < len(parts); start++ {
		end := start
		for end < len(parts) && combiningClass(parts[end]) != 0 {
			end++
		}
		slices.SortStableFunc(parts[start:end], func(a, b rune) int { return cmp.Compare(combiningClass(a), combiningClass(b)) })
		start = end
	}
	return parts
}

// compose joins each character to the last starter, if they have a composite and nothing between them blocks it.
func compose(parts []rune) (text []rune) {
	starter := -1
	for _, r := range parts {
		class, last := combiningClass(r), len(text)-1
		if starter >= 0 && (starter == last || combiningClass(text[last]) < class) {
			if joined := []rune(norm.NFC.String(string([]rune{text[starter], r}))); len(joined) == 1 {
				text[starter] = joined[0]
				continue
			}
		}
		if class == 0 {
			starter = len(text)
		}
		text = append(text, r)
	}
	return text
}
