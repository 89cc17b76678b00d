// Package timeslice makes busy goroutines take turns, and lets network traffic in between.
//
// Go's scheduler knows no weights, preempts only every 10 ms, and polls the network
// only when it has nothing else to run. So a point lookup would wait that long beside
// any scan. Here a goroutine that has used its slice sleeps until the network is next
// polled, which is when all the others have used theirs: one round. A goroutine of
// less weight sits out several. When nobody else wants the processor, a round takes
// a few microseconds, so none is left idle.
//
// This package is part of the engine's inside and has no stable API.
package timeslice

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	slice = 100 * time.Microsecond
	// firstSlice lets a short statement finish without giving way at all. Its goroutines share it.
	firstSlice = time.Millisecond
	// lull is how long a Follower goes on giving way after the last statement did.
	lull = 20 * time.Millisecond
)

// Policy says how much a goroutine gives way. Any goroutine may use it.
type Policy interface {
	// Rounds returns how many to sit out after each slice, on average.
	Rounds(now time.Time) float64
}

// Timer is one goroutine's slice. Without a Policy it never gives way.
type Timer struct {
	policy Policy
	ends   time.Time
	// owed is the rounds that it has yet to sit out.
	owed float64
}

// NewTimer returns a Timer for a goroutine of a statement that started at the given time.
func NewTimer(policy Policy, started time.Time) Timer {
	return Timer{policy: policy, ends: started.Add(firstSlice)}
}

// Check gives way if the slice is over. Call it every few tens of microseconds, and with no lock held.
func (t *Timer) Check() {
	if t.policy == nil {
		return
	}
	now := time.Now()
	if now.Before(t.ends) {
		return
	}
	t.owed += t.policy.Rounds(now)
	if t.owed >= 1 && t.policy != (following{}) {
		lastGivenWay.Store(now.UnixNano())
	}
	for t.owed >= 1 {
		rounds.sitOut()
		t.owed--
		now = time.Now()
		if t.policy.Rounds(now) == 0 {
			t.owed = 0
		}
	}
	t.ends = now.Add(slice)
}

// Follower returns a Timer for a long loop that does not know its statement. It gives way while statements do, so as not to hold up their rounds.
func Follower() Timer {
	return Timer{policy: following{}, ends: time.Now().Add(slice)}
}

type following struct{}

// lastGivenWay is when a statement last gave way, in nanoseconds since the epoch.
var lastGivenWay atomic.Int64

// Rounds implements Policy.
func (following) Rounds(now time.Time) float64 {
	if now.UnixNano()-lastGivenWay.Load() < int64(lull) {
		return 1
	}
	return 0
}

// rounds is the process's, as the scheduler is.
var rounds roundKeeper

type roundKeeper struct {
	mu sync.Mutex
	// current is closed when the round ends. It is nil if nobody waits.
	current chan struct{}
	// wakeup is a pipe whose byte comes back with the next poll of the network.
	wakeup struct {
		reader syscall.RawConn
		writer *os.File
	}
}

// sitOut returns when the round is over. The first to come waits for the poll, and wakes the others.
func (k *roundKeeper) sitOut() {
	k.mu.Lock()
	if round := k.current; round != nil {
		k.mu.Unlock()
		<-round
		return
	}
	round := make(chan struct{})
	k.current = round
	k.mu.Unlock()

	k.awaitPoll()
	runtime.Gosched() // those whom the same poll woke go first

	k.mu.Lock()
	k.current = nil
	k.mu.Unlock()
	close(round)
}

// awaitPoll sleeps until the runtime polls the network. If the process is out of descriptors, it does not.
func (k *roundKeeper) awaitPoll() {
	if k.wakeup.reader == nil {
		reader, writer, err := os.Pipe()
		if err != nil {
			return
		}
		k.wakeup.writer = writer
		if k.wakeup.reader, err = reader.SyscallConn(); err != nil {
			return
		}
	}
	var token [1]byte
	written := false
	_ = k.wakeup.reader.Read(func(fd uintptr) (done bool) {
		if !written {
			written = true
			_, err := k.wakeup.writer.Write(token[:])
			return err != nil
		}
		_, _ = syscall.Read(int(fd), token[:])
		return true
	})
}
