package dataset

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Table is Parquet files as a table format's metadata lists them. No survey need open them.
type Table struct {
	Columns []parquet.Declared
	// Defaults has the values of those columns that are not NULL in a file that lacks them.
	Defaults map[int]types.Value
	// NeedsIDs refuses a file whose columns have none.
	NeedsIDs bool
	Files    []*Listed
}

// Listed is a file of a Table. Columns are known by their places there, and values have their types.
type Listed struct {
	Input
	// Rows may be a guess.
	Rows int64
	// Partition has the values of the columns that are the same in all rows.
	Partition map[int]types.Value
	// Stats, if set, describes another column.
	Stats func(column int) parquet.Stats
	// Excludes, if set, reports whether no row can have a value.
	Excludes func(column int, v types.Value) bool
	// Deleted, if set, returns the numbers of the rows that are not to be read. Any goroutine may call it.
	Deleted func(ctx context.Context, file OpenFile) (*roaring.Bitmap, error)
}

// OpenFile is a Listed file that is about to be read.
type OpenFile struct {
	Footer  *parquet.File
	Section *io.SectionReader
	// Reserve asks before so many bytes are held.
	Reserve func(bytes int) error
}

// Layout returns what a survey would. Of the options, only Columns count.
func (t *Table) Layout(o Options) (_ *Layout, inputs []Input, err error) {
	o.Format = tabular.Parquet
	s := &survey{Layout: &Layout{options: o, byName: map[string][]int{}, table: t}, origins: map[header]int{}}
	for _, c := range o.Columns {
		s.addColumn(c.Name, c.Type)
	}
	names := sliceutil.Map(t.Columns, func(c parquet.Declared) string { return c.Name })
	positions, err := s.match(&File{columns: map[header]int{}, headers: map[int]header{}}, names, func(i int) types.T { return t.Columns[i].Type() })
	if err != nil {
		return nil, nil, err
	}
	for position, c := range s.Columns {
		s.declared = append(s.declared, slices.Index(positions, position))
		if s.declared[position] < 0 {
			return nil, nil, pgerr.New(pgerr.UndefinedColumn, `the table has no column "%s"`, c.Name)
		}
	}
	if s.defaults, err = s.inOwnTypes(t.Defaults, positions); err != nil {
		return nil, nil, err
	}
	for _, listed := range t.Files {
		f := &File{Format: tabular.Parquet, Rows: float64(listed.Rows), listed: listed}
		if f.Partition, err = s.inOwnTypes(listed.Partition, positions); err != nil {
			return nil, nil, InFile(listed.Name, err)
		}
		s.Files = append(s.Files, f)
		inputs = append(inputs, listed.Input)
	}
	return s.Layout, inputs, nil
}

// inOwnTypes turns values of a table's columns into those of the layout's, which are at some positions.
func (l *Layout) inOwnTypes(values map[int]types.Value, positions []int) (own map[int]types.Value, err error) {
	for column, value := range values {
		position := positions[column]
		if position == ignored {
			continue
		}
		if from := l.table.Columns[column].Type(); !value.Null && !l.isAsDeclared(position) {
			if value, err = l.Columns[position].Type.Underlying().Input(nil, from.Print(nil, value, exactFormat), exactFormat); err != nil {
				return nil, err
			}
		}
		lazymap.Set(&own, position, value)
	}
	return own, nil
}

// isAsDeclared reports whether a column's values are the table's as they stand.
func (l *Layout) isAsDeclared(position int) bool {
	return isRelabel(l.table.Columns[l.declared[position]].Type(), l.Columns[position].Type.Underlying())
}

// listedStats returns what a table's metadata says of a column in one of its files.
func (l *Layout) listedStats(f *File, position int) parquet.Stats {
	value, isFixed := f.Partition[position]
	switch {
	case isFixed && value.Null:
		return parquet.Stats{Min: value, Max: value, Nulls: f.listed.Rows}
	case isFixed:
		return parquet.Stats{Min: value, Max: value}
	case position < 0 || f.listed.Stats == nil || !l.isAsDeclared(position):
		return parquet.Stats{Min: types.Null, Max: types.Null}
	}
	return f.listed.Stats(l.declared[position])
}

// Excludes reports whether a file is known to have no row in which a column has a value.
func (l *Layout) Excludes(f *File, position int, v types.Value) bool {
	return f.listed != nil && f.listed.Excludes != nil && position >= 0 && l.isAsDeclared(position) && f.listed.Excludes(l.declared[position], v)
}

// storedColumn returns the column of the file's footer that has a position in the layout.
func (r *Reading) storedColumn(position int) (_ parquet.Column, found bool, _ error) {
	l := r.layout
	if l.table == nil {
		c, found := l.parquetColumn(r.file, r.opened.footer, position)
		return c, found, nil
	}
	if _, isFixed := r.file.Partition[position]; isFixed || position < 0 {
		return parquet.Column{}, false, nil
	}
	return r.opened.footer.Find(&l.table.Columns[l.declared[position]])
}

// startListed readies the pass over a table's file.
func (r *Reading) startListed(ctx context.Context) (err error) {
	if r.layout.table.NeedsIDs && !r.opened.footer.HasIDs() {
		return pgerr.New(pgerr.DataCorrupted, "its columns have no ids, and the table has no mapping for their names")
	}
	if deleted := r.file.listed.Deleted; deleted != nil {
		r.deleted, err = deleted(ctx, OpenFile{Footer: r.opened.footer, Section: r.opened.Section, Reserve: r.reserve})
	}
	return err
}

// isDeleted reports whether a row of the last batch is deleted.
func (c *Cursor) isDeleted(row int) bool {
	if c.deleted == nil {
		return false
	}
	number := c.LineOf(row) - 1
	return number <= math.MaxUint32 && c.deleted.Contains(uint32(number))
}

// withoutDeleted returns those of the last batch's first rows that are not deleted.
func (c *Cursor) withoutDeleted(b *vector.Batch) *vector.Batch {
	first := c.nextLine - 1 - int64(c.batch.Rows)
	if first > math.MaxUint32 {
		return b
	}
	c.live = c.live[:0]
	next := int32(0)
	deleted := c.deleted.Iterator()
	deleted.AdvanceIfNeeded(uint32(first))
	for deleted.HasNext() && int64(deleted.PeekNext()) < first+int64(b.Rows) {
		deletedRow := int32(int64(deleted.Next()) - first)
		for ; next < deletedRow; next++ {
			c.live = append(c.live, next)
		}
		next = deletedRow + 1
	}
	if next == 0 {
		return b
	}
	for ; int(next) < b.Rows; next++ {
		c.live = append(c.live, next)
	}
	if len(c.live) == 0 {
		return vector.NewBatch(len(c.columns))
	}
	if c.kept == nil {
		c.kept = vector.NewBatch(len(c.columns))
	}
	c.kept.Gather(b, c.live)
	return c.kept
}
