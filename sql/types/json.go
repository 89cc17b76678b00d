package types

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/types/jsonpath"
)

var jsonCodec = Codec{Parse: parseJSON, Print: appendBytes, Decode: decodeText(parseJSON), Encode: encodeText}

func parseJSON(_, text []byte, _ *Format) (Value, error) {
	return Value{Bytes: text}, jsondoc.Check(text)
}

// versionedText is the codec of a type whose binary form is a version and then its text.
func versionedText(parse func(buf, text []byte, f *Format) (Value, error)) Codec {
	const version = 1
	return Codec{
		Parse: parse,
		Decode: func(buf, binary []byte, f *Format) (Value, error) {
			if len(binary) == 0 || binary[0] != version {
				return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported version number in binary JSON")
			}
			return decodeText(parse)(buf, binary[1:], f)
		},
		Print:  appendBytes,
		Encode: func(dst []byte, v Value, f *Format) []byte { return encodeText(append(dst, version), v, f) },
	}
}

func parseJSONPath(buf, text []byte, _ *Format) (Value, error) {
	path, err := jsonpath.Parse(string(text))
	if err != nil {
		return Null, err
	}
	return Value{Bytes: append(buf, path.String()...)}, nil
}

func parseJSONB(buf, text []byte, _ *Format) (_ Value, err error) {
	if err := jsondoc.Check(text); err != nil {
		return Null, err
	}
	defer pgerr.Catch(&err)
	return Value{Bytes: jsondoc.Of(text).AppendCanonical(buf)}, nil
}

func jsonbKey(dst, value []byte) []byte { return jsondoc.Of(value).AppendKey(dst) }
