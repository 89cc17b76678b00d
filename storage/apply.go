package storage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// change is all that one commit does, a transaction's or upkeep's.
type change struct {
	objects []objectEdit
	tables  []*tableChange
	views   []openView
	// validate has the last word, when no other commit can come between.
	validate func(applied *state) error
	// logged is called before the wait for the disk.
	logged func()
	// moves marks upkeep, which changes no row.
	moves bool
}

// tableChange is a commit's part in one table.
type tableChange struct {
	storage catalog.OID
	deleted []partRows
	rows    []tailRows
	added   []*part // files, with rows that may already be deleted
	removed []*part
	// folded parts get one record in place of their many deletion records.
	folded []*part
	// counts is set if the commit goes on a keyed table's timeline.
	counts *RowCounts
	// cleaned, if set, is the newest commit that leaves the timeline.
	cleaned uint64
}

// partRows is some rows of a part, in rising order.
type partRows struct {
	part      *part
	positions []int32
}

// tailRows is rows on their way to the tail.
type tailRows struct {
	columns []datafile.Column
	batch   *vector.Batch
}

// commit makes a change durable, and then visible. Commits wait for the disk
// outside the mutex, so that many share one sync.
func (s *Store) commit(c *change) error {
	sequenceWrites := s.sequences.Written()
	a, err := s.apply(c)
	if err != nil {
		return err
	}
	if c.logged != nil {
		c.logged()
	}
	if err := a.log.SyncWait(); err != nil {
		s.fatal(err)
	}
	s.warnIf("could not free a batch", a.log.Close())
	s.sequences.NoteSynced(sequenceWrites)
	// The log is synced in order, so whoever gets here first publishes earlier commits too.
	for old := s.published.Load(); old.commit < a.next.commit && !s.published.CompareAndSwap(old, a.next); {
		old = s.published.Load()
	}
	s.afterCommit(a)
	return nil
}

// application is a change being applied to the log and to memory.
type application struct {
	s          *Store
	log        logBatch
	next       *state
	ownLayouts bool
	moves      bool
	obsolete   []*file
	// dropped has generations of view state.
	dropped    []uint64
	tailIsFull bool
}

func (s *Store) apply(c *change) (_ *application, err error) {
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	last := s.applied.Load()
	a := &application{s: s, moves: c.moves}
	a.next = &state{commit: s.nextCommit(last.commit, c), layouts: last.layouts, record: new(commitRecord)}
	if c.validate != nil {
		if err := c.validate(last); err != nil {
			return nil, err
		}
	}
	if a.next.catalog, err = applyEdits(last.catalog, c.objects); err != nil {
		return nil, err
	}
	a.log = logBatch{s.db.Begin()}
	if err := a.logObjects(c.objects); err != nil {
		return nil, err
	}

	// Shared parts change from here on, so there is no way back.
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
	a.dropStorage(c.objects)
	a.log.Put([]byte{countersPrefix}, s.encodeCounters(a.next.commit))
	if err := s.db.ApplyNoSyncWait(a.log.Batch.Batch, pebble.Sync); err != nil {
		s.fatal(err)
	}
	last.record.next = a.next.record
	s.applied.Store(a.next)
	return a, nil
}

