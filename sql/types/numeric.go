package types

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

var numericCodec = Codec{
	Parse: func(buf, text []byte, _ *Format) (Value, error) {
		if coef, scale, ok := decimal.ParseScaled(text); ok {
			return Value{Bytes: decimal.AppendScaled(buf, coef, scale)}, nil
		}
		n, err := decimal.Parse(text)
		return Value{Bytes: n.Append(buf)}, err
	},
	Print: func(dst []byte, v Value, _ *Format) []byte { return decimal.Decode(v.Bytes).AppendText(dst) },
	Decode: func(buf, binary []byte, _ *Format) (Value, error) {
		n, err := decimal.ParseWire(binary)
		return Value{Bytes: n.Append(buf)}, err
	},
	Encode: func(dst []byte, v Value, _ *Format) []byte { return decimal.Decode(v.Bytes).AppendWire(dst) },
}

func numericKey(dst, value []byte) []byte { return decimal.Decode(value).AppendKey(dst) }

// NumericValue returns a value of type numeric.
func NumericValue(n decimal.Number) Value { return Value{Bytes: n.Append(nil)} }

// modHeader is added to the modifiers of numeric and the strings.
const modHeader = 4

func numericMod(mod int32) (precision, scale int) {
	m := int(mod) - modHeader
	return m >> 16, ((m & 0x7ff) ^ 1024) - 1024
}

var numericModifier = &Modifier{
	Parse: func(args []int32) (int32, error) {
		const limit = 1000
		if len(args) == 1 {
			args = []int32{args[0], 0}
		}
		switch {
		case len(args) != 2:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid NUMERIC type modifier")
		case args[0] < 1 || args[0] > limit:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", args[0], limit)
		case args[1] < -limit || args[1] > limit:
			return 0, pgerr.New(pgerr.InvalidParameterValue, "NUMERIC scale %d must be between %d and %d", args[1], -limit, limit)
		}
		return (args[0]<<16 | args[1]&0x7ff) + modHeader, nil
	},
	Print: func(mod int32) string {
		precision, scale := numericMod(mod)
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	},
	Fit: func(buf []byte, v Value, mod int32, _ bool) (_ Value, err error) {
		defer pgerr.Catch(&err)
		n, err := decimal.Decode(v.Bytes).Fit(numericMod(mod))
		return Value{Bytes: n.Append(buf)}, err
	},
}
