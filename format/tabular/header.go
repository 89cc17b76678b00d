package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// ColumnName returns the name of the column that a cell of a header makes.
func ColumnName(text string, position int) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return fmt.Sprint("column", position+1)
	}
	return types.Clip(strings.ToLower(text), types.MaxNameLen)
}

// sampleRow is one of a file's first rows. Its cells are trimmed.
type sampleRow struct {
	line  int64
	cells []string
	// spaced is set if a space follows every separator, as in a sentence.
	spaced bool
	// oneValue is set if the whole row is a number or a date, such as 1,5.
	oneValue bool
	// quoted is set if the first cell is. end is where the row ends in the text.
	quoted bool
	end    int
}

// filled returns the number of cells up to the last that is not empty.
func (r sampleRow) filled() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r sampleRow) hasValues() bool { return slices.ContainsFunc(r.cells, infer.IsValue) }

// isApartFrom reports whether an empty line lies between r and the next row.
func (r sampleRow) isApartFrom(next sampleRow) bool { return next.line > r.line+1 }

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
	signs := vector.Bit(title.spaced && !next.spaced) +
		vector.Bit(strings.HasPrefix(title.cells[0], "# ")) +
		vector.Bit(title.filled() < next.filled()) +
		vector.Bit(title.isApartFrom(next) && !next.isApartFrom(body[0])) +
		vector.Bit(hasColumnOfValues(body, next.filled()))
	return signs >= 2
}

// hasColumnOfValues reports whether one of the first columns is a number, a date or the like in every row.
func hasColumnOfValues(rows []sampleRow, columns int) bool {
	for i := range columns {
		if !slices.ContainsFunc(rows, func(r sampleRow) bool { return i >= len(r.cells) || !infer.IsValue(r.cells[i]) }) {
			return true
		}
	}
	return false
}

// looksLikeData reports whether a supposed header has a value wherever the next row has one.
func looksLikeData(header, next sampleRow) (looks bool) {
	for i, cell := range next.cells[:min(len(next.cells), len(header.cells))] {
		if infer.IsValue(cell) && !infer.IsValue(header.cells[i]) {
			return false
		}
		looks = looks || infer.IsValue(cell)
	}
	return looks
}

// look is what a cell has, at a glance.
type look struct{ isValue, upperCase, lowerCase, digit, underscore, at bool }

func lookOf(cell string) look {
	return look{
		isValue:    infer.IsValue(cell),
		upperCase:  strings.ContainsFunc(cell, unicode.IsUpper),
		lowerCase:  strings.ContainsFunc(cell, unicode.IsLower),
		digit:      strings.ContainsFunc(cell, unicode.IsDigit),
		underscore: strings.Contains(cell, "_"),
		at:         strings.Contains(cell, "@"),
	}
}

// standsOut reports whether some cell of a header looks unlike those below it: all of them, or a number or a date.
func standsOut(header sampleRow, rows []sampleRow) bool {
	for i, cell := range header.cells {
		own, isAlike := lookOf(cell), false
		for _, r := range rows {
			if i >= len(r.cells) {
				continue
			}
			below := lookOf(r.cells[i])
			if below.isValue && !own.isValue {
				return true
			}
			isAlike = isAlike || below == own
		}
		if !isAlike {
			return true
		}
	}
	return false
}

// mayBeOneColumn reports whether titles and a header may be a header and values such as Smith, John.
func (s sample) mayBeOneColumn(header int) bool {
	isWide := func(r sampleRow) bool { return len(r.cells) > 1 }
	return header > 0 && !slices.ContainsFunc(s.rows[:header], isWide) && s.rows[header].line == s.rows[0].line+int64(header)
}

