package builtin

import (
	"context"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// floatSummer is the sum of double precision. It adds rows in their order, so it rounds as PostgreSQL does.
type floatSummer struct {
	ctx  context.Context
	sums []float64
	// seen matters only where a sum is emptyFloatSum, so adding seldom touches it.
	seen []bool
}

// emptyFloatSum is the zero that leaves the sign of any other.
var emptyFloatSum = math.Copysign(0, -1)

// overflowed is the NaN that stands for a sum which has overflowed. It stays so
// through partial states, and only the group's final result raises the error.
const overflowed = 0x7ff8_0f10_f10f_10f1

func floatSum() overload {
	o := twoStage(unaryFloat, types.Float8, func(c *function.Call) function.Accumulator { return &floatSummer{ctx: c.Ctx} })
	o.Aggregate.FailsOnlyInFinal = true
	o.Aggregate.Lift = liftValues
	return o
}

func hasOverflowed(sum float64) bool { return math.Float64bits(sum) == overflowed }

// addNotingOverflow adds where the result is not finite.
func addNotingOverflow(a, b float64) float64 {
	if hasOverflowed(a) || hasOverflowed(b) || isFinite(a) && isFinite(b) {
		return math.Float64frombits(overflowed)
	}
	return a + b
}

func (s *floatSummer) Resize(groups int) {
	before := len(s.sums)
	s.sums, s.seen = kernel.Extend(s.sums, groups), kernel.Extend(s.seen, groups)
	for g := before; g < groups; g++ {
		s.sums[g] = emptyFloatSum
	}
}

func (s *floatSummer) Size() int64 { return 9 * int64(cap(s.sums)) }

func (s *floatSummer) Add(groups []int32, args []*vector.Vector) error {
	return s.Merge(groups, args[0])
}

func (s *floatSummer) Merge(groups []int32, v *vector.Vector) error {
	floats := v.Floats()[:len(groups)]
	if len(s.sums) == 1 && v.Nulls == nil && len(floats) > 0 {
		if sum := addInOrder(s.sums[0], floats); isFinite(sum) {
			s.sums[0], s.seen[0] = sum, true
			return nil
		}
	}
	done := 0
	if len(s.sums) > 1 && !v.HasNulls() {
		done = addOrdinaryFloats(s.sums, groups, floats)
	}
	for i := done; i < len(floats); i++ {
		if !v.IsNull(i) {
			s.add(groupAt(groups[i], len(s.sums)), floats[i])
		}
	}
	return nil
}

// addOrdinaryFloats stops at the first row whose sum is not finite or looks empty.
func addOrdinaryFloats(sums []float64, groups []int32, floats []float64) (done int) {
	for i, x := range floats[:len(groups)] {
		sum := sums[groups[i]] + x
		if !isFinite(sum) || looksEmpty(sum) {
			return i
		}
		sums[groups[i]] = sum
	}
	return len(groups)
}

func looksEmpty(sum float64) bool { return math.Float64bits(sum) == 1<<63 }

func (s *floatSummer) add(g int, x float64) {
	sum := s.sums[g] + x
	if !isFinite(sum) {
		sum = addNotingOverflow(s.sums[g], x)
	}
	s.sums[g], s.seen[g] = sum, true
}

func addInOrder(sum float64, floats []float64) float64 {
	for _, x := range floats {
		sum += x
	}
	return sum
}

func (s *floatSummer) Final(from, to int, out *vector.Vector) error {
	if slices.ContainsFunc(s.sums[from:to], hasOverflowed) {
		return pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	}
	return s.Partial(from, to, out)
}

func (s *floatSummer) Partial(from, to int, out *vector.Vector) error {
	out.Reset(vector.Word, to-from)
	copy(out.Floats(), s.sums[from:to])
	for i, sum := range s.sums[from:to] {
		if looksEmpty(sum) && !s.seen[from+i] {
			out.SetNull(i)
		}
	}
	return nil
}
