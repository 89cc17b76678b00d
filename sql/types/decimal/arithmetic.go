package decimal

import (
	"cmp"
	"math/big"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// An inexact result has at least minDigits significant digits, and at most
// maxInexactScale after the point.
const (
	minDigits       = 16
	maxInexactScale = 1000
)

var one = New(1, 0)

// DivisionByZero is the error of that name, for any type.
func DivisionByZero() *pgerr.Error { return pgerr.New(pgerr.DivisionByZero, "division by zero") }

// Neg returns -n.
func (n Number) Neg() Number {
	if n.Sign() != 0 {
		n.form = [...]byte{formNegative, formPositive, formNaN, formNegInf, formInf}[n.form]
	}
	return n
}

// Abs returns |n|.
func (n Number) Abs() Number {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// align returns the magnitudes at the greater scale, if both fit 128 bits.
func align(a, b Number) (x, y wide, scale int, ok bool) {
	scale = max(a.Scale(), b.Scale())
	x, xFits := a.magnitude.shift(scale - a.Scale())
	y, yFits := b.magnitude.shift(scale - b.Scale())
	return x, y, scale, xFits && yFits && a.huge == nil && b.huge == nil
}

// Cmp orders two numbers. NaN equals itself and follows all others.
func (n Number) Cmp(m Number) int {
	if n.form != m.form || !n.IsFinite() {
		rank := [...]int{formNegInf: 0, formNegative: 1, formPositive: 2, formInf: 3, formNaN: 4}
		return cmp.Compare(rank[n.form], rank[m.form])
	}
	x, y, scale, ok := align(n, m)
	switch {
	case !ok:
		return n.Big(scale).Cmp(m.Big(scale))
	case n.form == formNegative:
		return y.cmp(x)
	}
	return x.cmp(y)
}

// Add returns n + m.
func (n Number) Add(m Number) Number {
	switch {
	case n.IsFinite() && m.IsFinite():
	case m.IsFinite() || n.form == m.form:
		return n
	case n.IsFinite():
		return m
	default:
		return NaN
	}
	x, y, scale, ok := align(n, m)
	switch {
	case !ok:
	case n.form == m.form:
		if sum, ok := x.add(y); ok {
			return fromWide(sum, n.form == formNegative, scale)
		}
	case x.cmp(y) >= 0:
		return fromWide(x.sub(y), n.form == formNegative, scale)
	default:
		return fromWide(y.sub(x), m.form == formNegative, scale)
	}
	sum := n.Big(scale)
	return FromBig(sum.Add(sum, m.Big(scale)), scale)
}

// Sub returns n - m.
func (n Number) Sub(m Number) Number { return n.Add(m.Neg()) }

func signedInf(sign int) Number { return [...]Number{NegInf, NaN, Inf}[sign+1] }

// Mul returns n * m.
func (n Number) Mul(m Number) Number {
	switch {
	case n.IsNaN() || m.IsNaN():
		return NaN
	case n.IsInf() || m.IsInf():
		return signedInf(n.Sign() * m.Sign())
	}
	scale := n.Scale() + m.Scale()
	if product, ok := n.magnitude.mul(m.magnitude); ok && n.huge == nil && m.huge == nil && scale <= maxScale {
		return fromWide(product, n.form != m.form, scale)
	}
	product := n.Big(0)
	return FromBig(product.Mul(product, m.Big(0)), scale).Round(min(scale, maxScale))
}

// leadingGroup returns the place and the value of the first digit in base 10,000,
// from which PostgreSQL derives the scales of inexact results.
func (n Number) leadingGroup() (weight int, value uint64) {
	if n.huge == nil && n.magnitude.hi == 0 {
		return leadingGroupOfWord(n.magnitude.lo, n.Scale())
	}
	digits := n.digits()
	place := digits - n.Scale() - 1
	var few [2]uint64
	return place >> 2, n.appendChunks(few[:0], digits)[0] / widePow10[chunkDigits-1-place&3].lo
}

// inexactScale returns the scale for a result whose first digit is near 10^place.
func inexactScale(place int, operands ...Number) int {
	scale := max(minDigits-place, 0)
	for _, n := range operands {
		scale = max(scale, n.Scale())
	}
	return min(scale, maxInexactScale)
}

// Div returns n / m at the scale that PostgreSQL chooses.
func (n Number) Div(m Number) Number {
	if !n.IsFinite() || !m.IsFinite() {
		return n.DivTo(m, 0)
	}
	weight, first := n.leadingGroup()
	divisorWeight, divisorFirst := m.leadingGroup()
	if weight -= divisorWeight; first <= divisorFirst {
		weight--
	}
	return n.DivTo(m, inexactScale(4*weight, n, m))
}

// DivTo returns n / m rounded to a scale.
func (n Number) DivTo(m Number, scale int) Number { return n.divide(m, scale, true) }

// DivTrunc returns the whole part of n / m.
func (n Number) DivTrunc(m Number) Number { return n.divide(m, 0, false) }

func (n Number) divide(m Number, scale int, round bool) Number {
	switch {
	case n.IsNaN() || m.IsNaN() || n.IsInf() && m.IsInf():
		return NaN
	case m.Sign() == 0:
		panic(DivisionByZero())
	case n.IsInf():
		return signedInf(n.Sign() * m.Sign())
	case m.IsInf():
		return Number{}
	}
	shift := scale + m.Scale() - n.Scale()
	x, xFits := n.shifted(max(shift, 0))
	y, yFits := m.magnitude.shift(max(-shift, 0))
	if xFits && yFits && (x.hi == wide{} || x.hi.cmp(y.shiftRight(1)) < 0) && m.huge == nil && scale >= 0 {
		quotient, remainder := x.divide(y)
		if round && remainder.cmp(y.sub(remainder)) >= 0 {
			quotient, _ = quotient.add(wide{lo: 1})
		}
		return fromWide(quotient, n.form != m.form, scale)
	}
	dividend, divisor := n.Big(n.Scale()+shift), m.Big(m.Scale()-shift)
	quotient, remainder := dividend.QuoRem(dividend, divisor, new(big.Int))
	if round && remainder.Lsh(remainder, 1).CmpAbs(divisor) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(n.Sign()*m.Sign())))
	}
	return FromBig(quotient, scale)
}

