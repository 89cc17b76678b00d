package builtin

import (
	"math"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Greenplum's functions for time series. They have no topic, since the reference's examples must run on PostgreSQL too.
func init() {
	divide := kernel.F2("interval, interval -> float8", func(a, b interval) float64 {
		return lengthOf(a).DivTo(lengthOf(b), 30).Float()
	})
	remainder := kernel.F2("interval, interval -> interval", intervalRemainder)
	divideOperator := divide
	divideOperator.TypedOnly = true
	register("",
		fn("/", "How many times one interval goes into another.", "", "", divideOperator),
		fn("interval_interval_div", "How many times one interval goes into another.", "", "", divide),
		fn("% interval_interval_mod", "What is left of an interval after all whole multiples of another.", "", "", remainder),
		fn("linear_interpolate", "The y at x of the line through (x0, y0) and (x1, y1).", "", "",
			forTypes("int2 int4 int8 float4 float8 numeric date time timestamp timestamptz interval", "anyelement, anyelement, T, anyelement, T -> T",
				func(signature string) overload { return kernel.F1(signature, interpolate) })...),
		fn("interval_bound", "The start of the bucket that a value lies in, or of one some buckets on. Buckets are aligned to the last argument.", "", "",
			slices.Concat(
				boundForms("numeric", "numeric", numericBound),
				boundForms("timestamp", "interval", func(r *row) value { return timeBound(r, time.UTC) }),
				boundForms("timestamptz", "interval", func(r *row) value { return timeBound(r, r.Format().TimeZone) }, stable))...),
	)
}

// lengthOf returns an interval's microseconds, with 30 days to a month.
func lengthOf(v interval) number {
	if v.IsInf() {
		panic(datetime.OutOfRange("interval"))
	}
	days, clock := v.Length()
	return decimal.New(days, 0).Mul(decimal.New(datetime.Day, 0)).Add(decimal.New(clock, 0))
}

func intervalRemainder(a, b interval) interval {
	micros, fits := lengthOf(a).Mod(lengthOf(b)).Int64()
	if !fits {
		panic(datetime.OutOfRange("interval"))
	}
	return interval{Micros: micros}
}

// positionOf returns where an argument lies on its type's line.
func positionOf(r *row, k int) number {
	switch t := r.Args[k].Underlying(); {
	case t.Is(types.Interval):
		return lengthOf(r.Interval(k))
	case t.Rep == types.RepDecimal:
		return r.Number(k)
	case t.Rep == types.RepFloat:
		return decimal.FromFloat(r.Float(k), 17)
	case t.Rep == types.RepInt && !t.IsObjectName() && (t.Category == types.CategoryNumeric || t.Category == types.CategoryDateTime):
		return decimal.New(r.Int(k), 0)
	default:
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot interpolate along values of type %s", t))
	}
}

// interpolate is NULL where the two points have one x, unless they and the wanted one coincide.
func interpolate(r *row) value {
	x, x0, x1 := positionOf(r, 0), positionOf(r, 1), positionOf(r, 3)
	y0, y1 := r.Value(2), r.Value(4)
	if x0.Cmp(x1) != 0 {
		return between(r.Result, y0, y1, x.Sub(x0).Float()/x1.Sub(x0).Float())
	}
	if x.Cmp(x0) == 0 && r.Result.Compare(y0, y1) == 0 {
		return y0
	}
	return types.Null
}

// between returns the value at a fraction of the way from low to high.
func between(t types.T, low, high value, fraction float64) value {
	switch t = t.Underlying(); {
	case t.Is(types.Float4):
		return types.FloatValue(float64(float32(between(types.Float8, low, high, fraction).Float())))
	case t.Rep == types.RepFloat:
		return types.FloatValue(low.Float() + float64(fraction*(high.Float()-low.Float())))
	case t.Rep == types.RepDecimal:
		from, to := decimal.Decode(low.Bytes), decimal.Decode(high.Bytes)
		return value{Bytes: from.Add(to.Sub(from).Mul(decimal.FromFloat(fraction, 15))).Append(nil)}
	case t.Is(types.Interval):
		from, to := datetime.DecodeInterval(low.Bytes), datetime.DecodeInterval(high.Bytes)
		return value{Bytes: multiplyInterval(to.Add(from.Neg()), fraction).Add(from).Append(nil)}
	case t.Is(types.Date):
		midnight := func(date value) value { return types.IntValue(dateToTimestamp(date.Word)) }
		return types.IntValue(datetime.FloorDiv(between(types.Timestamp, midnight(low), midnight(high), fraction).Word, datetime.Day))
	case t.Is(types.Time):
		return types.IntValue(addToClock(low.Word, multiplyInterval(interval{Micros: high.Word - low.Word}, fraction)))
	case low.Word == high.Word:
		return low
	case t.Category == types.CategoryDateTime:
		return types.IntValue(multiplyInterval(datetime.Between(high.Word, low.Word), fraction).AddTo(low.Word, time.UTC))
	}
	rounded := math.Round(float64(low.Word) + fraction*(float64(high.Word)-float64(low.Word)))
	if limit := math.Ldexp(1, 8*int(t.Len)-1); rounded < -limit || rounded >= limit || math.IsNaN(rounded) {
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t))
	}
	return types.IntValue(int64(rounded))
}

