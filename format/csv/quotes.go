package csv

import "github.com/gpgo/gpgo/sql/vector"

// quotedField reads up to the end of a field, any part of which may be quoted.
func (s *Splitter) quotedField() (int64, error) {
	from := s.At
	if !s.skipOrdinary(s.Quote) {
		return vector.Ref(from, s.At-from), nil
	}
	// Most quoted fields are one pair of quotes around plain text, which can stay where it is.
	closing := s.firstOf(s.At+1, s.Quote, s.Escape)
	if s.At == from && closing+1 < s.End && s.Data[closing] == s.Quote && s.endsField(s.Data[closing+1]) {
		s.At = closing + 1
		return vector.Ref(from+1, closing-from-1), nil
	}
	out := len(s.Data)
	for quoted := true; quoted; quoted = s.skipOrdinary(s.Quote) {
		s.Data = append(s.Data, s.Data[from:s.At]...)
		if err := s.appendQuoted(); err != nil {
			return 0, err
		}
		from = s.At
	}
	s.Data = append(s.Data, s.Data[from:s.At]...)
	return vector.Ref(out, len(s.Data)-out), nil
}

// appendQuoted moves from an opening quote past its closing one, and appends what they hold.
func (s *Splitter) appendQuoted() error {
	for {
		s.At++
		from := s.At
		for s.At < s.End && s.Data[s.At] != s.Quote && s.Data[s.At] != s.Escape {
			s.Lines += int64(vector.Bit(s.Data[s.At] == s.newline))
			s.At++
		}
		if s.At == s.End {
			return badFormat("unterminated CSV quoted field")
		}
		s.Data = append(s.Data, s.Data[from:s.At]...)
		if s.Escapes(s.Data[:s.End], s.At, true) {
			s.At++
		} else if s.Data[s.At] == s.Quote {
			s.At++
			return nil
		}
		s.Data = append(s.Data, s.Data[s.At])
	}
}

func (s *Splitter) endsField(b byte) bool { return b == s.Delimiter || b == '\n' || b == '\r' }
