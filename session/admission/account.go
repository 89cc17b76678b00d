package admission

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Stall is what keeps a session from going on.
type Stall uint8

// The stalls.
const (
	NoStall Stall = iota
	OnClient
	OnLock
)

// Account is one session's part in the pool. Its statements, their child frames and its cursors all draw on it.
type Account struct {
	pool *Pool
	// stall says what the session waits for. Any goroutine may call it.
	stall func() Stall

	// inCommand is set from a request of the client until the session is ready for the next, past a whole pipeline.
	inCommand atomic.Bool

	// peak is the most that it has used, and queuedNanos how long it has waited, since they were last taken.
	peak, queuedNanos atomic.Int64

	// The pool's mutex guards the rest.
	budget *memory.Budget
	// group is nil until Assign. So is queue, which stays nil for a superuser.
	group, queue         *class
	groupSlot, queueSlot bool
	// running is set from Admit to EndStatement, and cost is then the statement's.
	running bool
	cost    float64
	// used is what the session has reserved, and share what it is guaranteed.
	used, share int64
	// working is the part of used that stands for the statement's batches.
	working int64
	lane    lane
	// sampled is the stall at the last sample, and stalled is set if it was the same before.
	sampled, stalled Stall
	// lastCheap is when the session last began a cheap statement.
	lastCheap time.Time

	pace pace
}

// NewAccount returns an account, which the caller must Close.
func (p *Pool) NewAccount(stall func() Stall) *Account {
	a := &Account{pool: p, stall: stall}
	a.budget = memory.Borrowed(p.limit, a)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accounts[a] = struct{}{}
	return a
}

// Close gives back all that the session has.
func (a *Account) Close() {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	a.setMemory(0, 0)
	delete(p.accounts, a)
	p.dispatch()
}

// BeginCommand says that the session is at work, so that others may wait for its memory.
func (a *Account) BeginCommand() { a.inCommand.Store(true) }

// EndCommand says that it is idle, and ends its statement.
func (a *Account) EndCommand() {
	a.inCommand.Store(false)
	a.EndStatement()
}

// Assign puts the session's next statements under a role's group and queue.
// A transaction that has a slot stays in its group.
func (a *Account) Assign(role catalog.OID) {
	p := a.pool
	group, queue := p.catalog().ResourceClassesOf(role)
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.running {
		return
	}
	a.addToCharges(-a.charge())
	if !a.groupSlot {
		a.group = p.class(group)
	}
	a.queue = nil
	if queue != nil {
		a.queue = p.class(queue)
	}
	a.addToCharges(a.charge())

	limit := p.limit
	for c := range a.classes {
		limit = min(limit, p.memoryLimit(c))
	}
	if limit != a.budget.Limit() {
		a.budget = memory.Borrowed(limit, a)
	}
}

// Budget returns what the session reserves memory from.
func (a *Account) Budget() *memory.Budget {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	return a.budget
}

// Demand is what a plan is expected to take.
type Demand struct {
	// Cost is in the units of EXPLAIN, about microseconds.
	Cost float64
	// Working is the bytes of its batches, which nothing else counts.
	Working int64
	// Kept is the bytes of its hash tables, sorts and the like.
	Kept int64
}

// IsCheap reports whether a statement is so short and small that waiting would cost more than it does.
func (d Demand) IsCheap() bool {
	const cheapCost, cheapBytes = 5000, 2 << 20
	return d.Cost < cheapCost && d.Kept < cheapBytes
}

// Admit returns once a plan may run. It skips the gates that the session's statement
// has passed, so only the first costly plan within a function waits.
// lockTimeout, if positive, bounds the wait for a slot, which is a lock in Greenplum.
func (a *Account) Admit(ctx context.Context, demand Demand, lockTimeout time.Duration) error {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !a.running {
		a.running = true
		a.cost = demand.Cost
		if err := a.takeSlots(ctx, lockTimeout); err != nil {
			return err
		}
	}
	switch {
	case demand.IsCheap():
		a.lastCheap = time.Now()
		return nil
	case a.lane != noLane:
		return nil
	}
	return p.await(ctx, a.shareRequest(demand))
}

// EndStatement gives back the statement's share and its queue's slot. What its cursors have reserved stays.
func (a *Account) EndStatement() {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !a.running {
		return
	}
	a.running = false
	a.queueSlot = false
	a.cost = 0
	a.lane = noLane
	a.sampled, a.stalled = NoStall, NoStall
	a.setMemory(a.used-a.working, 0)
	a.working = 0
	p.dispatch()
}

// EndTransaction gives back the slot of the session's group.
func (a *Account) EndTransaction() {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	a.groupSlot = false
	p.dispatch()
}

// Spent returns the most memory that the session has reserved, and the time that it has waited at gates, since ResetSpent.
func (a *Account) Spent() (peak int64, queued time.Duration) {
	return a.peak.Load(), time.Duration(a.queuedNanos.Load())
}

// ResetSpent starts to measure anew.
func (a *Account) ResetSpent() {
	a.peak.Store(0)
	a.queuedNanos.Store(0)
}

// State is what pg_stat_activity shows of an account.
type State struct {
	Waiting Gate
	// Group is zero unless the session has a slot of one, or waits for it.
	Group catalog.OID
}

// State describes the account.
func (a *Account) State() (state State) {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	state.Waiting = a.waitingAt()
	if a.groupSlot || state.Waiting == GroupGate {
		state.Group = a.group.OID
	}
	return state
}

// classes yields the session's group and queue, if it has them.
func (a *Account) classes(yield func(*class) bool) {
	if a.group != nil && !yield(a.group) {
		return
	}
	if a.queue != nil {
		yield(a.queue)
	}
}

// charge is the memory that others cannot have.
func (a *Account) charge() int64 { return max(a.used, a.share) }

func (a *Account) setMemory(used, share int64) {
	before := a.charge()
	if used > a.used && used > a.peak.Load() {
		a.peak.Store(used)
	}
	a.used, a.share = used, share
	a.addToCharges(a.charge() - before)
}

func (a *Account) addToCharges(bytes int64) {
	a.pool.charged += bytes
	for c := range a.classes {
		c.charged += bytes
	}
}
