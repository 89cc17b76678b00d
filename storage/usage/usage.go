// Package usage counts what is done to each table, index and database since the server started.
//
// Work counts when it is done, whether or not its transaction commits. What a dropped
// table had counted passes to its database, so that a database's totals never fall.
//
// This package is part of the engine's inside and has no stable API.
package usage

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Counter is a thing that is counted.
type Counter uint8

// The counters of tables, then of indexes, and then of databases alone.
const (
	Scans Counter = iota
	ScannedRows
	Inserted
	Updated
	Deleted
	// Chunks counts the times that a file's column was asked of the cache, and ChunkMisses those that it was read from disk.
	Chunks
	ChunkMisses
	Vacuums
	Analyzes
	Compactions

	IndexScans
	FetchedRows

	Commits
	Rollbacks
	Deadlocks
	TempFiles
	TempBytes
	Sessions
	Statements
	ActiveNanos

	counters
)

// Counts has the value of each Counter.
type Counts [counters]int64

// Add adds other counts.
func (c *Counts) Add(other Counts) {
	for i, count := range other {
		c[i] += count
	}
}

// Tally is the counters of one object. Any goroutine may use it.
type Tally struct {
	database catalog.OID
	counts   [counters]atomic.Int64
	// These are Unix times in nanoseconds, or zero.
	lastScan, lastCompaction, lastReset atomic.Int64
}

// Add adds to a counter.
func (t *Tally) Add(c Counter, amount int64) { t.counts[c].Add(amount) }

// AddScans adds to Scans or IndexScans, and notes the time.
func (t *Tally) AddScans(c Counter, scans int64) {
	t.Add(c, scans)
	t.lastScan.Store(time.Now().UnixNano())
}

// AddCompaction counts one that the server began by itself.
func (t *Tally) AddCompaction() {
	t.Add(Compactions, 1)
	t.lastCompaction.Store(time.Now().UnixNano())
}

// Reading is a Tally at one moment. A time is zero if that has not happened.
type Reading struct {
	Counts                              Counts
	LastScan, LastCompaction, LastReset time.Time
}

func (t *Tally) read() Reading {
	at := func(nanos *atomic.Int64) time.Time {
		if n := nanos.Load(); n != 0 {
			return time.Unix(0, n)
		}
		return time.Time{}
	}
	r := Reading{LastScan: at(&t.lastScan), LastCompaction: at(&t.lastCompaction), LastReset: at(&t.lastReset)}
	for i := range r.Counts {
		r.Counts[i] = t.counts[i].Load()
	}
	return r
}

// Registry has the tallies of a store. The zero Registry is ready, and any goroutine may use it.
type Registry struct {
	tallies sync.Map // of *Tally, by catalog.OID
	// moving is held while counts pass from one tally to another, or are added up.
	moving sync.Mutex
}

// Of returns the tally of a table, an index or a database.
func (r *Registry) Of(h *catalog.Header) *Tally { return r.tally(h.OID, cmp.Or(h.Database, h.OID)) }

func (r *Registry) tally(oid, database catalog.OID) *Tally {
	found, ok := r.tallies.Load(oid)
	if !ok {
		found, _ = r.tallies.LoadOrStore(oid, &Tally{database: database})
	}
	return found.(*Tally)
}

// Read returns the counts of a table or an index.
func (r *Registry) Read(oid catalog.OID) Reading {
	if found, ok := r.tallies.Load(oid); ok {
		return found.(*Tally).read()
	}
	return Reading{}
}

// ReadDatabases returns each database's counts, with those of all that is in it.
func (r *Registry) ReadDatabases() map[catalog.OID]Reading {
	r.moving.Lock()
	defer r.moving.Unlock()
	totals := map[catalog.OID]Reading{}
	for oid, found := range r.tallies.Range {
		t := found.(*Tally)
		own, total := t.read(), totals[t.database]
		total.Counts.Add(own.Counts)
		if oid == t.database {
			total.LastReset = own.LastReset
		}
		totals[t.database] = total
	}
	return totals
}

// Reset sets the counters of a database, and of all that is in it, to zero.
func (r *Registry) Reset(database catalog.OID) {
	r.moving.Lock()
	defer r.moving.Unlock()
	for _, found := range r.tallies.Range {
		if t := found.(*Tally); t.database == database {
			t.take()
		}
	}
	r.tally(database, database).lastReset.Store(time.Now().UnixNano())
}

// ResetRelation sets the counters of a table or an index to zero, and leaves its database's totals as they are.
func (r *Registry) ResetRelation(h *catalog.Header) {
	r.moving.Lock()
	defer r.moving.Unlock()
	r.passToDatabase(r.Of(h))
}

// Forget drops the tallies of the objects that are gone.
func (r *Registry) Forget(isGone func(catalog.OID) bool) {
	r.moving.Lock()
	defer r.moving.Unlock()
	for oid, found := range r.tallies.Range {
		if !isGone(oid.(catalog.OID)) {
			continue
		}
		r.tallies.Delete(oid)
		if t := found.(*Tally); t.database != oid {
			r.passToDatabase(t)
		}
	}
}

func (r *Registry) passToDatabase(t *Tally) {
	database := r.tally(t.database, t.database)
	for c, count := range t.take() {
		database.Add(Counter(c), count)
	}
}

// take returns the counts, and leaves none.
func (t *Tally) take() (taken Counts) {
	for i := range taken {
		taken[i] = t.counts[i].Swap(0)
	}
	t.lastScan.Store(0)
	t.lastCompaction.Store(0)
	return taken
}
