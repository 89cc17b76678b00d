package datetime

import (
	"math"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Checked returns a timestamp, and panics with a *pgerr.Error if it is out of range.
func Checked(ts int64) int64 {
	if !ValidTimestamp(ts) && !IsInf(ts) {
		panic(OutOfRange("timestamp"))
	}
	return ts
}

// Bin is date_bin: it returns the start of the stride that a timestamp lies in, where one starts at origin.
func Bin(stride Interval, ts, origin int64) int64 {
	switch {
	case IsInf(ts):
		return ts
	case IsInf(origin):
		panic(OutOfRange("origin"))
	case stride.IsInf():
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, "timestamps cannot be binned into infinite intervals"))
	case stride.Months != 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years"))
	case stride.Sign() <= 0:
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, "stride must be greater than zero"))
	}
	days, clock := stride.Length()
	if days >= math.MaxInt64/Day || (ts^origin)&(ts^(ts-origin)) < 0 {
		panic(OutOfRange("interval"))
	}
	length := days*Day + clock
	return Checked(origin + FloorDiv(ts-origin, length)*length)
}
