package executor

import (
	"errors"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// workingBytes is what any operator may hold without asking, like its own batches.
// It lets each make progress however little is left.
const workingBytes = 256 << 10

// reservation is the memory that one operator holds on one worker.
type reservation struct {
	memory.Reservation
	w    *worker
	node plan.Node
	// limit is the most that it may reserve, even while the budget has more.
	limit int64
	// peak is for EXPLAIN ANALYZE.
	peak int64
}

// spillable returns a reservation for an operator that can do with less. The operator's
// workers share at most two thirds of the run's spillMemory, so that the operator
// which consumes its rows has some too.
func (w *worker) spillable(n plan.Node) *reservation {
	budget := w.run.spillMemory
	limit := budget.Limit() * 2 / 3 / int64(w.gangSize)
	return &reservation{Reservation: memory.Reservation{Budget: budget}, w: w, node: n, limit: limit}
}

// essential returns a reservation for an operator that cannot spill.
func (w *worker) essential(n plan.Node) *reservation {
	budget := w.run.options.Memory
	return &reservation{Reservation: memory.Reservation{Budget: budget}, w: w, node: n, limit: budget.Limit()}
}

// tryResize sets the reservation to the given bytes, and reports whether it could have them.
func (r *reservation) tryResize(bytes int64) bool {
	beyond := max(bytes-workingBytes, 0)
	if beyond > r.limit || !r.Resize(beyond) {
		return false
	}
	r.peak = max(r.peak, bytes)
	return true
}

// require is tryResize for memory that the operator cannot do without. It may wait for other statements to end.
func (r *reservation) require(bytes int64, what string) error {
	err := r.Require(r.w.ctx, max(bytes-workingBytes, 0))
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, what)
	}
	r.peak = max(r.peak, bytes)
	return err
}

// close gives the memory back, and records its peak.
func (r *reservation) close() {
	r.Release()
	r.w.record(r.node, plan.Usage{Memory: r.peak})
}
