package executor

import (
	"slices"
	gosort "sort"

	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/sql/vector"
)

// merger interleaves ordered streams. Of rows that tie, an earlier stream's come first.
//
// It collects, from all streams, the rows up to a bound that no later row can precede,
// and sorts those. A radix sort within the cache is quicker than a comparison for each row.
type merger struct {
	ordering
	w *worker
	// live are the streams that have not ended.
	streams, live []*stream
	staged        *vector.Batch
	stagedKeys    *vector.Batch
	sorter        sorter.Sorter
	// waiting are the staged rows that have yet to be yielded, in order.
	waiting []int32
	out     *vector.Batch
	taken   []int32
}

type stream struct {
	operator
	reader keyReader
	batch  *vector.Batch
	keys   []*vector.Vector
	// row is the batch's first that has not been staged.
	row int
}

func (w *worker) newMerger(inputs []operator, o ordering) operator {
	m := &merger{
		ordering:   o,
		w:          w,
		staged:     vector.NewBatch(len(o.columns)),
		stagedKeys: vector.NewBatch(len(o.order)),
		out:        vector.NewBatch(len(o.columns)),
	}
	for _, input := range inputs {
		m.streams = append(m.streams, &stream{operator: input, reader: o.newKeyReader()})
	}
	m.live = slices.Clone(m.streams)
	return m
}

func (m *merger) close() {
	for _, s := range m.streams {
		s.close()
	}
}

func (s *stream) isUsedUp() bool { return s.batch == nil || s.row == s.batch.Rows }

// refill gives each stream that has used up its batch another.
func (m *merger) refill() (err error) {
	for _, s := range m.live {
		if !s.isUsedUp() {
			continue
		}
		if s.batch, err = s.next(); err != nil {
			return err
		}
		if s.row = 0; s.batch != nil {
			s.keys = s.reader.keys(s.batch)
		}
	}
	m.live = slices.DeleteFunc(m.live, (*stream).isUsedUp)
	return nil
}

func (m *merger) next() (_ *vector.Batch, err error) {
	if len(m.waiting) == 0 {
		if err := m.refill(); err != nil || len(m.live) == 0 {
			return nil, err
		}
		m.staged.Clear()
		m.stagedKeys.Clear()
		for m.staged.Rows < vector.BatchRows/2 && !slices.ContainsFunc(m.live, (*stream).isUsedUp) {
			m.stage()
		}
		if m.waiting, err = m.sorter.Order(m.w.ctx, m.stagedKeys.Columns, nil, m.order); err != nil {
			return nil, err
		}
	}
	m.out.Gather(m.staged, m.waiting[:min(len(m.waiting), vector.BatchRows)])
	m.waiting = m.waiting[m.out.Rows:]
	return m.out, nil
}

// stage looks a few rows ahead in each stream, and takes all rows up to the least of those.
func (m *merger) stage() {
	reach := max(vector.BatchRows/len(m.live), 1)
	lookAhead := func(s *stream) int { return min(s.row+reach, s.batch.Rows) - 1 }
	bound := slices.MinFunc(m.live, func(a, b *stream) int {
		return compareRows(m.order, a.keys, lookAhead(a), b.keys, lookAhead(b))
	})
	boundRow := lookAhead(bound)
	takesTies := true
	for _, s := range m.live {
		m.taken = m.taken[:0]
		end := gosort.Search(lookAhead(s)+1-s.row, func(i int) bool {
			order := compareRows(m.order, s.keys, s.row+i, bound.keys, boundRow)
			return order > 0 || order == 0 && !takesTies
		}) + s.row
		for ; s.row < end; s.row++ {
			m.taken = append(m.taken, int32(s.row))
		}
		if len(m.taken) > 0 {
			m.staged.Append(s.batch, m.taken)
			m.stagedKeys.Append(&vector.Batch{Columns: s.keys}, m.taken)
		}
		takesTies = takesTies && s != bound
	}
}
