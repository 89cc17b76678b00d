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

// precisionModifier is for the times and timestamps. Spelling has %d for the precision.
func precisionModifier(spelling string, round func(buf []byte, v Value, digits int) Value) *Modifier {
	return &Modifier{
		Parse: func(args []int32) (int32, error) {
			if len(args) != 1 || args[0] < 0 {
				return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
			}
			return min(args[0], maxSecondDigits), nil
		},
		Print: func(mod int32) string { return fmt.Sprintf(spelling, mod) },
		Fit:   func(buf []byte, v Value, mod int32, _ bool) (Value, error) { return round(buf, v, int(mod)), nil },
	}
}

func roundMicros(_ []byte, v Value, digits int) Value {
	if datetime.IsInf(v.Word) {
		return v
	}
	return IntValue(datetime.Round(v.Word, digits))
}

func roundZonedTime(buf []byte, v Value, digits int) Value {
	t := datetime.DecodeZonedTime(v.Bytes)
	t.Clock = datetime.Round(t.Clock, digits)
	return Value{Bytes: t.Append(buf)}
}
