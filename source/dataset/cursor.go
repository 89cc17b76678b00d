package dataset

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The columns that every file has besides the layout's: its name as text, and each row's line as a bigint.
// A Parquet file's rows are numbered from one.
const (
	FileName = -2
	Line     = -3
)

// AbsenceOf returns the number of a boolean pseudo-column, which is true where a row's file lacks the given column of the
// layout. These numbers lie below Line, and AbsenceOf is its own inverse.
func AbsenceOf(column int) int { return Line - 1 - column }

// Reading is one pass over a file. Its cursors share out its chunks or row groups.
type Reading struct {
	layout  *Layout
	file    *File
	name    string
	opened  *opened
	reserve func(bytes int) error
	// deleted may be nil.
	deleted *roaring.Bitmap
	// taken counts the row groups that cursors have taken.
	taken atomic.Int64
}

// Read starts on one of the layout's files, which must not be empty. Reserve takes the place of the survey's.
func (l *Layout) Read(ctx context.Context, f *File, in Input, reserve func(bytes int) error) (*Reading, error) {
	options := l.options
	options.Reserve = reserve
	file, err := options.open(ctx, in, f.footer)
	if err == nil && (file == nil || file.Format != f.Format) {
		file.close()
		err = pgerr.New(pgerr.IOError, "it changed while it was being read")
	}
	if err != nil {
		return nil, InFile(in.Name, err)
	}
	r := &Reading{layout: l, file: f, name: in.Name, opened: file, reserve: reserve}
	if f.listed != nil {
		if err := r.startListed(ctx); err != nil {
			r.Close()
			return nil, InFile(in.Name, err)
		}
	}
	return r, nil
}

// Text returns the file, for a caller that wants the fields of a format other than Parquet.
func (r *Reading) Text() *tabular.File { return r.opened.File }

// Close ends the pass, after its cursors.
func (r *Reading) Close() { r.opened.close() }

// Bounds describes a column by what a file's name and folders say, or its table.
func (l *Layout) Bounds(f *File, name string, column int) (_ logical.Bounds, ok bool) {
	value, isFixed := f.Partition[column]
	if column == FileName {
		value, isFixed = types.TextValue(strings.ToValidUTF8(name, "?")), true
	}
	if !isFixed && f.listed != nil {
		stats := l.listedStats(f, column)
		return logical.Bounds{Min: stats.Min, Max: stats.Max}, !stats.Min.Null
	}
	return logical.Bounds{Min: value, Max: value, Constant: true}, isFixed
}

// Cursor reads some of a file's rows. It belongs to one goroutine.
type Cursor struct {
	// MayMatch, if set, is asked before each row group, with the bounds of the cursor's columns by their index.
	MayMatch func(bounds func(i int) (logical.Bounds, bool)) bool
	// Reject, if set, takes the values that their column cannot hold, which become NULL. Otherwise the first is an error.
	Reject func(row, i int, err error)

	*Reading
	columns []int
	format  *types.Format
	own     []vector.Vector
	batch   vector.Batch
	// failure is the first error among the batch's values, and failedRow its row.
	failure   error
	failedRow int
	converter field.Converter

	chunk       *tabular.Chunk
	normalizers []*infer.Normalizer
	// names are the headers for which fields has the index of each column's, or a negative one.
	names  []string
	fields []int
	lines  []int64

	reader  *parquet.Reader
	stored  []parquet.Column
	inGroup bool
	// nextLine is that of the row group's next row.
	nextLine int64
	printed  field.Data
	refs     []int64
	// kept is the live rows of a batch that has deleted ones.
	kept *vector.Batch
	live []int32
}

// NewCursor returns a cursor over some columns of the layout, or those besides. It may fetch readAhead bytes of Parquet before it needs them.
func (r *Reading) NewCursor(columns []int, format *types.Format, readAhead int) *Cursor {
	c := &Cursor{Reading: r, columns: columns, format: format, own: make([]vector.Vector, len(columns))}
	c.batch.Columns = make([]*vector.Vector, len(columns))
	c.converter.Format = format
	c.fields = slices.Repeat([]int{ignored}, len(columns))
	if r.file.Format != tabular.Parquet {
		c.chunk = tabular.NewChunk()
		c.normalizers = make([]*infer.Normalizer, len(columns))
		return c
	}
	for i, column := range columns {
		stored, found, err := r.storedColumn(column)
		c.failure = cmp.Or(c.failure, err)
		if found {
			c.fields[i] = len(c.stored)
			c.stored = append(c.stored, stored)
		}
	}
	c.reader = r.opened.footer.NewReader(r.opened.Section, c.stored, readAhead)
	c.reader.ReserveBy(r.reserve)
	return c
}

// Close frees the cursor's buffers, and so ends the life of its last batch.
func (c *Cursor) Close() {
	if c.chunk != nil {
		c.chunk.Release()
	} else {
		c.reader.Close()
	}
}

