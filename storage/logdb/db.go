// Package logdb opens the Pebble database that is the commit log, set up so that
// damage is never read as the log's end, and no failure to write it goes unnoticed.
// It knows nothing of the records.
//
// This package is part of the engine's inside and has no stable API.
package logdb

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Config says where a log is and how it runs.
type Config struct {
	FS         vfs.FS
	Path       string
	CacheBytes int64
	Logger     *slog.Logger
	// Fatal is called when nobody can tell whether a write is durable. It must not return.
	Fatal func(error)
	// IsFull reports that the disk has no room for a compaction.
	IsFull func() bool
}

// DB is an open log.
type DB struct {
	*pebble.DB
	fs          vfs.FS
	path        string
	health      health
	compactions compactions

	// Follower, if set before the first write, is shown every batch.
	Follower Follower
}

// Follower copies a log's batches. Its lock is held around each write, so it gets them in the log's order.
type Follower interface {
	sync.Locker
	// Record must not keep the batch.
	Record(batch []byte)
}

func (db *DB) followed(b Batch, write func() error) error {
	if db.Follower != nil && !b.Empty() {
		db.Follower.Lock()
		defer db.Follower.Unlock()
		db.Follower.Record(b.Repr())
	}
	return write()
}

// WriteCommit adds a batch to the log. The caller must then call its SyncWait.
func (db *DB) WriteCommit(b Batch) error {
	return db.followed(b, func() error { return db.ApplyNoSyncWait(b.Batch, pebble.Sync) })
}

// Sync makes all batches so far durable.
func (db *DB) Sync() error { return db.LogData(nil, pebble.Sync) }

// Replay adds a batch that a Follower was shown.
func (db *DB) Replay(batch []byte) error {
	b := db.NewBatch()
	if err := b.SetRepr(batch); err != nil {
		return err
	}
	return errors.Join(b.Commit(pebble.NoSync), b.Close())
}

// Create makes an empty log.
func Create(c Config) (*DB, error) {
	// Pebble makes its first write-ahead file in an older form, in which damage cannot be told from a torn write.
	db, err := open(c, &pebble.Options{})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return Open(c)
}

// Open opens a log that exists.
func Open(c Config) (*DB, error) { return open(c, &pebble.Options{ErrorIfNotExists: true}) }

// Read opens a log for one look, without changing it. Opening it to write would
// delete whatever a damaged manifest fails to name.
func Read(c Config, read func(*pebble.DB) error) error {
	names, err := c.FS.List(c.Path)
	if err != nil {
		return err
	}
	// Pebble takes a missing write-ahead file for an empty one.
	if !slices.ContainsFunc(names, isWriteAhead) {
		return errors.New("it has no write-ahead file")
	}
	db, err := open(c, &pebble.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return errors.Join(read(db.DB), db.Close())
}

func open(c Config, o *pebble.Options) (*DB, error) {
	const memTableBytes = 4 << 20
	db := &DB{fs: c.FS, path: c.Path}
	h := &db.health
	h.warnings.Logger = c.Logger
	h.fatal = c.Fatal
	h.gaveUp = make(chan error)
	// An Open that fails late would leave a compaction running, to panic on what it has closed.
	db.compactions.allowed = func() bool { return !o.ReadOnly && h.opened() && h.untilRetry() <= 0 && !c.IsFull() }
	o.Experimental.CompactionScheduler = &db.compactions

	fs := logFS{FS: c.FS, logDir: c.FS.PathBase(c.Path), readOnly: o.ReadOnly, health: h, replayed: new(replayedFiles)}
	o.FS = fs
	o.FormatMajorVersion = pebble.FormatTableFormatV6 // earlier ones read damage in the middle of the log as its end
	o.MemTableSize = memTableBytes
	o.MemTableStopWritesThreshold = 4            // so that commits learn of a failing flush before they must wait for it
	o.CacheSize = c.CacheBytes + 2*memTableBytes // memtables are taken out of it
	o.L0StopWritesThreshold = math.MaxInt32      // commits never wait for compactions, which a full disk stops
	o.DisableTableStats = true                   // Close does not wait for their collector, which then panics
	o.Logger = logger{h}
	o.EventListener = h.listener()

	// pebble.Open retries a failing flush for ever, so it runs beside a wait for health to give up.
	finished := make(chan error, 1)
	go func() {
		var err error
		db.DB, err = pebble.Open(c.Path, o)
		finished <- err
	}()
	var err error
	select {
	case err = <-finished:
	case err = <-h.gaveUp:
	}
	if err != nil {
		return nil, err
	}
	h.setOpen()
	fs.removeReplayed()
	return db, nil
}

// ResumeCompactions starts a compaction that was refused, if one may run now.
func (db *DB) ResumeCompactions() { db.compactions.resume() }

// Copy writes the log as it is to a new directory. Its failure does the log no harm.
func (db *DB) Copy(dir string) (err error) {
	defer func() {
		// Pebble panics if it cannot sync a directory after writing a marker there.
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	if err := db.Checkpoint(dir, pebble.WithFlushedWAL()); err != nil {
		return err
	}
	return db.completeManifest(dir)
}

// completeManifest mends a copy. Pebble copies as much of the manifest as it has written since it was
// opened, which is nothing if it had nothing to flush then. That manifest no longer changes.
func (db *DB) completeManifest(dir string) error {
	names, err := db.fs.List(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, "MANIFEST-") {
			continue
		}
		copied := db.fs.PathJoin(dir, name)
		if info, err := db.fs.Stat(copied); err != nil || info.Size() > 0 {
			return err
		}
		return vfs.Copy(db.fs, db.fs.PathJoin(db.path, name), copied)
	}
	return errors.New("the copy has no manifest")
}

// WriteUnsynced adds a batch to the log and closes it. Any later commit makes it durable.
func (db *DB) WriteUnsynced(b Batch) {
	err := db.followed(b, func() error { return b.Commit(pebble.NoSync) })
	if err = errors.Join(err, b.Close()); err != nil {
		db.health.stop(err)
	}
}

// Batch collects records. Pebble refuses one only if the batch is indexed and has outgrown 4 GB.
type Batch struct{ *pebble.Batch }

// Begin returns an empty batch.
func (db *DB) Begin() Batch { return Batch{db.NewBatch()} }

// Put sets a key's value.
func (b Batch) Put(key, value []byte) { _ = b.Set(key, value, nil) }

// Remove deletes a key.
func (b Batch) Remove(key []byte) { _ = b.Delete(key, nil) }

// RemoveRange deletes the keys in [from, to).
func (b Batch) RemoveRange(from, to []byte) { _ = b.DeleteRange(from, to, nil) }

type logger struct{ health *health }

func (logger) Infof(string, ...any) {}

func (l logger) Errorf(format string, args ...any) {
	l.health.warnings.Warn("the commit log reports a problem", fmt.Errorf(format, args...))
}

func (l logger) Fatalf(format string, args ...any) { l.health.stop(fmt.Errorf(format, args...)) }
