package types

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func arrayCodec(elem *Def) Codec {
	return Codec{
		Parse: func(buf, text []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			p := arrayParser{elem: T{elem, NoMod}, format: f, text: text, rest: text}
			return Value{Bytes: AppendArray(buf, elem, p.array())}, nil
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			return printArray(dst, DecodeArray(v.Bytes, elem), elem, f)
		},
		Decode: func(buf, wire []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: AppendArray(buf, elem, readArray(wire, elem, f))}, nil
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			a := DecodeArray(v.Bytes, elem)
			hasNull := BoolValue(slices.ContainsFunc(a.Elems, func(v Value) bool { return v.Null }))
			dst = appendInt32s(dst, len(a.Dims), int(hasNull.Word), int(elem.OID))
			for _, d := range a.Dims {
				dst = appendInt32s(dst, d.Len, d.Lower)
			}
			for _, e := range a.Elems {
				dst = appendSized(dst, elem, e, f)
			}
			return dst
		},
	}
}

// vectorOf defines an array type that starts at 0 and is written with spaces.
func vectorOf(name string, elem T) Def {
	def := *elem.Array
	def.Name, def.SQLName = name, name
	def.Parse = func(_, text []byte, f *Format) (Value, error) {
		var words []int64
		for field := range bytes.FieldsSeq(text) {
			v, err := elem.Parse(nil, field, f)
			if err != nil {
				return Null, err
			}
			words = append(words, v.Word)
		}
		return VectorValue(words...), nil
	}
	def.Print = func(dst []byte, v Value, f *Format) []byte {
		for i, e := range DecodeArray(v.Bytes, elem.Def).Elems {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = elem.Print(dst, e, f)
		}
		return dst
	}
	return def
}

func printArray(dst []byte, a Array, elem *Def, f *Format) []byte {
	if len(a.Elems) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(a.Dims, func(d Dim) bool { return d.Lower != 1 }) {
		dst = append(AppendBounds(dst, a.Dims), '=')
	}
	var text []byte
	delimiter := string(rune(elem.Delimiter))
	special := `{}"\` + blanks + delimiter
	return a.AppendNested(dst, "{", delimiter, "}", func(dst []byte, v Value) []byte {
		if v.Null {
			return append(dst, "NULL"...)
		}
		text = elem.Print(text[:0], v, f)
		if len(text) > 0 && !bytes.ContainsAny(text, special) && !bytes.EqualFold(text, []byte("null")) {
			return append(dst, text...)
		}
		return appendQuoted(dst, text, func(byte) byte { return '\\' })
	})
}

// appendQuoted appends text in double quotes, with an escape before each quote and backslash.
func appendQuoted(dst, text []byte, escape func(byte) byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, escape(c))
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// AppendBounds appends dimensions in the form [1:2][0:3].
func AppendBounds(dst []byte, dims []Dim) []byte {
	for _, d := range dims {
		dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Lower+d.Len-1)
	}
	return dst
}

// AppendNested appends the elements as nested lists, with the given punctuation.
func (a Array) AppendNested(dst []byte, opening, comma, closing string, element func([]byte, Value) []byte) []byte {
	dst = append(dst, opening...)
	for i := 0; len(a.Dims) > 0 && i < a.Dims[0].Len; i++ {
		if i > 0 {
			dst = append(dst, comma...)
		}
		if len(a.Dims) == 1 {
			dst = element(dst, a.Elems[i])
		} else {
			dst = a.Sub(i).AppendNested(dst, opening, comma, closing, element)
		}
	}
	return append(dst, closing...)
}

// Sub returns the i-th subarray, counting from zero, of an array of several dimensions.
func (a Array) Sub(i int) Array {
	size := len(a.Elems) / a.Dims[0].Len
	return Array{a.Dims[1:], a.Elems[i*size : (i+1)*size]}
}

func readArray(r wireReader, elem *Def, f *Format) (a Array) {
	dims, flags := r.int32(), r.int32()
	if dims < 0 || flags&^1 != 0 {
		panic(pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array header"))
	}
	r.expectType(elem)
	for range dims {
		a.Dims = append(a.Dims, Dim{r.int32(), r.int32()})
	}
	pgerr.Must(Null, CheckDims(a.Dims))
	for range Cardinality(a.Dims) {
		a.Elems = append(a.Elems, r.sized(elem, f))
	}
	pgerr.Must(Null, checkLength(r, 0))
	return a
}
