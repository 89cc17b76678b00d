package copyio

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// specials remembers where the next bytes are that make a line more than fields
// and delimiters, so that each is searched for once and not on every line.
type specials struct {
	quote int // or backslash
	stray int // the kind of line end that this input does not use
	// unchecked is set if the chunk has bytes that text cannot hold.
	unchecked bool
}

// next returns the first place of b from c.at on, or the chunk's end. It may be known already.
func (c *chunk) next(known int, b byte) int {
	if known >= c.at {
		return known
	}
	if i := bytes.IndexByte(c.data[c.at:c.end], b); i >= 0 {
		return c.at + i
	}
	return c.end
}

// splitLine adds the fields of the next row, and reports whether there was one.
func (c *chunk) splitLine() bool {
	s, quote := c.source, byte('\\')
	if s.options.csv {
		quote = s.options.quote
	}
	c.special.quote, c.special.stray = c.next(c.special.quote, quote), c.next(c.special.stray, c.newline^'\n'^'\r')
	newline := c.next(-1, c.newline)
	end := newline
	if c.special.stray == end-1 && c.newline == '\n' && end < c.end {
		end--
	}
	line := c.data[c.at:end]
	if c.special.quote < end || c.special.stray < end || c.special.unchecked || s.options.HasDefaultMarker {
		var ok bool
		if line, ok = c.splitCarefully(s.forceNotNull, s.forceNull, s.options.HasDefaultMarker); !ok {
			return false
		}
	} else {
		c.splitPlain(end)
		c.at, c.lines = newline+1, c.lines+1
	}
	switch count := len(c.fields); {
	case count < len(s.columns):
		return c.malformed(badFormat(`missing data for column "%s"`, s.columns[count].Name), ": "+shown(line))
	case len(s.columns) == 0 && len(line) == 0:
	case count > len(s.columns):
		return c.malformed(badFormat("extra data after last expected column"), ": "+shown(line))
	}
	return true
}

// splitPlain splits a line that has no quotes or escapes.
func (c *chunk) splitPlain(end int) {
	o, fields, start := c.source.options, c.fields, c.at
	separator, at := o.delimiter, start
	for ; at < end; at += 64 {
		found := delimiters(c.data[at:cap(c.data)], separator)
		if end-at < 64 {
			found &= 1<<(end-at) - 1
		}
		for ; found != 0; found &= found - 1 {
			delimiter := at + bits.TrailingZeros64(found)
			fields, start = append(fields, vector.Ref(start, delimiter-start)), delimiter+1
		}
	}
	fields = append(fields, vector.Ref(start, end-start))
	nullLength := int64(len(o.null))
	for i, ref := range fields {
		if ref&vector.MaxBytes == nullLength && string(c.field(ref)) == o.null && !marked(c.source.forceNotNull, i) {
			fields[i] = nullField
		}
	}
	c.fields = fields
}

// delimiters returns a bit for each of the first 64 bytes that is b. It has no
// branch that depends on them, since fields' lengths cannot be predicted.
func delimiters(data []byte, b byte) (found uint64) {
	const topBitsToByte = 0x0002040810204081
	block := (*[lookahead]byte)(data)
	for i := 0; i < lookahead; i += 8 {
		found |= matching(binary.LittleEndian.Uint64(block[i:]), b) * topBitsToByte >> 56 << i
	}
	return found
}

// lookahead is the spare capacity after a chunk's data that delimiters and firstOf need.
const lookahead = 64

// ones has a one in each byte of a word.
const ones = 0x0101010101010101

// matching sets the top bit of each of a word's bytes that is b.
func matching(word uint64, b byte) uint64 {
	const low7 = 0x7f * ones
	x := word ^ uint64(b)*ones
	return ^(x&low7 + low7 | x | low7)
}

func marked(marks []bool, i int) bool { return i < len(marks) && marks[i] }

// splitCarefully adds the fields of any row, and returns its text.
func (c *chunk) splitCarefully(forceNotNull, forceNull []bool, defaults bool) (line []byte, ok bool) {
	o, start := c.source.options, c.at
	c.lines++
	if rest, found := bytes.CutPrefix(c.data[start:c.end], []byte(endMarker)); found && !o.csv && (len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r') {
		c.endMarked = true
		return nil, false
	}
	var err error
	for i := 0; err == nil; i++ {
		var ref int64
		from := c.at
		if o.csv {
			ref, err = c.csvField()
		} else {
			ref, err = c.textField()
		}
		if string(c.data[from:c.at]) == o.null && !marked(forceNotNull, i) ||
			marked(forceNull, i) && c.at > from && c.data[from] == o.quote && string(c.field(ref)) == o.null {
			ref = nullField
		} else if defaults && i < len(c.source.columns) && string(c.data[from:c.at]) == o.defaultMarker {
			ref, err = defaultField, requireDefault(&c.source.columns[i])
		}
		c.fields = append(c.fields, ref)
		if c.at == c.end || c.data[c.at] != o.delimiter {
			break
		}
		c.at++
	}
	line = c.data[start:c.at]
	if c.special.unchecked {
		if err := types.CheckUTF8(line); err != nil {
			return nil, c.fail(err, "")
		}
	}
	if err != nil {
		return nil, c.fail(err, ": "+shown(line))
	}
	if err := c.endLine(); err != nil {
		return nil, c.fail(err, "")
	}
	return line, true
}

