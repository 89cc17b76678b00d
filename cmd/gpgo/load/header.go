package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// sampleRow is one of a file's first rows. Its cells are trimmed.
type sampleRow struct {
	line  int
	cells []string
	// spaced is set if a space follows every separator, as in a sentence.
	spaced bool
	// oneValue is set if the whole row is a number or a date, such as 1,5.
	oneValue bool
}

// filled returns the number of cells up to the last that is not empty.
func (r sampleRow) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r sampleRow) hasValues() bool { return slices.ContainsFunc(r.cells, isTyped) }

// isApartFrom reports whether an empty line lies between r and the next row.
func (r sampleRow) isApartFrom(next sampleRow) bool { return next.line > r.line+1 }

// sample is a file's first rows that are not empty, under one delimiter.
type sample struct {
	delimiter byte
	rows      []sampleRow
	// width is the most usual number of cells, which so many rows have.
	width, usual int
}

func takeSample(w window, delimiter byte) sample {
	const sampleRows = 200
	w.ended = true
	s, d, counts := sample{delimiter: delimiter}, newDelimited(&w, delimiter), map[int]int{}
	for bare := d.splitter.BareQuotes; len(s.rows) < sampleRows; {
		d.splitter.BareQuotes = bare || len(s.rows) == 0
		r, err := d.row()
		if err != nil { // which reading the rows for real will report
			break
		}
		row := sampleRow{line: r.line}
		for _, f := range r.fields {
			row.cells = append(row.cells, strings.TrimSpace(string(f.text)))
		}
		if row.filled() == 0 {
			continue
		}
		row.spaced = row.filled() > 1 && !slices.ContainsFunc(r.fields[1:row.filled()], func(f field) bool { return !bytes.HasPrefix(f.text, []byte(" ")) })
		row.oneValue = isTyped(strings.Join(row.cells, string(delimiter)))
		n := len(row.cells)
		if s.rows, counts[n] = append(s.rows, row), counts[n]+1; counts[n] >= s.usual {
			s.width, s.usual = n, counts[n]
		}
	}
	return s
}

// findDelimiter takes the one that gives the most rows the same several fields. Of
// equals it takes the one that values have least often: in 1,5;2,5 the commas are theirs.
func findDelimiter(w *window, mayHaveTitles bool) byte {
	best := takeSample(*w, ',')
	found := false
	for _, delimiter := range []byte("\t;|,") {
		s := takeSample(*w, delimiter)
		splits := s.width > 1 && slices.ContainsFunc(s.rows, func(r sampleRow) bool { return r.filled() > 1 || delimiter == ',' })
		header := 0
		if splits && mayHaveTitles {
			header = s.afterShortTitles()
		}
		if splits && len(s.rows[header].cells) > 1 && (!found || s.usual > best.usual) {
			best, found = s, true
		}
	}
	if !found && len(best.rows) > 0 && len(best.rows[0].cells) == 1 {
		return noDelimiter
	}
	return best.delimiter
}

// noDelimiter reads one column, whose commas belong to its values.
const noDelimiter = 0

// afterShortTitles passes over the rows that are too short to be the header, above one that could be it.
func (s sample) afterShortTitles() int {
	rows := s.rows
	at := slices.IndexFunc(rows, func(r sampleRow) bool { return len(r.cells) >= s.width && r.filled() > min(s.width-1, 1) })
	for at >= 0 && at+2 < len(rows) && rows[at].filled() < rows[at+1].filled() && rows[at].isApartFrom(rows[at+1]) {
		at++
	}
	if at <= 0 {
		return 0
	}
	title, header := rows[at-1], rows[at]
	switch {
	case title.filled() == 1 && header.oneValue: // one column, of numbers with commas
	case title.filled() == 1, title.isApartFrom(header):
		return at
	case header.hasValues():
	case title.spaced && !header.spaced, at+1 < len(rows) && rows[at+1].hasValues():
		return at
	}
	return 0
}

