package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
)

const (
	shippingInterval = time.Second
	// A new backup is due after so long, or so many segments or bytes, which a restore would have to replay.
	backupInterval  = 24 * time.Hour
	maxSpanSegments = 20_000
	maxSpanBytes    = 4 << 30
	// backlogMargin is the free space that commits which wait for the archive must leave.
	backlogMargin = 256 << 20
	// closeTimeout is how long Close waits for the archive.
	closeTimeout = 20 * time.Second
)

// archiver ships a backup, and then segments of the commit log, each after the data files that it names.
//
// Commits never wait for it. While the archive is out of reach they pile up on the disk. If they cannot,
// it gives them up, and begins again with a new backup; the moments in between are then in no archive.
type archiver struct {
	*Store
	spool    spool
	identity datadir.Identity
	stop     context.CancelFunc
	done     sync.WaitGroup
	// wake asks for a round at once, and pruneDue is signalled after each backup.
	wake, pruneDue chan struct{}

	// These belong to whoever runs round. A segment is shipped before a backup, which it precedes.
	segment *spooled
	backup  *logCopy
	// span is the backup that the open segment follows.
	span struct {
		id       string
		since    time.Time
		segments int
		bytes    int64
	}
	// shippedBackup is the last that was, and claimed when the lease was last renewed.
	shippedBackup string
	claimed       time.Time

	statusMu sync.Mutex
	status   ArchiveStatus
	// roundEnded is closed and replaced after each.
	roundEnded chan struct{}
}

// startArchiver copies the log before any client can commit, so that a restart leaves no moment out.
func (s *Store) startArchiver() error {
	if s.Archive == nil {
		return nil
	}
	identity, err := s.identity()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	a := &archiver{Store: s, identity: identity, stop: stop, roundEnded: make(chan struct{})}
	a.wake = make(chan struct{}, 1)
	a.pruneDue = make(chan struct{}, 1)
	a.spool.store = s
	a.spool.needsFrom.Store(math.MaxUint64)
	a.status.Location = s.Archive.Name
	a.status.behindSince = s.now()
	s.archiver = a
	s.db.Follower = &a.spool
	s.warnIf("could not begin to archive", a.beginSpan())
	if !s.noBackground {
		a.done.Go(func() { a.run(ctx) })
		a.done.Go(func() { a.runPruning(ctx) })
	}
	return nil
}

func (a *archiver) run(ctx context.Context) {
	ticker := time.NewTicker(shippingInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := a.round(ctx); ctx.Err() == nil {
			a.warnIf("could not archive", err)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-a.wake:
		}
	}
}

// stopArchiver ships what is left, if the archive takes it soon.
func (s *Store) stopArchiver() {
	a := s.archiver
	if a == nil {
		return
	}
	a.stop()
	a.done.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	err := a.round(ctx)
	if err == nil {
		err = s.Archive.Release(ctx, a.identity.Directory)
	}
	s.warnIf("could not finish archiving, which goes on at the next start", err)
	a.giveUp()
}

// round ships all that has been committed, and records the outcome.
func (a *archiver) round(ctx context.Context) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Internal("panic in the archiver: %v", r)
		}
		a.statusMu.Lock()
		defer a.statusMu.Unlock()
		a.status.Err = err
		close(a.roundEnded)
		a.roundEnded = make(chan struct{})
	}()
	err = a.catchUp(ctx)
	if err != nil && a.dir.CheckSpace(backlogMargin) != nil {
		a.giveUp()
	}
	return err
}

func (a *archiver) catchUp(ctx context.Context) error {
	if err := a.claim(ctx); err != nil {
		return err
	}
	if err := a.ship(ctx); err != nil { // what an earlier round has left
		return err
	}
	isDue := a.now().Sub(a.span.since) > backupInterval || a.span.segments >= maxSpanSegments || a.span.bytes > maxSpanBytes
	if a.span.id == "" || isDue {
		if err := a.beginSpan(); err != nil {
			return err
		}
	} else {
		a.spool.betweenWrites(a.takeSegment)
	}
	return a.ship(ctx)
}

// claim takes the archive's lease, or renews it if that is due.
func (a *archiver) claim(ctx context.Context) error {
	now := a.now()
	if now.Sub(a.claimed).Abs() < archive.LeaseRenewal {
		return nil
	}
	if a.shippedBackup == "" {
		if err := a.Archive.CheckLineage(ctx, a.identity.Lineage); err != nil {
			return err
		}
	}
	lease := archive.Lease{Directory: a.identity.Directory, Renewed: now, Backup: cmp.Or(a.shippedBackup, a.span.id)}
	err := a.Archive.Claim(ctx, lease)
	if err == nil {
		a.claimed = now
	}
	return err
}

// takeSegment makes the open segment the one to ship. It must be called between writes.
func (a *archiver) takeSegment() {
	a.segment = a.spool.take()
	if a.segment == nil {
		return
	}
	a.span.segments++
	a.span.bytes += a.segment.bytes
	a.segment.Backup = a.span.id
	a.segment.Number = a.span.segments
	a.noteBehind(a.segment.since)
}

func (a *archiver) noteBehind(since time.Time) {
	a.statusMu.Lock()
	defer a.statusMu.Unlock()
	if a.status.behindSince.IsZero() {
		a.status.behindSince = since
	}
}

