package builtin

import (
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	// It has no topic, since the reference's examples must run on PostgreSQL too.
	function.Register(function.Function{
		Name: "hop", Doc: "The start of each window that a time lies in, for windows of one size that begin every slide since 1970.",
		Overloads: []overload{
			kernel.F3("timestamp, interval, interval -> timestamp", hop), kernel.F3("timestamptz, interval, interval -> timestamptz", hop),
		},
	})
}

func hop(ts int64, slide, size interval) kernel.Set {
	const origin = -datetime.UnixEpoch * datetime.Second
	for _, span := range []interval{slide, size} {
		if span.Months != 0 || span.Sign() <= 0 {
			panic(invalidParameter("the slide and size of hop must be greater than zero, and contain no months or years"))
		}
	}
	// Without months, adding an interval in UTC adds a fixed length.
	step, next := slide.AddTo(0, time.UTC), ts
	if !datetime.IsInf(ts) {
		next = datetime.Bin(slide, datetime.Checked(ts-size.AddTo(0, time.UTC)), origin) + step
	}
	done := false
	return kernel.Stream(func() (value, bool) {
		current := next
		if done || current > ts {
			return types.Null, false
		}
		next, done = next+step, datetime.IsInf(ts)
		return types.IntValue(current), true
	})
}
