package types

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// blanks is what input may be padded with.
const blanks = " \t\n\r\v\f"

// Input parses text as a value for a column of type t, modifier included. The
// result may alias text or buf, as Parse's does.
func (t T) Input(buf, text []byte, f *Format) (Value, error) {
	t = t.Underlying()
	if t.Mod == NoMod || t.Modifier == nil {
		return t.Parse(buf, text, f)
	}
	if t.Rep == RepDecimal {
		precision, scale, _ := t.Precision()
		coef, written, ok := decimal.ParseScaled(text)
		if ok && written == scale && max(coef, -coef) < decimal.Pow10[min(precision, decimal.MaxWordDigits)] {
			return Value{Bytes: decimal.AppendScaled(buf, coef, scale)}, nil
		}
	}
	if t.Category == CategoryTimespan { // an interval's fields decide what its bare numbers count
		v, err := datetime.ParseInterval(string(text), datetime.Fields(t.Mod>>16), f.IntervalStyle)
		if err != nil {
			return Null, err
		}
		return t.Modifier.Fit(buf, Value{Bytes: v.Append(buf)}, t.Mod, false)
	}
	v, err := t.Parse(buf, text, f)
	if err != nil {
		return Null, err
	}
	return t.Modifier.Fit(buf, v, t.Mod, false)
}

func invalidSyntax(typeName string, text []byte) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, text)
}

func checkLength(binary []byte, want int) error {
	switch {
	case len(binary) < want:
		return pgerr.New(pgerr.ProtocolViolation, "insufficient data left in message")
	case len(binary) > want:
		return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return nil
}

// decodeWord reads a signed big-endian integer of the given size.
func decodeWord(binary []byte, size int) (Value, error) {
	if err := checkLength(binary, size); err != nil {
		return Null, err
	}
	word := int64(int8(binary[0]))
	for _, b := range binary[1:] {
		word = word<<8 | int64(b)
	}
	return IntValue(word), nil
}

func wordEncoder(size int) func([]byte, Value, *Format) []byte {
	return func(dst []byte, v Value, _ *Format) []byte {
		for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
			dst = append(dst, byte(v.Word>>shift))
		}
		return dst
	}
}

func appendBytes(dst []byte, v Value, _ *Format) []byte { return append(dst, v.Bytes...) }

func appendNothing(dst []byte, _ Value, _ *Format) []byte { return dst }

func acceptAnything(_, _ []byte, _ *Format) (Value, error) { return Value{}, nil }

var voidCodec = Codec{Parse: acceptAnything, Print: appendNothing, Decode: acceptAnything, Encode: appendNothing}

// placeholderCodec is for a pseudo-type whose only value is NULL.
func placeholderCodec(name string) Codec {
	refuse := func(_, _ []byte, _ *Format) (Value, error) {
		return Null, pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", name)
	}
	return Codec{Parse: refuse, Print: appendNothing, Decode: refuse, Encode: appendNothing}
}
