package copyio

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Source is the rows of COPY FROM. It reads its input only within the calls that ask for rows.
type Source struct {
	options *Options
	cutter  cutter

	table                   string
	columns                 []catalog.Column
	forceNotNull, forceNull []bool
	format                  *types.Format

	parsing []*chunk // in the input's order
	current *chunk
	spare   []*chunk
	// lines counts those of the chunks before the current one.
	lines   int64
	skipped int64
}

// NewSource returns the source that reads in.
func NewSource(options *Options, in io.Reader) *Source {
	if options.encoding != nil && !options.Binary {
		in = options.encoding.NewDecoder().Reader(in)
	}
	return &Source{options: options, cutter: cutter{options: options, in: in}}
}

// Bind tells the source what it holds. It is a bind.CopySource.
func (s *Source) Bind(table *catalog.Table, columns []catalog.Column) (_ logical.RowSource, err error) {
	s.table, s.columns = table.Name, columns
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = columns[i].Name
	}
	if s.forceNotNull, err = s.options.forceNotNull.marks(names); err == nil {
		s.forceNull, err = s.options.forceNull.marks(names)
	}
	return s, err
}

// Columns counts the columns of the input, once the source is bound.
func (s *Source) Columns() int { return len(s.columns) }

// width counts the columns of a batch, which bind.CopySource describes.
func (s *Source) width() int {
	if s.options.HasDefaultMarker {
		return 2*len(s.columns) + 1
	}
	return len(s.columns) + 1
}

// Notice returns what the client should be told after a success, or nil.
func (s *Source) Notice() *pgerr.Error {
	if s.skipped == 0 || s.options.silent {
		return nil
	}
	rows := fmt.Sprintf("%d rows were", s.skipped)
	if s.skipped == 1 {
		rows = "1 row was"
	}
	notice := pgerr.New(pgerr.SuccessfulCompletion, "%s skipped due to data type incompatibility", rows)
	notice.Severity = "NOTICE"
	return notice
}

// Name implements logical.RowSource.
func (*Source) Name() string { return "COPY" }

// Open implements logical.RowSource.
func (s *Source) Open(ctx context.Context, env function.Env) (func() (*vector.Batch, error), error) {
	s.format = env.Format()
	return func() (*vector.Batch, error) {
		for s.current == nil || len(s.current.ready) == 0 {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if more, err := s.nextChunk(); !more || err != nil {
				return nil, err
			}
		}
		b := s.current.ready[0]
		s.current.ready = s.current.ready[1:]
		lines := b.Columns[len(s.columns)].Words
		for i := range lines {
			lines[i] += s.lines
		}
		return b, nil
	}, nil
}

// nextChunk finishes with the current chunk, whose error follows its good rows, and waits for the next.
func (s *Source) nextChunk() (more bool, _ error) {
	if done := s.current; done != nil {
		if err := s.account(done); err != nil {
			return false, err
		}
		if done.endMarked {
			s.parsing = nil
			return false, s.cutter.drain()
		}
		s.current, s.spare, s.lines = nil, append(s.spare, done), s.lines+done.lines
	}
	for len(s.parsing) <= runtime.GOMAXPROCS(0) && !s.cutter.ended {
		c := &chunk{source: s}
		if n := len(s.spare); n > 0 {
			c, s.spare = s.spare[n-1], s.spare[:n-1]
		}
		if err := s.cutter.cut(c); err != nil {
			return false, err
		}
		c.parsed = make(chan struct{})
		s.parsing = append(s.parsing, c)
		go c.parse()
	}
	if len(s.parsing) == 0 {
		return false, nil
	}
	s.current, s.parsing = s.parsing[0], s.parsing[1:]
	<-s.current.parsed
	return true, nil
}

func (s *Source) account(c *chunk) error {
	limit := s.options.rejectLimit
	if limit > 0 && s.skipped+int64(len(c.rejected)) > limit {
		f := c.rejected[limit-s.skipped]
		f.err = pgerr.New(pgerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", limit)
		return s.locate(&f)
	}
	s.skipped += int64(len(c.rejected))
	if c.failure != nil {
		return s.locate(c.failure)
	}
	return nil
}

func (s *Source) locate(f *failure) error {
	return pgerr.From(f.err).Where("COPY %s, line %d%s", s.table, s.lines+f.line, f.place)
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
