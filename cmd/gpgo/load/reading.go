package load

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// reading is one way to understand a column's values.
type reading struct {
	sqlType string
	convert converter
}

// converter appends a value as the server reads it, if it fits.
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
	{"boolean", func(dst, text []byte) ([]byte, bool) {
		return append(dst, text...), bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
	}},
	{"integer", integerUpTo(math.MaxInt32, pointDecimal)}, {"bigint", integerUpTo(math.MaxInt64, pointDecimal)}, {"numeric", pointDecimal},
	{"integer", integerUpTo(math.MaxInt32, commaDecimal)}, {"bigint", integerUpTo(math.MaxInt64, commaDecimal)}, {"numeric", commaDecimal},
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
