package template

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// numberWidths has the usual length of each keyword that reads a number.
var numberWidths = map[string]int{
	"HH": 2, "HH12": 2, "HH24": 2, "MI": 2, "SS": 2, "MS": 3, "US": 6, "FF1": 1, "FF2": 2, "FF3": 3, "FF4": 4, "FF5": 5, "FF6": 6, "SSSS": 4, "SSSSS": 5,
	"MM": 2, "DD": 2, "DDD": 3, "IDDD": 3, "D": 1, "ID": 1, "W": 1, "WW": 2, "IW": 2, "Q": 1, "CC": 2, "J": 1, "TZM": 2,
	"YYYY": 4, "YYY": 3, "YY": 2, "Y": 1, "IYYY": 4, "IYY": 3, "IY": 2, "I": 1, "Y,YYY": 5,
}

const blanks = " \t\n\r"

// timeParser reads text by a template.
type timeParser struct {
	text, rest string
	exact      bool // by FX
	// standard asks that the text match the template to the letter, and to its end.
	standard bool
	// skipped counts the blanks passed beyond those of the template.
	skipped int
	// values has what was read, by the keyword of its field.
	values map[string]int
	// iso and gregorian say which conventions for dates have been used.
	iso, gregorian           bool
	zone                     *time.Location
	offsetSign               int // zero unless an offset was read
	twelveHour               bool
	yearDigits, secondDigits int
}

func malformed(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

// Parse returns the date, the time, and the zone or nil, that text gives.
func (t Time) Parse(text string) (date, clock int64, zone *time.Location) {
	return t.parse(timeParser{text: text})
}

// ParseStandard is Parse by the strict rules of the SQL standard.
func (t Time) ParseStandard(text string) (date, clock int64, zone *time.Location) {
	for _, n := range t {
		if n.keyword == "" && !n.quoted && !strings.Contains("-./,':; ", n.text) {
			panic(malformed(`invalid datetime format separator: "%s"`, n.text))
		}
	}
	return t.parse(timeParser{text: text, exact: true, standard: true})
}

// Parts reports whether the template has fields of a date, of a time and of a zone.
func (t Time) Parts() (date, clock, zone bool) {
	for _, n := range t {
		switch n.keyword {
		case "", "FX", "Q", "AD", "BC", "A.D.", "B.C.":
		case "TZ", "TZH", "TZM", "OF":
			zone = true
		case "HH", "HH12", "HH24", "MI", "SS", "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6", "SSSS", "SSSSS", "AM", "PM", "A.M.", "P.M.":
			clock = true
		default:
			date = true
		}
	}
	return date, clock, zone
}

func (t Time) parse(p timeParser) (date, clock int64, zone *time.Location) {
	p.rest, p.values, p.secondDigits = p.text, map[string]int{}, 6
	i := 0
	for ; i < len(t) && p.rest != ""; i++ {
		n := t[i]
		if p.exact = p.exact || n.keyword == "FX"; n.keyword != "" || i == 0 {
			p.skipBlanks()
		}
		if n.keyword == "" {
			p.literal(n)
			continue
		}
		next := timeNode{}
		if i+1 < len(t) {
			next = t[i+1]
		}
		_, numberFollows := numberWidths[next.keyword]
		p.field(n, n.ordinal == "" && !n.unpadded && (numberFollows || next.keyword == "" && startsWithDigit(next.text)))
		if n.ordinal != "" {
			p.rest = p.rest[min(2, len(p.rest)):]
		}
		p.skipped = 0
		p.skipBlanks()
	}
	switch {
	case p.standard && i < len(t):
		panic(malformed("input string is too short for datetime format"))
	case p.standard && strings.Trim(p.rest, blanks) != "":
		panic(malformed("trailing characters remain in input string after datetime format"))
	case p.iso && p.gregorian:
		panic(malformed("invalid combination of date conventions").Hint("Do not mix Gregorian and ISO week date conventions in a formatting template."))
	}
	if p.offsetSign != 0 || p.values["TZM"] != 0 {
		if p.values["TZH"] > 15 || p.values["TZM"] > 59 {
			panic(pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, p.text))
		}
		p.zone = time.FixedZone("", cmp.Or(p.offsetSign, 1)*(p.values["TZH"]*3600+p.values["TZM"]*60))
	}
	return p.date(), p.clock(), p.zone
}

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }

func (p *timeParser) skipBlanks() {
	if rest := strings.TrimLeft(p.rest, blanks); !p.exact {
		p.skipped, p.rest = p.skipped+len(p.rest)-len(rest), rest
	}
}

func isSeparator(r rune) bool {
	return r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

func (p *timeParser) literal(n timeNode) {
	r, size := utf8.DecodeRuneInString(p.rest)
	switch {
	case p.standard && !strings.HasPrefix(p.rest, n.text):
		panic(malformed(`unmatched format character "%s"`, n.text))
	case p.exact:
	case !n.quoted && isSeparator(rune(n.text[0])):
		if !isSeparator(r) {
			p.skipped--
			return
		}
	case p.skipped > 0:
		p.skipped--
		return
	}
	p.rest = p.rest[size:]
}

func (p *timeParser) set(name string, value int, n timeNode) {
	if old := p.values[name]; old != 0 && old != value {
		panic(malformed(`conflicting values for "%s" field in formatting string`, n.text).Detail("This value contradicts a previous setting for the same field type."))
	}
	p.values[name] = value
}

// number reads as many digits as there are or, if fixed, exactly width.
func (p *timeParser) number(n timeNode, width int, fixed bool) (value, used int) {
	p.rest = strings.TrimLeft(p.rest, blanks)
	source := p.rest[:min(width, len(p.rest))]
	if fixed && len(source) < width {
		panic(malformed(`source string too short for "%s" formatting field`, n.text).
			Detail("Field requires %d characters, but only %d remain.", width, len(source)).Hint(`If your source string is not fixed-width, try using the "FM" modifier.`))
	}
	field := p.rest
	if fixed {
		field = source
	}
	sign := min(len(field)-len(strings.TrimLeft(field, "+-")), 1)
	used = len(field) - len(strings.TrimLeft(field[sign:], "0123456789"))
	parsed, err := strconv.ParseInt(field[:used], 10, 32)
	switch {
	case used == sign || fixed && used < width:
		panic(malformed(`invalid value "%s" for "%s"`, source, n.text).Detail("Value must be an integer."))
	case err != nil:
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, n.text))
	}
	p.rest = p.rest[used:]
	return int(parsed), used
}

