package csv

import (
	"bytes"
	"errors"

	"github.com/gpgo/gpgo/sql/vector"
)

// The errors of Handwritten quotes. With the first, more input may yet close the quote.
var (
	ErrUnclosedQuote  = errors.New("a quote is never closed")
	ErrTextAfterQuote = errors.New("text follows a closing quote; is a quote unclosed?")
)

// handwrittenField reads up to the end of a field, which is quoted as a whole or not at all.
func (s *Splitter) handwrittenField() (int64, error) {
	from := s.At
	opening := s.afterSpaces(from)
	if opening == s.End || s.Data[opening] != s.Quote || s.BareQuotes && s.endsUnquoted(opening) {
		s.At = s.fieldEnd(opening)
		return vector.Ref(from, s.At-from), nil
	}
	closing, doubled := s.closingQuote(opening)
	if closing < 0 {
		return 0, ErrUnclosedQuote
	}
	s.At = s.afterSpaces(closing + 1)
	if s.At < s.End && !s.endsField(s.Data[s.At]) {
		return 0, ErrTextAfterQuote
	}
	text := s.Data[opening+1 : closing]
	s.Lines += int64(bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n")))
	if !doubled {
		return vector.Ref(opening+1, len(text)), nil
	}
	out := len(s.Data)
	s.Data = append(s.Data, bytes.ReplaceAll(text, []byte{s.Quote, s.Quote}, []byte{s.Quote})...)
	return vector.Ref(out, len(s.Data)-out), nil
}

func (s *Splitter) afterSpaces(at int) int {
	for at < s.End && s.Data[at] == ' ' {
		at++
	}
	return at
}

// fieldEnd returns where a field ends if no quote counts.
func (s *Splitter) fieldEnd(at int) int { return s.firstOf(at, s.Delimiter, s.Delimiter) }

// closingQuote returns the place of the first quote that is not doubled, or -1, and whether any before it is.
func (s *Splitter) closingQuote(opening int) (at int, doubled bool) {
	for at = opening + 1; ; at += 2 {
		length := bytes.IndexByte(s.Data[at:s.End], s.Quote)
		if length < 0 {
			return -1, false
		}
		at += length
		if at+1 == s.End || s.Data[at+1] != s.Quote {
			return at, doubled
		}
		doubled = true
	}
}

// endsUnquoted reports whether text follows the closing quote of a field that has no delimiter in its quotes.
func (s *Splitter) endsUnquoted(opening int) bool {
	quote := []byte{s.Quote}
	field := bytes.TrimRight(s.Data[opening:s.fieldEnd(opening)], " ")
	if bytes.Count(field, quote)%2 != 0 {
		return false
	}
	inner := field[1 : len(field)-1]
	return bytes.Count(inner, quote) > 2*bytes.Count(inner, []byte{s.Quote, s.Quote})
}
