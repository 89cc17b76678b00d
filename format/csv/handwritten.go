package csv

import (
	"bytes"
	"errors"
	"slices"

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
	if opening == s.End || s.Data[opening] != s.Quote || s.isBare(opening) {
		s.At = s.fieldEnd(opening)
		return vector.Ref(from, s.At-from), nil
	}
	closing, escaped := s.closingQuote(opening)
	if closing < 0 {
		return 0, ErrUnclosedQuote
	}
	s.At = s.afterSpaces(closing + 1)
	if s.At < s.End && !s.endsField(s.Data[s.At]) {
		return 0, ErrTextAfterQuote
	}
	text := s.Data[opening+1 : closing]
	if s.firstOf(opening+1, s.Quote, s.Quote) < closing {
		s.Lines += CountLines(text)
	}
	if !escaped {
		return vector.Ref(opening+1, len(text)), nil
	}
	out := len(s.Data)
	for i := 0; i < len(text); i++ {
		if text[i] == s.Quote || s.Escape != 0 && s.Escapes(text, i, true) {
			i++
		}
		s.Data = append(s.Data, text[i])
	}
	return vector.Ref(out, len(s.Data)-out), nil
}

// CountLines counts line ends of any kind.
func CountLines(text []byte) int64 {
	lines := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return int64(lines)
}

// LastRowEnd returns where a late row of handwritten text ends, if more text is to follow, or else zero.
// It looks only at the quotes, so it is much quicker than splitting.
func (d *Dialect) LastRowEnd(data []byte) int {
	// A carriage return at the very end may be half of a line end.
	end := bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
	s := Splitter{Dialect: d, Data: data, End: end, partial: true}
	var spans [][2]int // of the quoted fields that hold a line end
	for at := 0; at < s.End; at++ {
		found := bytes.IndexByte(data[at:s.End], d.Quote)
		if found < 0 {
			break
		}
		at += found
		before := bytes.TrimRight(data[:at], " ")
		if len(before) > 0 && !s.endsField(before[len(before)-1]) || s.isBare(at) {
			continue
		}
		closing, _ := s.closingQuote(at)
		if closing < 0 {
			closing = s.End
		}
		if text := data[at:closing]; bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
			spans = append(spans, [2]int{at, closing})
		}
		at = closing
	}
	for _, span := range slices.Backward(spans) {
		if end <= span[1] {
			end = bytes.LastIndexAny(data[:span[0]], "\r\n") + 1
		}
	}
	return end
}

func (s *Splitter) afterSpaces(at int) int {
	for at < s.End && s.Data[at] == ' ' {
		at++
	}
	return at
}

// fieldEnd returns where a field ends if no quote counts.
func (s *Splitter) fieldEnd(at int) int { return s.firstOf(at, s.Delimiter, s.Delimiter) }

// closingQuote returns the place of the first quote that is not escaped, or -1, and whether anything before it is.
func (s *Splitter) closingQuote(opening int) (at int, escaped bool) {
	for at = opening + 1; ; at += 2 {
		length := bytes.IndexByte(s.Data[at:s.End], s.Quote)
		if length < 0 {
			return -1, false
		}
		if s.Escape != 0 && s.Escape != s.Quote {
			text := s.Data[at : at+length]
			escaped = escaped || bytes.IndexByte(text, s.Escape) >= 0
			if escapes := length - len(bytes.TrimRight(text, string(rune(s.Escape)))); escapes%2 == 1 {
				at += length - 1
				continue
			}
		}
		at += length
		if at+1 == s.End || s.Data[at+1] != s.Quote {
			return at, escaped
		}
		escaped = true
	}
}

// isBare reports whether a quote that starts a field is a part of its text.
func (s *Splitter) isBare(opening int) bool {
	return s.BareQuotes && (s.endsUnquoted(opening) || s.isStray(opening))
}

// isStray reports whether a quote is not closed within its field, on a line that is a whole row without it.
// If it is not closed on that line either, the next one must be a whole row too.
func (s *Splitter) isStray(opening int) bool {
	quote := []byte{s.Quote}
	if s.Width < 2 || bytes.Count(s.Data[opening:s.fieldEnd(opening)], quote)%2 == 0 {
		return false
	}
	isRow := func(line []byte) bool { return bytes.Count(line, []byte{s.Delimiter}) == s.Width-1 }
	start := bytes.LastIndexAny(s.Data[:opening], "\r\n") + 1
	end := s.firstOf(opening, '\n', '\n')
	if !isRow(s.Data[start:end]) {
		return false
	}
	if bytes.Count(s.Data[opening:end], quote)%2 == 0 {
		return true
	}
	next := s.End - len(bytes.TrimLeft(s.Data[end:s.End], "\r\n"))
	if next == s.End {
		return !s.partial
	}
	return isRow(s.Data[next:s.firstOf(next, '\n', '\n')])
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
