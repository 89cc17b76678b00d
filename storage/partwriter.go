package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// partWriter makes a table's new parts. It sorts rows by segment and partition
// into parts in memory, keeping their order, and writes each full one as a file in the
// background. Any goroutine may append.
type partWriter struct {
	store   *Store
	storage catalog.OID
	// uncommitted and clustered are copied to each part.
	uncommitted, clustered bool
	// writing is read-locked for each file being written. A WaitGroup would not
	// let one goroutine start a file while another waits.
	writing  sync.RWMutex
	inFlight atomic.Int64 // their bytes

	mu            sync.Mutex
	open          map[placement]*openPart
	made          []*part
	partitionRows map[string]int
	// failure is the error of a file that could not be written. Its rows stay in memory.
	failure error
}

type openPart struct {
	mu    sync.Mutex
	part  *part
	bytes atomic.Int64
	// last is the size of the previous part's columns, which the next will grow to.
	last []columnSize
}

type columnSize struct{ rows, heap int }

// storedColumns returns the columns of a table's new parts.
func storedColumns(table *catalog.Table) []datafile.Column {
	columns := make([]datafile.Column, 0, len(table.Columns)+2)
	columns = append(columns, datafile.Column{ID: catalog.RowID, Type: types.Int8})
	for i := range table.Columns {
		columns = append(columns, datafile.Column{ID: table.Columns[i].ID, Type: table.Columns[i].Type})
	}
	if table.Keyed != nil && !table.Keyed.VirtualKeys {
		columns = append(columns, datafile.Column{ID: catalog.RecordKey, Type: types.Text}, datafile.Column{ID: catalog.PartitionPath, Type: types.Text})
	}
	return columns
}

// columnsOf picks from a batch of a table's storedColumns.
func columnsOf(table *catalog.Table, b *vector.Batch, ids []catalog.ColumnID) []*vector.Vector {
	columns := make([]*vector.Vector, len(ids))
	for i, id := range ids {
		columns[i] = b.Columns[table.Position(id)+1]
	}
	return columns
}

func (w *partWriter) parts() []*part {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.made
}

// append adds a batch of the given columns, which begin with the table's storedColumns.
func (w *partWriter) append(table *catalog.Table, columns []datafile.Column, b *vector.Batch, stamp uint64) error {
	k, segments := table.Keyed, w.store.segmentsOf(table)
	var groups []distribution.Group
	if segments > 1 {
		placer := newPlacer(table)
		groups = placer.groups(columnsOf(table, b, placer.reads))
	}
	// add takes some rows, or all if that is nil.
	add := func(partition string, rows []int32, segments int) {
		for segment, rows := range bySegment(groups, rows, segments) {
			if len(rows) == b.Rows {
				rows = nil
			}
			w.appendTo(placement{Groups: distribution.SegmentRange(segment, segments), Partition: partition, Clustered: w.clustered}, columns, b, rows, stamp)
		}
	}
	if k == nil || k.Partition == nil {
		add("", nil, segments)
		return w.takeFailure()
	}
	paths := keyed.PartitionPaths(table, columnsOf(table, b, k.PartitionColumns()), b.Rows)
	for _, rows := range byValue(paths) {
		if partition := string(paths.Bytes(int(rows[0]))); w.isSmall(partition, len(rows)) {
			add(partition, rows, 1)
		} else {
			add(partition, rows, segments)
		}
	}
	return w.takeFailure()
}

// isSmall counts more rows for a partition, and reports whether it still has so few that all segments should
// share one file. Otherwise a table with a partition for each day would have a tiny file for each day and segment.
func (w *partWriter) isSmall(partition string, rows int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return remember(&w.partitionRows, partition, w.partitionRows[partition]+rows) <= w.store.limits.bulkRows
}

// byValue splits a vector's rows into lists with one value each.
func byValue(v *vector.Vector) (lists [][]int32) {
	places := map[string]int{}
	for row := range v.Len() {
		at, known := places[v.Text(row)]
		if !known {
			at, lists = len(lists), append(lists, nil)
			places[v.Text(row)] = at
		}
		lists[at] = append(lists[at], int32(row))
	}
	return lists
}

