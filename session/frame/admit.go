package frame

import (
	"errors"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func demandOf(p *plan.Plan) admission.Demand {
	const nanosPerUnit = 1000 // EXPLAIN shows microseconds
	footprint := p.Footprint()
	demand := admission.Demand{Working: footprint.Working, Kept: footprint.Kept}
	for _, root := range p.Roots() {
		demand.Cost += root.Head().Cost / nanosPerUnit
	}
	return demand
}

// admit returns once the plan may run, or go on in another command. A commit never waits.
func (e *Execution) admit() error {
	if e.frame.txn.committing || e.rewound {
		return nil
	}
	demand := e.plan.demand
	if e.yielded {
		demand = admission.Demand{} // a cursor keeps the memory that it has, and needs only a slot
	}
	if err := e.frame.backend.Account.Admit(e.ctx, demand, e.env.settings.LockTimeout); err != nil {
		return err
	}
	if e.paced {
		return e.reserveIdleMemory()
	}
	return nil
}

// reserveIdleMemory counts the goroutines and batches of a plan that may stay open without running.
func (e *Execution) reserveIdleMemory() error {
	const bytesPerWorkerAndNode = 16 << 10
	physical := e.plan.physical
	bytes := int64(physical.Nodes*physical.Segments) * bytesPerWorkerAndNode
	e.idleMemory.Budget = e.options.Memory
	err := e.idleMemory.Require(e.ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, "an open cursor").Hint("Close those that are no longer needed.")
	}
	return err
}
