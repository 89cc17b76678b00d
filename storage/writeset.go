package storage

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/table"
)

// writeSet is what a transaction has written to one table.
type writeSet struct {
	table  catalog.OID
	shared *sharedTable
	// owner is the transaction's, for others to wait for.
	owner *lock.Owner
	// inserted has its own fragments, with any deletes of their rows.
	inserted table.Writer
	// deleted has its deletes of committed rows.
	deleted   deletedIDs
	committed bool
	// indexedBy is the catalog whose keys its files are indexed by.
	indexedBy *catalog.Catalog
}

// writeSet returns nil if the transaction has not written to the table.
func (t *Txn) writeSet(storage catalog.OID) *writeSet {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.writes[storage]
}

func (t *Txn) beginWriting(ctx context.Context, def *catalog.Table) (*writeSet, error) {
	if err := t.LockTable(ctx, def.OID, RowExclusive, Wait); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	current := t.edits.over(t.store.Catalog())
	if !hasStorage(current, def) {
		return nil, concurrentDDL(`Table "%s" was dropped, truncated or rewritten.`, def.Name)
	}
	if w := t.writes[def.Storage]; w != nil {
		w.indexBy(current, def)
		return w, nil
	}
	w := &writeSet{
		table:    def.OID,
		shared:   t.store.sharedTable(def.Storage),
		owner:    t.locks,
		inserted: table.Writer{Space: t.store.space, Buffer: &t.buffer, Storage: def.Storage, Uncommitted: true},
	}
	w.indexBy(current, def)
	lazymap.Set(&t.writes, def.Storage, w)

	w.shared.writersMu.Lock()
	defer w.shared.writersMu.Unlock()
	w.shared.writers = append(w.shared.writers, w)
	return w, nil
}

func (w *writeSet) indexBy(current *catalog.Catalog, def *catalog.Table) {
	if w.indexedBy != current {
		w.indexedBy = current
		w.inserted.SetIndexer(indexWriter(w.inserted.Space, current, current.Table(def.OID)))
	}
}

// reader reads all the rows of one of the write set's fragments.
func (w *writeSet) reader(def *catalog.Table, f *table.Fragment) table.Reader {
	return w.inserted.Space.Reader(def, f, table.Future)
}

func (w *writeSet) undoAfter(seq uint64) {
	_ = w.inserted.Wait() // Commit tries again with any fragment that still matters.
	for _, f := range w.inserted.Fragments() {
		f.UndoAfter(seq)
	}
	w.deleted.undoAfter(seq)
}

func (w *writeSet) close() {
	w.shared.writersMu.Lock()
	w.shared.writers = slices.DeleteFunc(w.shared.writers, func(other *writeSet) bool { return other == w })
	w.shared.writersMu.Unlock()
	w.inserted.Close(w.committed)
}

// Insert adds rows that have a vector for each of the table's columns. They get
// new ids if ids is nil; an update passes those that it has just deleted.
func (t *Txn) Insert(ctx context.Context, def *catalog.Table, rows *vector.Batch, ids []int64) ([]int64, error) {
	if rows.Rows == 0 {
		return nil, nil
	}
	w, err := t.beginWriting(ctx, def)
	if err != nil {
		return nil, err
	}
	if ids == nil {
		ids = t.store.newRowIDs(rows.Rows)
	}
	return ids, w.inserted.Insert(def, rows, ids, t.seq.Load())
}

func (s *Store) newRowIDs(n int) []int64 {
	last := s.lastRowID.Add(int64(n))
	first := last - int64(n) + 1
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = first + int64(i)
	}
	return ids
}

// Delete removes the newest version of rows that the transaction has locked.
func (t *Txn) Delete(ctx context.Context, def *catalog.Table, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	w, err := t.beginWriting(ctx, def)
	if err != nil {
		return err
	}
	seq := t.seq.Load()
	probe := index.IDProbe(ids)
	isOwn := make([]bool, len(ids))
	for _, f := range w.inserted.Fragments() {
		r := w.reader(def, f)
		hits, err := index.Find(&r, probe, table.Future)
		if err != nil {
			return err
		}
		for _, hit := range hits {
			isOwn[hit.Key] = true
		}
		positions := index.Positions(hits)
		slices.Sort(positions)
		f.Delete(positions, seq)
	}
	w.deleted.add(ids, isOwn, seq)
	return nil
}

// DeleteAll removes every row of a table that the transaction has locked against
// other writers. Unlike fresh storage, it leaves a keyed table its history.
func (t *Txn) DeleteAll(ctx context.Context, def *catalog.Table) error {
	latest := t.Latest()
	defer latest.Close()
	return latest.Scan(def, table.RowIDColumn, func(b *vector.Batch) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return t.Delete(ctx, def, b.Columns[0].Words)
	})
}

// FinishWrites ends a statement's writes to a table, with the error of any file
// that it could not write.
func (t *Txn) FinishWrites(def *catalog.Table) error {
	if w := t.writeSet(def.Storage); w != nil {
		return w.inserted.Wait()
	}
	return nil
}
