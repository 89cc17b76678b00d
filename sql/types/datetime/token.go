package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// The ways in which input can be wrong. explain adds the input and its type.
var (
	errSyntax        = errors.New("syntax")
	errField         = errors.New("field out of range")
	errMonthOrDay    = errors.New("month or day out of range")
	errIntervalField = errors.New("interval field out of range")
	errOffset        = errors.New("offset out of range")
)

func explain(err error, text, typeName string) error {
	switch {
	case errors.Is(err, errSyntax):
		return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case errors.Is(err, errField):
		return pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case errors.Is(err, errMonthOrDay):
		return pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text).
			Hint(`Perhaps you need a different "datestyle" setting.`)
	case errors.Is(err, errIntervalField):
		return pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, errOffset):
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	}
	return err
}

type tokenKind uint8

const (
	numberToken tokenKind = iota // 1999, 1.5, 19990108
	clockToken                   // 04:05:06.7
	dateToken                    // 1999-01-08, jan-08-99, america/new_york
	signedToken                  // -8, +05:30
	wordToken                    // january, pm, -infinity
)

type token struct {
	kind tokenKind
	text string
}

const (
	digits    = "0123456789"
	letters   = "abcdefghijklmnopqrstuvwxyz"
	blanks    = " \t\n\r\v\f"
	maxTokens = 25
)

// scanner walks over lower-case text.
type scanner struct {
	text string
	pos  int
}

func (s *scanner) at(set string) bool {
	return s.pos < len(s.text) && strings.IndexByte(set, s.text[s.pos]) >= 0
}

func (s *scanner) skip(set string) {
	for s.at(set) {
		s.pos++
	}
}

// tokenize cuts a date, time or interval into fields.
func tokenize(text string) (tokens []token, err error) {
	s := scanner{text: strings.ToLower(text)}
	for s.pos < len(s.text) {
		start, kind := s.pos, numberToken
		switch c := s.text[s.pos]; {
		case s.at(digits):
			kind = s.number()
		case c == '.':
			s.pos++
			s.skip(digits)
		case s.at(letters):
			kind = s.word()
		case c == '+' || c == '-':
			s.pos++
			s.skip(blanks)
			if kind = signedToken; s.at(digits) {
				s.skip(digits + ":.-")
			} else if kind = wordToken; s.at(letters) {
				s.skip(letters)
			} else {
				return nil, errSyntax
			}
		case s.at(blanks) || c > ' ' && c < 0x7f:
			s.pos++
			continue
		default:
			return nil, errSyntax
		}
		if len(tokens) == maxTokens {
			return nil, errSyntax
		}
		tokens = append(tokens, token{kind, strings.ReplaceAll(s.text[start:s.pos], " ", "")})
	}
	return tokens, nil
}

func (s *scanner) number() tokenKind {
	s.skip(digits)
	switch {
	case s.at(":"):
		s.skip(digits + ":.")
		return clockToken
	case !s.at("-/."):
		return numberToken
	}
	separator := s.text[s.pos : s.pos+1]
	if s.pos++; !s.at(digits) {
		s.skip(digits + letters + separator)
		return dateToken
	}
	if s.skip(digits); separator == "." && !s.at(".") {
		return numberToken
	}
	if s.at(separator) {
		s.skip(digits + separator)
	}
	return dateToken
}

func (s *scanner) word() tokenKind {
	start := s.pos
	s.skip(letters)
	_, isKeyword := keywords[s.text[start:s.pos]]
	if s.at("-/.") || s.at(digits+"+") && !isKeyword {
		s.skip(digits + letters + "+-/_.:")
		return dateToken
	}
	return wordToken
}

// parseNumber reads digits with an optional fraction.
func parseNumber(text string) (whole int64, fraction float64, err error) {
	before, after, hasPoint := strings.Cut(text, ".")
	if strings.Trim(before+after, digits) != "" || text == "" {
		return 0, 0, errSyntax
	}
	if whole, err = strconv.ParseInt("0"+before, 10, 64); err != nil {
		return 0, 0, errField
	}
	if hasPoint {
		fraction, _ = strconv.ParseFloat("0."+after, 64)
	}
	return whole, fraction, nil
}

// parseClock reads h:m, h:m:s.f or m:s.f. With minutesFirst, two fields are always m:s.
func parseClock(text string, minutesFirst bool) (int64, error) {
	fields := strings.Split(text, ":")
	if len(fields) == 2 && (minutesFirst || strings.Contains(fields[1], ".")) {
		fields = []string{"0", fields[0], fields[1]}
	}
	if len(fields) > 3 {
		return 0, errSyntax
	}
	var clock int64
	for i, field := range fields {
		n, fraction, err := parseNumber("0" + field)
		switch {
		case err != nil:
			return 0, err
		case i < 2 && strings.Contains(field, "."):
			return 0, errSyntax
		case n > [...]int64{math.MaxInt64 / Hour, 59, 60}[i]:
			return 0, errField
		}
		if clock += n*[...]int64{Hour, Minute, Second}[i] + int64(math.RoundToEven(fraction*Second)); clock < 0 {
			return 0, errField
		}
	}
	return clock, nil
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// parseOffset reads +8, -0830 or +08:30:15.
func parseOffset(text string) (*time.Location, error) {
	fields := strings.Split(text[1:], ":")
	if len(fields) == 1 && len(text) > 3 {
		fields = []string{text[1 : len(text)-2], text[len(text)-2:]}
	}
	if len(fields) > 3 {
		return nil, errSyntax
	}
	seconds := 0
	for i, field := range fields {
		if strings.Trim(field, digits) != "" {
			return nil, errSyntax
		}
		n := atoi(field)
		if n > [...]int{15, 59, 59}[i] {
			return nil, errOffset
		}
		seconds += n * [...]int{3600, 60, 1}[i]
	}
	if text[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone("", seconds), nil
}
