package types

import (
	"bytes"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func parseBytes(_, text []byte, _ *Format) (Value, error) { return Value{Bytes: text}, nil }

// encodeText and decodeText are the binary form of a type that is sent as its text.
func encodeText(dst []byte, v Value, f *Format) []byte { return f.AppendClientText(dst, v.Bytes) }

func decodeText(parse func(buf, text []byte, f *Format) (Value, error)) func(buf, binary []byte, f *Format) (Value, error) {
	return func(buf, binary []byte, f *Format) (Value, error) {
		text, err := f.ClientText(binary)
		if err != nil {
			return Null, err
		}
		return parse(buf, text, f)
	}
}

var textCodec = Codec{Parse: parseBytes, Print: appendBytes, Decode: decodeText(parseBytes), Encode: encodeText}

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
	// PostgreSQL shows as many bytes as the first one announces by its leading ones.
	size := bits.LeadingZeros8(^text[0])
	if size < 2 || size > utf8.UTFMax {
		size = 1
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": % #x`, text[:min(size, len(text))])
}

// MaxNameLen is the length in bytes at which names are cut.
const MaxNameLen = 63

// Clip cuts text to at most limit bytes, between characters.
func Clip[T string | []byte](text T, limit int) T {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

func parseName(_, text []byte, _ *Format) (Value, error) {
	return Value{Bytes: Clip(text, MaxNameLen)}, nil
}

var nameCodec = Codec{
	Parse: parseName, Print: appendBytes, Encode: encodeText,
	Decode: decodeText(func(_, text []byte, _ *Format) (Value, error) {
		if len(text) > MaxNameLen {
			return Null, pgerr.New(pgerr.NameTooLong, "identifier too long")
		}
		return Value{Bytes: text}, nil
	}),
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
