package storage

import (
	"fmt"
	"maps"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/table"
)

// change is all that one commit does, a transaction's or the background's.
type change struct {
	objects  []objectEdit
	tables   []*tableChange
	views    []openView
	position *position
	// validate, if set, has the last word, when no other commit can come between.
	validate func(applied *state) error
	// beforeSync, if set, is called between applying it and the wait for the disk.
	beforeSync func()
	// keepsRows marks a compaction or a cleaning, which changes no row that a snapshot sees.
	keepsRows bool
}

// tableChange is what a commit does to one table.
type tableChange struct {
	storage  catalog.OID
	deleted  []fragmentRows
	tailRows []table.TailRows
	added    []*table.Fragment // files, with rows that may already be deleted
	removed  []*table.Fragment
	// folded files get one record in place of their many records of old deletes.
	folded []*table.Fragment
	// counts is set if the commit goes on a keyed table's timeline.
	counts *history.RowCounts
	// cleaned, if set, is the newest commit that leaves the timeline.
	cleaned uint64
}

// fragmentRows is some rows of a fragment, in rising order.
type fragmentRows struct {
	fragment  *table.Fragment
	positions []int32
}

// applier makes a change in a batch of the log and in memory, side by side.
type applier struct {
	store     *Store
	keepsRows bool
	log       logBatch
	next      *state
	// ownsManifests says that next has its own copy of the map. Most commits need none.
	ownsManifests bool

	// These are for the background, once the commit is published.
	obsolete           []*table.File
	droppedGenerations []uint64
	filledMemtable     bool
}

// apply gives a change its number and its place in the log, without waiting for the disk.
func (s *Store) apply(c *change) (*applier, error) {
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	last := s.applied.Load()
	if c.validate != nil {
		if err := c.validate(last); err != nil {
			return nil, err
		}
	}
	edited, err := applyEdits(last.catalog, c.objects)
	if err != nil {
		return nil, err
	}
	a := &applier{
		store:     s,
		keepsRows: c.keepsRows,
		log:       logBatch{s.db.Begin()},
		next:      &state{commit: s.nextCommit(last.commit, c), catalog: edited, manifests: last.manifests, positions: last.positions, record: new(commitRecord)},
	}
	if err := a.logObjects(c.objects); err != nil {
		return nil, err
	}

	// Shared fragments change from here on, so there is no way back.
	defer func() {
		if r := recover(); r != nil {
			s.fatal(fmt.Errorf("panic in a commit: %v", r))
		}
	}()
	for _, tc := range c.tables {
		a.changeTable(tc)
	}
	for _, v := range c.views {
		a.commitViewState(v)
	}
	if c.position != nil {
		a.setPosition(*c.position)
	}
	a.dropStorage(c.objects)
	a.log.Put([]byte{countersPrefix}, s.encodeCounters(a.next.commit))
	if err := s.db.WriteCommit(a.log.Batch); err != nil {
		s.fatal(err)
	}
	last.record.next = a.next.record
	s.applied.Store(a.next)
	return a, nil
}

// logObjects records the last version of each edited object.
func (a *applier) logObjects(edits []objectEdit) error {
	for _, edit := range edits {
		switch a.next.catalog.Object(edit.oid) {
		case nil:
			a.log.Remove(oidKey(objectPrefix, edit.oid))
		case edit.after:
			encoded, err := catalog.Encode(edit.after)
			if err != nil {
				return err
			}
			a.log.Put(oidKey(objectPrefix, edit.oid), encoded)
		}
	}
	return nil
}

// dropStorage frees the rows and positions that the edited objects no longer name.
func (a *applier) dropStorage(edits []objectEdit) {
	for _, edit := range edits {
		switch old := edit.before.(type) {
		case *catalog.Table:
			if !hasStorage(a.next.catalog, old) {
				a.dropTable(old)
			}
			if edit.after == nil {
				a.store.warnIf("could not remove an error log", a.store.ErrorLogs().Remove(old.OID))
			}
		case *catalog.Subscription:
			if edit.after == nil {
				a.setPosition(position{subscription: old.OID})
			}
		case *catalog.Sequence:
			now := catalog.Get[*catalog.Sequence](a.next.catalog, old.OID)
			if now == nil || now.Storage != old.Storage {
				a.store.sequences.Drop(a.log.Batch, old.Storage)
			}
		}
	}
}

