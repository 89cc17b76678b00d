package storage

import (
	"io"
	"sync"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datafile"
)

// reader reads a part's rows as columns of a table. It does not know which are deleted.
type reader struct {
	store *Store
	table *catalog.Table
	part  *part
	mem   *memRows // or else
	file  *file
	// born counts the rows that were added early enough to be seen.
	born int
}

func (s *Store) reader(table *catalog.Table, p *part, stamp uint64) reader {
	r := reader{store: s, table: table, part: p, born: p.bornBy(stamp), mem: p.mem.Load()}
	if r.mem == nil {
		r.file = p.file.Load()
	}
	return r
}

// Rows is the length of each Column.
func (r *reader) Rows() int {
	if r.file != nil {
		return r.file.Rows
	}
	return r.born
}

func (r *reader) Groups() distribution.Range { return r.part.Groups }

func (r *reader) Bounds(id catalog.ColumnID) (_ Bounds, ok bool) {
	if r.file == nil || r.virtual(id) {
		return Bounds{}, false
	}
	if chunk := r.file.Chunk(id); chunk != nil {
		return Bounds{chunk.Min, chunk.Max, chunk.Nulls > 0}, chunk.Bounded
	}
	column := r.table.Column(id)
	if column == nil {
		return Bounds{}, false
	}
	value := missingValue(column)
	return Bounds{value, value, value.Null}, !column.Type.Incomparable
}

func missingValue(column *catalog.Column) types.Value {
	if column.Missing == nil {
		return types.Null
	}
	return *column.Missing
}

func (r *reader) Column(id catalog.ColumnID) (*vector.Packed, error) {
	switch {
	case id == catalog.KeyGroup:
		return r.keyGroups()
	case r.virtual(id):
		return repeated(types.Text, types.Null, r.Rows()), nil
	case id == catalog.CommitTime || id == catalog.CommitSeqno || id == catalog.FileName:
		return r.metaField(id)
	case r.mem != nil && r.mem.vector(id) != nil:
		return r.mem.pack(id, r.born), nil
	case r.file != nil && r.file.Chunk(id) != nil:
		f, s, table := r.file, r.store, r.table
		return cache.Get(s.cache, &f.cached, cache.Key{Kind: cachedColumn, Number: int32(id)}, func() (column *vector.Packed, err error) {
			err = s.readFile(table, f, func(in io.ReaderAt) (err error) {
				column, err = datafile.Read(in, f.Chunk(id))
				return err
			})
			return column, err
		})
	}
	column := r.table.Column(id)
	if column == nil {
		return nil, pgerr.Internal(`table "%s" has no column %d`, r.table.Name, id)
	}
	return repeated(column.Type, missingValue(column), r.Rows()), nil
}

func repeated(t types.T, value types.Value, rows int) *vector.Packed {
	var v vector.Vector
	v.Fill(t, value, 1)
	return vector.Repeat(&v, rows)
}

// each shows visit the given columns of the rows in [from, to), a batch at a time.
func (r *reader) each(columns []catalog.ColumnID, from, to int, visit func(*vector.Batch) error) error {
	return r.eachOf(columns, positionRange(from, to), visit)
}

// eachOf is each for some rows. It fetches a column once, however small the cache is.
func (r *reader) eachOf(columns []catalog.ColumnID, positions []int32, visit func(*vector.Batch) error) error {
	if len(positions) == 0 {
		return nil
	}
	scratch := scratches.Get().(*scratch)
	defer scratch.release()
	b, packed := scratch.prepare(len(columns))
	for i, id := range columns {
		if r.file != nil && !r.computes(id) {
			var err error
			if packed[i], err = r.Column(id); err != nil {
				return err
			}
		}
	}
	for len(positions) > 0 {
		b.Rows = min(len(positions), vector.BatchRows)
		for i, v := range b.Columns {
			if packed[i] != nil {
				packed[i].Gather(v, positions[:b.Rows])
			} else if err := r.gatherUnpacked(v, columns[i], positions[:b.Rows]); err != nil {
				return err
			}
		}
		positions = positions[b.Rows:]
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

// scratch is eachOf's buffers. A short transaction reads one row some twenty times, so they are reused.
type scratch struct {
	batch   vector.Batch
	vectors []*vector.Vector
	packed  []*vector.Packed
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) prepare(columns int) (*vector.Batch, []*vector.Packed) {
	if len(s.vectors) < columns {
		s.vectors = append(s.vectors, vector.NewBatch(columns-len(s.vectors)).Columns...)
	}
	s.batch.Columns, s.packed = s.vectors[:columns:columns], vector.Resize(s.packed, columns)
	return &s.batch, s.packed
}

// release lets go of what belongs to the cache.
func (s *scratch) release() {
	s.batch.Clear()
	clear(s.packed)
	scratches.Put(s)
}

// computes reports whether a column is made row by row, and not kept whole.
func (r *reader) computes(id catalog.ColumnID) bool {
	return (id == catalog.CommitTime || id == catalog.CommitSeqno) && !r.virtual(id) || id == commitColumn && (r.file == nil || r.file.Chunk(id) == nil)
}

func (r *reader) gatherUnpacked(dst *vector.Vector, id catalog.ColumnID, positions []int32) error {
	if id == commitColumn {
		r.part.stamps(dst, positions)
		return nil
	} else if r.computes(id) {
		return r.gatherCommitText(dst, id, positions)
	}
	if column := r.mem.vector(id); column != nil && !r.virtual(id) {
		dst.Reset(dst.Kind, 0)
		r.mem.appendTo(dst, column, positions)
		return nil
	}
	column, err := r.Column(id)
	if err == nil {
		column.Gather(dst, positions)
	}
	return err
}
