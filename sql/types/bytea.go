package types

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var byteaCodec = Codec{
	Parse: func(buf, text []byte, _ *Format) (_ Value, err error) {
		if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
			buf, err = DecodeHex(buf, digits)
		} else {
			buf, err = DecodeEscapes(buf, text)
		}
		return Value{Bytes: buf}, err
	},
	Print: func(dst []byte, v Value, f *Format) []byte {
		if f.EscapeBytea {
			return AppendEscapes(dst, v.Bytes, func(b byte) bool { return b < ' ' || b > '~' })
		}
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes)
	},
	Decode: parseBytes, Encode: appendBytes,
}

// DecodeHex appends the bytes that pairs of hexadecimal digits stand for.
func DecodeHex(dst, text []byte) ([]byte, error) {
	for pairs := range bytes.FieldsSeq(text) {
		var err error
		if dst, err = hex.AppendDecode(dst, pairs); err == nil {
			continue
		}
		if bad := bytes.TrimLeft(pairs, "0123456789abcdefABCDEF"); len(bad) > 0 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%s"`, bad[:RuneOffset(bad, 1)])
		}
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// DecodeEscapes appends the bytes that bytea's escape format stands for.
func DecodeEscapes(dst, text []byte) ([]byte, error) {
	for len(text) > 0 {
		b, isOctal := octalEscape(text)
		switch {
		case isOctal:
			dst, text = append(dst, b), text[4:]
		case text[0] != '\\':
			dst, text = append(dst, text[0]), text[1:]
		case bytes.HasPrefix(text, []byte(`\\`)):
			dst, text = append(dst, '\\'), text[2:]
		default:
			return nil, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
	return dst, nil
}

// AppendEscapes appends bytes in bytea's escape format, with the chosen ones in octal.
func AppendEscapes(dst, data []byte, inOctal func(byte) bool) []byte {
	for _, b := range data {
		switch {
		case b == '\\':
			dst = append(dst, b, b)
		case inOctal(b):
			dst = fmt.Appendf(dst, `\%03o`, b)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

// octalEscape reads a backslash and three octal digits.
func octalEscape(text []byte) (_ byte, ok bool) {
	if len(text) < 4 || text[0] != '\\' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[1:4]), 8, 8)
	return byte(n), err == nil
}
