package builtin

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// sorted is one group's rows of an ordered-set aggregate, and its first argument.
type sorted struct {
	values vector.Vector
	direct kept
	// unordered says that values has words in any order, with floats as by orderedFloat.
	unordered bool
	// count is the number of rows. If ranks is set, values has only those with these places in the order.
	count int
	ranks []int
}

// collector is an ordered-set aggregate, which keeps all of its rows.
type collector struct {
	call   *function.Call
	final  func(*sorted, *function.Call) value
	groups []sorted
	held   int64
}

func orderedSet(signature string, final func(*sorted, *function.Call) value) overload {
	o := kernel.Declare(signature)
	o.Aggregate = &function.Aggregate{
		New:          func(c *function.Call) function.Accumulator { return &collector{call: c, final: final} },
		OrderMatters: true, WithinGroup: true,
	}
	return o
}

func orderedBy(c *function.Call) types.T { return c.Args[len(c.Args)-1] }

func (c *collector) Resize(groups int) {
	if c.groups = kernel.Extend(c.groups, groups); groups == 0 {
		c.held = 0
	}
}

func (c *collector) Size() int64 { return c.held + int64(cap(c.groups))*int64(unsafe.Sizeof(sorted{})) }

func (c *collector) Add(groups []int32, args []*vector.Vector) error {
	v, t := args[len(args)-1], orderedBy(c.call)
	var scratch [16]byte
	for i, g := range groups {
		s := &c.groups[groupAt(g, len(c.groups))]
		if !s.direct.seen {
			s.direct.set(args[0].Value(i, scratch[:0]))
			s.values.Kind, s.values.Scale, s.unordered = vector.KindOf(t), v.Scale, c.call.Unordered
		}
		s.count++
		if !s.unordered || v.Kind == vector.Bytes || s.values.Kind != v.Kind || s.values.Scale != v.Scale {
			if err := pgerr.Interrupted(c.call.Ctx); err != nil {
				return err
			}
			c.held -= s.values.Size()
			s.values.AppendValue(v.Value(i, scratch[:0]))
			c.held += s.values.Size()
			continue
		}
		word := v.Words[i]
		if t.Rep == types.RepFloat {
			word = orderedFloat(word)
		}
		if len(s.values.Words) == cap(s.values.Words) {
			c.held -= s.values.Size()
			s.values.Reserve(4, 0)
			c.held += s.values.Size()
		}
		s.values.Words = append(s.values.Words, word)
	}
	return nil
}

// GiveBack implements function.Hoarder.
func (c *collector) GiveBack(visit func(group int, args []*vector.Vector) error) error {
	args := vector.NewBatch(len(c.call.Args)).Columns
	values := args[len(args)-1]
	for g := range c.groups {
		s := &c.groups[g]
		for from := 0; from < s.count; from += vector.BatchRows {
			to := min(from+vector.BatchRows, s.count)
			if len(args) > 1 {
				args[0].Fill(c.call.Args[0], s.direct.value, to-from)
			}
			values.Reset(vector.KindOf(orderedBy(c.call)), 0)
			for i := from; i < to; i++ {
				values.AppendValue(s.at(c.call, i))
			}
			if err := visit(g, args); err != nil {
				return err
			}
		}
	}
	return nil
}

// at returns the value that is i-th in values.
func (s *sorted) at(c *function.Call, i int) value {
	if s.unordered && s.values.Kind != vector.Bytes {
		return s.valueOf(c, s.values.Words[i])
	}
	return s.values.Value(i, nil)
}

func (c *collector) Final(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.KindOf(c.call.Result), 0)
	for g := from; g < to; g++ {
		pgerr.CheckInterrupt(c.call.Ctx)
		result := types.Null
		if s := &c.groups[g]; s.direct.seen {
			s.sortUnlessWords(c.call)
			result = c.final(s, c.call)
		}
		out.AppendValue(result)
	}
	return nil
}

