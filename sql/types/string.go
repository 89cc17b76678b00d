package types

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func parseBytes(_, text []byte, _ *Format) (Value, error) { return Value{Bytes: text}, nil }

var textCodec = Codec{
	Parse: parseBytes, Print: appendBytes, Encode: appendBytes,
	Decode: func(_, binary []byte, _ *Format) (Value, error) { return Value{Bytes: binary}, CheckUTF8(binary) },
}

// CheckUTF8 refuses bytes that text cannot hold.
func CheckUTF8(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	// PostgreSQL shows as many bytes as the first one announces.
	size := [16]int{12: 1, 13: 1, 14: 2, 15: 3}[text[0]>>4] + 1
	if text[0] >= 0xf8 {
		size = 1
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": % #x`, text[:min(size, len(text))])
}

// MaxNameLen is the most bytes in a value of type name.
const MaxNameLen = 63

func parseName(_, text []byte, _ *Format) (Value, error) {
	end := min(len(text), MaxNameLen)
	for end > 0 && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return Value{Bytes: text[:end]}, nil
}

var nameCodec = Codec{
	Parse: parseName, Print: appendBytes, Encode: appendBytes,
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		if len(binary) > MaxNameLen {
			return Null, pgerr.New(pgerr.NameTooLong, "identifier too long")
		}
		return Value{Bytes: binary}, CheckUTF8(binary)
	},
}

// TrimPadding removes the trailing spaces, which mean nothing in type character.
func TrimPadding(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	return text
}

func bpcharKey(dst, value []byte) []byte { return append(dst, TrimPadding(value)...) }

// RuneOffset returns where the character after the first n begins, or len(text).
func RuneOffset(text []byte, n int) int {
	for i, b := range text {
		if utf8.RuneStart(b) {
			if n--; n < 0 {
				return i
			}
		}
	}
	return len(text)
}

const maxLength = 10 << 20

func parseLength(typeName string, args []int32, most int32) (int32, error) {
	switch {
	case len(args) != 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "invalid type modifier")
	case args[0] < 1:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s must be at least 1", typeName)
	case args[0] > most:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "length for type %s cannot exceed %d", typeName, most)
	}
	return args[0], nil
}

func lengthModifier(name, sqlName string, padded bool) *Modifier {
	return &Modifier{
		Parse: func(args []int32) (int32, error) {
			length, err := parseLength(name, args, maxLength)
			return length + modHeader, err
		},
		Print: func(mod int32) string { return fmt.Sprintf("%s(%d)", sqlName, mod-modHeader) },
		Fit: func(buf []byte, v Value, mod int32, explicit bool) (Value, error) {
			length := int(mod - modHeader)
			if len(v.Bytes) > length {
				end := RuneOffset(v.Bytes, length)
				if !explicit && len(TrimPadding(v.Bytes)) > end {
					return Null, pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s(%d)", sqlName, length)
				}
				v.Bytes = v.Bytes[:end]
			}
			if !padded {
				return v, nil
			}
			buf = append(buf, v.Bytes...)
			for range length - utf8.RuneCount(buf) {
				buf = append(buf, ' ')
			}
			return Value{Bytes: buf}, nil
		},
	}
}

// octalEscape reads a backslash and three octal digits.
func octalEscape(text []byte) (_ byte, ok bool) {
	if len(text) < 4 || text[0] != '\\' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[1:4]), 8, 8)
	return byte(n), err == nil
}

var charCodec = Codec{
	Parse: func(_, text []byte, _ *Format) (Value, error) {
		b, ok := octalEscape(text)
		if len(text) > 0 && (!ok || len(text) > 4) {
			b = text[0]
		}
		return IntValue(int64(b)), nil
	},
	Print: func(dst []byte, v Value, _ *Format) []byte {
		switch {
		case v.Word == 0:
			return dst
		case v.Word >= utf8.RuneSelf:
			return fmt.Appendf(dst, `\%03o`, v.Word)
		}
		return append(dst, byte(v.Word))
	},
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		v, err := decodeWord(binary, 1)
		return IntValue(v.Word & 0xff), err
	},
	Encode: wordEncoder(1),
}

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

const uuidLen = 16

var uuidCodec = Codec{
	Parse: func(buf, text []byte, _ *Format) (_ Value, err error) {
		rest := text
		if len(rest) > 2 && rest[0] == '{' && rest[len(rest)-1] == '}' {
			rest = rest[1 : len(rest)-1]
		}
		for err == nil && len(rest) >= 4 && len(buf) < uuidLen {
			buf, err = hex.AppendDecode(buf, rest[:4])
			if rest = rest[4:]; len(rest) > 1 && rest[0] == '-' {
				rest = rest[1:]
			}
		}
		if err != nil || len(rest) > 0 || len(buf) != uuidLen {
			return Null, invalidSyntax("uuid", text)
		}
		return Value{Bytes: buf}, nil
	},
	Print: func(dst []byte, v Value, _ *Format) []byte {
		dst = hex.AppendEncode(dst, v.Bytes[:4])
		for _, group := range [...][]byte{v.Bytes[4:6], v.Bytes[6:8], v.Bytes[8:10], v.Bytes[10:]} {
			dst = hex.AppendEncode(append(dst, '-'), group)
		}
		return dst
	},
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		return Value{Bytes: binary}, checkLength(binary, uuidLen)
	},
	Encode: appendBytes,
}
