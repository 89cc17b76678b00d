package executor

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyReader takes some columns from batches, in key form.
type keyReader struct {
	*picker
	keyers *hashtable.Keyers
}

func (w *worker) newKeyReader(columns, keys layout) keyReader {
	return keyReader{newPicker(columns, keys), hashtable.NewKeyers(w.typesOf(keys))}
}

func (k keyReader) keys(b *vector.Batch) []*vector.Vector { return k.keyers.Keys(k.pick(b).Columns) }

// compareKeys orders two non-NULL values in key form.
func compareKeys(a *vector.Vector, i int, b *vector.Vector, j int) int {
	if a.Kind == vector.Bytes {
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// compareRows orders two rows of keys in key form.
func compareRows(order []logical.SortKey, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for k, key := range order {
		var c int
		reversed := key.Desc
		if aNull, bNull := a[k].IsNull(i), b[k].IsNull(j); aNull || bNull {
			c, reversed = vector.Bit(aNull)-vector.Bit(bNull), key.NullsFirst
		} else {
			c = compareKeys(a[k], i, b[k], j)
		}
		if c != 0 && reversed {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return 0
}

// changes finds the rows of a stream whose keys differ from those of the row before.
type changes struct {
	reader   keyReader
	order    []logical.SortKey
	previous *vector.Batch
	changed  []bool
}

func (w *worker) newChanges(columns, keys layout) *changes {
	return &changes{reader: w.newKeyReader(columns, keys), order: make([]logical.SortKey, len(keys)), previous: vector.NewBatch(len(keys))}
}

func (c *changes) find(b *vector.Batch) []bool {
	keys := c.reader.keys(b)
	c.changed = vector.Resize(c.changed, b.Rows)
	clear(c.changed)
	c.changed[0] = c.previous.Rows == 0 || compareRows(c.order, keys, 0, c.previous.Columns, 0) != 0
	for k, v := range keys {
		changed, words := c.changed, v.Words[:len(c.changed)]
		if v.Kind != vector.Bytes && v.Nulls == nil {
			for i := 1; i < len(words); i++ {
				changed[i] = vector.Bit(changed[i])|vector.Bit(words[i] != words[i-1]) != 0
			}
			continue
		}
		for i := 1; i < len(words); i++ {
			if !changed[i] && (words[i] != words[i-1] || v.IsNull(i) != v.IsNull(i-1)) {
				changed[i] = compareRows(c.order[k:k+1], keys[k:], i, keys[k:], i-1) != 0
			}
		}
	}
	c.previous.Clear()
	c.previous.Append(&vector.Batch{Columns: keys}, []int32{int32(b.Rows - 1)})
	return c.changed
}

// merger interleaves ordered streams.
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

func (w *worker) newMerger(inputs []operator, columns layout, order []logical.SortKey) operator {
	m := &merger{order: order, staged: vector.NewBatch(len(columns)), out: vector.NewBatch(len(columns))}
	for _, input := range inputs {
		m.streams = append(m.streams, &stream{operator: input, reader: w.newKeyReader(columns, plan.SortColumns(order))})
	}
	return m
}

func (m *merger) close() {
	for _, s := range m.streams {
		s.close()
	}
}

func (m *merger) compare(a, b *stream) int {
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
		m.started, m.heap = true, slices.Clone(m.streams)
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
