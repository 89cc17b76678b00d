package table

import (
	"slices"
	"sort"

	"github.com/gpgo/gpgo/sql/vector"
)

// Delete is some rows of a fragment that were deleted together.
type Delete struct {
	Positions []int32 // rising
	Seq       uint64
}

// Delete marks rows, given in rising order. Sequence numbers never fall, except to Past.
func (f *Fragment) Delete(positions []int32, seq uint64) {
	if len(positions) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	words := int(positions[len(positions)-1])/64 + 1
	if words > len(f.deleted) {
		f.deleted = append(f.deleted, make(Bitmap, words-len(f.deleted))...)
	}
	for _, position := range positions {
		f.deletedCount += vector.Bit(!f.deleted.Has(position))
	}
	f.deleted.Add(positions)
	if seq != Past {
		f.deletes = append(f.deletes, Delete{Positions: positions, Seq: seq})
	}
}

// DeletedBy returns those of the first rows that were deleted up to seq. It is
// nil if the fragment has no deleted row.
func (f *Fragment) DeletedBy(seq uint64, rows int) Bitmap {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.deletedByLocked(seq, rows)
}

func (f *Fragment) deletedByLocked(seq uint64, rows int) Bitmap {
	if f.deletedCount == 0 {
		return nil
	}
	deleted := NewBitmap(rows)
	copy(deleted, f.deleted)
	for _, later := range f.deletesAfterLocked(seq) {
		deleted.remove(later.Positions)
	}
	if rows%64 != 0 {
		deleted[rows/64] &= 1<<(rows%64) - 1
	}
	return deleted
}

// Hit is a row that a lookup has found: its position, and which of the sought keys it has.
type Hit struct{ Position, Key int32 }

// DropDeleted removes the hits on rows that were deleted up to seq. Unlike
// DeletedBy it seldom copies the bitmap, which would outweigh a lookup of one row.
func (f *Fragment) DropDeleted(hits []Hit, seq uint64) []Hit {
	f.mu.RLock()
	defer f.mu.RUnlock()
	deleted := f.deleted
	isDeleted := func(h Hit) bool { return deleted.Has(h.Position) }
	if !slices.ContainsFunc(hits, isDeleted) {
		return hits
	}
	if len(f.deletesAfterLocked(seq)) > 0 {
		deleted = f.deletedByLocked(seq, 64*len(deleted))
	}
	return slices.DeleteFunc(hits, isDeleted)
}

func (f *Fragment) deletesAfter(seq uint64) []Delete {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Clone(f.deletesAfterLocked(seq))
}

func (f *Fragment) deletesAfterLocked(seq uint64) []Delete {
	seen := len(f.deletes)
	// Most readers see every delete, and need no search.
	if seen > 0 && f.deletes[seen-1].Seq > seq {
		seen = sort.Search(seen, func(i int) bool { return f.deletes[i].Seq > seq })
	}
	return f.deletes[seen:]
}

func (f *Fragment) undoDeletesLocked(seq uint64) {
	undone := f.deletesAfterLocked(seq)
	for _, d := range undone {
		f.deleted.remove(d.Positions)
		f.deletedCount -= len(d.Positions)
	}
	f.deletes = f.deletes[:len(f.deletes)-len(undone)]
}

// AllDeletes returns each delete whose sequence number is kept and, last, one at Past for all others.
func (f *Fragment) AllDeletes() []Delete {
	f.mu.RLock()
	defer f.mu.RUnlock()
	deletes := slices.Clone(f.deletes)
	old := f.deletedByLocked(Past, f.insertedByLocked(Future)).Positions()
	if len(old) > 0 {
		deletes = append(deletes, Delete{Positions: old, Seq: Past})
	}
	return deletes
}

// RecentDeletes counts the deletes whose sequence numbers are kept.
func (f *Fragment) RecentDeletes() int {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return len(f.deletes)
}

// LastDelete returns the sequence number of the newest delete, or Past.
func (f *Fragment) LastDelete() uint64 {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if len(f.deletes) == 0 {
		return Past
	}
	return f.deletes[len(f.deletes)-1].Seq
}

// ForgetDeletes drops the sequence numbers up to a horizon, before which no reader is. The rows stay deleted.
func (f *Fragment) ForgetDeletes(horizon uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	kept := f.deletesAfterLocked(horizon)
	if len(kept) < len(f.deletes) {
		f.deletes = slices.Clone(kept)
	}
}
