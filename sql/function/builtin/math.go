package builtin

import (
	"math"
	"math/big"

	"github.com/gpgo/gpgo/internal/libm"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	unaryFloat  = "float8 -> float8"
	binaryFloat = "float8, float8 -> float8"
)

func init() {
	ten := decimal.New(10, 0)
	register("Mathematics",
		fn("round", "Rounds to a whole number or to some decimals. Halves go away from zero for numeric, and to even for floats.", "round(42.4382, 2)", "42.44",
			kernel.F1(unaryFloat, math.RoundToEven, cheap, infallible),
			kernel.Quick(roundWords(decimal.HalfAwayFromZero), kernel.F1(unaryNumeric, func(n number) number { return n.Round(0) })),
			kernel.Quick(roundWords(decimal.HalfAwayFromZero), kernel.F2("numeric, int4 -> numeric", func(n number, scale int64) number { return n.Round(int(scale)) }))),
		fn("trunc", "Cuts off the fraction, or all after some decimals.", "trunc(42.4382, 2)", "42.43",
			kernel.F1(unaryFloat, math.Trunc, cheap, infallible),
			kernel.Quick(roundWords(decimal.TowardZero), kernel.F1(unaryNumeric, func(n number) number { return n.Trunc(0) }, infallible)),
			kernel.Quick(roundWords(decimal.TowardZero), kernel.F2("numeric, int4 -> numeric", func(n number, scale int64) number { return n.Trunc(int(scale)) }, infallible))),
		fn("ceil ceiling", "The least whole number that is not below.", "ceil(-42.8)", "-42",
			kernel.F1(unaryFloat, math.Ceil, cheap, infallible), kernel.Quick(roundWords(decimal.Up), kernel.F1(unaryNumeric, number.Ceil))),
		fn("floor", "The greatest whole number that is not above.", "floor(-42.8)", "-43",
			kernel.F1(unaryFloat, math.Floor, cheap, infallible), kernel.Quick(roundWords(decimal.Down), kernel.F1(unaryNumeric, number.Floor))),
		fn("sign", "-1, 0 or 1.", "sign(-8.4)", "-1",
			kernel.F1(unaryFloat, func(x float64) float64 { return float64(vector.Bit(x > 0) - vector.Bit(x < 0)) }, cheap, infallible),
			kernel.F1(unaryNumeric, func(n number) number {
				if n.IsNaN() {
					return n
				}
				return decimal.New(int64(n.Sign()), 0)
			}, infallible)),
		fn("div", "The whole part of a quotient.", "div(9, 4)", "2", kernel.F2(binaryNumeric, number.DivTrunc)),
		fn("power pow ^", "A number raised to a power.", "power(2.0, 10)", "1024.0000000000000",
			floatPower, kernel.F3(binaryNumeric, func(r *row, n, e number) number { return n.Pow(r.Ctx, e) })),
		fn("sqrt", "Square root.", "sqrt(2.0)", "1.414213562373095", squareRoot, kernel.F1(unaryNumeric, number.Sqrt)),
		fn("|/", "Square root.", "|/ 25.0", "5", squareRoot),
		fn("cbrt ||/", "Cube root.", "cbrt(64)", "4", everywhereDefined(libm.Cbrt)),
		fn("exp", "e raised to a power.", "exp(1.0)", "2.7182818284590452", exponential,
			kernel.F2(unaryNumeric, func(r *row, n number) number { return n.Exp(r.Ctx) })),
		fn("ln", "Natural logarithm.", "ln(2.0)", "0.6931471805599453", logarithm(libm.Log),
			kernel.F2(unaryNumeric, func(r *row, n number) number { return n.Ln(r.Ctx) })),
		fn("log log10", "Logarithm to base 10.", "log(1000)", "3",
			logarithm(libm.Log10), kernel.F2(unaryNumeric, func(r *row, n number) number { return n.Log(r.Ctx, ten) })),
		fn("log", "Logarithm of the second argument to the base of the first.", "log(2.0, 64.0)", "6.0000000000000000",
			kernel.F3(binaryNumeric, func(r *row, base, n number) number { return n.Log(r.Ctx, base) })),
		fn("gcd", "Greatest common divisor.", "gcd(1071, 462)", "21",
			kernel.Words2("int4, int4 -> int4", gcdInt), kernel.Words2("int8, int8 -> int8", gcdInt), kernel.F2(binaryNumeric, gcdNumber)),
		fn("lcm", "Least common multiple.", "lcm(1071, 462)", "23562",
			kernel.Words2("int4, int4 -> int4", lcmInt), kernel.Words2("int8, int8 -> int8", lcmInt),
			kernel.F2(binaryNumeric, func(a, b number) number {
				gcd := gcdNumber(a, b)
				if gcd.Sign() == 0 {
					return gcd
				}
				return a.DivTrunc(gcd).Mul(b).Abs().Round(gcd.Scale())
			})),
		fn("factorial", "The product of the whole numbers up to one.", "factorial(5)", "120", kernel.F1("int8 -> numeric", factorial)),
		fn("scale", "The number of decimals.", "scale(8.4100)", "4",
			kernel.F1("numeric -> int4", func(n number) kernel.Maybe[int] { return kernel.If(n.Scale(), n.IsFinite()) }, infallible)),
		fn("min_scale", "The number of decimals without trailing zeros.", "min_scale(8.4100)", "2",
			kernel.F1("numeric -> int4", func(n number) kernel.Maybe[int] { return kernel.If(n.Trim().Scale(), n.IsFinite()) }, infallible)),
		fn("trim_scale", "Removes trailing zeros after the point.", "trim_scale(8.4100)", "8.41", kernel.F1(unaryNumeric, number.Trim, infallible)),
		fn("width_bucket", "The bucket of a value in a histogram of equal buckets between two bounds.", "width_bucket(5.35, 0.024, 10.06, 5)", "3",
			kernel.F4("float8, float8, float8, int4 -> int4", floatBucket), kernel.F4("numeric, numeric, numeric, int4 -> int4", numberBucket)),
		fn("erf", "The error function.", "erf(0)", "0", everywhereDefined(libm.Erf)),
		fn("erfc", "The complementary error function.", "erfc(0)", "1", everywhereDefined(libm.Erfc)),
	)
}

