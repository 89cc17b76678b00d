package storage

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// WriteMark separates the writes so far from those of the statements that start later.
type WriteMark struct{ seq uint64 }

// Mark returns the mark of the present moment.
func (t *Txn) Mark() WriteMark { return WriteMark{t.seq.Load()} }

// Mark returns the mark of the moment after the snapshot was taken.
func (s *Snapshot) Mark() WriteMark { return WriteMark{s.ownSeq + 1} }

// ChangedSince reports whether the transaction itself has updated or deleted, after a mark, any of some rows that were there then.
func (t *Txn) ChangedSince(mark WriteMark, def *catalog.Table, ids []int64) (bool, error) {
	w := t.writeSet(def.Storage)
	if w == nil || len(ids) == 0 || mark == t.Mark() {
		return false, nil
	}
	probe := index.IDProbe(ids)
	wasOwn := make([]bool, len(ids))
	for _, f := range w.inserted.Fragments() {
		r := t.store.space.Reader(def, f, mark.seq)
		then, err := index.Find(&r, probe, mark.seq)
		if err != nil {
			return false, err
		}
		for _, hit := range then {
			wasOwn[hit.Key] = true
		}
		stillLive := f.DropDeleted(then, table.Future)
		if len(stillLive) < len(then) {
			return true, nil
		}
	}
	for i, id := range ids {
		if !wasOwn[i] && w.deleted.has(id, table.Future) {
			return true, nil
		}
	}
	return false, nil
}
