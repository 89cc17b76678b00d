package decimal

import (
	"math"
	"math/bits"
)

// Rounding says which way a coefficient goes when it loses digits.
type Rounding uint8

// The roundings.
const (
	HalfAwayFromZero Rounding = iota
	TowardZero
	Down
	Up
)

// RoundWords changes the scale of coefficients. It reports false if one no longer fits a word.
func RoundWords(dst, src []int64, from, to int, rounding Rounding) bool {
	dst = dst[:len(src)]
	switch {
	case max(from-to, to-from) > MaxWordDigits:
		return false
	case to == from:
		copy(dst, src)
		return true
	case to > from:
		unit := Pow10[to-from]
		var magnitudes int64
		for i, x := range src {
			dst[i] = x * unit
			magnitudes |= x ^ x>>63
		}
		return magnitudes < math.MaxInt64/unit
	}
	unit := Pow10[from-to]
	// Division cuts toward zero, after what is added to a positive or a negative coefficient.
	bias := [...][2]int64{HalfAwayFromZero: {unit / 2, -unit / 2}, Down: {0, 1 - unit}, Up: {unit - 1, 0}}[rounding]
	var magnitudes int64
	for i, x := range src {
		dst[i] = (x + bias[uint64(x)>>63]) / unit
		magnitudes |= x ^ x>>63
	}
	return magnitudes < math.MaxInt64-unit
}

// RoundToWord returns the coefficient that n has when rounded to a scale, if it fits a word.
func (n Number) RoundToWord(scale int, rounding Rounding) (coef int64, ok bool) {
	dropped := n.Scale() - scale
	if dropped < 1 {
		if coef, ok = n.Coefficient(); !ok {
			return 0, false
		}
		return Rescale(coef, n.Scale(), scale)
	}
	if dropped > 2*chunkDigits || n.huge != nil || !n.IsFinite() {
		return 0, false
	}
	// Of the last digits, all that matters is whether any is not zero.
	whole, last := n.magnitude, uint64(0)
	if dropped > chunkDigits {
		whole, last = whole.divide(widePow10[dropped-chunkDigits].lo)
	}
	unit := widePow10[min(dropped, chunkDigits)].lo
	whole, fraction := whole.divide(unit)
	negative, inexact := n.form == formNegative, fraction|last != 0
	coef = int64(whole.lo)
	if rounding == HalfAwayFromZero && fraction >= unit/2 || inexact && (rounding == Down && negative || rounding == Up && !negative) {
		coef++
	}
	if negative {
		coef = -coef
	}
	return coef, whole.hi == 0 && whole.lo < math.MaxInt64
}

// bit returns 1 for true and 0 for false. Digits are as good as random, so a branch on them would often be mispredicted.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func leadingGroupOfWord(magnitude uint64, scale int) (weight int, value uint64) {
	if magnitude == 0 {
		return 0, 0
	}
	digits := bits.Len64(magnitude) * 1233 >> 12 // log10(2), from below
	digits += bit(magnitude >= widePow10[digits].lo)
	place := digits - scale - 1
	extra := digits - 1 - place&3
	missing := -extra & (extra >> 63)
	return place >> 2, magnitude * widePow10[missing].lo / widePow10[extra+missing].lo
}

// AppendQuotient appends the encoding of what Div gives for two coefficients and their
// scales. It reports false for a divisor of zero, and if 128 bits are too few.
func AppendQuotient(dst []byte, a int64, aScale int, b int64, bScale int) (_ []byte, ok bool) {
	x, y := uint64(max(a, -a)), uint64(max(b, -b))
	weight, first := leadingGroupOfWord(x, aScale)
	divisorWeight, divisorFirst := leadingGroupOfWord(y, bScale)
	weight -= divisorWeight + bit(first <= divisorFirst)
	scale := max(minDigits-4*weight, aScale, bScale)
	shift := scale + bScale - aScale
	if shift >= len(widePow10) || y == 0 || scale > maxInexactScale {
		return dst, false
	}
	dividend, fits := widePow10[shift].mul(wide{lo: x})
	quotient, remainder := dividend.divide(y)
	quotient, _ = quotient.add(wide{lo: uint64(bit(remainder >= y-remainder))})
	if !fits {
		return dst, false
	}
	return fromWide(quotient, a^b < 0, scale).Append(dst), true
}
