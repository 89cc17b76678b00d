package types

import (
	"bytes"
	"math"
	"slices"
)

func oidCodec(name string) Codec {
	return Codec{
		Parse: func(_, text []byte, _ *Format) (Value, error) {
			v, err := parseInt(text, name, math.MinInt32, math.MaxUint32)
			return IntValue(int64(uint32(v.Word))), err
		},
		Print: printInt,
		Decode: func(_, binary []byte, _ *Format) (Value, error) {
			v, err := decodeWord(binary, 4)
			return IntValue(int64(uint32(v.Word))), err
		},
		Encode: wordEncoder(4),
	}
}

const regoperOID, regoperatorOID OID = 2203, 2204

func objectNameCodec(kind OID) Codec {
	codec := oidCodec("oid")
	parseNumber := codec.Parse
	codec.Parse = func(buf, text []byte, f *Format) (Value, error) {
		switch {
		case string(text) == "-" && kind != regoperOID:
			return IntValue(0), nil
		case f.Objects == nil || len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0:
			return parseNumber(buf, text, f)
		}
		oid, err := f.Objects.LookupObject(kind, string(text))
		return IntValue(int64(oid)), err
	}
	codec.Print = func(dst []byte, v Value, f *Format) []byte {
		if v.Word == 0 && kind != regoperOID && kind != regoperatorOID { // for which - is a name
			return append(dst, '-')
		}
		if f.Objects != nil {
			if name, ok := f.Objects.ObjectName(kind, OID(v.Word)); ok {
				return append(dst, name...)
			}
		}
		return printInt(dst, v, f)
	}
	return codec
}

// ObjectNameTypes are the aliases of oid that print as names.
var ObjectNameTypes = []T{Regproc, Regprocedure, Regoper, Regoperator, Regclass, Regtype, Regnamespace, Regrole, Regcollation, Regconfig, Regdictionary}

// IsObjectName reports whether t is regclass or one of its kin.
func (t T) IsObjectName() bool { return slices.ContainsFunc(ObjectNameTypes, t.Is) }
