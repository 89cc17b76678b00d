package builtin

import (
	"math"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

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
