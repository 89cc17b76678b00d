package admission

import (
	"context"
	"slices"
	"time"
)

// Gate is a place where a statement may wait. Its value is the name of that wait event.
type Gate string

// The gates.
const (
	NoGate    Gate = ""
	GroupGate Gate = "ResourceGroup"
	QueueGate Gate = "ResourceQueue"
	// ShareGate is before a statement starts, and GrowthGate where it needs more than its share and cannot spill.
	ShareGate  Gate = "MemoryShare"
	GrowthGate Gate = "MemoryGrowth"
)

// request is a session's wish to pass a gate.
type request struct {
	account *Account
	gate    Gate
	// class is the one whose slot it wants.
	class *class
	// lane and working are those of a share.
	lane    lane
	working int64
	// bytes is the share, or the growth.
	bytes int64

	done chan struct{}
	err  error
}

// await returns once a request is granted or refused. It lets go of p.mu meanwhile.
func (p *Pool) await(ctx context.Context, asked request) error {
	if settled, err := p.settle(&asked, p.waiting); settled {
		return err
	}
	r := new(request) // only a request that waits is put on the heap
	*r = asked
	r.done = make(chan struct{})
	p.waiting = append(p.waiting, r)
	if !p.watching {
		p.watching = true
		go p.watch()
	}
	p.dispatch() // others may have been waiting for this session to finish

	began := time.Now()
	p.mu.Unlock()
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	p.mu.Lock()
	r.account.queuedNanos.Add(int64(time.Since(began)))
	if c := r.class; c != nil {
		c.totals.Queued++
		c.totals.QueueTime += time.Since(began)
	}

	if i := slices.Index(p.waiting, r); i >= 0 {
		p.waiting = slices.Delete(p.waiting, i, i+1)
		p.dispatch()
		return context.Cause(ctx)
	}
	return r.err
}

// settle grants or refuses a request, unless it must wait. The given others came before it and still wait.
func (p *Pool) settle(r *request, ahead []*request) (settled bool, refusal error) {
	switch r.gate {
	case ShareGate:
		return p.grantShare(r, ahead), nil
	case GrowthGate:
		return p.settleGrowth(r)
	default:
		return p.grantSlot(r, ahead), nil
	}
}

// dispatch settles, in order, each request that need not wait any more.
func (p *Pool) dispatch() {
	for i := 0; i < len(p.waiting); {
		r := p.waiting[i]
		settled, err := p.settle(r, p.waiting[:i])
		if !settled {
			i++
			continue
		}
		p.waiting = slices.Delete(p.waiting, i, i+1)
		r.err = err
		close(r.done)
	}
}

func (a *Account) waitingAt() Gate {
	for _, r := range a.pool.waiting {
		if r.account == a {
			return r.gate
		}
	}
	return NoGate
}

// watchInterval is how often stalls are sampled. A wait that spans two samples is a stall.
const watchInterval = 50 * time.Millisecond

// watch runs while anyone waits. It finds the sessions that have stalled, and the limits that have been altered.
func (p *Pool) watch() {
	for p.watchOnce() {
		time.Sleep(watchInterval)
	}
}

// watchOnce is one step of watch, and reports whether anyone still waits.
func (p *Pool) watchOnce() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.waiting) == 0 {
		for a := range p.accounts {
			a.sampled, a.stalled = NoStall, NoStall
		}
		p.watching = false
		return false
	}
	for a := range p.accounts {
		if a.inCommand.Load() {
			a.sampleStall()
		} else {
			a.sampled, a.stalled = NoStall, NoStall
		}
	}
	committed := p.catalog()
	for oid, c := range p.classes {
		if definition := committed.ResourceClass(oid); definition != nil {
			c.ResourceClass = definition
		}
	}
	p.dispatch()
	return true
}

// sampleStall takes a stalled session's share away for good, since many might wake at once.
func (a *Account) sampleStall() {
	stall := a.stall()
	a.stalled = NoStall
	if stall == a.sampled {
		a.stalled = stall
	}
	a.sampled = stall
	if a.stalled != NoStall {
		a.setMemory(a.used, 0)
	}
}
