package datetime

import (
	"errors"
	"math"
	"slices"
	"strings"
)

// ParseInterval reads an interval. The type's fields say what a bare number counts.
func ParseInterval(text string, fields Fields, style IntervalStyle) (Interval, error) {
	v, err := parseIntervalWords(text, fields, style)
	if errors.Is(err, errSyntax) {
		v, err = parseDuration(text)
	}
	if errors.Is(err, errField) {
		err = errIntervalField
	}
	return v, explain(err, text, "interval")
}

// intervalSum adds up the quantities of input, and notes any overflow.
type intervalSum struct {
	years, months, days, micros int64
	overflow                    bool
}

func (s *intervalSum) addTo(field *int64, n, scale int64) {
	sum, ok := add(*field, n*scale)
	*field = sum
	s.overflow = s.overflow || !ok || n*scale/scale != n || field != &s.micros && sum != int64(int32(sum))
}

// add adds whole+fraction units; a fraction spills into the finer fields.
func (s *intervalSum) add(whole int64, fraction float64, unit Unit) {
	length := unit.Length()
	switch {
	case unit >= Years:
		s.addTo(&s.years, whole, int64(length.Months/12))
		s.addTo(&s.months, int64(math.RoundToEven(fraction*float64(length.Months))), 1)
	case unit == Months:
		s.addTo(&s.months, whole, 1)
		days, rest := math.Modf(fraction * 30)
		s.add(int64(days), rest, Days)
	case unit >= Days:
		days, rest := math.Modf(fraction * float64(length.Days))
		s.addTo(&s.days, whole, int64(length.Days))
		s.addTo(&s.days, int64(days), 1)
		s.addTo(&s.micros, int64(math.RoundToEven(rest*Day)), 1)
	default:
		s.addTo(&s.micros, whole, length.Micros)
		s.addTo(&s.micros, int64(math.RoundToEven(fraction*float64(length.Micros))), 1)
	}
}

func (s *intervalSum) interval() (Interval, error) {
	months := 12*s.years + s.months
	switch {
	case s.overflow:
		return Interval{}, errField
	case months != int64(int32(months)):
		return Interval{}, OutOfRange("interval")
	}
	return Interval{s.micros, int32(s.days), int32(months)}, nil
}

// parseIntervalWords reads "1 day 02:03 ago" and SQL's "1-2 3 4:05", from right
// to left, so that each number meets its unit first.
func parseIntervalWords(text string, fields Fields, style IntervalStyle) (Interval, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return Interval{}, err
	}
	if len(tokens) == 1 && strings.TrimLeft(tokens[0].text, "+-") == "infinity" {
		if tokens[0].text[0] == '-' {
			return IntervalNegInf, nil
		}
		return IntervalInf, nil
	}
	ago := len(tokens) > 0 && tokens[len(tokens)-1].text == "ago"
	if ago {
		tokens = tokens[:len(tokens)-1]
	}
	// In SQL's style, a lone leading minus applies to every field.
	allNegative := style == intervalSQL && len(tokens) > 0 && tokens[0].text[0] == '-' &&
		!slices.ContainsFunc(tokens[1:], func(t token) bool { return t.kind == signedToken })

	const subseconds = 1<<Seconds | 1<<Milliseconds | 1<<Microseconds
	var sum intervalSum
	var seen uint32
	unit, wantsNumber := fields.finest(), false
	for _, t := range slices.Backward(tokens) {
		if t.kind == wordToken {
			var ok bool
			if unit, ok = ParseUnit(t.text); !ok || wantsNumber || unit > Millennia || unit == Quarters {
				return Interval{}, errSyntax
			}
			wantsNumber = true
			continue
		}
		sign, number := int64(1), strings.TrimLeft(t.text, "+-")
		if t.text[0] == '-' || allNegative {
			sign = -1
		}
		gives, next := uint32(1)<<unit, unit
		if strings.Contains(number, ":") {
			var clock int64
			clock, err = parseClock(number, fields == FieldMinute|FieldSecond)
			sum.add(sign*clock, 0, Microseconds)
			gives, next = 1<<Hours|1<<Minutes|subseconds, Days
		} else if years, months, ok := strings.Cut(number, "-"); ok {
			err = sum.addYearMonth(sign, years, months)
			gives, next = 1<<Months, Months
		} else {
			var whole int64
			var fraction float64
			if whole, fraction, err = parseNumber(number); sign < 0 && number == "9223372036854775808" {
				whole, err = math.MinInt64, nil // which is its own negation
			}
			sum.add(sign*whole, float64(sign)*fraction, unit)
			if unit == Hours {
				next = Days
			} else if unit == Seconds && fraction != 0 {
				gives = subseconds
			}
		}
		if err != nil {
			return Interval{}, err
		}
		if seen&gives != 0 {
			return Interval{}, errSyntax
		}
		seen, unit, wantsNumber = seen|gives, next, false
	}
	if seen == 0 || wantsNumber {
		return Interval{}, errSyntax
	}
	if ago {
		sum = intervalSum{-sum.years, -sum.months, -sum.days, -sum.micros, sum.overflow || sum.micros == math.MinInt64 || sum.days == math.MinInt32}
	}
	return sum.interval()
}

func (s *intervalSum) addYearMonth(sign int64, years, months string) error {
	if strings.Trim(years+months, digits) != "" {
		return errSyntax
	}
	if atoi(months) > 11 || atoi(years) > math.MaxInt32 {
		return errField
	}
	s.add(sign*int64(12*atoi(years)+atoi(months)), 0, Months)
	return nil
}
