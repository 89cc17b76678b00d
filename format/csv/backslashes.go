package csv

import (
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// escapedField reads up to the end of a field, which may have backslash escapes.
func (s *Splitter) escapedField() (int64, error) {
	start := s.At
	from := s.At
	out := len(s.Data)
	if !s.skipOrdinary('\\') {
		return vector.Ref(from, s.At-from), nil
	}
	for escaped := true; escaped; escaped = s.skipOrdinary('\\') {
		s.Data = append(s.Data, s.Data[from:s.At]...)
		s.At++
		if s.At < s.End {
			if s.Data[s.At] == '.' {
				return 0, badFormat("end-of-copy marker is not alone on its line")
			}
			b, length := unescape(s.Data[s.At:s.End])
			s.Data = append(s.Data, b)
			s.At += length
		}
		from = s.At
	}
	s.Data = append(s.Data, s.Data[from:s.At]...)
	if string(s.Data[start:s.At]) == s.Null {
		return 0, nil
	}
	return vector.Ref(out, len(s.Data)-out), types.CheckUTF8(s.Data[out:])
}

// The letters of backslash escapes, and the bytes that they stand for.
const EscapeLetters, EscapedBytes = "bfnrtv", "\b\f\n\r\t\v"

// unescape reads what follows a backslash.
func unescape(text []byte) (b byte, length int) {
	base, first := 8, 0
	if text[0] == 'x' {
		base, first = 16, 1
	}
	for length = first; length < min(3, len(text)); length++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], byte(unicode.ToLower(rune(text[length]))))
		if digit < 0 {
			break
		}
		b = b*byte(base) + byte(digit)
	}
	if length > first {
		return b, length
	}
	if i := strings.IndexByte(EscapeLetters, text[0]); i >= 0 {
		return EscapedBytes[i], 1
	}
	return text[0], 1
}
