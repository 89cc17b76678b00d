package pgcopy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// chunk is some whole rows of the input, and the batches made of them. A batch
// is made in two steps: rows are split into fields, and then each column is converted.
type chunk struct {
	// long is set if it took more than longChunkBytes.
	long bool

	reader *Reader
	// The binary format uses the splitter's place and fields too, but none of its methods.
	csv.Splitter
	first, last bool
	newline     byte

	// The parser's results, which may be read once parsed is closed.
	parsed    chan struct{}
	ready     []*vector.Batch
	goodRows  int
	rejected  []failure
	failure   *failure
	endMarked bool

	// columns has the fields of the batch's rows so far.
	columns  [][]int64
	rowLines []int64
	// rowTexts has those rows as they were written, if bad ones are logged.
	rowTexts  [][]byte
	batches   []*vector.Batch
	converter field.Converter
}

func (c *chunk) parse() {
	defer close(c.parsed)
	defer func() {
		if r := recover(); r != nil {
			c.failure = &failure{err: pgerr.Recovered(r), line: c.Lines}
		}
	}()
	c.ready = nil
	c.goodRows = 0
	c.rejected = nil
	c.failure = nil
	c.endMarked = false
	split := c.splitBinaryRow
	if c.reader.options.Binary {
		c.beginBinary()
	} else {
		split = c.splitLine
		c.beginText()
	}
	for n := 0; c.more(); n++ {
		c.splitBatch(split)
		if n == len(c.batches) {
			c.batches = append(c.batches, vector.NewBatch(c.reader.width()))
		}
		if b := c.convert(c.batches[n]); b.Rows > 0 {
			c.ready = append(c.ready, b)
			c.goodRows += b.Rows
		}
	}
}

func (c *chunk) splitBatch(split func() bool) {
	if c.columns == nil {
		c.columns = make([][]int64, len(c.reader.columns))
		c.converter = field.Converter{Format: c.reader.format, Binary: c.reader.options.Binary}
	}
	c.rowTexts = c.rowTexts[:0]
	for c.rowLines = c.rowLines[:0]; len(c.rowLines) < vector.BatchRows && c.more(); {
		c.Fields = c.Fields[:0]
		if !split() {
			continue
		}
		row := len(c.rowLines)
		for i, ref := range c.Fields[:len(c.columns)] {
			if row == len(c.columns[i]) {
				c.columns[i] = append(c.columns[i], make([]int64, row+1)...)
			}
			c.columns[i][row] = ref
		}
		c.rowLines = append(c.rowLines, c.Lines)
	}
}

func (c *chunk) more() bool { return c.At < c.End && c.failure == nil && !c.endMarked }

// fail stops at the present line, and reports that it gave no row.
func (c *chunk) fail(err error, column string) bool {
	c.failure = &failure{err: err, line: c.Lines, column: column}
	return false
}

func (c *chunk) beginBinary() {
	c.At = 0
	c.End = len(c.Data)
	c.Lines = 0
	var err error
	if c.first {
		if c.At, err = binaryHeaderEnd(c.Data); err != nil {
			c.fail(err, "")
		}
	}
}

func (c *chunk) splitBinaryRow() bool {
	columns := c.reader.columns
	c.Lines++
	if c.At+2 > c.End {
		return c.fail(badFormat("unexpected EOF in COPY data"), "")
	}
	count := int(int16(binary.BigEndian.Uint16(c.Data[c.At:])))
	c.At += 2
	switch {
	case count == -1 && c.At < c.End:
		return c.fail(badFormat("received copy data after EOF marker"), "")
	case count == -1:
		c.endMarked = true
		return false
	case count != len(columns):
		return c.fail(badFormat("row field count is %d, expected %d", count, len(columns)), "")
	}
	for i := range columns {
		length := c.End
		if c.At+4 <= c.End {
			length = int(int32(binary.BigEndian.Uint32(c.Data[c.At:])))
		}
		c.At += 4
		switch {
		case length == -1:
			c.Fields = append(c.Fields, csv.NullField)
		case length < 0:
			return c.fail(badFormat("invalid field size"), columns[i].Name)
		case c.At+length > c.End:
			return c.fail(badFormat("unexpected EOF in COPY data"), columns[i].Name)
		default:
			c.Fields = append(c.Fields, vector.Ref(c.At, length))
			c.At += length
		}
	}
	return true
}

func (c *chunk) beginText() {
	o := c.reader.options
	c.Reset(c.Data, c.newline)
	if o.IsCSV() && c.first && bytes.HasPrefix(c.Data, []byte(byteOrderMark)) {
		c.At = len(byteOrderMark)
	}
	if o.IsCSV() && c.last {
		// Before version 18, psql passes on the marker that ends inline data.
		body, marked := bytes.CutSuffix(bytes.TrimRight(c.Data, "\r\n"), []byte(csv.EndMarker))
		if marked && (len(body) == 0 || body[len(body)-1] == c.newline) {
			c.End = len(body)
		}
	}
	if !o.Header || !c.first || !c.more() {
		return
	}
	line, err := c.Header()
	if err == nil && o.MatchHeader {
		err = c.matchHeader()
	}
	if err != nil {
		c.failAt(line, err)
	}
}

