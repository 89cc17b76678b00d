package builtin

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// The executor's sums of floats round, and those of intervals overflow, in ways that
// taking a row back would not undo. So these two keep exact sums in their place.

// exactSums is one group's sums, of which the zero value is those of no rows.
type exactSums[S any] interface {
	*S
	add(v value, copies int64, excess *census)
	save(dst []byte) []byte
	addSaved(saved []byte, copies int64) (rest []byte)
}

type exactGroup[S any] struct {
	count  int64
	sums   S
	census census
}

type exactRetractor[S any, P exactSums[S]] struct {
	groups []exactGroup[S]
	result types.T
	final  func(sums *S, count int64, excess float64) value
}

func retractingExactly[S any, P exactSums[S]](o overload, final func(sums *S, count int64, excess float64) value) overload {
	o.Aggregate.NewRetractor = func() function.Retractor { return &exactRetractor[S, P]{result: o.Result, final: final} }
	return o
}

func (r *exactRetractor[S, P]) Resize(groups int) { r.groups = kernel.Extend(r.groups, groups) }

func (r *exactRetractor[S, P]) Size() int64 {
	const usualDigits = 128
	return int64(cap(r.groups)) * int64(unsafe.Sizeof(exactGroup[S]{})+usualDigits)
}

func (r *exactRetractor[S, P]) AddWeighted(groups []int32, arg *vector.Vector, weights []int64) error {
	for i, g := range groups {
		group := &r.groups[g]
		group.count += weights[i]
		P(&group.sums).add(arg.Value(i, nil), weights[i], &group.census)
	}
	return nil
}

func (r *exactRetractor[S, P]) Save(dst []byte, g int) []byte {
	group := &r.groups[g]
	return group.census.save(P(&group.sums).save(binary.AppendVarint(dst, group.count)))
}

func (r *exactRetractor[S, P]) AddSaved(g int, saved []byte, copies int64) error {
	group := &r.groups[g]
	count, saved := nextCount(saved)
	group.count += count * copies
	group.census.addSaved(P(&group.sums).addSaved(saved, copies), copies)
	return nil
}

func (r *exactRetractor[S, P]) Final(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.KindOf(r.result), 0)
	for g := from; g < to; g++ {
		result := types.Null
		if group := &r.groups[g]; group.count > 0 {
			result = r.final(&group.sums, group.count, group.census.excess())
		}
		out.AppendValue(result)
	}
	return nil
}

// floatSums has the sum of some floats, and that of their squares. A result is rounded
// once, so it does not drift as values come and go.
type floatSums struct {
	exact [2]big.Float
	// pending has terms that are not yet in exact, which is slow to add to.
	pending [2]expansion
}

// expansion is a number as the exact sum of some floats. Each keeps what the one before it lost in rounding.
type expansion [4]float64

// add returns the part of x that did not fit, which is mostly zero. No sum may overflow.
func (e *expansion) add(x float64) (rest float64) {
	for i := 0; i < len(e) && x != 0; i++ {
		sum := e[i] + x
		taken := sum - e[i]
		x, e[i] = e[i]-(sum-taken)+(x-taken), sum
	}
	return x
}

// exactBits holds any sum of squares of float64s without rounding.
const exactBits = 4500

func exactFloat() *big.Float { return new(big.Float).SetPrec(exactBits) }

func retractingFloats(o overload, final func(sums *floatSums, count int64, excess float64) value) overload {
	return retractingExactly(o, func(sums *floatSums, count int64, excess float64) value {
		sums.settle()
		return final(sums, count, excess)
	})
}

func (s *floatSums) addTerm(power int, term *big.Float, copies int64) {
	if copies != 1 {
		term = exactFloat().Mul(term, new(big.Float).SetInt64(copies))
	}
	s.exact[power].SetPrec(exactBits).Add(&s.exact[power], term)
}

func (s *floatSums) add(v value, copies int64, excess *census) {
	// Between these, no square overflows or loses bits below the least float.
	const tiny, huge = 1e-100, 1e100
	switch x := v.Float(); {
	case !isFinite(x):
		excess.addExcess(x, copies)
	case x == 0:
	case copies == 1 && tiny < math.Abs(x) && math.Abs(x) < huge:
		square := float64(x * x) // the conversion forbids fusing
		s.addPending(0, x)
		s.addPending(1, square)
		s.addPending(1, math.FMA(x, x, -square))
	default:
		term := big.NewFloat(x)
		s.addTerm(0, term, copies)
		s.addTerm(1, exactFloat().Mul(term, term), copies)
	}
}

