package builtin

import (
	"math"
	"math/rand/v2"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

// nth returns the value that is i-th in order. Rows that came unordered are words,
// of which it moves only enough to find that one.
func (s *sorted) nth(c *function.Call, i int) value {
	if !c.Unordered {
		return s.values.Value(i, nil)
	}
	words, isFloat := s.values.Words, c.Args[len(c.Args)-1].Rep == types.RepFloat
	key := func(word int64) int64 {
		if isFloat {
			return types.FloatKey(word)
		}
		return word
	}
	// moveFirst moves the words below a key, or up to it, to the front, and counts them.
	moveFirst := func(pivot int64, inclusive bool) (n int) {
		for j, word := range words {
			words[j], words[n] = words[n], word
			n += vector.Bit(key(word) < pivot) | vector.Bit(key(word) == pivot)&vector.Bit(inclusive)
		}
		return n
	}
	for {
		chosen := words[rand.IntN(len(words))]
		below := moveFirst(key(chosen), false)
		if i < below {
			words = words[:below]
			continue
		}
		words, i = words[below:], i-below
		equal := moveFirst(key(chosen), true)
		if i < equal {
			return value{Word: chosen}
		}
		words, i = words[equal:], i-equal
	}
}

func percentile(signature string, pick func(s *sorted, c *function.Call, fraction float64) value) overload {
	o := orderedSet(signature, func(s *sorted, c *function.Call) value {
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
	})
	o.Aggregate.OrdersWords = true
	return o
}

func discrete(s *sorted, c *function.Call, fraction float64) value {
	return s.nth(c, max(int(math.Ceil(fraction*float64(s.values.Len()))), 1)-1)
}

func continuous(s *sorted, c *function.Call, fraction float64) value {
	whole, part := math.Modf(fraction * float64(s.values.Len()-1))
	below := s.nth(c, int(whole))
	if part == 0 {
		return below
	}
	above := s.nth(c, int(whole)+1)
	if s.values.Kind == vector.Word {
		return types.FloatValue(below.Float() + float64(part*(above.Float()-below.Float())))
	}
	low, high := datetime.DecodeInterval(below.Bytes), datetime.DecodeInterval(above.Bytes)
	return value{Bytes: multiplyInterval(high.Add(low.Neg()), part).Add(low).Append(nil)}
}
