package builtin

import (
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("Dates and times",
		fn("overlaps", "OVERLAPS: whether two periods share a moment.",
			"(date '2001-02-16', interval '100 days') OVERLAPS (date '2001-10-30', date '2002-10-30')", "f", overlapping()...),
	)
}

func overlapping() (overloads []overload) {
	for _, t := range []types.T{types.Timestamp, types.Timestamptz, types.Time} {
		// period returns the ends in order, a NULL one last.
		period := func(r *row, k int) (start, end value) {
			start, end = r.Value(k), r.Value(k+1)
			switch {
			case r.Args[k+1].Is(t):
			case start.Null || end.Null:
				end = types.Null
			case t.Is(types.Time):
				end = types.IntValue(addToClock(start.Word, r.Interval(k+1)))
			case t.Is(types.Timestamp):
				end = types.IntValue(r.Interval(k+1).AddTo(start.Word, time.UTC))
			default:
				end = types.IntValue(r.Interval(k+1).AddTo(start.Word, r.Format().TimeZone))
			}
			if start.Null || !end.Null && end.Word < start.Word {
				return end, start
			}
			return start, end
		}
		overlap := func(r *row) kernel.Maybe[bool] {
			start, end := period(r, 0)
			laterStart, laterEnd := period(r, 2)
			if start.Word > laterStart.Word {
				start, end, laterStart, laterEnd = laterStart, laterEnd, start, end
			}
			known := !start.Null && !laterStart.Null && !end.Null
			inside := start.Word < laterStart.Word && laterStart.Word < end.Word
			return kernel.If(inside || start.Word == laterStart.Word, known && (inside || !laterEnd.Null))
		}
		for _, args := range []string{"T, T, T, T", "T, interval, T, T", "T, T, T, interval", "T, interval, T, interval"} {
			overloads = append(overloads, forTypes(t.Name, args+" -> bool", func(signature string) overload {
				return kernel.F1(signature, overlap, calledOnNull, stable)
			})...)
		}
	}
	return overloads
}
