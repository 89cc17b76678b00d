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
	"sync/atomic"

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
	fatal       func(error)
	compactions compactions
}

// Create makes an empty log.
func Create(c Config) (*DB, error) { return open(c, &pebble.Options{}) }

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

func isWriteAhead(name string) bool { return strings.HasSuffix(name, ".log") }

func open(c Config, o *pebble.Options) (_ *DB, err error) {
	const memTableBytes = 4 << 20
	db := &DB{fatal: c.Fatal}
	// An Open that fails late would leave a compaction running, to panic on what it has closed.
	var opened atomic.Bool
	db.compactions.allowed = func() bool { return opened.Load() && !c.IsFull() }
	o.Experimental.CompactionScheduler = &db.compactions

	o.FS = logFS{c.FS, c.FS.PathBase(c.Path), c.Fatal}
	o.FormatMajorVersion = pebble.FormatTableFormatV6 // earlier ones read damage in the middle of the log as its end
	o.MemTableSize = memTableBytes
	o.CacheSize = c.CacheBytes + 2*memTableBytes // memtables are taken out of it
	o.L0StopWritesThreshold = math.MaxInt32      // commits never wait for compactions, which a full disk stops
	o.DisableTableStats = true                   // Close does not wait for their collector, which then panics
	o.Logger = logger{c}
	o.EventListener = &pebble.EventListener{
		BackgroundError: func(err error) { c.Logger.Warn("upkeep of the commit log failed", "error", err.Error()) },
		DataCorruption:  func(info pebble.DataCorruptionInfo) { c.Logger.Error("the commit log is damaged", "file", info.Path) },
	}
	if db.DB, err = pebble.Open(c.Path, o); err != nil {
		return nil, err
	}
	opened.Store(!o.ReadOnly)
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
	return db.Checkpoint(dir, pebble.WithFlushedWAL())
}

// WriteUnsynced adds a batch to the log and closes it. Any later commit makes it durable.
func (db *DB) WriteUnsynced(b Batch) {
	if err := errors.Join(b.Commit(pebble.NoSync), b.Close()); err != nil {
		db.fatal(err)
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

type logger struct{ Config }

func (logger) Infof(string, ...any)                {}
func (l logger) Errorf(format string, args ...any) { l.Logger.Warn(fmt.Sprintf(format, args...)) }
func (l logger) Fatalf(format string, args ...any) { l.Fatal(fmt.Errorf(format, args...)) }
