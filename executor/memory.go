package executor

import (
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// workingBytes is what any operator may hold without asking, like its own batches.
// It lets each make progress however little is left.
const workingBytes = 256 << 10

// grant is the memory of one operator on one worker.
type grant struct {
	memory.Reservation
	w     *worker
	node  plan.Node
	share int64
	peak  int64
}

// spillable returns a grant for an operator that can do with less. It gets at most
// half of the statement's memory, shared among its workers, so that the operator
// which consumes its rows has some too.
func (w *worker) spillable(n plan.Node) *grant {
	budget := w.run.spillMemory
	return &grant{Reservation: memory.Reservation{Budget: budget}, w: w, node: n, share: budget.Limit() * 2 / 3 / int64(w.gang)}
}

// essential returns a grant for an operator that cannot spill.
func (w *worker) essential(n plan.Node) *grant {
	budget := w.run.options.Memory
	return &grant{Reservation: memory.Reservation{Budget: budget}, w: w, node: n, share: budget.Limit()}
}

// allows sets the grant to the given bytes, if it may have them.
func (g *grant) allows(bytes int64) bool {
	if beyond := max(bytes-workingBytes, 0); beyond > g.share || !g.Resize(beyond) {
		return false
	}
	g.peak = max(g.peak, bytes)
	return true
}

// require is allows where refusal fails the statement.
func (g *grant) require(bytes int64, what string) error {
	if g.allows(bytes) {
		return nil
	}
	return pgerr.New(pgerr.OutOfMemory, "out of memory").
		Detail("Could not reserve %d bytes for %s, which cannot spill to disk.", bytes, what).
		Hint("Start the server with a higher --memory-limit.")
}

func (g *grant) release() {
	g.Release()
	g.w.record(g.node, plan.Usage{Memory: g.peak})
}
