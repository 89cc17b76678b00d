// Package file makes sources of the rows in files and streams. Package format
// reads their bytes; this one says what a plan may ask of them.
//
// This package is part of the engine's inside and has no stable API.
package file

import (
	"context"
	"io"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Stream is the rows of COPY FROM. It is its own only split, and can be read once.
type Stream struct {
	in      io.Reader
	options *pgcopy.Options
	format  *types.Format

	columns int
	reader  *pgcopy.Reader
	request logical.Request
}

// NewStream returns the source that reads in, once it is bound.
func NewStream(in io.Reader, options *pgcopy.Options, format *types.Format) *Stream {
	return &Stream{in: in, options: options, format: format}
}

// Bind tells the source what it holds. It is a bind.CopySource.
func (s *Stream) Bind(table *catalog.Table, columns []catalog.Column) (_ logical.RowSource, err error) {
	described := sliceutil.Map(columns, func(c catalog.Column) pgcopy.Column {
		hasDefault := c.Default != nil || c.Identity != 0 || c.Type.Class == types.ClassDomain
		return pgcopy.Column{Name: c.Name, Type: c.Type, HasDefault: hasDefault}
	})
	s.columns = len(columns)
	s.reader, err = pgcopy.NewReader(s.in, s.options, table.Name, described, s.format)
	return s, err
}

// ReserveBy has the source, once it is bound, ask before it holds so many bytes for a long row.
func (s *Stream) ReserveBy(reserve func(bytes int) error) { s.reader.ReserveBy(reserve) }

// Columns counts the columns of the input, once the source is bound.
func (s *Stream) Columns() int { return s.columns }

// Notice returns what the client should be told after a success, or nil.
func (s *Stream) Notice() *pgerr.Error { return s.reader.Notice() }

// Name implements logical.RowSource.
func (*Stream) Name() string { return "COPY" }

// Estimate implements logical.RowSource.
func (*Stream) Estimate() logical.SourceEstimate { return logical.SourceEstimate{} }

// Splits implements logical.RowSource.
func (s *Stream) Splits(_ context.Context, request logical.Request) ([]logical.Split, error) {
	s.request = request
	return []logical.Split{s}, nil
}

// Next implements logical.Split.
func (s *Stream) Next(ctx context.Context) (*vector.Batch, error) {
	b, err := s.reader.Next(ctx)
	if b == nil {
		return nil, err
	}
	return s.request.Pick(b), nil
}

// Close implements logical.Split. The input is its owner's to close.
func (*Stream) Close() {}
