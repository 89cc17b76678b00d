package lock

import (
	"context"
	"iter"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Epoch counts the times that an owner has undone work.
type Epoch int

const ended Epoch = -1

// request asks for a lock or, if it has a target, for that owner to leave an epoch.
type request struct {
	owner    *Owner
	resource Resource
	row      int64
	mode     Mode
	jumps    bool // it does not wait for earlier requests

	target *Owner
	epoch  Epoch

	granted chan struct{}
}

// Epoch returns the owner's present epoch, for WaitFor.
func (o *Owner) Epoch() Epoch {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	return o.epoch
}

// WaitFor returns once other has ended, or has rolled back to a savepoint since the epoch.
func (o *Owner) WaitFor(ctx context.Context, other *Owner, epoch Epoch) error {
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	r := request{owner: o, target: other, epoch: epoch}
	if !o.manager.blocked(&r) {
		return nil
	}
	return o.manager.wait(ctx, r)
}

// Blockers returns the PIDs of the owners that the one with the given PID waits for.
func (m *Manager) Blockers(pid uint32) (pids []uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.queue {
		for blocker := range m.blockers(r) {
			if r.owner.PID == pid && !slices.Contains(pids, blocker.PID) {
				pids = append(pids, blocker.PID)
			}
		}
	}
	return pids
}

// blockers yields the owners that r waits for, and whether each is merely ahead in the queue.
func (m *Manager) blockers(r *request) iter.Seq2[*Owner, bool] {
	return func(yield func(*Owner, bool) bool) {
		if r.target != nil {
			if r.target.epoch == r.epoch && r.epoch != ended {
				yield(r.target, false)
			}
			return
		}
		for _, h := range m.holders[r.resource] {
			if !h.owner.is(r.owner) && h.modesOn(r.row)&conflicts[r.mode] != 0 && !yield(h.owner, false) {
				return
			}
		}
		for _, ahead := range m.queue {
			if ahead == r || r.jumps {
				return
			}
			if !ahead.owner.is(r.owner) && ahead.row == r.row && ahead.resource == r.resource &&
				setOf(ahead.mode)&conflicts[r.mode] != 0 && !yield(ahead.owner, true) {
				return
			}
		}
	}
}

func (m *Manager) blocked(r *request) bool {
	for range m.blockers(r) {
		return true
	}
	return false
}

// wait queues a request until it is granted. It lets go of m.mu meanwhile.
func (m *Manager) wait(ctx context.Context, asked request) error {
	r := &asked
	r.granted = make(chan struct{})
	awaited := m.mayBeAwaited(r.owner)
	m.queue = append(m.queue, r)
	var err error
	if awaited {
		err = m.breakCycles(r.owner)
	}
	if err == nil {
		if timeout := r.owner.Timeout; timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, timeout,
				pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout"))
			defer cancel()
		}
		m.mu.Unlock()
		select {
		case <-r.granted:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		m.mu.Lock()
	}
	if i := slices.Index(m.queue, r); i >= 0 {
		m.queue = slices.Delete(m.queue, i, i+1)
		m.grantWaiting()
	}
	return err
}

// mayBeAwaited is false if no request waits for o, which then cannot close a cycle.
// That spares each newcomer to a long queue the search of all the pairs in it.
func (m *Manager) mayBeAwaited(o *Owner) bool {
	for _, r := range m.queue {
		if r.owner.is(o) {
			return true // others may be behind it
		}
		for blocker, inQueue := range m.blockers(r) {
			if inQueue {
				break // holders come first
			}
			if blocker.is(o) {
				return true
			}
		}
	}
	return false
}

func (m *Manager) grantWaiting() {
	for i := 0; i < len(m.queue); {
		r := m.queue[i]
		if m.blocked(r) {
			i++
			continue
		}
		if r.target == nil {
			r.owner.take(r.resource, r.mode, r.row)
		}
		m.queue = slices.Delete(m.queue, i, i+1)
		close(r.granted)
	}
}

// breakCycles lets requests jump the queue until no cycle passes through o, and
// fails if one is made of held locks alone.
func (m *Manager) breakCycles(o *Owner) error {
	for {
		polite, found := m.findPath(o, o, map[*Owner]bool{})
		if !found {
			return nil
		}
		if polite == nil {
			return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").
				Detail("This transaction would wait for another that is waiting for it.").
				Hint("Retry the transaction.")
		}
		polite.jumps = true
		m.grantWaiting()
	}
}

// findPath looks for a chain of waits between two owners, and returns a request
// on it that only waits for its turn, if there is one.
func (m *Manager) findPath(from, to *Owner, seen map[*Owner]bool) (polite *request, found bool) {
	seen[from] = true
	for _, r := range m.queue {
		if !r.owner.is(from) {
			continue
		}
		for blocker, inQueue := range m.blockers(r) {
			if found = blocker.is(to); !found && !seen[blocker] {
				polite, found = m.findPath(blocker, to, seen)
			}
			if found && inQueue {
				return r, true
			} else if found {
				return polite, true
			}
		}
	}
	return nil, false
}
