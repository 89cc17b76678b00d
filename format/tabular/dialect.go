package tabular

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/infer"
)

// sample is a file's first rows, but for empty ones and comments, under one dialect.
type sample struct {
	dialect csv.Dialect
	rows    []sampleRow
	// width is the most usual number of cells, which so many rows have.
	width, usual int
	// comment is the line of the first comment, or zero.
	comment int64
	// err ended the sample early. Reading the rows for real will meet it again.
	err error
}

const sampleRows = 200

// noDelimiter reads one column, whose commas belong to its values.
const noDelimiter = 0

// takeSample reads up to limit rows of what is in the window.
func (f *File) takeSample(dialect csv.Dialect, limit int) sample {
	s := sample{dialect: dialect}
	text := f.text.Unread
	if !f.text.Ended {
		text = text[:bytes.LastIndexAny(bytes.TrimSuffix(text, []byte("\r")), "\r\n")+1]
	}
	splitter := csv.Splitter{Dialect: &dialect}
	// What the splitter appends must not overwrite the rest of the window.
	f.sampled = append(slices.Grow(f.sampled[:0], len(text)+csv.Lookahead), text...)
	splitter.Reset(f.sampled, newlineOf(text))
	counts := map[int]int{}
	for len(s.rows) < limit && splitter.At < splitter.End {
		// A title may start with a quoted word.
		dialect.BareQuotes = s.dialect.BareQuotes || len(s.rows) == 0
		line := f.text.Line + splitter.Lines
		written, err := splitter.Row()
		if err != nil {
			s.err = f.errRow(line, err)
			break
		}
		row := newSampleRow(&splitter, written, line)
		if row.filled() == 0 || f.isFence(written) {
			continue
		}
		s.rows = append(s.rows, row)
		if !f.mayBeComment(written, len(row.cells)) {
			counts[len(row.cells)]++
		}
		if n := len(row.cells); counts[n] >= s.usual && counts[n] > 0 {
			s.width, s.usual = n, counts[n]
		}
	}
	s.width = max(s.width, 1)
	s.rows = slices.DeleteFunc(s.rows, func(r sampleRow) bool {
		isComment := f.mayBeComment([]byte(r.cells[0]), len(r.cells)) && !r.quoted && len(r.cells) != s.width
		if isComment && s.comment == 0 {
			s.comment = r.line
		}
		return isComment
	})
	return s
}

func newSampleRow(splitter *csv.Splitter, written []byte, line int64) sampleRow {
	row := sampleRow{line: line, end: min(splitter.At, splitter.End), quoted: bytes.HasPrefix(written, []byte(`"`))}
	var cells []string
	for _, ref := range splitter.Fields {
		cell := ""
		if ref >= 0 {
			cell = string(splitter.Field(ref))
		}
		cells = append(cells, cell)
		row.cells = append(row.cells, strings.TrimSpace(cell))
	}
	isTight := func(cell string) bool { return !strings.HasPrefix(cell, " ") }
	row.spaced = row.filled() > 1 && !slices.ContainsFunc(cells[1:row.filled()], isTight)
	row.oneValue = infer.IsValue(strings.Join(row.cells, string(splitter.Delimiter)))
	return row
}

