package types

import (
	"encoding/binary"
	"fmt"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// rangeDecoder reads a word that must pass a test.
func rangeDecoder(size int, name string, valid func(int64) bool) func(_, _ []byte, _ *Format) (Value, error) {
	return func(_, binary []byte, _ *Format) (Value, error) {
		v, err := decodeWord(binary, size)
		if err == nil && !valid(v.Word) {
			return Null, datetime.OutOfRange(name)
		}
		return v, err
	}
}

var dateCodec = Codec{
	Parse: func(_, text []byte, f *Format) (Value, error) {
		date, err := datetime.ParseDate(text, f.Clock())
		return IntValue(date), err
	},
	Print:  func(dst []byte, v Value, f *Format) []byte { return datetime.AppendDate(dst, v.Word, f.DateStyle) },
	Decode: rangeDecoder(4, "date", func(date int64) bool { return datetime.ValidDate(date) || datetime.IsInfDate(date) }),
	Encode: wordEncoder(4),
}

func timestampCodec(zoned bool) Codec {
	return Codec{
		Parse: func(_, text []byte, f *Format) (Value, error) {
			ts, err := datetime.ParseTimestamp(text, zoned, f.Clock())
			return IntValue(ts), err
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			if zoned {
				return datetime.AppendTimestamp(dst, v.Word, f.TimeZone, f.DateStyle)
			}
			return datetime.AppendTimestamp(dst, v.Word, nil, f.DateStyle)
		},
		Decode: rangeDecoder(8, "timestamp", func(ts int64) bool { return datetime.ValidTimestamp(ts) || datetime.IsInf(ts) }),
		Encode: wordEncoder(8),
	}
}

func validClock(clock int64) bool { return clock >= 0 && clock <= datetime.Day }

var timeCodec = Codec{
	Parse: func(_, text []byte, f *Format) (Value, error) {
		t, err := datetime.ParseTime(text, "time", f.Clock())
		return IntValue(t.Clock), err
	},
	Print:  func(dst []byte, v Value, _ *Format) []byte { return datetime.AppendTime(dst, v.Word) },
	Decode: rangeDecoder(8, "time", validClock),
	Encode: wordEncoder(8),
}

var timetzCodec = Codec{
	Parse: func(buf, text []byte, f *Format) (Value, error) {
		t, err := datetime.ParseTime(text, "time with time zone", f.Clock())
		return Value{Bytes: t.Append(buf)}, err
	},
	Print: func(dst []byte, v Value, _ *Format) []byte {
		t := datetime.DecodeZonedTime(v.Bytes)
		return datetime.AppendOffset(datetime.AppendTime(dst, t.Clock), t.Offset)
	},
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		if err := checkLength(binary, 12); err != nil {
			return Null, err
		}
		if t := datetime.DecodeZonedTime(binary); !validClock(t.Clock) || max(t.Offset, -t.Offset) >= 16*3600 {
			return Null, datetime.OutOfRange("time")
		}
		return Value{Bytes: binary}, nil
	},
	Encode: appendBytes,
}

func appendWordKeys(dst []byte, first, second int64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(first)^1<<63), uint64(second)^1<<63)
}

func timetzKey(dst, value []byte) []byte {
	t := datetime.DecodeZonedTime(value)
	return appendWordKeys(dst, t.UTC(), int64(-t.Offset))
}

const maxSecondDigits = 6

// precisionModifier is for the times and timestamps, which are "with" or "without" time zone.
func precisionModifier(name, with string) *Modifier {
	return &Modifier{
		Parse: func(args []int32) (int32, error) {
			if len(args) != 1 || args[0] < 0 {
				return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
			}
			return min(args[0], maxSecondDigits), nil
		},
		Print: func(mod int32) string { return fmt.Sprintf("%s(%d) %s time zone", name, mod, with) },
		Fit: func(buf []byte, v Value, mod int32, _ bool) (Value, error) {
			switch {
			case name == "time" && with == "with":
				t := datetime.DecodeZonedTime(v.Bytes)
				t.Clock = datetime.Round(t.Clock, int(mod))
				v.Bytes = t.Append(buf)
			case !datetime.IsInf(v.Word):
				v.Word = datetime.Round(v.Word, int(mod))
			}
			return v, nil
		},
	}
}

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
