package decimal

import (
	"context"
	"math"
	"math/big"
	"sync"
)

// pair is the unevaluated sum of two floats, which has about 31 digits: a double-double.
type pair struct{ hi, lo float64 }

// exactSum returns a + b with its rounding error.
func exactSum(a, b float64) pair {
	sum := a + b
	partOfB := sum - a
	return pair{sum, (a - (sum - partOfB)) + (b - partOfB)}
}

// normalized is exactSum where b is far smaller than a.
func normalized(a, b float64) pair {
	sum := a + b
	return pair{sum, b - (sum - a)}
}

func (a pair) add(b pair) pair {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+(a.lo+b.lo))
}

func (a pair) mul(b pair) pair {
	product := float64(a.hi * b.hi) // the conversion forbids fusing
	return normalized(product, math.FMA(a.hi, b.hi, -product)+(a.hi*b.lo+a.lo*b.hi))
}

func (a pair) div(b pair) pair {
	quotient := a.hi / b.hi
	return normalized(quotient, a.add(b.mul(pair{hi: -quotient})).hi/b.hi)
}

func (a wide) pair() pair {
	const piece = 1 << 32
	if a.hi == 0 && a.lo < 1<<53 {
		return pair{hi: float64(a.lo)}
	}
	high := exactSum(float64(a.hi/piece)*piece*piece*piece, float64(a.hi%piece)*piece*piece)
	return high.add(exactSum(float64(a.lo/piece)*piece, float64(a.lo%piece)))
}

// estimate is a number that lies within margin of a pair. It is some fifty times quicker to compute than
// the number itself, and nearly always decides all the digits that a result keeps. An infinite margin or NaN says nothing.
type estimate struct {
	pair
	margin float64
}

var unknown = estimate{margin: math.Inf(1)}

// slack bounds the relative error of the few operations on pairs in each step below, many times over.
const slack = 0x1p-96

func (n Number) estimate() estimate {
	if n.huge != nil || n.Scale() >= len(widePow10) {
		return unknown
	}
	x := n.magnitude.pair().div(widePow10[n.scale].pair())
	margin := x.hi * slack
	if n.form == formNegative {
		x = pair{-x.hi, -x.lo}
	}
	return estimate{x, margin}
}

// round returns the number at a scale, if all within the margin round alike.
func (e estimate) round(scale int) (_ Number, ok bool) {
	if scale >= len(widePow10) {
		return NaN, false
	}
	unit := widePow10[scale].pair()
	x := e.mul(unit)
	negative := x.hi < 0
	if negative {
		x = pair{-x.hi, -x.lo}
	}
	margin := e.margin*unit.hi + x.hi*slack + 0x1p-40
	if !(margin < 0.25) { // or NaN
		return NaN, false
	}
	whole := math.Floor(x.hi)
	rest := exactSum(x.hi-whole, x.lo)
	carry := math.Round(rest.hi)
	if math.Abs(rest.hi-carry+rest.lo)+margin >= 0.5 {
		return NaN, false
	}
	const word = 1 << 64
	upper := math.Floor(whole / word)
	magnitude := wide{uint64(upper), uint64(whole - upper*word)}
	magnitude, _ = magnitude.add(wide{uint64(int64(carry) >> 63), uint64(int64(carry))})
	return fromWide(magnitude, negative, scale), true
}

func (e estimate) times(f estimate) estimate {
	product := e.mul(f.pair)
	return estimate{product, e.margin*math.Abs(f.hi) + f.margin*(math.Abs(e.hi)+e.margin) + math.Abs(product.hi)*slack}
}

func (e estimate) over(f estimate) estimate {
	quotient := e.div(f.pair)
	size := math.Abs(quotient.hi)
	return estimate{quotient, (e.margin+size*f.margin)/max(math.Abs(f.hi)-f.margin, 0) + size*slack}
}

// expSteps is into how many steps the table of powers cuts a doubling.
const expSteps = 1024

// expTable has the logarithm of a step, and each number of steps as a factor.
type expTable struct {
	step   pair
	powers [expSteps]pair
}

var powersOfTwo = sync.OnceValue(func() *expTable {
	f := newFixed(context.Background(), 20)
	pairOf := func(x *big.Int) pair {
		exact := new(big.Float).SetInt(x)
		exact.SetMantExp(exact, -int(f.bits))
		hi, _ := exact.Float64()
		lo, _ := exact.Sub(exact, big.NewFloat(hi)).Float64()
		return pair{hi, lo}
	}
	step := f.ln(big.NewInt(2), big.NewInt(1), math.Ln2)
	step.Quo(step, big.NewInt(expSteps))
	table := &expTable{step: pairOf(step)}
	power, factor := f.of(one), f.exp(step)
	for i := range table.powers {
		table.powers[i] = pairOf(power)
		f.mul(power, factor)
	}
	return table
})

var oneSixth = pair{hi: 1}.div(pair{hi: 6})

// exp takes whole steps from the table, and the small rest by Taylor's series.
func (e estimate) exp() estimate {
	if !(math.Abs(e.hi) < 200 && e.margin < 0.01) {
		return unknown
	}
	table := powersOfTwo()
	steps := math.RoundToEven(e.hi * (expSteps / math.Ln2))
	r := e.add(table.step.mul(pair{hi: -steps}))
	// The terms from the fourth power on are too small to need pairs.
	x := r.hi
	series := oneSixth.add(pair{hi: x * (1.0/24 + x*(1.0/120+x*(1.0/720+x*(1.0/5040+x/40320))))})
	for _, coefficient := range [...]float64{0.5, 1, 1} {
		series = series.mul(r).add(pair{hi: coefficient})
	}
	power := series.mul(table.powers[int(steps)&(expSteps-1)])
	doublings := math.Ldexp(1, int(math.Floor(steps/expSteps)))
	power = pair{power.hi * doublings, power.lo * doublings}
	return estimate{power, power.hi * (2*e.margin + slack*(1+math.Abs(e.hi)))}
}

// ln corrects a float's logarithm y by ln(x / e^y), which is close to x / e^y - 1.
func (e estimate) ln() estimate {
	guess := math.Log(e.hi)
	ratio := e.times(estimate{pair: pair{hi: -guess}}.exp())
	excess := ratio.add(pair{hi: -1})
	correction := excess.add(pair{hi: -excess.hi * excess.hi / 2})
	return estimate{correction.add(pair{hi: guess}), 2*ratio.margin + slack*math.Abs(guess)}
}
