package tabular

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/vector"
)

func (c *Chunk) beginDelimited() {
	c.splitter.Dialect = &c.file.dialect
	c.splitter.Reset(c.data, newlineOf(c.data))
	c.rows.Names = c.file.Header
}

// splitDelimited fills the chunk's rows, and returns the error that follows them.
func (c *Chunk) splitDelimited(limit int) (err error) {
	s, rows, width := &c.splitter, &c.rows, len(c.file.Header)
	limit = min(limit, maxFields/width+1)
	// The rows are split one after another, and their fields then dealt out to the columns.
	fields := c.fields[:0]
	s.Data = s.Data[:s.End]
	for rows.Len()+len(rows.Broken) < limit && s.At < s.End {
		line := c.line + s.Lines
		var written []byte
		if written, err = s.Row(); err != nil {
			err = c.file.errRow(line, err)
			break
		}
		isUsual := len(s.Fields) == width && len(written) > 0 && startsValue(written[0], s.Delimiter)
		if isUsual || c.admit(written, line) {
			fields = append(fields, s.Fields[:width]...)
			rows.Lines = append(rows.Lines, line)
		}
	}
	c.fields = fields
	rows.Data = s.Data
	rows.Columns = slices.Grow(rows.Columns[:0], width)[:width]
	for i := range rows.Columns {
		refs := vector.Resize(rows.Columns[i].Refs, rows.Len())
		for row := range refs {
			refs[row] = fields[row*width+i]
		}
		rows.Columns[i] = field.Column{Refs: refs}
	}
	return err
}

// startsValue reports whether a line that starts with b is surely neither empty nor a fence.
func startsValue(b, delimiter byte) bool { return b > '"' && b <= 'z' && b != '`' && b != delimiter }

// admit reports whether the splitter's row is one of the table's. It sets a broken one aside.
func (c *Chunk) admit(written []byte, line int64) bool {
	s, f, width := &c.splitter, c.file, len(c.file.Header)
	isFilled := func(ref int64) bool { return ref >= 0 && len(bytes.TrimSpace(s.Field(ref))) > 0 }
	isThere := func(ref int64) bool { return isFilled(ref) || ref == csv.MarkerField || width == 1 && ref >= 0 }
	switch {
	case !slices.ContainsFunc(s.Fields, isThere):
		if len(s.Fields) == width {
			c.EmptyRow = cmp.Or(c.EmptyRow, line)
		}
	case f.isFence(written):
	case len(s.Fields) != width && f.mayBeComment(written, len(s.Fields)):
		if c.Comment == 0 {
			c.Comment = line
		}
	case len(s.Fields) < width:
		lacking := ColumnName(f.Header[len(s.Fields)], len(s.Fields))
		c.setAside(line, s.Fields, errInput("line %d, column %q: the row ends before it", line, lacking))
	case slices.ContainsFunc(s.Fields[width:], isFilled):
		c.setAside(line, s.Fields, errInput("line %d has %d fields, and the header %d", line, len(s.Fields), width))
	default:
		return true
	}
	return false
}