// isWideTitle reports whether a row that could be the header is a title, because
// the next could be it too, and two signs say that it is.
func (s sample) isWideTitle(at int) bool {
	if at+2 >= len(s.rows) {
		return false
	}
	title, next, body := s.rows[at], s.rows[at+1], s.rows[at+2:]
	if next.hasValues() || len(next.cells) < s.width || slices.Contains(next.cells[:next.filled()], "") {
		return false
	}
	signs := slices.DeleteFunc([]bool{
		title.spaced && !next.spaced,
		strings.HasPrefix(title.cells[0], "# "),
		title.filled() < next.filled(),
		title.isApartFrom(next) && !next.isApartFrom(body[0]),
		hasColumnOfValues(body, next.filled()),
	}, func(holds bool) bool { return !holds })
	return len(signs) >= 2
}

// hasColumnOfValues reports whether one of the first columns is a number, a date or the like in every row.
func hasColumnOfValues(rows []sampleRow, columns int) bool {
	for i := range columns {
		if !slices.ContainsFunc(rows, func(r sampleRow) bool { return i >= len(r.cells) || !isTyped(r.cells[i]) }) {
			return true
		}
	}
	return false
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

// mayBeOneColumn reports whether a title and a header may be a header and a value such as Smith, John.
func (s sample) mayBeOneColumn(header int) bool {
	return header == 1 && len(s.rows[0].cells) == 1 && !s.rows[0].isApartFrom(s.rows[1])
}

// requireNoDoubt fails if the file reads as well without a header at the given row.
func (s sample) requireNoDoubt(at int) error {
	if at+1 == len(s.rows) {
		return nil
	}
	header, next := s.rows[at], s.rows[at+1]
	switch {
	case s.mayBeOneColumn(at) && (looksLikeData(header, next) || header.spaced && !next.hasValues()):
		return fmt.Errorf("line %d could be a title or the header; give the header's line with --header-line, or use --header no", s.rows[0].line)
	case looksLikeData(header, next):
		return fmt.Errorf("line %d could be the header or a row; say which with --header yes or --header no", header.line)
	}
	return nil
}

// openDelimited reads up to a file's first row of values.
func openDelimited(w *window, o Options) (*delimited, error) {
	for w.line < o.HeaderLine {
		if _, err := w.nextLine(); errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("the file has no line %d", o.HeaderLine)
		} else if err != nil {
			return nil, err
		}
	}
	d := newDelimited(w, cmp.Or(o.Delimiter, findDelimiter(w, o.HeaderLine == 0 && o.Header != "no")))
	d.splitter.Marker, d.splitter.HasMarker = o.Null, o.Null != ""
	s := takeSample(*w, d.splitter.Delimiter)
	for ; len(s.rows) == 0; s = takeSample(*w, d.splitter.Delimiter) {
		if _, err := d.row(); errors.Is(err, io.EOF) {
			return nil, errors.New("the file has no rows")
		} else if err != nil {
			return nil, err
		}
	}
	if o.Header == "no" {
		d.names = make([]string, s.width)
		return d, nil
	}
	if o.HeaderLine > 0 {
		return d, d.readHeader(s.rows)
	}
	at := s.afterShortTitles()
	if s.mayBeOneColumn(at) && !s.rows[len(s.rows)-1].hasValues() {
		d.doubtfulTitles = append(d.doubtfulTitles, s.rows[0].line)
	}
	for ; s.isWideTitle(at); at++ {
		d.doubtfulTitles = append(d.doubtfulTitles, s.rows[at].line)
	}
	if err := s.requireNoDoubt(at); err != nil && o.Header != "yes" {
		return nil, err
	}
	return d, d.readHeader(s.rows[at:])
}

// readHeader passes the first of some sampled rows, and names the columns after it.
func (d *delimited) readHeader(rows []sampleRow) error {
	header, named := rows[0], 0
	for _, r := range rows { // a separator at the end of every line makes no column
		named = max(named, min(r.filled(), len(header.cells)))
	}
	d.names = header.cells[:named]
	defer func(bare bool) { d.splitter.BareQuotes, d.splitter.Padded = bare, header.spaced }(d.splitter.BareQuotes)
	for d.splitter.BareQuotes = true; d.line <= header.line; {
		if _, err := d.row(); err != nil {
			return err
		}
	}
	return nil
}
