package stats

import (
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/storage"
)

// Collector has a server's statistics. Any goroutine may use it.
type Collector struct {
	mu      sync.Mutex
	totals  totalsTable
	history history
	samples samples

	stop    chan struct{}
	stopped sync.WaitGroup
}

// Statement is what one statement has cost.
type Statement struct {
	PID uint32
	// Login is the role that connected, and Role the one that was current.
	Login, Role, Database catalog.OID
	Shape                 parse.Shape
	// Text is the statement as it was written, or its shape if it might hold a password.
	Text    string
	Started time.Time
	// Took includes Cost.Planning and Cost.Queued.
	Took time.Duration
	Rows int64
	Cost Cost
	// Failure is nil if it succeeded.
	Failure error
}

// Cost is what a statement has used besides time.
type Cost struct {
	Planning, Queued                     time.Duration
	PeakMemory, SpilledBytes, MotionRows int64
}

// Add adds the cost of a later part of the same statement, or of another run.
func (c *Cost) Add(more Cost) {
	c.Planning += more.Planning
	c.Queued += more.Queued
	c.PeakMemory = max(c.PeakMemory, more.PeakMemory)
	c.SpilledBytes += more.SpilledBytes
	c.MotionRows += more.MotionRows
}

// NewCollector returns a collector that takes about so many bytes at most. The caller must Close it.
func NewCollector(bytes int64, store *storage.Store, statementMemory func() int64) *Collector {
	c := &Collector{stop: make(chan struct{})}
	c.totals = newTotalsTable(bytes / 2)
	c.history.planBytes = bytes / 2
	c.stopped.Go(func() { c.runBackground(store, statementMemory) })
	return c
}

// Close stops the collector's work.
func (c *Collector) Close() {
	close(c.stop)
	c.stopped.Wait()
}

// runBackground does the work that no statement should wait for.
func (c *Collector) runBackground(store *storage.Store, statementMemory func() int64) {
	ticker := time.NewTicker(SampleInterval)
	defer ticker.Stop()
	for {
		c.takeSample(store, statementMemory())
		c.renderOldPlans()
		c.trimHistory()
		store.ForgetDroppedUsage()
		select {
		case <-ticker.C:
		case <-c.stop:
			return
		}
	}
}

// Record adds a statement that has ended. Its plan may be nil.
func (c *Collector) Record(s *Statement, p *Plan) {
	past := newPast(s, p)
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.Failure == nil {
		c.totals.add(s)
	}
	c.history.add(past)
}
