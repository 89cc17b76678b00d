package builtin

import (
	"cmp"
	"math"
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	register("Window functions",
		fn("in_range", "Whether value is at most (or at least) base plus (or minus) offset. RANGE frames use it.", "in_range(3, 1, 2, false, true)", "t",
			intRange("int2, int2, int2"), intRange("int2, int2, int4"), intRange("int2, int2, int8"),
			intRange("int4, int4, int2"), intRange("int4, int4, int4"), intRange("int4, int4, int8"), intRange("int8, int8, int8"),
			inRange("float4, float4, float8", compareFloatRange), inRange("float8, float8, float8", compareFloatRange),
			inRange("numeric, numeric, numeric", compareNumberRange),
			inRange("date, date, interval", func(r *row, date, base int64, offset interval) int {
				return compareTimestampRange(r, dateToTimestamp(date), dateToTimestamp(base), offset, time.UTC)
			}),
			inRange("timestamp, timestamp, interval", func(r *row, ts, base int64, offset interval) int {
				return compareTimestampRange(r, ts, base, offset, time.UTC)
			}),
			inRange("timestamptz, timestamptz, interval", func(r *row, ts, base int64, offset interval) int {
				return compareTimestampRange(r, ts, base, offset, r.Format().TimeZone)
			}, stable),
			inRange("time, time, interval", func(r *row, clock, base int64, offset interval) int {
				return compareIntRange(r, clock, base, offset.Micros)
			}),
			inRange("timetz, timetz, interval", func(r *row, t, base datetime.ZonedTime, offset interval) int {
				return compareIntRange(r, t.UTC(), base.UTC(), offset.Micros)
			}),
			inRange("interval, interval, interval", func(r *row, v, base, offset interval) int {
				if offset = signedOffset(r, offset); base.IsInf() && base == offset.Neg() {
					return 0
				}
				return types.Interval.Compare(value{Bytes: v.Append(nil)}, value{Bytes: base.Add(offset).Append(nil)})
			})),
	)
}

// The last arguments of in_range.
const (
	subtractArg = 3
	lessArg     = 4
)

// inRange lifts a function that orders a value against the frame's bound. It
// returns 0 also where an infinite offset cancels an infinite base, which admits every value.
func inRange[T, O any](args string, compare func(r *row, v, base T, offset O) int, traits ...kernel.Trait) overload {
	return kernel.F4(args+", bool, bool -> bool", func(r *row, v, base T, offset O) bool {
		order := compare(r, v, base, offset)
		return order == 0 || (order < 0) == r.Bool(lessArg)
	}, traits...)
}

func checkOffset(valid bool) {
	if !valid {
		panic(pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function"))
	}
}

func intRange(args string) overload { return inRange(args, compareIntRange) }

func compareIntRange(r *row, v, base, offset int64) int {
	if checkOffset(offset >= 0); r.Bool(subtractArg) {
		offset = -offset
	}
	if sum := base + offset; (base^sum)&(offset^sum) >= 0 {
		return cmp.Compare(v, sum)
	}
	return cmp.Compare(0, offset)
}

func compareFloatRange(r *row, v, base, offset float64) int {
	if checkOffset(offset >= 0); r.Bool(subtractArg) {
		offset = -offset
	}
	if math.IsNaN(base+offset) && !math.IsNaN(base) && !math.IsNaN(v) {
		return 0
	}
	return types.Float8.Compare(types.FloatValue(v), types.FloatValue(base+offset))
}

func compareNumberRange(r *row, v, base, offset number) int {
	if checkOffset(offset.Sign() >= 0 && !offset.IsNaN()); r.Bool(subtractArg) {
		offset = offset.Neg()
	}
	sum := base.Add(offset)
	if sum == decimal.NaN && !base.IsNaN() && !v.IsNaN() {
		return 0
	}
	return v.Cmp(sum)
}

func signedOffset(r *row, offset interval) interval {
	if checkOffset(offset.Sign() >= 0); r.Bool(subtractArg) {
		return offset.Neg()
	}
	return offset
}

func compareTimestampRange(r *row, ts, base int64, offset interval, zone *time.Location) int {
	if offset = signedOffset(r, offset); offset.IsInf() && datetime.IsInf(base) && (base < 0) != (offset.Sign() < 0) {
		return 0
	}
	return cmp.Compare(ts, offset.AddTo(base, zone))
}
