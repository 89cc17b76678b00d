package types

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gpgo/gpgo/sql/pgerr"
)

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
		} else if strings.Contains(s, "0x") && !strings.Contains(s, "p") {
			s += "p0" // which Go requires and C does not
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
		return appendScientific(dst, f, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// appendScientific appends the fewest digits that read back as f, however the reader breaks ties. Go's
// shortest form may lie exactly halfway between two floats, as 1e+23 does.
func appendScientific(dst []byte, f float64, bits int) []byte {
	text := strconv.AppendFloat(dst, f, 'e', -1, bits)
	for decimals := max(bytes.IndexByte(bytes.TrimPrefix(text[len(dst):], []byte("-")), 'e')-2, 0); !isNearest(text[len(dst):], f, bits); {
		decimals++
		text = strconv.AppendFloat(dst, f, 'e', decimals, bits)
	}
	return text
}

// isNearest reports whether a short decimal is strictly nearer to f than to any other float.
func isNearest(text []byte, f float64, bits int) bool {
	mantissa := uint(53)
	if bits == 32 {
		mantissa = 24
	}
	// Outside these bounds, no number halfway between two floats has so few digits.
	if magnitude := math.Abs(f); magnitude < float64(uint64(1)<<mantissa) || magnitude > 1e41 {
		return true
	}
	exact, _, _ := big.ParseFloat(string(text), 10, 256, big.ToNearestEven)
	rounded, _ := new(big.Float).SetPrec(mantissa).Set(exact).Float64()
	return rounded == f && exact.MinPrec() != mantissa+1
}
