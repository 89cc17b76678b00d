package storage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	upkeepInterval = time.Second
	// settleTime is how long after start-up orphaned files are kept, and files
	// stay as they are although the number of segments has changed.
	settleTime = time.Minute
	// maxTailParts is the length of a tail whose writers must flush it themselves.
	maxTailParts = 64
)

// upkeep is the state of the background work: flushing tails, compacting files
// and removing those that nobody reads.
type upkeep struct {
	opened time.Time
	wake   chan struct{}
	stop   context.CancelFunc
	done   sync.WaitGroup

	// rewriting has a token while rows are being moved, so no two rewrites meet.
	rewriting chan struct{}

	mu       sync.Mutex
	obsolete []obsoleteFile
	marked   uint64
}

// obsoleteFile is a file that only the snapshots before a commit read.
type obsoleteFile struct {
	*file
	commit uint64
}

func (s *Store) startUpkeep() {
	u := &s.upkeep
	u.wake, u.rewriting = make(chan struct{}, 1), make(chan struct{}, 1)
	var ctx context.Context
	ctx, u.stop = context.WithCancel(context.Background())
	if s.manualUpkeep {
		return
	}
	u.done.Go(func() {
		ticker := time.NewTicker(upkeepInterval)
		defer ticker.Stop()
		wake := u.wake
		for {
			select {
			case <-ctx.Done():
				return
			case <-wake:
			case <-ticker.C:
			}
			wake = u.wake
			if err := s.tend(ctx); err != nil && ctx.Err() == nil {
				s.warnIf("upkeep failed", err)
				wake = nil // the next attempt waits for the ticker
			}
		}
	})
}

func (s *Store) stopUpkeep() {
	s.upkeep.stop()
	s.upkeep.done.Wait()
}

func (s *Store) wakeUpkeep() {
	select {
	case s.upkeep.wake <- struct{}{}:
	default:
	}
}

func (s *Store) afterCommit(a *application) {
	leftovers := len(a.obsolete) > 0 || len(a.dropped) > 0
	if leftovers {
		s.upkeep.mu.Lock()
		for _, f := range a.obsolete {
			s.upkeep.obsolete = append(s.upkeep.obsolete, obsoleteFile{f, a.next.commit})
		}
		s.upkeep.mu.Unlock()
		s.viewStates.NoteDropped(a.dropped...)
	}
	if leftovers || a.tailIsFull {
		s.wakeUpkeep()
	}
}

// tend is one round of upkeep.
func (s *Store) tend(ctx context.Context) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Internal("panic in upkeep: %v", r)
		}
	}()
	s.markCommitted()
	s.removeObsolete()
	err = s.dir.KeepReserve()
	if s.db.CheckFlushes() == nil { // or it might wait for one
		err = errors.Join(err, s.viewStates.FreeDropped(ctx))
	}
	s.db.ResumeCompactions()
	level := routine
	if time.Since(s.upkeep.opened) > settleTime {
		level = settled
		err = errors.Join(err, s.dir.RemoveOrphans())
	}
	current, horizon := s.published.Load(), s.horizon()
	crowded := s.crowdedTail(current)
	for _, table := range catalog.StoredTables(current.catalog) {
		err = errors.Join(err, s.clean(table))
		l, needed := current.layout(table.Storage), min(horizon, s.historyFloor(table))
		for _, p := range slices.Concat(l.files, l.tail) {
			p.forgetDeaths(needed)
		}
		effort := level
		if l == crowded {
			effort = flushing
		}
		if !s.planRewrite(table, l, effort).empty() {
			err = errors.Join(err, s.rewrite(ctx, table.OID, effort))
		}
	}
	s.removeObsolete()
	return err
}

// crowdedTail returns the layout with the largest tail, if all tails together take too much memory.
func (s *Store) crowdedTail(current *state) (largest *layout) {
	var total, most int64
	for _, l := range current.layouts {
		bytes := l.tailBytes()
		if total += bytes; bytes > most {
			largest, most = l, bytes
		}
	}
	if total <= s.limits.tailBytes {
		return nil
	}
	s.wakeUpkeep()
	return largest
}

// relieveTail holds back a writer that is outrunning upkeep, by giving it the flush to do.
func (s *Store) relieveTail(ctx context.Context, table catalog.OID, tc *tableChange) {
	l := s.published.Load().layout(tc.storage)
	if len(tc.rows) > 0 && (len(l.tail) >= maxTailParts || l.tailBytes() > s.limits.tailBytes) {
		err := s.rewrite(ctx, table, routine)
		s.warnIf("could not flush a tail", err)
	}
}

// removeObsolete removes the files that no snapshot reads any more.
func (s *Store) removeObsolete() {
	horizon := s.horizon()
	s.upkeep.mu.Lock()
	defer s.upkeep.mu.Unlock()
	s.upkeep.obsolete = slices.DeleteFunc(s.upkeep.obsolete, func(f obsoleteFile) bool {
		if f.commit <= horizon {
			s.removeFile(f.file)
		}
		return f.commit <= horizon
	})
}

func (s *Store) markCommitted() {
	s.upkeep.mu.Lock()
	defer s.upkeep.mu.Unlock()
	if commit := s.published.Load().commit; commit > s.upkeep.marked && s.dir.MoveMark(s.upkeep.marked, commit) == nil {
		s.upkeep.marked = commit
	}
}

// Checkpoint moves every table's tail to Parquet files.
func (s *Store) Checkpoint(ctx context.Context) error {
	defer s.removeObsolete()
	for _, table := range catalog.StoredTables(s.Catalog()) {
		if err := s.rewrite(ctx, table.OID, flushing); err != nil {
			return err
		}
	}
	s.markCommitted()
	return nil
}

// Vacuum rewrites a table's committed rows into full files without deleted ones, beside its writers.
func (s *Store) Vacuum(ctx context.Context, table *catalog.Table) error {
	defer s.removeObsolete()
	if err := s.clean(table); err != nil {
		return err
	}
	if err := s.rewrite(ctx, table.OID, thorough); err != nil {
		return err
	}
	return s.dir.RemoveOrphans()
}

// Cluster rewrites all of a keyed table's committed rows in the order of its cluster_by, beside its writers.
func (s *Store) Cluster(ctx context.Context, table *catalog.Table) error {
	defer s.removeObsolete()
	return s.rewrite(ctx, table.OID, everything)
}
