package copyio

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// What stands among the references to fields for NULL, and for a column's default.
const (
	nullField    = -1
	defaultField = -2
)

// chunk is some whole rows of the input, and the batches made of them. A batch
// is made in two steps: rows are split into fields, and then each column is converted.
type chunk struct {
	source *Source
	// data is the input up to end, followed by the fields that had to be unescaped.
	data        []byte
	first, last bool
	newline     byte

	// The parser's results, which may be read once parsed is closed.
	parsed    chan struct{}
	ready     []*vector.Batch
	lines     int64
	rejected  []failure
	failure   *failure
	endMarked bool

	at, end int
	// special is the first place from at on of a byte that needs the careful parser.
	special specials
	// fields is the row being split, as vector.Ref makes them, and columns has the batch's rows so far.
	fields   []int64
	columns  [][]int64
	hasNull  []bool
	rowLines []int64
	batches  []*vector.Batch
	scratch  []byte
}

func (c *chunk) parse() {
	defer close(c.parsed)
	defer func() {
		if r := recover(); r != nil {
			c.failure = &failure{err: pgerr.Recovered(r), line: c.lines}
		}
	}()
	c.ready, c.lines, c.rejected, c.failure, c.endMarked = nil, 0, nil, nil, false
	c.at, c.end = 0, len(c.data)
	split := c.splitBinaryRow
	if c.source.options.Binary {
		c.beginBinary()
	} else {
		split = c.splitLine
		c.beginText()
	}
	for n := 0; c.more(); n++ {
		c.splitBatch(split)
		if n == len(c.batches) {
			c.batches = append(c.batches, vector.NewBatch(c.source.width()))
		}
		if b := c.convert(c.batches[n]); b.Rows > 0 {
			c.ready = append(c.ready, b)
		}
	}
}

func (c *chunk) splitBatch(split func() bool) {
	if c.columns == nil {
		c.columns, c.hasNull = make([][]int64, len(c.source.columns)), make([]bool, len(c.source.columns))
	}
	clear(c.hasNull)
	for c.rowLines = c.rowLines[:0]; len(c.rowLines) < vector.BatchRows && c.more(); {
		c.fields = c.fields[:0]
		if !split() {
			continue
		}
		row := len(c.rowLines)
		for i, ref := range c.fields[:len(c.columns)] {
			if row == len(c.columns[i]) {
				c.columns[i] = append(c.columns[i], make([]int64, row+1)...)
			}
			c.columns[i][row] = ref
			if ref < 0 {
				c.hasNull[i] = true
			}
		}
		c.rowLines = append(c.rowLines, c.lines)
	}
}

func (c *chunk) more() bool { return c.at < c.end && c.failure == nil && !c.endMarked }

// fail stops at the present line, and reports that it gave no row.
func (c *chunk) fail(err error, place string) bool {
	c.failure = &failure{err, c.lines, place}
	return false
}

func (c *chunk) field(ref int64) []byte {
	offset, length := vector.Span(ref)
	return c.data[offset : offset+length : offset+length]
}

func (c *chunk) beginBinary() {
	var err error
	if c.first {
		if c.at, err = binaryHeaderEnd(c.data); err != nil {
			c.fail(err, "")
		}
	}
}

func (c *chunk) splitBinaryRow() bool {
	columns := c.source.columns
	c.lines++
	if c.at+2 > c.end {
		return c.fail(badFormat("unexpected EOF in COPY data"), "")
	}
	count := int(int16(binary.BigEndian.Uint16(c.data[c.at:])))
	c.at += 2
	switch {
	case count == -1 && c.at < c.end:
		return c.fail(badFormat("received copy data after EOF marker"), "")
	case count == -1:
		c.endMarked = true
		return false
	case count != len(columns):
		return c.fail(badFormat("row field count is %d, expected %d", count, len(columns)), "")
	}
	for i := range columns {
		length := c.end
		if c.at+4 <= c.end {
			length = int(int32(binary.BigEndian.Uint32(c.data[c.at:])))
		}
		c.at += 4
		switch {
		case length == -1:
			c.fields = append(c.fields, nullField)
		case length < 0:
			return c.fail(badFormat("invalid field size"), ", column "+columns[i].Name)
		case c.at+length > c.end:
			return c.fail(badFormat("unexpected EOF in COPY data"), ", column "+columns[i].Name)
		default:
			c.fields, c.at = append(c.fields, vector.Ref(c.at, length)), c.at+length
		}
	}
	return true
}

func (c *chunk) beginText() {
	o := c.source.options
	if o.csv && c.first && bytes.HasPrefix(c.data, []byte(byteOrderMark)) {
		c.at = len(byteOrderMark)
	}
	if o.csv && c.last {
		// Before version 18, psql passes on the marker that ends inline data.
		if body, ok := bytes.CutSuffix(bytes.TrimRight(c.data, "\r\n"), []byte(endMarker)); ok && (len(body) == 0 || body[len(body)-1] == c.newline) {
			c.end = len(body)
		}
	}
	c.special = specials{unchecked: types.CheckUTF8(c.data) != nil, quote: -1, stray: -1}
	if o.header && c.first && c.more() {
		c.fields = c.fields[:0]
		if line, ok := c.splitCarefully(nil, nil, false); ok && o.matchHeader {
			if err := c.matchHeader(); err != nil {
				c.fail(err, ": "+shown(line))
			}
		}
	}
}

func (c *chunk) matchHeader() error {
	columns := c.source.columns
	if len(c.fields) != len(columns) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", len(c.fields), len(columns))
	}
	for i, ref := range c.fields {
		got := fmt.Sprintf(`null value ("%s")`, c.source.options.null)
		if ref != nullField {
			got = `"` + string(c.field(ref)) + `"`
		}
		if got != `"`+columns[i].Name+`"` {
			return badFormat(`column name mismatch in header line field %d: got %s, expected "%s"`, i+1, got, columns[i].Name)
		}
	}
	return nil
}

// convert makes a batch of the rows that have been split, without those that are rejected.
func (c *chunk) convert(b *vector.Batch) *vector.Batch {
	s := c.source
	b.Rows = len(c.rowLines)
	var bad map[int]failure
	for i := range s.columns {
		if s.options.HasDefaultMarker {
			c.markDefaults(b.Columns[len(s.columns)+1+i], i)
		}
		c.convertColumn(b.Columns[i], i, func(row int, field []byte, err error) {
			if _, earlier := bad[row]; earlier {
				return
			}
			if bad == nil {
				bad = map[int]failure{}
			}
			place := ", column " + s.columns[i].Name
			if !s.options.Binary {
				place += ": " + shown(field)
			}
			bad[row] = failure{err, c.rowLines[row], place}
		})
	}
	lines := b.Columns[len(s.columns)]
	lines.Words = append(lines.Words[:0], c.rowLines...)
	if bad == nil {
		return b
	}
	good := make([]int32, 0, b.Rows)
	for row := range b.Rows {
		f, failed := bad[row]
		if !failed {
			good = append(good, int32(row))
		} else if s.options.ignoreErrors {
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
