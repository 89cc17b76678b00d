package logdb

import (
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// compactions lets Pebble compact one thing at a time, while that is allowed.
//
// Once it has been refused, Pebble never asks again: it waits for resume.
type compactions struct {
	allowed func() bool
	running atomic.Bool

	mu sync.Mutex
	db pebble.DBForCompaction // nil unless it is open
}

func (c *compactions) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	return c.allowed() && c.running.CompareAndSwap(false, true), c
}

// resume starts a compaction that was refused, if one may run now.
func (c *compactions) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db == nil {
		return
	}
	if granted, _ := c.TrySchedule(); granted && !c.db.Schedule(c) {
		c.running.Store(false)
	}
}

func (c *compactions) Done() {
	c.running.Store(false)
	c.resume()
}

func (c *compactions) Register(_ int, db pebble.DBForCompaction) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.db = db
}

func (c *compactions) Unregister() { c.Register(0, nil) }

func (*compactions) UpdateGetAllowedWithoutPermission()                {}
func (*compactions) Started()                                          {}
func (*compactions) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*compactions) CumulativeStats(pebble.CompactionGrantHandleStats) {}
