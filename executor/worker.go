package executor

import (
	"cmp"
	"context"
	"runtime"

	"github.com/gpgo/gpgo/distribution/interconnect"
	"github.com/gpgo/gpgo/internal/timeslice"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// worker is one goroutine's part in a slice or a job.
type worker struct {
	run     *Run
	ctx     context.Context
	process *interconnect.Process
	eval    *eval.Context
	// values is nil until the run is rewound.
	values *eval.ValueCache
	// segment is the worker's place among the gangSize workers of its gang.
	segment, gangSize int
	slice             int
	timeslice         timeslice.Timer

	// collecting is a Broadcast whose rows this worker's job takes without a queue.
	collecting *plan.Motion
	// rerunning is set while opening a tree that will be opened again.
	rerunning bool
	// hasOpenedSource is set once it has opened a SourceScan, and so for all the operators above one.
	hasOpenedSource bool
	// rounds has the last round of each Recursive, by its first column.
	rounds map[logical.ColumnID]*rowStore
	// private has the Materializes that are not prefetched.
	private map[*plan.Materialize]*privateRows
}

func (r *Run) newWorker(ctx context.Context, process *interconnect.Process, segment, gangSize int) *worker {
	w := &worker{run: r, ctx: ctx, process: process, segment: segment, gangSize: gangSize}
	w.timeslice = timeslice.NewTimer(r.options.Timeslices, r.started)
	w.eval = &eval.Context{Ctx: ctx, Env: r.options.Env, Params: r.options.Params, Reruns: r.options.Rewindable, Subquery: w.subquery, TryFailed: &r.tryFailed}
	return w
}

func (w *worker) close() {
	for _, rows := range w.private {
		rows.close()
	}
	w.private = nil
}

// interrupted returns why the worker should stop, if it should. It first gives way to other work, if that is due.
func (w *worker) interrupted() error {
	w.timeslice.Check()
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	return nil
}

// leads reports whether the worker is the one to do what a node does only once.
// A tree that is rerun is whole on whichever segment runs it.
func (w *worker) leads(n plan.Node) bool { return w.segment == 0 || !n.Head().Locus.Distributed() }

func (w *worker) typesOf(ids []logical.ColumnID) []types.T {
	columnTypes := make([]types.T, len(ids))
	for i, id := range ids {
		columnTypes[i] = w.run.plan.Columns.Type(id)
	}
	return columnTypes
}

func (w *worker) record(n plan.Node, usage plan.Usage) {
	w.run.options.Profile.Add(n, w.segment, &usage)
}

// guarded turns a panic into an error, so that a bug fails only its statement.
func guarded(f func() error) (err error) {
	defer pgerr.Recover(&err)
	return f()
}

// gang is the workers of a slice or a job. An error stops them all, and is kept
// for whoever reads their result.
type gang struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers []*worker
}

// WorkersFor returns how many goroutines should share some segments. More than the processors
// gain nothing, and each has hash tables of its own and a queue to every other.
func WorkersFor(segments int) int {
	const fewest = 8
	workers := min(max(fewest, runtime.GOMAXPROCS(0)), segments)
	for segments%workers != 0 {
		workers++
	}
	return workers
}

// gangSize returns how many workers run a node. Each takes the key groups of some neighbouring segments, as if they were one.
func (r *Run) gangSize(n plan.Node) int {
	return min(r.plan.Gang(n), cmp.Or(r.options.Workers, r.plan.Segments))
}

// newGang makes workers for a node. If host is set, the only worker is to run on its goroutine.
func (r *Run) newGang(ctx context.Context, n plan.Node, slice int, host *worker) *gang {
	g := &gang{workers: make([]*worker, r.gangSize(n))}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	for segment := range g.workers {
		var process *interconnect.Process
		if host != nil {
			process = host.process
		} else {
			process = r.network.NewProcess(slice, segment)
		}
		g.workers[segment] = r.newWorker(g.ctx, process, segment, len(g.workers))
		g.workers[segment].slice = slice
	}
	return g
}

// work runs body as one of the workers, and then finish, which cannot fail.
func (g *gang) work(w *worker, body func(*worker) error, finish func(*worker)) {
	defer finish(w)
	err := guarded(func() error {
		defer w.close()
		return body(w)
	})
	if err != nil {
		g.cancel(err)
	}
}

// start runs each worker on a goroutine of its own.
func (g *gang) start(body func(*worker) error, finish func(*worker)) {
	for _, w := range g.workers {
		w.run.goroutines.Go(func() {
			defer w.process.Exit()
			g.work(w, body, finish)
		})
	}
}

func (g *gang) err() error { return context.Cause(g.ctx) }