func requireDefault(column *catalog.Column) error {
	if column.Default == nil && column.Identity == 0 && column.Type.Class != types.ClassDomain {
		return badFormat("unexpected default marker in COPY data").Detail(`Column "%s" has no default value.`, column.Name)
	}
	return nil
}

func (c *chunk) endLine() error {
	rest := c.data[c.at:c.end]
	switch {
	case len(rest) == 0:
	case rest[0] == c.newline:
		c.at++
	case bytes.HasPrefix(rest, []byte("\r\n")):
		c.at += 2
	default:
		name, escaped := "carriage return", `\r`
		if rest[0] == '\n' {
			name, escaped = "newline", `\n`
		}
		if c.source.options.csv {
			return badFormat("unquoted %s found in data", name).Hint("Use quoted CSV field to represent %s.", name)
		}
		return badFormat("literal %s found in data", name).Hint(`Use "%s" to represent %s.`, escaped, name)
	}
	return nil
}

// skipOrdinary moves to the next delimiter, line end or special byte, and reports whether it is the last.
func (c *chunk) skipOrdinary(special byte) bool {
	c.at = c.firstOf(c.at, c.source.options.delimiter, special)
	return c.at < c.end && c.data[c.at] == special
}

// firstOf returns the first place, from one on, of a line end or one of two bytes, or else the chunk's end.
func (c *chunk) firstOf(at int, a, b byte) int {
	for ; at < c.end; at += 8 {
		word := binary.LittleEndian.Uint64(c.data[at : at+8])
		if found := matching(word, a) | matching(word, b) | matching(word, '\n') | matching(word, '\r'); found != 0 {
			return min(at+bits.TrailingZeros64(found)/8, c.end)
		}
	}
	return c.end
}

// csvField reads up to the end of a field, any part of which may be quoted.
func (c *chunk) csvField() (int64, error) {
	o, from, out := c.source.options, c.at, len(c.data)
	if !c.skipOrdinary(o.quote) {
		return vector.Ref(from, c.at-from), nil
	}
	// Most quoted fields are one pair of quotes around plain text, which can stay where it is.
	if closing := c.firstOf(c.at+1, o.quote, o.escape); c.at == from && closing+1 < c.end && c.data[closing] == o.quote {
		if after := c.data[closing+1]; after == o.delimiter || after == '\n' || after == '\r' {
			c.at = closing + 1
			return vector.Ref(from+1, closing-from-1), nil
		}
	}
	for quoted := true; quoted; quoted = c.skipOrdinary(o.quote) {
		c.data = append(c.data, c.data[from:c.at]...)
		for c.at++; ; c.at++ {
			from = c.at
			for c.at < c.end && c.data[c.at] != o.quote && c.data[c.at] != o.escape {
				c.lines += int64(vector.Bit(c.data[c.at] == c.newline))
				c.at++
			}
			if c.at == c.end {
				return 0, badFormat("unterminated CSV quoted field")
			}
			c.data = append(c.data, c.data[from:c.at]...)
			if o.escapes(c.data[:c.end], c.at, true) {
				c.at++
			} else if c.data[c.at] == o.quote {
				break
			}
			c.data = append(c.data, c.data[c.at])
		}
		c.at++
		from = c.at
	}
	c.data = append(c.data, c.data[from:c.at]...)
	return vector.Ref(out, len(c.data)-out), nil
}

// textField reads up to the end of a field, which may have backslash escapes.
func (c *chunk) textField() (int64, error) {
	start, from, out := c.at, c.at, len(c.data)
	if !c.skipOrdinary('\\') {
		return vector.Ref(from, c.at-from), nil
	}
	for escaped := true; escaped; escaped = c.skipOrdinary('\\') {
		c.data = append(c.data, c.data[from:c.at]...)
		c.at++
		if c.at < c.end {
			if c.data[c.at] == '.' {
				return 0, badFormat("end-of-copy marker is not alone on its line")
			}
			b, length := unescape(c.data[c.at:c.end])
			c.data, c.at = append(c.data, b), c.at+length
		}
		from = c.at
	}
	c.data = append(c.data, c.data[from:c.at]...)
	if string(c.data[start:c.at]) == c.source.options.null {
		return 0, nil
	}
	return vector.Ref(out, len(c.data)-out), types.CheckUTF8(c.data[out:])
}

// The letters of backslash escapes, and the bytes that they stand for.
const escapeLetters, escapedBytes = "bfnrtv", "\b\f\n\r\t\v"

// unescape reads what follows a backslash.
func unescape(text []byte) (b byte, length int) {
	base, first := 8, 0
	if text[0] == 'x' {
		base, first = 16, 1
	}
	for length = first; length < min(3, len(text)); length++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], byte(unicode.ToLower(rune(text[length]))))
		if digit < 0 {
			break
		}
		b = b*byte(base) + byte(digit)
	}
	if length > first {
		return b, length
	}
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return escapedBytes[i], 1
	}
	return text[0], 1
}

// malformed is fail, unless such rows are to be passed over.
func (c *chunk) malformed(err error, place string) bool {
	if !c.source.options.ignoreMalformed {
		return c.fail(err, place)
	}
	c.rejected = append(c.rejected, failure{err, c.lines, place})
	return false
}
