package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// ParseDate reads a date.
func ParseDate(text []byte, s Settings) (int64, error) {
	if date, ok := isoDate(text); ok && len(text) == isoDateLen {
		return date, nil
	}
	m, err := parseMoment(string(text), "date", s, false)
	switch {
	case err != nil:
		return 0, err
	case m.infinity != 0:
		return m.infinity >> 32, nil
	case !ValidDate(m.date):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return m.date, nil
}

// ParseTimestamp reads a timestamp, with or without time zone.
func ParseTimestamp(text []byte, zoned bool, s Settings) (int64, error) {
	ts, ok := isoTimestamp(text)
	zone, typeName := s.Zone, "timestamp"
	if zoned {
		typeName = "timestamp with time zone"
	}
	if !ok {
		m, err := parseMoment(string(text), typeName, s, false)
		if err != nil || m.infinity != 0 {
			return m.infinity, err
		}
		ts, zone = Join(m.date, m.clock), m.zone
	}
	if zoned {
		ts = FromLocal(ts, zone)
	}
	if !ValidTimestamp(ts) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return ts, nil
}

// ParseTime reads a time of day and its offset, as a value of the named type.
func ParseTime(text []byte, typeName string, s Settings) (ZonedTime, error) {
	m, err := parseMoment(string(text), typeName, s, true)
	if err != nil {
		return ZonedTime{}, err
	}
	local := Join(m.date, m.clock)
	return ZonedTime{m.clock, int((local - FromLocal(local, m.zone)) / Second)}, nil
}

const isoDateLen = len("2006-01-02")

// twoDigits returns a number past 9999 unless both bytes are digits.
func twoDigits(text []byte) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 10000
	}
	return int(tens)*10 + int(ones)
}

// isoDate is the quick way for the form that nearly all input has.
func isoDate(text []byte) (date int64, ok bool) {
	if len(text) < isoDateLen || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(text)*100+twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > DaysIn(year, month) {
		return 0, false
	}
	return DateOf(year, month, day), true
}

func isoTimestamp(text []byte) (ts int64, ok bool) {
	date, ok := isoDate(text)
	if !ok || len(text) == isoDateLen {
		return date * Day, ok
	}
	text = text[isoDateLen:]
	if len(text) < 9 || len(text) > 16 || text[0] != ' ' && text[0] != 'T' || text[3] != ':' || text[6] != ':' {
		return 0, false
	}
	hour, minute, second := twoDigits(text[1:]), twoDigits(text[4:]), twoDigits(text[7:])
	ts = date*Day + int64((hour*60+minute)*60+second)*Second
	if len(text) > 9 {
		ok = text[9] == '.' && len(text) > 10
		unit := int64(Second)
		for _, c := range text[10:] {
			unit /= 10
			ts, ok = ts+int64(c-'0')*unit, ok && c-'0' <= 9
		}
	}
	return ts, ok && hour < 24 && minute < 60 && second < 60
}

// part is a set of the things that input can give, each at most once.
type part uint16

const (
	hasYear part = 1 << iota
	hasMonth
	hasDay
	hasDayOfYear
	hasTime
	hasZone
	hasWeekday
	hasMeridiem
	hasEra
	hasDST

	hasDate = hasYear | hasMonth | hasDay
)

// keywords maps each word of input to what it gives, and a month to its number.
var keywords = func() map[string]keyword {
	words := map[string]keyword{
		"sept": {hasMonth, 9}, "tues": {part: hasWeekday}, "weds": {part: hasWeekday}, "thur": {part: hasWeekday}, "thurs": {part: hasWeekday},
		"am": {hasMeridiem, 0}, "pm": {hasMeridiem, 12}, "ad": {hasEra, 0}, "bc": {hasEra, 1}, "dst": {part: hasDST},
		"yesterday": {hasDate, -1}, "today": {hasDate, 0}, "tomorrow": {hasDate, 1}, "allballs": {part: hasTime | hasZone},
		"now": {part: hasAll}, "epoch": {part: hasAll}, "infinity": {part: hasAll}, "+infinity": {part: hasAll}, "-infinity": {part: hasAll},
		"at": {}, "on": {}, "t": {}, "j": {}, "jd": {}, "julian": {}, "y": {}, "m": {}, "d": {}, "h": {}, "s": {}, "mm": {},
	}
	for month := time.January; month <= time.December; month++ {
		name := strings.ToLower(month.String())
		words[name], words[name[:3]] = keyword{hasMonth, int(month)}, keyword{hasMonth, int(month)}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		name := strings.ToLower(day.String())
		words[name], words[name[:3]] = keyword{part: hasWeekday}, keyword{part: hasWeekday}
	}
	return words
}()

