package admission

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
)

// The pool, and each class's part of it, is filled to these sixteenths.
const (
	// borrowLevel is for large shares, and for what an operator can do without.
	borrowLevel = 12
	// smallLevel is for small shares, which so always have room beside large ones.
	smallLevel = 14
	// fullLevel is for what cannot spill.
	fullLevel = 16
)

// lane keeps small statements from queueing behind large ones.
type lane uint8

const (
	noLane lane = iota
	smallLane
	largeLane
)

// room returns the bytes that the account may add before the pool or one of its classes is filled to a level.
func (a *Account) room(level int64) int64 { return a.roomWithout(level, nil) }

// roomWithout is room as it would be if the chosen other accounts held nothing.
func (a *Account) roomWithout(level int64, chosen func(*Account) bool) int64 {
	p := a.pool
	room := p.limit/fullLevel*level - p.charged + a.chargeOfOthers(nil, chosen)
	for c := range a.classes {
		room = min(room, p.memoryLimit(c)/fullLevel*level-c.charged+a.chargeOfOthers(c, chosen))
	}
	return room
}

// chargeOfOthers adds up the charges of the chosen other accounts of a class, or of all if that is nil.
func (a *Account) chargeOfOthers(c *class, chosen func(*Account) bool) (bytes int64) {
	if chosen == nil {
		return 0
	}
	for other := range a.pool.accounts {
		inClass := c == nil || other.group == c || other.queue == c
		if other != a && other.charge() > 0 && inClass && chosen(other) {
			bytes += other.charge()
		}
	}
	return bytes
}

// shareRequest asks for what a plan is expected to need, up to half of what the session may have.
func (a *Account) shareRequest(demand Demand) request {
	limit := a.budget.Limit()
	r := request{account: a, gate: ShareGate, lane: largeLane}
	maxWorking, maxSmallShare, maxShare := limit/16, limit/8, limit/2
	r.working = min(demand.Working, maxWorking)
	r.bytes = min(r.working+demand.Kept, maxShare)
	if r.bytes <= maxSmallShare {
		r.lane = smallLane
	}
	return r
}

// grantShare reports whether it could. Each lane goes in order of arrival, but
// a statement that only its own class holds back is in no one else's way.
func (p *Pool) grantShare(r *request, ahead []*request) bool {
	a := r.account
	level := int64(borrowLevel)
	if r.lane == smallLane {
		level = smallLevel
	}
	poolRoom := p.limit/fullLevel*level - p.charged
	isBehind := slices.ContainsFunc(ahead, func(other *request) bool {
		sameClasses := other.account.group == a.group && other.account.queue == a.queue
		return other.gate == ShareGate && other.lane == r.lane && (sameClasses || other.bytes > poolRoom)
	})
	if isBehind {
		return false
	}
	share := r.bytes
	if room := a.room(level); share > room {
		inLane := func(other *Account) bool { return other.lane == r.lane && other.isAdvancing() }
		if a.roomWithout(level, inLane) > room {
			return false
		}
		// Waiting would free nothing, so it makes do with half of what is left.
		share = min(share, max(a.room(fullLevel)/2, 0))
	}
	a.lane = r.lane
	a.working = min(r.working, share)
	a.setMemory(a.used+a.working, a.used+share)
	return true
}

// isAdvancing reports whether the session's statement will end without anyone's help.
func (a *Account) isAdvancing() bool {
	return a.inCommand.Load() && a.stalled == NoStall && a.waitingAt() == NoGate
}

// beyondCharge returns how much reserving more bytes would add to the account's charge.
func (a *Account) beyondCharge(bytes int64) int64 { return max(a.used+bytes-a.charge(), 0) }

// Lend implements memory.Lender. While a statement waits to grow, no other borrows, so those that can spill do.
func (a *Account) Lend(bytes int64) bool {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if extra := a.beyondCharge(bytes); extra > 0 {
		someoneStarves := slices.ContainsFunc(p.waiting, func(r *request) bool { return r.gate == GrowthGate })
		if someoneStarves || extra > a.room(borrowLevel) {
			return false
		}
	}
	a.setMemory(a.used+bytes, a.share)
	return true
}

// Await implements memory.Lender.
func (a *Account) Await(ctx context.Context, bytes int64) error {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	return a.pool.await(ctx, request{account: a, gate: GrowthGate, bytes: bytes})
}

// Repay implements memory.Lender.
func (a *Account) Repay(bytes int64) {
	a.pool.mu.Lock()
	defer a.pool.mu.Unlock()
	a.setMemory(a.used-bytes, a.share)
	a.pool.dispatch()
}

// Keep is Await for memory that sessions share, and which stays until Pool.Drop. All such may take half of the pool.
func (a *Account) Keep(ctx context.Context, bytes int64) error {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kept+bytes > p.limit/2 {
		return memory.ErrExhausted
	}
	if err := p.await(ctx, request{account: a, gate: GrowthGate, bytes: bytes}); err != nil {
		return err
	}
	a.setMemory(a.used-bytes, a.share)
	p.kept += bytes
	p.charged += bytes
	return nil
}

// Drop gives back what an account has kept.
func (p *Pool) Drop(bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kept -= bytes
	p.charged -= bytes
	p.dispatch()
}

// settleGrowth has a statement wait while those that are advancing will free enough.
// If instead the memory lies with others that wait to grow, the largest of them
// overdraws the pool, so that it can finish. Idle sessions' memory is never awaited.
func (p *Pool) settleGrowth(r *request) (settled bool, refusal error) {
	a := r.account
	extra := a.beyondCharge(r.bytes)
	if extra > 0 && extra > a.room(fullLevel) {
		if extra <= a.roomWithout(fullLevel, (*Account).isAdvancing) {
			return false, nil
		}
		starves := func(other *Account) bool { return other.waitingAt() == GrowthGate }
		willFinish := func(other *Account) bool { return other.isAdvancing() || starves(other) }
		if extra > a.roomWithout(fullLevel, willFinish) {
			return true, memory.ErrExhausted
		}
		if extra > a.roomWithout(fullLevel, starves) || p.largerStarves(a) {
			return false, nil
		}
	}
	a.setMemory(a.used+r.bytes, a.share)
	return true, nil
}

// largerStarves reports whether a session that holds more than a waits to grow.
func (p *Pool) largerStarves(a *Account) bool {
	return slices.ContainsFunc(p.waiting, func(r *request) bool {
		return r.gate == GrowthGate && r.account.charge() > a.charge()
	})
}
