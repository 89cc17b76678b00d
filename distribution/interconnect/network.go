// Package interconnect carries batches between the slices of a running plan,
// and notices if they ever all wait on each other.
//
// Each sender has a bounded queue for each receiver, so a slow reader stalls its
// senders. Every goroutine of a statement is a Process and waits only here, for a
// queue or a Latch. So when none is left running, the statement is deadlocked
// for certain, and fails with the chain of waits.
//
// This package is part of the engine's inside and has no stable API.
package interconnect

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Network connects the goroutines of one statement. The zero Network is ready for use.
type Network struct {
	mu        sync.Mutex
	processes []*Process
	running   int
	err       error
}

// Process is one goroutine of a statement.
type Process struct {
	network        *Network
	slice, segment int
	resume         sync.Cond
	waitingFor     waitable // nil while it runs
}

// A waitable explains a wait for the deadlock report.
type waitable interface {
	// blame says what p waits for, and who would have to act, if known.
	blame(p *Process) (string, *Process)
}

// NewProcess registers a goroutine, which counts as running until it calls Exit.
// Call it before starting the goroutine.
func (n *Network) NewProcess(slice, segment int) *Process {
	p := &Process{network: n, slice: slice, segment: segment}
	p.resume.L = &n.mu
	n.mu.Lock()
	defer n.mu.Unlock()
	n.processes = append(n.processes, p)
	n.running++
	return p
}

// Exit ends a process.
func (p *Process) Exit() {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	p.network.stopped()
}

func (p *Process) String() string { return fmt.Sprintf("slice%d on segment %d", p.slice, p.segment) }

// Fail ends every wait, now and later, with err. The first failure stands.
func (n *Network) Fail(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fail(err)
}

// Err returns the first failure.
func (n *Network) Err() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.err
}

func (n *Network) fail(err error) {
	if n.err == nil {
		n.err = err
	}
	for _, p := range n.processes {
		p.wake(p.waitingFor)
	}
}

// wait blocks, with the network locked, until someone wakes p.
func (p *Process) wait(on waitable) {
	p.waitingFor = on
	p.network.stopped()
	for p.waitingFor != nil {
		p.resume.Wait()
	}
}

// wake resumes p if it waits on the given thing. The waker counts it as running,
// so the count is never zero while a wake-up is on its way.
func (p *Process) wake(on waitable) {
	if p != nil && on != nil && p.waitingFor == on {
		p.waitingFor = nil
		p.network.running++
		p.resume.Signal()
	}
}

func (n *Network) stopped() {
	n.running--
	if n.running > 0 {
		return
	}
	if i := slices.IndexFunc(n.processes, func(p *Process) bool { return p.waitingFor != nil }); i >= 0 {
		n.fail(deadlockReport(n.processes[i]))
	}
}

func deadlockReport(first *Process) error {
	var chain []string
	var seen []*Process
	for p := first; p != nil && p.waitingFor != nil && !slices.Contains(seen, p); {
		what, next := p.waitingFor.blame(p)
		chain = append(chain, fmt.Sprintf("%s waits %s.", p, what))
		seen, p = append(seen, p), next
	}
	return pgerr.Internal("motion deadlock detected").Detail("%s", strings.Join(chain, "\n"))
}

// Latch lets processes wait until a number of others have finished.
type Latch struct {
	network *Network
	name    string
	pending []*Process
	waiters []*Process
}

// NewLatch returns a latch that opens when each of the processes has called Done.
func (n *Network) NewLatch(name string, processes []*Process) *Latch {
	return &Latch{network: n, name: name, pending: slices.Clone(processes)}
}

// Done says that p has finished its part.
func (l *Latch) Done(p *Process) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	l.pending = slices.DeleteFunc(l.pending, func(q *Process) bool { return q == p })
	if len(l.pending) == 0 {
		for _, waiter := range l.waiters {
			waiter.wake(l)
		}
	}
}

// Wait returns when the latch is open or the statement has failed.
func (l *Latch) Wait(p *Process) error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	for len(l.pending) > 0 && l.network.err == nil {
		l.waiters = append(l.waiters, p)
		p.wait(l)
	}
	return l.network.err
}

func (l *Latch) blame(*Process) (string, *Process) {
	return fmt.Sprintf("for %s, which %s is working on", l.name, l.pending[0]), l.pending[0]
}
