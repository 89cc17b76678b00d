package session

import (
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// stream yields batches, each valid until the next call, and then nil.
type stream interface {
	next() (*vector.Batch, error)
	close()
}

// result is what a statement that has started still has to give.
type result struct {
	fields      []bind.Field
	returnsRows bool
	rows        stream // nil if it has finished
	// writes is set if it must run to its end however few rows are fetched.
	writes bool
	// binary asks for the binary format where the protocol leaves it open.
	binary bool
	tag    func(sent int64) string
}

func done(tag string, err error) (*result, error) {
	return &result{tag: func(int64) string { return tag }}, err
}

func textResult(tag string, fields []bind.Field, cells []string) *result {
	batch := &vector.Batch{Rows: len(cells) / len(fields)}
	for range fields {
		batch.Columns = append(batch.Columns, vector.New(types.Text))
	}
	for i, cell := range cells {
		batch.Columns[i%len(fields)].AppendValue(types.TextValue(cell))
	}
	return &result{fields: fields, returnsRows: true, rows: &buffer{batches: []*vector.Batch{batch}}, tag: func(int64) string { return tag }}
}

// buffer is rows held in memory.
type buffer struct {
	batches []*vector.Batch
	read    int
	memory  *memory.Budget
	size    int64
	// source, if set, has more rows, which are added as they are asked for.
	source *execution
}

// fetch adds the source's next batch, or drops the source at its end.
func (b *buffer) fetch() error {
	batch, err := b.source.next()
	if batch != nil {
		return b.add(batch, 0, batch.Rows)
	}
	b.source.close()
	b.source = nil
	return err
}

func (b *buffer) add(batch *vector.Batch, from, to int) error {
	part := vector.NewBatch(len(batch.Columns))
	part.Slice(batch, from, to)
	clone := part.Clone()
	if !b.memory.Reserve(clone.Size()) {
		return pgerr.New(pgerr.OutOfMemory, "out of memory").Detail("The rows of a held or scrollable cursor, or of RETURNING, do not fit.")
	}
	b.batches, b.size = append(b.batches, clone), b.size+clone.Size()
	return nil
}

func (b *buffer) next() (*vector.Batch, error) {
	if b.read == len(b.batches) && b.source != nil {
		if err := b.fetch(); err != nil {
			return nil, err
		}
	}
	if b.read == len(b.batches) {
		return nil, nil
	}
	b.read++
	return b.batches[b.read-1], nil
}

func (b *buffer) close() {
	if b.source != nil {
		b.source.close()
		b.source = nil
	}
	if b.size > 0 {
		b.memory.Release(b.size)
	}
	b.batches, b.read, b.size = nil, 0, 0
}

// reader hands out the rows of a stream in runs of any length.
type reader struct {
	rows   stream
	batch  *vector.Batch
	offset int
}

// read shows emit up to limit rows, and returns how many there were.
func (r *reader) read(limit int64, emit func(batch *vector.Batch, from, to int) error) (count int64, err error) {
	for r.rows != nil && count < limit {
		if r.batch == nil || r.offset == r.batch.Rows {
			if r.batch, err = r.rows.next(); err != nil {
				return count, err
			}
			r.offset = 0
			if r.batch == nil {
				return count, nil
			}
			continue
		}
		from := r.offset
		r.offset += int(min(int64(r.batch.Rows-from), limit-count))
		count += int64(r.offset - from)
		if err := emit(r.batch, from, r.offset); err != nil {
			return count, err
		}
	}
	return count, nil
}

// materialize runs the stream to its end, and keeps the unread rows in a buffer.
func (r *reader) materialize(budget *memory.Budget) error {
	if r.rows == nil {
		return nil
	}
	if kept, buffered := r.rows.(*buffer); buffered {
		for kept.source != nil {
			if err := kept.fetch(); err != nil {
				return err
			}
		}
		return nil
	}
	kept := &buffer{memory: budget}
	_, err := r.read(allRows, kept.add)
	r.close()
	r.rows = kept
	return err
}

// running returns the statement that still has rows to give, or nil.
func (r *reader) running() *execution {
	switch rows := r.rows.(type) {
	case *execution:
		return rows
	case *buffer:
		return rows.source
	}
	return nil
}

func (r *reader) close() {
	if r.rows != nil {
		r.rows.close()
	}
	*r = reader{}
}

func textFields(names ...string) []bind.Field {
	fields := make([]bind.Field, len(names))
	for i, name := range names {
		fields[i] = bind.Field{Name: name, Type: types.Text}
	}
	return fields
}
