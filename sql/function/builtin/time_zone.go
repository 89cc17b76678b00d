package builtin

import (
	"time"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	register("Dates and times",
		fn("timezone", "AT TIME ZONE: converts between an instant and the time on a zone's clocks.",
			"timestamptz '2001-02-16 20:38:40-05' AT TIME ZONE 'America/Denver'", "2001-02-16 18:38:40", atTimeZone()...),
	)
}

func zoneNamed(r *row, name string) *time.Location {
	return kernel.Memo(r.Call, name, func(name string) *time.Location { return pgerr.Must(datetime.FindZone(name)) })
}

func atTimeZone() (overloads []overload) {
	for _, way := range []struct {
		arg    string
		zone   func(*row) *time.Location
		traits kernel.Trait
	}{
		{arg: "text, ", zone: func(r *row) *time.Location { return zoneNamed(r, r.Text(0)) }},
		{arg: "", zone: func(r *row) *time.Location { return r.Format().TimeZone }, traits: stable},
		{arg: "interval, ", zone: func(r *row) *time.Location {
			v := r.Interval(0)
			if v.IsInf() {
				panic(invalidParameter(`interval time zone "%s" must be finite`, v.AppendText(nil, r.Format().IntervalStyle)))
			}
			if v.Months != 0 || v.Days != 0 {
				panic(invalidParameter(`interval time zone "%s" must not include months or days`, v.AppendText(nil, r.Format().IntervalStyle)))
			}
			return time.FixedZone("", int(v.Micros/datetime.Second))
		}},
	} {
		overloads = append(overloads,
			kernel.F1(way.arg+"timestamptz -> timestamp", func(r *row) int64 {
				return datetime.Checked(datetime.ToLocal(r.Int(len(r.Args)-1), way.zone(r)))
			}, way.traits),
			kernel.F1(way.arg+"timestamp -> timestamptz", func(r *row) int64 {
				return datetime.Checked(datetime.FromLocal(r.Int(len(r.Args)-1), way.zone(r)))
			}, way.traits),
			kernel.F1(way.arg+"timetz -> timetz", func(r *row) zonedTime {
				_, offset := datetime.Offset(way.zone(r), now(r))
				return zonedTime{Clock: wrapClock(datetime.DecodeZonedTime(r.Bytes(len(r.Args)-1)).UTC() + int64(offset)*datetime.Second), Offset: offset}
			}, stable))
	}
	return overloads
}
