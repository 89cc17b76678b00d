package types

import (
	"bytes"
	"testing"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var samples = []string{
	"", "t", "-12", "0x1F", "1.50", "1e10", "NaN", "-Infinity", "é", `\x00ff`, `\101`, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
	"2001-02-03", "Feb 3 2001 04:05:06.7 PM PST BC", "J2451187.5", "04:05-08:30", "2001-02-03 04:05 America/New_York", "1 year -2.5 days 3:04 ago", "P1Y2M3DT4H", "1-2 3 4:05",
	`{"a": [1, "\u00e9", null]}`, `strict $.a[1 to last] ? (@.b like_regex "^x" && !(@ > -$v)).size()`, `{1,NULL}`, `[0:1][1:1]={{"a b"},{c}}`, `(1.5,"x,y",)`, "1 2", "(3,4)", "xA5",
	"10.1/16", "::ffff:1.2.3.4", "08:00:2b:01:02:03", "($1,234.567)", "(1,2),(3,4)", "{(1,2),(3,4);(0,0),(1,1)}", "(1,5]", "{[1,2),empty,[2,)}",
	"a:1A,3 'b c'", "!a:*B <2> (b | c)", "english", `<?xml version="1.0"?><a xmlns:n="u" n:b="&lt;">c<![CDATA[d]]></a>`,
}

// fuzzedTypes are those that have values, with some derived ones.
func fuzzedTypes() (all []T) {
	for _, t := range Builtins() {
		if t.Class != ClassPseudo && (t.Elem == nil || t.Elem.Class != ClassPseudo) {
			all = append(all, t)
		}
	}
	row := NewComposite(20000, 20001, "row", []Field{{"a", Numeric}, {"b", Text}, {"c", Date}})
	return append(all, row, T{row.Array, NoMod}, NewEnum(20002, 20003, "enum", []Label{{1, "t"}, {2, "é"}}))
}

// checkValue holds that input fails with a SQLSTATE of its own, or gives a value
// that survives both formats.
func checkValue(t *testing.T, typ T, input []byte, v Value, err error) {
	if err != nil {
		if pgerr.From(err).Code == pgerr.InternalError {
			t.Errorf("%s %q: %v", typ, input, err)
		}
		return
	}
	f := DefaultFormat()
	text := typ.Print(nil, v, f)
	if typ.Key != nil {
		typ.Key(nil, v.Bytes)
	}
	decoded, err := typ.Decode(nil, typ.Encode(nil, v, f), f)
	if err != nil || !bytes.Equal(typ.Print(nil, decoded, f), text) {
		t.Errorf("%s %q does not survive the binary format: %v", typ, text, err)
	}
	if parsed, err := typ.Parse(nil, text, f); err == nil && !bytes.Equal(typ.Print(nil, parsed, f), text) {
		t.Errorf("%s %q reads back as %q", typ, text, typ.Print(nil, parsed, f))
	}
}

func FuzzText(f *testing.F) {
	for _, s := range samples {
		f.Add([]byte(s))
	}
	all := fuzzedTypes()
	f.Fuzz(func(t *testing.T, text []byte) {
		if CheckUTF8(text) != nil {
			return
		}
		for _, typ := range all {
			v, err := typ.Parse(nil, text, DefaultFormat())
			checkValue(t, typ, text, v, err)
		}
	})
}

func FuzzBinary(f *testing.F) {
	all := fuzzedTypes()
	for i, typ := range all {
		for _, s := range samples {
			if v, err := typ.Parse(nil, []byte(s), DefaultFormat()); err == nil {
				f.Add(uint8(i), typ.Encode(nil, v, DefaultFormat()))
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, binary []byte) {
		typ := all[int(which)%len(all)]
		v, err := typ.Decode(nil, binary, DefaultFormat())
		checkValue(t, typ, binary, v, err)
	})
}
