package decimal

import (
	"cmp"
	"math"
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
	quotient.hi, remainder = bits.Div64(0, a.hi, b)
	quotient.lo, remainder = bits.Div64(remainder, a.lo, b)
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

func (a wide) shiftLeft(n int) wide { return wide{a.hi<<n | a.lo>>(64-n), a.lo << n} }

func (a wide) shiftRight(n int) wide { return wide{a.hi >> n, a.lo>>n | a.hi<<(64-n)} }

// double is an unsigned 256-bit integer.
type double struct{ hi, lo wide }

func (a wide) times(b wide) double {
	var p double
	p.lo.hi, p.lo.lo = bits.Mul64(a.lo, b.lo)
	p.hi.hi, p.hi.lo = bits.Mul64(a.hi, b.hi)
	for _, cross := range [...][2]uint64{{a.lo, b.hi}, {a.hi, b.lo}} {
		hi, lo := bits.Mul64(cross[0], cross[1])
		var carry uint64
		p.lo.hi, carry = bits.Add64(p.lo.hi, lo, 0)
		p.hi.lo, carry = bits.Add64(p.hi.lo, hi, carry)
		p.hi.hi += carry
	}
	return p
}

// divide is Knuth's algorithm D. The quotient must fit: a.hi is less than b.
func (a double) divide(b wide) (quotient, remainder wide) {
	if b.hi == 0 {
		quotient.hi, remainder.lo = bits.Div64(a.hi.lo, a.lo.hi, b.lo)
		quotient.lo, remainder.lo = bits.Div64(remainder.lo, a.lo.lo, b.lo)
		return quotient, remainder
	}
	n := bits.LeadingZeros64(b.hi)
	b, remainder = b.shiftLeft(n), a.hi.shiftLeft(n)
	remainder.lo |= a.lo.hi >> (64 - n)
	low := a.lo.shiftLeft(n)
	quotient.hi, remainder = divideStep(remainder, low.hi, b)
	quotient.lo, remainder = divideStep(remainder, low.lo, b)
	return quotient, remainder.shiftRight(n)
}

// divideStep divides three words by two, the highest bit of which is set.
func divideStep(high wide, low uint64, b wide) (quotient uint64, remainder wide) {
	if quotient = math.MaxUint64; high.hi < b.hi {
		quotient, _ = bits.Div64(high.hi, high.lo, b.hi)
	}
	for ; ; quotient-- { // the estimate is at most two too high
		p := b.times(wide{lo: quotient})
		if order := (wide{p.hi.lo, p.lo.hi}).cmp(high); order < 0 || order == 0 && p.lo.lo <= low {
			return quotient, wide{high.lo, low}.sub(p.lo)
		}
	}
}

// roundedSqrt is Newton's method, for a number above 0 and below 2^250.
func (a double) roundedSqrt() wide {
	const word = 1 << 64
	above := math.Sqrt(((float64(a.hi.hi)*word+float64(a.hi.lo))*word+float64(a.lo.hi))*word+float64(a.lo.lo))*(1+1e-14) + 1
	root := wide{uint64(above / word), uint64(above - math.Floor(above/word)*word)}
	for {
		quotient, remainder := a.divide(root)
		if quotient.cmp(root) >= 0 {
			next, _ := root.add(wide{lo: 1})
			if order := quotient.cmp(next); order > 0 || order == 0 && remainder != (wide{}) {
				return next
			}
			return root
		}
		root, _ = root.add(quotient)
		root = root.shiftRight(1)
	}
}
