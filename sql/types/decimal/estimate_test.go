package decimal

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// Estimates are checked against the arithmetic of long integers, which the regression files check against PostgreSQL.
func TestEstimatesRoundAsExactResultsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	ctx := t.Context()
	positive := func() Number {
		if r.IntN(4) == 0 {
			return one.Add(New(r.Int64N(199)-99, 2+r.IntN(14)))
		}
		return New(1+r.Int64()>>(1+r.IntN(62)), r.IntN(20))
	}
	decided := 0
	for range 2000 {
		x, y, scale := positive(), positive(), 10+r.IntN(18)
		check := func(what string, e estimate, exact func() Number) {
			if got, ok := e.round(scale); ok {
				decided++
				if want := exact().Round(scale); got.String() != want.String() {
					t.Fatalf("%s of %s and %s = %s, want %s", what, x, y, got, want)
				}
			}
		}
		small := New(r.Int64N(6e7)-3e7, 6+r.IntN(6))
		check("ln", x.estimate().ln(), func() Number { return x.lnTo(ctx, scale) })
		check("exp "+small.String(), small.estimate().exp(), func() Number { return small.expTo(ctx, scale) })
		check("log", x.estimate().ln().over(y.estimate().ln()), func() Number { return x.lnTo(ctx, 60).DivTo(y.lnTo(ctx, 60), 60) })
		check("power "+small.String(), small.estimate().times(x.estimate().ln()).exp(), func() Number { return small.Mul(x.lnTo(ctx, 80)).expTo(ctx, scale) })

		long := randomNumber(r)
		if want, _ := strconv.ParseFloat(rat(long).FloatString(long.Scale()), 64); long.Float() != want || long.String() != rat(long).FloatString(long.Scale()) {
			t.Fatalf("%s is %g as a float, want %g", long, long.Float(), want)
		}
		if digits := long.Abs().appendDigits(nil); string(digits) != long.Abs().Big(long.Scale()).String() {
			t.Fatalf("the digits of %s are printed as %s", long.Big(long.Scale()), digits)
		}
	}
	if decided < 5000 {
		t.Errorf("estimates decided only %d results of 8000", decided)
	}
}