func gcdInt(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, subInt(0, a))
}

func lcmInt(a, b int64) int64 {
	if a == 0 || b == 0 {
		return 0
	}
	lcm := mulInt(a/gcdInt(a, b), b)
	return max(lcm, subInt(0, lcm))
}

func gcdNumber(a, b number) number {
	if !a.IsFinite() || !b.IsFinite() {
		return decimal.NaN
	}
	scale := max(a.Scale(), b.Scale())
	return decimal.FromBig(new(big.Int).GCD(nil, nil, a.Big(scale), b.Big(scale)), scale)
}

func factorial(n int64) number {
	const largest = 32177
	switch {
	case n < 0:
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "factorial of a negative number is undefined"))
	case n > largest:
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format"))
	}
	return decimal.FromBig(new(big.Int).MulRange(1, n), 0)
}

func checkBuckets(count int64, hasNaN, infiniteBound, equalBounds bool) {
	var problem string
	switch {
	case count <= 0:
		problem = "count must be greater than zero"
	case hasNaN:
		problem = "operand, lower bound, and upper bound cannot be NaN"
	case infiniteBound:
		problem = "lower and upper bounds must be finite"
	case equalBounds:
		problem = "lower bound cannot equal upper bound"
	default:
		return
	}
	panic(pgerr.New(pgerr.InvalidArgumentForWidthBucketFunction, "%s", problem))
}

func floatBucket(x, low, high float64, count int64) int64 {
	checkBuckets(count, math.IsNaN(x) || math.IsNaN(low) || math.IsNaN(high), !isFinite(low) || !isFinite(high), low == high)
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case x < low:
		return 0
	case x >= high:
		return count + 1
	}
	return min(int64(float64(count)*((x/2-low/2)/(high/2-low/2))), count-1) + 1
}

func numberBucket(x, low, high number, count int64) int64 {
	checkBuckets(count, x.IsNaN() || low.IsNaN() || high.IsNaN(), low.IsInf() || high.IsInf(), low.Cmp(high) == 0)
	if low.Cmp(high) > 0 {
		x, low, high = x.Neg(), low.Neg(), high.Neg()
	}
	switch {
	case x.Cmp(low) < 0:
		return 0
	case x.Cmp(high) >= 0:
		return count + 1
	}
	bucket, _ := x.Sub(low).Mul(decimal.New(count, 0)).DivTrunc(high.Sub(low)).Int64()
	return bucket + 1
}
