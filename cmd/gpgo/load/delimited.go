package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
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
}

func newDelimited(w *window, delimiter byte) *delimited {
	d := &delimited{window: w, delimiter: delimiter}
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
		if i < len(text) && text[i] == '"' {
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

// sampleRow is one of a file's first rows. Its cells are trimmed.
type sampleRow struct {
	line  int
	cells []string
}

// filled returns the number of cells up to the last that is not empty.
func (r sampleRow) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

// sample returns the first rows that are not empty, and the usual number of their cells.
func sample(w window, delimiter byte) (rows []sampleRow, width, usual int) {
	const sampleRows = 200
	w.ended = true
	d, counts := newDelimited(&w, delimiter), map[int]int{}
	for len(rows) < sampleRows {
		r, err := d.row()
		if err != nil { // which reading the rows for real will report
			break
		}
		row := sampleRow{line: r.line}
		for _, f := range r.fields {
			row.cells = append(row.cells, strings.TrimSpace(string(f.text)))
		}
		if n := len(row.cells); row.filled() > 0 {
			if rows, counts[n] = append(rows, row), counts[n]+1; counts[n] >= usual {
				width, usual = n, counts[n]
			}
		}
	}
	return rows, width, usual
}

// findDelimiter takes the one that gives the most rows the same several fields.
func findDelimiter(w *window) byte {
	best, bestWidth, bestUsual := byte(','), 1, 0
	for _, delimiter := range []byte("\t;,|") {
		rows, width, usual := sample(*w, delimiter)
		if width > 1 && len(rows[findHeader(rows, width)].cells) > 1 && (usual > bestUsual || usual == bestUsual && width > bestWidth) {
			best, bestWidth, bestUsual = delimiter, width, usual
		}
	}
	if rows, _, _ := sample(*w, best); bestWidth == 1 && len(rows) > 0 && len(rows[0].cells) == 1 {
		return 0 // one column, whose commas belong to its values
	}
	return best
}

// findHeader passes over titles: rows too short to be the header, above one that could be it.
func findHeader(rows []sampleRow, width int) int {
	header := slices.IndexFunc(rows, func(r sampleRow) bool { return len(r.cells) >= width && r.filled() > min(width-1, 1) })
	for header >= 0 && header+2 < len(rows) && rows[header].filled() < rows[header+1].filled() && rows[header+1].line > rows[header].line+1 {
		header++
	}
	if header <= 0 {
		return 0
	}
	title, hasValues := rows[header-1], slices.ContainsFunc(rows[header].cells, isTyped)
	isApart := rows[header].line > title.line+1
	if isApart || !hasValues && (title.filled() == 1 || header+1 < len(rows) && slices.ContainsFunc(rows[header+1].cells, isTyped)) {
		return header
	}
	return 0
}

// looksLikeData reports whether a supposed header has a value wherever the next row has one.
func looksLikeData(header, next sampleRow) (looks bool) {
	for i, cell := range next.cells[:min(len(next.cells), len(header.cells))] {
		if isTyped(cell) && !isTyped(header.cells[i]) {
			return false
		}
		looks = looks || isTyped(cell)
	}
	return looks
}

func openDelimited(w *window, o Options) (*delimited, error) {
	delimiter := o.Delimiter
	if delimiter == 0 {
		delimiter = findDelimiter(w)
	}
	d := newDelimited(w, delimiter)
	d.null = o.Null
	rows, width, _ := sample(*w, delimiter)
	for len(rows) == 0 {
		if _, err := d.row(); errors.Is(err, io.EOF) {
			return nil, errors.New("the file has no rows")
		} else if err != nil {
			return nil, err
		}
		rows, width, _ = sample(*w, delimiter)
	}
	if o.Header == "no" {
		d.names = make([]string, width)
		return d, nil
	}
	at := findHeader(rows, width)
	header := rows[at]
	if o.Header != "yes" && at+1 < len(rows) && looksLikeData(header, rows[at+1]) {
		return nil, fmt.Errorf("line %d could be the header or a row; say which with --header yes or --header no", header.line)
	}
	named := header.filled()
	for _, r := range rows[at:] { // a separator at the end of every line makes no column
		named = max(named, min(r.filled(), len(header.cells)))
	}
	for d.names = header.cells[:named]; d.line <= header.line; {
		if _, err := d.row(); err != nil {
			return nil, err
		}
	}
	d.padded = named > 1 && !slices.ContainsFunc(d.record.fields[1:named], func(f field) bool { return !bytes.HasPrefix(f.text, []byte(" ")) })
	return d, nil
}
