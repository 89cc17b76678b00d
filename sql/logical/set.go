package logical

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of columns. Only Add changes one; the zero Set is empty.
type Set []uint64

// SetOf returns the set of the given columns.
func SetOf(ids ...ColumnID) Set {
	var s Set
	s.Add(ids...)
	return s
}

// Add puts columns into s.
func (s *Set) Add(ids ...ColumnID) {
	for _, id := range ids {
		if missing := int(id>>6) + 1 - len(*s); missing > 0 {
			*s = append(*s, make(Set, missing)...)
		}
		(*s)[id>>6] |= 1 << (id & 63)
	}
}

func (s Set) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// Has reports whether id is in s.
func (s Set) Has(id ColumnID) bool { return s.word(int(id>>6))>>(id&63)&1 != 0 }

// Empty reports whether s has no columns.
func (s Set) Empty() bool { return s.Within(nil) }

// Within reports whether every column of s is in t.
func (s Set) Within(t Set) bool {
	for i, w := range s {
		if w&^t.word(i) != 0 {
			return false
		}
	}
	return true
}

// Meets reports whether s and t share a column.
func (s Set) Meets(t Set) bool {
	for i, w := range s {
		if w&t.word(i) != 0 {
			return true
		}
	}
	return false
}

// Union returns the columns in s or t.
func (s Set) Union(t Set) Set {
	u := make(Set, max(len(s), len(t)))
	for i := range u {
		u[i] = s.word(i) | t.word(i)
	}
	return u
}

// Intersect returns the columns in both s and t.
func (s Set) Intersect(t Set) Set {
	u := slices.Clone(s)
	for i := range u {
		u[i] &= t.word(i)
	}
	return u
}

// Minus returns the columns in s and not in t.
func (s Set) Minus(t Set) Set {
	u := slices.Clone(s)
	for i := range u {
		u[i] &^= t.word(i)
	}
	return u
}

// All yields the columns in rising order.
func (s Set) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, w := range s {
			for ; w != 0; w &= w - 1 {
				if !yield(ColumnID(i<<6 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// List returns the columns in rising order.
func (s Set) List() []ColumnID { return slices.Collect(s.All()) }

// Keep returns the items whose columns are needed.
func Keep[T any](items []T, columns []ColumnID, needed Set) (kept []T) {
	for i, id := range columns {
		if needed.Has(id) {
			kept = append(kept, items[i])
		}
	}
	return kept
}
