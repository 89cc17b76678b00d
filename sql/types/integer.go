package types

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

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

// plainInt is the quick way for digits with an optional minus.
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
	// One digit more than always fit can overflow only into the sign.
	return sign * n, len(text) > 0 && len(text) <= decimal.MaxWordDigits+1 && n >= 0
}

func parseInt(text []byte, name string, least, greatest int64) (Value, error) {
	s := strings.Trim(string(text), blanks)
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		// Go's syntax is PostgreSQL's, except that a leading zero would mean octal.
		n, err = strconv.ParseInt(leadingZeros.ReplaceAllString(s, "$1$2"), 0, 64)
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return Null, invalidSyntax(name, text)
	case err != nil || n < least || n > greatest:
		return Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, name)
	default:
		return IntValue(n), nil
	}
}

var leadingZeros = regexp.MustCompile(`^([+-]?)(?:0_?)+(\d[\d_]*)$`)
