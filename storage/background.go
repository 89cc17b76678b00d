package storage

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/compact"
	"github.com/gpgo/gpgo/storage/table"
)

const (
	backgroundInterval = time.Second
	// gracePeriod is how long after start-up orphaned files are kept, and files
	// stay as they are although the number of segments has changed.
	gracePeriod = time.Minute
)

// background is the state of the goroutine that flushes tails, compacts files
// and removes those that nobody reads.
type background struct {
	opened time.Time
	wake   chan struct{}
	stop   context.CancelFunc
	done   sync.WaitGroup

	// removing is held while obsolete files are removed, which no commit waits for.
	removing sync.Mutex

	mu       sync.Mutex
	obsolete []obsoleteFile
	// marked is the commit that the directory's COMMITTED file names.
	marked uint64
}

// obsoleteFile is a file that only the snapshots before a commit read.
type obsoleteFile struct {
	file   *table.File
	commit uint64
}

func (s *Store) startBackground() {
	ctx, stop := context.WithCancel(context.Background())
	b := &s.background
	b.stop = stop
	b.wake = make(chan struct{}, 1)
	if !s.noBackground {
		b.done.Go(func() { s.runBackground(ctx) })
	}
}

func (s *Store) runBackground(ctx context.Context) {
	ticker := time.NewTicker(backgroundInterval)
	defer ticker.Stop()
	wake := s.background.wake
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-ticker.C:
		}
		wake = s.background.wake
		if err := s.backgroundRound(ctx); err != nil && ctx.Err() == nil {
			s.warnIf("a flush, compaction or clean-up failed", err)
			wake = nil // the next attempt waits for the ticker
		}
	}
}

func (s *Store) stopBackground() {
	s.background.stop()
	s.background.done.Wait()
}

func (s *Store) wakeBackground() { signal(s.background.wake) }

// afterCommit hands the background what a published commit has left to do.
func (s *Store) afterCommit(a *applier) {
	hasGarbage := len(a.obsolete) > 0 || len(a.droppedGenerations) > 0
	if hasGarbage {
		s.background.mu.Lock()
		for _, file := range a.obsolete {
			s.background.obsolete = append(s.background.obsolete, obsoleteFile{file: file, commit: a.next.commit})
		}
		s.background.mu.Unlock()
		s.viewStates.NoteDropped(a.droppedGenerations...)
	}
	if hasGarbage || a.filledMemtable {
		s.wakeBackground()
	}
}

// backgroundRound does all that is due. One job's failure does not stop the others.
func (s *Store) backgroundRound(ctx context.Context) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Internal("panic in the background: %v", r)
		}
	}()
	s.markCommitted()
	s.removeObsolete()
	err = s.dir.KeepReserve()
	if s.db.CheckFlushes() == nil { // or it might wait for one
		err = errors.Join(err, s.viewStates.FreeDropped(ctx))
	}
	s.db.ResumeCompactions()
	effort := compact.Routine
	if time.Since(s.background.opened) > gracePeriod {
		effort = compact.Reorganize
		err = errors.Join(err, s.dir.RemoveOrphans())
	}
	err = errors.Join(err, s.compactTables(ctx, effort))
	s.removeObsolete()
	return err
}

func (s *Store) compactTables(ctx context.Context, usual compact.Effort) (err error) {
	current := s.published.Load()
	horizon := s.horizon()
	mustFlush := s.largestTailIfOverLimit(current)
	for _, def := range catalog.StoredTables(current.catalog) {
		err = errors.Join(err, s.clean(def))
		target := s.compactionTarget(current, def)
		for _, f := range slices.Concat(target.Manifest.Files, target.Manifest.Tail) {
			f.ForgetDeletes(min(horizon, target.HistoryFloor))
		}
		effort := usual
		if target.Manifest == mustFlush {
			effort = compact.Flush
		}
		// A first look spares the writers of a table with nothing due the wait for a compaction's start.
		// A table that is being vacuumed waits for a later round, and holds up no other.
		isBusy := len(s.sharedTable(def.Storage).compacting) > 0
		if !isBusy && !compact.Pick(target, effort).Empty() {
			err = errors.Join(err, s.compact(ctx, def.OID, effort))
			if effort == compact.Flush {
				s.wakeBackground() // one flush may not be enough
			}
		}
	}
	return err
}

// largestTailIfOverLimit returns the manifest with the largest tail, if all tails together take too much memory.
func (s *Store) largestTailIfOverLimit(current *state) (largest *table.Manifest) {
	var total, most int64
	for _, manifest := range current.manifests {
		bytes := manifest.TailBytes()
		total += bytes
		if bytes > most {
			largest = manifest
			most = bytes
		}
	}
	if total <= s.limits.TailBytes {
		return nil
	}
	return largest
}

// removeObsolete removes the files that no snapshot reads any more, and that the archive does not wait for.
func (s *Store) removeObsolete() {
	horizon := s.horizon()
	if s.archiver != nil {
		horizon = min(horizon, s.archiver.spool.needsFrom.Load())
	}
	b := &s.background
	b.removing.Lock()
	defer b.removing.Unlock()
	var unread []obsoleteFile
	b.mu.Lock()
	unread, b.obsolete = sliceutil.Partition(b.obsolete, func(f obsoleteFile) bool { return f.commit <= horizon })
	b.mu.Unlock()
	for _, f := range unread {
		s.space.RemoveFile(f.file)
	}
}

// markCommitted notes the newest commit outside the log, so that start-up can tell
// a log that has been cut short. If that fails, the next round tries again.
func (s *Store) markCommitted() {
	b := &s.background
	b.mu.Lock()
	defer b.mu.Unlock()
	commit := s.published.Load().commit
	if commit <= b.marked {
		return
	}
	if err := s.dir.MoveMark(b.marked, commit); err == nil {
		b.marked = commit
	}
}
