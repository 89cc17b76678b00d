package builtin

import (
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

type zonedTime = datetime.ZonedTime

func init() {
	plus := append(shifts(identity[interval], addDays),
		kernel.Words2("int4, date -> date", func(days, date int64) int64 { return addDays(date, days) }),
		kernel.F2("interval, date -> timestamp", func(v interval, date int64) int64 { return v.AddTo(dateToTimestamp(date), time.UTC) }),
		kernel.F2("interval, timestamp -> timestamp", func(v interval, ts int64) int64 { return v.AddTo(ts, time.UTC) }),
		kernel.F3("interval, timestamptz -> timestamptz", func(r *row, v interval, ts int64) int64 { return v.AddTo(ts, r.Format().TimeZone) }, stable),
		kernel.F2("interval, time -> time", func(v interval, clock int64) int64 { return addToClock(clock, v) }),
		kernel.F2("interval, timetz -> timetz", func(v interval, t zonedTime) zonedTime { return addToZonedTime(t, v) }),
		kernel.Words2("date, time -> timestamp", dateAt),
		kernel.Words2("time, date -> timestamp", func(clock, date int64) int64 { return dateAt(date, clock) }),
		kernel.F2("date, timetz -> timestamptz", func(date int64, t zonedTime) int64 { return dateAt(date, t.UTC()) }),
		kernel.F2("timetz, date -> timestamptz", func(t zonedTime, date int64) int64 { return dateAt(date, t.UTC()) }))
	minus := append(shifts(interval.Neg, func(date, days int64) int64 { return addDays(date, -days) }),
		kernel.Words2("date, date -> int4", func(a, b int64) int64 {
			if datetime.IsInfDate(a) || datetime.IsInfDate(b) {
				panic(pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite dates"))
			}
			return a - b
		}, cheap),
		kernel.F2("timestamp, timestamp -> interval", datetime.Between), kernel.F2("timestamptz, timestamptz -> interval", datetime.Between),
		kernel.F2("time, time -> interval", func(a, b int64) interval { return interval{Micros: a - b} }, infallible),
		kernel.F1("interval -> interval", interval.Neg))
	inZone := func(sign func(interval) interval) []overload {
		return []overload{
			kernel.F3("timestamptz, interval -> timestamptz", func(r *row, ts int64, v interval) int64 { return sign(v).AddTo(ts, r.Format().TimeZone) }, stable),
			kernel.F4("timestamptz, interval, text -> timestamptz", func(r *row, ts int64, v interval, zone string) int64 { return sign(v).AddTo(ts, zoneNamed(r, zone)) }),
		}
	}
	register("Dates and times",
		fn("+", "Adds days to a date, a time to a date, or an interval to any of them.", "date '2001-01-31' + interval '1 month'", "2001-02-28 00:00:00", plus...),
		fn("-", "Subtracts days or an interval, or gives the distance between two values.", "date '2001-10-01' - date '2001-09-28'", "3", minus...),
		fn("*", "Multiplies an interval.", "interval '1 hour' * 3.5", "03:30:00",
			kernel.F2("interval, float8 -> interval", multiplyInterval),
			kernel.F2("float8, interval -> interval", func(x float64, v interval) interval { return multiplyInterval(v, x) })),
		fn("/", "Divides an interval.", "interval '1 month' / 4", "7 days 12:00:00", kernel.F2("interval, float8 -> interval", divideInterval)),
		fn("timestamp", "A date at a time.", `"timestamp"(date '2001-02-16', time '20:38')`, "2001-02-16 20:38:00", kernel.Words2("date, time -> timestamp", dateAt)),
		fn("timestamptz", "A date at a time, as an instant.", "timestamptz(date '2001-02-16', timetz '20:38-01')", "2001-02-16 21:38:00+00",
			kernel.F3("date, time -> timestamptz", func(r *row, date, clock int64) int64 { return fromLocal(r, dateAt(date, clock)) }, stable),
			kernel.F2("date, timetz -> timestamptz", func(date int64, t zonedTime) int64 { return dateAt(date, t.UTC()) })),
		fn("date_add", "Adds an interval, on the clocks of the session's or the given zone.",
			"date_add('2021-10-31 00:00+02', '1 day', 'Europe/Warsaw')", "2021-10-31 23:00:00+00", inZone(identity[interval])...),
		fn("date_subtract", "Subtracts an interval, on the clocks of the session's or the given zone.",
			"date_subtract('2021-11-01 00:00+01', '1 day', 'Europe/Warsaw')", "2021-10-30 22:00:00+00", inZone(interval.Neg)...),
	)
}

// shifts returns the overloads that + and - share.
func shifts(sign func(interval) interval, days func(date, days int64) int64) []overload {
	return []overload{
		kernel.Words2("date, int4 -> date", days, cheap),
		kernel.F2("date, interval -> timestamp", func(date int64, v interval) int64 { return sign(v).AddTo(dateToTimestamp(date), time.UTC) }),
		kernel.F2("timestamp, interval -> timestamp", func(ts int64, v interval) int64 { return sign(v).AddTo(ts, time.UTC) }),
		kernel.F3("timestamptz, interval -> timestamptz", func(r *row, ts int64, v interval) int64 { return sign(v).AddTo(ts, r.Format().TimeZone) }, stable),
		kernel.F2("time, interval -> time", func(clock int64, v interval) int64 { return addToClock(clock, sign(v)) }),
		kernel.F2("timetz, interval -> timetz", func(t zonedTime, v interval) zonedTime { return addToZonedTime(t, sign(v)) }),
		kernel.F2("interval, interval -> interval", func(a, b interval) interval { return a.Add(sign(b)) }),
	}
}

func addDays(date, days int64) int64 {
	if datetime.IsInfDate(date) {
		return date
	}
	if !datetime.ValidDate(date + days) {
		panic(datetime.OutOfRange("date"))
	}
	return date + days
}

func wrapClock(clock int64) int64 {
	_, clock = datetime.Split(clock)
	return clock
}

func addToClock(clock int64, v interval) int64 {
	if v.IsInf() {
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, "cannot add infinite interval to time"))
	}
	return wrapClock(clock + v.Micros%datetime.Day)
}

func addToZonedTime(t zonedTime, v interval) zonedTime {
	t.Clock = addToClock(t.Clock, v)
	return t
}

func multiplyInterval(v interval, factor float64) interval {
	return v.Scale(func(x float64) float64 { return x * factor })
}

func divideInterval(v interval, divisor float64) interval {
	if divisor == 0 {
		panic(decimal.DivisionByZero())
	}
	return v.Scale(func(x float64) float64 { return x / divisor })
}

// datetime.Checked passes on a timestamp that is in range or infinite.
func dateAt(date, clock int64) int64 {
	switch date {
	case datetime.DateInf:
		return datetime.Inf
	case datetime.DateNegInf:
		return datetime.NegInf
	}
	ts := datetime.Join(date, clock)
	if !datetime.ValidTimestamp(ts) {
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range for timestamp"))
	}
	return ts
}
