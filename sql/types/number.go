package types

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

var boolCodec = Codec{
	Parse: func(_, text []byte, _ *Format) (Value, error) {
		word := strings.ToLower(string(bytes.Trim(text, blanks)))
		for i, spelling := range [...]string{"false", "true", "no", "yes", "off", "on", "0", "1"} {
			if word != "" && word != "o" && strings.HasPrefix(spelling, word) {
				return IntValue(int64(i % 2)), nil
			}
		}
		return Null, invalidSyntax("boolean", text)
	},
	Print: func(dst []byte, v Value, _ *Format) []byte { return append(dst, "ft"[v.Word&1]) },
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		v, err := decodeWord(binary, 1)
		return BoolValue(v.Word != 0), err
	},
	Encode: wordEncoder(1),
}

func intCodec(name string, size int) Codec {
	greatest := int64(1)<<(8*size-1) - 1
	return Codec{
		Parse: func(_, text []byte, _ *Format) (Value, error) {
			if n, ok := plainInt(text); ok && n <= greatest && n >= -greatest {
				return IntValue(n), nil
			}
			return parseInt(text, name, -greatest-1, greatest)
		},
		Print:  printInt,
		Decode: func(_, binary []byte, _ *Format) (Value, error) { return decodeWord(binary, size) },
		Encode: wordEncoder(size),
	}
}

func printInt(dst []byte, v Value, _ *Format) []byte { return strconv.AppendInt(dst, v.Word, 10) }

// plainInt is the quick way for a few digits with an optional minus.
func plainInt(text []byte) (n int64, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return sign * n, len(text) > 0 && len(text) <= decimal.MaxWordDigits
}

func parseInt(text []byte, name string, least, greatest int64) (Value, error) {
	s := strings.Trim(string(text), blanks)
	digits := strings.TrimLeft(s, "+-")
	if len(digits) > 1 && digits[0] == '0' && !strings.ContainsAny(digits[1:2], "xXoObB") {
		// Go's syntax is PostgreSQL's, except that a leading zero would mean octal.
		if s = s[:len(s)-len(digits)] + strings.ReplaceAll(digits, "_", ""); strings.HasSuffix(digits, "_") || strings.Contains(digits, "__") {
			return Null, invalidSyntax(name, text)
		}
		digits = ""
	}
	base := 0
	if digits == "" {
		base = 10
	}
	switch n, err := strconv.ParseInt(s, base, 64); {
	case errors.Is(err, strconv.ErrSyntax):
		return Null, invalidSyntax(name, text)
	case err != nil || n < least || n > greatest:
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, name)
	default:
		return IntValue(n), nil
	}
}

func oidCodec(name string) Codec {
	return Codec{
		Parse: func(_, text []byte, _ *Format) (Value, error) {
			v, err := parseInt(text, name, math.MinInt32, math.MaxUint32)
			return IntValue(int64(uint32(v.Word))), err
		},
		Print: printInt,
		Decode: func(_, binary []byte, _ *Format) (Value, error) {
			v, err := decodeWord(binary, 4)
			return IntValue(int64(uint32(v.Word))), err
		},
		Encode: wordEncoder(4),
	}
}

func objectNameCodec(kind OID) Codec {
	codec := oidCodec("oid")
	parseNumber := codec.Parse
	codec.Parse = func(buf, text []byte, f *Format) (Value, error) {
		switch {
		case string(text) == "-":
			return IntValue(0), nil
		case f.Objects == nil || len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0:
			return parseNumber(buf, text, f)
		}
		oid, err := f.Objects.LookupObject(kind, string(text))
		return IntValue(int64(oid)), err
	}
	codec.Print = func(dst []byte, v Value, f *Format) []byte {
		if v.Word == 0 {
			return append(dst, '-')
		}
		if f.Objects != nil {
			if name, ok := f.Objects.ObjectName(kind, OID(v.Word)); ok {
				return append(dst, name...)
			}
		}
		return printInt(dst, v, f)
	}
	return codec
}

func floatCodec(name string, bits int) Codec {
	encode := wordEncoder(bits / 8)
	return Codec{
		Parse: func(_, text []byte, _ *Format) (Value, error) { return parseFloat(text, name, bits) },
		Print: func(dst []byte, v Value, f *Format) []byte {
			return appendFloat(dst, v.Float(), bits, f.ExtraFloatDigits)
		},
		Decode: func(_, binary []byte, _ *Format) (Value, error) {
			v, err := decodeWord(binary, bits/8)
			if bits == 32 {
				v = FloatValue(float64(math.Float32frombits(uint32(v.Word))))
			}
			return v, err
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			if bits == 32 {
				v.Word = int64(math.Float32bits(float32(v.Float())))
			}
			return encode(dst, v, f)
		},
	}
}

func parseFloat(text []byte, name string, bits int) (Value, error) {
	s := unsafe.String(unsafe.SliceData(text), len(text))
	f, err := strconv.ParseFloat(s, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		if s = strings.ToLower(strings.Trim(s, blanks)); s == "-nan" || s == "+nan" {
			s = "nan"
		}
		f, err = strconv.ParseFloat(s, bits)
	}
	if errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(s, '_') >= 0 {
		return Null, invalidSyntax(name, text)
	}
	if err != nil || f == 0 && strings.ContainsAny(s[:strings.IndexAny(s+"e", "eEpP")], "123456789") {
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, bytes.Trim(text, blanks), name)
	}
	return FloatValue(f), nil
}

func appendFloat(dst []byte, f float64, bits, extraDigits int) []byte {
	digits, exponentFrom := 15, 1e15
	if bits == 32 {
		digits, exponentFrom = 6, 1e6
	}
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case extraDigits <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(digits+extraDigits, 1), 64)
	case magnitude >= exponentFrom || f != 0 && magnitude < 1e-4 && (bits == 64 || float32(magnitude) < 1e-4):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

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
