// Package hashindex finds rows by the hashes of their keys. It knows no keys,
// so its caller must compare those of the rows that it yields.
//
// This package is part of the engine's inside and has no stable API.
package hashindex

import (
	"iter"
	"slices"
)

// Index has an entry for each row, in order, chained from its bucket with the
// newest first. The zero Index is empty.
type Index struct {
	buckets []link
	entries []entry
}

// link is a row plus one, or zero at the end of a chain.
type link int32

type entry struct {
	hash uint32
	next link
}

// New returns an index with room for some rows.
func New(rows int) *Index { return &Index{entries: make([]entry, 0, rows)} }

// Len counts the rows.
func (x *Index) Len() int { return len(x.entries) }

// Size returns the bytes that the index takes.
func (x *Index) Size() int64 { return int64(4*cap(x.buckets) + 8*cap(x.entries)) }

// Clone returns an index that shares nothing with x.
func (x *Index) Clone() *Index {
	return &Index{buckets: slices.Clone(x.buckets), entries: slices.Clone(x.entries)}
}

// Add indexes the next rows.
func (x *Index) Add(hashes []uint32) {
	linked := len(x.entries)
	x.entries = slices.Grow(x.entries, len(hashes))
	for _, hash := range hashes {
		x.entries = append(x.entries, entry{hash: hash})
	}
	if len(x.entries) > len(x.buckets) {
		x.buckets = make([]link, cap(x.entries)+len(x.buckets))
		linked = 0
	}
	for i := linked; i < len(x.entries); i++ {
		bucket := x.bucket(x.entries[i].hash)
		x.entries[i].next = *bucket
		*bucket = link(i + 1)
	}
}

func (x *Index) bucket(hash uint32) *link { return &x.buckets[scale(hash, len(x.buckets))] }

// scale maps a hash to a number below n.
func scale(hash uint32, n int) uint64 { return uint64(hash) * uint64(n) >> 32 }

// Rows yields the rows that have a hash, newest first. The index must not be empty.
func (x *Index) Rows(hash uint32) iter.Seq[int32] { return x.chain(*x.bucket(hash), hash) }

// Before yields the earlier rows that have a row's hash, newest first.
func (x *Index) Before(row int) iter.Seq[int32] {
	return x.chain(x.entries[row].next, x.entries[row].hash)
}

func (x *Index) chain(first link, hash uint32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for at := first; at != 0; at = x.entries[at-1].next {
			if x.entries[at-1].hash == hash && !yield(int32(at-1)) {
				return
			}
		}
	}
}

// Unlink takes the rows that are gone off a hash's chain, until the index next grows.
func (x *Index) Unlink(hash uint32, isGone func(row int32) bool) {
	for at := x.bucket(hash); *at != 0; {
		row := int32(*at - 1)
		e := &x.entries[row]
		if isGone(row) {
			*at = e.next
		} else {
			at = &e.next
		}
	}
}
