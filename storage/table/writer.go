package table

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Writer makes a table's new fragments, for a transaction or a compaction. It
// sorts rows by segment and partition into memtables, keeping their order, and
// writes each full one as a file in the background.
//
// Any goroutine may append. Close must follow, whatever else does.
type Writer struct {
	Space   *Space
	Buffer  *Buffer
	Storage catalog.OID
	// Uncommitted says that sequence numbers are those of a transaction's statements.
	Uncommitted bool
	// Clustered says that rows come in the order of the table's cluster_by.
	Clustered bool

	// writing is read-locked for each file being written. A WaitGroup would not
	// let one goroutine start a file while another waits.
	writing sync.RWMutex
	// spare is the last rowPreparer that was used, unless another goroutine has taken it.
	spare atomic.Pointer[rowPreparer]

	mu            sync.Mutex
	buckets       map[Placement]*bucket
	fragments     []*Fragment
	partitionRows map[string]int
	indexer       Indexer
	// failure is the error of a file that could not be written. Its rows stay in memory.
	failure error
}

// bucket collects the rows of one placement.
type bucket struct {
	writer *Writer

	mu sync.Mutex
	// open is the memtable that takes them, or nil, and bytes is its size.
	open  *Fragment
	bytes atomic.Int64
	// lastSizes has the size of each column of the last full memtable, which the next will grow to.
	lastSizes []columnSize
}

type columnSize struct{ rows, heap int }

// Indexer writes the indexes of a new file, while its fragment still has the rows in memory.
type Indexer func(*Fragment, *File)

// SetIndexer applies to the files that are written from now on.
func (w *Writer) SetIndexer(indexer Indexer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.indexer = indexer
}

// Fragments returns all that the writer has made so far.
func (w *Writer) Fragments() []*Fragment {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fragments
}

// Insert adds rows that have a vector for each of the table's own columns.
func (w *Writer) Insert(def *catalog.Table, rows *vector.Batch, ids []int64, seq uint64) error {
	preparer := w.takePreparer(def)
	defer w.putPreparer(preparer)
	return w.place(preparer, preparer.columns, preparer.storedBatch(rows, ids), seq)
}

func (w *Writer) takePreparer(def *catalog.Table) *rowPreparer {
	if preparer := w.spare.Swap(nil); preparer != nil && preparer.def == def {
		return preparer
	}
	return newRowPreparer(def)
}

func (w *Writer) putPreparer(preparer *rowPreparer) {
	preparer.forgetRows()
	w.spare.Store(preparer)
}

// Append adds a batch of the given columns, which begin with the table's
// StoredColumns. An error is that of a file of earlier rows.
func (w *Writer) Append(def *catalog.Table, columns []datafile.Column, b *vector.Batch, seq uint64) error {
	return w.place(newRowPreparer(def), columns, b, seq)
}

func (w *Writer) place(preparer *rowPreparer, columns []datafile.Column, b *vector.Batch, seq uint64) error {
	def := preparer.def
	segments := w.Space.SegmentsOf(def)
	var groups []distribution.Group
	// spread splits some rows of one partition, or all if that is nil, a number of ways.
	spread := func(partition string, rows []int32, ways int) {
		if ways > 1 && groups == nil {
			groups = preparer.groupsOf(b)
		}
		for segment, rows := range bySegment(groups, rows, ways) {
			if len(rows) == b.Rows {
				rows = nil // a whole batch is quicker to copy
			}
			placement := Placement{Groups: distribution.SegmentRange(segment, ways), Partition: partition, Clustered: w.Clustered}
			w.appendTo(placement, columns, b, rows, seq)
		}
	}
	// While a partition is small, all segments share one file. Otherwise a table
	// with a partition for each day would have a tiny file for each day and segment.
	waysFor := func(partition string, rows int) int {
		if w.countRows(partition, rows) <= w.Space.BulkRows {
			return 1
		}
		return segments
	}
	switch {
	case def.Partition != nil:
		spread("", nil, waysFor("", b.Rows))
	case def.Keyed == nil || def.Keyed.Partition == nil:
		spread("", nil, segments)
	default:
		paths := partitionPaths(def, b)
		for _, rows := range byValue(paths) {
			partition := string(paths.Bytes(int(rows[0])))
			spread(partition, rows, waysFor(partition, len(rows)))
		}
	}
	return w.takeFailure()
}

// AppendHistory adds deleted rows, with their DeleteSeq, to a history file. That mixes all segments and partitions.
func (w *Writer) AppendHistory(columns []datafile.Column, b *vector.Batch, seq uint64) {
	w.appendTo(Placement{Groups: distribution.AllGroups, History: true}, columns, b, nil, seq)
}

// countRows adds to a partition's count of rows, and returns the sum.
func (w *Writer) countRows(partition string, rows int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	rows += w.partitionRows[partition]
	lazymap.Set(&w.partitionRows, partition, rows)
	return rows
}

// appendTo adds the given rows of b, or all if rows is nil, to the memtable of a placement.
func (w *Writer) appendTo(placement Placement, columns []datafile.Column, b *vector.Batch, rows []int32, seq uint64) {
	s := w.Space
	if s.buffered.Load() > s.BufferBytes {
		w.Buffer.writeLargest(s)
	}
	adding := len(rows)
	if rows == nil {
		adding = b.Rows
	}

	bucket := w.bucket(placement)
	bucket.mu.Lock()
	defer bucket.mu.Unlock()
	switch open := bucket.open; {
	case open == nil:
	case !sameColumns(open.mem.Load().columns, columns): // the table has been altered
		bucket.open = nil
		bucket.lastSizes = nil
	case open.Rows()+adding > s.FileRows || open.Bytes() >= s.FileBytes:
		bucket.noteSizes()
		w.startWrite(open)
		bucket.open = nil
	}
	if bucket.open == nil {
		bucket.open = w.newFragment(placement, columns, bucket.lastSizes)
	}

	before := bucket.open.Bytes()
	bucket.open.Append(b, rows, seq)
	after := bucket.open.Bytes()
	bucket.setBytes(after)
	s.buffered.Add(after - before)
}

func sameColumns(a, b []datafile.Column) bool {
	return len(a) == len(b) && (&a[0] == &b[0] || slices.Equal(a, b))
}

func (w *Writer) bucket(placement Placement) *bucket {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := w.buckets[placement]
	if b == nil {
		b = &bucket{writer: w}
		w.Buffer.add(b)
		lazymap.Set(&w.buckets, placement, b)
	}
	return b
}

func (b *bucket) setBytes(bytes int64) { b.writer.Buffer.open.Add(bytes - b.bytes.Swap(bytes)) }

func (b *bucket) noteSizes() {
	b.lastSizes = b.lastSizes[:0]
	for _, v := range b.open.mem.Load().batch.Columns {
		b.lastSizes = append(b.lastSizes, columnSize{rows: v.Len(), heap: len(v.Heap())})
	}
}

// newFragment starts a memtable, with a little more room than the given sizes.
func (w *Writer) newFragment(placement Placement, columns []datafile.Column, sizes []columnSize) *Fragment {
	mem := newMemtable(columns)
	for i, size := range sizes {
		mem.batch.Columns[i].Reserve(size.rows+vector.BatchRows, size.heap+size.heap/16)
	}
	f := newMemFragment(w.Space.NewID(), placement, mem)
	f.uncommitted = w.Uncommitted

	w.mu.Lock()
	defer w.mu.Unlock()
	w.fragments = append(w.fragments, f)
	return f
}