// oneOf reads the longest of count words that the text starts with, and returns its position.
func (p *timeParser) oneOf(n timeNode, count int, word func(int) string) int {
	best, length := 0, 0
	for i := range count {
		if w := word(i); len(w) > length && len(w) <= len(p.rest) && strings.EqualFold(p.rest[:len(w)], w) {
			best, length = i, len(w)
		}
	}
	if length == 0 {
		seen, _, _ := strings.Cut(p.rest, " ")
		panic(malformed(`invalid value "%s" for "%s"`, seen, n.text).Detail("The given value did not match any of the allowed values for this field."))
	}
	p.rest = p.rest[length:]
	return best
}

func (p *timeParser) field(n timeNode, fixed bool) {
	k := n.keyword
	p.iso = p.iso || k[0] == 'I'
	p.gregorian = p.gregorian || k[0] == 'Y' || slices.Contains([]string{"D", "DD", "DDD", "MM", "MON", "MONTH", "RM", "W", "WW"}, k)
	name := func(full string) string {
		if k == "MON" || k == "DY" {
			return full[:3]
		}
		return full
	}
	either := func(first, second string) int {
		return p.oneOf(n, 2, func(i int) string { return dottedAs(k, []string{first, second}[i]) })
	}
	switch k {
	case "FX":
	case "AM", "PM", "A.M.", "P.M.":
		p.set("pm", either("a.m.", "p.m."), n)
		p.twelveHour = true
	case "AD", "BC", "A.D.", "B.C.":
		p.set("bc", either("a.d.", "b.c."), n)
	case "MONTH", "MON":
		p.set("MM", 1+p.oneOf(n, 12, func(i int) string { return name(time.Month(i + 1).String()) }), n)
	case "RM":
		p.set("MM", 1+p.oneOf(n, 12, func(i int) string { return roman(i + 1) }), n)
	case "DAY", "DY":
		p.set("ID", (p.oneOf(n, 7, func(i int) string { return name(time.Weekday(i).String()) })+6)%7+1, n)
	case "TZ", "OF", "TZH":
		p.zoneField(n, fixed)
	case "Y,YYY":
		thousands, _ := p.number(n, 1, false)
		p.rest = strings.TrimPrefix(p.rest, ",")
		years, _ := p.number(n, 3, true)
		p.set("year", 1000*thousands+years, n)
	default:
		p.numberField(n, fixed)
	}
}

func (p *timeParser) numberField(n timeNode, fixed bool) {
	k := n.keyword
	value, used := p.number(n, numberWidths[k], fixed)
	switch {
	case k == "MS" || k == "US" || k[0] == 'F':
		if k[0] == 'F' {
			p.secondDigits = fractionDigits(k)
		}
		if k != "MS" {
			k = "US"
		}
		value *= pow10(max(fractionDigits(k)-used, 0))
	case k[0] == 'H':
		if k != "HH24" {
			p.twelveHour = true
		}
		k = "HH"
	case k == "SSSSS":
		k = "SSSS"
	case k == "IDDD":
		k = "DDD"
	case k == "IW":
		k = "WW"
	case strings.Trim(k, "IY") == "":
		if len(k) < 4 && used < 4 {
			value = nearestYear(value)
		}
		p.yearDigits, k = len(k), "year"
	}
	p.set(k, value, n)
}

// nearestYear completes the last digits of a year to the one nearest 2020.
func nearestYear(digits int) int {
	if digits < 100 {
		return 1970 + (digits+30)%100
	}
	return 1520 + (digits+480)%1000
}

func (p *timeParser) zoneField(n timeNode, fixed bool) {
	if word := p.rest[:len(p.rest)-len(strings.TrimLeftFunc(p.rest, unicode.IsLetter))]; n.keyword == "TZ" && word != "" {
		for length := len(word); length > 0; length-- {
			if zone, ok := datetime.Abbreviation(word[:length]); ok {
				p.zone, p.rest = zone, p.rest[length:]
				return
			}
		}
		panic(malformed(`invalid value "%s" for "%s"`, word, n.text).Detail("Time zone abbreviation is not recognized."))
	}
	read := p.text[:len(p.text)-len(p.rest)]
	if p.offsetSign = 1; strings.HasPrefix(p.rest, "-") || startsWithDigit(p.rest) && p.skipped >= 0 && strings.HasSuffix(read, " -") {
		p.offsetSign = -1
	}
	p.rest = strings.TrimLeft(p.rest, "+-")
	p.values["TZH"], _ = p.number(n, 2, fixed)
	if rest, ok := strings.CutPrefix(p.rest, ":"); ok && n.keyword != "TZH" {
		p.rest = rest
		p.values["TZM"], _ = p.number(n, 2, false)
	}
}
