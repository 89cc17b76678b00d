package builtin

import (
	"math"
	"strconv"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	registerNumberCasts()
	registerStringCasts()
	registerOidCasts()
}

// relabel declares a cast that keeps the representation.
func relabel(signature string) overload { return kernel.Declare(signature) }

func registerNumberCasts() {
	implicit := func(overloads ...overload) { function.RegisterCast(function.Implicit, overloads...) }
	assignment := func(overloads ...overload) { function.RegisterCast(function.Assignment, overloads...) }
	narrow := func(signature string) overload { return kernel.F1(signature, identity[int64], cheap) }

	implicit(relabel("int2 -> int4"), relabel("int2 -> int8"), relabel("int4 -> int8"), relabel("float4 -> float8"))
	assignment(narrow("int4 -> int2"), narrow("int8 -> int2"), narrow("int8 -> int4"), kernel.F1("float8 -> float4", toFloat4, cheap))
	for _, integer := range []string{"int2", "int4", "int8"} {
		implicit(
			kernel.Quick(intsAsScaled, kernel.F1(integer+" -> numeric", func(n int64) number { return decimal.New(n, 0) }, cheap, leakproof)),
			kernel.Quick(wordsToFloats, kernel.F1(integer+" -> float8", func(n int64) float64 { return float64(n) }, cheap, leakproof)),
			kernel.F1(integer+" -> float4", func(n int64) float64 { return float64(float32(n)) }, cheap, leakproof))
		assignment(
			kernel.F2("float4 -> "+integer, floatToInt), kernel.F2("float8 -> "+integer, floatToInt),
			kernel.Quick(numbersToInts, kernel.F2("numeric -> "+integer, numberToInt)))
	}
	implicit(
		kernel.Quick(wordsToFloats, kernel.F1("numeric -> float8", numberToFloat, cheap)),
		kernel.F1("numeric -> float4", func(n number) float64 { return pgerr.Must(types.Float4.Parse(nil, n.AppendText(nil), nil)).Float() }))
	assignment(
		kernel.F1("float4 -> numeric", func(x float64) number { return decimal.FromFloat(x, 6) }, infallible),
		kernel.F1("float8 -> numeric", func(x float64) number { return decimal.FromFloat(x, 15) }, infallible))
	function.RegisterCast(function.Explicit,
		relabel("bool -> int4"), kernel.F1("int4 -> bool", func(n int64) bool { return n != 0 }, cheap, infallible))
}

func intsAsScaled(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	out.Reset(vector.Scaled, c.Rows)
	copy(out.Words, args[0].Words)
	return true
}

func numbersToInts(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	if !out.Round(args[0], 0, decimal.HalfAwayFromZero) {
		return false
	}
	out.Kind = vector.Word
	least, greatest := simd.Bounds(out.Words)
	return fitsWord(c.Result, bound(simd.Magnitude(least)|simd.Magnitude(greatest)))
}

// wordsToFloats converts integers or scaled numerics. The division rounds
// correctly as long as both of its operands are exact.
func wordsToFloats(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	in := args[0]
	if in.Kind == vector.Bytes || in.Scale > decimal.MaxWordDigits {
		return false
	}
	out.Reset(vector.Word, c.Rows)
	dst, unit := out.Floats(), float64(decimal.Pow10[in.Scale])
	if in.Scale == 0 {
		for i, w := range in.Words[:len(dst)] {
			dst[i] = float64(w)
		}
		return true
	}
	var magnitudes int64
	for i, w := range in.Words[:len(dst)] {
		dst[i] = float64(w) / unit
		magnitudes |= simd.Magnitude(w)
	}
	return magnitudes < 1<<53
}

func numberToFloat(n number) float64 {
	if x := n.Float(); isFinite(x) && x != 0 || n.Sign() == 0 {
		return x
	}
	return pgerr.Must(types.Float8.Parse(nil, n.AppendText(nil), nil)).Float()
}

func floatToInt(r *row, x float64) int64 {
	if x = math.RoundToEven(x); math.IsNaN(x) || x < math.MinInt64 || x >= math.MaxInt64 {
		panic(kernel.OutOfRange(r.Result))
	}
	return int64(x)
}

func numberToInt(r *row, n number) int64 {
	whole, ok := n.Int64()
	switch {
	case ok:
		return whole
	case n.IsNaN():
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot convert NaN to %s", r.Result.SQLName))
	case n.IsInf():
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot convert infinity to %s", r.Result.SQLName))
	}
	panic(kernel.OutOfRange(r.Result))
}

func registerStringCasts() {
	unpad := func(signature string) overload { return kernel.F1(signature, types.TrimPadding, infallible) }
	toName := func(text []byte) value { return pgerr.Must(types.Name.Parse(nil, text, nil)) }
	function.RegisterCast(function.Implicit,
		relabel("text -> varchar"), relabel("varchar -> text"), relabel("text -> bpchar"), relabel("varchar -> bpchar"),
		relabel("name -> text"), relabel("pg_node_tree -> text"), unpad("bpchar -> text"), unpad("bpchar -> varchar"),
		kernel.F1("text -> name", toName, infallible), kernel.F1("varchar -> name", toName, infallible),
		kernel.F1("bpchar -> name", func(text []byte) value { return toName(types.TrimPadding(text)) }, infallible),
		*function.TextCast(types.Char, types.Text))
	for _, t := range []types.T{types.Text, types.Varchar, types.Bpchar} {
		function.RegisterCast(function.Assignment, *function.TextCast(t, types.Char), kernel.F1("bool -> "+t.Name, strconv.FormatBool, infallible))
	}
	function.RegisterCast(function.Explicit,
		kernel.F1("char -> int4", func(n int64) int64 { return int64(int8(n)) }, infallible),
		kernel.F1("int4 -> char", func(n int64) int64 {
			if n != int64(int8(n)) {
				panic(kernel.OutOfRange(types.Char))
			}
			return n & 0xff
		}))
}

func registerOidCasts() {
	wrap := func(n int64) int64 { return int64(uint32(n)) }
	checked := func(n int64) int64 {
		if n != wrap(n) {
			panic(pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range"))
		}
		return n
	}
	for _, t := range append([]types.T{types.Oid}, types.ObjectNameTypes...) {
		function.RegisterCast(function.Implicit,
			relabel("oid -> "+t.Name), relabel(t.Name+" -> oid"), kernel.F1("int8 -> "+t.Name, checked),
			kernel.F1("int2 -> "+t.Name, wrap, infallible), kernel.F1("int4 -> "+t.Name, wrap, infallible))
		function.RegisterCast(function.Assignment,
			relabel(t.Name+" -> int8"), kernel.F1(t.Name+" -> int4", func(n int64) int64 { return int64(int32(n)) }, infallible))
	}
	function.RegisterCast(function.Implicit,
		relabel("regproc -> regprocedure"), relabel("regprocedure -> regproc"), relabel("regoper -> regoperator"), relabel("regoperator -> regoper"),
		*function.TextCast(types.Text, types.Regclass), *function.TextCast(types.Varchar, types.Regclass),
		kernel.F1("int4 -> xid", wrap, infallible))
}
