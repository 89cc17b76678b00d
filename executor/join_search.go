package executor

import (
	"bytes"
	"math/bits"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// sortedColumn has a value in key form for each position of some timelines, and never falls within a group.
type sortedColumn struct {
	values *vector.Vector
	starts []int32
	// Values that are words also have a scale for each group, which cuts it into spans of equal
	// width. spans has their first positions, so a search starts close to its end.
	scales []spanScale
	spans  []int32
}

func newSortedColumn(values *vector.Vector, starts []int32) *sortedColumn {
	c := &sortedColumn{values: values, starts: starts}
	if values.Kind != vector.Bytes {
		c.cutIntoSpans()
	}
	return c
}

// spanScale puts a value in the span first + (value - least) >> shift, and at most in the span last.
type spanScale struct {
	least       int64
	first, last int32
	shift       uint8
}

func (s *spanScale) spanOf(value int64) int32 {
	return s.first + int32(min(uint64(max(value, s.least)-s.least)>>s.shift, uint64(s.last-s.first)))
}

// rowsPerSpan is the least that a span has on average.
const rowsPerSpan = 2

func (c *sortedColumn) cutIntoSpans() {
	c.scales = make([]spanScale, len(c.starts)-1)
	for group := range c.scales {
		start := c.starts[group]
		values := c.values.Words[start:c.starts[group+1]]
		s := &c.scales[group]
		s.first, s.last = int32(len(c.spans)), int32(len(c.spans))
		if len(values) > rowsPerSpan {
			s.least = values[0]
			width := uint64(values[len(values)-1] - s.least)
			s.shift = uint8(bits.Len64(width / uint64(len(values)/rowsPerSpan)))
			s.last += int32(width >> s.shift)
		}
		for i, value := range values {
			for int32(len(c.spans)) <= s.spanOf(value) {
				c.spans = append(c.spans, start+int32(i))
			}
		}
		if len(values) == 0 {
			c.spans = append(c.spans, start)
		}
	}
	c.spans = append(c.spans, int32(c.values.Len()))
}

// boundSearch finds where a bound divides each outer row's group.
type boundSearch struct {
	*sortedColumn
	outer keyReader
	// isLower is set if the positions that meet the bound come after the edge.
	isLower bool
	// passesEqual is 1 if a search ends after the values that equal its target, and 0 if before them.
	passesEqual int

	targets       *vector.Vector
	from, lengths []int32
}

func (w *worker) newBoundSearch(n *plan.Join, bound plan.JoinBound, column *sortedColumn) *boundSearch {
	picker := newPicker(n.Outer.Head().Columns, outputColumns{bound.Outer})
	keyers := hashtable.NewKeyers([]types.T{w.keyTypeOf(bound)})
	return &boundSearch{
		sortedColumn: column,
		outer:        keyReader{picker, keyers},
		isLower:      bound.Op == function.Greater || bound.Op == function.GreaterEqual,
		passesEqual:  vector.Bit(bound.Op == function.LessEqual || bound.Op == function.Greater),
	}
}

func (s *boundSearch) start(outer *vector.Batch) { s.targets = s.outer.keys(outer)[0] }

// edges returns the position in each row's group that divides those that meet the bound from the others.
// That of a NULL is arbitrary. It is a branch-free binary search, in which all rows take
// each step together, so that their cache misses overlap.
func (s *boundSearch) edges(outers, groups []int32) []int32 {
	s.from, s.lengths = vector.Resize(s.from, len(outers)), vector.Resize(s.lengths, len(outers))
	from, lengths := s.from[:len(outers)], s.lengths[:len(outers)]
	values, targets := s.values.Words, s.targets.Words
	firsts, spans := s.starts, groups
	if s.scales != nil {
		for i, group := range groups {
			from[i] = s.scales[group].spanOf(targets[outers[i]])
		}
		firsts, spans = s.spans, from
	}
	var longest int32
	for i, span := range spans {
		from[i], lengths[i] = firsts[span], firsts[span+1]-firsts[span]
		longest = max(longest, lengths[i])
	}
	last := int32(s.values.Len() - 1)
	for ; longest > 0; longest >>= 1 {
		for i, row := range outers {
			// A step passes the first half of what is left, or none. A search that has ended has a half of nothing.
			half := (lengths[i] + 1) >> 1
			middle := min(from[i]+max(half-1, 0), last)
			var passes int
			if s.scales == nil {
				passes = vector.Bit(bytes.Compare(s.values.Bytes(int(middle)), s.targets.Bytes(int(row))) < s.passesEqual)
			} else {
				passes = vector.Bit(values[middle] < targets[row]) | vector.Bit(values[middle] == targets[row])&s.passesEqual
			}
			from[i] += half & -int32(passes)
			lengths[i] >>= 1
		}
	}
	return from
}
