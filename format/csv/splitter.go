package csv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// What stands among the references to fields for Dialect.Null, and for Dialect.Marker.
const (
	NullField   = -1
	MarkerField = -2
)

// Lookahead is the spare capacity that a Splitter's input must have.
const Lookahead = simd.Block

// EndMarker, alone on a line, ends a text with Backslashes.
const EndMarker = `\.`

// ErrEndMarker is Row's result at the EndMarker.
var ErrEndMarker = errors.New("the end marker")

// Splitter cuts whole rows into fields. It belongs to one goroutine.
type Splitter struct {
	*Dialect
	// Data is the input up to End, followed by the fields that had to be unescaped.
	Data []byte
	// At is where the next row starts, and Lines counts the lines before it.
	At, End int
	Lines   int64
	// Fields are the last row's.
	Fields []int64

	newline byte
	// The next bytes that make a line more than fields and delimiters are each
	// searched for once, and not on every line: a quote or a backslash, and the
	// kind of line end that this input does not use.
	nextQuote, nextStray, nextNewline int
	// partial is set if more input may follow.
	partial bool
	// invalid is set if the input has bytes that text cannot hold.
	invalid bool
}

// Reset starts on new input, whose lines end in newline. The splitter appends to it.
// Handwritten input is the caller's to check for UTF-8.
func (s *Splitter) Reset(data []byte, newline byte) {
	s.Data, s.newline = data, newline
	s.At = 0
	s.End = len(data)
	s.Lines = 0
	s.nextQuote, s.nextStray, s.nextNewline = -1, -1, -1
	s.invalid = s.Quoting != Handwritten && types.CheckUTF8(data) != nil
}

// Field returns the text that a reference stands for.
func (s *Splitter) Field(ref int64) []byte {
	offset, length := vector.Span(ref)
	return s.Data[offset : offset+length : offset+length]
}

// Row splits the next row and returns its text, which is nil with an error that it must not be shown with.
func (s *Splitter) Row() (line []byte, err error) {
	s.Fields = s.Fields[:0]
	start := s.At
	if s.invalid || s.HasMarker || s.Padded {
		return s.carefulRow(start)
	}
	quote := s.Quote
	if s.Quoting == Backslashes {
		quote = '\\'
	}
	s.nextQuote = s.next(s.nextQuote, quote)
	otherNewline := s.newline ^ '\n' ^ '\r'
	s.nextStray = s.next(s.nextStray, otherNewline)
	s.nextNewline = s.next(s.nextNewline, s.newline)
	end := s.nextNewline
	if s.nextStray == end-1 && s.newline == '\n' && end < s.End {
		end-- // CRLF
	}
	if special := min(s.nextQuote, s.nextStray); special < end {
		if plain := bytes.LastIndexByte(s.Data[start:special], s.Delimiter); plain >= 0 {
			s.plainRow(start + plain)
			s.At = start + plain + 1
		}
		return s.carefulRow(start)
	}
	line = s.Data[s.At:end]
	s.plainRow(end)
	s.At = s.nextNewline + 1
	s.Lines++
	return line, nil
}

// Header is Row for a line of names, on which the options of single columns have no effect.
func (s *Splitter) Header() (line []byte, err error) {
	defer func(d *Dialect) { s.Dialect = d }(s.Dialect)
	plain := *s.Dialect
	plain.ForceNotNull = nil
	plain.ForceNull = nil
	plain.HasMarker = false
	s.Dialect = &plain
	return s.Row()
}

// next returns the first place of b from s.At on, or the input's end. It may be known already.
func (s *Splitter) next(known int, b byte) int {
	if known >= s.At {
		return known
	}
	if i := bytes.IndexByte(s.Data[s.At:s.End], b); i >= 0 {
		return s.At + i
	}
	return s.End
}

