package builtin

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func percentile(signature string, pick func(s *sorted, c *function.Call, fraction float64) value) overload {
	final := func(s *sorted, c *function.Call) value {
		at := func(fraction value) value {
			if fraction.Null {
				return types.Null
			}
			if f := fraction.Float(); f < 0 || f > 1 || math.IsNaN(f) {
				panic(pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", f))
			}
			return pick(s, c, fraction.Float())
		}
		if !c.Args[0].IsArray() {
			return at(s.direct.value)
		}
		results := types.DecodeArray(s.direct.Bytes, types.Float8.Def)
		for i, fraction := range results.Elems {
			results.Elems[i] = at(fraction)
		}
		return value{Bytes: types.AppendArray(nil, c.Result.Elem, results)}
	}
	counted := kernel.Fold[sample]{
		Add: (*sample).add,
		Final: func(s *sample, c *function.Call) value {
			if s.sorted == nil {
				return types.Null
			}
			return final(s.sorted, c)
		},
		Size: (*sample).size,
	}
	o := orderedSet(signature, final)
	o.Aggregate.OrdersWords = true
	o.Aggregate.NewCounted = func(c *function.Call) function.Accumulator { return counted.New(c) }
	return o
}

// sample keeps, of a group's rows in order, only those that its percentiles lie at.
type sample struct {
	*sorted
	passed int
}

func (s *sample) add(r *row) {
	if s.sorted == nil {
		s.sorted = &sorted{count: int(r.Int(2))}
		s.direct.set(r.Value(0))
		s.values.Kind = vector.KindOf(orderedBy(r.Call))
		fractions := []value{r.Value(0)}
		if r.Args[0].IsArray() {
			fractions = r.Array(0).Elems
		}
		s.ranks = ranksAround(fractions, s.count)
	}
	if next := s.values.Len(); next < len(s.ranks) && s.ranks[next] == s.passed {
		s.values.AppendValue(r.Value(1))
	}
	s.passed++
}

func (s *sample) size() int {
	if s.sorted == nil {
		return 0
	}
	return int(s.values.Size()) + 8*cap(s.ranks)
}

// ranksAround lists, in order, the places that discrete and continuous may ask for.
func ranksAround(fractions []value, count int) (ranks []int) {
	for _, fraction := range fractions {
		if f := fraction.Float(); !fraction.Null && f >= 0 && f <= 1 {
			below := int(f * float64(count-1))
			ranks = append(ranks, discreteRank(f, count), below, below+1)
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

func discreteRank(fraction float64, count int) int {
	return max(int(math.Ceil(fraction*float64(count))), 1) - 1
}

func discrete(s *sorted, c *function.Call, fraction float64) value {
	return s.nth(c, discreteRank(fraction, s.count))
}

func continuous(s *sorted, c *function.Call, fraction float64) value {
	whole, part := math.Modf(fraction * float64(s.count-1))
	below := s.nth(c, int(whole))
	if part == 0 {
		return below
	}
	return between(orderedBy(c), below, s.nth(c, int(whole)+1), part)
}
