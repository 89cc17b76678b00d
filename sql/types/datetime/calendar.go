// Package datetime is the calendar, the time zones, and the text of dates,
// times and intervals, all as PostgreSQL has them.
//
// A date counts days, and a timestamp microseconds, from 2000-01-01 in the
// proleptic Gregorian calendar. Years are astronomical: year 0 is 1 BC.
//
// This package is part of the engine's inside and has no stable API.
package datetime

import (
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Lengths of time in microseconds.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// The infinities of date and of the timestamps.
const (
	DateNegInf, DateInf = -1 << 31, 1<<31 - 1
	NegInf, Inf         = -1 << 63, 1<<63 - 1
)

const (
	// JulianEpoch is the Julian day of day zero.
	JulianEpoch = 2451545
	// UnixEpoch is the Unix time of timestamp zero.
	UnixEpoch = 946_684_800

	minDate, endDate           = -JulianEpoch, 2147483494 - JulianEpoch
	endTimestampDate           = 109203528 - JulianEpoch
	minTimestamp, endTimestamp = minDate * Day, endTimestampDate * Day

	// The calendar repeats every 400 years. Shifting by whole eras keeps the
	// arithmetic unsigned, and years that start in March end with the leap day.
	eraDays, shiftEras = 146097, 1 << 14
	marchFirst2000     = 60
)

// ValidDate reports whether a date is finite and in range.
func ValidDate(date int64) bool { return date >= minDate && date < endDate }

// ValidTimestamp reports whether a timestamp is finite and in range.
func ValidTimestamp(ts int64) bool { return ts >= minTimestamp && ts < endTimestamp }

// IsInf reports whether a timestamp is one of the infinities.
func IsInf(ts int64) bool { return ts == Inf || ts == NegInf }

// IsInfDate reports whether a date is one of the infinities.
func IsInfDate(date int64) bool { return date == DateInf || date == DateNegInf }

// OutOfRange is the error for a value that its type cannot hold.
func OutOfRange(what string) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, "%s out of range", what)
}

// DateOf returns the date of a day. A day past its month's end runs on into the next.
func DateOf(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := int64(year - 2000)
	return y*365 + y>>2 - FloorDiv(y, 100) + FloorDiv(y, 400) + int64((153*(month-3)+2)/5+day-1) + marchFirst2000
}

// Civil returns the year, month and day of a date, by Neri and Schneider's method.
func Civil(date int64) (year, month, day int) {
	n := 4*uint64(date-marchFirst2000+shiftEras*eraDays) + 3
	century := n / eraDays
	p := 2939745 * (n%eraDays | 3)
	dayOfYear := uint32(p) / (4 * 2939745)
	m := 2141*dayOfYear + 197913
	year, month, day = int(100*century+p>>32)+2000-shiftEras*400, int(m>>16), int(m&0xffff/2141)+1
	if dayOfYear >= 306 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// Year is the first result of Civil, and small enough to be inlined.
func Year(date int64) int {
	n := 4*uint64(date-366+shiftEras*eraDays) + 3 // from 2001, each cycle ends with its leap year
	return int(100*(n/eraDays)+(n%eraDays|3)/1461) + 2001 - shiftEras*400
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int([...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1])
}

// Weekday returns the day of the week, 0 for Sunday.
func Weekday(date int64) int { return int(date + 6 - 7*FloorDiv(date+6, 7)) }

// ISOWeek returns the ISO 8601 year and week of a date.
func ISOWeek(date int64) (year, week int) {
	thursday := date - int64(Weekday(date-1)) + 3
	year, _, _ = Civil(thursday)
	return year, int(thursday-DateOf(year, 1, 1))/7 + 1
}

// ISOWeekStart returns the Monday of an ISO 8601 week.
func ISOWeekStart(year, week int) int64 {
	fourth := DateOf(year, 1, 4)
	return fourth - int64(Weekday(fourth-1)) + 7*int64(week-1)
}

// AstronomicalYear converts a year in which -1 is 1 BC.
func AstronomicalYear(year int) int {
	if year < 0 {
		return year + 1
	}
	return year
}

// DateOfTimestamp returns the date that a timestamp lies in, which may be infinite.
func DateOfTimestamp(ts int64) int64 {
	switch ts {
	case Inf:
		return DateInf
	case NegInf:
		return DateNegInf
	}
	return FloorDiv(ts, Day)
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }

// Split returns a finite timestamp's date and time of day.
func Split(ts int64) (date, clock int64) {
	date = FloorDiv(ts, Day)
	return date, ts - date*Day
}

// Join returns the timestamp of a date and a time of at most a few days. One far
// out of range becomes the nearest that is still invalid, rather than wrap around.
func Join(date, clock int64) int64 {
	return min(max(date, minDate-7), endTimestampDate+4)*Day + clock
}

// FromTime converts a Go time to a timestamp with time zone.
func FromTime(t time.Time) int64 { return t.UnixMicro() - UnixEpoch*Second }

// ToTime converts a finite timestamp with time zone to a Go time.
func ToTime(ts int64) time.Time { return time.Unix(ts/Second+UnixEpoch, ts%Second*1000).UTC() }

// Round rounds microseconds to a number of digits after the point, halves away from zero.
func Round(micros int64, digits int) int64 {
	unit := [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10, 1}[digits]
	if micros < 0 {
		return -((-micros + unit/2) / unit * unit)
	}
	return (micros + unit/2) / unit * unit
}
