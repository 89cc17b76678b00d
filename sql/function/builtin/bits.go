package builtin

import (
	"bytes"
	"strconv"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	function.RegisterCast(function.Implicit, relabel("bit -> varbit"), relabel("varbit -> bit"))
	for _, integer := range []string{"int4", "int8"} {
		function.RegisterCast(function.Explicit, kernel.F2("bit -> "+integer, bitsToInt),
			kernel.F3(integer+" -> bit", func(dst buf, r *row, n int64) buf { return types.AppendBits(dst, n, max(int(r.Result.Mod), 1)) }, infallible))
	}
	register("Bit strings",
		fn("&", "Bitwise AND.", "B'110' & B'011'", "010", digitwise("AND", func(a, b byte) byte { return a & b })),
		fn("|", "Bitwise OR.", "B'110' | B'011'", "111", digitwise("OR", func(a, b byte) byte { return a | b })),
		fn("#", "Bitwise exclusive OR.", "B'110' # B'011'", "101", digitwise("XOR", func(a, b byte) byte { return a ^ b | '0' })),
		fn("~", "Bitwise NOT.", "~ B'110'", "001", kernel.F2("bit -> bit", func(dst buf, bits []byte) buf {
			for _, digit := range bits {
				dst = append(dst, digit^1)
			}
			return dst
		}, infallible)),
		fn("<<", "Shifts left, keeping the length.", "B'101' << 1", "010", kernel.F3("bit, int4 -> bit", shiftBits, infallible)),
		fn(">>", "Shifts right, keeping the length.", "B'101' >> 1", "010",
			kernel.F3("bit, int4 -> bit", func(dst buf, bits []byte, by int64) buf { return shiftBits(dst, bits, -by) }, infallible)),
		fn("||", "Concatenation.", "B'1' || X'A'", "11010",
			kernel.F3("varbit, varbit -> varbit", func(dst buf, a, b []byte) buf { return append(append(dst, a...), b...) })),
		fn("length bit_length", "The number of bits.", "length(B'101')", "3", kernel.F1("bit -> int4", func(bits []byte) int { return len(bits) }, infallible)),
		fn("substring", "The bits from a position, counting from 1, or only so many of them.", "substring(B'10110' FROM 2 FOR 3)", "011",
			kernel.Part("bit, int4 -> bit", func(r *row, s []byte) []byte { return s[byteOffset(s, int(r.Int(1)-1)):] }, infallible),
			kernel.Part("bit, int4, int4 -> bit", func(r *row, s []byte) []byte { return substring(s, r.Int(1), r.Int(2), byteOffset) })),
		fn("bit_count", "The number of bits that are set.", "bit_count(B'101')", "2",
			kernel.F1("bit -> int8", func(bits []byte) int { return bytes.Count(bits, []byte("1")) }, infallible)),
		fn("get_bit", "A bit, counting from the leftmost as 0.", "get_bit(B'100', 0)", "1",
			kernel.F2("bit, int4 -> int4", func(bits []byte, i int64) int { return int(bits[indexIn(i, len(bits))] & 1) })),
	)
}

// bitsToInt reads a string that fills the type as two's complement.
func bitsToInt(r *row, bits string) int64 {
	width := 8 * int(r.Result.Len)
	if len(bits) > width {
		panic(kernel.OutOfRange(r.Result))
	}
	return int64(must(strconv.ParseUint("0"+bits, 2, 64))) << (64 - width) >> (64 - width)
}

func digitwise(verb string, combine func(a, b byte) byte) overload {
	return kernel.F3("bit, bit -> bit", func(dst buf, a, b []byte) buf {
		if len(a) != len(b) {
			panic(pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", verb))
		}
		for i := range a {
			dst = append(dst, combine(a[i], b[i]))
		}
		return dst
	})
}

func shiftBits(dst buf, bits []byte, left int64) buf {
	for i := range bits {
		digit := byte('0')
		if from := i + int(left); from >= 0 && from < len(bits) {
			digit = bits[from]
		}
		dst = append(dst, digit)
	}
	return dst
}
