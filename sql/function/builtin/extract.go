package builtin

import (
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	// Each reads the second argument's field, which some infinite values lack.
	fields := []struct {
		from   string
		get    func(*row, datetime.Unit) (number, bool)
		traits kernel.Trait
	}{
		{from: "date", get: dateField},
		{from: "timestamp", get: func(r *row, unit datetime.Unit) (number, bool) { return timestampField(r, unit, r.Int(1), nil) }},
		{from: "timestamptz", traits: stable, get: func(r *row, unit datetime.Unit) (number, bool) {
			return timestampField(r, unit, r.Int(1), r.Format().TimeZone)
		}},
		{from: "time", get: func(r *row, unit datetime.Unit) (number, bool) { return clockField(r, unit, r.Int(1)), true }},
		{from: "timetz", get: zonedTimeField},
		{from: "interval", get: intervalField},
	}
	var exact, approximate []overload
	for _, f := range fields {
		exact = append(exact, kernel.Quick(fieldWords, kernel.F1("text, "+f.from+" -> numeric", func(r *row) kernel.Maybe[number] {
			return kernel.If(f.get(r, unitArg(r)))
		}, f.traits)))
		get := f.get
		if f.from == "date" { // which has the fields of its midnight
			get = func(r *row, unit datetime.Unit) (number, bool) {
				return timestampField(r, unit, dateToTimestamp(r.Int(1)), nil)
			}
		}
		approximate = append(approximate, kernel.Quick(fieldFloats, kernel.F1("text, "+f.from+" -> float8", func(r *row) kernel.Maybe[float64] {
			n, ok := get(r, unitArg(r))
			return kernel.If(n.Float(), ok)
		}, f.traits)))
	}
	register("Dates and times",
		fn("extract", "A field of a date, time or interval.", "extract(year FROM date '2001-02-16')", "2001", exact...),
		fn("date_part", "A field of a date, time or interval, as a float.", "date_part('month', interval '2 years 3 months')", "3", approximate...),
		fn("date_trunc", "Drops all that is finer than a unit.", "date_trunc('hour', timestamp '2001-02-16 20:38:40')", "2001-02-16 20:00:00",
			kernel.Quick(truncateWords, kernel.F1("text, timestamp -> timestamp", func(r *row) int64 { return truncate(r, unitArg(r), time.UTC) })),
			kernel.Quick(truncateWords, kernel.F1("text, timestamptz -> timestamptz", func(r *row) int64 {
				return truncate(r, unitArg(r), r.Format().TimeZone)
			}, stable)),
			kernel.F1("text, timestamptz, text -> timestamptz", func(r *row) int64 {
				return truncate(r, parseUnit(r.Text(0), r.Args[1]), zoneNamed(r, r.Text(2)))
			}),
			kernel.F1("text, interval -> interval", func(r *row) interval {
				unit := unitArg(r)
				checkUnit(r, unit <= datetime.Millennia && unit != datetime.Weeks)
				return r.Interval(1).Trunc(unit)
			})),
	)
}

func parseUnit(name string, t types.T) datetime.Unit {
	unit, ok := datetime.ParseUnit(name)
	if !ok {
		panic(unknownUnit(name, t))
	}
	return unit
}

func unknownUnit(name string, t types.T) *pgerr.Error {
	return invalidParameter(`unit "%s" not recognized for type %s`, strings.ToLower(name), t.Plain())
}

func unitArg(r *row) datetime.Unit {
	return kernel.Memo(r.Call, r.Text(0), func(name string) datetime.Unit { return parseUnit(name, r.Args[1]) })
}

func checkUnit(r *row, supported bool) {
	if !supported {
		panic(pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(r.Text(0)), r.Args[1].Plain()))
	}
}

func isCalendarUnit(unit datetime.Unit) bool { return unit >= datetime.Days && unit < datetime.Epoch }

// signedYear skips zero: the year, century or millennium before 1 is -1.
func signedYear(year int64) int64 {
	if year <= 0 {
		return year - 1
	}
	return year
}

func calendarField(unit datetime.Unit, date int64) int64 {
	year, month, day := datetime.Civil(date)
	switch unit {
	case datetime.Days:
		return int64(day)
	case datetime.Weeks:
		_, week := datetime.ISOWeek(date)
		return int64(week)
	case datetime.Months:
		return int64(month)
	case datetime.Quarters:
		return int64(month+2) / 3
	case datetime.Decades:
		return datetime.FloorDiv(int64(year), 10)
	case datetime.Centuries:
		return signedYear(datetime.FloorDiv(int64(year)+99, 100))
	case datetime.Millennia:
		return signedYear(datetime.FloorDiv(int64(year)+999, 1000))
	case datetime.DayOfWeek:
		return int64(datetime.Weekday(date))
	case datetime.ISODayOfWeek:
		return int64(datetime.Weekday(date-1)) + 1
	case datetime.DayOfYear:
		return date - datetime.DateOf(year, 1, 0)
	case datetime.ISOYear:
		year, _ = datetime.ISOWeek(date)
	}
	return signedYear(int64(year))
}

