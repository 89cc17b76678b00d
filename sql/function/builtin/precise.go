package builtin

import "math"

// Package math is often wrong in the last bit, which shows, since floats print
// in full. The C library under PostgreSQL almost always rounds correctly, so
// these functions work in pairs of floats and do too.

// pair is the sum of a float and a much smaller one: about 106 bits.
type pair struct{ hi, lo float64 }

var (
	ln2Pair    = pair{0.6931471805599453, 2.3190468138462996e-17}
	log10EPair = pair{0.4342944819032518, 1.098319650216765e-17}
	halfPiPair = pair{1.5707963267948966, 6.123233995736766e-17}
)

func (a pair) add(b pair) pair {
	sum := a.hi + b.hi
	part := sum - a.hi
	return normalize(sum, a.hi-(sum-part)+(b.hi-part)+a.lo+b.lo)
}

func (a pair) mul(b pair) pair {
	product := float64(a.hi * b.hi)
	return normalize(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

func (a pair) div(b pair) pair {
	quotient := a.hi / b.hi
	return normalize(quotient, a.add(b.mul(pair{hi: -quotient})).hi/b.hi)
}

func normalize(hi, lo float64) pair {
	sum := hi + lo
	return pair{sum, lo - (sum - hi)}
}

// expm1 returns e^a - 1 for a small a.
func (a pair) expm1() pair {
	const halvings = 5
	a = pair{a.hi / (1 << halvings), a.lo / (1 << halvings)}
	x := a.hi
	tail := x * x * x * (1.0/6 + x*(1.0/24+x*(1.0/120+x*(1.0/720+x*(1.0/5040+x*(1.0/40320+x/362880))))))
	result := a.add(a.mul(pair{a.hi / 2, a.lo / 2})).add(pair{hi: tail})
	for range halvings {
		result = result.mul(result.add(pair{hi: 2}))
	}
	return result
}

// exp returns e^a as a fraction near 1 and a power of two.
func (a pair) exp() (fraction pair, exponent int) {
	k := math.Round(a.hi / math.Ln2)
	return a.add(ln2Pair.mul(pair{hi: -k})).expm1().add(pair{hi: 1}), int(k)
}

func (a pair) expFloat() float64 {
	if math.IsNaN(a.hi) || math.Abs(a.hi) > 800 {
		return math.Exp(a.hi)
	}
	fraction, exponent := a.exp()
	return math.Ldexp(fraction.hi, exponent)
}

// lnPair corrects package math's logarithm of a finite positive x by one step of Newton's method.
func lnPair(x float64) pair {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	guess := math.Log(fraction)
	excess := pair{hi: -guess}.expm1().mul(pair{hi: fraction}).add(pair{hi: fraction - 1})
	return ln2Pair.mul(pair{hi: float64(exponent)}).add(pair{guess, excess.hi})
}

func expFloat(x float64) float64 { return pair{hi: x}.expFloat() }

func lnFloat(x float64) float64 {
	if !isFinite(x) {
		return x
	}
	return lnPair(x).hi
}

func log10Float(x float64) float64 {
	if !isFinite(x) {
		return x
	}
	return lnPair(x).mul(log10EPair).hi
}

func precisePow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !isFinite(rough) || !isFinite(x) || !isFinite(y) || rough == 0 || rough == 1 || y == 1 || y == 2 || y == 0.5 {
		return rough
	}
	return math.Copysign(lnPair(math.Abs(x)).mul(pair{hi: y}).expFloat(), rough)
}

// maxReducible is the largest angle that sinCos can reduce with enough precision.
const maxReducible = 1 << 20

func sinCos(x float64) (sin, cos pair) {
	quarters := math.Round(x / halfPiPair.hi)
	a := pair{hi: x}.add(pair{hi: halfPiPair.hi}.mul(pair{hi: -quarters})).add(pair{hi: halfPiPair.lo}.mul(pair{hi: -quarters}))
	minusSquare := a.mul(pair{-a.hi, -a.lo})
	sin, cos = pair{hi: 1}, pair{hi: 1}
	for n := 20.0; n > 0; n -= 2 {
		sin = sin.mul(minusSquare).div(pair{hi: n * (n + 1)}).add(pair{hi: 1})
		cos = cos.mul(minusSquare).div(pair{hi: n * (n - 1)}).add(pair{hi: 1})
	}
	sin = sin.mul(a)
	for range int(quarters) & 3 {
		sin, cos = cos, pair{-sin.hi, -sin.lo}
	}
	return sin, cos
}

// angle corrects a guess at the angle of the point (x, y).
func angle(guess float64, y, x pair) float64 {
	sin, cos := sinCos(guess)
	step := y.mul(cos).add(x.mul(pair{-sin.hi, -sin.lo})).hi / (x.hi*cos.hi + y.hi*sin.hi)
	if !isFinite(step) || guess == 0 {
		return guess
	}
	return guess + step
}

// otherLeg returns the square root of 1 - x*x.
func otherLeg(x float64) pair {
	square := pair{hi: x}.mul(pair{hi: -x}).add(pair{hi: 1})
	root := math.Sqrt(square.hi)
	if root == 0 {
		return pair{}
	}
	return normalize(root, square.add(pair{hi: root}.mul(pair{hi: -root})).hi/(2*root))
}