// newlineOf returns the byte that most likely ends a text's lines. The splitter knows the other too, but is slower with it.
func newlineOf(text []byte) byte {
	if bytes.IndexByte(text, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

// mayBeComment reports whether a line is a comment if it is no whole row. #ff0000,red is none in any case.
func (f *File) mayBeComment(line []byte, fields int) bool {
	return len(line) > 0 && line[0] == '#' && f.Format == Delimited && (fields == 1 || len(line) == 1 || line[1] == ' ' || line[1] == '#')
}

const fence = "```"

func (f *File) isFence(line []byte) bool { return f.fenced && bytes.HasPrefix(line, []byte(fence)) }

func (f *File) errRow(line int64, err error) error {
	if errors.Is(err, csv.ErrTextAfterQuote) && f.dialect.Escape == 0 {
		return errInput(`line %d: %w If quotes are written as \", use %s`, line, err, f.options.Spell("escape", `\`))
	}
	return errInput("line %d: %w", line, err)
}

func (f *File) dialectWith(delimiter byte) csv.Dialect {
	// Most files of tabs mean their quotes as text.
	d := csv.Dialect{Quoting: csv.Handwritten, Delimiter: delimiter, Quote: '"', BareQuotes: delimiter == '\t'}
	if f.options.Escape != d.Quote {
		d.Escape = f.options.Escape
	}
	return d
}

// findDialect sets the file's dialect, and returns a sample in it.
func (f *File) findDialect() (s sample, err error) {
	// A header and a row should be in the window, however long they are.
	for !f.text.Ended && csv.CountLines(f.text.Unread) < 2 {
		if err := f.text.Fill(); err != nil {
			return s, err
		}
	}
	if f.options.Delimiter != 0 {
		s = f.sampleWith(f.options.Delimiter)
	} else if s, err = f.findDelimiter(); err != nil {
		return s, err
	}
	f.sampled = nil
	f.dialect = s.dialect
	f.dialect.Marker = f.options.Null
	f.dialect.HasMarker = f.options.Null != ""
	if s.comment != 0 {
		f.Notices = append(f.Notices, CommentNotice(s.comment))
	}
	return s, nil
}

// sampleWith takes a sample with a delimiter, and the quoting that fits it.
func (f *File) sampleWith(delimiter byte) sample {
	dialect := f.dialectWith(delimiter)
	if dialect.BareQuotes {
		dialect.Width = f.takeSample(dialect, sampleRows).width
	}
	if f.options.Escape == 0 && bytes.Contains(f.text.Unread, []byte(`\"`)) {
		// "C:\data\" ends at its quote, so backslashes escape only if the rows make no sense otherwise.
		escaped := dialect
		escaped.Escape = '\\'
		if f.countFaults(escaped) < f.countFaults(dialect) {
			dialect = escaped
		}
	}
	return f.takeSample(dialect, sampleRows)
}

// countFaults counts the rows in the window that have an unusual width, and more for a misplaced quote.
func (f *File) countFaults(dialect csv.Dialect) int {
	s := f.takeSample(dialect, len(f.text.Unread))
	if s.err != nil && (f.text.Ended || !errors.Is(s.err, csv.ErrUnclosedQuote)) {
		return len(f.text.Unread)
	}
	return len(s.rows) - s.usual
}

// findDelimiter takes the one that gives the most rows the same several fields.
func (f *File) findDelimiter() (sample, error) {
	mayHaveTitles := f.options.HeaderLine == 0 && f.options.Header != "no"
	var best []sample
	var commas sample
	for _, delimiter := range []byte("\t;|,") {
		if delimiter != ',' && bytes.IndexByte(f.text.Unread, delimiter) < 0 {
			continue
		}
		s := f.sampleWith(delimiter)
		commas = s
		splits := s.width > 1 && slices.ContainsFunc(s.rows, func(r sampleRow) bool { return r.filled() > 1 || delimiter == ',' })
		header := 0
		if splits && mayHaveTitles {
			header = s.afterShortTitles()
		}
		switch {
		case !splits || len(s.rows[header].cells) < 2 && !s.hasRowNames():
		case best == nil || s.usual > best[0].usual:
			best = []sample{s}
		case s.usual == best[0].usual:
			best = append(best, s)
		}
	}
	switch {
	case best != nil:
		return f.breakTie(best)
	case len(commas.rows) > 0 && len(commas.rows[0].cells) == 1:
		return f.sampleWith(noDelimiter), nil
	}
	return commas, nil
}

// breakTie chooses among delimiters that split as many rows. Tabs are seldom in values, and a comma with a
// space after it usually is. Otherwise the one that leaves the most numbers and dates whole wins: in 1,5;2,5 the commas are theirs.
func (f *File) breakTie(tied []sample) (sample, error) {
	best := tied[0]
	if best.dialect.Delimiter == '\t' {
		return best, nil
	}
	for _, s := range tied[1:] {
		isProse := !slices.ContainsFunc(s.rows, func(r sampleRow) bool { return len(r.cells) > 1 && !r.spaced })
		switch share, bestShare := s.shareOfValues(), best.shareOfValues(); {
		case share > bestShare:
			best = s
		case share == bestShare && !isProse:
			return best, errInput("the fields could be separated by %c or by %c; say which with %s",
				best.dialect.Delimiter, s.dialect.Delimiter, f.options.Spell("delimiter", ""))
		}
	}
	return best, nil
}

func (s sample) shareOfValues() float64 {
	var values, cells float64
	for _, r := range s.rows {
		for _, cell := range r.cells {
			cells++
			if infer.IsValue(cell) {
				values++
			}
		}
	}
	return values / cells
}
