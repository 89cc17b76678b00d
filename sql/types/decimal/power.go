package decimal

import (
	"math"
	"math/big"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// guardDigits are computed beyond those that a result keeps.
const guardDigits = 24

// Sqrt returns the square root.
func (n Number) Sqrt() Number {
	switch {
	case n.Sign() < 0:
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number"))
	case !n.IsFinite():
		return n
	}
	weight, _ := n.leadingGroup()
	return n.SqrtTo(inexactScale(2*weight+1, n))
}

// SqrtTo returns the square root of a finite number that is not negative, at a scale.
func (n Number) SqrtTo(scale int) Number {
	if shift := 2*scale - n.Scale(); shift >= 0 && n.Sign() > 0 {
		if square, ok := n.shifted(shift); ok && square.hi.hi < 1<<58 {
			return fromWide(square.roundedSqrt(), false, scale)
		}
	}
	working := max(scale, n.Scale()) + 1
	return FromBig(new(big.Int).Sqrt(n.Big(2*working)), working).Round(scale)
}

// fixed is arithmetic on integers that stand for multiples of 10^-scale.
type fixed struct {
	scale int
	one   *big.Int
}

func newFixed(scale int) fixed { return fixed{scale, pow10(scale)} }

func (f fixed) mul(a, b *big.Int) *big.Int {
	product := new(big.Int).Mul(a, b)
	return product.Quo(product, f.one)
}

// exp returns e^x to as many significant digits as the scale, less a few.
func (f fixed) exp(x *big.Int) *big.Int {
	halvings := max(x.BitLen()-f.one.BitLen()+8, 0)
	small := new(big.Int).Quo(x, big.NewInt(1<<halvings))
	sum, term := new(big.Int).Set(f.one), f.one
	for i := int64(1); term.Sign() != 0; i++ {
		term = f.mul(term, small)
		sum.Add(sum, term.Quo(term, big.NewInt(i)))
	}
	for range halvings {
		sum = f.mul(sum, sum)
	}
	return sum
}

// ln returns the logarithm of x, which is between 0.1 and 10.
func (f fixed) ln(x *big.Int) *big.Int {
	const roots = 8
	x = new(big.Int).Set(x)
	for range roots {
		x.Sqrt(x.Mul(x, f.one))
	}
	// ln x = 2 (z + z^3/3 + z^5/5 + ...), where z = (x-1) / (x+1).
	z := new(big.Int).Sub(x, f.one)
	z.Mul(z, f.one).Quo(z, x.Add(x, f.one))
	sum, square := new(big.Int), f.mul(z, z)
	for i := int64(1); z.Sign() != 0; i += 2 {
		sum.Add(sum, new(big.Int).Quo(z, big.NewInt(i)))
		z = f.mul(z, square)
	}
	return sum.Lsh(sum, roots+1)
}

// lnTo returns the logarithm of a finite positive number, right to the given scale.
func (n Number) lnTo(scale int) Number {
	f := newFixed(scale + guardDigits)
	exponent := n.WholeDigits() - 1
	mantissa := n.Big(n.Scale() + f.scale)
	log := f.ln(mantissa.Quo(mantissa, pow10(n.digits()-1)))
	if exponent != 0 {
		ln10 := f.ln(pow10(f.scale + 1))
		log.Add(log, ln10.Mul(ln10, big.NewInt(int64(exponent))))
	}
	return FromBig(log, f.scale)
}

func (n Number) expTo(scale int) Number {
	place := n.Float() * math.Log10E
	switch {
	case place < -float64(scale+2):
		return New(0, scale)
	case place > 2606:
		panic(overflow())
	}
	f := newFixed(scale + int(max(place, 0)) + guardDigits)
	return FromBig(f.exp(n.Round(f.scale).Big(0)), f.scale).Round(scale)
}

// Exp returns e^n.
func (n Number) Exp() Number {
	switch {
	case n.form == formNegInf:
		return Number{}
	case !n.IsFinite():
		return n
	}
	return n.expTo(inexactScale(int(min(max(n.Float()*math.Log10E, -2000), 2000)), n))
}

func (n Number) checkLogarithm() {
	switch n.Sign() {
	case 0:
		panic(pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero"))
	case -1:
		panic(pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number"))
	}
}

// lnPlace estimates the place of the first digit of n's logarithm.
func (n Number) lnPlace() int {
	switch distance := n.Sub(one); {
	case distance.Sign() == 0:
		return 0
	case distance.Abs().Cmp(New(1, 1)) <= 0:
		return distance.WholeDigits() - 1
	}
	return int(math.Log10(math.Abs(n.log10() * math.Ln10)))
}

// Ln returns the natural logarithm.
func (n Number) Ln() Number {
	if n.checkLogarithm(); !n.IsFinite() {
		return n
	}
	scale := inexactScale(n.lnPlace(), n)
	return n.lnTo(scale).Round(scale)
}

// Log returns the logarithm to a base.
func (n Number) Log(base Number) Number {
	if n.IsNaN() || base.IsNaN() {
		return NaN
	}
	base.checkLogarithm()
	n.checkLogarithm()
	if n.IsInf() || base.IsInf() {
		return n.Div(base).Abs()
	}
	place := n.lnPlace() - base.lnPlace()
	scale := inexactScale(place, n, base)
	working := min(scale+max(place, 0)+max(-base.lnPlace(), 0), maxScale-guardDigits)
	return n.lnTo(working).DivTo(base.lnTo(working), scale)
}

// Pow returns n to the power of e.
func (n Number) Pow(e Number) Number {
	switch {
	case n.IsNaN() || e.IsNaN():
		if n.Cmp(one) == 0 || e.Sign() == 0 {
			return one
		}
		return NaN
	case n.Sign() == 0 && e.Sign() < 0:
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined"))
	case n.Sign() < 0 && !e.IsWhole():
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result"))
	case n.Sign() < 0 && e.IsFinite() && e.Mod(New(2, 0)).Sign() != 0:
		return n.Abs().Pow(e).Neg()
	case n.IsInf() || e.IsInf():
		return [...]Number{{}, one, Inf}[n.Abs().Cmp(one)*e.Sign()+1]
	case e.Sign() == 0:
		return one.Round(inexactScale(0, n, e))
	case n.Sign() == 0:
		if e.IsWhole() {
			return New(0, inexactScale(0, n, e))
		}
		return New(0, minDigits)
	}
	n = n.Abs()
	if whole, ok := e.Int64(); ok && e.IsWhole() && max(whole, -whole) <= math.MaxInt32 {
		place := float64(whole) * n.log10()
		switch scale := inexactScale(int(place+math.Copysign(1e-9, place)), n, e); {
		case place > maxWholeDigits:
			panic(overflow())
		case place+1 < -maxInexactScale:
			return New(0, maxInexactScale)
		case int64(n.digits())*max(whole, -whole) <= 4*maxWholeDigits:
			return n.exactPow(int(whole), scale)
		}
	}
	place := e.Mul(n.lnTo(max(e.WholeDigits(), 0))).Float() * math.Log10E
	if math.Abs(place) > 2614 {
		if place > 0 {
			panic(overflow())
		}
		return New(0, maxInexactScale)
	}
	scale := inexactScale(int(place), n, e)
	return e.Mul(n.lnTo(scale + int(max(place, 0)) + max(e.WholeDigits(), 0))).expTo(scale)
}

func (n Number) exactPow(e, scale int) Number {
	count := max(e, -e)
	power := FromBig(new(big.Int).Exp(n.Big(0), big.NewInt(int64(count)), nil), n.Scale()*count)
	if e < 0 {
		return one.DivTo(power, scale)
	}
	return power.Round(scale)
}
