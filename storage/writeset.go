package storage

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/lock"
)

// writeSet is what a transaction has written to one table.
type writeSet struct {
	partWriter
	table     catalog.OID
	shared    *sharedTable
	locks     *lock.Owner
	committed bool

	deletedMu sync.RWMutex
	// deleted has the ids whose committed version is gone, and deletions says since when.
	deleted   idset.Set
	deletions []deletion
}

type deletion struct {
	stamp uint64
	ids   *idset.Set
}

// writeSet returns nil if the transaction has not written to the table.
func (t *Txn) writeSet(storage catalog.OID) *writeSet {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.writes[storage]
}

func (t *Txn) beginWriting(ctx context.Context, table *catalog.Table) (*writeSet, error) {
	if err := t.LockTable(ctx, table.OID, RowExclusive, Wait); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if current := t.edits.over(t.store.Catalog()).Table(table.OID); current == nil || current.Storage != table.Storage {
		return nil, concurrentDDL(`Table "%s" was dropped, truncated or rewritten.`, table.Name)
	}
	if w := t.writes[table.Storage]; w != nil {
		return w, nil
	}
	w := &writeSet{table: table.OID, shared: t.store.sharedTable(table.Storage), locks: t.locks}
	w.store, w.storage, w.uncommitted = t.store, table.Storage, true
	w.shared.mu.Lock()
	defer w.shared.mu.Unlock()
	w.shared.writers = append(w.shared.writers, w)
	return remember(&t.writes, table.Storage, w), nil
}

func (w *writeSet) close() {
	w.shared.mu.Lock()
	w.shared.writers = slices.DeleteFunc(w.shared.writers, func(other *writeSet) bool { return other == w })
	w.shared.mu.Unlock()
	w.partWriter.close(w.committed)
}

// Insert adds rows that have a vector for each of the table's columns. They get
// new ids if ids is nil; an update passes those that it has just deleted.
func (t *Txn) Insert(ctx context.Context, table *catalog.Table, rows *vector.Batch, ids []int64) ([]int64, error) {
	if rows.Rows == 0 {
		return nil, nil
	}
	w, err := t.beginWriting(ctx, table)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		ids = make([]int64, rows.Rows)
		first := t.store.lastRowID.Add(int64(len(ids))) - int64(len(ids)) + 1
		for i := range ids {
			ids[i] = first + int64(i)
		}
	}
	stored := vector.Batch{Rows: rows.Rows, Columns: slices.Concat([]*vector.Vector{{Words: ids}}, rows.Columns)}
	if table.Keyed != nil && !table.Keyed.VirtualKeys {
		stored.Columns = append(stored.Columns,
			keyed.RecordKeys(table, columnsOf(table, &stored, table.Keyed.RecordKey)),
			keyed.PartitionPaths(table, columnsOf(table, &stored, table.Keyed.PartitionColumns()), rows.Rows))
	}
	return ids, w.append(table, storedColumns(table), &stored, t.stamp.Load())
}

// Delete removes the newest version of rows that the transaction has locked.
func (t *Txn) Delete(ctx context.Context, table *catalog.Table, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	w, err := t.beginWriting(ctx, table)
	if err != nil {
		return err
	}
	stamp, probe, own := t.stamp.Load(), idProbe(ids), make([]bool, len(ids))
	for _, p := range w.parts() {
		r := t.store.reader(table, p, future)
		hits, err := r.find(probe, future)
		if err != nil {
			return err
		}
		for _, h := range hits {
			own[h.probe] = true
		}
		positions := positionsOf(hits)
		slices.Sort(positions)
		p.delete(positions, stamp)
	}
	w.deletedMu.Lock()
	defer w.deletedMu.Unlock()
	for i, id := range ids {
		if own[i] || !w.deleted.Add(id) {
			continue
		}
		if n := len(w.deletions); n == 0 || w.deletions[n-1].stamp != stamp {
			w.deletions = append(w.deletions, deletion{stamp, new(idset.Set)})
		}
		w.deletions[len(w.deletions)-1].ids.Add(id)
	}
	return nil
}

// DeleteAll removes every row of a table that the transaction has locked against
// other writers. Unlike fresh storage, it leaves a keyed table its history.
func (t *Txn) DeleteAll(ctx context.Context, table *catalog.Table) error {
	latest := t.Latest()
	defer latest.Close()
	return latest.Scan(table, rowIDKey.Reads, func(b *vector.Batch) error {
		return cmp.Or(context.Cause(ctx), t.Delete(ctx, table, b.Columns[0].Words))
	})
}

// FinishWrites ends a statement's writes to a table, with the error of any file
// that it could not write.
func (t *Txn) FinishWrites(table *catalog.Table) error {
	if w := t.writeSet(table.Storage); w != nil {
		return w.wait()
	}
	return nil
}

func (w *writeSet) deletionsAfter(stamp uint64) []deletion {
	n := len(w.deletions)
	for n > 0 && w.deletions[n-1].stamp > stamp {
		n--
	}
	return w.deletions[n:]
}

// deletedBy returns the committed rows that were deleted up to a stamp, or nil if none were.
func (w *writeSet) deletedBy(stamp uint64) *idset.Set {
	w.deletedMu.RLock()
	defer w.deletedMu.RUnlock()
	later := w.deletionsAfter(stamp)
	if len(later) == len(w.deletions) {
		return nil
	}
	ids := w.deleted.Clone()
	for _, d := range later {
		ids.Remove(d.ids)
	}
	return ids
}

func (w *writeSet) deletedCount() int {
	w.deletedMu.RLock()
	defer w.deletedMu.RUnlock()
	return w.deleted.Len()
}

// hasDeleted reports whether a committed row was deleted up to a stamp.
func (w *writeSet) hasDeleted(id int64, stamp uint64) bool {
	w.deletedMu.RLock()
	defer w.deletedMu.RUnlock()
	return w.deleted.Has(id) &&
		!slices.ContainsFunc(w.deletionsAfter(stamp), func(d deletion) bool { return d.ids.Has(id) })
}

func (w *writeSet) deletesAny() bool {
	w.deletedMu.RLock()
	defer w.deletedMu.RUnlock()
	return len(w.deletions) > 0
}

// dropDeleted removes the hits on a committed part's rows that were deleted up to a stamp.
func (w *writeSet) dropDeleted(r *reader, hits []hit, stamp uint64) ([]hit, error) {
	if !w.deletesAny() {
		return hits, nil
	}
	kept, rest := hits[:0], hits
	err := r.eachOf(rowIDKey.Reads, positionsOf(hits), func(b *vector.Batch) error {
		for i, id := range b.Columns[0].Words {
			if !w.hasDeleted(id, stamp) {
				kept = append(kept, rest[i])
			}
		}
		rest = rest[b.Rows:]
		return nil
	})
	return kept, err
}

func (w *writeSet) undoAfter(stamp uint64) {
	_ = w.wait() // Commit tries again with any part that still matters.
	for _, p := range w.parts() {
		p.undoAfter(stamp)
	}
	w.deletedMu.Lock()
	defer w.deletedMu.Unlock()
	undone := w.deletionsAfter(stamp)
	for _, d := range undone {
		w.deleted.Remove(d.ids)
	}
	w.deletions = w.deletions[:len(w.deletions)-len(undone)]
}