// requireNoDoubt fails if the file reads as well without a header at the given row.
func (s sample) requireNoDoubt(at int, spell infer.Speller) error {
	if at+1 == len(s.rows) {
		return nil
	}
	first, header, next := s.rows[0], s.rows[at], s.rows[at+1]
	// A title is seldom a single word, and nothing else tells if no row has a number or a date.
	firstIsName := !strings.Contains(first.cells[0], " ") && !slices.ContainsFunc(s.rows, sampleRow.hasValues)
	secondIsRow := at == 1 && (looksLikeData(header, next) || header.spaced && !next.hasValues())
	switch {
	case s.mayBeOneColumn(at) && (firstIsName || secondIsRow):
		return errInput("line %d could be a title or the header; give the header's line with %s, the separator with %s, or use %s",
			first.line, spell("header-line", ""), spell("delimiter", ""), spell("header", "no"))
	case looksLikeData(header, next):
		return errInput("line %d could be the header or a row; say which with %s or %s", header.line, spell("header", "yes"), spell("header", "no"))
	}
	return nil
}

// hasRowNames reports whether the rows are R's, which start with a quoted name that the header has no cell for.
func (s sample) hasRowNames() bool {
	if len(s.rows) < 2 || s.width < 2 || len(s.rows[0].cells) != s.width-1 || s.rows[0].isApartFrom(s.rows[1]) {
		return false
	}
	names := map[string]bool{}
	for _, r := range s.rows[1:] {
		if !r.quoted || len(r.cells) != s.width || names[r.cells[0]] {
			return false
		}
		names[r.cells[0]] = true
	}
	// Above several columns a single cell is a title. Above two it is a header, unless the next row could be.
	return s.rows[0].quoted && (s.width > 2 || s.rows[1].hasValues())
}

// openDelimited finds out how the text is written, and reads up to its first row of values.
func (f *File) openDelimited() error {
	t, o := f.text, f.options
	for t.Line < int64(o.HeaderLine) {
		if err := t.skipLine(); errors.Is(err, io.EOF) {
			return errInput("the file has no line %d", o.HeaderLine)
		} else if err != nil {
			return err
		}
	}
	for t.startsBlank() {
		if err := t.skipLine(); err != nil {
			return err
		}
	}
	f.fenced = strings.HasPrefix(string(t.Unread[:min(len(t.Unread), len(fence))]), fence)
	s, err := f.findDialect()
	if err != nil {
		return err
	}
	if len(s.rows) == 0 {
		return cmp.Or(s.err, ErrEmpty)
	}
	if o.Header == "no" {
		f.Header = make([]string, s.width)
		return nil
	}
	if s.hasRowNames() {
		s.rows[0].cells = slices.Insert(s.rows[0].cells, 0, "")
		return f.readHeader(s.rows)
	}
	if o.HeaderLine > 0 {
		return f.readHeader(s.rows)
	}
	at := s.afterShortTitles()
	if s.mayBeOneColumn(at) && !s.rows[len(s.rows)-1].hasValues() {
		f.noteTitle(s.rows[0].line)
	}
	for ; s.isWideTitle(at); at++ {
		f.noteTitle(s.rows[at].line)
	}
	if err := s.requireNoDoubt(at, o.Spell); err != nil && o.Header != "yes" {
		return err
	}
	if o.Header == "" && !standsOut(s.rows[at], s.rows[at+1:]) {
		f.Notices = append(f.Notices, fmt.Sprintf("line %d was taken for the header; if it is a row, use %s", s.rows[at].line, o.Spell("header", "no")))
	}
	return f.readHeader(s.rows[at:])
}

func (f *File) noteTitle(line int64) {
	option := f.options.Spell("header-line", fmt.Sprint(line))
	f.Notices = append(f.Notices, fmt.Sprintf("line %d was taken for a title; if it is the header, use %s", line, option))
}

// readHeader passes the first of some sampled rows, and names the columns after it.
func (f *File) readHeader(rows []sampleRow) error {
	header, named := rows[0], 0
	for _, r := range rows { // a separator at the end of every line makes no column
		named = max(named, min(r.filled(), len(header.cells)))
	}
	f.Header = header.cells[:named]
	f.dialect.Padded = header.spaced
	passed := f.text.Unread[:header.end]
	if err := f.text.check(passed, f.text.Line); err != nil {
		return err
	}
	f.text.Line += csv.CountLines(passed)
	f.text.Unread = f.text.Unread[header.end:]
	return nil
}
