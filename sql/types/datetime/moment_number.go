package datetime

import (
	"errors"
	"math"
	"strings"
)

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
