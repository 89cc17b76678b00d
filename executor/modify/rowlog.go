package modify

import (
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

// RowLog keeps rows in the order in which they come, to be read any number of times: in memory
// while the budget allows, and the rest in a file. While nobody adds to it, any goroutine may read it.
type RowLog struct {
	memory memory.Reservation
	dir    *spill.Dir
	// The log's batches are those in memory, then the file's, and then tail, which is being filled.
	batches []*vector.Batch
	file    *spill.File
	tail    *vector.Batch
	// tailBytes is about what the tail's strings take.
	tailBytes int
	// ends has the number of rows up to the end of each batch but the tail.
	ends   []int
	rows   int
	closed bool
}

// NewRowLog returns an empty log, which the caller must Close.
func NewRowLog(budget *memory.Budget, dir *spill.Dir) *RowLog {
	return &RowLog{memory: memory.Reservation{Budget: budget}, dir: dir}
}

// Len returns the number of rows.
func (l *RowLog) Len() int { return l.rows }

// add appends a copy of a batch.
func (l *RowLog) add(b *vector.Batch) error {
	if l.tail != nil && l.tail.Rows+b.Rows > vector.BatchRows {
		if err := l.seal(); err != nil {
			return err
		}
	}
	if l.tail == nil {
		l.tail = vector.NewBatch(len(b.Columns))
	}
	l.tail.Append(b, nil)
	l.rows += b.Rows
	l.tailBytes += b.StringBytes()
	if l.tailBytes >= vector.BatchBytes {
		return l.seal()
	}
	return nil
}

// seal moves the tail to the batches that never change.
func (l *RowLog) seal() error {
	if l.file == nil && l.memory.Resize(l.memory.Bytes()+l.tail.Size()) {
		l.batches = append(l.batches, l.tail)
	} else if err := l.spill(l.tail); err != nil {
		return err
	}
	l.ends = append(l.ends, l.rows)
	l.tail, l.tailBytes = nil, 0
	return nil
}

func (l *RowLog) spill(b *vector.Batch) (err error) {
	if l.file == nil {
		if l.file, err = l.dir.Create(); err != nil {
			return err
		}
	}
	return l.file.Write(b)
}

// Close frees the log's memory and its file.
func (l *RowLog) Close() error {
	if l == nil {
		return nil
	}
	l.closed = true
	l.batches, l.tail = nil, nil
	l.memory.Release()
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}

// LogReader reads a RowLog. It belongs to one goroutine.
type LogReader struct {
	log  *RowLog
	file *spill.Reader
	next int
}

// Reader returns a reader at the log's start.
func (l *RowLog) Reader() *LogReader { return &LogReader{log: l} }

// Next returns a batch that lasts until the next is read, or nil at the end.
func (r *LogReader) Next() (*vector.Batch, error) {
	if r.next == r.log.rows {
		return nil, nil
	}
	b, _, err := r.seek(r.next)
	if err != nil {
		return nil, err
	}
	r.next += b.Rows
	return b, nil
}

// seek returns the batch that has the log's row of a number, and its place there.
func (r *LogReader) seek(number int) (b *vector.Batch, row int, err error) {
	l := r.log
	if l.closed {
		return nil, 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot read a transition table after its statement has ended")
	}
	at, _ := slices.BinarySearch(l.ends, number+1)
	if at > 0 {
		number -= l.ends[at-1]
	}
	switch {
	case at == len(l.ends):
		return l.tail, number, nil
	case at < len(l.batches):
		return l.batches[at], number, nil
	case r.file == nil:
		r.file = l.file.Reader()
	}
	b, err = r.file.Batch(at - len(l.batches))
	return b, number, err
}
