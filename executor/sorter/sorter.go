// Package sorter orders rows that are in memory.
//
// It sorts by a few bytes of one key at a time, by radix, and then only the runs
// that still tie by the next bytes or the next key. So no step compares through a
// function or a type, and later keys are seldom read. The sort is stable.
//
// This package is part of the engine's inside and has no stable API.
package sorter

import (
	"context"
	"math/bits"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// BytesPerRow is the memory that sorting needs besides the rows.
const BytesPerRow = 28

// run is some rows that tie on the keys before key, and on depth bytes of it.
type run struct{ from, to, key, depth int }

func (r run) len() int { return r.to - r.from }

func (r run) atNextKey() run { return run{r.from, r.to, r.key + 1, 0} }

// Sorter keeps its buffers from one sort to the next. The zero Sorter is ready.
type Sorter struct {
	ctx     context.Context
	columns []*vector.Vector
	types   []types.T
	order   []logical.SortKey
	keys    []*vector.Vector // converted on first use
	rows    []int32
	// An item is as much of a row's key as fits above its place in its run.
	items []uint64
	radix radixSorter
}

// Order returns the positions of the rows in sorted order. order[k] is for
// columns[k], whose type is columnTypes[k].
func Order(ctx context.Context, columns []*vector.Vector, columnTypes []types.T, order []logical.SortKey) ([]int32, error) {
	return new(Sorter).Order(ctx, columns, columnTypes, order)
}

// Order is the function Order, with a result that lasts until the next call. If columnTypes is nil, the columns are in key form.
func (s *Sorter) Order(ctx context.Context, columns []*vector.Vector, columnTypes []types.T, order []logical.SortKey) ([]int32, error) {
	n := columns[0].Len()
	s.ctx = ctx
	s.columns = columns
	s.types = columnTypes
	s.order = order
	s.keys = make([]*vector.Vector, len(order))
	s.rows = vector.Sequence(s.rows, n)
	s.items = vector.Resize(s.items, n)
	s.sort(run{to: n})
	if n > vector.BatchRows && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return s.rows, nil
}

func (s *Sorter) key(k int) *vector.Vector {
	if s.keys[k] == nil {
		v := s.columns[k]
		// Within one vector, scaled numerics order as their words do.
		if v.Kind != vector.Scaled && s.types != nil {
			v = (&vector.Keyer{Type: s.types[k].Underlying()}).Keys(v)
		}
		const rowsPerEntry = 4
		if v.Dict != nil && v.Dict.Len() > 0 && v.Dict.Len()*rowsPerEntry <= v.Len() {
			v = s.ranked(v)
		}
		s.keys[k] = v
	}
	return s.keys[k]
}

// ranked replaces the codes of strings by words that order as the strings do.
func (s *Sorter) ranked(v *vector.Vector) *vector.Vector {
	dict := v.Dict
	order, _ := Order(s.ctx, []*vector.Vector{dict}, nil, make([]logical.SortKey, 1)) // an error ends this sort too
	ranks := make([]int64, dict.Len())
	for i := 1; i < len(order); i++ {
		code, before := int(order[i]), int(order[i-1])
		ranks[code] = ranks[before] + int64(vector.Bit(dict.Text(code) != dict.Text(before)))
	}
	ranked := &vector.Vector{Nulls: v.Nulls, Words: vector.Resize([]int64(nil), v.Len())}
	for i, code := range v.Words {
		ranked.Words[i] = ranks[code]
	}
	return ranked
}

func (s *Sorter) sort(r run) {
	for r.len() > 1 && r.key < len(s.order) && (r.len() <= vector.BatchRows || s.ctx.Err() == nil) {
		v := s.key(r.key)
		if r.depth == 0 && v.Nulls != nil {
			r = s.setNullsApart(r, v.Nulls)
		}
		if r.len() > 1 {
			r = s.step(r, v)
		}
	}
}

// step sorts a run by the next bits of its key, and then whatever still ties. If all rows do, it returns what is left to do.
func (s *Sorter) step(r run, v *vector.Vector) run {
	rows, items := s.rows[r.from:r.to], s.items[r.from:r.to]
	placeBits := bits.Len(uint(len(rows)-1)) & 63
	flip := -uint64(vector.Bit(s.order[r.key].Desc))
	width := prefixWidth(64 - placeBits)
	if v.Kind == vector.Bytes {
		readPrefixes(items, v, rows, r.depth, width, flip)
	} else {
		readWords(items, v.Words, rows, flip)
	}
	least, greatest, ordered := survey(items)
	if least == greatest {
		if v.Kind == vector.Bytes && goesOn(least^flip, width) {
			r.depth = commonLength(v, rows, r.depth+width)
			return r
		}
		return r.atNextKey()
	}
	dropped := max(bits.Len64(greatest-least)+placeBits-64, 0) & 63
	for i, key := range items {
		items[i] = (key-least)>>dropped<<placeBits | uint64(i)
	}
	if !ordered {
		s.reorder(rows, items, placeBits)
	}
	if dropped == 0 && v.Kind != vector.Bytes && r.key == len(s.order)-1 {
		return run{}
	}
	var to int
	for from := 0; from < len(items); from = to {
		key := items[from] >> placeBits
		for to = from + 1; to < len(items) && items[to]>>placeBits == key; {
			to++
		}
		switch ties := (run{r.from + from, r.from + to, r.key, r.depth}); {
		case ties.len() == 1:
		case dropped > 0:
			s.sort(ties)
		case v.Kind == vector.Bytes && goesOn((key+least)^flip, width):
			ties.depth += width
			s.sort(ties)
		default:
			s.sort(ties.atNextKey())
		}
	}
	return run{}
}

func readWords(items []uint64, words []int64, rows []int32, flip uint64) {
	for i, row := range rows[:len(items)] {
		items[i] = uint64(words[row]) ^ 1<<63 ^ flip
	}
}

// reorder sorts the items, and the rows with them.
func (s *Sorter) reorder(rows []int32, items []uint64, placeBits int) {
	spare := s.radix.sort(items)
	places := uint64(1)<<placeBits - 1
	for i, item := range items {
		spare[i] = uint64(rows[item&places])
	}
	for i := range rows {
		rows[i] = int32(spare[i])
	}
}

// setNullsApart moves a run's NULLs to their end of it, sorts those, and returns the rest.
func (s *Sorter) setNullsApart(r run, nulls []bool) run {
	nullsFirst := s.order[r.key].NullsFirst
	middle := r.from
	back := s.items[r.from:r.from]
	for _, row := range s.rows[r.from:r.to] {
		if nulls[row] == nullsFirst {
			s.rows[middle] = row
			middle++
		} else {
			back = append(back, uint64(row))
		}
	}
	for i, row := range back {
		s.rows[middle+i] = int32(row)
	}
	front, rest := run{r.from, middle, r.key, 0}, run{middle, r.to, r.key, 0}
	if nullsFirst {
		s.sort(front.atNextKey())
		return rest
	}
	s.sort(rest.atNextKey())
	return front
}
