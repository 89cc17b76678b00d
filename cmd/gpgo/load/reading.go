package load

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// reading is one way to understand a column's values.
type reading struct {
	sqlType string
	// convert appends a value as the server reads it, if it fits.
	convert func(dst, text []byte) (_ []byte, fits bool)
}

// readings is a set of positions in allReadings.
type readings uint32

// The readings, in order of preference.
const (
	asBoolean readings = 1 << iota
	asInteger
	asBigint
	asPointDecimal
	asCommaDecimal
	asISODate
	asDayFirstDate
	asMonthFirstDate
	asISOTimestamp
	asDayFirstTimestamp
	asMonthFirstTimestamp
	asInstant
	asTime
	asJSON

	asAnything   = asJSON<<1 - 1
	asNumber     = asInteger | asBigint | asPointDecimal | asCommaDecimal
	asISO        = asISODate | asISOTimestamp | asInstant
	asDayFirst   = asDayFirstDate | asDayFirstTimestamp
	asMonthFirst = asMonthFirstDate | asMonthFirstTimestamp
	asMoment     = asISO | asDayFirst | asMonthFirst
)

var allReadings = [...]reading{
	{"boolean", func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
	}},
	{"integer", integerUpTo(math.MaxInt32)}, {"bigint", integerUpTo(math.MaxInt64)},
	{"numeric", decimalWith('.', ',')}, {"numeric", decimalWith(',', '.')},
	{"date", moment(isoOrder, false)}, {"date", moment(dayFirst, false)}, {"date", moment(monthFirst, false)},
	{"timestamp", moment(isoOrder, true)}, {"timestamp", moment(dayFirst, true)}, {"timestamp", moment(monthFirst, true)},
	{"timestamptz", func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), instantSyntax.Match(text) && parses(types.Timestamptz, text)
	}},
	{"time", func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), clockSyntax.Match(text) && parses(types.Time, text)
	}},
	{"jsonb", func(dst, text []byte) ([]byte, bool) {
		return appendEscaped(dst, text), !jsondoc.Of(text).IsScalar() && parses(types.JSONB, text)
	}},
}

// first returns the preferred reading of a set that is not empty.
func (r readings) first() *reading { return &allReadings[bits.TrailingZeros32(uint32(r))] }

// fitting returns those of the readings that a value fits.
func (r readings) fitting(text []byte) (fit readings) {
	var scratch [64]byte
	for ; r != 0; r &= r - 1 {
		if _, fits := r.first().convert(scratch[:0], text); fits {
			fit |= r & -r
		}
	}
	return fit
}

func isTyped(cell string) bool { return cell != "" && (asAnything&^asJSON).fitting([]byte(cell)) != 0 }

var (
	clockSyntax   = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?$`)
	instantSyntax = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]* ?(Z|UTC|[-+]\d\d(:?\d\d)?)$`)
	format        = types.DefaultFormat()
)

func parses(t types.T, text []byte) bool {
	_, err := t.Parse(nil, text, format)
	return err == nil
}

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// integerUpTo leaves out what has a leading zero or plus: those are codes and telephone numbers.
func integerUpTo(limit int64) func(dst, text []byte) ([]byte, bool) {
	longest := len(strconv.FormatInt(limit, 10))
	return func(dst, text []byte) ([]byte, bool) {
		digits := bytes.TrimPrefix(text, []byte("-"))
		fits := len(digits) > 0 && countDigits(digits) == len(digits) && (digits[0] != '0' || len(digits) == 1)
		if fits && len(digits) >= longest {
			n, err := strconv.ParseInt(string(text), 10, 64)
			fits = err == nil && n <= limit && n >= -limit-1
		}
		return append(dst, text...), fits
	}
}

// decimalWith reads 1234.5, 1,234.5 and 1.5e-3, or the same with the marks swapped.
func decimalWith(point, group byte) func(dst, text []byte) ([]byte, bool) {
	return func(dst, text []byte) ([]byte, bool) {
		take := func(n int) { dst, text = append(dst, text[:n]...), text[n:] }
		if text[0] == '-' {
			take(1)
		}
		digits := countDigits(text)
		if digits > 1 && text[0] == '0' {
			return dst, false
		}
		mayGroup := digits >= 1 && digits <= 3 && text[0] != '0'
		for take(digits); mayGroup && len(text) > 0 && (text[0] == group || text[0] == ' ') && countDigits(text[1:]) == 3; take(3) {
			text = text[1:]
		}
		if len(text) > 1 && text[0] == point {
			dst, text = append(dst, '.'), text[1:]
			digits = countDigits(text)
			take(digits)
		}
		if len(text) == 0 || digits == 0 {
			return dst, digits > 0
		}
		return append(dst, text...), exponentSyntax.Match(text)
	}
}

var exponentSyntax = regexp.MustCompile(`^[eE][-+]?\d{1,3}$`)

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

// moment reads dates in one order. ISO's order is never in doubt, so it is always allowed.
func moment(order [3]int, withTime bool) func(dst, text []byte) ([]byte, bool) {
	return func(dst, text []byte) ([]byte, bool) {
		year, month, day, rest, ok := cutDate(text, order)
		if !ok && order != isoOrder {
			year, month, day, rest, ok = cutDate(text, isoOrder)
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

// evidence is what a column's values have shown so far.
type evidence struct {
	possible readings
	// keepOne is for a column whose type is known: a value that fits no reading
	// is left to that type, or is a bad row, and says nothing about the others.
	keepOne bool
	seen    bool
	// example is a value whose meaning depends on the reading.
	example  string
	hasComma bool
}

func (e *evidence) observe(f field) {
	text := bytes.TrimSpace(f.text)
	if f.kind == absent || len(text) == 0 {
		return
	}
	fit := (e.possible & f.kind.allows(e.keepOne)).fitting(text)
	if fit == 0 && e.keepOne {
		return
	}
	e.possible, e.seen = fit, true
	if fit&(asInteger|asBigint|asISO) == 0 && fit&(asNumber|asMoment) != 0 && !e.hasComma {
		e.hasComma = bytes.IndexByte(text, ',') >= 0
		if e.example == "" || e.hasComma {
			e.example = string(text)
		}
	}
}

// decide returns the reading to use, or none for text. In a file of semicolons
// 1.234 is in doubt too, since that is how a locale with decimal commas saves it.
func (e *evidence) decide(column string, semicolons bool) (readings, error) {
	chosen := e.possible & -e.possible
	switch {
	case !e.seen:
		return 0, nil
	case chosen == asPointDecimal && e.possible&asCommaDecimal != 0 && (e.hasComma || semicolons && bytes.ContainsRune([]byte(e.example), '.')):
		return 0, fmt.Errorf("column %q: %s could have a decimal point or a decimal comma; say which with --decimal . or --decimal ,", column, e.example)
	case chosen&asDayFirst != 0 && e.possible&asMonthFirst != 0:
		return 0, fmt.Errorf("column %q: every date, such as %s, fits both day-first and month-first; say which with --date-order dmy or --date-order mdy", column, e.example)
	}
	return chosen, nil
}
