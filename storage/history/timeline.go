package history

import (
	"sort"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/storage/table"
)

// NextCommit returns the number of a commit to a keyed table: that of the present
// instant or, if the clock is behind, of the one after the last commit's.
func NextCommit(last uint64, now time.Time) uint64 {
	return table.CommitOf(max(keyed.Instant(now.UnixMilli()), table.InstantOf(last)+1))
}

// RowCounts is what a commit did to a table.
type RowCounts struct{ Inserted, Updated, Deleted int64 }

// Entry is a commit to a keyed table.
type Entry struct {
	Instant keyed.Instant
	// UnixMicros is the time of the commit, which Instant may be ahead of.
	UnixMicros int64
	RowCounts
}

func (e Entry) time() time.Time { return time.UnixMicro(e.UnixMicros) }

// Timeline is the commits to a keyed table whose history is kept. Any goroutine
// may use it, and the zero Timeline is empty.
type Timeline struct {
	mu      sync.Mutex
	entries []Entry
	floor   uint64
}

func (t *Timeline) read() (entries []Entry, floor uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries, t.floor
}

// Floor returns the newest commit that has been cleaned away, or zero. Rows that
// were deleted up to it may be gone.
func (t *Timeline) Floor() uint64 {
	_, floor := t.read()
	return floor
}

// Append adds the newest commit.
func (t *Timeline) Append(e Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = append(t.entries, e)
}

// Clean takes off the commits up to a new, higher floor.
func (t *Timeline) Clean(floor uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries = t.entries[countUpTo(t.entries, floor):]
	t.floor = floor
}

// Expired returns the newest commit that a table need no longer keep, or zero. It
// spares the one that a snapshot at the horizon takes for the newest.
func (t *Timeline) Expired(def *catalog.Keyed, now time.Time, horizon uint64) (commit uint64) {
	entries, _ := t.read()
	most := min(len(entries)-def.RetainCommits, countUpTo(entries, horizon)-1)
	keepSince := now.Add(-def.RetainFor)
	for _, e := range entries[:max(most, 0)] {
		if !e.time().Before(keepSince) {
			break
		}
		commit = table.CommitOf(e.Instant)
	}
	return commit
}

// countUpTo counts the entries up to a commit.
func countUpTo(entries []Entry, commit uint64) int {
	instant := table.InstantOf(commit)
	return sort.Search(len(entries), func(i int) bool { return entries[i].Instant > instant })
}
