package storage

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// History returns a keyed table's past.
func (s *Snapshot) History(def *catalog.Table) *history.History {
	s.noteRead(def, nil)
	store := s.txn.store
	return history.New(history.Source{
		Space:    store.space,
		Table:    def,
		Manifest: s.manifests.of(def.Storage),
		Timeline: &store.sharedTable(def.Storage).timeline,
		Commit:   s.commit,
		Began:    s.txn.began,
	})
}

// nextCommit numbers a change. One that goes on a timeline skips ahead to its instant.
func (s *Store) nextCommit(last uint64, c *change) uint64 {
	goesOnTimeline := func(tc *tableChange) bool { return tc.counts != nil }
	if slices.ContainsFunc(c.tables, goesOnTimeline) {
		return history.NextCommit(last, s.now())
	}
	return last + 1
}

// countRows returns a write set's net effect: a row that kept its id was updated.
func (w *writeSet) countRows(def *catalog.Table) (*history.RowCounts, error) {
	var written, updated int64
	for _, f := range w.inserted.Fragments() {
		r := w.reader(def, f)
		positions, err := index.FindIDs(&r, &w.deleted.all, table.Future)
		if err != nil {
			return nil, err
		}
		written += int64(f.LiveRows())
		updated += int64(len(positions))
	}
	return &history.RowCounts{
		Inserted: written - updated,
		Updated:  updated,
		Deleted:  int64(w.deleted.count()) - updated,
	}, nil
}

func (a *applier) changeTimeline(tc *tableChange) {
	if tc.counts == nil && tc.cleaned == 0 {
		return
	}
	timeline := &a.store.sharedTable(tc.storage).timeline
	if tc.counts != nil {
		entry := history.Entry{
			Instant:    table.InstantOf(a.next.commit),
			UnixMicros: a.store.now().UnixMicro(),
			RowCounts:  *tc.counts,
		}
		a.log.addTimelineEntry(tc.storage, a.next.commit, entry)
		timeline.Append(entry)
	}
	if tc.cleaned > timeline.Floor() {
		a.log.cleanTimeline(tc.storage, tc.cleaned)
		timeline.Clean(tc.cleaned)
	}
}

// historyFloor returns the commit up to which a table's deleted rows need not be kept.
func (s *Store) historyFloor(def *catalog.Table) uint64 {
	if def.Keyed == nil {
		return table.Future
	}
	return s.sharedTable(def.Storage).timeline.Floor()
}

// clean takes the expired commits off a keyed table's timeline. Compactions then drop their rows.
func (s *Store) clean(def *catalog.Table) error {
	if def.Keyed == nil {
		return nil
	}
	expired := s.sharedTable(def.Storage).timeline.Expired(def.Keyed, s.now(), s.horizon())
	if expired == 0 {
		return nil
	}
	_, err := s.commitUnlessDropped(def, &tableChange{storage: def.Storage, cleaned: expired})
	return err
}
