// Package executor runs physical plans.
//
// Operators pull column batches from their inputs. The top slice runs on the
// caller's goroutine; every other slice, and every job, runs as a gang of one
// goroutine for each segment. A job is something that must be complete before a
// pipeline starts: a join's inner side, a Materialize or a SubPlan. It belongs to
// the statement, starts once, and drains its own motions, which is why no segment
// can hold up another's.
//
// An operator's batch lasts until it is asked for the next. An operator closes an
// input as soon as it is done with it, so that senders never wait for it.
//
// This package is part of the engine's inside and has no stable API.
package executor

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/distribution/interconnect"
	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/timeslice"
	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/spill"
)

// Options is what a plan runs against.
type Options struct {
	Txn      *storage.Txn
	Snapshot *storage.Snapshot
	Env      function.Env
	Params   []types.Value
	Memory   *memory.Budget
	Spill    *spill.Dir
	// Timeslices, if set, has the workers give way to other statements.
	Timeslices timeslice.Policy
	// Turn, if set, is held by the functions that the plan calls, and by the plan while it writes.
	Turn turn.Turn
	// Workers, if set, is how many goroutines share a slice's segments. It divides their number, and is one only if that is.
	Workers int
	// QueueDepth is the batches that a motion's queue holds.
	QueueDepth int
	// Profile, if set, gets the run's measurements, and Moved counts the rows that it sends through motions.
	Profile *plan.Profile
	Moved   *atomic.Int64
	// Rewindable may be set for a plan that CanRewind.
	Rewindable bool
}

// Run is one execution of a plan. It belongs to one goroutine, and must be closed.
type Run struct {
	options Options
	plan    *plan.Plan
	started time.Time

	ctx context.Context
	// cancel stops the other goroutines, and stopWatch the watch on ctx that fails
	// the network. Both are nil in a rewindable run, which has only the caller's.
	cancel     context.CancelCauseFunc
	stopWatch  func() bool
	network    interconnect.Network
	goroutines sync.WaitGroup
	affected   atomic.Int64
	// spillMemory is the three quarters of the statement's memory that operators
	// which can spill may use. The rest is kept for those that cannot.
	spillMemory *memory.Budget
	tryFailed   atomic.Bool
	paced       atomic.Bool

	mu        sync.Mutex
	shared    map[sharedKey]any
	cleanups  []func()
	statement *modify.Statement

	top  *worker
	root operator
	// failure is the error that ended the run, and ended is set once it has no more rows.
	failure       error
	ended, closed bool
	// rewinds counts the times that it has been rewound.
	rewinds int
}

var errFinished = errors.New("the statement has finished")

// Start prepares to run p. Nothing happens until the first Next.
func Start(ctx context.Context, p *plan.Plan, options Options) *Run {
	r := &Run{options: options, plan: p, ctx: ctx, started: time.Now()}
	r.options.QueueDepth = max(options.QueueDepth, 1)
	if !options.Rewindable {
		r.ctx, r.cancel = context.WithCancelCause(ctx)
		r.stopWatch = context.AfterFunc(r.ctx, func() { r.network.Fail(context.Cause(r.ctx)) })
	}
	r.spillMemory = options.Memory.Child(options.Memory.Limit() / 4 * 3)
	r.top = r.newWorker(r.ctx, r.network.NewProcess(0, 0), 0, 1)
	return r
}

// Next returns the next batch of the result, valid until the next call, and nil after the last.
func (r *Run) Next() (b *vector.Batch, err error) {
	if r.ended {
		return nil, r.failure
	}
	err = guarded(func() error {
		if r.root == nil {
			r.root = r.top.openAs(r.plan.Root, r.plan.Result)
		}
		if b, err = r.root.next(); b != nil || err != nil {
			return err
		}
		r.root.close()
		r.ended = true
		return r.finishChanges()
	})
	if err == nil {
		return b, nil
	}
	if r.cancel != nil {
		r.cancel(err)
	}
	r.ended = true
	r.failure = cmp.Or(context.Cause(r.ctx), err)
	return nil, r.failure
}

// Pace says that the caller takes the result in parts, and may not want all of it.
func (r *Run) Pace() { r.paced.Store(true) }

// Affected returns how many rows the statement has changed.
func (r *Run) Affected() int64 { return r.affected.Load() }

// Close stops all of the run's goroutines, and frees its memory and temporary files.
func (r *Run) Close() {
	if r.closed {
		return
	}
	r.ended, r.closed = true, true
	if r.cancel != nil {
		r.stopWatch()
		r.cancel(errFinished)
		r.network.Fail(errFinished)
	}
	if r.root != nil {
		r.root.close()
	}
	r.top.close()
	r.goroutines.Wait()
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	if r.statement != nil {
		_ = r.statement.Close() // only temporary files, which start-up removes if this cannot
	}
	if !r.options.Rewindable {
		r.root = nil
	}
	r.cleanups = nil
	r.shared = nil
	memory.NoteFreed(r.spillMemory.Peak())
}

// onClose runs f when the run closes, after all its goroutines have ended.
func (r *Run) onClose(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cleanups = append(r.cleanups, f)
}

// sharedKey is a plan node, or a part of one, by its address.
type sharedKey any

// shared returns the state that all of a run's goroutines have in common for a key.
func shared[T any](r *Run, key sharedKey) *T {
	r.mu.Lock()
	defer r.mu.Unlock()
	state, ok := r.shared[key].(*T)
	if !ok {
		if r.shared == nil {
			r.shared = map[sharedKey]any{}
		}
		state = new(T)
		r.shared[key] = state
	}
	return state
}
