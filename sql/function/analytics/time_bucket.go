package analytics

import (
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	same := func(ts int64) int64 { return ts }
	overloads := bucketForms("date", midnight, datetime.DateOfTimestamp)
	overloads = append(overloads, bucketForms("timestamp", same, same)...)
	overloads = append(overloads, bucketForms("timestamptz", same, same)...)
	overloads = append(overloads, kernel.F4("interval, timestamptz, text -> timestamptz", func(r *kernel.Row, width datetime.Interval, ts int64, zone string) int64 {
		return bucketInZone(width, ts, kernel.Memo(r.Call, zone, func(name string) *time.Location { return pgerr.Must(datetime.FindZone(name)) }))
	}))
	register("time_bucket", "The start of the bucket of some width that a time lies in.", overloads...)
}

// bucketForms returns a type's overloads: plain, with an origin and with an offset. The functions convert it to and from a timestamp.
func bucketForms(t string, in, out func(int64) int64) []function.Overload {
	signature := func(third string) string { return "interval, " + t + third + " -> " + t }
	return []function.Overload{
		kernel.F2(signature(""), func(width datetime.Interval, value int64) int64 {
			return out(bucket(width, in(value), defaultOrigin(width)))
		}),
		kernel.F3(signature(", "+t), func(width datetime.Interval, value, origin int64) int64 {
			return out(bucket(width, in(value), in(origin)))
		}),
		kernel.F3(signature(", interval"), func(width datetime.Interval, value int64, offset datetime.Interval) int64 {
			return out(offset.AddTo(bucket(width, offset.Neg().AddTo(in(value), time.UTC), defaultOrigin(width)), time.UTC))
		}),
	}
}

// defaultOrigin is the start of 2000 for months, and otherwise its first Monday.
func defaultOrigin(width datetime.Interval) int64 {
	if width.Months != 0 {
		return 0
	}
	return 2 * datetime.Day
}

// bucket returns the start of a bucket. One of months starts on the first of a month, whatever day its origin has.
func bucket(width datetime.Interval, ts, origin int64) int64 {
	months := int64(width.Months)
	switch {
	case width.IsInf() || width.Sign() <= 0:
		panic(pgerr.New(pgerr.InvalidParameterValue, "the width of a bucket must be finite and greater than zero"))
	case months == 0:
		return datetime.Bin(width, ts, origin)
	case width.Days != 0 || width.Micros != 0:
		panic(pgerr.New(pgerr.InvalidParameterValue, "the width of a bucket cannot have both months and days or a time"))
	case datetime.IsInf(ts):
		return ts
	case datetime.IsInf(origin):
		panic(datetime.OutOfRange("origin"))
	}
	month := monthOf(origin) + datetime.FloorDiv(monthOf(ts)-monthOf(origin), months)*months
	year := datetime.FloorDiv(month, 12)
	return midnight(datetime.DateOf(int(year), int(month-12*year)+1, 1))
}

// bucketInZone follows a zone's calendar for days and months. Shorter buckets all have their full width, even as the clocks change.
func bucketInZone(width datetime.Interval, ts int64, zone *time.Location) int64 {
	if width.Months == 0 && width.Days == 0 || datetime.IsInf(ts) {
		return bucket(width, ts, datetime.FromLocal(defaultOrigin(width), zone))
	}
	return datetime.Checked(datetime.FromLocal(bucket(width, datetime.ToLocal(ts, zone), defaultOrigin(width)), zone))
}
