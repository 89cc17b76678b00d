package builtin

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/gpgo/gpgo/sql/types"
)

func TestFloatSumsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, exponents := range []int{1, 60, 700, 2000} {
		var got, want floatSums
		for range 2000 {
			x := math.Ldexp(r.NormFloat64(), r.IntN(exponents)-exponents/2)
			got.add(types.FloatValue(x), 1, nil)
			term := big.NewFloat(x)
			want.addTerm(0, term, 1)
			want.addTerm(1, exactFloat().Mul(term, term), 1)
		}
		if !bytes.Equal(got.save(nil), want.save(nil)) {
			t.Errorf("the sums of floats with %d exponents are not those of big.Float", exponents)
		}
	}
}
