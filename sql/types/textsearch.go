package types

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// The types of text search, whose encodings package tsearch describes.
var (
	TSVector = define(3614, 3643, Def{
		Name: "tsvector", Category: CategoryUser, Len: -1, Rep: RepBytes,
		Codec: searchCodec(tsearch.ParseVector, tsearch.ReadVector, tsearch.DecodeVector),
		Key:   func(dst, value []byte) []byte { return tsearch.DecodeVector(value).AppendKey(dst) },
	})
	TSQuery = define(3615, 3645, Def{
		Name: "tsquery", Category: CategoryUser, Len: -1, Rep: RepBytes,
		Codec: searchCodec(func(text string) *tsearch.Query { return tsearch.ParseQuery(text, nil) }, tsearch.DecodeQuery, tsearch.DecodeQuery),
		Key:   func(dst, value []byte) []byte { return tsearch.DecodeQuery(value).AppendKey(dst) },
	})
	Regconfig     = define(3734, 3735, Def{Name: "regconfig", Category: CategoryNumeric, Len: 4, Codec: searchNameCodec(tsearch.Configurations)})
	Regdictionary = define(3769, 3770, Def{Name: "regdictionary", Category: CategoryNumeric, Len: 4, Codec: searchNameCodec(tsearch.Dictionaries)})
)

// searchValue is a decoded tsvector or tsquery.
type searchValue interface {
	Append(dst []byte) []byte
	AppendText(dst []byte) []byte
}

func searchCodec[V searchValue](parse func(string) V, read, decode func([]byte) V) Codec {
	return Codec{
		Parse: func(buf, text []byte, _ *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: parse(string(text)).Append(buf)}, nil
		},
		Print: func(dst []byte, v Value, _ *Format) []byte { return decode(v.Bytes).AppendText(dst) },
		Decode: func(buf, wire []byte, _ *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: read(wire).Append(buf)}, nil
		},
		Encode: appendBytes,
	}
}

// searchNameCodec needs no session, as all configurations and dictionaries are built in.
func searchNameCodec(names *tsearch.Names) Codec {
	codec := objectNameCodec(0)
	numbers := codec
	codec.Parse = func(buf, text []byte, _ *Format) (Value, error) {
		if v, err := numbers.Parse(buf, text, &Format{}); err == nil {
			return v, nil
		}
		oid, err := names.Lookup(string(text))
		return IntValue(oid), err
	}
	codec.Print = func(dst []byte, v Value, _ *Format) []byte {
		if name, ok := names.Name(v.Word); ok {
			return append(dst, name...)
		}
		return numbers.Print(dst, v, &Format{})
	}
	return codec
}
