// Package jsonl cuts JSON into rows and fields: JSON Lines, objects that span lines, or one
// array of any length. A row is an object, whose keys name its columns, or an array.
//
// It also takes what people and programs leave in such files: Python's NaN and
// Infinity, and lines of comment or Markdown fences between the rows.
//
// This package is part of the engine's inside and has no stable API.
package jsonl

import (
	"bytes"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// Member is one field of a row.
type Member struct {
	// Key is empty in an array. It lasts as long as the data.
	Key []byte
	// Ref is field.Null for null.
	Ref  int64
	Kind field.Kind
}

// Splitter cuts whole rows into members. It belongs to one goroutine.
type Splitter struct {
	// Data is the input up to End, followed by the fields that had to be unescaped.
	Data    field.Data
	At, End int
	// InArray is set within an array that holds the rows. NeedsComma is set after one of them.
	InArray, NeedsComma bool
	// Comment is where the first comment starts, or -1.
	Comment int

	// Members are those of the last row, which starts at Start and is an array or an object.
	Members []Member
	Start   int
	IsArray bool
}

// Reset starts on new input, which must be UTF-8. The splitter appends to it.
func (s *Splitter) Reset(data []byte, inArray, needsComma bool) {
	*s = Splitter{Data: data, End: len(data), InArray: inArray, NeedsComma: needsComma, Comment: -1, Members: s.Members}
}

// Row splits the next row, and reports whether there was one. After an error, At is near its cause.
func (s *Splitter) Row() (found bool, err error) {
	defer pgerr.Catch(&err)
	s.Members = s.Members[:0]
	s.SkipComments()
	s.Start = s.At
	if s.InArray && s.accept(']') {
		s.InArray = false
		s.SkipComments()
		if s.At < s.End {
			s.fail("the end of the file after the array")
		}
	}
	if s.At == s.End {
		return false, nil
	}
	if s.InArray && s.NeedsComma {
		s.expect(',')
		s.SkipComments()
	}
	s.NeedsComma = true
	s.Start = s.At
	s.IsArray = s.accept('[')
	switch {
	case s.IsArray:
		s.members(']')
	case s.accept('{'):
		s.members('}')
	default:
		s.fail("an object or an array for each row")
	}
	return true, nil
}

func (s *Splitter) members(closing byte) {
	s.skipSpace()
	for more := !s.accept(closing); more; more = !s.accept(closing) {
		if len(s.Members) > 0 {
			s.expect(',')
			s.skipSpace()
		}
		var m Member
		if !s.IsArray {
			key := s.string()
			m.Key = s.Data.Text(key)
			s.skipSpace()
			s.expect(':')
			s.skipSpace()
		}
		m.Ref, m.Kind = s.value()
		if len(s.Members) == maxMembers {
			panic(pgerr.New(pgerr.TooManyColumns, "a row has more than %d members", maxMembers))
		}
		s.Members = append(s.Members, m)
		s.skipSpace()
	}
}

// maxMembers is well above the columns that a table may have.
const maxMembers = 1 << 16

func (s *Splitter) fail(expected string) {
	if s.At >= s.End {
		panic(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json: expected %s, but the text ends", expected))
	}
	line, _, _ := bytes.Cut(s.Data[s.At:min(s.End, s.At+80)], []byte("\n"))
	panic(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json: expected %s, but found %.20q", expected, line))
}

func (s *Splitter) accept(b byte) bool {
	found := s.At < s.End && s.Data[s.At] == b
	s.At += vector.Bit(found)
	return found
}

func (s *Splitter) expect(b byte) {
	if !s.accept(b) {
		s.fail(`"` + string(rune(b)) + `"`)
	}
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t') }

func (s *Splitter) skipSpace() {
	for s.At < s.End && isSpace(s.Data[s.At]) {
		s.At++
	}
}

// SkipComments moves to the next byte that is neither a space nor in a comment.
func (s *Splitter) SkipComments() {
	for s.skipSpace(); isComment(s.Data[s.At:s.End]); s.skipSpace() {
		if s.Comment < 0 {
			s.Comment = s.At
		}
		s.At += lineLength(s.Data[s.At:s.End])
	}
}

func isComment(text []byte) bool {
	return len(text) > 0 && text[0] != '{' && (text[0] == '#' || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```")))
}

func lineLength(text []byte) int {
	if length := bytes.IndexAny(text, "\r\n"); length >= 0 {
		return length
	}
	return len(text)
}

func (s *Splitter) value() (int64, field.Kind) {
	start := s.At
	if start == s.End {
		s.fail("a value")
	}
	switch s.Data[start] {
	case '"':
		return s.string(), field.JSONString
	case '{', '[':
		return s.nested(), field.JSONValue
	}
	s.At += wordLength(s.Data[start:s.End])
	switch word := s.Data[start:s.At]; {
	case string(word) == "null":
		return field.Null, field.JSONValue
	case !isNumber(word) && string(word) != "true" && string(word) != "false" && !isNonFinite(word):
		s.At = start
		s.fail("a value")
	}
	return vector.Ref(start, s.At-start), field.JSONValue
}

func wordLength(text []byte) int {
	for i, b := range text {
		if b <= ' ' || b == ',' || b == '}' || b == ']' {
			return i
		}
	}
	return len(text)
}

func isNonFinite(word []byte) bool {
	return string(word) == "NaN" || string(word) == "Infinity" || string(word) == "-Infinity"
}

func isNumber(word []byte) bool {
	at := 0
	accept := func(a, b byte) bool {
		found := at < len(word) && (word[at] == a || word[at] == b)
		at += vector.Bit(found)
		return found
	}
	digits := func() bool {
		from := at
		for at < len(word) && word[at]-'0' <= 9 {
			at++
		}
		return at > from
	}
	accept('-', '-')
	if !accept('0', '0') && !digits() || accept('.', '.') && !digits() {
		return false
	}
	if accept('e', 'E') {
		accept('+', '-')
		return digits() && at == len(word)
	}
	return at == len(word)
}

// string reads a string, which stays where it is unless it has escapes.
func (s *Splitter) string() int64 {
	start := s.At
	if !s.accept('"') {
		s.fail("a key in double quotes")
	}
	for i, b := range s.Data[s.At:s.End] {
		if b == '"' {
			s.At += i + 1
			return vector.Ref(start+1, i)
		}
		if b == '\\' || b < ' ' {
			break
		}
	}
	length := stringLength(s.Data[start:s.End])
	if length < 0 {
		s.At = start
		s.fail("a string that is closed")
	}
	text := s.Data[start : start+length]
	check(text)
	s.At = start + length
	return s.Data.Added(append(s.Data, jsondoc.Of(text).Text()...))
}

// nested reads an object or an array. A NaN or an infinity in it becomes a string, as in to_json.
func (s *Splitter) nested() int64 {
	start := s.At
	length := nestedLength(s.Data[start:s.End])
	if length < 0 {
		s.fail("an object or an array that is closed")
	}
	ref := vector.Ref(start, length)
	if text := s.Data.Text(ref); jsondoc.Check(text) != nil {
		ref = s.Data.Added(quoteNonFinite(s.Data, text))
		check(s.Data.Text(ref))
	}
	s.At = start + length
	return ref
}

func check(text []byte) {
	if err := jsondoc.Check(text); err != nil {
		e := pgerr.From(err)
		e.Context = "" // which counts lines from the value's start
		panic(e)
	}
}

func quoteNonFinite(dst, text []byte) []byte {
	for len(text) > 0 {
		length := 1
		switch text[0] {
		case '"':
			length = max(stringLength(text), 1)
		case 'N', 'I', '-':
			length = wordLength(text)
		}
		if word := text[:length]; isNonFinite(word) {
			dst = jsondoc.AppendString(dst, string(word))
		} else {
			dst = append(dst, word...)
		}
		text = text[length:]
	}
	return dst
}
