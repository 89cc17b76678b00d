package builtin

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Retractor returns the maker of an aggregate's retractable state, or nil if it
// has none. Counts, sums, averages, variances and deviations do.
func Retractor(fn *function.Overload) func() function.Retractor {
	spread := strings.HasPrefix(fn.Name, "var") || strings.HasPrefix(fn.Name, "stddev")
	switch {
	case fn.Name == "count":
		return func() function.Retractor { return &retractedCount{} }
	case fn.Name != "sum" && fn.Name != "avg" && !spread:
		return nil
	case fn.Args[0].Is(types.Interval):
		return func() function.Retractor { return &retractedIntervals{average: fn.Name == "avg"} }
	case fn.Args[0].Rep == types.RepFloat:
		return func() function.Retractor { return &retractedFloats{fn: fn, spread: spread} }
	}
	final := func(_, sum, _ number) (number, bool) { return sum, true }
	if powers, ok := fn.Aggregate.New(nil).(*powerSummer); ok {
		final = powers.final
	}
	return func() function.Retractor { return &retractedNumbers{fn: fn, spread: spread, final: final} }
}

func saveCounts(dst []byte, counts []int64) []byte {
	for _, n := range counts {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

// loadCounts gives zeros if nothing was saved.
func loadCounts(counts []int64, saved []byte) (rest []byte) {
	for i := range counts {
		var size int
		counts[i], size = binary.Varint(saved)
		saved = saved[size:]
	}
	return saved
}

type retractedCount [1]int64

func (c *retractedCount) Load(saved []byte)         { loadCounts(c[:], saved) }
func (c *retractedCount) Add(_ value, copies int64) { c[0] += copies }
func (c *retractedCount) Save(dst []byte) []byte    { return saveCounts(dst, c[:]) }
func (c *retractedCount) Final() (value, error)     { return types.IntValue(c[0]), nil }

// census counts all values, and those that no sum can give back.
type census [4]int64

const (
	allValues = iota
	nans
	infinities
	negativeInfinities
)

// note counts a value, given as a float that is finite if it is, and reports whether it is.
func (c *census) note(x float64, copies int64) (finite bool) {
	c[allValues] += copies
	switch {
	case math.IsNaN(x):
		c[nans] += copies
	case math.IsInf(x, 1):
		c[infinities] += copies
	case math.IsInf(x, -1):
		c[negativeInfinities] += copies
	default:
		return true
	}
	return false
}

// excess returns the sum of the values that are not finite, or zero.
func (c *census) excess() (sum float64) {
	for kind, x := range [...]float64{nans: math.NaN(), infinities: math.Inf(1), negativeInfinities: math.Inf(-1)} {
		if c[kind] > 0 {
			sum += x
		}
	}
	return sum
}

// retractedNumbers sums integers or numerics, and their squares for a spread.
type retractedNumbers struct {
	fn     *function.Overload
	spread bool
	final  func(count, sum, squares number) (number, bool)

	census
	sum, squares number
	// scales has pairs of a scale and how many values have it, since a sum has the greatest.
	scales [][2]int64
}

func (r *retractedNumbers) Load(saved []byte) {
	r.sum, r.squares, r.scales = number{}, number{}, r.scales[:0]
	saved = loadCounts(r.census[:], saved)
	for _, total := range []*number{&r.sum, &r.squares} {
		if length, size := binary.Uvarint(saved); length > 0 {
			*total, saved = decimal.Decode(saved[size:size+int(length)]), saved[size+int(length):]
		}
	}
	for len(saved) > 0 {
		r.scales = append(r.scales, [2]int64{})
		saved = loadCounts(r.scales[len(r.scales)-1][:], saved)
	}
}

func (r *retractedNumbers) Save(dst []byte) []byte {
	dst = saveCounts(dst, r.census[:])
	var scratch [32]byte
	for _, total := range []number{r.sum, r.squares} {
		encoded := total.Append(scratch[:0])
		dst = append(binary.AppendUvarint(dst, uint64(len(encoded))), encoded...)
	}
	for _, pair := range r.scales {
		if pair[1] != 0 {
			dst = saveCounts(dst, pair[:])
		}
	}
	return dst
}

func (r *retractedNumbers) Add(v value, copies int64) {
	x := decimal.New(v.Word, 0)
	if r.fn.Args[0].Rep == types.RepDecimal {
		if x = decimal.Decode(v.Bytes); !x.IsFinite() {
			r.note(x.Float(), copies)
			return
		}
		at := slices.IndexFunc(r.scales, func(pair [2]int64) bool { return pair[0] == int64(x.Scale()) })
		if at < 0 {
			at, r.scales = len(r.scales), append(r.scales, [2]int64{int64(x.Scale())})
		}
		r.scales[at][1] += copies
	}
	r.note(0, copies)
	all := x.Mul(decimal.New(copies, 0))
	if r.sum = r.sum.Add(all); r.spread {
		r.squares = r.squares.Add(all.Mul(x))
	}
}

func (r *retractedNumbers) Final() (_ value, err error) {
	defer pgerr.Catch(&err)
	if r.census[allValues] == 0 {
		return types.Null, nil
	}
	scale := 0
	for _, pair := range r.scales {
		if pair[1] > 0 {
			scale = max(scale, int(pair[0]))
		}
	}
	sum, squares := r.sum.Round(scale), r.squares.Round(2*scale)
	if excess := r.excess(); excess != 0 {
		sum, squares = decimal.FromFloat(excess, 1), decimal.FromFloat(excess*excess, 1)
	}
	result, defined := r.final(decimal.New(r.census[allValues], 0), sum, squares)
	if !defined {
		return types.Null, nil
	}
	if r.fn.Result.Rep == types.RepDecimal {
		return value{Bytes: result.Append(nil)}, nil
	}
	if word, fits := result.Int64(); fits {
		return types.IntValue(word), nil
	}
	return types.Null, kernel.OutOfRange(r.fn.Result)
}

// retractedFloats sums floats exactly and rounds once, so a sum does not drift as values come and go.
type retractedFloats struct {
	fn     *function.Overload
	spread bool

	census
	sum, squares big.Float
}

// exactBits holds any sum of squares of float64s without rounding.
const exactBits = 4500

func exactFloat() *big.Float { return new(big.Float).SetPrec(exactBits) }

func (r *retractedFloats) Load(saved []byte) {
	texts := strings.Fields(string(loadCounts(r.census[:], saved)))
	for i, total := range []*big.Float{&r.sum, &r.squares} {
		if total.SetPrec(exactBits).SetInt64(0); i < len(texts) {
			total.SetString(texts[i])
		}
	}
}

func (r *retractedFloats) Save(dst []byte) []byte {
	return r.squares.Append(append(r.sum.Append(saveCounts(dst, r.census[:]), 'p', 0), ' '), 'p', 0)
}

func (r *retractedFloats) Add(v value, copies int64) {
	if !r.note(v.Float(), copies) {
		return
	}
	x := big.NewFloat(v.Float())
	all := exactFloat().Mul(x, new(big.Float).SetInt64(copies))
	if r.sum.Add(&r.sum, all); r.spread {
		r.squares.Add(&r.squares, all.Mul(all, x))
	}
}

func (r *retractedFloats) Final() (value, error) {
	const ample = 128
	n := r.census[allValues]
	lost := int64(vector.Bit(r.spread && !strings.HasSuffix(r.fn.Name, "_pop")))
	switch excess := r.excess(); {
	case n <= lost:
		return types.Null, nil
	case excess != 0 && r.spread, math.IsNaN(excess):
		return types.FloatValue(math.NaN()), nil
	case excess != 0:
		return types.FloatValue(excess), nil
	}
	exact, count := &r.sum, new(big.Float).SetInt64(n)
	if r.spread {
		deviations := exactFloat().Sub(exactFloat().Mul(count, &r.squares), exactFloat().Mul(&r.sum, &r.sum))
		exact = new(big.Float).SetPrec(ample).Quo(deviations, exactFloat().Mul(count, new(big.Float).SetInt64(n-lost)))
	}
	result, _ := exact.Float64()
	switch {
	case r.fn.Name == "avg":
		result /= float64(n)
	case strings.HasPrefix(r.fn.Name, "stddev"):
		result = math.Sqrt(result)
	case r.fn.Result.Is(types.Float4):
		result = float64(float32(result))
	}
	if math.IsInf(result, 0) {
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow")
	}
	return types.FloatValue(result), nil
}

// retractedIntervals sums each field.
type retractedIntervals struct {
	average bool

	census
	fields [3]int64 // months, days and microseconds
}

func (r *retractedIntervals) Load(saved []byte) {
	loadCounts(r.fields[:], loadCounts(r.census[:], saved))
}

func (r *retractedIntervals) Save(dst []byte) []byte {
	return saveCounts(saveCounts(dst, r.census[:]), r.fields[:])
}

func (r *retractedIntervals) Add(v value, copies int64) {
	x := datetime.DecodeInterval(v.Bytes)
	if x.IsInf() {
		r.note(math.Inf(x.Sign()), copies)
		return
	}
	r.note(0, copies)
	for i, field := range [...]int64{int64(x.Months), int64(x.Days), x.Micros} {
		sum, fits := decimal.New(field, 0).Mul(decimal.New(copies, 0)).Add(decimal.New(r.fields[i], 0)).Int64()
		if r.fields[i] = sum; !fits {
			panic(datetime.OutOfRange("interval"))
		}
	}
}

func (r *retractedIntervals) Final() (_ value, err error) {
	defer pgerr.Catch(&err)
	var sum interval
	switch excess := r.excess(); {
	case r.census[allValues] == 0:
		return types.Null, nil
	case math.IsNaN(excess):
		return types.Null, datetime.OutOfRange("interval")
	case excess > 0:
		sum = datetime.IntervalInf
	case excess < 0:
		sum = datetime.IntervalNegInf
	default:
		sum = datetime.NewInterval(r.fields[0], r.fields[1], r.fields[2])
	}
	if r.average {
		sum = divideInterval(sum, float64(r.census[allValues]))
	}
	return value{Bytes: sum.Append(nil)}, nil
}
