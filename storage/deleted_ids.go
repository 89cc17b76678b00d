package storage

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// deletedIDs is the committed rows of one table that a transaction has deleted.
type deletedIDs struct {
	// mu is not needed to read all while the transaction commits, as it then writes nothing.
	mu  sync.RWMutex
	all idset.Set
	// byStatement splits all, oldest first.
	byStatement []statementDeletes
}

type statementDeletes struct {
	seq uint64
	ids *idset.Set
}

// add notes the ids that are not skipped.
func (d *deletedIDs) add(ids []int64, skipped []bool, seq uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, id := range ids {
		if skipped[i] || !d.all.Add(id) {
			continue
		}
		last := len(d.byStatement) - 1
		if last < 0 || d.byStatement[last].seq != seq {
			d.byStatement = append(d.byStatement, statementDeletes{seq: seq, ids: new(idset.Set)})
			last++
		}
		d.byStatement[last].ids.Add(id)
	}
}

func (d *deletedIDs) afterLocked(seq uint64) []statementDeletes {
	n := len(d.byStatement)
	for n > 0 && d.byStatement[n-1].seq > seq {
		n--
	}
	return d.byStatement[n:]
}

// upTo returns the rows that were deleted up to seq, or nil if none were.
func (d *deletedIDs) upTo(seq uint64) *idset.Set {
	d.mu.RLock()
	defer d.mu.RUnlock()
	later := d.afterLocked(seq)
	if len(later) == len(d.byStatement) {
		return nil
	}
	ids := d.all.Clone()
	for _, statement := range later {
		ids.Remove(statement.ids)
	}
	return ids
}

// has reports whether a row was deleted up to seq.
func (d *deletedIDs) has(id int64, seq uint64) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	deletedIt := func(statement statementDeletes) bool { return statement.ids.Has(id) }
	return d.all.Has(id) && !slices.ContainsFunc(d.afterLocked(seq), deletedIt)
}

func (d *deletedIDs) count() int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.all.Len()
}

func (d *deletedIDs) empty() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.byStatement) == 0
}

// dropHits removes the hits on a committed fragment's rows that were deleted up to seq.
func (d *deletedIDs) dropHits(r *table.Reader, hits []table.Hit, seq uint64) ([]table.Hit, error) {
	if d.empty() {
		return hits, nil
	}
	kept := hits[:0]
	unread := hits
	err := r.Each(table.RowIDColumn, index.Positions(hits), func(b *vector.Batch) error {
		for i, id := range b.Columns[0].Words {
			if !d.has(id, seq) {
				kept = append(kept, unread[i])
			}
		}
		unread = unread[b.Rows:]
		return nil
	})
	return kept, err
}

func (d *deletedIDs) undoAfter(seq uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	undone := d.afterLocked(seq)
	for _, statement := range undone {
		d.all.Remove(statement.ids)
	}
	d.byStatement = d.byStatement[:len(d.byStatement)-len(undone)]
}
