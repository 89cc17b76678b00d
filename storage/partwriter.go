package storage

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// partWriter makes a table's new parts. It sorts rows by segment into parts in
// memory, keeping their order, and writes each full one as a file in the
// background. Any goroutine may append.
type partWriter struct {
	store   *Store
	storage catalog.OID
	open    []openPart // by segment
	// writing is read-locked for each file being written. A WaitGroup would not
	// let one goroutine start a file while another waits.
	writing sync.RWMutex

	mu   sync.Mutex
	made []*part
	// failure is the error of a file that could not be written. Its rows stay in memory.
	failure error
}

type openPart struct {
	mu   sync.Mutex
	part *part
	// last is the size of the previous part's columns, which the next will grow to.
	last []columnSize
}

type columnSize struct{ rows, heap int }

func (w *partWriter) init(s *Store, storage catalog.OID) {
	w.store, w.storage, w.open = s, storage, make([]openPart, s.Segments)
}

// storedColumns returns the columns of a table's new parts.
func storedColumns(table *catalog.Table) []datafile.Column {
	columns := make([]datafile.Column, 0, len(table.Columns)+2)
	columns = append(columns, datafile.Column{ID: catalog.RowID, Type: types.Int8})
	for i := range table.Columns {
		columns = append(columns, datafile.Column{ID: table.Columns[i].ID, Type: table.Columns[i].Type})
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
	segments := len(w.open)
	if segments == 1 || table.Policy.Kind == catalog.Replicated {
		w.appendTo(&w.open[0], distribution.AllGroups, columns, b, nil, stamp)
		return w.takeFailure()
	}
	placer := newPlacer(table)
	keys := make([]*vector.Vector, len(placer.reads))
	for i, id := range placer.reads {
		keys[i] = b.Columns[table.Position(id)+1]
	}
	for segment, rows := range bySegment(placer.groups(keys), segments) {
		if len(rows) == b.Rows {
			rows = nil
		} else if len(rows) == 0 {
			continue
		}
		w.appendTo(&w.open[segment], distribution.SegmentRange(segment, segments), columns, b, rows, stamp)
	}
	return w.takeFailure()
}

// bySegment returns each segment's rows, in order.
func bySegment(groups []distribution.Group, segments int) [][]int32 {
	next := make([]int, segments+1)
	for _, g := range groups {
		next[g.Segment(segments)+1]++
	}
	all, lists := make([]int32, len(groups)), make([][]int32, segments)
	for segment := range lists {
		next[segment+1] += next[segment]
		lists[segment] = all[next[segment]:next[segment+1]]
	}
	for row, g := range groups {
		at := &next[g.Segment(segments)]
		all[*at] = int32(row)
		*at++
	}
	return lists
}

func (w *partWriter) appendTo(o *openPart, groups distribution.Range, columns []datafile.Column, b *vector.Batch, rows []int32, stamp uint64) {
	s, adding := w.store, len(rows)
	if rows == nil {
		adding = b.Rows
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.part != nil && (o.part.groups != groups || !slices.Equal(o.part.mem.Load().columns, columns)) {
		o.part, o.last = nil, nil // the table has changed
	}
	if o.part != nil && w.full(o.part, adding) {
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
		o.part = newMemPart(uint64(s.lastPart.Add(1)), groups, mem)
		w.mu.Lock()
		w.made = append(w.made, o.part)
		w.mu.Unlock()
	}
	mem := o.part.mem.Load()
	before := mem.bytes.Load()
	o.part.append(b, rows, stamp)
	s.buffered.Add(mem.bytes.Load() - before)
}

func (w *partWriter) full(p *part, adding int) bool {
	const smallFile = 1 << 20
	l, bytes := &w.store.limits, p.bytes()
	return p.size()+adding > l.fileRows || bytes >= l.fileBytes ||
		bytes >= smallFile && w.store.buffered.Load() > l.bufferBytes
}

// write moves a part that takes no more rows to a file. It waits while all
// cores are writing, which bounds the memory of a load.
func (w *partWriter) write(p *part) {
	s, mem := w.store, p.mem.Load()
	w.writing.RLock()
	s.encoders <- struct{}{}
	go func() {
		defer w.writing.RUnlock()
		defer func() {
			if r := recover(); r != nil {
				w.fail(pgerr.Internal("could not write a file: %v", r))
			}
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
