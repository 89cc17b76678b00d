package session

import (
	"github.com/gpgo/gpgo/session/frame"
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
func (r *reader) materialize(space bufferSpace) error {
	switch rows := r.rows.(type) {
	case nil:
		return nil
	case *buffer:
		return rows.fetchAll()
	}
	kept := &buffer{space: space}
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
