// Package memory divides the server's memory limit among its users.
//
// A reservation succeeds or fails at once; it never waits, so memory cannot
// take part in a deadlock. Whoever is refused spills or gives up.
//
// This package is part of the engine's inside and has no stable API.
package memory

import "sync/atomic"

// Budget is an amount of memory that goroutines reserve from.
type Budget struct {
	parent     *Budget
	limit      int64
	used, peak atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Child returns a budget of at most limit bytes that draws on b.
func (b *Budget) Child(limit int64) *Budget { return &Budget{parent: b, limit: min(limit, b.limit)} }

// Limit returns the most that can be reserved.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns what is reserved now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most that was ever reserved.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// Reserve takes n bytes if they are there.
func (b *Budget) Reserve(n int64) bool {
	used := b.used.Add(n)
	if used > b.limit || b.parent != nil && !b.parent.Reserve(n) {
		b.used.Add(-n)
		return false
	}
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return true
}

// Release returns n reserved bytes.
func (b *Budget) Release(n int64) {
	for ; b != nil; b = b.parent {
		b.used.Add(-n)
	}
}

// Reservation is one user's share of a Budget. It belongs to one goroutine.
type Reservation struct {
	Budget *Budget
	bytes  int64
}

// Resize changes the reservation to n bytes. Shrinking always succeeds.
func (r *Reservation) Resize(n int64) bool {
	if n < r.bytes {
		r.Budget.Release(r.bytes - n)
	} else if n > r.bytes && !r.Budget.Reserve(n-r.bytes) {
		return false
	}
	r.bytes = n
	return true
}

// Bytes returns the size of the reservation.
func (r *Reservation) Bytes() int64 { return r.bytes }

// Release gives everything back.
func (r *Reservation) Release() { r.Resize(0) }
