package file

import (
	"cmp"
	"io"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/function/builtin"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// Encoding says how rows are written.
type Encoding struct {
	// Format is tabular.Parquet, tabular.JSON, or else empty for one of COPY's own.
	Format tabular.Format
	Copy   *pgcopy.Options
	// Compression is a codec.Codec or, for Parquet, one of parquet.Compressions. It may be empty.
	Compression string
}

// Extension returns the end of a file's name.
func (e Encoding) Extension() string {
	extension := ".txt"
	switch {
	case e.Format == tabular.Parquet:
		return ".parquet"
	case e.Format == tabular.JSON:
		extension = ".json"
	case e.Copy.Binary:
		extension = ".bin"
	case e.Copy.IsCSV():
		extension = ".csv"
	}
	return extension + codec.Codec(e.Compression).Extension()
}

// encoder writes one file.
type encoder interface {
	Write(*vector.Batch) error
	// Close ends the file, and Abandon only stops using its output.
	Close() error
	Abandon()
	Memory() int64
}

func (w *writer) newEncoder(out io.Writer) (_ encoder, err error) {
	if w.Encoding.Format == tabular.Parquet {
		e := &parquetEncoder{Writer: parquet.NewWriter(out, w.outputs, cmp.Or(w.Encoding.Compression, "snappy")), of: w}
		e.GroupBytes = min(e.GroupBytes, w.Memory.Limit()/memoryShare)
		e.Synchronous = w.ToClient
		e.printed = make([]vector.Vector, len(w.fields))
		return e, nil
	}
	lines := &lineWriter{blockBytes: blockBytes}
	if w.ToClient && w.Encoding.Compression == "" {
		lines.blockBytes = 0
	}
	if lines.out, err = codec.Codec(w.Encoding.Compression).Compress(out); err != nil {
		return nil, err
	}
	if w.Encoding.Format == tabular.JSON {
		return newJSONEncoder(lines, w.fields, w.Format), nil
	}
	rows, err := w.newCopyWriter(lines.add)
	return &copyEncoder{lines, rows}, err
}

func (w *writer) newCopyWriter(send func(row []byte) error) (*pgcopy.Writer, error) {
	names := sliceutil.Map(w.fields, func(f types.Field) string { return f.Name })
	columnTypes := sliceutil.Map(w.fields, func(f types.Field) types.T { return f.Type })
	return pgcopy.NewWriter(w.Encoding.Copy, names, columnTypes, w.Format, send)
}

const blockBytes = 64 << 10

// lineWriter passes on blocks of whole rows.
type lineWriter struct {
	out        io.WriteCloser
	block      []byte
	blockBytes int
}

func (w *lineWriter) add(row []byte) error {
	w.block = append(w.block, row...)
	if len(w.block) < w.blockBytes {
		return nil
	}
	return w.flush()
}

func (w *lineWriter) flush() (err error) {
	if len(w.block) > 0 {
		_, err = w.out.Write(w.block)
	}
	w.block = w.block[:0]
	return err
}

func (w *lineWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.out.Close()
}

func (*lineWriter) Abandon() {}

func (w *lineWriter) Memory() int64 { return 0 }

type copyEncoder struct {
	*lineWriter
	rows *pgcopy.Writer
}

func (e *copyEncoder) Write(b *vector.Batch) error { return e.rows.Write(b) }

func (e *copyEncoder) Close() error {
	if err := e.rows.Close(); err != nil {
		return err
	}
	return e.lineWriter.Close()
}

// jsonEncoder writes JSON Lines, as row_to_json would.
type jsonEncoder struct {
	*lineWriter
	fields []types.Field
	format *types.Format
	// keys has what precedes each value.
	keys         [][]byte
	row, numeric []byte
}

func newJSONEncoder(lines *lineWriter, fields []types.Field, format *types.Format) *jsonEncoder {
	e := &jsonEncoder{lineWriter: lines, fields: fields, format: format, numeric: make([]byte, 0, 32)}
	before := "{"
	for _, f := range fields {
		e.keys = append(e.keys, append(jsondoc.AppendString([]byte(before), f.Name), ':'))
		before = ","
	}
	return e
}

func (e *jsonEncoder) Write(b *vector.Batch) error {
	for row := range b.Rows {
		e.row = e.row[:0]
		for i, f := range e.fields {
			e.row = append(e.row, e.keys[i]...)
			e.row = builtin.AppendJSON(e.row, f.Type, b.Columns[i].Value(row, e.numeric), e.format)
		}
		// A value of type json may have line ends between its tokens.
		for i, c := range e.row {
			if c == '\n' || c == '\r' {
				e.row[i] = ' '
			}
		}
		e.row = append(e.row, "}\n"...)
		if err := e.add(e.row); err != nil {
			return err
		}
	}
	return nil
}

// parquetEncoder prints the columns that Parquet has no type for.
type parquetEncoder struct {
	*parquet.Writer
	of      *writer
	printed []vector.Vector
	batch   vector.Batch
}

func (e *parquetEncoder) Write(b *vector.Batch) error {
	e.batch.Rows = b.Rows
	e.batch.Columns = append(e.batch.Columns[:0], b.Columns...)
	for i, f := range e.of.fields {
		if t := f.Type.Underlying(); !e.of.outputs[i].Type.Is(t) {
			parquet.PrintValues(&e.printed[i], b.Columns[i], t, e.of.Format)
			e.batch.Columns[i] = &e.printed[i]
		}
	}
	return e.Writer.Write(&e.batch)
}
