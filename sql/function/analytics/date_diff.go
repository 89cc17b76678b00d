package analytics

import (
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	register("date_diff", "How many starts of a unit are passed from one time to another.",
		kernel.F4("text, date, date -> int8", func(r *kernel.Row, unit string, from, to int64) kernel.Maybe[int64] {
			return dateDiff(unitNamed(r, unit), midnight(from), midnight(to), time.UTC)
		}),
		kernel.F4("text, timestamp, timestamp -> int8", func(r *kernel.Row, unit string, from, to int64) kernel.Maybe[int64] {
			return dateDiff(unitNamed(r, unit), from, to, time.UTC)
		}),
		kernel.F4("text, timestamptz, timestamptz -> int8", func(r *kernel.Row, unit string, from, to int64) kernel.Maybe[int64] {
			return dateDiff(unitNamed(r, unit), from, to, r.Format().TimeZone)
		}, kernel.Stable),
		kernel.F4("text, time, time -> int8", func(r *kernel.Row, name string, from, to int64) kernel.Maybe[int64] {
			unit := unitNamed(r, name)
			if unit.Micros == 0 {
				panic(pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type time without time zone`, name))
			}
			return dateDiff(unit, from, to, time.UTC)
		}))
}

// unitNamed returns a unit's length, which is in one of an interval's three fields.
func unitNamed(r *kernel.Row, name string) datetime.Interval {
	return kernel.Memo(r.Call, name, func(name string) datetime.Interval {
		unit, ok := datetime.ParseUnit(strings.ToLower(name))
		if !ok || unit.Length() == (datetime.Interval{}) {
			panic(pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized for date_diff`, name))
		}
		return unit.Length()
	})
}

func midnight(date int64) int64 {
	switch date {
	case datetime.DateInf:
		return datetime.Inf
	case datetime.DateNegInf:
		return datetime.NegInf
	}
	return datetime.Checked(datetime.Join(date, 0))
}

// monthOf counts the months before that of a time on the clock, from the year 0.
func monthOf(local int64) int64 {
	year, month, _ := datetime.Civil(datetime.DateOfTimestamp(local))
	return int64(12*year + month - 1)
}

// dateDiff is DuckDB's, where weeks are whole runs of seven days wherever they start.
func dateDiff(unit datetime.Interval, from, to int64, zone *time.Location) kernel.Maybe[int64] {
	if datetime.IsInf(from) || datetime.IsInf(to) {
		return kernel.Maybe[int64]{}
	}
	localFrom, localTo := datetime.ToLocal(from, zone), datetime.ToLocal(to, zone)
	switch months := int64(unit.Months); {
	case months > 0:
		return kernel.If(datetime.FloorDiv(monthOf(localTo), months)-datetime.FloorDiv(monthOf(localFrom), months), true)
	case unit.Days > 0:
		return kernel.If((datetime.DateOfTimestamp(localTo)-datetime.DateOfTimestamp(localFrom))/int64(unit.Days), true)
	}
	// Both count by the first one's offset, so a change of the clocks neither adds an hour nor drops one.
	first, last := datetime.FloorDiv(localFrom, unit.Micros), datetime.FloorDiv(to+localFrom-from, unit.Micros)
	if (last > first) != (last-first > 0) {
		panic(kernel.OutOfRange(types.Int8))
	}
	return kernel.If(last-first, true)
}
