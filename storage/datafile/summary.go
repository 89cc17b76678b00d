package datafile

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// maxBound is the length of the longest value that is kept as a bound.
const maxBound = 256

// Summary describes some rows of one column.
type Summary struct {
	Rows  int   `json:"rows"`
	Nulls int   `json:"nulls"`
	Bytes int64 `json:"bytes"` // of the non-NULL values
	// Min and Max enclose the non-NULL values if Bounded is set, and are NULL if there are none.
	Bounded bool        `json:"bounded"`
	Min     types.Value `json:"min"`
	Max     types.Value `json:"max"`
	// SortedRun is set for integers that never fall and are never NULL, to the most that are equal.
	SortedRun int    `json:"sorted_run,omitempty"`
	Sketch    Sketch `json:"sketch"`
}

// Summarize describes v.
func Summarize(t types.T, v *vector.Vector) Summary {
	s := Summary{Rows: v.Len(), Bounded: true, Min: types.Null, Max: types.Null}
	for _, null := range v.Nulls {
		s.Nulls += vector.Bit(null)
	}
	s.Bytes = 8 * int64(s.Rows-s.Nulls)
	if v.Kind == vector.Bytes {
		s.Bytes = 0
		for i := range v.Words {
			if !v.IsNull(i) {
				s.Bytes += int64(len(v.Bytes(i)))
			}
		}
	}
	if t.Rep == types.RepInt && s.Nulls == 0 {
		s.SortedRun = sortedRun(v.Words)
	}
	if s.Nulls < s.Rows {
		s.describeValues(t, v)
	}
	return s
}

// sortedRun returns the most words that are equal, or zero if the words ever fall.
func sortedRun(words []int64) (longest int) {
	start := 0
	for i, w := range words {
		if w < words[start] {
			return 0
		}
		if w > words[start] {
			start = i
		}
		longest = max(longest, i-start+1)
	}
	return longest
}

// describeValues sets the bounds and the sketch from v, which is not all NULL.
func (s *Summary) describeValues(t types.T, v *vector.Vector) {
	s.Sketch = newSketch()
	// The keys of documents and arrays are slow to make, and their bounds would rule nothing out.
	isOrdered := !t.Incomparable && !t.Underlying().Is(types.JSONB) && !t.Underlying().IsArray()
	keys := v
	if v.Kind != vector.Scaled && isOrdered {
		keys = (&vector.Keyer{Type: t.Underlying().Plain()}).Keys(v)
	}
	first := 0
	for v.IsNull(first) {
		first++
	}
	scan := s.scanWords
	if keys.Kind == vector.Bytes {
		scan = s.scanStrings
	}
	least, greatest := scan(keys, first)
	s.Min, s.Max = v.Value(least, nil), v.Value(greatest, nil)
	if !isOrdered || max(len(s.Min.Bytes), len(s.Max.Bytes)) > maxBound {
		s.Bounded = false
		s.Min, s.Max = types.Null, types.Null
	}
	s.Min, s.Max = s.Min.Clone(), s.Max.Clone()
}

// scanWords fills the sketch, and returns the rows of the extremes. The first row that is not NULL is given.
func (s *Summary) scanWords(keys *vector.Vector, first int) (least, greatest int) {
	least, greatest = first, first
	lo, hi := keys.Words[first], keys.Words[first]
	registers := s.Sketch.registers()
	for i, w := range keys.Words {
		if keys.IsNull(i) {
			continue
		}
		registers.add(Mix(uint64(w)))
		if w < lo {
			lo, least = w, i
		}
		if w > hi {
			hi, greatest = w, i
		}
	}
	return least, greatest
}

func (s *Summary) scanStrings(keys *vector.Vector, first int) (least, greatest int) {
	least, greatest = first, first
	lo, hi := keys.Bytes(first), keys.Bytes(first)
	registers := s.Sketch.registers()
	for i := range keys.Words {
		if keys.IsNull(i) {
			continue
		}
		key := keys.Bytes(i)
		registers.add(xxh3.Hash(key))
		if bytes.Compare(key, lo) < 0 {
			lo, least = key, i
		} else if bytes.Compare(key, hi) > 0 {
			hi, greatest = key, i
		}
	}
	return least, greatest
}

// Merge makes s describe other's rows too. It starts from the zero Summary.
func (s *Summary) Merge(t types.T, other *Summary) {
	if s.Rows == 0 {
		s.Bounded = true
		s.Min, s.Max = types.Null, types.Null
	}
	s.Rows += other.Rows
	s.Nulls += other.Nulls
	s.Bytes += other.Bytes
	s.Sketch.merge(other.Sketch)
	s.Bounded = s.Bounded && other.Bounded
	switch {
	case !s.Bounded:
		s.Min, s.Max = types.Null, types.Null
	case s.Min.Null:
		s.Min, s.Max = other.Min, other.Max
	case !other.Min.Null:
		if t.Compare(other.Min, s.Min) < 0 {
			s.Min = other.Min
		}
		if t.Compare(other.Max, s.Max) > 0 {
			s.Max = other.Max
		}
	}
}