// sortUnlessWords sorts numerics that have turned out not to share a scale.
func (s *sorted) sortUnlessWords(c *function.Call) {
	if !s.unordered || s.values.Kind != vector.Bytes {
		return
	}
	order := vector.Sequence(nil, s.values.Len())
	slices.SortStableFunc(order, func(a, b int32) int {
		pgerr.CheckInterrupt(c.Ctx)
		return orderedBy(c).Compare(s.values.Value(int(a), nil), s.values.Value(int(b), nil))
	})
	var inOrder vector.Vector
	inOrder.Append(&s.values, order)
	s.values, s.unordered = inOrder, false
}

// nth returns the value that is i-th in order.
func (s *sorted) nth(c *function.Call, i int) value {
	if s.ranks != nil {
		i, _ = slices.BinarySearch(s.ranks, i)
	}
	if !s.unordered {
		return s.values.Value(i, nil)
	}
	return s.valueOf(c, nthWord(s.values.Words, i))
}

func (s *sorted) valueOf(c *function.Call, word int64) value {
	if s.values.Kind == vector.Scaled {
		return value{Bytes: decimal.AppendScaled(nil, word, s.values.Scale)}
	}
	if orderedBy(c).Rep == types.RepFloat {
		word = floatOfOrdered(word)
	}
	return value{Word: word}
}

// nthWord counts the words by their leading bits, and goes on with only those that
// fall where the i-th does. It may reorder them.
func nthWord(words []int64, i int) int64 {
	const fewWords, digitBits = 64, 10
	for len(words) > fewWords {
		least, greatest := (&vector.Vector{Words: words}).WordRange()
		if least == greatest {
			return least
		}
		shift := max(bits.Len64(uint64(greatest-least))-digitBits, 0) & 63
		var counts [1 << digitBits]int32
		for _, word := range words {
			counts[uint64(word-least)>>shift%(1<<digitBits)]++
		}
		digit := 0
		for ; i >= int(counts[digit]); digit++ {
			i -= int(counts[digit])
		}
		rest, n := make([]int64, counts[digit]+1), 0
		for _, word := range words {
			rest[n] = word
			n += vector.Bit(uint64(word-least)>>shift == uint64(digit))
		}
		words = rest[:n]
	}
	slices.Sort(words)
	return words[i]
}

func mode() overload {
	o := orderedSet("anyelement -> anyelement", func(s *sorted, c *function.Call) (best value) {
		at := func(i int) value { return s.at(c, i) }
		if s.unordered {
			sortWords(s.values.Words)
		}
		longest, start := 0, 0
		for i, word := range s.values.Words {
			if word != s.values.Words[start] && c.Result.Compare(at(start), at(i)) != 0 {
				start = i
			}
			if i+1-start > longest {
				longest, best = i+1-start, at(start)
			}
		}
		return best
	})
	o.Aggregate.OrdersWords = true
	o.Aggregate.NewCounted = func(c *function.Call) function.Accumulator { return modeOfSorted.New(c) }
	return o
}

// longestRun is the longest run of equal values so far, and the latest.
type longestRun struct {
	best, latest             kept
	bestLength, latestLength int
}

var modeOfSorted = kernel.Fold[longestRun]{
	Add: func(s *longestRun, r *row) {
		if v := r.Value(0); !s.latest.seen || r.Result.Compare(s.latest.value, v) != 0 {
			s.latest.set(v)
			s.latestLength = 0
		}
		s.latestLength++
		if s.latestLength > s.bestLength {
			s.best.set(s.latest.value)
			s.bestLength = s.latestLength
		}
	},
	Final: func(s *longestRun, c *function.Call) value { return s.best.result(c) },
	Size:  func(s *longestRun) int { return s.best.size() + s.latest.size() },
}

// sortWords sorts by counting if the words are more than their possible values.
func sortWords(words []int64) {
	least, greatest := (&vector.Vector{Words: words}).WordRange()
	if uint64(greatest-least) >= uint64(len(words)) {
		slices.Sort(words)
		return
	}
	counts := make([]int32, greatest-least+1)
	for _, word := range words {
		counts[word-least]++
	}
	words = words[:0]
	for offset, count := range counts {
		for range count {
			words = append(words, least+int64(offset))
		}
	}
}
