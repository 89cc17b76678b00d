package datetime

// Fields is the set of fields that an interval type keeps, with PostgreSQL's bits.
type Fields int32

// The fields of an interval.
const (
	FieldMonth  Fields = 1 << 1
	FieldYear   Fields = 1 << 2
	FieldDay    Fields = 1 << 3
	FieldHour   Fields = 1 << 10
	FieldMinute Fields = 1 << 11
	FieldSecond Fields = 1 << 12
	AllFields   Fields = 0x7fff
)

// finest returns the unit of the last field.
func (f Fields) finest() Unit {
	switch {
	case f&FieldSecond != 0:
		return Seconds
	case f&FieldMinute != 0:
		return Minutes
	case f&FieldHour != 0:
		return Hours
	case f&FieldDay != 0:
		return Days
	case f&FieldMonth != 0:
		return Months
	}
	return Years
}

// Fit drops what is finer than the fields, and rounds the seconds to some digits.
func (v Interval) Fit(fields Fields, digits int) Interval {
	switch unit := fields.finest(); {
	case v.IsInf():
	case unit != Seconds:
		return v.Trunc(unit)
	case digits < 6:
		rounded := Round(v.Micros, digits)
		if v.Micros > 0 && rounded < 0 || v.Micros < 0 && rounded > 0 {
			panic(OutOfRange("interval"))
		}
		v.Micros = rounded
	}
	return v
}

// Trunc drops what is finer than a unit of length other than Weeks.
func (v Interval) Trunc(unit Unit) Interval {
	switch length := unit.Length(); {
	case v.IsInf():
	case length.Months != 0:
		return Interval{Months: v.Months - v.Months%length.Months}
	case length.Days != 0:
		v.Micros = 0
	default:
		v.Micros -= v.Micros % length.Micros
	}
	return v
}
