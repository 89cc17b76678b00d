package builtin

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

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
	fewGroups = 64
	stripes   = 4
	fewRows   = 64 // below which those tables are not worth clearing
)

// counter is count.
type counter struct{ counts []int64 }

func (c *counter) Resize(groups int) { c.counts = kernel.Extend(c.counts, groups) }

func (c *counter) Size() int64 { return 8 * int64(cap(c.counts)) }

func (c *counter) Add(groups []int32, _ []*vector.Vector) error {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return nil
	}
	if len(counts) <= fewGroups && len(groups) >= fewRows {
		var table [stripes][fewGroups]int32
		for ; len(groups) >= stripes; groups = groups[stripes:] {
			table[0][groups[0]&(fewGroups-1)]++
			table[1][groups[1]&(fewGroups-1)]++
			table[2][groups[2]&(fewGroups-1)]++
			table[3][groups[3]&(fewGroups-1)]++
		}
		for g := range counts {
			counts[g] += int64(table[0][g] + table[1][g] + table[2][g] + table[3][g])
		}
	}
	for _, g := range groups {
		counts[g]++
	}
	return nil
}

func (c *counter) Final(from, to int, out *vector.Vector) error {
	out.Reset(vector.Word, to-from)
	copy(out.Words, c.counts[from:to])
	return nil
}

func (c *counter) Partial(from, to int, out *vector.Vector) error { return c.Final(from, to, out) }

func (c *counter) Merge(groups []int32, states *vector.Vector) error {
	for i, g := range groups {
		if !states.IsNull(i) {
			c.counts[groupAt(g, len(c.counts))] += states.Words[i]
		}
	}
	return nil
}

// groupAt allows for the arbitrary numbers that a lone group may be given.
func groupAt(g int32, groups int) int { return min(int(uint32(g)), groups-1) }

// total is a 127-bit sum. The lowest bit of hi says whether it has seen a row.
type total struct {
	lo uint64
	hi int64
}

func (t *total) add(x int64) {
	lo, carry := bits.Add64(t.lo, uint64(x), 0)
	t.lo, t.hi = lo, (t.hi+2*(int64(carry)+x>>63))|1
}

// summer is the exact sum of integers or numerics.
type summer struct {
	result types.T
	totals []total
	scale  int // of totals, or -1 before the first row
	// others has the sums of the numerics that have another scale or fit no word.
	// It is nil until there is one.
	others []otherTotal
}

type otherTotal struct {
	sum  number
	seen bool
}

func (s *summer) Resize(groups int) {
	if len(s.totals) == 0 || groups == 0 {
		s.scale, s.others = -1, nil
	}
	if s.totals = kernel.Extend(s.totals, groups); s.others != nil {
		s.others = kernel.Extend(s.others, groups)
	}
}

func (s *summer) Size() int64 {
	return 16*int64(cap(s.totals)) + int64(unsafe.Sizeof(otherTotal{}))*int64(cap(s.others))
}

func (s *summer) Add(groups []int32, args []*vector.Vector) error { return s.Merge(groups, args[0]) }

func (s *summer) Merge(groups []int32, v *vector.Vector) (err error) {
	if s.scale < 0 && v.Kind != vector.Bytes {
		s.scale = v.Scale
	}
	if v.Kind == vector.Bytes || v.Scale != s.scale || v.HasNulls() {
		defer pgerr.Catch(&err)
		for i, g := range groups {
			switch {
			case v.IsNull(i):
			case v.Kind == vector.Bytes:
				s.addNumber(groupAt(g, len(s.totals)), decimal.Decode(v.Bytes(i)))
			default:
				s.addNumber(groupAt(g, len(s.totals)), decimal.New(v.Words[i], v.Scale))
			}
		}
		return nil
	}
	for words := v.Words; len(groups) > 0; {
		n := min(len(groups), vector.BatchRows)
		s.addWords(groups[:n], words[:n])
		groups, words = groups[n:], words[n:]
	}
	return nil
}

func (s *summer) addNumber(g int, n number) {
	if s.scale < 0 {
		s.scale = n.Scale()
	}
	if coef, ok := n.Coefficient(); ok && n.Scale() == s.scale {
		s.totals[g].add(coef)
		return
	}
	s.others = kernel.Extend(s.others, len(s.totals))
	s.others[g] = otherTotal{s.others[g].sum.Add(n), true}
}

