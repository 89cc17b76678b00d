package table

import (
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Memtable is the rows of a fragment that is in memory. Others may read while one appends.
type Memtable struct {
	columns []datafile.Column // catalog.RowID comes first
	bytes   atomic.Int64

	mu    sync.RWMutex
	batch *vector.Batch
	// These are derived from the batch when a reader asks.
	packed    map[catalog.ColumnID]*vector.Packed
	summaries map[summaryKey]*datafile.Summary
	extremes  map[catalog.ColumnID]*extremes

	indexesMu sync.Mutex
	indexes   Indexes
}

// Indexes is what package index keeps with a memtable.
type Indexes interface {
	// UndoAfter says that the rows which were deleted after seq are back.
	UndoAfter(seq uint64)
}

// extremes are the least and greatest word among a column's first rows.
type extremes struct {
	rows   int
	lo, hi int64
}

func newMemtable(columns []datafile.Column) *Memtable {
	return &Memtable{columns: columns, batch: vector.NewBatch(len(columns))}
}

// Indexes returns the memtable's indexes, which the first call creates.
func (m *Memtable) Indexes(create func() Indexes) Indexes {
	m.indexesMu.Lock()
	defer m.indexesMu.Unlock()
	if m.indexes == nil {
		m.indexes = create()
	}
	return m.indexes
}

func (m *Memtable) discardIndexes() {
	m.indexesMu.Lock()
	defer m.indexesMu.Unlock()
	m.indexes = nil
}

func (m *Memtable) undoIndexesAfter(seq uint64) {
	m.indexesMu.Lock()
	defer m.indexesMu.Unlock()
	if m.indexes != nil {
		m.indexes.UndoAfter(seq)
	}
}

// append returns the new number of rows.
func (m *Memtable) append(b *vector.Batch, rows []int32) int {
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
func (m *Memtable) vector(id catalog.ColumnID) *vector.Vector {
	for i := range m.columns {
		if m.columns[i].ID == id {
			return m.batch.Columns[i]
		}
	}
	return nil
}

// gather makes dst a copy of the given rows of one of m's columns.
func (m *Memtable) gather(dst, column *vector.Vector, positions []int32) {
	dst.Reset(dst.Kind, 0)
	m.mu.RLock()
	defer m.mu.RUnlock()
	dst.Append(column, positions)
}

// pack returns the first rows of a column that m has.
func (m *Memtable) pack(id catalog.ColumnID, rows int) *vector.Packed {
	m.mu.Lock()
	defer m.mu.Unlock()
	if packed := m.packed[id]; packed != nil && packed.Len() == rows {
		return packed
	}
	// The prefix shares the heap, which only grows.
	prefix := *m.vector(id)
	prefix.Words = prefix.Words[:rows]
	if prefix.Nulls != nil {
		prefix.Nulls = prefix.Nulls[:rows]
	}
	packed := vector.Pack(&prefix)
	lazymap.Set(&m.packed, id, packed)
	return packed
}

// summary describes a column that m has, as it was at most an eighth of its rows ago.
func (m *Memtable) summary(id catalog.ColumnID, t types.T) *datafile.Summary {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := summaryKey{column: id, typ: t.OID}
	if known := m.summaries[key]; known != nil && known.Rows+known.Rows/8 >= m.batch.Rows {
		return known
	}
	summary := datafile.Summarize(t, m.vector(id))
	lazymap.Set(&m.summaries, key, &summary)
	return &summary
}

// wordRange encloses the words of a column that m has, those of NULLs included.
func (m *Memtable) wordRange(id catalog.ColumnID) (lo, hi int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	words := m.vector(id).Words
	e := m.extremes[id]
	if e == nil {
		e = &extremes{lo: words[0], hi: words[0]}
		lazymap.Set(&m.extremes, id, e)
	}
	for _, word := range words[e.rows:] {
		e.lo = min(e.lo, word)
		e.hi = max(e.hi, word)
	}
	e.rows = len(words)
	return e.lo, e.hi
}
