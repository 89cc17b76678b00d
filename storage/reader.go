package storage

import (
	"io"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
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
		return cached(s.cache, f, id, "", func() (column *vector.Packed, err error) {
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

// keyGroups computes each row's group from its distribution key.
func (r *reader) keyGroups() (*vector.Packed, error) {
	compute := func() (*vector.Packed, error) {
		placer := newPlacer(r.table)
		groups := &vector.Vector{Words: make([]int64, 0, r.Rows())}
		within := r.part.Groups
		err := r.each(placer.reads, 0, r.Rows(), func(keys *vector.Batch) error {
			for _, g := range placer.groups(keys.Columns) {
				if r.table.Policy.Kind == catalog.Random && (g < within.First || g > within.Last) {
					// The row was placed by a key, before the table became random.
					g = within.First + distribution.Group(int(g)%(int(within.Last-within.First)+1))
				}
				groups.Words = append(groups.Words, int64(g))
			}
			return nil
		})
		return vector.Pack(groups), err
	}
	if r.file == nil {
		return compute()
	}
	// A table keeps its files through one change of policy only: to random.
	return cached(r.store.cache, r.file, catalog.KeyGroup, string(rune(r.table.Policy.Kind)), compute)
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
	packed := make([]*vector.Packed, len(columns))
	for i, id := range columns {
		if r.file != nil && !r.computes(id) {
			var err error
			if packed[i], err = r.Column(id); err != nil {
				return err
			}
		}
	}
	b := vector.NewBatch(len(columns))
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

// placer finds the key groups of a table's rows.
type placer struct {
	reads  []catalog.ColumnID
	placer *distribution.Placer
}

// newPlacer places by row id unless the table has a distribution key.
func newPlacer(table *catalog.Table) placer {
	reads := []catalog.ColumnID{catalog.RowID}
	if table.Policy.Kind == catalog.Hashed {
		reads = table.Policy.Keys
	}
	return placer{reads, distribution.NewPlacer(columnTypes(table, reads))}
}

func (p placer) groups(keys []*vector.Vector) []distribution.Group { return p.placer.Groups(keys) }

func columnTypes(table *catalog.Table, ids []catalog.ColumnID) []types.T {
	list := make([]types.T, len(ids))
	for i, id := range ids {
		list[i] = types.Int8
		if column := table.Column(id); column != nil {
			list[i] = column.Type
		}
	}
	return list
}
