package decimal

import (
	"context"
	"math"
	"math/big"

	"github.com/gpgo/gpgo/sql/pgerr"
)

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

// Exp returns e^n.
func (n Number) Exp(ctx context.Context) Number {
	switch {
	case n.form == formNegInf:
		return Number{}
	case !n.IsFinite():
		return n
	}
	scale := inexactScale(int(min(max(n.Float()*math.Log10E, -2000), 2000)), n)
	if power, ok := n.estimate().exp().round(scale); ok {
		return power
	}
	return n.expTo(ctx, scale)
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
func (n Number) Ln(ctx context.Context) Number {
	if n.checkLogarithm(); !n.IsFinite() {
		return n
	}
	scale := inexactScale(n.lnPlace(), n)
	if logarithm, ok := n.estimate().ln().round(scale); ok {
		return logarithm
	}
	return n.lnTo(ctx, scale).Round(scale)
}

// Log returns the logarithm to a base.
func (n Number) Log(ctx context.Context, base Number) Number {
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
	if logarithm, ok := n.estimate().ln().over(base.estimate().ln()).round(scale); ok {
		return logarithm
	}
	working := min(scale+max(place, 0)+max(-base.lnPlace(), 0), maxScale-guardDigits)
	return n.lnTo(ctx, working).DivTo(base.lnTo(ctx, working), scale)
}

// Pow returns n to the power of e.
func (n Number) Pow(ctx context.Context, e Number) Number {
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
		return n.Abs().Pow(ctx, e).Neg()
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
	exponent := e.estimate().times(n.estimate().ln())
	if exponent.margin < 1e-20 {
		if power, ok := exponent.exp().round(inexactScale(int(exponent.hi*math.Log10E), n, e)); ok {
			return power
		}
	}
	place := e.Mul(n.lnTo(ctx, max(e.WholeDigits(), 0))).Float() * math.Log10E
	if math.Abs(place) > 2614 {
		if place > 0 {
			panic(overflow())
		}
		return New(0, maxInexactScale)
	}
	scale := inexactScale(int(place), n, e)
	return e.Mul(n.lnTo(ctx, scale+int(max(place, 0))+max(e.WholeDigits(), 0))).expTo(ctx, scale)
}

func (n Number) exactPow(e, scale int) Number {
	count := max(e, -e)
	power := n
	if max(n.digits(), n.Scale())*count < len(widePow10) {
		for range count - 1 {
			power = power.Mul(n)
		}
	} else {
		power = FromBig(new(big.Int).Exp(n.Big(0), big.NewInt(int64(count)), nil), n.Scale()*count)
	}
	if e < 0 {
		return one.DivTo(power, scale)
	}
	return power.Round(scale)
}
