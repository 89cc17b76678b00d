package builtin

import (
	"context"
	"math"
	"math/bits"
	"unsafe"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// With few groups, consecutive rows often update the same total, and each update
// would wait for the one before. So they take turns among several small tables.
const (
	stripedGroups = 64
	stripes       = 4
	fewRows       = 64 // below which those tables are not worth clearing
)

// total is a 127-bit sum. The lowest bit of hi says whether it has seen a row.
type total struct {
	lo uint64
	hi int64
}

func (t *total) add(x int64) { t.addWide(x>>63, uint64(x)) }

func (t *total) addWide(hi int64, lo uint64) {
	lo, carry := bits.Add64(t.lo, lo, 0)
	t.lo, t.hi = lo, (t.hi+2*(int64(carry)+hi))|1
}

// summer is the exact sum of integers or numerics. A sum has the greatest scale
// among its group's rows, so each scale has totals of its own.
type summer struct {
	ctx    context.Context
	result types.T
	groups int
	lanes  []lane
	// others has the sums of the numerics that fit no total or no lane. It is nil
	// until there is one.
	others []otherTotal

	keptGroups []int32
	keptWords  []int64
}

type lane struct {
	scale  int
	totals []total
}

const maxLanes = 4

type otherTotal struct {
	sum  number
	seen bool
}

func (s *summer) Resize(groups int) {
	if s.groups = groups; s.others != nil {
		s.others = kernel.Extend(s.others, groups)
	}
	for i := range s.lanes {
		s.lanes[i].totals = kernel.Extend(s.lanes[i].totals, groups)
	}
}

func (s *summer) Size() int64 {
	size := int64(unsafe.Sizeof(otherTotal{})) * int64(cap(s.others))
	for _, l := range s.lanes {
		size += 16 * int64(cap(l.totals))
	}
	return max(size, 16*int64(s.groups))
}

// totalsAt returns the totals of a scale, or nil if there are too many scales.
func (s *summer) totalsAt(scale int) []total {
	for _, l := range s.lanes {
		if l.scale == scale {
			return l.totals
		}
	}
	if len(s.lanes) == maxLanes {
		return nil
	}
	s.lanes = append(s.lanes, lane{scale, make([]total, s.groups)})
	return s.lanes[len(s.lanes)-1].totals
}

func (s *summer) Add(groups []int32, args []*vector.Vector) error { return s.Merge(groups, args[0]) }

func (s *summer) Merge(groups []int32, v *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	var totals []total
	if v.Kind != vector.Bytes && len(groups) > 0 {
		totals = s.totalsAt(v.Scale)
	}
	if totals == nil {
		for i, g := range groups {
			if !v.IsNull(i) {
				s.addNumber(groupAt(g, s.groups), kernel.NumberAt(v, i))
			}
		}
		return nil
	}
	words := v.Words
	if v.Nulls != nil {
		groups, words = s.withoutNulls(groups, v)
	}
	for len(groups) > 0 {
		n := min(len(groups), vector.BatchRows)
		addToTotals(totals, groups[:n], words[:n])
		groups, words = groups[n:], words[n:]
	}
	return nil
}

func (s *summer) withoutNulls(groups []int32, v *vector.Vector) ([]int32, []int64) {
	s.keptGroups, s.keptWords = vector.Resize(s.keptGroups, len(groups)), vector.Resize(s.keptWords, len(groups))
	kept := 0
	for i, null := range v.Nulls[:len(groups)] {
		s.keptGroups[kept], s.keptWords[kept] = groups[i], v.Words[i]
		kept += vector.Bit(!null)
	}
	return s.keptGroups[:kept], s.keptWords[:kept]
}

func (s *summer) addNumber(g int, n number) {
	// A total has room for 2^46 coefficients of so many bits.
	const maxBits = 80
	if hi, lo, ok := n.Int128(maxBits); ok {
		if totals := s.totalsAt(n.Scale()); totals != nil {
			totals[g].addWide(hi, lo)
			return
		}
	}
	pgerr.CheckInterrupt(s.ctx)
	s.others = kernel.Extend(s.others, s.groups)
	s.others[g] = otherTotal{s.others[g].sum.Add(n), true}
}

// addToTotals takes at most a batch of rows.
func addToTotals(totals []total, groups []int32, words []int64) {
	switch {
	case len(totals) == 1:
		high, low := simd.Sum(words)
		totals[0].addWide(high>>32, uint64(high<<32))
		totals[0].add(low)
		return
	case len(groups) < fewRows:
	case len(totals) <= simd.FewGroups && batchSumFits(words):
		rows, sums := simd.CountByGroup(groups, len(totals)), simd.SumByGroup(groups, len(totals), words)
		for g := range totals {
			if rows[g] > 0 {
				totals[g].add(sums[g])
			}
		}
		return
	case len(totals) <= stripedGroups:
		done := addStriped(totals, groups, words)
		groups, words = groups[done:], words[done:]
	}
	for i, x := range words[:len(groups)] {
		totals[groups[i]].add(x)
	}
}

func batchSumFits(words []int64) bool {
	const limit = math.MaxInt64 / vector.BatchRows
	least, greatest := simd.Bounds(words)
	return least >= -limit && greatest <= limit
}

// addStriped adds most of at most a batch of rows, unless they are too large, and
// returns how many. A cell holds a count of rows above the sum of their values,
// which a bias makes positive.
func addStriped(totals []total, groups []int32, words []int64) (rows int) {
	const valueBits, countShift = 44, 54
	const bias, oneRow = 1 << (valueBits - 1), 1 << countShift
	var table [stripes][stripedGroups]uint64
	var seen uint64
	words = words[:len(groups)]
	for ; rows+stripes <= len(groups); rows += stripes {
		g, w := (*[stripes]int32)(groups[rows:]), (*[stripes]int64)(words[rows:])
		a, b, c, d := uint64(w[0]+bias), uint64(w[1]+bias), uint64(w[2]+bias), uint64(w[3]+bias)
		seen |= a | b | c | d
		table[0][g[0]&(stripedGroups-1)] += a + oneRow
		table[1][g[1]&(stripedGroups-1)] += b + oneRow
		table[2][g[2]&(stripedGroups-1)] += c + oneRow
		table[3][g[3]&(stripedGroups-1)] += d + oneRow
	}
	if seen>>valueBits != 0 {
		return 0
	}
	for g := range totals {
		for stripe := range table {
			if cell := table[stripe][g]; cell != 0 {
				totals[g].add(int64(cell%oneRow) - int64(cell>>countShift)*bias)
			}
		}
	}
	return rows
}

// number returns a group's sum, if it has seen a row.
func (s *summer) number(g int) (sum number, seen bool) {
	if s.others != nil {
		sum, seen = s.others[g].sum, s.others[g].seen
	}
	for _, l := range s.lanes {
		if t := l.totals[g]; t.hi != 0 && seen {
			sum = sum.Add(decimal.FromInt128(t.hi>>1, t.lo, l.scale))
		} else if t.hi != 0 {
			sum, seen = decimal.FromInt128(t.hi>>1, t.lo, l.scale), true
		}
	}
	return sum, seen
}

func (s *summer) Final(from, to int, out *vector.Vector) (err error) {
	fits := len(s.lanes) == 1 && s.others == nil
	if fits {
		out.Reset(vector.KindOf(s.result), to-from)
		out.Scale = s.lanes[0].scale
		for i, t := range s.lanes[0].totals[from:to] {
			if out.Words[i] = int64(t.lo); t.hi == 0 {
				out.SetNull(i)
			}
			fits = fits && t.hi>>1 == int64(t.lo)>>63
		}
	}
	switch {
	case fits:
		return nil
	case s.lanes == nil && s.others == nil:
		out.Fill(s.result, types.Null, to-from)
		return nil
	case s.result.Rep == types.RepInt:
		return kernel.OutOfRange(s.result)
	}
	return setNumbers(out, from, to, s.number)
}

func setNumbers(out *vector.Vector, from, to int, result func(g int) (_ number, valid bool)) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.Scaled, to-from)
	for i := range to - from {
		if n, valid := result(from + i); valid {
			kernel.SetNumber(out, i, n)
		} else {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *summer) Partial(from, to int, out *vector.Vector) error { return s.Final(from, to, out) }

func exactSum(signature string) overload {
	result := kernel.Declare(signature).Result
	o := twoStage(signature, result, func(c *function.Call) function.Accumulator { return &summer{ctx: c.Ctx, result: result} })
	o.Infallible = true
	return retractingNumbers(o, 1, func(_, sum, _ number) (number, bool) { return sum, true })
}
