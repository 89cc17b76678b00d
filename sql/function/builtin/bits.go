package builtin

import (
	"bytes"
	"slices"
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
		fn("&", "Bitwise AND.", "B'110' & B'011'", "010", andDigits.operator()),
		fn("|", "Bitwise OR.", "B'110' | B'011'", "111", orDigits.operator()),
		fn("#", "Bitwise exclusive OR.", "B'110' # B'011'", "101", xorDigits.operator()),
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
		fn("set_bit", "Changes a bit.", "set_bit(B'100', 2, 1)", "101", kernel.F3("bit, int4, int4 -> bit", func(bits []byte, i, bit int64) []byte {
			bits = slices.Clone(bits)
			bits[indexIn(i, len(bits))] = '0' + oneBit(bit)
			return bits
		})),
		fn("octet_length", "The number of bytes that the bits fill.", "octet_length(B'101010101')", "2",
			kernel.F1("bit -> int4", func(bits []byte) int { return (len(bits) + 7) / 8 }, infallible)),
		fn("position", "Where some bits first occur in others, or 0.", "position(B'10' IN B'0110')", "3",
			kernel.F2("bit, bit -> int4", func(bits, part []byte) int { return min(bytes.Index(bits, part)+1, len(bits)) }, infallible)),
		fn("overlay", "Replaces some bits, by default as many as it inserts.", "overlay(B'0000' PLACING B'11' FROM 2)", "0110",
			overlay("bit, bit, int4 -> bit", byteCount, byteOffset), overlay("bit, bit, int4, int4 -> bit", byteCount, byteOffset)),
	)
	const rows = " FROM (VALUES (B'110'), (B'011')) t(x)"
	register("Aggregates",
		fn("bit_and", "Bitwise AND of bit strings.", "bit_and(x)"+rows, "010", andDigits.aggregate()),
		fn("bit_or", "Bitwise OR of bit strings.", "bit_or(x)"+rows, "111", orDigits.aggregate()),
		fn("bit_xor", "Bitwise exclusive OR of bit strings.", "bit_xor(x)"+rows, "101", xorDigits.aggregate()),
	)
}

// bitsToInt reads a string that fills the type as two's complement.
func bitsToInt(r *row, bits string) int64 {
	width := 8 * int(r.Result.Len)
	if len(bits) > width {
		panic(kernel.OutOfRange(r.Result))
	}
	return int64(pgerr.Must(strconv.ParseUint("0"+bits, 2, 64))) << (64 - width) >> (64 - width)
}

// digitwise combines two bit strings of one length.
type digitwise struct {
	verb    string
	combine func(a, b byte) byte
}

var (
	andDigits = digitwise{"AND", func(a, b byte) byte { return a & b }}
	orDigits  = digitwise{"OR", func(a, b byte) byte { return a | b }}
	xorDigits = digitwise{"XOR", func(a, b byte) byte { return a ^ b | '0' }}
)

func (d digitwise) apply(dst buf, a, b []byte) buf {
	if len(a) != len(b) {
		panic(pgerr.New(pgerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", d.verb))
	}
	for i := range a {
		dst = append(dst, d.combine(a[i], b[i]))
	}
	return dst
}

func (d digitwise) operator() overload { return kernel.F3("bit, bit -> bit", d.apply) }

func (d digitwise) aggregate() overload {
	return kernel.Fold[kept]{
		Add: func(k *kept, r *row) {
			if k.seen {
				k.Bytes = d.apply(k.Bytes[:0], k.Bytes, r.Bytes(0))
			} else {
				k.set(r.Value(0))
			}
		},
		Final: (*kept).result, Size: (*kept).size,
	}.Overload("bit -> bit")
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
