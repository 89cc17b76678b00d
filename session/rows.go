package session

import (
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// emitFunc takes the rows of a batch in [from, to).
type emitFunc func(batch *vector.Batch, from, to int) error

func skipRows(*vector.Batch, int, int) error { return nil }

// reader hands out the rows of a stream in runs of any length.
type reader struct {
	rows frame.Stream
	// batch is the stream's last one, of which the rows before offset have been handed out.
	batch  *vector.Batch
	offset int
}

// read shows emit up to limit rows, and returns how many there were.
func (r *reader) read(limit int64, emit emitFunc) (count int64, err error) {
	for r.rows != nil && count < limit {
		if r.batch == nil || r.offset == r.batch.Rows {
			r.batch, err = r.rows.Next()
			r.offset = 0
			if r.batch == nil || err != nil {
				return count, err
			}
			continue
		}
		from := r.offset
		run := min(int64(r.batch.Rows-from), limit-count)
		r.offset += int(run)
		count += run
		if err := emit(r.batch, from, r.offset); err != nil {
			return count, err
		}
	}
	return count, nil
}

// materialize runs the stream to its end, and keeps the unread rows in a buffer.
func (r *reader) materialize(budget *memory.Budget) error {
	switch rows := r.rows.(type) {
	case nil:
		return nil
	case *buffer:
		return rows.fetchAll()
	}
	kept := &buffer{memory: budget}
	_, err := r.read(allRows, kept.add)
	r.close()
	r.rows = kept
	return err
}

// running returns the statement that still has rows to give, or nil.
func (r *reader) running() *frame.Execution {
	switch rows := r.rows.(type) {
	case *frame.Execution:
		return rows
	case *buffer:
		return rows.source
	}
	return nil
}

func (r *reader) close() {
	if r.rows != nil {
		r.rows.Close()
	}
	*r = reader{}
}

// buffer is a stream of rows that are held in memory, and so can be read again.
type buffer struct {
	batches []*vector.Batch
	// next is the index of the first unread batch.
	next int
	// source, if set, has more rows, which are added as they are asked for.
	source *frame.Execution

	memory   *memory.Budget
	reserved int64
}

func (b *buffer) exhausted() bool { return b.next == len(b.batches) }

// add is an emitFunc that keeps a copy.
func (b *buffer) add(batch *vector.Batch, from, to int) error {
	slice := vector.NewBatch(len(batch.Columns))
	slice.Slice(batch, from, to)
	clone := slice.Clone()
	if !b.memory.Reserve(clone.Size()) {
		return pgerr.New(pgerr.OutOfMemory, "out of memory").Detail("The rows of a held or scrollable cursor, or of RETURNING, do not fit.")
	}
	b.reserved += clone.Size()
	b.batches = append(b.batches, clone)
	return nil
}

// fetch adds the source's next batch, or drops the source at its end.
func (b *buffer) fetch() error {
	batch, err := b.source.Next()
	if batch != nil {
		return b.add(batch, 0, batch.Rows)
	}
	b.source.Close()
	b.source = nil
	return err
}

func (b *buffer) fetchAll() error {
	for b.source != nil {
		if err := b.fetch(); err != nil {
			return err
		}
	}
	return nil
}

// rewind goes back to the start of the batch that has the row with the given number, and returns how many rows lie before it.
func (b *buffer) rewind(number int64) (before int64) {
	b.next = 0
	for _, batch := range b.batches {
		if before+int64(batch.Rows) >= number {
			break
		}
		before += int64(batch.Rows)
		b.next++
	}
	return before
}

// Next implements frame.Stream.
func (b *buffer) Next() (*vector.Batch, error) {
	if b.exhausted() && b.source != nil {
		if err := b.fetch(); err != nil {
			return nil, err
		}
	}
	if b.exhausted() {
		return nil, nil
	}
	batch := b.batches[b.next]
	b.next++
	return batch, nil
}

// Close implements frame.Stream. It leaves the buffer empty, and fit to be filled again.
func (b *buffer) Close() {
	if b.source != nil {
		b.source.Close()
	}
	if b.reserved > 0 {
		b.memory.Release(b.reserved)
	}
	*b = buffer{memory: b.memory}
}
