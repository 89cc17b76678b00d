package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// memRows is the rows of a part that is in memory. Others may read while one appends.
type memRows struct {
	columns []datafile.Column // catalog.RowID comes first
	bytes   atomic.Int64

	mu        sync.RWMutex
	batch     *vector.Batch
	packed    map[catalog.ColumnID]*vector.Packed
	summaries map[summaryKey]*datafile.Summary
	extremes  map[catalog.ColumnID]*extremes

	indexMu sync.Mutex
	indexes map[string]*memIndex
}

// extremes are the least and greatest word among a column's first rows.
type extremes struct {
	rows   int
	lo, hi int64
}

func newMemRows(columns []datafile.Column) *memRows {
	return &memRows{columns: columns, batch: vector.NewBatch(len(columns))}
}

// append returns the new number of rows.
func (m *memRows) append(b *vector.Batch, rows []int32) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.batch.Append(b, rows)
	bytes := 0
	for _, v := range m.batch.Columns {
		bytes += 8*len(v.Words) + len(v.Nulls) + len(v.Heap())
	}
	m.bytes.Store(int64(bytes))
	m.packed = nil
	return m.batch.Rows
}

// vector returns a column, or nil if the rows are older than it. Reading it needs m.mu.
func (m *memRows) vector(id catalog.ColumnID) *vector.Vector {
	if i := slices.IndexFunc(m.columns, func(c datafile.Column) bool { return c.ID == id }); i >= 0 {
		return m.batch.Columns[i]
	}
	return nil
}

// appendTo adds the given rows of one of m's columns to dst.
func (m *memRows) appendTo(dst, column *vector.Vector, positions []int32) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	dst.Append(column, positions)
}

// pack returns the first rows of a column that m has.
func (m *memRows) pack(id catalog.ColumnID, rows int) *vector.Packed {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.packed[id]; p != nil && p.Len() == rows {
		return p
	}
	// The prefix shares the heap, which only grows.
	prefix := *m.vector(id)
	prefix.Words = prefix.Words[:rows]
	if prefix.Nulls != nil {
		prefix.Nulls = prefix.Nulls[:rows]
	}
	return remember(&m.packed, id, vector.Pack(&prefix))
}

// summary describes a column that m has, as it was at most an eighth of its rows ago.
func (m *memRows) summary(id catalog.ColumnID, t types.T) *datafile.Summary {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := summaryKey{id, t.OID}
	if s := m.summaries[key]; s != nil && s.Rows+s.Rows/8 >= m.batch.Rows {
		return s
	}
	return remember(&m.summaries, key, new(datafile.Summarize(t, m.vector(id))))
}

// wordRange encloses the words of a column that m has, those of NULLs included.
func (m *memRows) wordRange(id catalog.ColumnID) (lo, hi int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	words, e := m.vector(id).Words, m.extremes[id]
	if e == nil {
		e = remember(&m.extremes, id, &extremes{lo: words[0], hi: words[0]})
	}
	for _, w := range words[e.rows:] {
		e.lo, e.hi = min(e.lo, w), max(e.hi, w)
	}
	e.rows = len(words)
	return e.lo, e.hi
}

// remember sets an entry of a map that may not exist yet.
func remember[K comparable, V any](m *map[K]V, key K, value V) V {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
	return value
}
