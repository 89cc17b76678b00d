package infer

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// reading is one way to understand a column's values.
type reading struct {
	t       types.T
	convert converter
}

// converter appends a value as its type reads it, if it fits.
type converter func(dst, text []byte) (_ []byte, fits bool)

// readings is a set of positions in allReadings.
type readings uint32

// The readings, in order of preference.
const (
	asBoolean readings = 1 << iota
	asInteger
	asBigint
	asPointDecimal
	asPointedInteger
	asPointedBigint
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

	asAnything = asJSON<<1 - 1
	asNumber   = withPoint | withComma
	// By their decimal mark; the other one groups thousands.
	withPoint    = asInteger | asBigint | asPointDecimal
	withComma    = asPointedInteger | asPointedBigint | asCommaDecimal
	asISO        = asISODate | asISOTimestamp | asInstant
	asDayFirst   = asDayFirstDate | asDayFirstTimestamp
	asMonthFirst = asMonthFirstDate | asMonthFirstTimestamp
	asMoment     = asISO | asDayFirst | asMonthFirst
)

var allReadings = [...]reading{
	{types.Bool, func(dst, text []byte) ([]byte, bool) { return append(dst, text...), isBoolean(text) }},
	{types.Int4, integerUpTo(math.MaxInt32, pointDecimal)},
	{types.Int8, integerUpTo(math.MaxInt64, pointDecimal)},
	{types.Numeric, pointDecimal},
	{types.Int4, integerUpTo(math.MaxInt32, commaDecimal)},
	{types.Int8, integerUpTo(math.MaxInt64, commaDecimal)},
	{types.Numeric, commaDecimal},
	{types.Date, moment(isoOrder, false)},
	{types.Date, moment(dayFirst, false)},
	{types.Date, moment(monthFirst, false)},
	{types.Timestamp, moment(isoOrder, true)},
	{types.Timestamp, moment(dayFirst, true)},
	{types.Timestamp, moment(monthFirst, true)},
	{types.Timestamptz, func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), instantSyntax.Match(text) && parses(types.Timestamptz, text)
	}},
	{types.Time, func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), clockSyntax.Match(text) && parses(types.Time, text)
	}},
	{types.JSONB, func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), !jsondoc.Of(text).IsScalar() && parses(types.JSONB, text)
	}},
}

func isBoolean(text []byte) bool {
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}

// allowedFor returns the readings that a field of some kind may have, in a column whose type is declared or not.
func allowedFor(kind field.Kind, declared bool) readings {
	switch {
	case kind == field.Written, kind == field.JSONString && declared:
		return asAnything &^ asJSON
	case kind == field.JSONString:
		return asMoment | asTime
	case kind == field.JSONValue:
		return asBoolean | withPoint | asJSON
	}
	return 0
}

// preferred returns the set of only the first of the readings, or the empty set.
func (r readings) preferred() readings { return r & -r }

// first returns the preferred reading of a set that is not empty.
func (r readings) first() *reading { return &allReadings[bits.TrailingZeros32(uint32(r))] }

// fitting returns those of the readings that a value fits.
func (r readings) fitting(text []byte) (fit readings) {
	var scratch [64]byte
	for ; r != 0; r &= r - 1 {
		if _, fits := r.first().convert(scratch[:0], text); fits {
			fit |= r.preferred()
		}
	}
	return fit
}

// IsValue reports whether some text looks like a number, a date or the like, and so not like a name.
func IsValue(text string) bool {
	return text != "" && !isNonFinite([]byte(text)) && (asAnything&^asJSON).fitting([]byte(text)) != 0
}

// A time with digits beyond its microseconds would lose them.
var (
	clockSyntax   = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?( ?[ap]m)?$`)
	instantSyntax = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$`)
	format        = types.DefaultFormat()
)

func parses(t types.T, text []byte) bool {
	_, err := t.Parse(nil, text, format)
	return err == nil
}
