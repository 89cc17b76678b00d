package builtin

import (
	"time"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// times are what the shortcuts for extract and date_trunc work on: a
// batch of dates or timestamps, far from the ends of their range, that all have one
// offset from UTC.
type times struct {
	unit   datetime.Unit
	words  []int64
	lo, hi int64
	isDate bool
	zone   *time.Location
	offset int64
}

func timesOf(c *function.Call, args []*vector.Vector) (t times, ok bool) {
	const earliest, latest = -1e17, 4e18
	t = times{words: args[1].Words[:c.Rows], isDate: c.Args[1].Is(types.Date), zone: time.UTC}
	if t.unit, ok = datetime.ParseUnit(args[0].Text(0)); !ok || !args[0].Const {
		return t, false
	}
	switch t.lo, t.hi = args[1].WordRange(); {
	case t.isDate:
		return t, !datetime.IsInfDate(t.lo) && !datetime.IsInfDate(t.hi)
	case c.Args[1].Rep != types.RepInt || t.lo < earliest || t.hi > latest:
		return t, false
	case c.Args[1].Is(types.Timestamptz):
		t.zone = c.Env.Format().TimeZone
		first := datetime.ToTime(t.lo).In(t.zone)
		_, offset := first.Zone()
		_, change := first.ZoneBounds()
		t.offset = int64(offset) * datetime.Second
		return t, change.IsZero() || t.hi < datetime.FromTime(change)
	}
	return t, c.Args[1].Is(types.Timestamp)
}

// mapDates sets dst to f of each row's date. If there are fewer dates than rows, f sees each once.
func (t *times) mapDates(dst []int64, f func(date int64) int64) {
	first, last := t.lo, t.hi
	if t.isDate {
		copy(dst, t.words)
	} else {
		first, last = datetime.FloorDiv(first+t.offset, datetime.Day), datetime.FloorDiv(last+t.offset, datetime.Day)
		midnight := first*datetime.Day - t.offset
		for i, ts := range t.words {
			dst[i] = first + int64(uint64(ts-midnight)/datetime.Day)
		}
	}
	var table [vector.BatchRows / 2]int64
	if last-first >= int64(min(len(table), len(dst))) {
		for i, date := range dst {
			dst[i] = f(date)
		}
		return
	}
	for date := first; date <= last; date++ {
		table[date-first] = f(date)
	}
	for i, date := range dst {
		dst[i] = table[date-first]
	}
}

// origin is a local midnight before all rows, so that their distances from it are not negative.
func (t *times) origin() int64 { return datetime.Trunc(t.lo+t.offset, datetime.Days) - t.offset }

func fieldWords(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	if c.Args[1].Is(types.Interval) {
		return intervalEpochs(c, out, args)
	}
	t, ok := timesOf(c, args)
	out.Reset(vector.Scaled, c.Rows)
	dst := out.Words[:len(t.words)]
	switch {
	case !ok:
		return false
	case t.unit == datetime.Years:
		t.mapDates(dst, func(date int64) int64 { return signedYear(int64(datetime.Year(date))) })
	case isCalendarUnit(t.unit):
		t.mapDates(dst, func(date int64) int64 { return calendarField(t.unit, date) })
	case t.isDate:
		return false
	case t.unit == datetime.Epoch:
		out.Scale = 6
		simd.Affine(dst, t.words, 1, datetime.UnixEpoch*datetime.Second)
	case t.unit == datetime.Hours:
		for i, origin := 0, t.origin(); i < len(dst); i++ {
			dst[i] = int64(uint64(t.words[i]-origin) / datetime.Hour % 24)
		}
	case t.unit == datetime.Minutes:
		for i, origin := 0, t.origin(); i < len(dst); i++ {
			dst[i] = int64(uint64(t.words[i]-origin) / datetime.Minute % 60)
		}
	default:
		return false
	}
	return true
}

// intervalEpochs takes the seconds of intervals that are differences of timestamps, and so have no months.
func intervalEpochs(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	const limit = 1 << 61
	if unit, ok := datetime.ParseUnit(args[0].Text(0)); !ok || unit != datetime.Epoch || !args[0].Const {
		return false
	}
	out.Reset(vector.Scaled, c.Rows)
	out.Scale = 6
	for i := range out.Words {
		v := datetime.DecodeInterval(args[1].Bytes(i))
		days := int64(v.Days)
		if v.Months != 0 || simd.Magnitude(v.Micros) > limit || simd.Magnitude(days) > limit/datetime.Day {
			return false
		}
		out.Words[i] = days*datetime.Day + v.Micros
	}
	return true
}

func fieldFloats(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	const exactInFloat = 1 << 53
	if !fieldWords(c, out, args) {
		return false
	}
	lo, hi := out.WordRange()
	floats, unit := out.Floats(), float64(decimal.Pow10[out.Scale])
	for i, word := range out.Words {
		floats[i] = float64(word) / unit
	}
	out.Kind, out.Scale = vector.Word, 0
	return lo > -exactInFloat && hi < exactInFloat
}

func truncateWords(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	t, ok := timesOf(c, args)
	if !ok || t.unit > datetime.Millennia {
		return false
	}
	out.Reset(vector.Word, c.Rows)
	dst := out.Words[:len(t.words)]
	if t.unit >= datetime.Days {
		t.mapDates(dst, func(date int64) int64 { return datetime.FromLocal(datetime.Trunc(date*datetime.Day, t.unit), t.zone) })
		return true
	}
	// Rows in time's order mostly fall into the same unit as the one before.
	origin, length := t.origin(), uint64(t.unit.Length().Micros)
	start := origin
	for i, ts := range t.words {
		if uint64(ts-start) >= length {
			start = ts - int64(uint64(ts-origin)%length)
		}
		dst[i] = start
	}
	return true
}