// infiniteField is infinite for the fields that only grow, and NULL for those that cycle.
func infiniteField(unit datetime.Unit, sign int64) (number, bool) {
	grows := unit >= datetime.Years && unit <= datetime.Millennia || unit >= datetime.ISOYear && unit <= datetime.Julian
	return decimal.Inf.Mul(decimal.New(sign, 0)), grows
}

func dateField(r *row, unit datetime.Unit) (number, bool) {
	checkUnit(r, unit >= datetime.Days && unit <= datetime.Julian)
	switch date := r.Int(1); {
	case datetime.IsInfDate(date):
		return infiniteField(unit, date)
	case unit == datetime.Epoch:
		return decimal.New(date*86400+datetime.UnixEpoch, 0), true
	case unit == datetime.Julian:
		return decimal.New(date+datetime.JulianEpoch, 0), true
	default:
		return decimal.New(calendarField(unit, date), 0), true
	}
}

func clockField(r *row, unit datetime.Unit, clock int64) number {
	checkUnit(r, unit < datetime.Days || unit == datetime.Epoch)
	switch unit {
	case datetime.Epoch:
		return decimal.New(clock, 6)
	case datetime.Hours:
		return decimal.New(clock/datetime.Hour, 0)
	case datetime.Minutes:
		return decimal.New(clock/datetime.Minute%60, 0)
	}
	decimals := [...]int{datetime.Microseconds: 0, datetime.Milliseconds: 3, datetime.Seconds: 6}
	return decimal.New(clock%datetime.Minute, decimals[unit])
}

func offsetField(unit datetime.Unit, offset int) number {
	switch unit {
	case datetime.ZoneHour:
		offset /= 3600
	case datetime.ZoneMinute:
		offset = offset / 60 % 60
	}
	return decimal.New(int64(offset), 0)
}

func zonedTimeField(r *row, unit datetime.Unit) (number, bool) {
	t := datetime.DecodeZonedTime(r.Bytes(1))
	switch {
	case unit >= datetime.ZoneOffset:
		return offsetField(unit, t.Offset), true
	case unit == datetime.Epoch:
		return decimal.New(t.UTC(), 6), true
	}
	return clockField(r, unit, t.Clock), true
}

func timestampField(r *row, unit datetime.Unit, ts int64, zone *time.Location) (number, bool) {
	if datetime.IsInf(ts) {
		return infiniteField(unit, ts)
	}
	var offset int
	if zone != nil {
		_, offset = datetime.Offset(zone, ts)
	}
	switch date, clock := datetime.Split(ts + int64(offset)*datetime.Second); {
	case unit < datetime.Days:
		return clockField(r, unit, clock), true
	case isCalendarUnit(unit):
		return decimal.New(calendarField(unit, date), 0), true
	case unit == datetime.Epoch:
		return decimal.New(ts, 6).Add(decimal.New(datetime.UnixEpoch, 0)), true
	case unit == datetime.Julian:
		return decimal.New(date+datetime.JulianEpoch, 0).Add(decimal.New(clock, 0).Div(decimal.New(datetime.Day, 0))), true
	}
	checkUnit(r, zone != nil)
	return offsetField(unit, offset), true
}

func intervalField(r *row, unit datetime.Unit) (number, bool) {
	checkUnit(r, unit <= datetime.Millennia || unit == datetime.Epoch)
	v := r.Interval(1)
	years, months, days := int64(v.Months/12), int64(v.Months%12), int64(v.Days)
	switch {
	case v.IsInf():
		n, grows := infiniteField(unit, v.Micros)
		return n, grows || unit == datetime.Hours || unit == datetime.Days
	case unit < datetime.Days:
		return clockField(r, unit, v.Micros), true
	case unit == datetime.Epoch: // a year is 365.25 days
		return decimal.New(v.Micros, 6).Add(decimal.New((1461*years+120*months+4*days)*86400/4, 0)), true
	}
	quarter := months/3 + 1
	if v.Months < 0 {
		quarter = months/3 - 1
	}
	byUnit := [...]int64{
		datetime.Days: days, datetime.Weeks: days / 7, datetime.Months: months, datetime.Quarters: quarter,
		datetime.Years: years, datetime.Decades: years / 10, datetime.Centuries: years / 100, datetime.Millennia: years / 1000,
	}
	return decimal.New(byUnit[unit], 0), true
}

// truncate keeps the offset for units below a day, so that an hour that occurs twice stays itself.
func truncate(r *row, unit datetime.Unit, zone *time.Location) int64 {
	if unit > datetime.Millennia {
		checkUnit(r, unit < datetime.ZoneOffset)
		panic(unknownUnit(r.Text(0), r.Args[1]))
	}
	ts := r.Int(1)
	if datetime.IsInf(ts) {
		return ts
	}
	local := datetime.ToLocal(ts, zone)
	if unit < datetime.Days {
		return datetime.Trunc(local, unit) + ts - local
	}
	return datetime.Checked(datetime.FromLocal(datetime.Trunc(local, unit), zone))
}
