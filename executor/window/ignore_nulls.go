package window

import (
	"github.com/gpgo/gpgo/sql/vector"
)

// candidates are the rows that a call may pick: all, or with IGNORE NULLS those whose value is not NULL.
type candidates struct {
	// values is the call's first argument for every row. It is nil if all rows are candidates.
	values *vector.Vector
	// rows lists them, and before counts those before each row, and before the end.
	rows, before []int32
}

func (c *Computer) findCandidates(call *call) (err error) {
	s := &c.candidates
	s.values = nil
	if !call.IgnoresNulls {
		return nil
	}
	if s.values, err = call.args[0].Eval(c.rows); err != nil {
		return err
	}
	s.rows, s.before = s.rows[:0], s.before[:0]
	for i := range c.rows.Rows {
		s.before = append(s.before, int32(len(s.rows)))
		if !s.values.IsNull(i) {
			s.rows = append(s.rows, int32(i))
		}
	}
	s.before = append(s.before, int32(len(s.rows)))
	return nil
}

// count returns how many there are in a span.
func (s *candidates) count(in span) int64 {
	if s.values == nil || in.len() == 0 {
		return int64(in.len())
	}
	return int64(s.before[in.to] - s.before[in.from])
}

// nth returns the candidate in a span that has the given number, counting from one.
func (s *candidates) nth(in span, n int64) int32 {
	if s.values == nil {
		return in.from + int32(n) - 1
	}
	return s.rows[s.before[in.from]+int32(n)-1]
}

// shifted returns the row that is some candidates after another, or before it. That may lie outside the rows at hand.
func (s *candidates) shifted(row int, offset int64) int64 {
	if s.values == nil || offset == 0 {
		return int64(row) + offset
	}
	position := int64(s.before[row]) + offset
	if offset > 0 {
		position = int64(s.before[row+1]) + offset - 1
	}
	switch {
	case position < 0:
		return -1
	case position >= int64(len(s.rows)):
		return int64(s.values.Len())
	}
	return int64(s.rows[position])
}
