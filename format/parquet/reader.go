package parquet

import (
	"cmp"
	"io"
	"sync"

	"github.com/gpgo/gpgo/sql/vector"
)

// batchBytes ends a batch of wide rows.
const batchBytes = 1 << 20

// Reader reads some columns of a file, a row group at a time. It fetches no other bytes. It belongs to one goroutine.
type Reader struct {
	file    *File
	in      *io.SectionReader
	columns []Column
	// leaves has the readers of each column's scalars.
	leaves [][]*leafReader

	unread int64
	// nestedBytes is about the size of a row's nested values.
	nestedBytes int
	batch       *vector.Batch
}

// leafReaders keeps buffers from query to query, since fresh ones cost more than filling them.
var leafReaders = sync.Pool{New: func() any { return new(leafReader) }}

// NewReader returns a reader of some of the file's columns, whose content is in. It has no rows before Start.
// It may fetch readAhead bytes, for all columns together, beyond the pages that it is decoding.
func (f *File) NewReader(in *io.SectionReader, columns []Column, readAhead int) *Reader {
	r := &Reader{file: f, in: in, columns: columns, batch: vector.NewBatch(len(columns))}
	for _, c := range columns {
		var readers []*leafReader
		for _, l := range c.field.appendLeaves(nil) {
			reader := leafReaders.Get().(*leafReader)
			reader.leaf = l
			reader.keepLevels = c.field.shape != ScalarShape
			reader.pages.readAhead = max(readAhead/len(columns)/c.field.leaves, 16<<10)
			readers = append(readers, reader)
		}
		r.leaves = append(r.leaves, readers)
	}
	return r
}

// ReserveBy has the reader ask before it holds so many bytes for a long page.
func (r *Reader) ReserveBy(reserve func(bytes int) error) {
	for _, readers := range r.leaves {
		for _, reader := range readers {
			reader.pages.reserve = reserve
		}
	}
}

// Memory returns the bytes of the pages that the reader holds.
func (r *Reader) Memory() (bytes int64) {
	for _, readers := range r.leaves {
		for _, reader := range readers {
			bytes += int64(len(reader.pages.stored) + len(reader.pages.unpacked))
			if reader.dictionary != nil {
				bytes += reader.dictionary.values.Size()
			}
		}
	}
	return bytes
}

// Close gives the reader's buffers away.
func (r *Reader) Close() {
	for _, readers := range r.leaves {
		for _, reader := range readers {
			buffers := pages{stored: reader.pages.stored[:0], unpacked: reader.pages.unpacked[:0]}
			*reader = leafReader{cursor: cursor{pages: buffers}}
			leafReaders.Put(reader)
		}
	}
	r.leaves = nil
}

// Start moves to a row group's first row.
func (r *Reader) Start(group int) (err error) {
	defer catch(&err)
	g := &r.file.Groups[group]
	r.unread = g.Rows
	r.nestedBytes = 0
	for _, readers := range r.leaves {
		for _, reader := range readers {
			chunk := &g.Chunks[reader.index]
			reader.ahead = nil
			reader.start(r.in, chunk)
			if reader.keepLevels {
				r.nestedBytes += int(min(max(chunk.Meta.UncompressedSize, 8*chunk.Meta.Values, 0)/max(g.Rows, 1), batchBytes))
			}
		}
	}
	return nil
}

// Next returns some rows, which last until the next call, or nil at the end of the row group.
// A value that its type cannot hold is NULL, and is given to reject.
func (r *Reader) Next(reject func(row, column int, err error)) (_ *vector.Batch, err error) {
	defer catch(&err)
	if r.unread == 0 {
		return nil, nil
	}
	rows := int(min(r.unread, vector.BatchRows))
	rowBytes := 1 + r.nestedBytes
	for i, c := range r.columns {
		if reader := r.leaves[i][0]; c.field.shape == ScalarShape {
			rows = min(rows, reader.available())
			rowBytes += reader.valueBytes
		}
	}
	if rows == 0 {
		malformed("a column has fewer rows than its row group")
	}
	rows = min(rows, batchBytes/rowBytes+1)
	for i, c := range r.columns {
		rejectHere := func(row int, err error) { reject(row, i, err) }
		if c.field.shape == ScalarShape {
			r.leaves[i][0].read(r.batch.Columns[i], rows, rejectHere)
		} else {
			c.field.readNested(r.batch.Columns[i], rows, r.leaves[i], rejectHere)
		}
	}
	r.unread -= int64(rows)
	r.batch.Rows = rows
	return r.batch, nil
}

// Each shows visit all rows of some of a file's columns. A value that its type cannot hold is an error.
func (f *File) Each(in *io.SectionReader, columns []Column, visit func(*vector.Batch) error) error {
	const readAhead = 1 << 20
	r := f.NewReader(in, columns, readAhead)
	defer r.Close()
	for group := range f.RowGroups() {
		err := r.Start(group)
		for err == nil {
			b, failure := r.Next(func(_, _ int, rejection error) { err = rejection })
			if err = cmp.Or(failure, err); b == nil || err != nil {
				break
			}
			err = visit(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
