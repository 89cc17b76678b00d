package datetime

import (
	"strings"
	"time"
)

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
	hasAll  = hasDate | hasTime | hasZone
)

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

func (p *momentParser) offset(text string) (err error) {
	p.zone, err = parseOffset(text)
	return err
}