func (a *applier) dropTable(def *catalog.Table) {
	if manifest := a.next.manifests[def.Storage]; manifest != nil {
		a.log.dropTable(def.Storage)
		a.noteObsolete(manifest.AllFiles())
		a.setManifest(def.Storage, nil)
	}
	a.dropViewState(def)
	a.store.tables.Delete(def.Storage)
}

func (a *applier) noteObsolete(fragments []*table.Fragment) {
	for _, f := range fragments {
		if file := f.File(); file != nil {
			a.obsolete = append(a.obsolete, file)
		}
	}
}

// setManifest replaces a table's manifest in the next state, or removes it if m is nil.
func (a *applier) setManifest(storage catalog.OID, m *table.Manifest) {
	if !a.ownsManifests {
		a.next.manifests = maps.Clone(a.next.manifests)
		a.ownsManifests = true
	}
	if m == nil {
		delete(a.next.manifests, storage)
	} else {
		lazymap.Set(&a.next.manifests, storage, m)
	}
}

func (a *applier) changeTable(tc *tableChange) {
	if !a.keepsRows {
		a.store.sharedTable(tc.storage).lastChange.Store(a.next.commit)
	}
	for _, rows := range tc.deleted {
		a.deleteRows(tc.storage, rows)
	}
	for _, f := range tc.folded {
		a.log.dropDeletes(tc.storage, f.ID)
		a.logAllDeletes(tc.storage, f)
	}
	if len(tc.added) > 0 || len(tc.removed) > 0 {
		a.replaceFragments(tc.storage, tc.removed, tc.added)
	}
	a.changeTimeline(tc)
	for _, rows := range tc.tailRows {
		a.appendToTail(tc.storage, rows)
	}
}

func (a *applier) deleteRows(storage catalog.OID, rows fragmentRows) {
	f := rows.fragment
	f.Delete(rows.positions, a.next.commit)
	f.DeleteRecords.Add(1)
	a.log.addDeletes(storage, f.ID, a.next.commit, rows.positions)
	a.noteChanged(changedRows{storage: storage, fragment: f, positions: rows.positions})
}

func (a *applier) logAllDeletes(storage catalog.OID, f *table.Fragment) {
	deletes := f.AllDeletes()
	for _, d := range deletes {
		a.log.addDeletes(storage, f.ID, d.Seq, d.Positions)
	}
	f.DeleteRecords.Store(int64(len(deletes)))
}

func (a *applier) replaceFragments(storage catalog.OID, removed, added []*table.Fragment) {
	for _, f := range removed {
		a.log.dropFragment(storage, f.ID)
	}
	a.noteObsolete(removed)
	for _, f := range added {
		f.SetCommit(a.next.commit)
		a.log.addFile(storage, f, a.next.commit)
		if a.store.archiver != nil {
			a.store.archiver.spool.addFile(storedFile{datadir.FileName(storage, f.ID), f.File().Meta})
		}
		a.logAllDeletes(storage, f)
		a.noteChanged(changedRows{storage: storage, fragment: f, to: f.Rows()})
	}
	a.setManifest(storage, a.next.manifests.of(storage).Replace(removed, added))
}

func (a *applier) appendToTail(storage catalog.OID, rows table.TailRows) {
	manifest := a.next.manifests.of(storage)
	f := manifest.OpenMemtable(rows.Columns, &a.store.limits)
	if f == nil {
		a.filledMemtable = a.filledMemtable || len(manifest.Tail) > 0
		f = table.NewTailFragment(a.store.space.NewID(), rows.Columns)
		a.setManifest(storage, manifest.ExtendTail(f))
	}
	from := f.Rows()
	a.log.addRows(storage, f.ID, from, a.next.commit, rows)
	f.Append(rows.Batch, nil, a.next.commit)
	a.noteChanged(changedRows{storage: storage, fragment: f, from: from, to: from + rows.Batch.Rows})
}

// noteChanged keeps inserted or deleted rows for serializable transactions to validate against.
func (a *applier) noteChanged(rows changedRows) {
	if !a.keepsRows {
		a.next.record.changed = append(a.next.record.changed, rows)
	}
}
