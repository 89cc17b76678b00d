package types

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

var jsonCodec = Codec{
	Parse: func(_, text []byte, _ *Format) (Value, error) { return Value{Bytes: text}, jsondoc.Check(text) },
	Decode: func(_, binary []byte, _ *Format) (Value, error) {
		if err := CheckUTF8(binary); err != nil {
			return Null, err
		}
		return Value{Bytes: binary}, jsondoc.Check(binary)
	},
	Print: appendBytes, Encode: appendBytes,
}

// jsonbVersion starts jsonb's binary form, which is otherwise its text.
const jsonbVersion = 1

var jsonbCodec = Codec{
	Parse: parseJSONB,
	Decode: func(buf, binary []byte, f *Format) (Value, error) {
		if len(binary) == 0 || binary[0] != jsonbVersion {
			return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonb version number")
		}
		if err := CheckUTF8(binary[1:]); err != nil {
			return Null, err
		}
		return parseJSONB(buf, binary[1:], f)
	},
	Print:  appendBytes,
	Encode: func(dst []byte, v Value, _ *Format) []byte { return append(append(dst, jsonbVersion), v.Bytes...) },
}

func parseJSONB(buf, text []byte, _ *Format) (_ Value, err error) {
	if err := jsondoc.Check(text); err != nil {
		return Null, err
	}
	defer pgerr.Catch(&err)
	return Value{Bytes: jsondoc.Of(text).AppendCanonical(buf)}, nil
}

func jsonbKey(dst, value []byte) []byte { return jsondoc.Of(value).AppendKey(dst) }
