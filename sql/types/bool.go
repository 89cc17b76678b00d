package types

import (
	"bytes"
	"strings"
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
