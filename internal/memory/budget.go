// Package memory divides the server's memory limit among its users.
//
// An ordinary reservation succeeds or fails at once, and whoever is refused
// spills. Only one that is required may wait, and its Lender sees that it
// waits only for those who will finish without it.
//
// This package is part of the engine's inside and has no stable API.
package memory

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrExhausted is the answer to a requirement that no wait can meet.
var ErrExhausted = errors.New("out of memory")

// Lender is where a Budget's memory comes from. Any goroutine may use it.
type Lender interface {
	// Lend takes bytes that the borrower can do without, if they can be spared.
	Lend(bytes int64) bool
	// Await takes bytes that it cannot do without. It fails with ErrExhausted or with ctx's cause.
	Await(ctx context.Context, bytes int64) error
	Repay(bytes int64)
}

// Budget is an amount of memory that goroutines reserve from. It is a Lender to its children.
type Budget struct {
	lender     Lender // nil if the memory is its own
	limit      int64
	used, peak atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Borrowed returns a budget of at most limit bytes that draws on a lender.
func Borrowed(limit int64, lender Lender) *Budget { return &Budget{lender: lender, limit: limit} }

// Child returns a budget of at most limit bytes that draws on b.
func (b *Budget) Child(limit int64) *Budget { return Borrowed(min(limit, b.limit), b) }

// Limit returns the most that can be reserved.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns what is reserved now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most that was ever reserved.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// Lend implements Lender.
func (b *Budget) Lend(bytes int64) bool {
	used := b.used.Add(bytes)
	if used > b.limit || b.lender != nil && !b.lender.Lend(bytes) {
		b.used.Add(-bytes)
		return false
	}
	b.notePeak(used)
	return true
}

// Await implements Lender.
func (b *Budget) Await(ctx context.Context, bytes int64) (err error) {
	used := b.used.Add(bytes)
	if used > b.limit {
		err = ErrExhausted
	} else if b.lender != nil {
		err = b.lender.Await(ctx, bytes)
	}
	if err != nil {
		b.used.Add(-bytes)
		return err
	}
	b.notePeak(used)
	return nil
}

// Repay implements Lender.
func (b *Budget) Repay(bytes int64) {
	b.used.Add(-bytes)
	if b.lender != nil {
		b.lender.Repay(bytes)
	}
}

func (b *Budget) notePeak(used int64) {
	peak := b.peak.Load()
	for used > peak && !b.peak.CompareAndSwap(peak, used) {
		peak = b.peak.Load()
	}
}

// Reservation is one user's share of a Budget. It belongs to one goroutine.
type Reservation struct {
	Budget *Budget
	bytes  int64
}

// Resize changes the reservation to n bytes, if they can be spared. Shrinking always succeeds.
func (r *Reservation) Resize(n int64) bool {
	if n < r.bytes {
		r.Budget.Repay(r.bytes - n)
	} else if n > r.bytes && !r.Budget.Lend(n-r.bytes) {
		return false
	}
	r.bytes = n
	return true
}

// Require is Resize for a user that cannot do with less. It may wait for others to free the memory.
func (r *Reservation) Require(ctx context.Context, n int64) error {
	if n <= r.bytes {
		r.Resize(n)
		return nil
	}
	if err := r.Budget.Await(ctx, n-r.bytes); err != nil {
		return err
	}
	r.bytes = n
	return nil
}

// Bytes returns the size of the reservation.
func (r *Reservation) Bytes() int64 { return r.bytes }

// Release gives everything back. A nil Reservation has nothing.
func (r *Reservation) Release() {
	if r != nil {
		r.Resize(0)
	}
}
