// Package sorter orders rows that are in memory.
//
// It sorts by eight bytes of one key at a time, by radix, and then only the runs
// that still tie by the next bytes or the next key. So no step compares through a
// function or a type, and later keys are seldom read. The sort is stable.
//
// This package is part of the engine's inside and has no stable API.
package sorter

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// BytesPerRow is the memory that sorting needs besides the rows.
const BytesPerRow = 36

type item struct {
	prefix uint64
	row    int32
}

// task is a run of rows that tie on the keys before key, and on depth bytes of it.
type task struct{ from, to, key, depth int }

// Sorter keeps its buffers from one sort to the next. The zero Sorter is ready.
type Sorter struct {
	columns      []*vector.Vector
	types        []types.T
	order        []logical.SortKey
	keys         []*vector.Vector // converted on first use
	items, spare []item
	tasks        []task
	rows         []int32
}

// Order returns the positions of the rows in sorted order. order[k] is for
// columns[k], whose type is columnTypes[k].
func Order(ctx context.Context, columns []*vector.Vector, columnTypes []types.T, order []logical.SortKey) ([]int32, error) {
	return new(Sorter).Order(ctx, columns, columnTypes, order)
}

// Order is the function Order, with a result that lasts until the next call.
func (s *Sorter) Order(ctx context.Context, columns []*vector.Vector, columnTypes []types.T, order []logical.SortKey) ([]int32, error) {
	n := columns[0].Len()
	s.columns = columns
	s.types = columnTypes
	s.order = order
	s.keys = make([]*vector.Vector, len(order))
	s.tasks = s.tasks[:0]
	s.items = vector.Resize(s.items, n)
	s.spare = vector.Resize(s.spare, n)
	s.rows = vector.Resize(s.rows, n)
	for i := range s.items {
		s.items[i].row = int32(i)
	}
	for s.push(task{to: n}); len(s.tasks) > 0; {
		t := s.tasks[len(s.tasks)-1]
		s.tasks = s.tasks[:len(s.tasks)-1]
		if t.to-t.from > vector.BatchRows && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		s.refine(t)
	}
	for i, it := range s.items {
		s.rows[i] = it.row
	}
	return s.rows, nil
}

func (s *Sorter) push(t task) {
	if t.to-t.from > 1 && t.key < len(s.order) {
		s.tasks = append(s.tasks, t)
	}
}

func (s *Sorter) key(k int) *vector.Vector {
	if s.keys[k] == nil {
		// Within one vector, scaled numerics order as their words do.
		if s.keys[k] = s.columns[k]; s.keys[k].Kind != vector.Scaled {
			s.keys[k] = (&vector.Keyer{Type: s.types[k].Underlying()}).Keys(s.columns[k])
		}
	}
	return s.keys[k]
}

// prefixBytes of a string go into a prefix, above a byte that says how many there
// were, or that more follow.
const prefixBytes = 7

func (s *Sorter) refine(t task) {
	v := s.key(t.key)
	if t.depth == 0 && v.Nulls != nil {
		t = s.setNullsApart(t, v.Nulls)
	}
	items := s.items[t.from:t.to]
	flip := -uint64(vector.Bit(s.order[t.key].Desc))
	for i, it := range items {
		if v.Kind == vector.Bytes {
			items[i].prefix = stringPrefix(v.Bytes(int(it.row))[t.depth:]) ^ flip
		} else {
			items[i].prefix = uint64(v.Words[it.row]) ^ 1<<63 ^ flip
		}
	}
	sortItems(items, s.spare[t.from:t.to])
	for from, to := 0, 0; from < len(items); from = to {
		for to < len(items) && items[to].prefix == items[from].prefix {
			to++
		}
		if v.Kind == vector.Bytes && byte(items[from].prefix^flip) > prefixBytes {
			s.push(task{t.from + from, t.from + to, t.key, t.depth + prefixBytes})
		} else {
			s.push(task{t.from + from, t.from + to, t.key + 1, 0})
		}
	}
}

func stringPrefix(b []byte) uint64 {
	if len(b) > prefixBytes {
		return binary.BigEndian.Uint64(b)&^0xff | (prefixBytes + 1)
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.BigEndian.Uint64(padded[:]) | uint64(len(b))
}

// setNullsApart moves a run's NULLs to their end of it, and returns the rest.
func (s *Sorter) setNullsApart(t task, nulls []bool) task {
	nullsFirst := s.order[t.key].NullsFirst
	front := s.items[t.from:t.from]
	back := s.spare[t.from:t.from]
	for _, it := range s.items[t.from:t.to] {
		if nulls[it.row] == nullsFirst {
			front = append(front, it)
		} else {
			back = append(back, it)
		}
	}
	middle := t.from + len(front)
	copy(s.items[middle:], back)
	if nullsFirst {
		s.push(task{t.from, middle, t.key + 1, 0})
		return task{middle, t.to, t.key, 0}
	}
	s.push(task{middle, t.to, t.key + 1, 0})
	return task{t.from, middle, t.key, 0}
}

// sortItems sorts by the highest eight bits that differ, and then each bucket likewise.
func sortItems(items, spare []item) {
	const insertionLimit = 32
	if len(items) <= insertionLimit {
		for i := 1; i < len(items); i++ {
			it, j := items[i], i
			for ; j > 0 && items[j-1].prefix > it.prefix; j-- {
				items[j] = items[j-1]
			}
			items[j] = it
		}
		return
	}
	least := items[0].prefix
	greatest := items[0].prefix
	ordered := true
	for _, it := range items {
		ordered = ordered && it.prefix >= greatest
		least = min(least, it.prefix)
		greatest = max(greatest, it.prefix)
	}
	if ordered {
		return
	}
	shift := max(bits.Len64(greatest-least)-8, 0) & 63
	var ends [256]int32
	for _, it := range items {
		ends[byte((it.prefix-least)>>shift)]++
	}
	var start int32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for _, it := range items {
		end := &ends[byte((it.prefix-least)>>shift)]
		spare[*end] = it
		*end++
	}
	copy(items, spare)
	start = 0
	for _, end := range ends {
		if shift > 0 && end-start > 1 {
			sortItems(items[start:end], spare[start:end])
		}
		start = end
	}
}
