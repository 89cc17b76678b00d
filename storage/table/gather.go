package table

import (
	"io"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Each shows visit the given columns of some rows, a batch at a time. The batch
// lasts for the call. It fetches a column once, however small the cache is, and
// for a few rows only their pages.
func (r *Reader) Each(columns []catalog.ColumnID, positions []int32, visit func(*vector.Batch) error) error {
	if len(positions) == 0 {
		return nil
	}
	scratch := scratches.Get().(*scratch)
	defer scratch.release()
	b, whole := scratch.prepare(len(columns))
	isPaged := false
	for i, id := range columns {
		if r.file == nil || r.isComputed(id) {
			continue
		}
		if chunk := r.pagedChunk(id); chunk != nil && r.readsByPage(chunk, chunk.PageReads(positions)) {
			scratch.paged[i] = chunk
			isPaged = true
			continue
		}
		column, err := r.Column(id)
		if err != nil {
			return err
		}
		whole[i] = column
	}
	for len(positions) > 0 {
		b.Rows = min(len(positions), vector.BatchRows)
		var err error
		if isPaged {
			err = r.gatherPages(b, scratch.paged, positions[:b.Rows])
		}
		for i := 0; i < len(columns) && err == nil; i++ {
			if whole[i] != nil {
				whole[i].Gather(b.Columns[i], positions[:b.Rows])
			} else if scratch.paged[i] == nil {
				err = r.gather(b.Columns[i], columns[i], positions[:b.Rows])
			}
		}
		if err != nil {
			return err
		}
		positions = positions[b.Rows:]
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

// pagedChunk returns nil unless a file's column can be read a page at a time.
func (r *Reader) pagedChunk(id catalog.ColumnID) *datafile.Chunk {
	if chunk := r.file.Chunk(id); chunk != nil && chunk.Pages != nil && !r.isNullMetaField(id) {
		return chunk
	}
	return nil
}

// gatherPages reads some rows of each of b's columns for which there is a chunk.
func (r *Reader) gatherPages(b *vector.Batch, chunks []*datafile.Chunk, positions []int32) error {
	return r.space.readPages(r.Table, r.file, func(in io.ReaderAt) error {
		for i, chunk := range chunks {
			if chunk == nil {
				continue
			}
			if err := datafile.Gather(b.Columns[i], in, chunk, positions); err != nil {
				return err
			}
		}
		return nil
	})
}

// EachInRange is Each for the rows in [from, to).
func (r *Reader) EachInRange(columns []catalog.ColumnID, from, to int, visit func(*vector.Batch) error) error {
	return r.Each(columns, PositionRange(from, to), visit)
}

// Words returns the given rows of an integer column.
func (r *Reader) Words(column catalog.ColumnID, positions []int32) (words []int64, _ error) {
	err := r.Each([]catalog.ColumnID{column}, positions, func(b *vector.Batch) error {
		words = append(words, b.Columns[0].Words...)
		return nil
	})
	return words, err
}

// isComputed reports whether a column is made row by row, and not kept whole.
func (r *Reader) isComputed(id catalog.ColumnID) bool {
	if id == InsertSeq {
		return r.file == nil || r.file.Chunk(id) == nil
	}
	return isCommitText(id) && !r.isNullMetaField(id)
}

// gather makes dst the given rows of a computed column, or of any column of a memtable.
func (r *Reader) gather(dst *vector.Vector, id catalog.ColumnID, positions []int32) error {
	if id == InsertSeq {
		r.Fragment.gatherInsertSeqs(dst, positions)
		return nil
	}
	if r.isComputed(id) {
		return r.gatherCommitText(dst, id, positions)
	}
	if stored := r.mem.vector(id); stored != nil && !r.isNullMetaField(id) {
		r.mem.gather(dst, stored, positions)
		return nil
	}
	column, err := r.Column(id)
	if err != nil {
		return err
	}
	column.Gather(dst, positions)
	return nil
}

// scratch is Each's buffers. A short transaction reads one row some twenty times, so they are reused.
type scratch struct {
	batch   vector.Batch
	vectors []*vector.Vector
	whole   []*vector.Packed
	paged   []*datafile.Chunk
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) prepare(columns int) (*vector.Batch, []*vector.Packed) {
	if len(s.vectors) < columns {
		s.vectors = append(s.vectors, vector.NewBatch(columns-len(s.vectors)).Columns...)
	}
	s.batch.Columns = s.vectors[:columns:columns]
	s.whole = vector.Resize(s.whole, columns)
	s.paged = vector.Resize(s.paged, columns)
	return &s.batch, s.whole
}

// release lets go of what belongs to the cache.
func (s *scratch) release() {
	s.batch.Clear()
	clear(s.whole)
	clear(s.paged)
	scratches.Put(s)
}