// shifted returns the magnitude times 10^digits, if both fit 128 bits.
func (n Number) shifted(digits int) (_ double, ok bool) {
	if product, fits := n.magnitude.shift(digits); fits {
		return double{lo: product}, n.huge == nil
	}
	if n.huge != nil || digits >= len(widePow10) {
		return double{}, false
	}
	return n.magnitude.times(widePow10[digits]), true
}

// Mod returns the remainder of n / m, which has n's sign.
func (n Number) Mod(m Number) Number {
	if n.IsFinite() && m.IsInf() {
		return n
	}
	return n.Sub(n.DivTrunc(m).Mul(m))
}

// Round rounds to a scale, which may be negative, with halves away from zero.
func (n Number) Round(scale int) Number { return n.rescale(scale, true) }

// Trunc is Round toward zero.
func (n Number) Trunc(scale int) Number { return n.rescale(scale, false) }

func (n Number) rescale(scale int, round bool) Number {
	if !n.IsFinite() || scale == n.Scale() {
		return n
	}
	return n.divide(one, min(max(scale, -maxWholeDigits-1), maxScale), round)
}

// Floor returns the greatest whole number that is not above n.
func (n Number) Floor() Number {
	whole := n.Trunc(0)
	if whole.Cmp(n) > 0 {
		return whole.Sub(one)
	}
	return whole
}

// Ceil returns the least whole number that is not below n.
func (n Number) Ceil() Number { return n.Neg().Floor().Neg() }

// Trim returns n at the least scale that holds it.
func (n Number) Trim() Number {
	if n.Sign() == 0 {
		return Number{}
	}
	digits, scale := n.appendDigits(nil), n.Scale()
	for i := len(digits) - 1; scale > 0 && digits[i] == '0'; i-- {
		scale--
	}
	return n.Trunc(scale)
}

// Fit rounds n for a column of type numeric(precision, scale).
func (n Number) Fit(precision, scale int) (Number, error) {
	n = n.Round(scale)
	if n.IsNaN() || n.Sign() == 0 || n.IsFinite() && n.WholeDigits() <= precision-scale {
		return n, nil
	}
	err := pgerr.New(pgerr.NumericValueOutOfRange, "numeric field overflow")
	switch {
	case n.IsInf():
		return n, err.Detail("A field with precision %d, scale %d cannot hold an infinite value.", precision, scale)
	case precision == scale:
		return n, err.Detail("A field with precision %d, scale %d must round to an absolute value less than 1.", precision, scale)
	}
	return n, err.Detail("A field with precision %d, scale %d must round to an absolute value less than 10^%d.", precision, scale, precision-scale)
}
