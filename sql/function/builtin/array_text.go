package builtin

import (
	"bytes"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("Arrays",
		fn("array_to_string", "Joins the elements' text. NULLs are left out, unless a text for them is given.", "array_to_string(ARRAY[1, NULL, 3], ',', '*')", "1,*,3",
			kernel.F3("anyarray, text -> text", arrayToString, stable), kernel.F3("anyarray, text, text -> text", arrayToString, calledOnNull, stable)),
		fn("string_to_array", "Splits text at a delimiter, or into characters if that is NULL.", "string_to_array('a,*,c', ',', '*')", "{a,NULL,c}",
			kernel.F2("text, text -> text[]", splitToArray, calledOnNull), kernel.F2("text, text, text -> text[]", splitToArray, calledOnNull)),
		fn("string_to_table", "string_to_array, as rows.", "string_to_table('a,b', ',')", "a; b",
			kernel.F1("text, text -> text", splitToSet, calledOnNull), kernel.F1("text, text, text -> text", splitToSet, calledOnNull)),
	)
}

func arrayToString(r *row, dst buf, a array) kernel.Maybe[buf] {
	if r.IsNull(0) || r.IsNull(1) {
		return kernel.Maybe[buf]{}
	}
	var separator []byte
	start, format := len(dst), r.Format()
	for i := range a.Elems {
		checkGrowth(r, len(dst)-start)
		switch {
		case !a.Elems[i].Null:
			dst = r.Args[0].Elem.Print(append(dst, separator...), a.Elems[i], format)
		case len(r.Args) > 2 && !r.IsNull(2):
			dst = append(append(dst, separator...), r.Bytes(2)...)
		default:
			continue
		}
		separator = r.Bytes(1)
	}
	return kernel.If(dst, true)
}

// splitToArray cuts text at a delimiter. An empty one does not cut, and a NULL one cuts after each character.
func splitToArray(r *row, dst buf) kernel.Maybe[buf] {
	if r.IsNull(0) {
		return kernel.Maybe[buf]{}
	}
	text := r.Bytes(0)
	var delimiter []byte
	count := 1
	switch {
	case len(text) == 0:
		return kernel.If[buf](types.AppendDims(dst), true)
	case r.IsNull(1):
		count = characterCount(text)
	case len(r.Bytes(1)) > 0:
		delimiter = r.Bytes(1)
		count += bytes.Count(text, delimiter)
	}
	dst = types.AppendDims(dst, types.Dim{Len: count, Lower: 1})
	for range count - 1 {
		var length int
		if delimiter == nil {
			_, length = utf8.DecodeRune(text)
		} else {
			length = bytes.Index(text, delimiter)
		}
		dst = appendField(r, dst, text[:length])
		text = text[length+len(delimiter):]
	}
	return kernel.If(appendField(r, dst, text), true)
}

// appendField appends a member, which is NULL if it equals the third argument.
func appendField(r *row, dst buf, field []byte) buf {
	isNull := len(r.Args) > 2 && !r.IsNull(2) && bytes.Equal(field, r.Bytes(2))
	return types.AppendMember(dst, types.Text.Def, value{Bytes: field, Null: isNull})
}

func splitToSet(r *row) kernel.Set {
	encoded, ok := splitToArray(r, nil).Get()
	if !ok {
		return kernel.Set{}
	}
	return kernel.SetOf(r.Arrays().Decode(encoded, types.Text.Def).Elems)
}
