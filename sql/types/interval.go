package types

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

var intervalCodec = Codec{
	Parse: func(buf, text []byte, f *Format) (Value, error) {
		v, err := datetime.ParseInterval(string(text), datetime.AllFields, f.IntervalStyle)
		return Value{Bytes: v.Append(buf)}, err
	},
	Print: func(dst []byte, v Value, f *Format) []byte {
		return datetime.DecodeInterval(v.Bytes).AppendText(dst, f.IntervalStyle)
	},
	Decode: func(_, binary []byte, _ *Format) (Value, error) { return Value{Bytes: binary}, checkLength(binary, 16) },
	Encode: appendBytes,
}

func intervalKey(dst, value []byte) []byte {
	days, clock := datetime.DecodeInterval(value).Length()
	return appendWordKeys(dst, days, clock)
}

var intervalFieldNames = func() map[datetime.Fields]string {
	const y, mo, d = datetime.FieldYear, datetime.FieldMonth, datetime.FieldDay
	const h, m, s = datetime.FieldHour, datetime.FieldMinute, datetime.FieldSecond
	return map[datetime.Fields]string{
		datetime.AllFields: "", y: " year", mo: " month", d: " day", h: " hour", m: " minute", s: " second",
		y | mo: " year to month", d | h: " day to hour", d | h | m: " day to minute", d | h | m | s: " day to second",
		h | m: " hour to minute", h | m | s: " hour to second", m | s: " minute to second",
	}
}()

// An interval's modifier has its fields above its precision, which may be allDigits.
const allDigits = 0xffff

var intervalModifier = &Modifier{
	Parse: func(args []int32) (int32, error) {
		if len(args) == 1 || len(args) == 2 && args[1] >= 0 {
			switch _, ok := intervalFieldNames[datetime.Fields(args[0])]; {
			case !ok:
			case len(args) == 2:
				return args[0]<<16 | min(args[1], maxSecondDigits), nil
			case datetime.Fields(args[0]) == datetime.AllFields:
				return NoMod, nil
			default:
				return args[0]<<16 | allDigits, nil
			}
		}
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid INTERVAL type modifier")
	},
	Print: func(mod int32) string {
		name := "interval" + intervalFieldNames[datetime.Fields(mod>>16)]
		if digits := mod & allDigits; digits != allDigits {
			return fmt.Sprintf("%s(%d)", name, digits)
		}
		return name
	},
	Fit: func(buf []byte, v Value, mod int32, _ bool) (_ Value, err error) {
		defer pgerr.Catch(&err)
		return Value{Bytes: datetime.DecodeInterval(v.Bytes).Fit(datetime.Fields(mod>>16), int(mod&allDigits)).Append(buf)}, nil
	},
}