func (w *partWriter) appendTo(where placement, columns []datafile.Column, b *vector.Batch, rows []int32, stamp uint64) {
	s, adding := w.store, len(rows)
	if rows == nil {
		adding = b.Rows
	}
	if s.buffered.Load() > s.limits.bufferBytes {
		w.writeLargest()
	}
	w.mu.Lock()
	o := w.open[where]
	if o == nil {
		o = remember(&w.open, where, new(openPart))
	}
	w.mu.Unlock()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.part != nil && !slices.Equal(o.part.mem.Load().columns, columns) {
		o.part, o.last = nil, nil // the table has changed
	}
	if o.part != nil && (o.part.size()+adding > s.limits.fileRows || o.part.bytes() >= s.limits.fileBytes) {
		o.last = o.last[:0]
		for _, v := range o.part.mem.Load().batch.Columns {
			o.last = append(o.last, columnSize{v.Len(), len(v.Heap())})
		}
		w.write(o.part)
		o.part = nil
	}
	if o.part == nil {
		mem := newMemRows(columns)
		for i, size := range o.last {
			mem.batch.Columns[i].Reserve(size.rows+vector.BatchRows, size.heap+size.heap/16)
		}
		o.part = newMemPart(uint64(s.lastPart.Add(1)), where, mem)
		o.part.uncommitted = w.uncommitted
		w.mu.Lock()
		w.made = append(w.made, o.part)
		w.mu.Unlock()
	}
	mem := o.part.mem.Load()
	before := mem.bytes.Load()
	o.part.append(b, rows, stamp)
	o.bytes.Store(mem.bytes.Load())
	s.buffered.Add(mem.bytes.Load() - before)
}

// writeLargest frees memory by writing a part before it is full, unless this
// writer holds so little that others must be the ones using it.
func (w *partWriter) writeLargest() {
	var largest *openPart
	var total int64
	w.mu.Lock()
	for _, o := range w.open {
		if total += o.bytes.Load(); largest == nil || o.bytes.Load() > largest.bytes.Load() {
			largest = o
		}
	}
	others := w.store.buffered.Load() - total - w.inFlight.Load()
	w.mu.Unlock()
	if limit := w.store.limits.bufferBytes; total <= max(limit-others, limit/16) {
		return
	}
	largest.mu.Lock()
	defer largest.mu.Unlock()
	if largest.part != nil {
		w.write(largest.part)
		largest.part, largest.last = nil, nil
	}
	largest.bytes.Store(0)
}

// write moves a part that takes no more rows to a file. It waits while all
// cores are writing, which bounds the memory of a load.
func (w *partWriter) write(p *part) {
	s, mem := w.store, p.mem.Load()
	w.writing.RLock()
	w.inFlight.Add(mem.bytes.Load())
	s.encoders <- struct{}{}
	go func() {
		defer w.writing.RUnlock()
		defer func() {
			if r := recover(); r != nil {
				w.fail(pgerr.Internal("could not write a file: %v", r))
			}
			w.inFlight.Add(-mem.bytes.Load())
			<-s.encoders
		}()
		f, err := s.writeFile(w.storage, p.id, mem)
		if err != nil {
			w.fail(err)
			return
		}
		p.file.Store(f)
		p.mem.Store(nil)
		s.buffered.Add(-mem.bytes.Load())
	}()
}

func (w *partWriter) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = err
}

func (w *partWriter) takeFailure() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err, w.failure = w.failure, nil
	return err
}

// wait returns once no file is being written.
func (w *partWriter) wait() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.takeFailure()
}

// writeAll moves every part that has a live row to a file. Nothing is appended afterwards.
func (w *partWriter) writeAll() error {
	if err := w.wait(); err != nil {
		return err
	}
	for _, p := range w.made {
		if p.mem.Load() != nil && p.live() > 0 {
			w.write(p)
		}
	}
	return w.wait()
}

// close frees the parts, and removes their files unless they were committed.
// Only parts with a live row are.
func (w *partWriter) close(committed bool) {
	w.writing.Lock()
	defer w.writing.Unlock()
	for _, p := range w.made {
		if mem := p.mem.Load(); mem != nil {
			w.store.buffered.Add(-mem.bytes.Load())
		} else if !committed || p.live() == 0 {
			w.store.removeFile(p.file.Load())
		}
	}
}
