package load

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpgo/gpgo/format/csv"
)

// delimited reads the rows of CSV and its kin, as people and spreadsheets save them.
type delimited struct {
	*window
	splitter csv.Splitter
	names    []string
	record   record
	// doubtfulTitles are the lines that were passed over although they could be the header.
	doubtfulTitles []int
}

func newDelimited(w *window, delimiter byte) *delimited {
	// Most files of tabs mean their quotes as text.
	dialect := &csv.Dialect{Quoting: csv.Handwritten, Delimiter: delimiter, Quote: '"', BareQuotes: delimiter == '\t'}
	return &delimited{window: w, splitter: csv.Splitter{Dialect: dialect}}
}

func (d *delimited) columns() []sourceColumn {
	columns := make([]sourceColumn, len(d.names))
	for i, name := range d.names {
		columns[i].name = name
	}
	return columns
}

func (d *delimited) next() (*record, error) {
	for {
		r, err := d.row()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(r.fields[min(len(d.names), len(r.fields)):], field.isFilled) {
			return nil, fmt.Errorf("line %d has %d fields, and the header %d", r.line, len(r.fields), len(d.names))
		}
		if slices.ContainsFunc(r.fields, func(f field) bool { return f.isFilled() || len(d.names) == 1 && f.kind != absent }) {
			r.fields, r.short = r.fields[:min(len(d.names), len(r.fields))], len(r.fields) < len(d.names)
			return r, nil
		}
	}
}

func (d *delimited) row() (*record, error) {
	s := &d.splitter
	for {
		if len(d.text) == 0 && d.ended {
			return nil, io.EOF
		}
		s.Reset(d.text, '\n')
		_, err := s.Row()
		// At the window's end the row, or its line end, may go on.
		mayGoOn := !d.ended && (errors.Is(err, csv.ErrUnclosedQuote) || s.At == s.End)
		if !mayGoOn && err != nil {
			return nil, fmt.Errorf("line %d: %w", d.line, err)
		}
		if !mayGoOn {
			d.fillRecord()
			return &d.record, d.take(s.At, int(s.Lines))
		}
		if err := d.fill(); err != nil {
			return nil, err
		}
	}
}

func (d *delimited) fillRecord() {
	s, fields := &d.splitter, d.record.fields[:0]
	for _, ref := range s.Fields {
		switch ref {
		case csv.NullField:
			fields = append(fields, field{kind: absent})
		case csv.MarkerField:
			fields = append(fields, field{text: []byte(s.Marker), kind: absent})
		default:
			fields = append(fields, field{text: s.Field(ref), kind: written})
		}
	}
	d.record.line, d.record.fields = d.line, fields
}
