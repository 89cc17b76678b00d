package builtin

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Integers and scaled numerics share these loops. None tests a row for overflow:
// each gathers the bits of its operands' magnitudes, from which one bound on all
// results follows. A batch whose bound is too high is redone row by row.

// addWords is the shortcut for a + sign*b.
func addWords(sign int64) kernel.Shortcut {
	return func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		a, b := args[0], args[1]
		scale := max(a.Scale, b.Scale)
		if a.Kind == vector.Bytes || b.Kind == vector.Bytes || scale-min(a.Scale, b.Scale) > decimal.MaxWordDigits {
			return false
		}
		out.Reset(a.Kind, c.Rows)
		out.Scale = scale
		p, q := decimal.Pow10[scale-a.Scale], sign*decimal.Pow10[scale-b.Scale]
		if a.Const {
			a, b, p, q = b, a, q, p
		}
		var x, y int64
		if b.Const {
			x, y = simd.Affine(out.Words, a.Words, p, q*b.Words[0]), simd.Magnitude(b.Words[0])
		} else {
			x, y = simd.Linear(out.Words, a.Words, b.Words, p, q)
		}
		return fitsWord(c.Result, bound(x)*math.Abs(float64(p))+bound(y)*math.Abs(float64(q)))
	}
}

func multiplyWords(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	a, b := args[0], args[1]
	if a.Kind == vector.Bytes || b.Kind == vector.Bytes || a.Scale+b.Scale > 2*decimal.MaxWordDigits {
		return false
	}
	out.Reset(a.Kind, c.Rows)
	out.Scale = a.Scale + b.Scale
	x, y := simd.Product(out.Words, a.Words, b.Words)
	return fitsWord(c.Result, bound(x)*bound(y))
}

// divideWords is the shortcut for numerics. A quotient's scale depends on its operands' values, so the results are not scaled words.
func divideWords(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	a, b := args[0], args[1]
	if a.Kind == vector.Bytes || b.Kind == vector.Bytes {
		return false
	}
	out.Reset(vector.Bytes, c.Rows)
	for i := range c.Rows {
		grown, ok := decimal.AppendQuotient(out.Heap(), a.Words[i], a.Scale, b.Words[i], b.Scale)
		if !ok {
			return false
		}
		out.SetAppended(i, grown)
	}
	return true
}

// remainderWords is the shortcut for scaled numerics.
func remainderWords(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	a, b := args[0], args[1]
	if a.Kind == vector.Bytes || b.Kind == vector.Bytes {
		return false
	}
	scale := max(a.Scale, b.Scale)
	var divisors vector.Vector
	if b.Scale < scale {
		if !divisors.Round(b, scale, decimal.TowardZero) {
			return false
		}
		b = &divisors
	}
	if !out.Round(a, scale, decimal.TowardZero) || slices.Contains(b.Words, 0) {
		return false
	}
	for i, divisor := range b.Words[:c.Rows] {
		out.Words[i] %= divisor
	}
	return true
}

// signWords is the shortcut for negation or, if only negative words are to change, for abs.
func signWords(onlyNegative bool) kernel.Shortcut {
	always := int64(vector.Bit(onlyNegative)) - 1
	return func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		if args[0].Kind == vector.Bytes {
			return false
		}
		out.Reset(args[0].Kind, c.Rows)
		out.Scale = args[0].Scale
		var magnitudes int64
		dst := out.Words
		for i, x := range args[0].Words[:len(dst)] {
			flip := x>>63 | always
			dst[i] = x ^ flip - flip
			magnitudes |= simd.Magnitude(x)
		}
		return fitsWord(c.Result, bound(magnitudes))
	}
}

// roundWords is the shortcut for rounding to a whole number, or to a constant number of decimals.
func roundWords(rounding decimal.Rounding) kernel.Shortcut {
	return func(_ *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		scale := 0
		if len(args) > 1 {
			if scale = int(args[1].Words[0]); !args[1].Const || scale < 0 {
				return false
			}
		}
		return out.Round(args[0], scale, rounding)
	}
}

func bound(magnitudes int64) float64 { return float64(magnitudes) + 1 }

func fitsWord(t types.T, bound float64) bool {
	if t.Rep == types.RepInt && t.Len < 8 {
		return bound < float64(int64(1)<<(8*t.Len-1))
	}
	return bound < 0.99*math.MaxInt64 // the margin covers the bound's own rounding
}

// floatWords is the shortcut for an operator on double precision. It gives up on
// an infinity or NaN, and on a zero that may be an underflow.
func floatWords(operator byte) kernel.Shortcut {
	return func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		out.Reset(vector.Word, c.Rows)
		dst := out.Floats()
		a, b := args[0].Floats()[:len(dst)], args[1].Floats()[:len(dst)]
		switch operator {
		case '+':
			for i := range dst {
				dst[i] = a[i] + b[i]
			}
		case '-':
			for i := range dst {
				dst[i] = a[i] - b[i]
			}
		case '*':
			for i := range dst {
				dst[i] = a[i] * b[i]
			}
		default:
			for i := range dst {
				dst[i] = a[i] / b[i]
			}
		}
		canUnderflow := operator == '*' || operator == '/'
		for i, x := range dst {
			if !isFinite(x) || canUnderflow && x == 0 && a[i] != 0 && b[i] != 0 {
				return false
			}
		}
		return true
	}
}

func isFinite(x float64) bool { return x-x == 0 }
