package builtin

import (
	"math"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	today := func(r *row) int64 { return datetime.Trunc(toLocal(r, now(r)), datetime.Days) }
	const unaryInterval, clockArgs = "interval -> interval", "hour int4, min int4, sec float8"
	const timestampArgs = "year int4, month int4, mday int4, " + clockArgs
	register("Dates and times",
		fn("now transaction_timestamp", "When the transaction began.", "now() = current_timestamp", "t", kernel.F1("-> timestamptz", now, stable, infallible)),
		fn("current_date", "The date on which the transaction began.", "current_date = now()::date", "t",
			kernel.F1("-> date", func(r *row) int64 { return datetime.DateOfTimestamp(today(r)) }, stable)),
		fn("current_time", "The time at which the transaction began, with its zone.", "current_time = now()::timetz", "t",
			kernel.F1("-> timetz", func(r *row) zonedTime { return zonedTimeAt(now(r), r.Format().TimeZone) }, stable)),
		fn("localtime", "The time at which the transaction began.", "localtime = now()::time", "t",
			kernel.F1("-> time", func(r *row) int64 { return wrapClock(toLocal(r, now(r))) }, stable)),
		fn("localtimestamp", "When the transaction began, on the session's clocks.", "localtimestamp = now()::timestamp", "t",
			kernel.F1("-> timestamp", func(r *row) int64 { return toLocal(r, now(r)) }, stable)),
		fn("statement_timestamp", "When the statement began.", "statement_timestamp() >= now()", "t",
			kernel.F1("-> timestamptz", func(r *row) int64 { return datetime.FromTime(r.Format().StatementStart) }, stable, infallible)),
		fn("clock_timestamp", "The time at this very moment.", "clock_timestamp() >= now()", "t",
			kernel.F1("-> timestamptz", func(*row) int64 { return datetime.FromTime(time.Now()) }, varying, infallible)),
		fn("timeofday", "The time at this very moment, as text.", "timeofday() LIKE '% UTC'", "t",
			kernel.F1("-> text", func(r *row) string {
				return time.Now().In(r.Format().TimeZone).Format("Mon Jan 02 15:04:05.000000 2006 MST")
			}, varying)),
		fn("age", "The distance in years, months and days, from today if there is one argument.",
			"age(timestamp '2001-04-10', timestamp '1957-06-13')", "43 years 9 mons 27 days",
			kernel.F2("timestamp, timestamp -> interval", datetime.Age),
			kernel.F3("timestamptz, timestamptz -> interval", func(r *row, a, b int64) interval { return datetime.Age(toLocal(r, a), toLocal(r, b)) }, stable),
			kernel.F2("timestamp -> interval", func(r *row, ts int64) interval { return datetime.Age(today(r), ts) }, stable),
			kernel.F2("timestamptz -> interval", func(r *row, ts int64) interval { return datetime.Age(today(r), toLocal(r, ts)) }, stable)),
		fn("date_bin", "The start of the bin that a time lies in, for bins of one length from an origin.",
			"date_bin('15 minutes', timestamp '2020-02-11 15:44:17', '2001-01-01')", "2020-02-11 15:30:00",
			kernel.F3("interval, timestamp, timestamp -> timestamp", datetime.Bin), kernel.F3("interval, timestamptz, timestamptz -> timestamptz", datetime.Bin)),
		fn("isfinite", "Whether a value is not infinite.", "isfinite(date 'infinity')", "f", append(
			forTypes("timestamp timestamptz", "T -> bool", func(signature string) overload {
				return kernel.F1(signature, func(ts int64) bool { return !datetime.IsInf(ts) }, infallible)
			}),
			kernel.F1("date -> bool", func(date int64) bool { return !datetime.IsInfDate(date) }, infallible),
			kernel.F1("interval -> bool", func(v interval) bool { return !v.IsInf() }, infallible))...),
		fn("justify_hours", "Turns each 24 hours into a day.", "justify_hours('50 hours')", "2 days 02:00:00", kernel.F1(unaryInterval, interval.JustifyHours)),
		fn("justify_days", "Turns each 30 days into a month.", "justify_days('65 days')", "2 mons 5 days", kernel.F1(unaryInterval, interval.JustifyDays)),
		fn("justify_interval", "Justifies hours and days, and gives all fields one sign.", "justify_interval('1 mon -1 hour')", "29 days 23:00:00",
			kernel.F1(unaryInterval, interval.Justify)),
		fn("make_date", "A date from its fields. A negative year is BC.", "make_date(2013, 7, 15)", "2013-07-15",
			kernel.F3("year int4, month int4, day int4 -> date", makeDate)),
		fn("make_time", "A time from its fields.", "make_time(8, 15, 23.5)", "08:15:23.5", kernel.F3(clockArgs+" -> time", makeTime)),
		fn("make_timestamp", "A timestamp from its fields.", "make_timestamp(2013, 7, 15, 8, 15, 23.5)", "2013-07-15 08:15:23.5",
			kernel.F1(timestampArgs+" -> timestamp", makeTimestamp)),
		fn("make_timestamptz", "An instant from its fields, in the session's or the given zone.",
			"make_timestamptz(2013, 7, 15, 8, 15, 23.5, 'America/New_York')", "2013-07-15 12:15:23.5+00",
			kernel.F1(timestampArgs+" -> timestamptz", func(r *row) int64 { return fromLocal(r, makeTimestamp(r)) }, stable),
			kernel.F1(timestampArgs+", timezone text -> timestamptz", func(r *row) int64 {
				zone := kernel.Memo(r.Call, r.Text(6), func(name string) *time.Location { return pgerr.Must(datetime.FindZoneOrOffset(name)) })
				return datetime.Checked(datetime.FromLocal(makeTimestamp(r), zone))
			})),
		fn("make_interval", "An interval from its fields, which default to zero.", "make_interval(days => 10)", "10 days",
			kernel.F1("years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0, hours int4 = 0, mins int4 = 0, secs float8 = 0 -> interval", makeInterval)),
		fn("to_timestamp", "The instant at a Unix time.", "to_timestamp(1284352323)", "2010-09-13 04:32:03+00", kernel.F1("float8 -> timestamptz", fromUnixTime)),
	)
}

