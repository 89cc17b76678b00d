package builtin

import (
	"bytes"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	register("Arrays",
		fn("array_to_string", "Joins the elements' text. NULLs are left out, unless a text for them is given.", "array_to_string(ARRAY[1, NULL, 3], ',', '*')", "1,*,3",
			kernel.F3("anyarray, text -> text", arrayToString, stable), kernel.F3("anyarray, text, text -> text", arrayToString, calledOnNull, stable)),
		fn("string_to_array", "Splits text at a delimiter, or into characters if that is NULL.", "string_to_array('a,*,c', ',', '*')", "{a,NULL,c}",
			kernel.F1("text, text -> text[]", splitToArray, calledOnNull), kernel.F1("text, text, text -> text[]", splitToArray, calledOnNull)),
		fn("string_to_table", "string_to_array, as rows.", "string_to_table('a,b', ',')", "a; b",
			kernel.F1("text, text -> text", splitToSet, calledOnNull), kernel.F1("text, text, text -> text", splitToSet, calledOnNull)),
	)
}

func arrayToString(r *row, dst buf, a array) kernel.Maybe[buf] {
	var separator []byte
	start := len(dst)
	for _, v := range a.Elems {
		checkGrowth(r, len(dst)-start)
		switch {
		case !v.Null:
			dst = r.Args[0].Elem.Print(append(dst, separator...), v, r.Format())
		case len(r.Args) > 2 && !r.IsNull(2):
			dst = append(append(dst, separator...), r.Bytes(2)...)
		default:
			continue
		}
		separator = r.Value(1).Bytes
	}
	return kernel.If(dst, !r.IsNull(0) && !r.IsNull(1))
}

func splitString(r *row) (fields []value) {
	s, delimiter := r.Value(0).Bytes, r.Value(1)
	field := func(part []byte) value {
		return value{Bytes: part, Null: len(r.Args) > 2 && !r.IsNull(2) && bytes.Equal(part, r.Bytes(2))}
	}
	if len(s) == 0 {
		return nil
	} else if !delimiter.Null && len(delimiter.Bytes) == 0 {
		return []value{field(s)}
	}
	fields = r.Arrays().Elems(bytes.Count(s, delimiter.Bytes) + 1)
	for len(delimiter.Bytes) == 0 && len(s) > 0 {
		_, size := utf8.DecodeRune(s)
		fields = append(fields, field(s[:size]))
		s = s[size:]
	}
	for more := len(s) > 0; more; {
		var part []byte
		part, s, more = bytes.Cut(s, delimiter.Bytes)
		fields = append(fields, field(part))
	}
	return fields
}

func splitToArray(r *row) kernel.Maybe[array] {
	return kernel.If(r.Arrays().List(splitString(r)), !r.IsNull(0))
}

func splitToSet(r *row) kernel.Set { return kernel.SetOf(splitString(r)) }
