package admission

import (
	"context"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// takeSlots takes a slot of the session's group for its transaction, and one of its queue for its statement.
func (a *Account) takeSlots(ctx context.Context, lockTimeout time.Duration) error {
	if lockTimeout > 0 {
		var cancel context.CancelFunc
		cause := pgerr.New(pgerr.LockNotAvailable, "canceling statement due to lock timeout")
		ctx, cancel = context.WithTimeoutCause(ctx, lockTimeout, cause)
		defer cancel()
	}
	if a.group != nil && !a.groupSlot {
		if err := a.pool.await(ctx, request{account: a, gate: GroupGate, class: a.group}); err != nil {
			return err
		}
	}
	queue := a.queue
	if queue == nil || a.cost < queue.MinCost {
		return nil
	}
	if queue.MaxCost != nil && a.cost > *queue.MaxCost && !queue.CostOvercommit {
		return pgerr.New(pgerr.InsufficientResources, "statement requires more resources than resource queue allows").
			Detail(`Its cost is %.2f, and the MAX_COST of queue "%s" is %.2f.`, a.cost, queue.Name, *queue.MaxCost)
	}
	return a.pool.await(ctx, request{account: a, gate: QueueGate, class: queue})
}

// grantSlot reports whether it could. A class's slots are given in order of arrival.
func (p *Pool) grantSlot(r *request, ahead []*request) bool {
	isBehind := slices.ContainsFunc(ahead, func(other *request) bool { return other.class == r.class })
	if isBehind || !p.hasRoomFor(r.class, r.account.cost) {
		return false
	}
	if r.gate == GroupGate {
		r.account.groupSlot = true
	} else {
		r.account.queueSlot = true
	}
	r.class.totals.Executed++
	return true
}

// hasRoomFor reports whether a class may run one more statement or transaction.
func (p *Pool) hasRoomFor(c *class, cost float64) bool {
	if c.Concurrency == nil && c.MaxCost == nil {
		return true
	}
	holders := 0
	for a := range p.accounts {
		if a.occupies(c) {
			holders++
			cost += a.cost
		}
	}
	if c.Concurrency != nil && holders >= *c.Concurrency {
		return false
	}
	return c.MaxCost == nil || cost <= *c.MaxCost || holders == 0
}

func (a *Account) hasSlotOf(c *class) bool {
	return a.groupSlot && a.group == c || a.queueSlot && a.queue == c
}

// occupies reports whether the session's slot counts. A group counts
// transactions, so its slots count while their clients think.
func (a *Account) occupies(c *class) bool {
	switch a.stalled {
	case OnLock:
		return false
	case OnClient:
		return a.groupSlot && a.group == c
	}
	return a.hasSlotOf(c)
}
