package datetime

import (
	"cmp"
	"fmt"
	"strconv"
)

// intervalParts is an interval as it is printed. The time's parts share one sign.
type intervalParts struct{ years, months, days, hours, minutes, micros int64 }

func (p intervalParts) timeSign() int64 {
	return int64(cmp.Compare(cmp.Or(p.hours, p.minutes, p.micros), 0))
}

func abs(n int64) int64 { return max(n, -n) }

// AppendText appends v in a style.
func (v Interval) AppendText(dst []byte, style IntervalStyle) []byte {
	if v.IsInf() {
		return appendInf(dst, v.Micros)
	}
	p := intervalParts{int64(v.Months / 12), int64(v.Months % 12), int64(v.Days), v.Micros / Hour, v.Micros / Minute % 60, v.Micros % Minute}
	switch style {
	case intervalVerbose:
		return p.appendVerbose(dst)
	case intervalSQL:
		return p.appendSQL(dst)
	case intervalISO:
		return p.appendISO(dst)
	}
	return p.appendPostgres(dst)
}

func (p intervalParts) appendClock(dst []byte, hourWidth int) []byte {
	dst = append(AppendPadded(dst, abs(p.hours), hourWidth), ':')
	dst = append(AppendPadded(dst, abs(p.minutes), 2), ':')
	return appendSeconds(dst, abs(p.micros), 2)
}

func appendQuantity(dst []byte, n int64, unit string) []byte {
	dst = append(append(strconv.AppendInt(dst, n, 10), ' '), unit...)
	if n != 1 {
		dst = append(dst, 's')
	}
	return dst
}

func (p intervalParts) appendPostgres(dst []byte) []byte {
	var previous int64
	separate := func(n int64) {
		if previous != 0 {
			dst = append(dst, ' ')
		}
		if previous < 0 && n > 0 {
			dst = append(dst, '+')
		}
		previous = n
	}
	for i, n := range [...]int64{p.years, p.months, p.days} {
		if n != 0 {
			separate(n)
			dst = appendQuantity(dst, n, [...]string{"year", "mon", "day"}[i])
		}
	}
	if previous != 0 && p.timeSign() == 0 {
		return dst
	}
	if separate(p.timeSign()); p.timeSign() < 0 {
		dst = append(dst, '-')
	}
	return p.appendClock(dst, 2)
}

func (p intervalParts) appendVerbose(dst []byte) []byte {
	dst = append(dst, '@')
	var sign int64 // of the first part; the others are relative to it
	for i, n := range [...]int64{p.years, p.months, p.days, p.hours, p.minutes, p.micros} {
		if n == 0 {
			continue
		}
		if sign == 0 {
			sign = n / abs(n)
		}
		if dst = append(dst, ' '); i < 5 {
			dst = appendQuantity(dst, sign*n, [...]string{"year", "mon", "day", "hour", "min"}[i])
		} else if dst = append(appendSignedSeconds(dst, sign*n), " sec"...); abs(n) != Second {
			dst = append(dst, 's')
		}
	}
	switch sign {
	case 0:
		return append(dst, " 0"...)
	case -1:
		return append(dst, " ago"...)
	}
	return dst
}

func appendSignedSeconds(dst []byte, micros int64) []byte {
	if micros < 0 {
		dst = append(dst, '-')
	}
	return appendSeconds(dst, abs(micros), 1)
}

func (p intervalParts) appendSQL(dst []byte) []byte {
	yearMonth, clock := cmp.Or(p.years, p.months), p.timeSign()
	least, greatest := min(yearMonth, p.days, clock), max(yearMonth, p.days, clock)
	sign := func(n int64) byte {
		if n < 0 {
			return '-'
		}
		return '+'
	}
	switch {
	case least == 0 && greatest == 0:
		return append(dst, '0')
	case least < 0 && greatest > 0 || yearMonth != 0 && (p.days != 0 || clock != 0):
		dst = fmt.Appendf(dst, "%c%d-%d %c%d %c", sign(yearMonth), abs(p.years), abs(p.months), sign(p.days), abs(p.days), sign(clock))
		return p.appendClock(dst, 1)
	case least < 0:
		dst = append(dst, '-')
	}
	if yearMonth != 0 {
		return fmt.Appendf(dst, "%d-%d", abs(p.years), abs(p.months))
	}
	if p.days != 0 {
		dst = fmt.Appendf(dst, "%d ", abs(p.days))
	}
	return p.appendClock(dst, 1)
}

func (p intervalParts) appendISO(dst []byte) []byte {
	if p == (intervalParts{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for i, n := range [...]int64{p.years, p.months, p.days, p.hours, p.minutes} {
		if i == 3 && p.timeSign() != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), "YMDHM"[i])
		}
	}
	if p.micros != 0 {
		dst = append(appendSignedSeconds(dst, p.micros), 'S')
	}
	return dst
}
