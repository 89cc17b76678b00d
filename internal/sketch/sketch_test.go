package sketch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDistinctIsCloseHoweverItIsDivided(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, want := range []int{0, 1, 3, 100, MaxExactCount, MaxExactCount + 1, 1000, 4000, 10_000, 20_000, 300_000} {
		var whole, merged Distinct
		var parts [3]Distinct
		for range want {
			hash := random.Uint64()
			whole.AddAll([]uint64{hash, hash})
			parts[0].Add(hash)
			parts[1+random.IntN(2)].Add(hash)
		}
		for _, part := range slices.Backward(parts[:]) {
			merged.Merge(part.Append(nil))
		}
		allowed := 0.05 * float64(want)
		if want <= MaxExactCount {
			allowed = 0
		}
		if got := whole.Count(); got != merged.Count() || math.Abs(float64(got)-float64(want)) > allowed {
			t.Errorf("%d values count as %d, and in parts as %d", want, got, merged.Count())
		}
	}
}

func TestPercentilesAreCloseHoweverTheyAreDivided(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func() float64{
		"uniform": random.Float64,
		"normal":  random.NormFloat64,
		"skewed":  func() float64 { return math.Exp(5 * random.NormFloat64()) },
		"narrow":  func() float64 { return 1.7e9 + 3600*random.Float64() },
		"few":     func() float64 { return float64(random.IntN(MaxBuckets) - 1000) },
	} {
		var whole, merged Histogram
		var parts [3]Histogram
		values := make([]float64, 100_001)
		for i := range values {
			values[i] = draw()
			whole.Add(values[i])
			parts[min(i/500, 2)].Add(values[i])
		}
		for _, part := range parts {
			merged.Merge(part.Append(nil))
		}
		slices.Sort(values)
		for _, rank := range []int{0, 1000, 25_000, 50_000, 99_000, 100_000} {
			const allowed = 100 // a thousandth of the rows
			fraction := float64(rank) / 100_000
			got := whole.Percentile(fraction)
			if got != merged.Percentile(fraction) || got < values[max(rank-allowed, 0)] || got > values[min(rank+allowed, 100_000)] {
				t.Errorf("%s at %v is %v, and in parts %v, for %v", name, fraction, got, merged.Percentile(fraction), values[rank])
			}
		}
	}
}
