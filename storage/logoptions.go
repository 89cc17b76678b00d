package storage

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

func (s *Store) logOptions() *pebble.Options {
	const memTableBytes = 4 << 20
	options := &pebble.Options{
		FS: logFS{s.FS, s.fatal},
		// Earlier formats read damage in the middle of the log as its end.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          s.Memory/20 + 2*memTableBytes, // memtables are taken out of it
		MemTableSize:       memTableBytes,
		// Commits never wait for compactions, which a full disk stops.
		L0StopWritesThreshold: math.MaxInt32,
		// Close does not wait for their collector, which then panics. See freeDroppedState.
		DisableTableStats: true,
		Logger:            pebbleLogger{s},
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) { s.Logger.Warn("upkeep of the commit log failed", "error", err.Error()) },
			DataCorruption: func(info pebble.DataCorruptionInfo) {
				s.Logger.Error("the commit log is damaged", "file", info.Path)
			},
		},
	}
	s.compactions = &logCompactions{s: s}
	options.Experimental.CompactionScheduler = s.compactions
	return options
}

// logCompactions lets Pebble compact one thing at a time, once the store is open
// and while the disk has room. An Open that fails late would otherwise leave a
// compaction running, to panic on what it has closed.
//
// Once it has been refused, Pebble never asks again: it waits for resume.
type logCompactions struct {
	s       *Store
	running atomic.Bool

	mu sync.Mutex
	db pebble.DBForCompaction // nil unless it is open
}

func (c *logCompactions) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	return c.s.open.Load() && !c.s.diskIsFull() && c.running.CompareAndSwap(false, true), c
}

// resume starts a compaction that was refused, if one may run now.
func (c *logCompactions) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db == nil {
		return
	}
	if granted, _ := c.TrySchedule(); granted && !c.db.Schedule(c) {
		c.running.Store(false)
	}
}

func (c *logCompactions) Done() {
	c.running.Store(false)
	c.resume()
}

func (c *logCompactions) Register(_ int, db pebble.DBForCompaction) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.db = db
}

func (c *logCompactions) Unregister() { c.Register(0, nil) }

func (*logCompactions) UpdateGetAllowedWithoutPermission()                {}
func (*logCompactions) Started()                                          {}
func (*logCompactions) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*logCompactions) CumulativeStats(pebble.CompactionGrantHandleStats) {}

type pebbleLogger struct{ s *Store }

func (pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.s.Logger.Warn(fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Fatalf(format string, args ...any) { l.s.fatal(fmt.Errorf(format, args...)) }
