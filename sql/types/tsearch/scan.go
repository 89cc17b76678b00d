package tsearch

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

const blanks = " \t\n\r\v\f"

// scanner reads the text of a vector or a query.
type scanner struct {
	kind       string
	text, rest string
}

func (s *scanner) syntaxError() *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, `syntax error in %s: "%s"`, s.kind, s.text)
}

// more skips blanks, and reports whether anything is left.
func (s *scanner) more() bool {
	s.rest = strings.TrimLeft(s.rest, blanks)
	return s.rest != ""
}

func (s *scanner) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// span reads the longest run of the given characters.
func (s *scanner) span(characters string) string {
	rest := strings.TrimLeft(s.rest, characters)
	run := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return run
}

// word reads a lexeme, in quotes or else up to a blank, a colon or one of the given characters.
func (s *scanner) word(delimiters string) string {
	var word []byte
	quoted := s.accept("'")
	for {
		switch {
		case s.rest == "" && quoted:
			panic(s.syntaxError())
		case quoted && strings.HasPrefix(s.rest, "''"):
			s.rest = s.rest[1:]
		case quoted && s.accept("'"),
			!quoted && (s.rest == "" || strings.IndexByte(blanks+delimiters, s.rest[0]) >= 0 || s.rest[0] == ':' && word != nil):
			if word == nil {
				panic(s.syntaxError())
			}
			checkWord(string(word))
			return string(word)
		case s.accept(`\`) && s.rest == "":
			panic(pgerr.New(pgerr.SyntaxError, `there is no escaped character: "%s"`, s.text))
		}
		word = append(word, s.rest[0])
		s.rest = s.rest[1:]
	}
}

func checkWord(word string) {
	if len(word) > MaxWordBytes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(word), MaxWordBytes))
	}
}

func appendQuoted(dst []byte, word string) []byte {
	dst = append(dst, '\'')
	for i := range len(word) {
		if word[i] == '\'' || word[i] == '\\' {
			dst = append(dst, word[i])
		}
		dst = append(dst, word[i])
	}
	return append(dst, '\'')
}

// reader reads a binary form.
type reader []byte

func malformed() *pgerr.Error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
}

func (r *reader) take(n int) []byte {
	if n < 0 || n > len(*r) {
		panic(malformed())
	}
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *reader) uint8() uint8   { return r.take(1)[0] }
func (r *reader) uint16() uint16 { return binary.BigEndian.Uint16(r.take(2)) }
func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.take(4)) }

// word reads a lexeme, which a zero byte ends.
func (r *reader) word() string {
	word := r.take(bytes.IndexByte(*r, 0))
	r.take(1)
	if len(word) == 0 || len(word) > MaxWordBytes || !utf8.Valid(word) {
		panic(malformed())
	}
	return string(word)
}

func (r *reader) expectEnd() {
	if len(*r) > 0 {
		panic(malformed())
	}
}
