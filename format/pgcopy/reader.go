package pgcopy

import (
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
	// lines counts those of the chunks before the current one.
	lines   int64
	skipped int64
}

// NewReader returns a reader of rows for a table's columns.
func NewReader(in io.Reader, options *Options, table string, columns []Column, format *types.Format) (_ *Reader, err error) {
	if options.Encoding != nil && !options.Binary {
		in = options.Encoding.NewDecoder().Reader(in)
	}
	r := &Reader{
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

// Notice returns what the client should be told after a success, or nil.
func (r *Reader) Notice() *pgerr.Error {
	if r.skipped == 0 || r.options.Silent {
		return nil
	}
	rows := fmt.Sprintf("%d rows were", r.skipped)
	if r.skipped == 1 {
		rows = "1 row was"
	}
	notice := pgerr.New(pgerr.SuccessfulCompletion, "%s skipped due to data type incompatibility", rows)
	notice.Severity = "NOTICE"
	return notice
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
		lines[i] += r.lines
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
		r.lines += done.Lines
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
	return len(r.parsing) <= runtime.GOMAXPROCS(0) && !r.cutter.ended && !slices.ContainsFunc(r.parsing, isLong)
}

// ReserveBy has the reader ask before it holds so many bytes for a long row.
func (r *Reader) ReserveBy(reserve func(bytes int) error) { r.cutter.reserve = reserve }

func (r *Reader) account(c *chunk) error {
	limit := r.options.RejectLimit
	if limit > 0 && r.skipped+int64(len(c.rejected)) > limit {
		f := c.rejected[limit-r.skipped]
		f.err = pgerr.New(pgerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", limit)
		return r.locate(&f)
	}
	r.skipped += int64(len(c.rejected))
	if c.failure != nil {
		return r.locate(c.failure)
	}
	return nil
}

func (r *Reader) locate(f *failure) error {
	return pgerr.From(f.err).Where("COPY %s, line %d%s", r.table, r.lines+f.line, f.place)
}

// failure is an error at a line of a chunk.
type failure struct {
	err  error
	line int64
	// place names the column, or shows the line.
	place string
}

// shown quotes input for an error's context.
func shown(text []byte) string {
	const limit = 100
	if len(text) <= limit {
		return `"` + string(text) + `"`
	}
	return `"` + strings.ToValidUTF8(string(text[:limit]), "") + `..."`
}

func badFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
