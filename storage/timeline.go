package storage

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
)

// instantShift makes a commit's number its instant too. A commit to a keyed
// table skips ahead to the clock, or to the next millisecond if the clock is
// behind, so instants rise strictly and rows need no second stamp.
const instantShift = 10

func instantOf(commit uint64) keyed.Instant { return keyed.Instant(commit >> instantShift) }

func commitOf(instant keyed.Instant) uint64 { return uint64(instant) << instantShift }

func (s *Store) nextCommit(last uint64, c *change) uint64 {
	if !slices.ContainsFunc(c.tables, func(tc *tableChange) bool { return tc.counts != nil }) {
		return last + 1
	}
	return commitOf(max(keyed.Instant(s.now().UnixMilli()), instantOf(last)+1))
}

// RowCounts is what a commit did to a table.
type RowCounts struct{ Inserted, Updated, Deleted int64 }

// TimelineEntry is a commit to a keyed table.
type TimelineEntry struct {
	Instant keyed.Instant
	// clock is the time of the commit in microseconds, which Instant may be ahead of.
	clock int64
	RowCounts
}

// timeline is the commits to a keyed table whose history is kept.
type timeline struct {
	mu      sync.Mutex
	entries []TimelineEntry
	// floor is the newest commit that has been cleaned away, or zero. Rows that were
	// deleted up to it may be gone.
	floor uint64
}

func timelineKey(storage catalog.OID, commit uint64) []byte {
	return be.AppendUint64(oidKey(timelinePrefix, storage), commit)
}

func (t *timeline) read() (entries []TimelineEntry, floor uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries, t.floor
}

// upTo counts the entries up to a commit.
func upTo(entries []TimelineEntry, commit uint64) int {
	n, _ := slices.BinarySearchFunc(entries, instantOf(commit)+1, func(e TimelineEntry, i keyed.Instant) int { return cmp.Compare(e.Instant, i) })
	return n
}

// restore takes a record of the log: an entry, or an empty one that marks the floor.
func (t *timeline) restore(commit uint64, value []byte) {
	var fields [4]int64
	if _, err := binary.Decode(value, be, fields[:]); err != nil {
		t.floor = commit
		return
	}
	t.entries = append(t.entries, TimelineEntry{instantOf(commit), fields[0], RowCounts{fields[1], fields[2], fields[3]}})
}

func (a *application) changeTimeline(tc *tableChange) {
	if tc.counts == nil && tc.cleaned == 0 {
		return
	}
	t := &a.s.sharedTable(tc.storage).timeline
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := tc.counts; c != nil {
		var value []byte
		for _, field := range []int64{a.s.now().UnixMicro(), c.Inserted, c.Updated, c.Deleted} {
			value = be.AppendUint64(value, uint64(field))
		}
		a.log.Put(timelineKey(tc.storage, a.next.commit), value)
		t.restore(a.next.commit, value)
	}
	if tc.cleaned > t.floor {
		a.log.RemoveRange(timelineKey(tc.storage, 0), timelineKey(tc.storage, tc.cleaned))
		a.log.Put(timelineKey(tc.storage, tc.cleaned), nil)
		t.entries, t.floor = t.entries[upTo(t.entries, tc.cleaned):], tc.cleaned
	}
}

// countRows returns a write set's net effect: a row that kept its id was updated.
func (w *writeSet) countRows(table *catalog.Table) (*RowCounts, error) {
	var written, updated int64
	for _, p := range w.made {
		r := w.store.reader(table, p, future)
		positions, err := r.findIDs(&w.deleted, future)
		if err != nil {
			return nil, err
		}
		written, updated = written+int64(p.live()), updated+int64(len(positions))
	}
	return &RowCounts{written - updated, updated, int64(w.deletedCount()) - updated}, nil
}

// historyFloor returns the commit up to which a table's deleted rows need not be kept.
func (s *Store) historyFloor(table *catalog.Table) uint64 {
	if table.Keyed == nil {
		return future
	}
	_, floor := s.sharedTable(table.Storage).timeline.read()
	return floor
}

// clean takes the commits off a keyed table's timeline that it need no longer
// keep, unless a snapshot may still take one for the newest. Rewrites then drop their rows.
func (s *Store) clean(table *catalog.Table) error {
	k := table.Keyed
	if k == nil {
		return nil
	}
	entries, _ := s.sharedTable(table.Storage).timeline.read()
	expired, since := 0, s.now().Add(-k.RetainFor)
	for limit := min(len(entries)-k.RetainCommits, upTo(entries, s.horizon())-1); expired < limit && time.UnixMicro(entries[expired].clock).Before(since); {
		expired++
	}
	if expired == 0 {
		return nil
	}
	err := s.commit(upkeepChange(table, &tableChange{storage: table.Storage, cleaned: commitOf(entries[expired-1].Instant)}))
	if errors.Is(err, errTableGone) {
		return nil
	}
	return err
}