const hasAll = hasDate | hasTime | hasZone

type keyword struct {
	part  part
	value int
}

// moment is what input says about a point in time.
type moment struct {
	date, clock int64
	zone        *time.Location
	infinity    int64 // Inf or NegInf, if it is one
}

// momentParser follows the appendix "Date/Time Input Interpretation" of PostgreSQL's manual.
type momentParser struct {
	moment
	settings Settings
	timeOnly bool
	seen     part
	label    string // "t" or "j", which tells what the next number is

	year, month, day, dayOfYear int
	meridiem                    int
	shortYear, textMonth        bool
	bc, exactYear, namedZone    bool
}

func parseMoment(text, typeName string, s Settings, timeOnly bool) (moment, error) {
	p := momentParser{settings: s, timeOnly: timeOnly}
	p.zone = s.Zone
	tokens, err := tokenize(text)
	for i := 0; err == nil && i < len(tokens); i++ {
		var gives part
		if gives, err = p.token(tokens, i); err == nil && gives&p.seen != 0 {
			err = errSyntax
		}
		p.seen |= gives
	}
	if err == nil {
		err = p.finish()
	}
	return p.moment, explain(err, text, typeName)
}

func (p *momentParser) token(tokens []token, i int) (part, error) {
	t, label := tokens[i], p.label
	p.label = ""
	// In a time, only the first field can be a date, and only if a time follows.
	mayBeDate := !p.timeOnly || i == 0 && len(tokens) > 1 && (tokens[1].kind == clockToken || tokens[len(tokens)-1].kind == dateToken)
	switch {
	case label == "j" && t.kind != wordToken:
		return p.julian(t.text)
	case t.kind == clockToken:
		clock, err := parseClock(t.text, false)
		if p.clock = clock; err == nil && clock > Day {
			err = errField
		}
		return hasTime, err
	case label != "" && (t.kind == wordToken || t.kind == signedToken):
		return 0, errSyntax
	case t.kind == signedToken:
		return hasZone, p.offset(t.text)
	case t.kind == wordToken:
		return p.word(t.text)
	case t.kind == dateToken && (label != "" || !mayBeDate || p.seen&(hasMonth|hasDay) == hasMonth|hasDay):
		return p.zoneOrPackedTime(t.text)
	case t.kind == dateToken:
		return p.separatedDate(t.text)
	case label != "" || p.timeOnly && (!mayBeDate || !strings.Contains(t.text, ".")):
		return p.packed(t.text, p.seen|hasDate)
	}
	point := strings.IndexByte(t.text, '.')
	switch {
	case point >= 0 && p.seen&hasDate == 0:
		return p.separatedDate(t.text)
	case point > 2, len(t.text) >= 6 && (p.seen&hasDate == 0 || p.seen&hasTime == 0):
		return p.packed(t.text, p.seen)
	}
	return p.number(t.text, p.seen, p.textMonth)
}

func (p *momentParser) setDate(date int64) {
	p.year, p.month, p.day = Civil(date)
	p.exactYear = true
}

func (p *momentParser) julian(text string) (gives part, err error) {
	gives = hasDate
	if i := strings.IndexByte(text, '-'); i > 0 {
		gives, text, err = hasAll, text[:i], p.offset(text[i:])
	}
	day, fraction, numberErr := parseNumber(text)
	if strings.Contains(text, ".") {
		gives, p.clock = gives|hasTime, int64(fraction*Day)
	}
	p.setDate(min(day, math.MaxInt32) - JulianEpoch)
	return gives, errors.Join(err, numberErr)
}

