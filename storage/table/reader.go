package table

import (
	"io"
	"math"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/usage"
)

// Reader reads a fragment's rows as columns of a table, deleted ones included.
// It is cheap to make and to copy, never changes, and needs no closing.
type Reader struct {
	Table    *catalog.Table
	Fragment *Fragment
	// Inserted counts the rows that were inserted up to the reader's sequence number.
	Inserted int
	// Through is set if a partition is read through an ancestor, whose columns it maps. A Selection takes those.
	Through catalog.ColumnMap

	space *Space
	// One of these is set. It stays so, although the fragment may move to a file.
	mem  *Memtable
	file *File
}

// Bounds encloses a column's non-NULL values in its type's order. Min and Max
// are NULL if all rows are.
type Bounds struct {
	Min, Max types.Value
	HasNull  bool
}

// Reader returns a reader of the rows that were inserted up to seq.
func (s *Space) Reader(def *catalog.Table, f *Fragment, seq uint64) Reader {
	r := Reader{Table: def, Fragment: f, Inserted: f.InsertedBy(seq), space: s, mem: f.mem.Load()}
	if r.mem == nil {
		r.file = f.file.Load()
	}
	return r
}

// Memtable returns nil if the reader reads a file.
func (r *Reader) Memtable() *Memtable { return r.mem }

// File returns nil if the reader reads a memtable.
func (r *Reader) File() *File { return r.file }

// Space returns the space that the fragment is in.
func (r *Reader) Space() *Space { return r.space }

// Horizon returns the oldest commit that any reader, now or later, can be at.
func (r *Reader) Horizon() uint64 { return r.space.Horizon() }

// Rows is the length of each Column. A file's is more than Inserted, if the reader is older than its last rows.
func (r *Reader) Rows() int {
	if r.file != nil {
		return r.file.Rows
	}
	return r.Inserted
}

// Groups covers the key groups of all rows.
func (r *Reader) Groups() distribution.Range { return r.Fragment.Groups }

// Live lists the reader's rows that were not deleted up to seq.
func (r *Reader) Live(seq uint64) []int32 {
	return r.Fragment.DeletedBy(seq, r.Inserted).Complement(r.Inserted)
}

// Bounds describes a column without reading it, if that is possible.
func (r *Reader) Bounds(id catalog.ColumnID) (_ Bounds, ok bool) {
	if id == catalog.TableOID {
		oid := types.IntValue(int64(r.Table.OID))
		return Bounds{Min: oid, Max: oid}, true
	}
	if r.file == nil || r.isNullMetaField(id) {
		return Bounds{}, false
	}
	if chunk := r.file.Chunk(id); chunk != nil {
		return Bounds{Min: chunk.Min, Max: chunk.Max, HasNull: chunk.Nulls > 0}, chunk.Bounded
	}
	column := r.Table.Column(id)
	if column == nil {
		return Bounds{}, false
	}
	value := missingValue(column)
	return Bounds{Min: value, Max: value, HasNull: value.Null}, !column.Type.Incomparable
}

// WordRange encloses the words of an integer column's non-NULL rows.
func (r *Reader) WordRange(id catalog.ColumnID) (lo, hi int64) {
	if r.mem != nil && r.mem.vector(id) != nil {
		return r.mem.wordRange(id)
	}
	if bounds, ok := r.Bounds(id); ok {
		return bounds.Min.Word, bounds.Max.Word
	}
	return math.MinInt64, math.MaxInt64
}

// Column returns a whole column, which may be catalog.RowID, catalog.KeyGroup or a meta field.
func (r *Reader) Column(id catalog.ColumnID) (*vector.Packed, error) {
	switch {
	case id == catalog.KeyGroup:
		return r.keyGroups()
	case id == catalog.TableOID:
		return repeated(types.Oid, types.IntValue(int64(r.Table.OID)), r.Rows()), nil
	case r.isNullMetaField(id):
		return repeated(types.Text, types.Null, r.Rows()), nil
	case id == catalog.FileName:
		return repeated(types.Text, types.TextValue(r.Fragment.Name(r.Table)), r.Rows()), nil
	case isCommitText(id):
		return r.commitTextColumn(id)
	case r.mem != nil && r.mem.vector(id) != nil:
		return r.mem.pack(id, r.Inserted), nil
	case r.file != nil && r.file.Chunk(id) != nil:
		return r.space.fileColumn(r.Table, r.file, id)
	}
	column := r.Table.Column(id)
	if column == nil {
		return nil, pgerr.Internal(`table "%s" has no column %d`, r.Table.Name, id)
	}
	return repeated(column.Type, missingValue(column), r.Rows()), nil
}

func (s *Space) fileColumn(def *catalog.Table, f *File, id catalog.ColumnID) (*vector.Packed, error) {
	key := cache.Key{Kind: cachedColumn, Number: int32(id)}
	tally := s.Usage.Of(&def.Header)
	tally.Add(usage.Chunks, 1)
	return cache.Get(s.Cache, &f.cached, key, func() (column *vector.Packed, err error) {
		tally.Add(usage.ChunkMisses, 1)
		err = s.readFile(def, f, func(in io.ReaderAt) (err error) {
			column, err = datafile.Read(in, f.Chunk(id))
			return err
		})
		return column, err
	})
}

// readsByPage reports whether to take a number of pages of a file's column from the disk, rather than all of it from the cache.
func (r *Reader) readsByPage(chunk *datafile.Chunk, pages int) bool {
	key := cache.Key{Kind: cachedColumn, Number: int32(chunk.Column)}
	return !r.space.Cache.PrefersWhole(&r.file.cached, key, pages, chunk.PageCount(), chunk.Bytes+4*int64(chunk.Rows))
}

// Search shows found the rows [from, to) that hold each of some rows of words, in a file's column that has a SortedRun.
func (r *Reader) Search(id catalog.ColumnID, words []int64, rows []int32, found func(row int32, from, to int)) error {
	chunk := r.file.Chunk(id)
	if chunk.Pages != nil && r.readsByPage(chunk, len(rows)) {
		return r.space.readPages(r.Table, r.file, func(in io.ReaderAt) error {
			for _, row := range rows {
				from, to, err := datafile.Search(in, chunk, words[row])
				if err != nil {
					return err
				}
				found(row, from, to)
			}
			return nil
		})
	}
	column, err := r.Column(id)
	if err != nil {
		return err
	}
	for _, row := range rows {
		from, to := column.Search(words[row])
		found(row, from, to)
	}
	return nil
}

// missingValue is what a column holds in the rows that are older than it.
func missingValue(column *catalog.Column) types.Value {
	if column.Missing == nil {
		return types.Null
	}
	return *column.Missing
}

func repeated(t types.T, value types.Value, rows int) *vector.Packed {
	var v vector.Vector
	v.Fill(t, value, 1)
	return vector.Repeat(&v, rows)
}
