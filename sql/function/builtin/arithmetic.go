package builtin

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

const (
	integers = "int2 int4 int8"
	floats   = "float4 float8"

	binaryNumeric = "numeric, numeric -> numeric"
	unaryNumeric  = "numeric -> numeric"
)

func init() {
	remainders := append(intOperator(nil, modInt), kernel.Quick(remainderWords, kernel.F2(binaryNumeric, number.Mod)))
	magnitudes := unaryOperator(signWords(true), func(n int64) int64 { return max(n, subInt(0, n)) }, math.Abs, number.Abs)
	register("Mathematics",
		fn("+", "Addition, or a number unchanged.", "2 + 3.5", "5.5", slices.Concat(
			intOperator(addWords(1), addInt), floatOperator('+', addFloat),
			[]overload{kernel.Quick(addWords(1), kernel.F2(binaryNumeric, number.Add, cheap))},
			unaryOperator(nil, identity[int64], identity[float64], identity[number]))...),
		fn("-", "Subtraction, or negation.", "2 - 3", "-1", slices.Concat(
			intOperator(addWords(-1), subInt), floatOperator('-', func(a, b float64) float64 { return addFloat(a, -b) }),
			[]overload{kernel.Quick(addWords(-1), kernel.F2(binaryNumeric, number.Sub, cheap))},
			unaryOperator(signWords(false), func(n int64) int64 { return subInt(0, n) }, func(x float64) float64 { return -x }, number.Neg))...),
		fn("*", "Multiplication.", "1.5 * 2.0", "3.00", slices.Concat(
			intOperator(multiplyWords, mulInt), floatOperator('*', mulFloat),
			[]overload{kernel.Quick(multiplyWords, kernel.F2(binaryNumeric, number.Mul, cheap))})...),
		fn("/", "Division, which truncates for integers.", "7 / 2, 7 / 2.0", "3|3.5000000000000000", slices.Concat(
			intOperator(nil, divInt), floatOperator('/', divFloat), []overload{kernel.Quick(divideWords, kernel.F2(binaryNumeric, number.Div))})...),
		fn("% mod", "Remainder, with the sign of the dividend.", "-7 % 2", "-1", remainders...),
		fn("abs @", "Magnitude of a number, without its sign.", "abs(-7)", "7", magnitudes...),
		fn("&", "Bitwise AND.", "91 & 15", "11", intOperator(nil, func(a, b int64) int64 { return a & b })...),
		fn("|", "Bitwise OR.", "32 | 3", "35", intOperator(nil, func(a, b int64) int64 { return a | b })...),
		fn("#", "Bitwise exclusive OR.", "17 # 5", "20", intOperator(nil, func(a, b int64) int64 { return a ^ b })...),
		fn("~", "Bitwise NOT.", "~1", "-2", forTypes(integers, "T -> T", func(signature string) overload {
			return kernel.F1(signature, func(n int64) int64 { return ^n }, cheap, infallible)
		})...),
		fn("<<", "Bitwise shift left.", "1 << 4", "16",
			kernel.Words2("int2, int4 -> int2", func(a, n int64) int64 { return int64(int16(a << (n & 31))) }, cheap, infallible),
			kernel.Words2("int4, int4 -> int4", func(a, n int64) int64 { return int64(int32(a << (n & 31))) }, cheap, infallible),
			kernel.Words2("int8, int4 -> int8", func(a, n int64) int64 { return a << (n & 63) }, cheap, infallible)),
		fn(">>", "Bitwise shift right.", "-8 >> 2", "-2",
			kernel.Words2("int2, int4 -> int2", func(a, n int64) int64 { return a >> (n & 31) }, cheap, infallible),
			kernel.Words2("int4, int4 -> int4", func(a, n int64) int64 { return a >> (n & 31) }, cheap, infallible),
			kernel.Words2("int8, int4 -> int8", func(a, n int64) int64 { return a >> (n & 63) }, cheap, infallible)),
	)
}

func identity[T any](x T) T { return x }

func intOperator(shortcut kernel.Shortcut, op func(a, b int64) int64) []overload {
	return forTypes(integers, "T, T -> T", func(signature string) overload {
		if shortcut == nil {
			return kernel.Words2(signature, op)
		}
		return kernel.Quick(shortcut, kernel.Words2(signature, op, cheap))
	})
}

// floatOperator has mixed pairs so that real and integer meet in double precision.
func floatOperator(operator byte, op func(a, b float64) float64) []overload {
	overloads := []overload{kernel.F2("float4, float4 -> float4", func(a, b float64) float64 { return toFloat4(op(a, b)) }, cheap)}
	for _, args := range []string{"float8, float8", "float4, float8", "float8, float4"} {
		overloads = append(overloads, kernel.Quick(floatWords(operator), kernel.F2(args+" -> float8", op, cheap)))
	}
	return overloads
}

func unaryOperator(shortcut kernel.Shortcut, onInt func(int64) int64, onFloat func(float64) float64, onNumber func(number) number) []overload {
	return slices.Concat(
		forTypes(integers, "T -> T", func(signature string) overload { return kernel.Quick(shortcut, kernel.F1(signature, onInt, cheap)) }),
		forTypes(floats, "T -> T", func(signature string) overload { return kernel.F1(signature, onFloat, cheap, infallible) }),
		[]overload{kernel.Quick(shortcut, kernel.F1(unaryNumeric, onNumber, cheap, infallible))})
}

func addInt(a, b int64) int64 {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		panic(kernel.OutOfRange(types.Int8))
	}
	return sum
}

func subInt(a, b int64) int64 {
	difference := a - b
	if (a^b)&(a^difference) < 0 {
		panic(kernel.OutOfRange(types.Int8))
	}
	return difference
}

func mulInt(a, b int64) int64 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(hi) - (a>>63)&b - (b>>63)&a
	if signedHigh != int64(lo)>>63 {
		panic(kernel.OutOfRange(types.Int8))
	}
	return int64(lo)
}

func divInt(a, b int64) int64 {
	switch b {
	case 0:
		panic(decimal.DivisionByZero())
	case -1:
		return subInt(0, a)
	}
	return a / b
}

func modInt(a, b int64) int64 {
	if b == 0 {
		panic(decimal.DivisionByZero())
	}
	return a % b
}

// checkFloat refuses an infinity or a zero that the operands do not explain.
func checkFloat(x float64, mayBeInf, mayBeZero bool) float64 {
	switch {
	case math.IsInf(x, 0) && !mayBeInf:
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow"))
	case x == 0 && !mayBeZero:
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow"))
	}
	return x
}

func toFloat4(x float64) float64 { return checkFloat(float64(float32(x)), !isFinite(x), x == 0) }

func addFloat(a, b float64) float64 { return checkFloat(a+b, !isFinite(a) || !isFinite(b), true) }

func mulFloat(a, b float64) float64 {
	return checkFloat(a*b, !isFinite(a) || !isFinite(b), a == 0 || b == 0)
}

func divFloat(a, b float64) float64 {
	if b == 0 && !math.IsNaN(a) {
		panic(decimal.DivisionByZero())
	}
	return checkFloat(a/b, !isFinite(a), a == 0 || !isFinite(b))
}
