// Package idset has sets of row ids. Most hold a single id and cost no allocation;
// a large one is a compressed bitmap.
//
// This package is part of the engine's inside and has no stable API.
package idset

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Set is a set of numbers that are not negative. The zero Set is empty.
type Set struct {
	// The ids are few[:count], rising, until there are many.
	few   [4]int64
	count int
	many  *roaring64.Bitmap
}

// Add reports whether the id is new.
func (s *Set) Add(id int64) bool {
	if s.many != nil {
		return s.many.CheckedAdd(uint64(id))
	}
	at, found := slices.BinarySearch(s.few[:s.count], id)
	switch {
	case found:
	case s.count < len(s.few):
		copy(s.few[at+1:], s.few[at:])
		s.few[at], s.count = id, s.count+1
	default:
		s.many = roaring64.BitmapOf(uint64(id))
		for _, id := range s.few {
			s.many.Add(uint64(id))
		}
	}
	return !found
}

// Has reports whether the set has an id.
func (s *Set) Has(id int64) bool {
	if s.many != nil {
		return s.many.Contains(uint64(id))
	}
	return slices.Contains(s.few[:s.count], id)
}

// Len counts the ids.
func (s *Set) Len() int {
	if s.many != nil {
		return int(s.many.GetCardinality())
	}
	return s.count
}

// Clone returns a set that shares nothing with s.
func (s *Set) Clone() *Set {
	clone := *s
	if s.many != nil {
		clone.many = s.many.Clone()
	}
	return &clone
}

// Remove takes another set's ids out of s.
func (s *Set) Remove(other *Set) {
	switch {
	case s.many == nil:
		s.count = len(slices.DeleteFunc(s.few[:s.count], other.Has))
	case other.many != nil:
		s.many.AndNot(other.many)
	default:
		for _, id := range other.few[:other.count] {
			s.many.Remove(uint64(id))
		}
	}
}

// Between returns the least ids in [lo, hi], up to limit of them, rising.
func (s *Set) Between(lo, hi int64, limit int) (ids []int64) {
	if s.many == nil {
		for _, id := range s.few[:s.count] {
			if lo <= id && id <= hi && len(ids) < limit {
				ids = append(ids, id)
			}
		}
		return ids
	}
	if s.many.IsEmpty() || int64(s.many.Maximum()) < lo || int64(s.many.Minimum()) > hi {
		return nil
	}
	each := s.many.Iterator()
	for each.AdvanceIfNeeded(uint64(max(lo, 0))); len(ids) < limit && each.HasNext() && int64(each.PeekNext()) <= hi; {
		ids = append(ids, int64(each.Next()))
	}
	return ids
}