// boundForms returns interval_bound(value, width [, shift [, origin]]). The last two take NULL for their default.
func boundForms(t, width string, bound func(*row) value, traits ...kernel.Trait) (forms []function.Overload) {
	for _, optional := range []string{"", ", int4", ", int4, " + t} {
		forms = append(forms, kernel.F1(t+", "+width+optional+" -> "+t, func(r *row) value {
			if r.IsNull(0) || r.IsNull(1) {
				return types.Null
			}
			return bound(r)
		}, append(traits, calledOnNull)...))
	}
	return forms
}

func isGiven(r *row, k int) bool { return k < len(r.Args) && !r.IsNull(k) }

func numericBound(r *row) value {
	x, width := r.Number(0), r.Number(1)
	var shift, origin number
	if isGiven(r, 2) {
		shift = decimal.New(r.Int(2), 0)
	}
	if isGiven(r, 3) {
		origin = r.Number(3)
	}
	if width.Sign() <= 0 && !width.IsNaN() {
		panic(invalidParameter("width of numeric interval not positive"))
	}
	buckets := x.Sub(origin).DivTrunc(width)
	if buckets.Mul(width).Add(origin).Cmp(x) > 0 {
		buckets = buckets.Sub(decimal.New(1, 0))
	}
	return value{Bytes: buckets.Add(shift).Mul(width).Add(origin).Append(nil)}
}

func timeBound(r *row, zone *time.Location) value {
	ts, width := r.Int(0), r.Interval(1)
	shift, origin := int64(0), int64(-datetime.UnixEpoch*datetime.Second)
	if isGiven(r, 2) {
		shift = r.Int(2)
	}
	if isGiven(r, 3) {
		origin = r.Int(3)
	}
	switch {
	case width.Sign() <= 0 || width.IsInf():
		panic(invalidParameter("width of time interval not positive"))
	case ts == math.MaxInt64 || ts == math.MinInt64:
		return types.IntValue(ts)
	case origin == math.MaxInt64 || origin == math.MinInt64:
		panic(invalidParameter("bound for registration is not finite"))
	}
	start := func(bucket int64) int64 { return multiplyInterval(width, float64(bucket)).AddTo(origin, zone) }
	// Months and days vary in length, so each estimate of the bucket is corrected by what it misses.
	var bucket int64
	length := lengthOf(width).Float()
	const mostCorrections = 64
	for range mostCorrections {
		missed := int64((float64(ts) - float64(start(bucket))) / length)
		switch {
		case start(bucket) > ts:
			bucket += min(missed, -1)
		case start(bucket+1) <= ts:
			bucket += max(missed, 1)
		default:
			return types.IntValue(start(bucket + shift))
		}
	}
	panic(invalidParameter("width of time interval does not divide time into buckets"))
}
