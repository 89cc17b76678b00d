// Package jsondoc reads and builds JSON text in place, with no tree in between.
//
// Type json holds its text as given. Type jsonb holds the canonical text that
// PostgreSQL prints, which is part of the data format. So one set of accessors
// serves both. A string that text cannot hold panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package jsondoc

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/gpgo/gpgo/internal/trail"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Doc is valid JSON with no space around it. The empty Doc stands for a missing one.
type Doc string

// Kind is a type of JSON value.
type Kind uint8

// The kinds, in the order in which jsonb sorts them.
const (
	Missing Kind = iota
	Null
	String
	Number
	Boolean
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"", "null", "string", "number", "boolean", "array", "object"}[k]
}

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

const blanks = " \t\r\n"

// Of returns valid JSON as a Doc that aliases it.
func Of(text []byte) Doc {
	d := unsafe.String(unsafe.SliceData(text), len(text))
	if d != "" && d[0] > ' ' && d[len(d)-1] > ' ' {
		return Doc(d)
	}
	return Doc(strings.Trim(d, blanks))
}

// Check refuses text that is not JSON.
func Check(text []byte) error {
	if len(text) > MaxDepth {
		if _, depth := measure(string(Of(text))); depth > MaxDepth {
			return tooDeep()
		}
	}
	if json.Valid(text) {
		return nil
	}
	return invalid("The input is not valid: %v.", json.Unmarshal(text, new(json.RawMessage)))
}

func tooDeep() *pgerr.Error {
	return pgerr.New(pgerr.StatementTooComplex, "JSON is nested more than %d levels deep", MaxDepth)
}

func invalid(detail string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").Detail(detail, args...)
}

// Kind returns what d is.
func (d Doc) Kind() Kind {
	if d == "" {
		return Missing
	}
	switch d[0] {
	case 'n':
		return Null
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// IsScalar reports whether d is neither an array nor an object.
func (d Doc) IsScalar() bool { return d.Kind() < Array }

// nextChild cuts the first value or key from the rest of an array or an object. It is missing at the end.
func nextChild(text string) (child Doc, rest string) {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	length, _ := measure(text)
	return Doc(text[:length]), text[length:]
}

// children yields an array's elements, or an object's keys and values in turn.
func (d Doc) children(yield func(Doc) bool) {
	for child, rest := nextChild(string(d[1:])); child != "" && yield(child); {
		child, rest = nextChild(rest)
	}
}

// Elements yields the elements of an array, and nothing for another kind.
func (d Doc) Elements() iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		if d.Kind() == Array {
			d.children(yield)
		}
	}
}

// Members yields the keys and values of an object, and nothing for another kind.
func (d Doc) Members() iter.Seq2[string, Doc] {
	return func(yield func(string, Doc) bool) {
		if d.Kind() != Object {
			return
		}
		var key Doc
		for child := range d.children {
			if key == "" {
				key = child
				continue
			}
			if !yield(key.Text(), child) {
				return
			}
			key = ""
		}
	}
}

// Len returns the number of elements or members.
func (d Doc) Len() (n int) {
	if d.IsScalar() {
		return 0
	}
	for range d.children {
		n++
	}
	if d.Kind() == Object {
		return n / 2
	}
	return n
}

// Field returns an object's last member with a key.
func (d Doc) Field(key string) (found Doc) {
	if d.Kind() != Object {
		return ""
	}
	for name, rest := nextChild(string(d[1:])); name != ""; name, rest = nextChild(rest) {
		var value Doc
		value, rest = nextChild(rest)
		// An escape is longer than what it stands for.
		if len(name) >= len(key)+2 && name.Text() == key {
			found = value
		}
	}
	return found
}

// Fields looks up many keys in one document, as Field does.
type Fields struct {
	doc Doc
	// byKey is nil if there are too few lookups to repay it.
	byKey map[string]Doc
}

// Fields readies d for some number of lookups.
func (d Doc) Fields(lookups int) Fields {
	const many = 8
	if lookups < many {
		return Fields{doc: d}
	}
	return Fields{byKey: maps.Collect(d.Members())}
}

// Get returns the member with a key.
func (f Fields) Get(key string) Doc {
	if f.byKey == nil {
		return f.doc.Field(key)
	}
	return f.byKey[key]
}

// Index returns an array's element, counting from the end if i is negative.
func (d Doc) Index(i int) Doc {
	if i < 0 {
		i += d.Len()
	}
	for element := range d.Elements() {
		if i--; i == -1 {
			return element
		}
	}
	return ""
}

// IndexAlong is Index for one of many calls, which may go over the same long array.
func (d Doc) IndexAlong(t *trail.Trail, i int) Doc {
	if i < trail.Near || d.Kind() != Array {
		return d.Index(i)
	}
	rest := t.Skip(bytesOf(string(d[1:])), i, lengthWithComma)
	if rest == nil {
		return ""
	}
	element, _ := nextChild(string(d[len(d)-len(rest):]))
	return element
}

// lengthWithComma returns that of the first element in the rest of an array, or 0 if it is the last.
func lengthWithComma(elements []byte) int {
	_, rest := nextChild(unsafe.String(unsafe.SliceData(elements), len(elements)))
	rest, hasComma := strings.CutPrefix(strings.TrimLeft(rest, blanks), ",")
	if !hasComma {
		return 0
	}
	return len(elements) - len(rest)
}

// Step returns the member or the element that one step of a path names.
func (d Doc) Step(name string) Doc {
	if i, err := strconv.Atoi(strings.TrimLeft(name, blanks)); err == nil && d.Kind() == Array {
		return d.Index(i)
	}
	return d.Field(name)
}

// Text returns a string's content, and the text of any other kind.
func (d Doc) Text() string {
	if d.Kind() != String {
		return string(d)
	}
	s := string(d[1 : len(d)-1])
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var text []byte
	for s != "" {
		switch {
		case s[0] != '\\':
			text, s = append(text, s[0]), s[1:]
		case s[1] != 'u':
			text, s = append(text, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, s[1])]), s[2:]
		default:
			var r rune
			r, s = cutCodePoint(s)
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

func cutCodePoint(s string) (r rune, rest string) {
	unit := func() rune {
		if !strings.HasPrefix(s, `\u`) {
			return 0
		}
		n, _ := strconv.ParseUint(s[2:6], 16, 16)
		s = s[6:]
		return rune(n)
	}
	switch r = unit(); {
	case r == 0:
		panic(pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").Detail(`\u0000 cannot be converted to text.`))
	case utf16.IsSurrogate(r):
		if r = utf16.DecodeRune(r, unit()); r == utf8.RuneError {
			panic(invalid("Unicode low surrogate must follow a high surrogate."))
		}
	}
	return r, s
}

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if k := strings.IndexByte("\"\\\b\f\n\r\t", c); k >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[k])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}
