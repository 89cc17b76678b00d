package types

import (
	"fmt"
	"regexp"
	"strconv"
)

var tidSyntax = regexp.MustCompile(`^\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)`)

// A tid is a row's id, shown as PostgreSQL's block and offset.
var tidCodec = Codec{
	Parse: func(_, text []byte, _ *Format) (Value, error) {
		if m := tidSyntax.FindSubmatch(text); m != nil {
			block, blockErr := strconv.ParseUint(string(m[1]), 10, 32)
			offset, offsetErr := strconv.ParseUint(string(m[2]), 10, 16)
			if blockErr == nil && offsetErr == nil {
				return IntValue(int64(block<<16 | offset)), nil
			}
		}
		return Null, invalidSyntax("tid", text)
	},
	Print: func(dst []byte, v Value, _ *Format) []byte {
		return fmt.Appendf(dst, "(%d,%d)", v.Word>>16, v.Word&0xffff)
	},
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		v, err := decodeWord(binary, 6)
		return IntValue(v.Word & (1<<48 - 1)), err
	},
	Encode: wordEncoder(6),
}
