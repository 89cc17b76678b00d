package datetime

import (
	"bytes"
	"strconv"
	"time"
)

// AppendPadded appends a number that is not negative, with leading zeros up to a width.
func AppendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && n < 100 {
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	}
	if width == 4 && n < 10000 {
		return append(dst, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10))
	}
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}

// appendSeconds appends microseconds as seconds, with only as many decimals as they need.
func appendSeconds(dst []byte, micros int64, width int) []byte {
	dst = AppendPadded(dst, micros/Second, width)
	if micros%Second == 0 {
		return dst
	}
	return bytes.TrimRight(AppendPadded(append(dst, '.'), micros%Second, 6), "0")
}

// appendField appends a separator and two digits.
func appendField(dst []byte, separator byte, n uint32) []byte {
	return append(dst, separator, byte('0'+n/10), byte('0'+n%10))
}

// AppendTime appends a time of day.
func AppendTime(dst []byte, clock int64) []byte {
	dst = appendField(AppendPadded(dst, clock/Hour, 2), ':', uint32(clock/Minute%60))
	return appendSeconds(append(dst, ':'), clock%Minute, 2)
}

// AppendOffset appends seconds east of Greenwich, as in +05:30.
func AppendOffset(dst []byte, seconds int) []byte {
	sign, n := byte('+'), int64(seconds)
	if n < 0 {
		sign, n = '-', -n
	}
	dst = AppendPadded(append(dst, sign), n/3600, 2)
	if n%3600 != 0 {
		dst = AppendPadded(append(dst, ':'), n/60%60, 2)
	}
	if n%60 != 0 {
		dst = AppendPadded(append(dst, ':'), n%60, 2)
	}
	return dst
}

// EraYear returns the number that people give to an astronomical year.
func EraYear(year int) int { return max(year, 1-year) }

func appendEra(dst []byte, date int64) []byte {
	const firstDayAD = -730119
	if date < firstDayAD {
		return append(dst, " BC"...)
	}
	return dst
}

func appendDay(dst []byte, date int64, style DateStyle) []byte {
	y, month, day := Civil(date)
	year := int64(EraYear(y))
	if style.output == styleISO {
		dst = appendField(AppendPadded(dst, year, 4), '-', uint32(month))
		return appendField(dst, '-', uint32(day))
	}
	first, second := month, day
	if style.output == styleGerman || style.order == orderDMY {
		first, second = day, month
	}
	separator := [...]byte{stylePostgres: '-', styleSQL: '/', styleGerman: '.'}[style.output]
	dst = appendField(AppendPadded(dst, int64(first), 2), separator, uint32(second))
	return AppendPadded(append(dst, separator), year, 4)
}

func appendInf(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// AppendDate appends a date.
func AppendDate(dst []byte, date int64, style DateStyle) []byte {
	if IsInfDate(date) {
		return appendInf(dst, date)
	}
	return appendEra(appendDay(dst, date, style), date)
}

// AppendTimestamp appends a timestamp, which has no time zone if zone is nil.
func AppendTimestamp(dst []byte, ts int64, zone *time.Location, style DateStyle) []byte {
	if IsInf(ts) {
		return appendInf(dst, ts)
	}
	var abbreviation string
	var offset int
	if zone != nil {
		abbreviation, offset = Offset(zone, ts)
	}
	date, clock := Split(ts + int64(offset)*Second)
	if style.output == stylePostgres {
		year, month, day := Civil(date)
		first, second := []byte(time.Month(month).String()[:3]), AppendPadded(nil, int64(day), 2)
		if style.order == orderDMY {
			first, second = second, first
		}
		fields := [][]byte{[]byte(time.Weekday(Weekday(date)).String()[:3]), first, second, AppendTime(nil, clock), AppendPadded(nil, int64(EraYear(year)), 4)}
		dst = append(dst, bytes.Join(fields, []byte(" "))...)
	} else {
		dst = AppendTime(append(appendDay(dst, date, style), ' '), clock)
	}
	switch {
	case zone == nil:
	case style.output == styleISO:
		dst = AppendOffset(dst, offset)
	default:
		dst = append(append(dst, ' '), abbreviation...)
	}
	return appendEra(dst, date)
}

// AppendISO8601 appends a timestamp as JSON has it, with no time zone if zone is nil.
func AppendISO8601(dst []byte, ts int64, zone *time.Location) []byte {
	if IsInf(ts) {
		return appendInf(dst, ts)
	}
	var offset int
	if zone != nil {
		_, offset = Offset(zone, ts)
	}
	date, clock := Split(ts + int64(offset)*Second)
	dst = AppendTime(append(appendDay(dst, date, DateStyle{}), 'T'), clock)
	if zone != nil {
		dst = AppendISO8601Offset(dst, offset)
	}
	return appendEra(dst, date)
}

// AppendISO8601Offset is AppendOffset with the minutes even if they are zero.
func AppendISO8601Offset(dst []byte, seconds int) []byte {
	if dst = AppendOffset(dst, seconds); seconds%3600 == 0 {
		return append(dst, ":00"...)
	}
	return dst
}
