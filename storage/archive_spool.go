package storage

import (
	"bufio"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
)

// spool copies the commit log's batches to temporary files, where they wait for the archive. It implements
// logdb.Follower. Nothing in it is synced: after a crash, the archive goes on from a new backup.
type spool struct {
	store *Store
	// needsFrom is the oldest commit whose files must stay on the disk.
	needsFrom atomic.Uint64

	// The lock guards the rest.
	sync.Mutex
	// following is set from a copy of the log until a batch is lost.
	following bool
	open      *spooled
	// latest is the last time that it has given out. They never go back, whatever the clock does.
	latest time.Time
	made   int
}

// spooled is a segment that has yet to be shipped.
type spooled struct {
	archive.Segment
	// since is the time of its first batch, and commit the last that it has.
	since  time.Time
	commit uint64
	added  []storedFile
	bytes  int64

	path string
	file vfs.File
	out  *bufio.Writer
	// err is the first failure to write it.
	err error
}

// now returns a time as precise as an archive's are.
func (p *spool) now() time.Time {
	if now := p.store.now().Truncate(time.Microsecond); now.After(p.latest) {
		p.latest = now
	}
	return p.latest
}

// current returns the open segment, which it begins if there is none.
func (p *spool) current() *spooled {
	if p.open == nil {
		p.made++
		s := &spooled{since: p.now(), path: p.store.dir.Join(datadir.Spill, fmt.Sprint("commits-", p.made))}
		s.file, s.err = p.store.FS.Create(s.path, vfs.WriteCategoryUnspecified)
		s.out = bufio.NewWriterSize(s.file, 256<<10)
		p.open = s
	}
	return p.open
}

// Record implements logdb.Follower. A failure is kept for the archiver, and never fails the commit.
func (p *spool) Record(batch []byte) {
	if !p.following {
		return
	}
	s := p.current()
	s.Until = p.now()
	s.bytes += int64(len(batch))
	if s.err == nil {
		s.err = archive.WriteRecord(s.out, s.Until, batch)
	}
}

// addFile notes one of the commit that is being applied.
func (p *spool) addFile(f storedFile) {
	p.Lock()
	defer p.Unlock()
	if p.following {
		p.current().added = append(p.current().added, f)
	}
}

// betweenWrites runs f while the log stands still, and not within a commit.
func (p *spool) betweenWrites(f func()) {
	p.store.commitMu.Lock()
	defer p.store.commitMu.Unlock()
	p.Lock()
	defer p.Unlock()
	f()
}

// take ends the open segment and returns it, or nil. It must be called between writes.
func (p *spool) take() *spooled {
	s := p.open
	if s != nil {
		s.commit = p.store.applied.Load().commit
	}
	p.open = nil
	return s
}

// waitingSince returns the time of the oldest batch in the open segment, or zero.
func (p *spool) waitingSince() time.Time {
	p.Lock()
	defer p.Unlock()
	if p.open == nil {
		return time.Time{}
	}
	return p.open.since
}

// close completes the file of a segment that has been taken.
func (s *spooled) close() error {
	if s.file != nil {
		s.err = errors.Join(s.err, s.out.Flush(), s.file.Close())
		s.file = nil
	}
	if s.err != nil {
		return disk.Error("write", s.path, s.err)
	}
	return nil
}

// discard removes a segment's file, which otherwise goes at the next start. It takes nil.
func (p *spool) discard(s *spooled) {
	if s != nil {
		_ = s.close()
		_ = p.store.FS.Remove(s.path)
	}
}
