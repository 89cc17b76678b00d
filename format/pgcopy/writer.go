package pgcopy

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/gpgo/gpgo/format/csv"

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

	begun              bool
	row, text, numeric []byte
}

// NewWriter returns a writer that gives each row to send, which must not keep it.
// It sends nothing before the first Write or Close.
func NewWriter(options *Options, names []string, ts []types.T, format *types.Format, send func(row []byte) error) (_ *Writer, err error) {
	w := &Writer{options: options, names: names, types: ts, format: format, send: send, numeric: make([]byte, 0, 16)}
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

func (w *Writer) begin() error {
	if w.begun {
		return nil
	}
	w.begun = true
	if w.options.Binary {
		// Clients take the header to arrive with the first row.
		w.row = append([]byte(binarySignature), 0, 0, 0, 0, 0, 0, 0, 0)
	}
	if !w.options.Header {
		return nil
	}
	for i, name := range w.names {
		w.addField(i, []byte(name), false)
	}
	return w.endLine()
}

// Write sends a batch's rows.
func (w *Writer) Write(b *vector.Batch) (err error) {
	defer pgerr.Catch(&err)
	write := w.writeLine
	if w.options.Binary {
		write = w.writeBinary
	}
	err = w.begin()
	for row := 0; row < b.Rows && err == nil; row++ {
		err = write(b, row)
	}
	return err
}

// Close ends the output, after the last batch.
func (w *Writer) Close() error {
	if err := w.begin(); err != nil || !w.options.Binary {
		return err
	}
	w.row = append(w.row, 0xff, 0xff)
	return w.flush()
}

func (w *Writer) flush() error {
	row := w.row
	w.row = row[:0]
	return w.send(row)
}

func (w *Writer) writeBinary(b *vector.Batch, row int) error {
	w.row = binary.BigEndian.AppendUint16(w.row, uint16(len(w.types)))
	for i, t := range w.types {
		w.row = append(w.row, 0xff, 0xff, 0xff, 0xff)
		if value, start := b.Columns[i].Value(row, w.numeric), len(w.row); !value.Null {
			w.row = t.Encode(w.row, value, w.format)
			binary.BigEndian.PutUint32(w.row[start-4:], uint32(len(w.row)-start))
		}
	}
	return w.flush()
}

func (w *Writer) writeLine(b *vector.Batch, row int) error {
	for i, t := range w.types {
		if value := b.Columns[i].Value(row, w.numeric); value.Null {
			w.delimit(i)
			w.row = append(w.row, w.options.Null...)
		} else {
			w.text = t.Print(w.text[:0], value, w.format)
			w.addField(i, w.text, w.forceQuote[i])
			if o := w.options; o.Quoting == csv.Literal && bytes.ContainsAny(w.text, "\r\n"+string(rune(o.Delimiter))) {
				return badFormat(`column "%s" has a delimiter or a line end, which cannot be written without an escape`, w.names[i])
			}
		}
	}
	return w.endLine()
}

func (w *Writer) endLine() (err error) {
	if w.row, err = w.options.Encoding.EncodeTail(append(w.row, '\n'), 0); err != nil {
		return err
	}
	return w.flush()
}

func (w *Writer) delimit(column int) {
	if column > 0 {
		w.row = append(w.row, w.options.Delimiter)
	}
}

func (w *Writer) addField(column int, text []byte, quote bool) {
	o, plain := w.options, true
	for _, b := range text {
		plain = plain && !w.special[b]
	}
	switch w.delimit(column); {
	case o.IsCSV() && (quote || !plain || string(text) == o.Null || len(w.types) == 1 && string(text) == csv.EndMarker):
		w.row = append(w.row, o.Quote)
		for _, b := range text {
			if b == o.Quote || b == o.Escape {
				w.row = append(w.row, o.Escape)
			}
			w.row = append(w.row, b)
		}
		w.row = append(w.row, o.Quote)
	case plain, o.Quoting == csv.Literal:
		w.row = append(w.row, text...)
	default:
		for _, b := range text {
			if w.special[b] {
				w.row = append(w.row, '\\')
				if i := strings.IndexByte(csv.EscapedBytes, b); i >= 0 {
					b = csv.EscapeLetters[i]
				}
			}
			w.row = append(w.row, b)
		}
	}
}
