package template

import (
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
	// skipped counts the blanks passed beyond those of the template.
	skipped int
	values  map[string]int
	// iso and gregorian say which conventions for dates have been used.
	iso, gregorian bool
	zone           *time.Location
	digits         int // of a second
}

func malformed(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

// Parse returns the date, the time, and the zone or nil, that text gives.
func (t Time) Parse(text string) (date, clock int64, zone *time.Location) {
	p := timeParser{text: text, rest: text, values: map[string]int{}, digits: 6}
	for i := 0; i < len(t) && p.rest != ""; i++ {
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
	if p.iso && p.gregorian {
		panic(malformed("invalid combination of date conventions").Hint("Do not mix Gregorian and ISO week date conventions in a formatting template."))
	}
	if sign := p.values["zone sign"]; sign != 0 || p.values["TZM"] != 0 {
		if p.values["TZH"] > 15 || p.values["TZM"] > 59 {
			panic(pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text))
		}
		p.zone = time.FixedZone("", (sign|1)*(p.values["TZH"]*3600+p.values["TZM"]*60))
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
		p.values["12-hour"] = 1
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
			p.digits = fractionDigits(k)
		}
		if k != "MS" {
			k = "US"
		}
		value *= pow10(max(fractionDigits(k)-used, 0))
	case k[0] == 'H':
		if k != "HH24" {
			p.values["12-hour"] = 1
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
		p.values["year digits"], k = len(k), "year"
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
		zone, ok := datetime.Abbreviation(word)
		if p.zone, p.rest = zone, p.rest[len(word):]; !ok {
			panic(malformed(`invalid value "%s" for "%s"`, word, n.text).Detail("Time zone abbreviation is not recognized."))
		}
		return
	}
	read := p.text[:len(p.text)-len(p.rest)]
	if p.values["zone sign"] = 1; strings.HasPrefix(p.rest, "-") || startsWithDigit(p.rest) && p.skipped >= 0 && strings.HasSuffix(read, " -") {
		p.values["zone sign"] = -1
	}
	p.rest = strings.TrimLeft(p.rest, "+-")
	p.values["TZH"], _ = p.number(n, 2, fixed)
	if rest, ok := strings.CutPrefix(p.rest, ":"); ok && n.keyword != "TZH" {
		p.rest = rest
		p.values["TZM"], _ = p.number(n, 2, false)
	}
}

func (p *timeParser) checkRange(valid bool) {
	if !valid {
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, p.text))
	}
}

func (p *timeParser) clock() int64 {
	v := p.values
	hour, micros := v["HH"], 1000*v["MS"]+v["US"]
	if v["12-hour"] != 0 {
		if hour < 1 || hour > 12 {
			panic(malformed(`hour "%d" is invalid for the 12-hour clock`, hour).Hint("Use the 24-hour clock, or give an hour between 1 and 12."))
		}
		hour = hour%12 + 12*v["pm"]
	}
	seconds := (hour*60+v["MI"])*60 + v["SS"] + v["SSSS"]
	p.checkRange(min(hour, v["MI"], v["SS"], micros, seconds) >= 0 && seconds < 86400 && max(v["MI"], v["SS"]) < 60 && micros < datetime.Second)
	return datetime.Round(int64(seconds*datetime.Second+micros), p.digits)
}

// year returns the astronomical year, which is 1 BC unless the text gives one.
func (p *timeParser) year() int {
	year, century := p.values["year"], p.values["CC"]
	if century != 0 && (year == 0 || p.values["year digits"] <= 2) {
		within := 1
		if year != 0 {
			within = (year+99)%100 + 1
		} else if century < 0 != (p.values["bc"] != 0) {
			within = 100
		}
		year = ((max(century, -century)-1)*100 + within) * (century / max(century, -century))
	}
	if p.values["bc"] != 0 {
		year = -year
	}
	return year - year>>63
}

func (p *timeParser) date() int64 {
	v, year := p.values, p.year()
	month, day, dayOfYear := v["MM"], v["DD"], v["DDD"]
	switch {
	case v["J"] != 0:
		return int64(v["J"] - datetime.JulianEpoch)
	case p.iso && v["WW"] != 0:
		return datetime.ISOWeekStart(year, v["WW"]) + int64(max(v["ID"], 1)-1)
	case p.iso && dayOfYear != 0:
		return datetime.ISOWeekStart(year, 1) + int64(dayOfYear-1)
	case v["WW"] != 0:
		dayOfYear = (v["WW"]-1)*7 + 1
	case v["W"] != 0:
		day = (v["W"]-1)*7 + 1
	}
	if dayOfYear != 0 && (month <= 1 || day <= 1) {
		if v["year"] == 0 && v["CC"] == 0 {
			panic(malformed("cannot calculate day of year without year information"))
		}
		p.checkRange(dayOfYear > 0 && dayOfYear <= 337+datetime.DaysIn(year, 2))
		return datetime.DateOf(year, 1, dayOfYear)
	}
	p.checkRange(min(month, day) >= 0 && month <= 12 && day <= datetime.DaysIn(year, max(month, 1)))
	return datetime.DateOf(year, max(month, 1), max(day, 1))
}
