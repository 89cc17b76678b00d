// Package lock grants locks on objects, names and rows, and finds deadlocks.
//
// Every wait, whatever it is for, is an edge of one graph. A request that
// would close a cycle fails at once, so a deadlock has exactly one victim.
// Requests are granted in order of arrival, unless that order is itself the cycle.
//
// This package is part of the engine's inside and has no stable API.
package lock

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
)

// ErrBusy is the answer to a NoWait request that would have to wait.
var ErrBusy = errors.New("lock is not available")

// Manager is a set of locks. The zero Manager has none.
type Manager struct {
	mu      sync.Mutex
	holders map[Resource][]*holding
	queue   []*request
}

// Resource is something to lock: an object, the right to a name, or a table's rows.
type Resource struct {
	Object catalog.OID
	Name   catalog.Name
	// Key is an advisory lock's, made of KeyParts numbers. Object is then its database.
	Key      int64
	KeyParts uint8
	// ViewMaintenance is the right to maintain the view that is Object, apart from any lock on it.
	ViewMaintenance bool
	rows            bool
}

// holding is all that one owner has of a resource.
type holding struct {
	owner    *Owner
	resource Resource
	modes    modeSet
	// rows has the ids that are locked in each mode, so a million cost little.
	rows [AccessExclusive + 1]*idset.Set
}

func (h *holding) modesOn(row int64) (held modeSet) {
	if !h.resource.rows {
		return h.modes
	}
	for mode, ids := range &h.rows {
		if ids != nil && ids.Has(row) {
			held |= 1 << mode
		}
	}
	return held
}

// grant is an entry in an owner's list of what to give back at a savepoint.
type grant struct {
	holding *holding
	mode    Mode
	rows    *idset.Set
}

// Owner is a transaction as the locks know it.
type Owner struct {
	// Timeout limits each wait, if it is positive.
	Timeout time.Duration
	// PID names the owner's session. It is set before the first lock.
	PID uint32

	manager    *Manager
	holdings   []*holding
	marked     bool    // there has been a mark, so grants are noted
	grants     []grant // since the first mark
	beforeMark int     // grants before the newest mark
	epoch      Epoch
}

// NewOwner returns an owner with no locks.
func (m *Manager) NewOwner() *Owner { return &Owner{manager: m} }

// sameSession reports whether two owners belong to one session, which never waits for itself.
func (o *Owner) sameSession(other *Owner) bool { return o == other || o.PID != 0 && o.PID == other.PID }

// Unlock gives back one lock of an owner that will not go back to a mark.
func (o *Owner) Unlock(resource Resource, mode Mode) {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	h := o.holding(resource)
	h.modes &^= setOf(mode)
	if h.modes == 0 {
		o.manager.forget(h)
		o.holdings = slices.DeleteFunc(o.holdings, func(other *holding) bool { return other == h })
	}
	o.manager.grantWaiting()
}

func (m *Manager) forget(h *holding) {
	rest := slices.DeleteFunc(m.holders[h.resource], func(other *holding) bool { return other == h })
	if len(rest) > 0 {
		m.holders[h.resource] = rest
	} else {
		delete(m.holders, h.resource)
	}
}

// Lock takes a lock on an object or a name.
func (o *Owner) Lock(ctx context.Context, resource Resource, mode Mode, policy WaitPolicy) error {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	return o.acquire(ctx, request{owner: o, resource: resource, mode: mode}, policy)
}

// LockRows locks rows of a table in the given order, and returns those that it
// got: all of them, unless the policy is SkipLocked.
func (o *Owner) LockRows(ctx context.Context, table catalog.OID, ids []int64, mode Mode, policy WaitPolicy) ([]int64, error) {
	m := o.manager
	resource := Resource{Object: table, rows: true}
	m.mu.Lock()
	defer m.mu.Unlock()
	holders := m.holders[resource]
	isAlone := len(holders) == 0 || len(holders) == 1 && holders[0].owner == o
	if isAlone && len(m.queue) == 0 {
		o.take(resource, mode, ids...)
		return ids, nil
	}
	locked := make([]int64, 0, len(ids))
	for _, id := range ids {
		err := o.acquire(ctx, request{owner: o, resource: resource, row: id, mode: mode}, policy)
		switch {
		case err == nil:
			locked = append(locked, id)
		case policy != SkipLocked:
			return nil, err
		}
	}
	return locked, nil
}

func (o *Owner) acquire(ctx context.Context, r request, policy WaitPolicy) error {
	// Those who queued may be waiting for this owner, so it does not queue behind them.
	if h := o.holding(r.resource); h != nil {
		if h.modes&setOf(r.mode) != 0 {
			return nil
		}
		r.jumpsQueue = h.modesOn(r.row) != 0
	}
	switch {
	case !o.manager.blocked(&r):
		o.take(r.resource, r.mode, r.row)
		return nil
	case policy != Wait:
		return ErrBusy
	}
	return o.manager.wait(ctx, r)
}

func (o *Owner) holding(resource Resource) *holding {
	// A loop takes the same few locks again and again, and comparing costs less than hashing.
	const few = 8
	for _, h := range slices.Backward(o.holdings[max(len(o.holdings)-few, 0):]) {
		if h.resource == resource {
			return h
		}
	}
	for _, h := range o.manager.holders[resource] {
		if h.owner == o {
			return h
		}
	}
	return nil
}

// take records a lock that nothing stands in the way of.
func (o *Owner) take(resource Resource, mode Mode, rows ...int64) {
	m := o.manager
	h := o.holding(resource)
	if h == nil {
		h = &holding{owner: o, resource: resource}
		lazymap.Set(&m.holders, resource, append(m.holders[resource], h))
		o.holdings = append(o.holdings, h)
	}
	if !resource.rows {
		if o.marked && h.modes&setOf(mode) == 0 {
			o.grants = append(o.grants, grant{holding: h, mode: mode})
		}
		h.modes |= setOf(mode)
		return
	}
	if h.rows[mode] == nil {
		h.rows[mode] = new(idset.Set)
	}
	for _, id := range rows {
		if h.rows[mode].Add(id) && o.marked {
			o.rowGrant(h, mode).Add(id)
		}
	}
}

// rowGrant returns the set in which to note rows that are locked now. The last grant serves, unless a mark has come since.
func (o *Owner) rowGrant(h *holding, mode Mode) *idset.Set {
	n := len(o.grants)
	if n == o.beforeMark || o.grants[n-1].holding != h || o.grants[n-1].mode != mode {
		o.grants = append(o.grants, grant{holding: h, mode: mode, rows: new(idset.Set)})
	}
	return o.grants[len(o.grants)-1].rows
}

// Mark is a moment in an owner's life.
type Mark int

// Mark returns the present moment, for ReleaseTo.
func (o *Owner) Mark() Mark {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	o.marked = true
	o.beforeMark = len(o.grants)
	return Mark(o.beforeMark)
}

// ReleaseTo gives back the locks that were taken after the mark.
func (o *Owner) ReleaseTo(mark Mark) {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	for _, g := range o.grants[mark:] {
		if g.rows != nil {
			g.holding.rows[g.mode].Remove(g.rows)
		} else {
			g.holding.modes &^= setOf(g.mode)
		}
	}
	o.grants = o.grants[:mark]
	o.beforeMark = int(mark)
	o.epoch++
	o.manager.grantWaiting()
}

// ReleaseAll ends the owner.
func (o *Owner) ReleaseAll() {
	m := o.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, h := range o.holdings {
		m.forget(h)
	}
	o.holdings = nil
	o.grants = nil
	o.epoch = ended
	m.grantWaiting()
}
