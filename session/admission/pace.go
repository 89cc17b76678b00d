package admission

import (
	"math"
	"sync/atomic"
	"time"
)

const (
	// paceLife is how long a pace holds before it is worked out again.
	paceLife = 10 * time.Millisecond
	// cheapWindow is how long a cheap statement is taken as a sign that more will come.
	cheapWindow = 5 * time.Second
	// maxRounds keeps the lightest statement from starving.
	maxRounds = 100
)

// pace is a statement's last answer to Rounds.
type pace struct {
	rounds atomic.Uint64 // a float's bits
	at     atomic.Int64  // in nanoseconds since the epoch
}

// Rounds implements timeslice.Policy. A statement gives way only if another session
// runs cheap statements, or has a weightier one at work.
func (a *Account) Rounds(now time.Time) float64 {
	if age := now.UnixNano() - a.pace.at.Load(); age < 0 || age > int64(paceLife) {
		a.pace.at.Store(now.UnixNano())
		a.pace.rounds.Store(math.Float64bits(a.workOutRounds(now)))
	}
	return math.Float64frombits(a.pace.rounds.Load())
}

func (a *Account) workOutRounds(now time.Time) float64 {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if a.group == nil {
		return 0
	}
	othersAreCheap := false
	atWork := []*Account{a}
	for other := range p.accounts {
		if other == a || other.group == nil {
			continue
		}
		othersAreCheap = othersAreCheap || now.Sub(other.lastCheap) < cheapWindow
		if other.running && now.UnixNano()-other.pace.at.Load() < int64(4*paceLife) {
			atWork = append(atWork, other)
		}
	}

	// A group's weight is split among its statements, by the priorities of their queues.
	priorities := map[*class]float64{}
	for _, other := range atWork {
		priorities[other.group] += other.priority()
	}
	weight := func(of *Account) float64 { return float64(of.group.Weight) * of.priority() / priorities[of.group] }
	least, most := weight(a), weight(a)
	for _, other := range atWork {
		least = min(least, weight(other))
		most = max(most, weight(other))
	}
	if least == most && !othersAreCheap {
		return 0
	}
	return min(most/weight(a), maxRounds)
}

func (a *Account) priority() float64 {
	const ofSuperusers = 500 // as the default queue's
	if a.queue == nil {
		return ofSuperusers
	}
	return float64(a.queue.Weight)
}
