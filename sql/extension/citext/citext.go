// Package citext is the extension citext: text that compares in lower case.
//
// This package is part of the engine's inside and has no stable API.
package citext

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin" // whose functions of text these borrow
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

const name = "citext"

var citext = types.DefineInExtension(name, 15000, 15001, types.Def{
	Name: name, Category: types.CategoryString, Len: -1, Rep: types.RepBytes, Codec: types.Text.Codec, Key: appendLower,
})

func appendLower(dst, text []byte) []byte {
	for _, char := range string(text) {
		dst = utf8.AppendRune(dst, unicode.ToLower(char))
	}
	return dst
}

func init() {
	relabel := func(signature string) function.Overload { return kernel.Declare(signature) }
	function.RegisterCast(function.Implicit, relabel("citext -> text"), relabel("citext -> varchar"))
	function.RegisterCast(function.Assignment, relabel("citext -> bpchar"), relabel("text -> citext"), relabel("varchar -> citext"),
		kernel.F1("bpchar -> citext", types.TrimPadding, kernel.Infallible), kernel.F1("bool -> citext", strconv.FormatBool, kernel.Infallible))

	fn := kernel.Describe
	const ab = "'a'::citext "
	extension.Register(extension.Extension{Name: name, Version: "1.6", Comment: "data type for case-insensitive character strings"}, append([]function.Function{
		fn("= citext_eq", "Equal, whatever the case.", ab+"= 'A'", "t", comparison(function.Equal, false)),
		fn("<> citext_ne", "Not equal.", ab+"<> 'A'", "f", comparison(function.NotEqual, false)),
		fn("< citext_lt", "Less than.", ab+"< 'B'", "t", comparison(function.Less, false)),
		fn("<= citext_le", "Less than or equal.", ab+"<= 'A'", "t", comparison(function.LessEqual, false)),
		fn("> citext_gt", "Greater than.", ab+"> 'B'", "f", comparison(function.Greater, false)),
		fn(">= citext_ge", "Greater than or equal.", ab+">= 'A'", "t", comparison(function.GreaterEqual, false)),
		fn("~<~", "Less than, by the bytes of the lower case.", ab+"~<~ 'B'", "t", comparison(function.Less, true)),
		fn("~<=~", "Less than or equal, likewise.", ab+"~<=~ 'A'", "t", comparison(function.LessEqual, true)),
		fn("~>~", "Greater than, likewise.", ab+"~>~ 'B'", "f", comparison(function.Greater, true)),
		fn("~>=~", "Greater than or equal, likewise.", ab+"~>=~ 'A'", "t", comparison(function.GreaterEqual, true)),
		fn("citext_cmp", "-1, 0 or 1, as one is less than, equal to or greater than the other.", "citext_cmp('a', 'A')", "0",
			kernel.F2("citext, citext -> int4", func(a, b []byte) int { return bytes.Compare(appendLower(nil, a), appendLower(nil, b)) })),
		fn("min", "The least value.", "min(x::citext) FROM unnest('{a,B}'::text[]) x", "a", extreme("min")),
		fn("max", "The greatest value.", "max(x::citext) FROM unnest('{a,B}'::text[]) x", "B", extreme("max")),
	}, searches()...)...)
}

func comparison(c function.Comparison, bytewise bool) function.Overload {
	o := kernel.Declare("citext, citext -> bool", kernel.Infallible)
	o.Comparison, o.Bytewise = c, bytewise
	return o
}

func extreme(name string) function.Overload {
	o := *function.Builtin(name, types.Text).Overload
	o.Args, o.Result = []types.T{citext}, citext
	return o
}
