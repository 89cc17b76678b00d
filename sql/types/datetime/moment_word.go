package datetime

import (
	"strings"
	"time"
)

type keyword struct {
	part  part
	value int
}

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