// plainRow splits a line that has no quotes or escapes, a block of bytes at a time.
func (s *Splitter) plainRow(end int) {
	fields := s.Fields
	start := s.At
	delimiter := string([]byte{s.Delimiter})
	var mask [1]uint64
	for at := start; at < end; at += simd.Block {
		simd.FindEach((*[simd.Block]byte)(s.Data[at:at+simd.Block]), delimiter, mask[:])
		found := mask[0]
		if end-at < simd.Block {
			found &= 1<<(end-at) - 1
		}
		for ; found != 0; found &= found - 1 {
			stop := at + bits.TrailingZeros64(found)
			fields = append(fields, vector.Ref(start, stop-start))
			start = stop + 1
		}
	}
	fields = append(fields, vector.Ref(start, end-start))
	nullLength := int64(len(s.Null))
	for i, ref := range fields {
		if ref&vector.MaxBytes == nullLength && string(s.Field(ref)) == s.Null && !marked(s.ForceNotNull, i) {
			fields[i] = NullField
		}
	}
	s.Fields = fields
}

// carefulRow splits what is left of any row, a field at a time.
func (s *Splitter) carefulRow(start int) (line []byte, err error) {
	s.Lines++
	if s.Quoting == Backslashes && s.At == start && s.atEndMarker() {
		return nil, ErrEndMarker
	}
	for {
		err = s.addField()
		if err != nil || s.At == s.End || s.Data[s.At] != s.Delimiter {
			break
		}
		s.At++
	}
	line = s.Data[start:s.At]
	if s.invalid {
		if err := types.CheckUTF8(line); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return line, err
	}
	if err := s.endLine(); err != nil {
		return nil, err
	}
	return line, nil
}

func (s *Splitter) atEndMarker() bool {
	rest, found := bytes.CutPrefix(s.Data[s.At:s.End], []byte(EndMarker))
	return found && (len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r')
}

func (s *Splitter) addField() (err error) {
	if s.Padded {
		s.At = s.afterSpaces(s.At)
	}
	var ref int64
	from, column := s.At, len(s.Fields)
	switch s.Quoting {
	case Backslashes:
		ref, err = s.escapedField()
	case Quotes:
		ref, err = s.quotedField()
	case Handwritten:
		ref, err = s.handwrittenField()
	case Literal:
		s.At = s.fieldEnd(from)
		ref = vector.Ref(from, s.At-from)
	}
	switch written := s.Data[from:s.At]; {
	case string(written) == s.Null && !marked(s.ForceNotNull, column):
		ref = NullField
	case marked(s.ForceNull, column) && len(written) > 0 && written[0] == s.Quote && string(s.Field(ref)) == s.Null:
		ref = NullField
	case s.HasMarker && string(written) == s.Marker:
		ref = MarkerField
		if s.CheckMarker != nil {
			err = s.CheckMarker(column)
		}
	}
	s.Fields = append(s.Fields, ref)
	return err
}

func (s *Splitter) endLine() error {
	rest := s.Data[s.At:s.End]
	switch {
	case len(rest) == 0:
	case s.Quoting != Handwritten && rest[0] == s.newline:
		s.At++
	case bytes.HasPrefix(rest, []byte("\r\n")):
		s.At += 2
	case s.Quoting == Handwritten:
		s.At++
	default:
		return s.strayLineEnd(rest[0])
	}
	return nil
}

func (s *Splitter) strayLineEnd(b byte) error {
	name, escaped := "carriage return", `\r`
	if b == '\n' {
		name, escaped = "newline", `\n`
	}
	if s.Quoting == Quotes {
		return badFormat("unquoted %s found in data", name).Hint("Use quoted CSV field to represent %s.", name)
	}
	return badFormat("literal %s found in data", name).Hint(`Use "%s" to represent %s.`, escaped, name)
}

// skipOrdinary moves to the next delimiter, line end or special byte, and reports whether it is the last.
func (s *Splitter) skipOrdinary(special byte) bool {
	s.At = s.firstOf(s.At, s.Delimiter, special)
	return s.At < s.End && s.Data[s.At] == special
}

// firstOf returns the first place, from one on, of a line end or one of two bytes, or else the input's end.
func (s *Splitter) firstOf(at int, a, b byte) int {
	for ; at < s.End; at += 8 {
		word := binary.LittleEndian.Uint64(s.Data[at : at+8])
		if found := swar.Matching(word, a) | swar.Matching(word, b) | swar.Matching(word, '\n') | swar.Matching(word, '\r'); found != 0 {
			return min(at+bits.TrailingZeros64(found)/8, s.End)
		}
	}
	return s.End
}

func badFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}
