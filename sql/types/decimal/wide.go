package decimal

import (
	"cmp"
	"math/bits"
)

// wide is an unsigned 128-bit integer, which spares most arithmetic the heap.
type wide struct{ hi, lo uint64 }

// chunkDigits is the most digits that always fit an unsigned word.
const chunkDigits = 19

// widePow10 holds the powers of ten that fit 128 bits.
var widePow10 = func() (powers [39]wide) {
	powers[0].lo = 1
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].mul(wide{lo: 10})
	}
	return powers
}()

func (a wide) cmp(b wide) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

func (a wide) add(b wide) (_ wide, ok bool) {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	hi, carry := bits.Add64(a.hi, b.hi, carry)
	return wide{hi, lo}, carry == 0
}

func (a wide) sub(b wide) wide {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return wide{a.hi - b.hi - borrow, lo}
}

func (a wide) mul(b wide) (_ wide, ok bool) {
	if b.hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.lo, b.lo)
	over, middle := bits.Mul64(a.hi, b.lo)
	hi, carry := bits.Add64(hi, middle, 0)
	return wide{hi, lo}, b.hi|over|carry == 0
}

// shift multiplies by 10^digits.
func (a wide) shift(digits int) (_ wide, ok bool) {
	switch {
	case digits == 0:
		return a, true
	case digits >= len(widePow10):
		return a, a == wide{}
	}
	return a.mul(widePow10[digits])
}

func (a wide) divide(b uint64) (quotient wide, remainder uint64) {
	if a.hi >= b {
		quotient.hi, a.hi = a.hi/b, a.hi%b
	}
	quotient.lo, remainder = bits.Div64(a.hi, a.lo, b)
	return quotient, remainder
}

// digits returns the number of decimal digits, none for zero.
func (a wide) digits() int {
	length := bits.Len64(a.lo)
	if a.hi != 0 {
		length = 64 + bits.Len64(a.hi)
	}
	n := length * 1233 >> 12 // log10(2), from below
	if a.cmp(widePow10[n]) >= 0 {
		n++
	}
	return n
}