// beginSpan copies the log for a new backup, which the batches from now on follow.
func (a *archiver) beginSpan() (err error) {
	a.spool.betweenWrites(func() {
		if a.backup, err = a.copyLog(a.spool.now()); err != nil {
			return
		}
		a.takeSegment()
		a.spool.following = true
		a.spool.needsFrom.Store(min(a.spool.needsFrom.Load(), a.backup.state.commit))
		a.span.id = archive.NewID(a.backup.time)
		a.span.since = a.backup.time
		a.span.segments, a.span.bytes = 0, 0
		// A restore to the backup's time must not take a later batch for part of it.
		a.spool.latest = a.backup.time.Add(time.Microsecond)
	})
	return err
}

// giveUp drops all that waits, so that the next round begins with a backup.
func (a *archiver) giveUp() {
	var open *spooled
	a.spool.betweenWrites(func() {
		open = a.spool.take()
		a.spool.following = false
	})
	a.spool.discard(open)
	a.spool.discard(a.segment)
	if a.backup != nil {
		a.warnIf("could not remove a copy of the log", a.backup.remove())
	}
	a.segment = nil
	a.backup = nil
	a.span.id = ""
	a.spool.needsFrom.Store(math.MaxUint64)
	a.noteBehind(a.now())
}

// ship uploads the segment and then the backup that wait, if any do.
func (a *archiver) ship(ctx context.Context) error {
	if s := a.segment; s != nil {
		if err := s.close(); err != nil {
			a.giveUp()
			return err
		}
		if err := a.shipSegment(ctx, s); err != nil {
			return err
		}
		a.spool.discard(s)
		a.segment = nil
		a.noteShipped(s.commit, s.Until)
	}
	if b := a.backup; b != nil {
		if err := a.shipBackup(ctx, b); err != nil {
			return err
		}
		a.warnIf("could not remove a copy of the log", b.remove())
		a.backup = nil
		a.shippedBackup = a.span.id
		signal(a.pruneDue)
		a.claimed = time.Time{} // so that the lease soon names this one
		a.noteShipped(b.state.commit, b.time)
	}
	return nil
}

func (a *archiver) noteShipped(commit uint64, at time.Time) {
	a.spool.needsFrom.Store(commit)
	a.statusMu.Lock()
	defer a.statusMu.Unlock()
	a.status.Commit = commit
	a.status.Time = at
	a.status.behindSince = time.Time{}
}

func (a *archiver) shipSegment(ctx context.Context, s *spooled) error {
	// The archive must have no commit that a loss of power here could take back.
	if a.published.Load().commit < s.commit {
		if err := a.db.Sync(); err != nil {
			a.fatal(err)
		}
	}
	files, err := a.describeFiles(s.added)
	if err != nil {
		return a.unlessLost(err)
	}
	if err := a.Archive.Announce(ctx, s.Segment, files); err != nil {
		return err
	}
	if err := a.putFiles(ctx, files, a.openFile); err != nil {
		return err
	}
	content, err := a.openPath(s.path)
	if err != nil {
		return a.unlessLost(err)
	}
	defer content.Close()
	return a.Archive.Put(ctx, s.Key(), content)
}

// unlessLost returns an error of the disk. If a file has gone, no later attempt could succeed, so it gives up.
func (a *archiver) unlessLost(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		a.giveUp()
	}
	return err
}

func (a *archiver) shipBackup(ctx context.Context, log *logCopy) error {
	backup, err := log.describe(a.span.id)
	if err != nil {
		return a.unlessLost(err)
	}
	if err := a.Archive.Begin(ctx, backup); err != nil {
		return err
	}
	holdings, err := a.Archive.Holdings(ctx)
	if err != nil {
		return err
	}
	if err := a.putFiles(ctx, backup.Lacking(holdings), log.open); err != nil {
		return err
	}
	return a.Archive.Finish(ctx, backup)
}

// putFiles renews the lease as it goes, since they may take hours.
func (a *archiver) putFiles(ctx context.Context, files []archive.File, open func(name string) (io.ReadCloser, error)) error {
	const betweenRenewals = 8
	for some := range slices.Chunk(files, betweenRenewals) {
		err := archive.Each(ctx, some, func(ctx context.Context, f archive.File) error {
			content, err := open(f.Name)
			if err != nil {
				return err
			}
			defer content.Close()
			return a.Archive.Put(ctx, f.Key(), content)
		})
		if err != nil {
			return err
		}
		if err := a.claim(ctx); err != nil {
			return err
		}
	}
	return nil
}

func signal(wanted chan<- struct{}) {
	select {
	case wanted <- struct{}{}:
	default:
	}
}

// runPruning has a goroutine of its own, since it may take minutes.
func (a *archiver) runPruning(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.pruneDue:
		}
		if err := a.prune(ctx); ctx.Err() == nil {
			a.warnIf("could not prune the archive", err)
		}
	}
}

func (a *archiver) prune(ctx context.Context) error {
	if a.Retention == 0 {
		return nil
	}
	now := a.now()
	_, err := a.Archive.Prune(ctx, now.Add(-a.Retention), now)
	return err
}