func (p *momentParser) zoneOrPackedTime(text string) (part, error) {
	if text[0] > '9' {
		zone, err := FindZone(text)
		p.zone, p.namedZone = zone, strings.Contains(text, "/")
		return hasZone, err
	}
	i := strings.IndexByte(text, '-')
	if i < 0 {
		return 0, errSyntax
	}
	if err := p.offset(text[i:]); err != nil {
		return 0, err
	}
	gives, err := p.packed(text[:i], p.seen|hasDate)
	return gives | hasZone, err
}

func (p *momentParser) word(text string) (part, error) {
	k, ok := keywords[text]
	if !ok {
		zone, err := FindZone(text)
		if p.zone = zone; err != nil {
			return 0, errSyntax
		}
		return hasZone, nil
	}
	now := func() (date, clock int64) { return Split(ToLocal(FromTime(p.settings.Now), p.settings.Zone)) }
	if p.timeOnly && k.part&(hasDate|hasWeekday) != 0 && text != "now" {
		return 0, errSyntax
	}
	switch k.part {
	case hasMonth:
		if p.seen&(hasMonth|hasDay) == hasMonth && !p.textMonth && p.month >= 1 && p.month <= 31 {
			p.day, k.part = p.month, hasDay // the number before it was the day after all
		}
		p.month, p.textMonth = k.value, true
	case hasMeridiem:
		p.meridiem = k.value
	case hasEra:
		p.bc = k.value == 1
	case hasDate:
		today, _ := now()
		p.setDate(today + int64(k.value))
	}
	switch text {
	case "now":
		p.date, p.clock = now()
		p.setDate(p.date)
		_, offset := p.settings.Now.In(p.zone).Zone()
		p.zone = time.FixedZone("", offset)
	case "epoch":
		p.setDate(-UnixEpoch * Second / Day)
		p.zone = time.UTC
	case "allballs":
		p.zone = time.UTC
	case "infinity", "+infinity":
		p.infinity = Inf
	case "-infinity":
		p.infinity = NegInf
	case "t", "j", "jd", "julian":
		p.label = text[:1]
	case "y", "m", "d", "h", "s", "mm":
		return 0, errSyntax
	}
	return k.part, nil
}

// offset reads +8, -0830 or +08:30:15.
func (p *momentParser) offset(text string) error {
	fields := strings.Split(text[1:], ":")
	if len(fields) == 1 && len(text) > 3 {
		fields = []string{text[1 : len(text)-2], text[len(text)-2:]}
	}
	if len(fields) > 3 {
		return errSyntax
	}
	seconds := 0
	for i, field := range fields {
		if strings.Trim(field, digits) != "" {
			return errSyntax
		}
		n := atoi(field)
		if n > [...]int{15, 59, 59}[i] {
			return errOffset
		}
		seconds += n * [...]int{3600, 60, 1}[i]
	}
	if text[0] == '-' {
		seconds = -seconds
	}
	p.zone = time.FixedZone("", seconds)
	return nil
}

// separatedDate reads 1999-01-08, 1/8/99, 08-jan-1999 or 1999.008.
func (p *momentParser) separatedDate(text string) (part, error) {
	seen, textMonth := p.seen, false
	var numbers []string
	for s := (scanner{text: text}); s.pos < len(text); s.skip("+-/_.:") {
		start := s.pos
		if s.skip(digits); s.pos > start {
			numbers = append(numbers, text[start:s.pos])
			continue
		}
		s.skip(letters)
		k := keywords[text[start:s.pos]]
		if k.part != hasMonth || seen&hasMonth != 0 {
			return 0, errSyntax
		}
		p.month, textMonth, seen = k.value, true, seen|hasMonth
	}
	for _, number := range numbers {
		gives, err := p.number(number, seen, textMonth)
		if err != nil {
			return 0, err
		}
		if gives&seen != 0 {
			return 0, errSyntax
		}
		seen |= gives
	}
	if seen&^(hasDayOfYear|hasZone) != hasDate {
		return 0, errSyntax
	}
	return seen &^ p.seen, nil
}

