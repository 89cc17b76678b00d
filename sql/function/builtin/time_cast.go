package builtin

import (
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	clockOf := func(ts int64) kernel.Maybe[int64] { return kernel.If(wrapClock(ts), !datetime.IsInf(ts)) }
	function.RegisterCast(function.Implicit,
		kernel.F1("date -> timestamp", dateToTimestamp, cheap),
		kernel.F2("date -> timestamptz", func(r *row, date int64) int64 { return fromLocal(r, dateToTimestamp(date)) }, stable),
		kernel.F2("timestamp -> timestamptz", fromLocal, stable),
		kernel.F1("time -> interval", func(clock int64) interval { return interval{Micros: clock} }, infallible),
		kernel.F2("time -> timetz", func(r *row, clock int64) zonedTime {
			local := datetime.Join(datetime.DateOfTimestamp(toLocal(r, now(r))), clock)
			return zonedTime{Clock: clock, Offset: int((local - fromLocal(r, local)) / datetime.Second)}
		}, stable))
	function.RegisterComparisonCast(
		kernel.F1("date -> timestamp", comparedDate, cheap, leakproof),
		kernel.F2("date -> timestamptz", func(r *row, date int64) int64 { return comparedLocal(r, comparedDate(date)) }, stable, leakproof),
		kernel.F2("timestamp -> timestamptz", comparedLocal, stable, leakproof))
	function.RegisterCast(function.Assignment,
		kernel.F1("timestamp -> date", datetime.DateOfTimestamp, cheap, infallible),
		kernel.F1("timestamp -> time", clockOf, infallible),
		kernel.F2("timestamptz -> date", func(r *row, ts int64) int64 { return datetime.DateOfTimestamp(toLocal(r, ts)) }, stable),
		kernel.F2("timestamptz -> timestamp", toLocal, stable),
		kernel.F2("timestamptz -> time", func(r *row, ts int64) kernel.Maybe[int64] { return clockOf(toLocal(r, ts)) }, stable),
		kernel.F2("timestamptz -> timetz", func(r *row, ts int64) kernel.Maybe[zonedTime] {
			return kernel.If(zonedTimeAt(ts, r.Format().TimeZone), !datetime.IsInf(ts))
		}, stable),
		kernel.F1("timetz -> time", func(t zonedTime) int64 { return t.Clock }, infallible),
		kernel.F1("interval -> time", func(v interval) int64 {
			if v.IsInf() {
				panic(pgerr.New(pgerr.DatetimeFieldOverflow, "cannot convert infinite interval to time"))
			}
			return wrapClock(v.Micros)
		}))
}

func dateToTimestamp(date int64) int64 { return dateAt(date, 0) }

// afterAllTimestamps stands, in a comparison, for a time that is finite and yet too late for a timestamp.
const afterAllTimestamps = datetime.Inf - 1

func comparedDate(date int64) int64 {
	if date != datetime.DateInf && date != datetime.DateNegInf && !datetime.ValidTimestamp(datetime.Join(date, 0)) {
		return afterAllTimestamps
	}
	return dateToTimestamp(date)
}

func comparedLocal(r *row, ts int64) int64 {
	if ts == afterAllTimestamps {
		return ts
	}
	return datetime.FromLocal(ts, r.Format().TimeZone)
}

// toLocal and fromLocal convert in the session's time zone.
func toLocal(r *row, ts int64) int64 {
	return datetime.Checked(datetime.ToLocal(ts, r.Format().TimeZone))
}

func fromLocal(r *row, ts int64) int64 {
	return datetime.Checked(datetime.FromLocal(ts, r.Format().TimeZone))
}

func zonedTimeAt(ts int64, zone *time.Location) zonedTime {
	_, offset := datetime.Offset(zone, ts)
	return zonedTime{Clock: wrapClock(ts + int64(offset)*datetime.Second), Offset: offset}
}
