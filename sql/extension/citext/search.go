package citext

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// searches are the functions that look for one text within another.
func searches() []function.Function {
	fn := kernel.Describe
	const subject = "'Abc'::citext"
	return []function.Function{
		fn("~~ ~~*", "LIKE and ILIKE, which both ignore case.", subject+" LIKE 'a%'", "t", operator("~~*")...),
		fn("!~~ !~~*", "NOT LIKE and NOT ILIKE.", subject+" NOT LIKE 'a%'", "f", operator("!~~*")...),
		fn("~ ~*", "Whether a regular expression matches, whatever the case.", subject+" ~ '^a'", "t", operator("~*")...),
		fn("!~ !~*", "Whether it does not.", subject+" !~ '^a'", "f", operator("!~*")...),
		fn("regexp_match", "As for text, but it ignores case unless the flags have c.", "regexp_match("+subject+", 'a(.)')", "{b}", ignoringCase("regexp_match", 2)),
		fn("regexp_matches", "Likewise.", "regexp_matches("+subject+", 'a', 'g')", "{A}", ignoringCase("regexp_matches", 2)),
		fn("regexp_replace", "Likewise.", "regexp_replace("+subject+", 'a', 'x')", "xbc", ignoringCase("regexp_replace", 3)),
		fn("regexp_split_to_array", "Likewise.", "regexp_split_to_array("+subject+", 'B')", "{A,c}", ignoringCase("regexp_split_to_array", 2)),
		fn("regexp_split_to_table", "Likewise.", "regexp_split_to_table("+subject+", 'B')", "A; c", ignoringCase("regexp_split_to_table", 2)),
		fn("strpos", "As for text, but it ignores case.", "strpos("+subject+", 'BC')", "2", kernel.F2("citext, citext -> int4", position)),
		fn("replace", "Likewise.", "replace("+subject+", 'B', 'x')", "Axc", kernel.F3("citext, citext, citext -> text", replace)),
		fn("split_part", "Likewise.", "split_part("+subject+", 'B', 2)", "c", kernel.F3("citext, citext, int4 -> text", splitPart)),
		fn("translate", "Likewise.", "translate("+subject+", 'aC', 'xy')", "xby", kernel.F4("citext, citext, text -> text", translate)),
	}
}

// operator returns one of text's for citext.
func operator(symbol string) []function.Overload {
	both := *function.Builtin(symbol, types.Text, types.Text).Overload
	mixed := both
	both.Args, mixed.Args = []types.T{citext, citext}, []types.T{citext, types.Text}
	return []function.Overload{both, mixed}
}

// ignoringCase returns a function of regular expressions for citext, given the place of its flags, which come last.
func ignoringCase(name string, flagsAt int) function.Overload {
	plain := function.Builtin(name, slices.Repeat([]types.T{types.Text}, flagsAt+1)...).Overload
	o := *plain
	o.Args = append([]types.T{citext, citext}, plain.Args[2:]...)
	if plain.Rows != nil {
		o.Rows = func(c *function.Call) function.RowGenerator { return flaggedSet{plain.Rows(c)} }
	} else {
		o.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
			return plain.Kernel(c, out, withFlag(args, 0, c.Rows))
		}
	}
	return o
}

// withFlag puts i in front of the flags of some rows, where a later c overrides it.
func withFlag(args []*vector.Vector, from, to int) []*vector.Vector {
	given := args[len(args)-1]
	flags := new(vector.Vector)
	flags.Reset(vector.Bytes, to)
	for i := from; i < to; i++ {
		flags.SetBytes(i, append([]byte("i"), given.Bytes(i)...))
	}
	return append(slices.Clone(args[:len(args)-1]), flags)
}

type flaggedSet struct{ function.RowGenerator }

func (s flaggedSet) Start(args []*vector.Vector, row int) error {
	return s.RowGenerator.Start(withFlag(args, row, row+1), row)
}

func position(text, part []byte) int {
	before, _, found := bytes.Cut(appendLower(nil, text), appendLower(nil, part))
	if !found {
		return 0
	}
	return utf8.RuneCount(before) + 1
}

// split cuts a text wherever it has a separator, in any case. Lower case keeps the number of characters, though not of bytes.
func split(text, separator []byte) (parts [][]byte) {
	if len(separator) == 0 {
		return [][]byte{text}
	}
	for lower := range bytes.SplitSeq(appendLower(nil, text), appendLower(nil, separator)) {
		end := types.RuneOffset(text, utf8.RuneCount(lower))
		parts = append(parts, text[:end])
		text = text[end:]
		text = text[types.RuneOffset(text, utf8.RuneCount(separator)):]
	}
	return parts
}

func replace(text, old, with []byte) []byte {
	parts := split(text, old)
	kernel.CheckSize(int64(len(parts)) * int64(len(with)))
	return bytes.Join(parts, with)
}

func splitPart(text, separator []byte, n int64) types.Value {
	parts := split(text, separator)
	if n < 1 || n > int64(len(parts)) {
		return types.Null
	}
	return types.Value{Bytes: parts[n-1]}
}

func translate(r *kernel.Row, text types.Value, from string, to types.Value) types.Value {
	plain := function.Builtin("translate", types.Text, types.Text, types.Text).Overload
	text = pgerr.Must(plain.Apply(r.Call, text, types.TextValue(strings.ToLower(from)), to))
	return pgerr.Must(plain.Apply(r.Call, text, types.TextValue(strings.ToUpper(from)), to))
}
