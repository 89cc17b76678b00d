package datetime

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"
)

// Interval is a span of time. Its encoding is the protocol's binary form. An
// operation that has no result panics with a *pgerr.Error, for pgerr.Catch.
type Interval struct {
	Micros       int64
	Days, Months int32
}

// The infinite intervals.
var (
	IntervalInf    = Interval{math.MaxInt64, math.MaxInt32, math.MaxInt32}
	IntervalNegInf = Interval{math.MinInt64, math.MinInt32, math.MinInt32}
)

// DecodeInterval reads the encoding.
func DecodeInterval(b []byte) Interval {
	return Interval{int64(binary.BigEndian.Uint64(b)), int32(binary.BigEndian.Uint32(b[8:])), int32(binary.BigEndian.Uint32(b[12:]))}
}

// Append appends the encoding.
func (v Interval) Append(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(v.Micros))
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(v.Days)), uint32(v.Months))
}

// NewInterval returns a finite interval.
func NewInterval(months, days, micros int64) Interval {
	v := Interval{micros, int32(days), int32(months)}
	if int64(v.Days) != days || int64(v.Months) != months || v.IsInf() {
		panic(OutOfRange("interval"))
	}
	return v
}

// IsInf reports whether v is either infinity.
func (v Interval) IsInf() bool { return v == IntervalInf || v == IntervalNegInf }

// Length returns what orders intervals: whole days, at 30 a month, and the time left over.
func (v Interval) Length() (days, clock int64) {
	days = FloorDiv(v.Micros, Day)
	return days + int64(v.Days) + 30*int64(v.Months), v.Micros - days*Day
}

// Sign returns -1, 0 or 1.
func (v Interval) Sign() int {
	days, clock := v.Length()
	return cmp.Or(cmp.Compare(days, 0), cmp.Compare(clock, 0))
}

func infiniteInterval(sign int) Interval {
	switch {
	case sign == 0:
		panic(OutOfRange("interval"))
	case sign < 0:
		return IntervalNegInf
	}
	return IntervalInf
}

// Neg returns -v.
func (v Interval) Neg() Interval {
	switch {
	case v.IsInf():
		return infiniteInterval(-v.Sign())
	case v.Micros == math.MinInt64:
		panic(OutOfRange("interval"))
	}
	return NewInterval(-int64(v.Months), -int64(v.Days), -v.Micros)
}

func add(a, b int64) (sum int64, ok bool) {
	sum = a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// Add returns v + w.
func (v Interval) Add(w Interval) Interval {
	micros, ok := add(v.Micros, w.Micros)
	switch {
	case v.IsInf() && w.IsInf():
		return infiniteInterval(v.Sign() + w.Sign())
	case v.IsInf():
		return v
	case w.IsInf():
		return w
	case !ok:
		panic(OutOfRange("interval"))
	}
	return NewInterval(int64(v.Months)+int64(w.Months), int64(v.Days)+int64(w.Days), micros)
}

// Scale applies a multiplication or division to each field, and carries the
// fractions of months and days downward.
func (v Interval) Scale(apply func(float64) float64) Interval {
	if factor := apply(1); math.IsNaN(factor) || v.IsInf() || math.IsInf(factor, 0) {
		if sign := factor * float64(v.Sign()); sign < 0 || sign > 0 {
			return infiniteInterval(int(math.Copysign(1, sign)))
		}
		panic(OutOfRange("interval"))
	}
	toMicro := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, monthFraction := math.Modf(apply(float64(v.Months)))
	days, dayFraction := math.Modf(apply(float64(v.Days)))
	carriedDays, carriedFraction := math.Modf(toMicro(monthFraction * 30))
	seconds := toMicro((dayFraction + carriedFraction) * 86400)
	wholeDays := math.Trunc(seconds / 86400)
	micros := math.RoundToEven(apply(float64(v.Micros)) + (seconds-wholeDays*86400)*Second)
	if max(math.Abs(months), math.Abs(days), math.Abs(micros)) >= math.MaxInt64 {
		panic(OutOfRange("interval"))
	}
	return NewInterval(int64(months), int64(days+carriedDays+wholeDays), int64(micros))
}

// borrow gives a pair of fields one sign, where one of high is worth unit of low.
func borrow(high, low, unit int64) (_, _ int64) {
	switch {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}

// JustifyHours turns each 24 hours into a day.
func (v Interval) JustifyHours() Interval {
	if v.IsInf() {
		return v
	}
	days, micros := borrow(int64(v.Days)+v.Micros/Day, v.Micros%Day, Day)
	return NewInterval(int64(v.Months), days, micros)
}

// JustifyDays turns each 30 days into a month.
func (v Interval) JustifyDays() Interval {
	if v.IsInf() {
		return v
	}
	months, days := borrow(int64(v.Months)+int64(v.Days/30), int64(v.Days%30), 30)
	return NewInterval(months, days, v.Micros)
}

// Justify does both, and gives all fields one sign.
func (v Interval) Justify() Interval {
	if v.IsInf() {
		return v
	}
	days, micros := v.Length()
	days, micros = borrow(days, micros, Day)
	return NewInterval(days/30, days%30, micros)
}

// AddTo returns ts + v. Months and days are added to the time on zone's clocks.
func (v Interval) AddTo(ts int64, zone *time.Location) int64 {
	checked := func(ts int64, ok bool) int64 {
		if !ok || !ValidTimestamp(ts) {
			panic(OutOfRange("timestamp"))
		}
		return ts
	}
	switch {
	case v.IsInf() && IsInf(ts) && ts != v.Micros:
		panic(OutOfRange("timestamp"))
	case v.IsInf():
		return v.Micros
	case IsInf(ts):
		return ts
	}
	if v.Months != 0 {
		date, clock := Split(ToLocal(ts, zone))
		year, month, day := Civil(date)
		months := int64(month-1) + int64(v.Months)
		years := FloorDiv(months, 12)
		year, month = year+int(years), int(months-12*years)+1
		ts = checked(FromLocal(Join(DateOf(year, month, min(day, DaysIn(year, month))), clock), zone), true)
	}
	if v.Days != 0 {
		date, clock := Split(ToLocal(ts, zone))
		ts = checked(FromLocal(Join(date+int64(v.Days), clock), zone), true)
	}
	return checked(add(ts, v.Micros))
}

// Between returns a - b in days and time.
func Between(a, b int64) Interval {
	if IsInf(a) || IsInf(b) {
		return infiniteInterval(cmp.Compare(a, b))
	}
	micros, ok := add(a, -b)
	if !ok {
		panic(OutOfRange("interval"))
	}
	return Interval{Micros: micros}.JustifyHours()
}

// Age returns a - b in years, months, days and time, field by field.
func Age(a, b int64) Interval {
	switch {
	case IsInf(a) || IsInf(b):
		return Between(a, b)
	case a < b:
		return Age(b, a).Neg()
	}
	dateA, clockA := Split(a)
	dateB, clockB := Split(b)
	yearA, monthA, dayA := Civil(dateA)
	yearB, monthB, dayB := Civil(dateB)
	months, days, micros := 12*(yearA-yearB)+monthA-monthB, dayA-dayB, clockA-clockB
	if micros < 0 {
		days, micros = days-1, micros+Day
	}
	for days < 0 {
		months, days = months-1, days+DaysIn(yearB, monthB)
	}
	return NewInterval(int64(months), int64(days), micros)
}
