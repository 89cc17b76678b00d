package infer

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Shape sums up some fields, if all are written as programs write them: 12, -0.5, 2025-03-14, true.
// That is many times quicker than trying the readings on each. The zero Shape says that they are not.
type Shape struct {
	// fit has the readings that all values fit.
	fit    readings
	kind   field.Kind
	values int
	// mayGroup is set if three digits follow every point.
	mayGroup bool
	signs    numberSigns
	tenths   tenths
}

// Measure makes s the shape of one of some rows' columns.
func (s *Shape) Measure(rows *field.Rows, column int) {
	*s = Shape{}
	fields := &rows.Columns[column]
	var first []byte
	for row, ref := range fields.Refs {
		if ref < 0 {
			continue
		}
		if s.values == 0 {
			first = rows.Data.Text(ref)
			s.kind = fields.KindAt(row)
		} else if fields.Kinds != nil && fields.Kinds[row] != s.kind {
			return
		}
		s.values++
	}
	const dateLength = len("2025-03-14")
	switch {
	case s.values == 0:
		s.fit = asAnything
	case len(first) == dateLength && first[4] == '-':
		s.fit = fitOfAll(rows.Data, fields.Refs, isPlainDate, asMoment&^asInstant)
	case len(first) > dateLength && first[4] == '-' && isPlainTimestamp(first):
		s.fit = fitOfAll(rows.Data, fields.Refs, isPlainTimestamp, asISOTimestamp|asDayFirstTimestamp|asMonthFirstTimestamp)
	case len(first) > dateLength && first[4] == '-':
		s.fit = fitOfAll(rows.Data, fields.Refs, isPlainInstant, asInstant)
	case isBoolean(first):
		s.fit = fitOfAll(rows.Data, fields.Refs, isBoolean, asBoolean)
	default:
		s.fit = s.measureNumbers(rows.Data, fields.Refs)
	}
}

func fitOfAll(data field.Data, refs []int64, fits func([]byte) bool, fit readings) readings {
	for _, ref := range refs {
		if ref >= 0 && !fits(data.Text(ref)) {
			return 0
		}
	}
	return fit
}

func (s *Shape) measureNumbers(data field.Data, refs []int64) readings {
	var least, greatest int64
	var scales uint32 // a bit for each
	for _, ref := range refs {
		if ref < 0 {
			continue
		}
		text := data.Text(ref)
		coef, scale, ok := data.ShortNumber(ref)
		if !ok {
			if coef, scale, ok = decimal.ParseScaled(text); !ok {
				return 0
			}
			text = text[vector.Bit(text[0] == '-'):]
		}
		if len(text) > 1 && text[0] == '0' && text[1] != '.' || text[len(text)-1] == '.' {
			return 0
		}
		least, greatest = min(least, coef), max(greatest, coef)
		scales |= 1 << (scale & 31)
		if scale > 0 && s.kind == field.Written {
			s.tenths.add(coef, scale)
		}
	}
	s.signs = isFinite
	switch {
	case scales > 1:
		s.signs |= isFractional
		s.mayGroup = scales&^1 == 1<<3
		return asPointDecimal
	case least < math.MinInt32 || greatest > math.MaxInt32:
		return asNumber &^ asInteger &^ asPointedInteger
	}
	return asNumber
}

var clock = format.Clock()

// hasLayout reports whether text starts as a layout does, with any digits for its zeros.
func hasLayout(text []byte, layout string) bool {
	if len(text) < len(layout) {
		return false
	}
	for i := range len(layout) {
		if layout[i] == '0' && text[i]-'0' > 9 || layout[i] != '0' && text[i] != layout[i] {
			return false
		}
	}
	return true
}

func isPlainDate(text []byte) bool { return len(text) == len("0000-00-00") && startsWithDate(text) }

func startsWithDate(text []byte) bool {
	if len(text) < len("0000-00-00") || text[4] != '-' || text[7] != '-' {
		return false
	}
	digit := func(i int) int { return int(text[i] - '0') }
	if max(digit(0), digit(1), digit(2), digit(3), digit(5), digit(6), digit(8), digit(9)) > 9 {
		return false
	}
	year := 1000*digit(0) + 100*digit(1) + 10*digit(2) + digit(3)
	month, day := 10*digit(5)+digit(6), 10*digit(8)+digit(9)
	return year >= 1 && month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= datetime.DaysIn(year, month))
}

// cutPlainTimestamp returns what follows a date, a time with seconds, and up to six decimals.
func cutPlainTimestamp(text []byte) (rest []byte, ok bool) {
	const length = len("0000-00-00 00:00:00")
	if len(text) < length || !startsWithDate(text) || text[10] != ' ' && text[10] != 'T' || !hasLayout(text[11:], "00:00:00") {
		return nil, false
	}
	rest = text[length:]
	if hasLayout(rest, ".0") {
		rest = rest[1+min(countDigits(rest[1:]), 6):]
	}
	return rest, string(text[11:13]) < "24" && text[14] < '6' && text[17] < '6'
}

func isPlainTimestamp(text []byte) bool {
	rest, ok := cutPlainTimestamp(text)
	return ok && len(rest) == 0
}

func isPlainInstant(text []byte) bool {
	zone, ok := cutPlainTimestamp(text)
	if !ok || len(zone) == 0 || string(zone) == "Z" {
		return ok && len(zone) > 0
	}
	offset := zone[1:]
	if zone[0] != '+' && zone[0] != '-' || len(offset) != 2 && len(offset) != 5 || !hasLayout(offset, "00:00"[:len(offset)]) {
		return false
	}
	_, err := datetime.ParseTimestamp(text, true, clock)
	return err == nil
}

// tenths remembers the values below 100 that are written as 1.1, and those written
// as 1.10. A column that has one in both ways may hold versions.
type tenths [2][16]uint64

func (t *tenths) add(coef int64, scale int) {
	if uint64(coef) >= 10_000 || scale != 1 && (scale != 2 || coef%10 != 0) {
		return
	}
	if scale == 2 {
		coef /= 10
	}
	if coef < 1000 && coef%10 != 0 {
		t[scale-1][coef/64] |= 1 << (coef % 64)
	}
}

func (t *tenths) addText(text []byte) {
	if coef, scale, ok := decimal.ParseScaled(text); ok {
		t.add(coef, scale)
	}
}

func (t *tenths) merge(other *tenths) {
	for i := range t[0] {
		t[0][i] |= other[0][i]
		t[1][i] |= other[1][i]
	}
}

// pair returns a value that was written in both ways, or "".
func (t *tenths) pair() string {
	for i := range t[0] {
		if both := t[0][i] & t[1][i]; both != 0 {
			n := 64*i + bits.TrailingZeros64(both)
			return fmt.Sprint(n/10, ".", n%10)
		}
	}
	return ""
}