func (a *application) logObjects(edits []objectEdit) error {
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
func (a *application) dropStorage(edits []objectEdit) {
	for _, edit := range edits {
		switch old := edit.before.(type) {
		case *catalog.Table:
			if hasStorage(a.next.catalog, old) {
				continue
			}
			if l := a.next.layouts[old.Storage]; l != nil {
				a.log.dropTable(old.Storage)
				a.retire(slices.Concat(l.files, l.history))
				a.setLayout(old.Storage, nil)
			}
			a.dropViewState(old)
			a.s.tables.Delete(old.Storage)
		case *catalog.Sequence:
			if now := catalog.Get[*catalog.Sequence](a.next.catalog, old.OID); now == nil || now.Storage != old.Storage {
				a.s.sequences.Drop(a.log.Batch, old.Storage)
			}
		}
	}
}

func (a *application) retire(parts []*part) {
	for _, p := range parts {
		if f := p.file.Load(); f != nil {
			a.obsolete = append(a.obsolete, f)
		}
	}
}

func (a *application) setLayout(storage catalog.OID, l *layout) {
	if !a.ownLayouts {
		a.next.layouts, a.ownLayouts = maps.Clone(a.next.layouts), true
	}
	if l == nil {
		delete(a.next.layouts, storage)
	} else {
		remember(&a.next.layouts, storage, l)
	}
}

func (a *application) changeTable(tc *tableChange) {
	commit := a.next.commit
	if !a.moves {
		a.s.sharedTable(tc.storage).lastChange.Store(commit)
	}
	for _, d := range tc.deleted {
		d.part.delete(d.positions, commit)
		d.part.deletionRecords++
		a.log.addDeletions(tc.storage, d.part.id, commit, d.positions)
		a.record(changedRows{storage: tc.storage, part: d.part, positions: d.positions})
	}
	for _, p := range tc.folded {
		a.log.dropDeletions(tc.storage, p.id)
		a.logAllDeletions(tc.storage, p)
	}
	for _, p := range tc.removed {
		a.log.dropPart(tc.storage, p.id)
	}
	a.retire(tc.removed)
	for _, p := range tc.added {
		p.births[0].stamp = commit
		a.log.addFile(tc.storage, p, commit)
		a.logAllDeletions(tc.storage, p)
		a.record(changedRows{storage: tc.storage, part: p, to: p.size()})
	}
	if len(tc.added) > 0 || len(tc.removed) > 0 {
		old := a.next.layout(tc.storage)
		removed := setOf(tc.removed)
		without := func(parts []*part) []*part {
			return slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return removed[p] })
		}
		l := &layout{files: without(old.files), tail: without(old.tail), history: without(old.history)}
		for _, p := range tc.added {
			l.add(p)
		}
		a.setLayout(tc.storage, l)
	}
	a.changeTimeline(tc)
	for _, rows := range tc.rows {
		a.appendToTail(tc.storage, rows)
	}
}

func setOf(parts []*part) (set map[*part]bool) {
	for _, p := range parts {
		remember(&set, p, true)
	}
	return set
}

// logAllDeletions writes one record for the deletions whose commits are forgotten, and one for each other.
func (a *application) logAllDeletions(storage catalog.OID, p *part) {
	old, recent := p.allDeaths()
	if len(old) > 0 {
		recent = append(recent, death{old, forgotten})
	}
	for _, d := range recent {
		a.log.addDeletions(storage, p.id, d.stamp, d.positions)
	}
	p.deletionRecords = len(recent)
}

func (a *application) appendToTail(storage catalog.OID, rows tailRows) {
	l, limits := a.next.layout(storage), &a.s.limits
	var p *part
	if len(l.tail) > 0 {
		p = l.tail[len(l.tail)-1]
	}
	sameID := func(a, b datafile.Column) bool { return a.ID == b.ID }
	if p == nil || p.sealed || p.size() >= limits.bulkRows || p.bytes() >= limits.tailBytes/16 ||
		!slices.EqualFunc(p.mem.Load().columns, rows.columns, sameID) {
		a.tailIsFull = a.tailIsFull || p != nil
		p = newTailPart(uint64(a.s.lastPart.Add(1)), rows.columns)
		a.setLayout(storage, &layout{files: l.files, history: l.history, tail: append(slices.Clip(l.tail), p)})
	}
	from := p.size()
	a.log.addRows(storage, p.id, from, a.next.commit, rows)
	p.append(rows.batch, nil, a.next.commit)
	a.record(changedRows{storage: storage, part: p, from: from, to: from + rows.batch.Rows})
}

func (a *application) record(rows changedRows) {
	if !a.moves {
		a.next.record.changed = append(a.next.record.changed, rows)
	}
}
