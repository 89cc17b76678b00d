package idset

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsAgreeWithMaps(t *testing.T) {
	const span = 12
	random := rand.New(rand.NewPCG(1, 2))
	generate := func() (*Set, map[int64]bool) {
		set, model := new(Set), map[int64]bool{}
		for range random.IntN(9) {
			id := random.Int64N(span)
			if set.Add(id) == model[id] {
				t.Fatalf("adding %d to %v", id, model)
			}
			model[id] = true
		}
		return set, model
	}
	for range 500 {
		original, model := generate()
		other, removed := generate()
		set, size := original.Clone(), len(model)
		set.Remove(other)
		maps.DeleteFunc(model, func(id int64, _ bool) bool { return removed[id] })

		lo, hi, limit := random.Int64N(span), random.Int64N(span), random.IntN(span)
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(id int64) bool { return id < lo || id > hi })
		if got := set.Between(lo, hi, limit); !slices.Equal(got, want[:min(limit, len(want))]) {
			t.Fatalf("up to %d of %v in [%d, %d] are %v", limit, model, lo, hi, got)
		}
		if set.Has(lo) != model[lo] || set.Len() != len(model) || original.Len() != size {
			t.Fatalf("%+v is not %v, or %+v has changed", set, model, original)
		}
	}
}
