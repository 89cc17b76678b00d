package load

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

// delimited reads CSV and its kin. Package csv would not do: it knows neither lone
// carriage returns nor the difference between an empty field and a quoted one.
type delimited struct {
	*window
	delimiter byte
	null      string
	names     []string
	record    record
	unquoted  []byte
	stops     [256]bool
	// padded is set if a space follows every separator of the header, and so belongs to them.
	padded bool
	// bareQuotes takes a field such as "Q1" report as it stands, as titles and most files of tabs mean it.
	bareQuotes bool
	// doubtfulTitles are the lines that were passed over although they could be the header.
	doubtfulTitles []int
}

func newDelimited(w *window, delimiter byte) *delimited {
	d := &delimited{window: w, delimiter: delimiter, bareQuotes: delimiter == '\t'}
	d.stops[delimiter], d.stops['\n'], d.stops['\r'] = true, true, true
	return d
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
	for {
		if len(d.text) == 0 && d.ended {
			return nil, io.EOF
		}
		size, lines, err := d.split()
		if err != nil {
			return nil, err
		}
		if size < len(d.text) || d.ended { // or else the row, or its line end, may go on
			d.record.line = d.line
			return &d.record, d.take(size, lines)
		}
		if err := d.fill(); err != nil {
			return nil, err
		}
	}
}

// split cuts the first row into fields, and returns its length.
func (d *delimited) split() (size, lines int, err error) {
	text, fields := d.text, d.record.fields[:0]
	d.unquoted = d.unquoted[:0]
	for i := 0; ; i++ {
		start, f := i, field{kind: written}
		for i < len(text) && text[i] == ' ' {
			i++
		}
		if i < len(text) && text[i] == '"' && (!d.bareQuotes || !d.endsUnquoted(text[i:])) {
			if f.text, i, err = d.quoted(i + 1); err != nil {
				return 0, 0, err
			}
			lines += bytes.Count(f.text, []byte("\n")) + bytes.Count(f.text, []byte("\r")) - bytes.Count(f.text, []byte("\r\n"))
		} else {
			if d.padded {
				start = i
			}
			for i < len(text) && !d.stops[text[i]] {
				i++
			}
			if f.text = text[start:i]; i == start || string(f.text) == d.null {
				f.kind = absent
			}
		}
		if fields = append(fields, f); i == len(text) || text[i] != d.delimiter {
			d.record.fields = fields
			return i + lineEnd(text[i:]), lines + 1, nil
		}
	}
}

// endsUnquoted reports whether text follows the closing quote of a field that has no separator in its quotes.
func (d *delimited) endsUnquoted(text []byte) bool {
	end := 0
	for end < len(text) && !d.stops[text[end]] {
		end++
	}
	field := bytes.TrimRight(text[:end], " ")
	if bytes.Count(field, []byte(`"`))%2 != 0 {
		return false
	}
	inner := field[1 : len(field)-1]
	return bytes.Count(inner, []byte(`"`)) > 2*bytes.Count(inner, []byte(`""`))
}

// quoted reads from after an opening quote to the end of its field.
func (d *delimited) quoted(start int) (value []byte, end int, err error) {
	text, doubled := d.text, false
	for end = start; ; end, doubled = end+1, true {
		length := bytes.IndexByte(text[end:], '"')
		if length < 0 && d.ended {
			return nil, 0, fmt.Errorf("line %d: a quote is never closed", d.line)
		} else if length < 0 {
			return nil, len(text), nil
		}
		if end += length + 1; end == len(text) || text[end] != '"' {
			break
		}
	}
	if value = text[start : end-1]; doubled {
		from := len(d.unquoted)
		d.unquoted = append(d.unquoted, bytes.ReplaceAll(value, []byte(`""`), []byte(`"`))...)
		value = d.unquoted[from:]
	}
	for end < len(text) && text[end] == ' ' {
		end++
	}
	if end < len(text) && !d.stops[text[end]] {
		return nil, 0, fmt.Errorf("line %d: text follows a closing quote; is a quote unclosed?", d.line)
	}
	return value, end, nil
}