func (s *summer) addWords(groups []int32, words []int64) {
	totals := s.totals
	switch {
	case len(totals) == 1:
		var low, high int64 // the sums of the two halves cannot overflow
		for _, x := range words {
			low, high = low+int64(uint32(x)), high+x>>32
		}
		lo, carry := bits.Add64(totals[0].lo, uint64(high<<32), 0)
		totals[0] = total{lo, totals[0].hi + 2*(int64(carry)+high>>32)}
		totals[0].add(low)
		return
	case len(totals) <= fewGroups && len(groups) >= fewRows:
		done := addStriped(totals, groups, words)
		groups, words = groups[done:], words[done:]
	}
	for i, x := range words[:len(groups)] {
		totals[groups[i]].add(x)
	}
}

// addStriped adds most of at most a batch of rows, unless they are too large, and
// returns how many. A cell holds a count of rows above the sum of their values,
// which a bias makes positive.
func addStriped(totals []total, groups []int32, words []int64) (rows int) {
	const valueBits, countShift = 44, 54
	const bias, oneRow = 1 << (valueBits - 1), 1 << countShift
	var table [stripes][fewGroups]uint64
	var seen uint64
	words = words[:len(groups)]
	for ; rows+stripes <= len(groups); rows += stripes {
		g, w := (*[stripes]int32)(groups[rows:]), (*[stripes]int64)(words[rows:])
		a, b, c, d := uint64(w[0]+bias), uint64(w[1]+bias), uint64(w[2]+bias), uint64(w[3]+bias)
		seen |= a | b | c | d
		table[0][g[0]&(fewGroups-1)] += a + oneRow
		table[1][g[1]&(fewGroups-1)] += b + oneRow
		table[2][g[2]&(fewGroups-1)] += c + oneRow
		table[3][g[3]&(fewGroups-1)] += d + oneRow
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
	if t := s.totals[g]; t.hi != 0 {
		sum, seen = decimal.FromInt128(t.hi>>1, t.lo, s.scale), true
	}
	if s.others != nil && s.others[g].seen {
		return sum.Add(s.others[g].sum), true
	}
	return sum, seen
}

func (s *summer) Final(from, to int, out *vector.Vector) (err error) {
	out.Reset(vector.KindOf(s.result), to-from)
	out.Scale = max(s.scale, 0)
	fits := s.others == nil
	for i, t := range s.totals[from:to] {
		if out.Words[i] = int64(t.lo); t.hi == 0 {
			out.SetNull(i)
		}
		fits = fits && t.hi>>1 == int64(t.lo)>>63
	}
	if fits {
		return nil
	}
	if s.result.Rep == types.RepInt {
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

// averager is the exact average. Its partial state is the count and then the sum.
type averager struct {
	sum   summer
	count counter
}

func (a *averager) Resize(groups int) {
	a.sum.Resize(groups)
	a.count.Resize(groups)
}

func (a *averager) Size() int64 { return a.sum.Size() + a.count.Size() }

func (a *averager) Add(groups []int32, args []*vector.Vector) error {
	if err := a.sum.Add(groups, args); err != nil {
		return err
	}
	return a.count.Add(groups, args)
}

func (a *averager) Final(from, to int, out *vector.Vector) error {
	return setNumbers(out, from, to, func(g int) (number, bool) {
		sum, seen := a.sum.number(g)
		return sum.Div(decimal.New(max(a.count.counts[g], 1), 0)), seen
	})
}

func (a *averager) Partial(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.Bytes, to-from)
	for i, count := range a.count.counts[from:to] {
		if sum, seen := a.sum.number(from + i); seen {
			out.SetAppended(i, sum.Append(binary.LittleEndian.AppendUint64(out.Heap(), uint64(count))))
		} else {
			out.SetNull(i)
		}
	}
	return nil
}

func (a *averager) Merge(groups []int32, states *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	for i, g := range groups {
		if !states.IsNull(i) {
			state, group := states.Bytes(i), groupAt(g, len(a.count.counts))
			a.count.counts[group] += int64(binary.LittleEndian.Uint64(state))
			a.sum.addNumber(group, decimal.Decode(state[8:]))
		}
	}
	return nil
}

// twoStage declares an aggregate whose partial state has the given type, or its
// first argument's if that is AnyElement.
func twoStage(signature string, state types.T, create func(*function.Call) function.Accumulator) overload {
	o := kernel.Declare(signature)
	o.Aggregate = &function.Aggregate{New: create, State: func(args []types.T) types.T {
		if state.Is(types.AnyElement) {
			return args[0]
		}
		return state
	}}
	return o
}

func exactCount(signature string) overload {
	return twoStage(signature, types.Int8, func(*function.Call) function.Accumulator { return new(counter) })
}

func exactSum(signature string) overload {
	result := kernel.Declare(signature).Result
	return twoStage(signature, result, func(*function.Call) function.Accumulator { return &summer{result: result} })
}

func exactAverage(signature string) overload {
	return twoStage(signature, types.Bytea, func(*function.Call) function.Accumulator { return new(averager) })
}
