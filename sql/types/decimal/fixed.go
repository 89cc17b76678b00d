package decimal

import (
	"context"
	"math"
	"math/big"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// guardDigits are computed beyond those that a result keeps.
const guardDigits = 24

// fixed is arithmetic on integers that stand for multiples of 2^-bits, in which logarithms and powers are computed.
type fixed struct {
	ctx     context.Context
	scale   int
	bits    uint
	product big.Int
}

func newFixed(ctx context.Context, scale int) *fixed {
	return &fixed{ctx: ctx, scale: scale + guardDigits, bits: uint(float64(scale+guardDigits) / math.Log10(2))}
}

func (f *fixed) of(n Number) *big.Int {
	x := n.Big(n.Scale())
	return x.Quo(new(big.Int).Lsh(x, f.bits), pow10(n.Scale()))
}

func (f *fixed) number(x *big.Int) Number {
	return FromBig(x.Rsh(f.product.Mul(x, pow10(f.scale)), f.bits), f.scale)
}

// mul multiplies a by b, in place.
func (f *fixed) mul(a, b *big.Int) *big.Int {
	pgerr.CheckInterrupt(f.ctx)
	return a.Rsh(f.product.Mul(a, b), f.bits)
}

// exp returns e^x to as many significant digits as the scale, less a few.
func (f *fixed) exp(x *big.Int) *big.Int {
	halvings := max(x.BitLen()-int(f.bits)+8, 0)
	small := new(big.Int).Rsh(x, uint(halvings))
	var sum, term, divisor, remainder big.Int
	sum.Set(term.SetBit(&term, int(f.bits), 1))
	for i := int64(1); term.Sign() != 0; i++ {
		term.QuoRem(f.mul(&term, small), divisor.SetInt64(i), &remainder)
		sum.Add(&sum, &term)
	}
	for range halvings {
		f.mul(&sum, &sum)
	}
	return &sum
}

// ln returns the logarithm of a/b, which is at least 1, by correcting an estimate of it.
func (f *fixed) ln(a, b *big.Int, estimate float64) *big.Int {
	const estimateBits = 40
	sum := big.NewInt(int64(math.Ldexp(estimate, estimateBits)))
	sum.Lsh(sum, f.bits-estimateBits)
	a, b = new(big.Int).Lsh(a, f.bits), new(big.Int).Mul(b, f.exp(sum))
	// ln a/b = 2 (z + z^3/3 + z^5/5 + ...), where z = (a-b) / (a+b).
	z := new(big.Int).Sub(a, b)
	z.Quo(z.Lsh(z, f.bits), a.Add(a, b))
	square := f.mul(new(big.Int).Set(z), z)
	var term big.Int
	for i := int64(1); z.BitLen() > 1; i += 2 {
		sum.Add(sum, term.Quo(term.Lsh(z, 1), big.NewInt(i)))
		f.mul(z, square)
	}
	return sum
}

// lnTo returns the logarithm of a finite positive number, right to the given scale.
func (n Number) lnTo(ctx context.Context, scale int) Number {
	f := newFixed(ctx, scale)
	coef, unit, estimate := n.Big(n.Scale()), pow10(n.Scale()), math.Abs(n.log10()*math.Ln10)
	switch coef.Cmp(unit) {
	case 0:
		return New(0, f.scale)
	case -1:
		return f.number(f.ln(unit, coef, estimate)).Neg()
	}
	return f.number(f.ln(coef, unit, estimate))
}

func (n Number) expTo(ctx context.Context, scale int) Number {
	place := n.Float() * math.Log10E
	switch {
	case place < -float64(scale+2):
		return New(0, scale)
	case place > 2606:
		panic(overflow())
	}
	f := newFixed(ctx, scale+int(max(place, 0)))
	return f.number(f.exp(f.of(n))).Round(scale)
}
