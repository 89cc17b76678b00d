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
	// jumpsQueue says that it does not wait for earlier requests.
	jumpsQueue bool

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

// blockers yields the owners that r waits for: first those that hold what it wants,
// and then, marked as soft, those that are ahead of it in the queue.
func (m *Manager) blockers(r *request) iter.Seq2[*Owner, bool] {
	return func(yield func(*Owner, bool) bool) {
		if r.target != nil {
			if r.target.epoch == r.epoch && r.epoch != ended {
				yield(r.target, false)
			}
			return
		}
		for _, h := range m.holders[r.resource] {
			if r.conflictsWith(h.owner, h.modesOn(r.row)) && !yield(h.owner, false) {
				return
			}
		}
		if r.jumpsQueue {
			return
		}
		for _, ahead := range m.queue {
			if ahead == r {
				return
			}
			wantsTheSame := ahead.row == r.row && ahead.resource == r.resource
			if wantsTheSame && r.conflictsWith(ahead.owner, setOf(ahead.mode)) && !yield(ahead.owner, true) {
				return
			}
		}
	}
}

func (r *request) conflictsWith(other *Owner, modes modeSet) bool {
	return modes&r.mode.conflicts() != 0 && !other.sameSession(r.owner)
}

func (m *Manager) blocked(r *request) bool {
	for range m.blockers(r) {
		return true
	}
	return false
}

// wait queues a request until it is granted. It lets go of m.mu meanwhile.
func (m *Manager) wait(ctx context.Context, asked request) error {
	r := &asked // only a request that waits is put on the heap
	r.granted = make(chan struct{})
	awaited := m.mayBeAwaited(r.owner)
	m.queue = append(m.queue, r)
	var err error
	if awaited {
		err = m.breakCycles(r.owner)
	}
	if err == nil {
		err = m.sleep(ctx, r)
	}
	// A request that is still queued has failed, and those behind it may go ahead.
	if i := slices.Index(m.queue, r); i >= 0 {
		m.queue = slices.Delete(m.queue, i, i+1)
		m.grantWaiting()
	}
	return err
}

// sleep lets go of m.mu until r is granted, is canceled or times out.
func (m *Manager) sleep(ctx context.Context, r *request) error {
	if timeout := r.owner.Timeout; timeout > 0 {
		cause := pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, cause)
		defer cancel()
	}
	m.mu.Unlock()
	defer m.mu.Lock()
	select {
	case <-r.granted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// grantWaiting grants, in order, each request that nothing blocks any more.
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