// Memory returns about the bytes that the cursor holds.
func (c *Cursor) Memory() int64 {
	if c.chunk != nil {
		return c.chunk.Memory()
	}
	return c.reader.Memory()
}

// Next returns some rows, which last until the next call, or nil at the end. An error follows the rows before it.
func (c *Cursor) Next() (*vector.Batch, error) {
	for {
		b, err := c.nextStored()
		if b == nil || c.deleted == nil {
			return b, err
		}
		if b = c.withoutDeleted(b); b.Rows > 0 {
			return b, nil
		}
	}
}

func (c *Cursor) nextStored() (_ *vector.Batch, err error) {
	if c.failure != nil {
		return nil, c.describe(c.failure)
	}
	var found bool
	if c.chunk != nil {
		found, err = c.nextText()
	} else {
		found, err = c.nextParquet()
	}
	if !found || err != nil {
		return nil, c.describe(err)
	}
	for i := range c.columns {
		if c.fields[i] < 0 {
			c.fill(i)
		}
	}
	if c.failure == nil {
		return &c.batch, nil
	}
	good := vector.NewBatch(len(c.columns))
	good.Slice(&c.batch, 0, c.failedRow)
	return good, nil
}

func (c *Cursor) describe(err error) error {
	if errors.Is(err, infer.ErrRevise) {
		err = pgerr.From(err).Hint("Use %s to look at every row first, or declare the columns.", c.layout.Spell("sample-size", "-1"))
	}
	return InFile(c.name, err)
}

// LineOf returns the line of one of the last batch's rows.
func (c *Cursor) LineOf(row int) int64 {
	if c.chunk != nil {
		return c.lines[row]
	}
	return c.nextLine - int64(c.batch.Rows) + int64(row)
}

func (c *Cursor) reject(row, i int, err error) {
	switch {
	case c.isDeleted(row):
	case c.Reject != nil:
		c.Reject(row, i, err)
	default:
		c.fail(row, InField(c.LineOf(row), c.layout.Columns[c.columns[i]].Name, err))
	}
}

func (c *Cursor) fail(row int, err error) {
	if c.failure == nil || row < c.failedRow {
		c.failure, c.failedRow = err, row
	}
}

// fill makes a column that is not among the file's fields.
func (c *Cursor) fill(i int) {
	v := &c.own[i]
	c.batch.Columns[i] = v
	switch column := c.columns[i]; {
	case column < Line:
		v.Fill(types.Bool, types.BoolValue(!c.file.Has(AbsenceOf(column))), c.batch.Rows)
	case column == FileName:
		v.Fill(types.Text, types.TextValue(strings.ToValidUTF8(c.name, "?")), c.batch.Rows)
	case column == Line:
		v.Reset(vector.Word, c.batch.Rows)
		for row := range v.Words {
			v.Words[row] = c.LineOf(row)
		}
	default:
		value, known := c.file.Partition[column]
		if !known {
			value, known = c.layout.defaults[column]
		}
		if !known {
			value = types.Null
		}
		v.Fill(c.layout.Columns[column].Type.Underlying(), value, c.batch.Rows)
	}
}

func (c *Cursor) nextText() (found bool, _ error) {
	rows, err := c.chunk.Next(vector.BatchRows)
	for rows == nil && err == nil {
		if found, err = c.opened.Cut(c.chunk); !found {
			return false, err
		}
		rows, err = c.chunk.Next(vector.BatchRows)
	}
	if err != nil {
		return false, err
	}
	if len(rows.Broken) > 0 {
		before, _ := slices.BinarySearch(rows.Lines, rows.Broken[0].Line)
		c.fail(before, rows.Broken[0].Err)
	}
	if rows.Len() == 0 {
		return false, c.failure
	}
	if err := c.matchFields(rows.Names); err != nil {
		return false, err
	}
	c.lines = rows.Lines
	c.batch.Rows = rows.Len()
	for i, at := range c.fields {
		if at < 0 {
			continue
		}
		column := c.layout.Columns[c.columns[i]]
		if c.normalizers[i] == nil {
			c.normalizers[i] = c.layout.NewNormalizer(column)
		}
		reject := func(row int, err error) { c.reject(row, i, err) }
		refs := c.normalizers[i].Normalize(rows, at, reject)
		c.converter.Convert(&c.own[i], column.Type, rows.Data, refs, reject)
		c.batch.Columns[i] = &c.own[i]
	}
	return true, nil
}

func (c *Cursor) matchFields(names []string) error {
	if slices.Equal(names, c.names) {
		return nil
	}
	positions, err := c.layout.Positions(c.file, names)
	for i, column := range c.columns {
		c.fields[i] = slices.Index(positions, column)
	}
	c.names = names
	return err
}