func now(r *row) int64 { return datetime.FromTime(r.Format().Now) }

func timeOverflow(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, format, args...)
}

func makeDate(year, month, day int64) int64 {
	astronomical := datetime.AstronomicalYear(int(year))
	if year == 0 || month < 1 || month > 12 || day < 1 || int(day) > datetime.DaysIn(astronomical, int(month)) {
		panic(timeOverflow("date field value out of range: %d-%02d-%02d", year, month, day))
	}
	date := datetime.DateOf(astronomical, int(month), int(day))
	if !datetime.ValidDate(date) {
		panic(timeOverflow("date out of range: %d-%02d-%02d", year, month, day))
	}
	return date
}

func makeTime(hour, minute int64, second float64) int64 {
	clock := hour*datetime.Hour + minute*datetime.Minute + int64(math.RoundToEven(second*datetime.Second))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || math.IsNaN(second) || second < 0 || second > 60 || clock > datetime.Day {
		panic(timeOverflow("time field value out of range: %d:%02d:%02g", hour, minute, second))
	}
	return clock
}

func makeTimestamp(r *row) int64 {
	return datetime.Checked(datetime.Join(makeDate(r.Int(0), r.Int(1), r.Int(2)), makeTime(r.Int(3), r.Int(4), r.Float(5))))
}

func makeInterval(r *row) interval {
	micros := math.RoundToEven(r.Float(6) * datetime.Second)
	if math.IsNaN(micros) || math.Abs(micros) >= math.MaxInt64 {
		panic(datetime.OutOfRange("interval"))
	}
	whole := datetime.NewInterval(12*r.Int(0)+r.Int(1), 7*r.Int(2)+r.Int(3), r.Int(4)*datetime.Hour+r.Int(5)*datetime.Minute)
	return whole.Add(interval{Micros: int64(micros)})
}

func fromUnixTime(seconds float64) int64 {
	micros := math.RoundToEven((seconds - datetime.UnixEpoch) * datetime.Second)
	switch {
	case math.IsNaN(seconds):
		panic(timeOverflow("timestamp cannot be NaN"))
	case math.IsInf(seconds, 1):
		return datetime.Inf
	case math.IsInf(seconds, -1):
		return datetime.NegInf
	case math.Abs(micros) >= math.MaxInt64 || !datetime.ValidTimestamp(int64(micros)):
		panic(timeOverflow(`timestamp out of range: "%.6g"`, seconds))
	}
	return int64(micros)
}
