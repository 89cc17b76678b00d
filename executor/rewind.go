package executor

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// Building a plan's operators costs more than a row or two take to pass through them. So the
// run of a small plan can be rewound, and keeps its compiled expressions, its buffers and its writer.

// CanRewind reports whether a plan runs on its caller's goroutine alone, through operators that can start again.
func CanRewind(p *plan.Plan) bool {
	if len(p.Effects) > 0 || len(p.SubPlans) > 0 {
		return false
	}
	for n := p.Root; ; n = n.Inputs()[0] {
		switch n := n.(type) {
		case *plan.Values, *plan.IndexScan:
			return true
		case *plan.Compute, *plan.Filter, *plan.Barrier:
		case *plan.Motion:
			if p.Gang(n.Input) > 1 { // or else its input runs here
				return false
			}
		case *plan.Modify:
			if n.From.Sink != nil {
				return false
			}
		default:
			return false
		}
	}
}

// Rewind readies a closed run for another statement of its transaction, and reports whether it could.
func (r *Run) Rewind(snapshot *storage.Snapshot, params []types.Value) bool {
	if !r.options.Rewindable || !r.closed || r.failure != nil {
		return false
	}
	if r.statement != nil && !r.statement.Rewind(snapshot) {
		return false
	}
	r.options.Snapshot = snapshot
	r.options.Params = params
	r.top.eval.Params = params
	if r.top.values == nil {
		r.top.values = new(eval.ValueCache)
	}
	r.affected.Store(0)
	r.tryFailed.Store(false)
	r.ended, r.closed = false, false
	r.rewinds++
	return true
}

// rewinding starts an operator when its first batch is asked for, as deferred does, and again whenever its run is rewound.
type rewinding struct {
	run     *Run
	start   func() (operator, error)
	cleanup func()
	// startedAt is the run's rewinds when it last started or closed, or -1.
	startedAt int
	current   operator
}

func (w *worker) rewinding(start func() (operator, error), cleanup func()) operator {
	return &rewinding{run: w.run, start: start, cleanup: cleanup, startedAt: -1}
}

func (r *rewinding) next() (b *vector.Batch, err error) {
	if r.startedAt != r.run.rewinds {
		r.startedAt = r.run.rewinds
		if r.current, err = r.start(); err != nil {
			return nil, err
		}
	}
	if r.current != nil {
		b, err = r.current.next()
	}
	if b == nil && err == nil {
		r.close()
	}
	return b, err
}

func (r *rewinding) close() {
	r.startedAt = r.run.rewinds
	if r.current != nil {
		r.current.close()
		r.current = nil
	}
	if r.cleanup != nil {
		r.cleanup()
	}
}