// failAt is fail for the splitter's result, which may also be the end of the data.
func (c *chunk) failAt(line []byte, err error) bool {
	switch {
	case errors.Is(err, csv.ErrEndMarker):
		c.endMarked = true
		return false
	case line == nil:
		return c.fail(err, "")
	}
	c.failure = &failure{err: err, line: c.Lines, shown: shown(line)}
	return false
}

// splitLine splits the next row, and reports whether there was one.
func (c *chunk) splitLine() bool {
	start := c.At
	line, err := c.Row()
	if err != nil {
		return c.skipBroken(start, line, err)
	}
	columns, o := c.reader.columns, c.reader.options
	for o.FillMissing && len(c.Fields) < len(columns) && len(line) > 0 {
		c.Fields = append(c.Fields, csv.NullField)
	}
	switch count := len(c.Fields); {
	case count < len(columns):
		return c.malformed(badFormat(`missing data for column "%s"`, columns[count].Name), line)
	case len(columns) == 0 && len(line) == 0:
	case count > len(columns):
		return c.malformed(badFormat("extra data after last expected column"), line)
	}
	if o.LogErrors {
		c.rowTexts = append(c.rowTexts, line)
	}
	return true
}

// skipBroken is malformed for a row that could not be split. A quote that has swallowed other rows always fails.
func (c *chunk) skipBroken(start int, line []byte, err error) bool {
	rest := c.Data[c.At:c.End]
	hasSwallowed := len(rest) == 0 && bytes.IndexByte(bytes.TrimRight(c.Data[start:c.End], "\r\n"), c.newline) >= 0
	if !c.reader.options.IgnoreMalformed || hasSwallowed || errors.Is(err, csv.ErrEndMarker) {
		return c.failAt(line, err)
	}
	unread, _, _ := bytes.Cut(rest, []byte{c.newline})
	end := c.At + len(unread)
	c.At = end + 1
	return c.malformed(err, bytes.TrimRight(c.Data[start:end], "\r\n"))
}

// malformed is fail, unless such rows are to be passed over.
func (c *chunk) malformed(err error, line []byte) bool {
	f := failure{err: err, line: c.Lines, shown: shown(line), row: line}
	if c.reader.options.IgnoreMalformed {
		c.rejected = append(c.rejected, f)
	} else {
		c.failure = &f
	}
	return false
}

func (c *chunk) matchHeader() error {
	columns := c.reader.columns
	if len(c.Fields) != len(columns) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", len(c.Fields), len(columns))
	}
	for i, ref := range c.Fields {
		got := fmt.Sprintf(`null value ("%s")`, c.reader.options.Null)
		if ref != csv.NullField {
			got = `"` + string(c.Field(ref)) + `"`
		}
		if got != `"`+columns[i].Name+`"` {
			return badFormat(`column name mismatch in header line field %d: got %s, expected "%s"`, i+1, got, columns[i].Name)
		}
	}
	return nil
}

// convert makes a batch of the rows that have been split, without those that are rejected.
func (c *chunk) convert(b *vector.Batch) *vector.Batch {
	r := c.reader
	b.Rows = len(c.rowLines)
	var bad map[int]failure
	for i := range r.columns {
		if r.options.HasMarker {
			c.markDefaults(b.Columns[len(r.columns)+1+i], i)
		}
		refs := c.columns[i][:b.Rows]
		c.converter.Convert(b.Columns[i], r.columns[i].Type, c.Data, refs, func(row int, err error) {
			if _, earlier := bad[row]; earlier {
				return
			}
			if bad == nil {
				bad = map[int]failure{}
			}
			f := failure{err: err, line: c.rowLines[row], column: r.columns[i].Name}
			if !r.options.Binary {
				f.shown = shown(c.Field(refs[row]))
			}
			if r.options.LogErrors {
				f.row = c.rowTexts[row]
			}
			bad[row] = f
		})
	}
	lines := b.Columns[len(r.columns)]
	lines.Words = append(lines.Words[:0], c.rowLines...)
	if bad == nil {
		return b
	}
	good := make([]int32, 0, b.Rows)
	for row := range b.Rows {
		f, failed := bad[row]
		if !failed {
			good = append(good, int32(row))
		} else if r.options.IgnoreErrors {
			c.rejected = append(c.rejected, f)
		} else {
			c.failure = &f
			break
		}
	}
	kept := vector.NewBatch(len(b.Columns))
	kept.Gather(b, good)
	return kept
}

// markDefaults makes v say in which rows a column takes its default.
func (c *chunk) markDefaults(v *vector.Vector, column int) {
	v.Reset(vector.Word, len(c.rowLines))
	for row := range v.Words {
		v.Words[row] = int64(vector.Bit(c.columns[column][row] == csv.MarkerField))
	}
}
