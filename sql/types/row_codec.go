package types

import (
	"bytes"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func rowCodec(fields []Field) Codec {
	return Codec{
		Parse: func(buf, text []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: AppendRow(buf, fields, parseRow(text, fields, f))}, nil
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			dst = append(dst, '(')
			var text []byte
			for i, member := range DecodeRow(v.Bytes, fields) {
				if i > 0 {
					dst = append(dst, ',')
				}
				if member.Null {
					continue
				}
				if text = fields[i].Type.Print(text[:0], member, f); len(text) == 0 || bytes.ContainsAny(text, `(),"\`+blanks) {
					dst = appendQuoted(dst, text, func(c byte) byte { return c })
				} else {
					dst = append(dst, text...)
				}
			}
			return append(dst, ')')
		},
		Decode: func(buf, wire []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			r := wireReader(wire)
			if count := r.int32(); count != len(fields) {
				return Null, pgerr.New(pgerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(fields))
			}
			for _, field := range fields {
				r.expectType(field.Type.Def)
				v := r.sized(field.Type.Def, f)
				if t := field.Type.Underlying(); !v.Null && t.Mod != NoMod {
					v = pgerr.Must(t.Modifier.Fit(nil, v, t.Mod, false))
				}
				buf = AppendMember(buf, field.Type.Def, v)
			}
			return Value{Bytes: buf}, checkLength(r, 0)
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			dst = appendInt32s(dst, len(fields))
			for i, member := range DecodeRow(v.Bytes, fields) {
				dst = appendSized(appendInt32s(dst, int(fields[i].Type.OID)), fields[i].Type.Def, member, f)
			}
			return dst
		},
	}
}

// parseRow reads a row's text, and panics with a *pgerr.Error if it is malformed.
func parseRow(text []byte, fields []Field, f *Format) []Value {
	rest := bytes.TrimLeft(text, blanks)
	fail := func(detail string) {
		panic(pgerr.New(pgerr.InvalidTextRepresentation, `malformed record literal: "%s"`, text).Detail("%s", detail))
	}
	expect := func(c byte, detail string) {
		if len(rest) == 0 || rest[0] != c {
			fail(detail)
		}
		rest = rest[1:]
	}
	expect('(', "Missing left parenthesis.")
	values := make([]Value, len(fields))
	for i, field := range fields {
		if i > 0 {
			expect(',', "Too few columns.")
		}
		member, size := cutMember(rest, ",)")
		switch rest = rest[size:]; {
		case len(rest) == 0:
			fail("Unexpected end of input.")
		case size == 0:
			values[i] = Null
		default:
			values[i] = pgerr.Must(field.Type.Input(nil, member, f))
		}
	}
	if expect(')', "Too many columns."); len(bytes.Trim(rest, blanks)) > 0 {
		fail("Junk after right parenthesis.")
	}
	return values
}

// cutMember unquotes the field or bound that text starts with, up to one of the given ends, and returns its length in text.
func cutMember(text []byte, ends string) (member []byte, size int) {
	for quoted := false; size < len(text); size++ {
		switch c := text[size]; {
		case !quoted && strings.IndexByte(ends, c) >= 0:
			return member, size
		case size+1 < len(text) && (c == '\\' || quoted && c == '"' && text[size+1] == '"'):
			size++
			member = append(member, text[size])
		case c == '"':
			quoted = !quoted
		default:
			member = append(member, c)
		}
	}
	return member, size
}