func (s *floatSums) addPending(power int, x float64) {
	if rest := s.pending[power].add(x); rest != 0 {
		s.addTerm(power, big.NewFloat(rest), 1)
	}
}

// settle moves the pending terms to the exact sums.
func (s *floatSums) settle() {
	for power, terms := range s.pending {
		for _, term := range terms {
			if term != 0 {
				s.addTerm(power, big.NewFloat(term), 1)
			}
		}
	}
	clear(s.pending[:])
}

func (s *floatSums) save(dst []byte) []byte {
	s.settle()
	for power := range s.exact {
		dst = append(s.exact[power].Append(dst, 'p', 0), ' ')
	}
	return dst
}

func (s *floatSums) addSaved(saved []byte, copies int64) []byte {
	for power := range s.exact {
		var text []byte
		text, saved, _ = bytes.Cut(saved, []byte{' '})
		term, _ := exactFloat().SetString(string(text))
		s.addTerm(power, term, copies)
	}
	return saved
}

func rounded(exact *big.Float) float64 {
	result, _ := exact.Float64()
	return checkFloat(result, false, true)
}

func exactFloatSum(s *floatSums, _ int64, excess float64) value {
	if excess != 0 {
		return types.FloatValue(excess)
	}
	return types.FloatValue(rounded(&s.exact[0]))
}

func exactFloat4Sum(s *floatSums, count int64, excess float64) value {
	return types.FloatValue(toFloat4(exactFloatSum(s, count, excess).Float()))
}

func exactFloatMean(s *floatSums, count int64, excess float64) value {
	return types.FloatValue(exactFloatSum(s, count, excess).Float() / float64(count))
}

func exactFloatSpread(lost int64, root bool) func(*floatSums, int64, float64) value {
	const ample = 128
	return func(s *floatSums, n int64, excess float64) value {
		switch {
		case n <= lost:
			return types.Null
		case excess != 0:
			return types.FloatValue(math.NaN())
		}
		count := new(big.Float).SetInt64(n)
		deviations := exactFloat().Sub(exactFloat().Mul(count, &s.exact[1]), exactFloat().Mul(&s.exact[0], &s.exact[0]))
		variance := rounded(new(big.Float).SetPrec(ample).Quo(deviations, exactFloat().Mul(count, new(big.Float).SetInt64(n-lost))))
		if root {
			variance = math.Sqrt(variance)
		}
		return types.FloatValue(variance)
	}
}

// intervalSums has the sums of the months, the days and the microseconds.
type intervalSums [3]number

func retractingIntervals(o overload, final func(sum interval, count int64) value) overload {
	return retractingExactly(o, func(s *intervalSums, count int64, excess float64) value { return final(s.total(excess), count) })
}

func (s *intervalSums) add(v value, copies int64, excess *census) {
	x := datetime.DecodeInterval(v.Bytes)
	if x.IsInf() {
		excess.addExcess(math.Inf(x.Sign()), copies)
		return
	}
	for i, field := range [...]int64{int64(x.Months), int64(x.Days), x.Micros} {
		s[i] = s[i].Add(decimal.New(field, 0).Mul(decimal.New(copies, 0)))
	}
}

func (s *intervalSums) save(dst []byte) []byte {
	for _, sum := range s {
		dst = saveNumber(dst, sum)
	}
	return dst
}

func (s *intervalSums) addSaved(saved []byte, copies int64) []byte {
	for i := range s {
		var term number
		term, saved = nextNumber(saved, copies)
		s[i] = s[i].Add(term)
	}
	return saved
}

func (s *intervalSums) total(excess float64) interval {
	switch {
	case excess > 0:
		return datetime.IntervalInf
	case excess < 0:
		return datetime.IntervalNegInf
	}
	var fields [3]int64
	for i, sum := range s {
		var fits bool
		if fields[i], fits = sum.Int64(); !fits || math.IsNaN(excess) {
			panic(datetime.OutOfRange("interval"))
		}
	}
	return datetime.NewInterval(fields[0], fields[1], fields[2])
}
