package datetime

import "strings"

// Unit is a length of time, or another field that extract knows.
type Unit uint8

// The units. Those up to Millennia are lengths.
const (
	Microseconds Unit = iota
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia
	DayOfWeek
	ISODayOfWeek
	DayOfYear
	ISOYear
	Epoch
	Julian
	ZoneOffset
	ZoneHour
	ZoneMinute
)

// Only the first letters of a unit's name count.
const unitNameLen = 10

var units = func() map[string]Unit {
	units := map[string]Unit{}
	for unit, names := range [...]string{
		Microseconds: "us usec usecs usecond useconds microsecon", Milliseconds: "ms msec msecs msecond mseconds millisecon",
		Seconds: "s sec secs second seconds", Minutes: "m mm min mins minute minutes", Hours: "h hr hrs hour hours",
		Days: "d day days", Weeks: "w week weeks", Months: "mon mons month months", Quarters: "qtr quarter",
		Years: "y yr yrs year years", Decades: "dec decs decade decades", Centuries: "c cent century centuries", Millennia: "mil mils millennium millennia",
		DayOfWeek: "dow", ISODayOfWeek: "isodow", DayOfYear: "doy", ISOYear: "isoyear", Epoch: "epoch", Julian: "j jd julian",
		ZoneOffset: "timezone", ZoneHour: "timezone_h", ZoneMinute: "timezone_m",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = Unit(unit)
		}
	}
	return units
}()

// ParseUnit finds a unit by any of its names.
func ParseUnit(name string) (Unit, bool) {
	unit, ok := units[strings.ToLower(name[:min(len(name), unitNameLen)])]
	return unit, ok
}

// Length returns the length of a unit up to Millennia.
func (u Unit) Length() Interval {
	return [...]Interval{
		Microseconds: {Micros: 1}, Milliseconds: {Micros: 1000}, Seconds: {Micros: Second}, Minutes: {Micros: Minute}, Hours: {Micros: Hour},
		Days: {Days: 1}, Weeks: {Days: 7}, Months: {Months: 1}, Quarters: {Months: 3},
		Years: {Months: 12}, Decades: {Months: 120}, Centuries: {Months: 1200}, Millennia: {Months: 12000},
	}[u]
}

// Trunc returns the start of the unit of length that a finite timestamp lies in.
func Trunc(ts int64, unit Unit) int64 {
	if unit < Days {
		length := unit.Length().Micros
		return FloorDiv(ts, length) * length
	}
	date, _ := Split(ts)
	switch unit {
	case Days:
		return date * Day
	case Weeks:
		return (date - int64(Weekday(date-1))) * Day
	}
	year, month, _ := Civil(date)
	months := int(unit.Length().Months)
	if months <= 12 {
		return DateOf(year, (month-1)/months*months+1, 1) * Day
	}
	years, first := int64(months/12), int64(1) // centuries start with year 1, decades with year 0
	if unit == Decades {
		first = 0
	}
	return DateOf(int(FloorDiv(int64(year)-first, years)*years+first), 1, 1) * Day
}
