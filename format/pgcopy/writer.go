package pgcopy

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Writer turns batches into the rows of COPY TO.
type Writer struct {
	options    *Options
	names      []string
	types      []types.T
	format     *types.Format
	send       func(row []byte) error
	forceQuote []bool
	// special marks the bytes that a field must escape or quote.
	special [256]bool

	begun bool
	// pending is the start of the next row to be sent.
	pending []byte
	records parallel.Records
}

// NewWriter returns a writer that gives each row to send, which must not keep it.
// It sends nothing before the first Write or Close.
func NewWriter(options *Options, names []string, ts []types.T, format *types.Format, send func(row []byte) error) (_ *Writer, err error) {
	w := &Writer{options: options, names: names, types: ts, format: format, send: send}
	special := csv.EscapedBytes + `\`
	if options.IsCSV() {
		special = string([]byte{'\r', '\n', options.Quote})
	}
	for _, b := range append([]byte(special), options.Delimiter) {
		w.special[b] = true
	}
	w.forceQuote, err = options.QuotedColumns.marks(names)
	return w, err
}

func (w *Writer) begin() (err error) {
	if w.begun {
		return nil
	}
	w.begun = true
	if w.options.Binary {
		// Clients take the header to arrive with the first row.
		w.pending = append([]byte(binarySignature), 0, 0, 0, 0, 0, 0, 0, 0)
	}
	if !w.options.Header {
		return nil
	}
	var line []byte
	for i, name := range w.names {
		line = w.delimit(line, i)
		line = w.protect(append(line, name...), len(line), false)
	}
	if w.pending, err = w.endLine(line, 0); err != nil {
		return err
	}
	return w.flush()
}

// Write sends a batch's rows.
func (w *Writer) Write(b *vector.Batch) (err error) {
	if err := w.begin(); err != nil {
		return err
	}
	format := func(dst []byte, row int) (_ []byte, err error) {
		defer pgerr.Catch(&err)
		if w.options.Binary {
			return w.appendBinary(dst, b, row), nil
		}
		return w.appendLine(dst, b, row)
	}
	if len(w.pending) == 0 && parallel.Pays(b.Rows, len(w.types)) && b.StringBytes() <= vector.BatchBytes {
		return w.records.Format(0, b.Rows, len(w.types), format, w.send)
	}
	for row := range b.Rows {
		if w.pending, err = format(w.pending, row); err != nil {
			return err
		}
		if err := w.flush(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the output, after the last batch.
func (w *Writer) Close() error {
	if err := w.begin(); err != nil || !w.options.Binary {
		return err
	}
	w.pending = append(w.pending, 0xff, 0xff)
	return w.flush()
}

func (w *Writer) flush() error {
	row := w.pending
	w.pending = row[:0]
	return w.send(row)
}

func (w *Writer) appendBinary(dst []byte, b *vector.Batch, row int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.types)))
	for i, t := range w.types {
		dst = append(dst, 0xff, 0xff, 0xff, 0xff)
		if column, start := b.Columns[i], len(dst); !column.IsNull(row) {
			dst = column.AppendBinary(dst, row, t, w.format)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

func (w *Writer) appendLine(dst []byte, b *vector.Batch, row int) ([]byte, error) {
	o, lineStart := w.options, len(dst)
	for i, t := range w.types {
		dst = w.delimit(dst, i)
		column, start := b.Columns[i], len(dst)
		if column.IsNull(row) {
			dst = append(dst, o.Null...)
			continue
		}
		dst = column.AppendText(dst, row, t, w.format)
		if o.Quoting == csv.Literal && bytes.ContainsAny(dst[start:], "\r\n"+string(rune(o.Delimiter))) {
			return nil, badFormat(`column "%s" has a delimiter or a line end, which cannot be written without an escape`, w.names[i])
		}
		dst = w.protect(dst, start, w.forceQuote[i])
	}
	return w.endLine(dst, lineStart)
}

func (w *Writer) endLine(dst []byte, start int) ([]byte, error) {
	return w.options.Encoding.EncodeTail(append(dst, '\n'), start)
}

func (w *Writer) delimit(dst []byte, column int) []byte {
	if column > 0 {
		return append(dst, w.options.Delimiter)
	}
	return dst
}

// protect quotes or escapes the field that line ends with, if it must be.
func (w *Writer) protect(line []byte, start int, quote bool) []byte {
	o, text := w.options, line[start:]
	special := 0
	for _, b := range text {
		special |= vector.Bit(w.special[b])
	}
	end := len(line)
	switch {
	case o.IsCSV() && (quote || special != 0 || string(text) == o.Null || len(w.types) == 1 && string(text) == csv.EndMarker):
		line = w.appendQuoted(line, text)
	case special == 0, o.Quoting == csv.Literal:
		return line
	default:
		line = w.appendEscaped(line, text)
	}
	return slices.Delete(line, start, end)
}

func (w *Writer) appendQuoted(dst, text []byte) []byte {
	o := w.options
	dst = append(dst, o.Quote)
	for _, b := range text {
		if b == o.Quote || b == o.Escape {
			dst = append(dst, o.Escape)
		}
		dst = append(dst, b)
	}
	return append(dst, o.Quote)
}

func (w *Writer) appendEscaped(dst, text []byte) []byte {
	for _, b := range text {
		if w.special[b] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(csv.EscapedBytes, b); i >= 0 {
				b = csv.EscapeLetters[i]
			}
		}
		dst = append(dst, b)
	}
	return dst
}
