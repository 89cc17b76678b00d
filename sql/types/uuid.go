package types

import "encoding/hex"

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
