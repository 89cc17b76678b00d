package infer

import (
	"bytes"
	"regexp"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// The positions of the year, the month and the day in a written date.
var isoOrder, dayFirst, monthFirst = [3]int{0, 1, 2}, [3]int{2, 1, 0}, [3]int{2, 0, 1}

// cutDate reads three numbers, of which the year has four digits, and returns what follows.
func cutDate(text []byte, order [3]int) (year, month, day int, rest []byte, ok bool) {
	var parts [3]int
	for i := range parts {
		if i > 0 {
			if len(text) == 0 || text[0] != '-' && text[0] != '/' && text[0] != '.' {
				return 0, 0, 0, nil, false
			}
			text = text[1:]
		}
		digits := countDigits(text)
		if i == order[0] && digits != 4 || i != order[0] && digits > 2 {
			return 0, 0, 0, nil, false
		}
		for _, c := range text[:digits] {
			parts[i] = 10*parts[i] + int(c-'0')
		}
		text = text[digits:]
	}
	year, month, day = parts[order[0]], parts[order[1]], parts[order[2]]
	return year, month, day, text, year >= 1 && month >= 1 && month <= 12 && day >= 1 && day <= datetime.DaysIn(year, month)
}

var shortYearSyntax = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.](\d\d)($|\D)`)

// withCentury makes a date's last number, if it has two digits, a year from 1970 to 2069, as PostgreSQL does.
func withCentury(text []byte) []byte {
	match := shortYearSyntax.FindSubmatchIndex(text)
	if match == nil {
		return text
	}
	year, century := match[2], "19"
	if text[year] < '7' {
		century = "20"
	}
	return slices.Concat(text[:year], []byte(century), text[year:])
}

var namedMonthSyntax = regexp.MustCompile(`^(\d\d?[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3,9} \d\d?, )\d{4}`)

// cutNamedDate is cutDate for 14 March 2025, 14-Mar-2025 and Mar 14, 2025.
func cutNamedDate(text []byte) (year, month, day int, rest []byte, ok bool) {
	written := namedMonthSyntax.Find(text)
	for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if written == nil {
			break
		}
		if t, err := time.Parse(layout, string(bytes.ReplaceAll(written, []byte("-"), []byte(" ")))); err == nil {
			return t.Year(), int(t.Month()), t.Day(), text[len(written):], t.Year() > 0
		}
	}
	return 0, 0, 0, nil, false
}

// moment reads dates in one order. ISO's order and a month's name are never in doubt, so they are always allowed.
func moment(order [3]int, withTime bool) converter {
	return func(dst, text []byte) ([]byte, bool) {
		year, month, day, rest, ok := cutDate(text, order)
		if !ok && order != isoOrder {
			year, month, day, rest, ok = cutDate(text, isoOrder)
		}
		if !ok {
			year, month, day, rest, ok = cutNamedDate(text)
		}
		if bytes.HasPrefix(rest, []byte(", ")) { // 14.03.2025, 10:00
			rest = rest[1:]
		}
		if !ok || len(rest) > 0 && (!withTime || rest[0] != ' ' && rest[0] != 'T' || !clockSyntax.Match(rest[1:])) {
			return dst, false
		}
		start := len(dst)
		dst = append(datetime.AppendPadded(dst, int64(year), 4), '-')
		dst = append(datetime.AppendPadded(dst, int64(month), 2), '-')
		dst = append(datetime.AppendPadded(dst, int64(day), 2), rest...)
		return dst, len(rest) == 0 || parses(types.Timestamp, dst[start:])
	}
}
