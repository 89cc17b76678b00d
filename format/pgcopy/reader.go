package pgcopy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/internal/sliceutil"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Reader turns COPY's input into batches. It reads only within Next.
//
// A batch has the columns, then each row's line number and, if the options have a
// Marker, for each column whether the row asks for its default.
type Reader struct {
	// These may be changed before the first Next.

	// Rejects may be shared with other readers.
	Rejects *Rejects
	// File, if set, is named in errors.
	File string
	// LinesBefore counts those that precede the input, and later those before the current chunk.
	LinesBefore int64
	// Ahead is how many chunks are parsed at once.
	Ahead int

	options *Options
	dialect csv.Dialect
	cutter  cutter

	// table names the input in errors.
	table   string
	columns []Column
	format  *types.Format

	parsing []*chunk // in the input's order
	current *chunk
	spare   []*chunk
}

// NewReader returns a reader of rows for a table's columns.
func NewReader(in io.Reader, options *Options, table string, columns []Column, format *types.Format) (_ *Reader, err error) {
	if !options.Binary {
		in = options.Encoding.Reader(in)
	}
	r := &Reader{
		Rejects: new(Rejects),
		Ahead:   runtime.GOMAXPROCS(0) + 1,
		options: options,
		dialect: options.Dialect,
		cutter:  cutter{options: options, in: in},
		table:   table,
		columns: columns,
		format:  format,
	}
	names := sliceutil.Map(columns, func(c Column) string { return c.Name })
	if r.dialect.ForceNotNull, err = options.NotNullColumns.marks(names); err != nil {
		return nil, err
	}
	if r.dialect.ForceNull, err = options.NullColumns.marks(names); err != nil {
		return nil, err
	}
	r.dialect.CheckMarker = r.requireDefault
	return r, nil
}

func (r *Reader) requireDefault(column int) error {
	if column >= len(r.columns) || r.columns[column].HasDefault {
		return nil
	}
	return badFormat("unexpected default marker in COPY data").Detail(`Column "%s" has no default value.`, r.columns[column].Name)
}

// width counts the columns of a batch.
func (r *Reader) width() int {
	if r.options.HasMarker {
		return 2*len(r.columns) + 1
	}
	return len(r.columns) + 1
}

// Memory estimates the bytes of the chunks that the reader holds, with their batches.
func (r *Reader) Memory() int64 {
	if r.current == nil || r.current.long { // which has been asked for
		return 0
	}
	size := int64(cap(r.current.Data))
	for _, b := range r.current.batches {
		size += 8 * int64(b.Rows*len(b.Columns))
	}
	return size * int64(1+len(r.parsing))
}

// Next returns a batch that lasts until the next call, or nil at the end.
func (r *Reader) Next(ctx context.Context) (*vector.Batch, error) {
	for r.current == nil || len(r.current.ready) == 0 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if more, err := r.nextChunk(); !more || err != nil {
			return nil, err
		}
	}
	b := r.current.ready[0]
	r.current.ready = r.current.ready[1:]
	lines := b.Columns[len(r.columns)].Words
	for i := range lines {
		lines[i] += r.LinesBefore
	}
	return b, nil
}

// nextChunk finishes with the current chunk, whose error follows its good rows, and waits for the next.
func (r *Reader) nextChunk() (more bool, _ error) {
	if done := r.current; done != nil {
		if err := r.account(done); err != nil {
			return false, err
		}
		if done.endMarked {
			r.parsing = nil
			return false, r.cutter.drain()
		}
		r.current = nil
		if !done.long {
			r.spare = append(r.spare, done)
		}
		r.LinesBefore += done.Lines
	}
	for r.mayReadAhead() {
		c := &chunk{reader: r, Splitter: csv.Splitter{Dialect: &r.dialect}}
		if n := len(r.spare); n > 0 {
			c, r.spare = r.spare[n-1], r.spare[:n-1]
		}
		if err := r.cutter.cut(c); err != nil {
			return false, err
		}
		c.parsed = make(chan struct{})
		r.parsing = append(r.parsing, c)
		go c.parse()
	}
	if len(r.parsing) == 0 {
		return false, nil
	}
	r.current = r.parsing[0]
	r.parsing = r.parsing[1:]
	<-r.current.parsed
	return true, nil
}

func (r *Reader) mayReadAhead() bool {
	isLong := func(c *chunk) bool { return c.long }
	return len(r.parsing) < r.Ahead && !r.cutter.ended && !slices.ContainsFunc(r.parsing, isLong)
}

// ReserveBy has the reader ask before it holds so many bytes for a long row.
func (r *Reader) ReserveBy(reserve func(bytes int) error) { r.cutter.reserve = reserve }

// account counts and logs a chunk's bad rows, and returns the error that follows its good ones.
func (r *Reader) account(c *chunk) error {
	slices.SortFunc(c.rejected, func(a, b failure) int { return cmp.Compare(a.line, b.line) })
	allowed := r.Rejects.add(c.goodRows+len(c.rejected), len(c.rejected), r.options)
	if r.Rejects.Log != nil && len(c.rejected) > 0 {
		logged := c.rejected[:min(allowed+1, len(c.rejected))]
		if err := r.Rejects.Log(sliceutil.Map(logged, r.rejection)); err != nil {
			return err
		}
	}
	if allowed < len(c.rejected) {
		last := c.rejected[allowed]
		last.err = errLimit(last.err, r.options)
		return r.locate(&last)
	}
	if c.failure != nil {
		return r.locate(c.failure)
	}
	return nil
}

func (r *Reader) rejection(f failure) Rejection {
	message := f.err.Error()
	if f.column != "" {
		message += ", column " + f.column
	}
	return Rejection{File: r.File, Line: r.LinesBefore + f.line, Message: message, Row: f.row}
}

func (r *Reader) locate(f *failure) error {
	what, place := "COPY", fmt.Sprint("line ", r.LinesBefore+f.line)
	if r.options.External {
		what = "External table"
	}
	if r.File != "" {
		place += " of " + r.File
	}
	if f.column != "" {
		place += ", column " + f.column
	}
	if f.shown != "" {
		place += ": " + f.shown
	}
	return pgerr.From(f.err).Where("%s %s, %s", what, r.table, place)
}

// failure is an error at a line of a chunk.
type failure struct {
	err  error
	line int64
	// column is empty if the whole line is at fault. shown quotes the field or the line, if it can be shown.
	column, shown string
	// row is as it was written, if it was passed over.
	row []byte
}

// shown quotes input for an error's context.
func shown(text []byte) string {
	const limit = 100
	// A row that is passed over for its bytes must not put them into a message.
	start := strings.ToValidUTF8(strings.ReplaceAll(string(text[:min(len(text), limit)]), "\x00", ""), "")
	if len(text) > limit {
		start += "..."
	}
	return `"` + start + `"`
}

func badFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
