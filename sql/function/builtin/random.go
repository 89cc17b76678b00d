package builtin

import (
	crand "crypto/rand"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	register("Random numbers",
		fn("random", "A random number from 0 up to 1, or between two bounds inclusive.", "random() < 1, random(7, 7)", "t|7",
			kernel.F1("-> float8", uniform, seedable, infallible),
			kernel.F3("min int4, max int4 -> int4", randomInt, seedable), kernel.F3("min int8, max int8 -> int8", randomInt, seedable),
			kernel.F3("min numeric, max numeric -> numeric", randomNumber, seedable)),
		fn("random_normal", "A random number from a normal distribution.", "random_normal(3, 0)", "3",
			kernel.F3("mean float8 = 0, stddev float8 = 1 -> float8", func(r *row, mean, deviation float64) float64 {
				return mean + deviation*math.Sqrt(-2*math.Log(1-uniform(r)))*math.Sin(2*math.Pi*(1-uniform(r)))
			}, seedable, infallible)),
		fn("setseed", "Makes the session's random numbers repeatable, as far as the order of rows is.", "setseed(0.5)", "",
			kernel.F2("float8 -> void", func(r *row, seed float64) int64 {
				if math.IsNaN(seed) || math.Abs(seed) > 1 {
					panic(invalidParameter("setseed parameter %g is out of allowed range [-1,1]", seed))
				}
				env, ok := r.Env.(function.RandomEnv)
				if !ok {
					panic(pgerr.Unsupported("setseed outside a session"))
				}
				env.Random().Seed(uint64(int64(seed * (1<<52 - 1))))
				return 0
			}, volatile)),
	)
}

func nextRandom(r *row) uint64 {
	if env, ok := r.Env.(function.RandomEnv); ok {
		return env.Random().Uint64()
	}
	return rand.Uint64()
}

func uniform(r *row) float64 { return float64(nextRandom(r)>>12) / (1 << 52) }

func checkRandomBounds(reversed bool) {
	if reversed {
		panic(invalidParameter("lower bound must be less than or equal to upper bound"))
	}
}

func randomInt(r *row, low, high int64) int64 {
	checkRandomBounds(low > high)
	span := uint64(high - low)
	for {
		if n := nextRandom(r) >> bits.LeadingZeros64(span); n <= span {
			return low + int64(n)
		}
	}
}

// randomBytes reads from the session's generator.
type randomBytes struct{ *row }

func (r randomBytes) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(nextRandom(r.row) >> 56)
	}
	return len(p), nil
}

func randomNumber(r *row, low, high number) number {
	if !low.IsFinite() || !high.IsFinite() {
		panic(invalidParameter("bounds cannot be NaN or infinity"))
	}
	checkRandomBounds(low.Cmp(high) > 0)
	span := high.Sub(low)
	count := span.Big(0)
	return low.Add(decimal.FromBig(pgerr.Must(crand.Int(randomBytes{r}, count.Add(count, big.NewInt(1)))), span.Scale()))
}
