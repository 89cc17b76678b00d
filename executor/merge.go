package executor

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// merger interleaves ordered streams. Of rows that tie, an earlier stream's come first.
type merger struct {
	order   []logical.SortKey
	streams []*stream
	// heap has the streams that have rows, least first.
	heap        []*stream
	started     bool
	picks       []pick
	rows        []int32
	staged, out *vector.Batch
}

type stream struct {
	operator
	number int
	reader keyReader
	batch  *vector.Batch
	keys   []*vector.Vector
	// leading has the words of the first key, if they alone order it.
	leading []int64
	// The rows in [first, row) are picked, and row first is staged at offset.
	first, row, offset int
}

type pick struct {
	from *stream
	row  int
}

func (w *worker) newMerger(inputs []operator, columns outputColumns, order []logical.SortKey) operator {
	return w.newOrdering(columns, order).merging(inputs)
}

func (o ordering) merging(inputs []operator) operator {
	m := &merger{order: o.order, staged: vector.NewBatch(len(o.columns)), out: vector.NewBatch(len(o.columns))}
	for i, input := range inputs {
		m.streams = append(m.streams, &stream{operator: input, number: i, reader: o.newKeyReader()})
	}
	return m
}

func (m *merger) close() {
	for _, s := range m.streams {
		s.close()
	}
}

func (m *merger) compare(a, b *stream) int {
	if c := m.compareKeys(a, b); c != 0 {
		return c
	}
	return a.number - b.number
}

func (m *merger) compareKeys(a, b *stream) int {
	if a.leading != nil && b.leading != nil {
		if c := cmp.Compare(a.leading[a.row], b.leading[b.row]); c != 0 || len(m.order) == 1 {
			return c * direction(m.order[0])
		}
	}
	return compareRows(m.order, a.keys, a.row, b.keys, b.row)
}

// refill gives each stream that has used up its batch another, and orders the heap.
func (m *merger) refill() (err error) {
	if !m.started {
		m.started = true
		m.heap = slices.Clone(m.streams)
	}
	for _, s := range m.heap {
		if s.batch == nil || s.row == s.batch.Rows {
			if s.batch, err = s.next(); err != nil {
				return err
			}
			if s.row = 0; s.batch != nil {
				s.keys, s.leading = s.reader.keys(s.batch), nil
				if key := s.keys[0]; key.Kind != vector.Bytes && !key.HasNulls() {
					s.leading = key.Words
				}
			}
		}
		s.first = s.row
	}
	m.heap = slices.DeleteFunc(m.heap, func(s *stream) bool { return s.batch == nil })
	slices.SortStableFunc(m.heap, m.compare)
	return nil
}

func (m *merger) next() (*vector.Batch, error) {
	if err := m.refill(); err != nil || len(m.heap) == 0 {
		return nil, err
	}
	for m.picks = m.picks[:0]; len(m.picks) < vector.BatchRows; m.siftDown() {
		least := m.heap[0]
		m.picks = append(m.picks, pick{least, least.row})
		if least.row++; least.row == least.batch.Rows {
			break
		}
	}
	m.staged.Clear()
	for _, s := range m.heap {
		if s.offset = m.staged.Rows; s.first < s.row {
			m.out.Slice(s.batch, s.first, s.row)
			m.staged.Append(m.out, nil)
		}
	}
	m.rows = vector.Resize(m.rows, len(m.picks))
	for i, p := range m.picks {
		m.rows[i] = int32(p.from.offset + p.row - p.from.first)
	}
	m.out.Gather(m.staged, m.rows)
	return m.out, nil
}

func (m *merger) siftDown() {
	heap := m.heap
	for parent, child := 0, 1; child < len(heap); parent, child = child, 2*child+1 {
		if child+1 < len(heap) && m.compare(heap[child+1], heap[child]) < 0 {
			child++
		}
		if m.compare(heap[child], heap[parent]) >= 0 {
			return
		}
		heap[parent], heap[child] = heap[child], heap[parent]
	}
}
