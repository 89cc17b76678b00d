package builtin

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// sorted is one group's rows of an ordered-set aggregate, and its first argument.
// If the call is Unordered, values has words in any order, with floats as by orderedFloat.
type sorted struct {
	values vector.Vector
	direct kept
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
			s.values.Kind = vector.KindOf(t)
		}
		if !c.call.Unordered {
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

func (c *collector) Final(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.KindOf(c.call.Result), 0)
	for g := from; g < to; g++ {
		result := types.Null
		if s := &c.groups[g]; s.direct.seen {
			result = c.final(s, c.call)
		}
		out.AppendValue(result)
	}
	return nil
}

// nth returns the value that is i-th in order.
func (s *sorted) nth(c *function.Call, i int) value {
	switch {
	case !c.Unordered:
		return s.values.Value(i, nil)
	case orderedBy(c).Rep == types.RepFloat:
		return value{Word: floatOfOrdered(nthWord(s.values.Words, i))}
	}
	return value{Word: nthWord(s.values.Words, i)}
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

func mode(s *sorted, c *function.Call) (best value) {
	longest, start := 0, 0
	for i := range s.values.Len() {
		if c.Result.Compare(s.values.Value(start, nil), s.values.Value(i, nil)) != 0 {
			start = i
		}
		if i+1-start > longest {
			longest, best = i+1-start, s.values.Value(start, nil)
		}
	}
	return best
}