// number decides from what came before, and from DateStyle, which field a plain number is.
func (p *momentParser) number(text string, seen part, textMonth bool) (gives part, err error) {
	n64, _, err := parseNumber(text)
	n, long, order := int(n64), len(text) >= 3, p.settings.Style.order
	switch {
	case err != nil:
		return 0, err
	case seen&hasDate == hasDate:
		return p.packed(text, seen)
	case n > math.MaxInt32:
		return 0, errField
	case strings.Contains(text, "."):
		return 0, errSyntax
	case len(text) == 3 && seen&hasDate == hasYear && n >= 1 && n <= 366:
		p.dayOfYear = n
		return hasDayOfYear | hasMonth | hasDay, nil
	}
	switch seen & hasDate {
	case 0:
		if gives = [...]part{orderMDY: hasMonth, orderDMY: hasDay, orderYMD: hasYear}[order]; long {
			gives = hasYear
		}
	case hasYear, hasDay:
		gives = hasMonth
	case hasMonth:
		if gives = hasDay; textMonth && (long || order == orderYMD) {
			gives = hasYear
		}
	case hasYear | hasMonth:
		if gives = hasDay; textMonth && long && p.shortYear {
			p.year, n, p.shortYear = n, p.year, false // as in 08-jan-1999 under YMD
		}
	case hasMonth | hasDay:
		gives = hasYear
	default:
		return 0, errSyntax
	}
	switch gives {
	case hasYear:
		p.year, p.shortYear = n, !long
	case hasMonth:
		p.month = n
	default:
		p.day = n
	}
	return gives, nil
}

// packed reads 19990108, or 0405 or 040506.7 once the date is known.
func (p *momentParser) packed(text string, seen part) (part, error) {
	n, fraction, err := parseNumber(text)
	whole, _, hasPoint := strings.Cut(text, ".")
	switch {
	case err != nil:
		return 0, err
	case !hasPoint && seen&hasDate != hasDate && len(text) >= 6:
		p.year, p.month, p.day, p.shortYear = int(min(n/10000, math.MaxInt32)), int(n/100%100), int(n%100), len(text) == 6
		return hasDate, nil
	case len(whole) == 4:
		n *= 100
	case len(whole) != 6:
		return 0, errSyntax
	}
	p.clock = n/10000*Hour + n/100%100*Minute + n%100*Second + int64(math.RoundToEven(fraction*Second))
	if n/100%100 > 59 || n%100 > 60 || p.clock > Day {
		return 0, errField
	}
	return hasTime, nil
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

func (p *momentParser) finish() error {
	if p.label != "" {
		return errSyntax
	}
	if p.infinity != 0 {
		return nil
	}
	if err := p.finishDate(); err != nil {
		return err
	}
	if p.seen&hasMeridiem != 0 {
		if p.clock/Hour > 12 {
			return errField
		}
		p.clock = p.clock%(12*Hour) + int64(p.meridiem)*Hour
	}
	if p.seen&hasDST != 0 {
		if p.seen&hasZone == 0 || p.namedZone {
			return errSyntax
		}
		_, offset := Offset(p.zone, 0)
		p.zone = time.FixedZone("", offset+3600)
	}
	switch {
	case p.timeOnly && p.seen&hasTime == 0:
		return errSyntax
	case p.seen&hasDate == hasDate:
		return nil
	case !p.timeOnly || p.seen&hasDate != 0 || p.namedZone:
		return errSyntax
	}
	p.date, _ = Split(ToLocal(FromTime(p.settings.Now), p.settings.Zone))
	return nil
}

func (p *momentParser) finishDate() error {
	switch {
	case p.seen&hasYear == 0 || p.exactYear:
	case p.shortYear && !p.bc:
		p.year = 1970 + (p.year+30)%100
	case p.year == 0:
		return errField
	case p.bc:
		p.year = 1 - p.year
	}
	if p.seen&hasDayOfYear != 0 {
		p.setDate(DateOf(p.year, 1, p.dayOfYear))
	}
	switch {
	case p.seen&hasMonth != 0 && (p.month < 1 || p.month > 12), p.seen&hasDay != 0 && (p.day < 1 || p.day > 31):
		return errMonthOrDay
	case p.seen&hasDate != hasDate:
	case p.day > DaysIn(p.year, p.month):
		return errField
	default:
		p.date = DateOf(p.year, p.month, p.day)
	}
	return nil
}
