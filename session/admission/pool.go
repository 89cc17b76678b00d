// Package admission decides when a statement starts, and how much of the server's
// memory and processors it gets. Resource queues and groups are limits within it.
//
// Each session has an Account in the server's Pool. A statement passes three gates in
// order: a slot of its resource group, a slot of its resource queue, and a share of
// memory. A cheap statement needs no share. Within its share a statement is never
// refused memory. Beyond it, it borrows what is free, and spills when nothing is.
//
// Nobody waits here for a session that cannot go on by itself. One that waits for a
// lock gives up its share and does not count against any slots, so no cycle of waits
// passes through the pool:
//
//	A holds a row, and its next statement waits for the only slot
//	B has that slot, and waits for the row
//	B stops counting, A runs and commits, and B goes on
//
// This package is part of the engine's inside and has no stable API.
package admission

import (
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Pool is the memory of all statements, and the queue for it. Any goroutine may use it.
type Pool struct {
	limit int64
	// catalog returns the committed catalog, which has the limits of queues and groups.
	catalog func() *catalog.Catalog

	mu       sync.Mutex
	accounts map[*Account]struct{}
	classes  map[catalog.OID]*class
	// charged is the sum of the accounts' charges, and of kept, which is no one session's.
	charged, kept int64
	// waiting has the requests in order of arrival.
	waiting []*request
	// watching is set while a goroutine looks for sessions that have stalled.
	watching bool
}

// NewPool returns a pool of the given bytes.
func NewPool(limit int64, committed func() *catalog.Catalog) *Pool {
	return &Pool{
		limit:    limit,
		catalog:  committed,
		accounts: map[*Account]struct{}{},
		classes:  map[catalog.OID]*class{},
	}
}

// Limit returns the pool's size in bytes.
func (p *Pool) Limit() int64 { return p.limit }

// Used returns the bytes that are reserved now.
func (p *Pool) Used() (bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for a := range p.accounts {
		bytes += a.used
	}
	return bytes + p.kept
}

// class is the running state of a resource queue or group.
type class struct {
	*catalog.ResourceClass
	// charged is the sum of its accounts' charges.
	charged int64
	totals  Totals
}

// Totals count a class's statements or transactions since the server started.
type Totals struct {
	Executed, Queued int64
	QueueTime        time.Duration
}

// class returns the state of a queue or group, under the given definition from now on.
func (p *Pool) class(definition *catalog.ResourceClass) *class {
	c := p.classes[definition.OID]
	if c == nil {
		c = new(class)
		p.classes[definition.OID] = c
	}
	c.ResourceClass = definition
	return c
}

// memoryLimit returns the bytes that a class's sessions may hold together.
func (p *Pool) memoryLimit(c *class) int64 {
	switch {
	case c.MemoryBytes > 0:
		return min(c.MemoryBytes, p.limit)
	case c.MemoryPercent > 0:
		return p.limit / 100 * int64(c.MemoryPercent)
	}
	return p.limit
}

// Status is what the views of resource queues and groups show.
type Status struct {
	Totals
	Running, Waiting int
	// Cost is that of the running statements.
	Cost                float64
	Memory, MemoryLimit int64
}

// Status describes a queue or a group.
func (p *Pool) Status(definition *catalog.ResourceClass) Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.classes[definition.OID]
	if c == nil {
		c = &class{ResourceClass: definition}
	}
	status := Status{Totals: c.totals, Memory: c.charged, MemoryLimit: p.memoryLimit(c)}
	for a := range p.accounts {
		if a.hasSlotOf(c) {
			status.Running++
			status.Cost += a.cost
		}
	}
	for _, r := range p.waiting {
		if r.class == c {
			status.Waiting++
		}
	}
	return status
}
