package executor

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution/interconnect"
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
	// segment is the worker's place among the gang's workers.
	segment, gang int
	slice         int

	// collecting is a Broadcast whose rows this worker's job takes without a queue.
	collecting *plan.Motion
	// rerunning is set while opening a tree that will be opened again.
	rerunning bool
	// rounds has the last round of each Recursive, by its first column.
	rounds map[logical.ColumnID]*rowStore
	// private has the Materializes that are not prefetched.
	private map[*plan.Materialize]*privateRows
}

func (r *Run) newWorker(ctx context.Context, process *interconnect.Process, segment, gang int) *worker {
	w := &worker{run: r, ctx: ctx, process: process, segment: segment, gang: gang}
	w.eval = &eval.Context{Ctx: ctx, Env: r.options.Env, Params: r.options.Params, Subquery: w.subquery}
	return w
}

func (w *worker) close() {
	for _, rows := range w.private {
		rows.close()
	}
	w.private = nil
}

// interrupted returns why the worker should stop, if it should.
func (w *worker) interrupted() error {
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

func (w *worker) record(n plan.Node, usage plan.Usage) { w.run.profile.Add(n, w.segment, usage) }

// guarded turns a panic into an error, so that a bug fails only its statement.
func guarded(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Recovered(r)
		}
	}()
	return f()
}

// gang is the workers of a slice or a job. An error stops them all, and is kept
// for whoever reads their result.
type gang struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers []*worker
}

// newGang makes workers for a node. If host is set, the only worker is to run on its goroutine.
func (r *Run) newGang(ctx context.Context, n plan.Node, slice int, host *worker) *gang {
	g := &gang{workers: make([]*worker, r.plan.Gang(n))}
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
	if err := guarded(func() error { defer w.close(); return body(w) }); err != nil {
		g.cancel(err)
	}
}

func (g *gang) start(body func(*worker) error, finish func(*worker)) {
	for _, w := range g.workers {
		w.run.goroutines.Go(func() {
			defer w.process.Exit()
			g.work(w, body, finish)
		})
	}
}

func (g *gang) err() error { return context.Cause(g.ctx) }

// job is work that runs once for a statement, to its end, whoever asks for it first.
type job struct {
	once      sync.Once
	gang      *gang
	latch     *interconnect.Latch
	remaining atomic.Int32
	complete  atomic.Bool
}

// jobSpec says what a job does.
type jobSpec struct {
	name  string
	input plan.Node
	// prepare runs first, with the number of workers.
	prepare func(workers int)
	// consume runs on each worker, and conclude, if set, on the last to finish.
	consume  func(w *worker, input operator) error
	conclude func(w *worker) error
}

// await starts the job if no one has, and waits for its end. Its error is the statement's
// failure, not the job's own, which err returns.
func (j *job) await(w *worker, spec func() jobSpec) error {
	if j.complete.Load() {
		return nil
	}
	var runHere func()
	j.once.Do(func() { runHere = j.start(w, spec()) })
	if runHere != nil {
		runHere()
	}
	if err := j.latch.Wait(w.process); err != nil {
		return err
	}
	j.complete.Store(true)
	return nil
}

// result is await for a reader, to whom the job's error matters.
func (j *job) result(w *worker, spec func() jobSpec) error {
	if err := j.await(w, spec); err != nil {
		return err
	}
	return j.gang.err()
}

// start starts the job's goroutines or, if one is enough, returns its work for the caller to do.
func (j *job) start(caller *worker, spec jobSpec) (runHere func()) {
	r, source, slice := caller.run, spec.input, caller.slice
	// Segments share memory, so one copy of a broadcast serves them all.
	broadcast, _ := spec.input.(*plan.Motion)
	if broadcast != nil && broadcast.Kind == plan.Broadcast {
		source, slice = broadcast.Input, broadcast.Slice
	} else {
		broadcast = nil
	}
	var host *worker
	if r.plan.Gang(source) == 1 {
		host = caller
	}
	j.gang = r.newGang(r.ctx, source, slice, host)
	var processes []*interconnect.Process
	for _, w := range j.gang.workers {
		w.collecting, processes = broadcast, append(processes, w.process)
	}
	j.latch = r.network.NewLatch(spec.name, processes)
	j.remaining.Store(int32(len(processes)))
	if spec.prepare != nil {
		spec.prepare(len(processes))
	}
	body := func(w *worker) error {
		input := w.open(spec.input)
		defer input.close()
		if err := spec.consume(w, input); err != nil || j.remaining.Add(-1) > 0 || spec.conclude == nil {
			return err
		}
		return spec.conclude(w)
	}
	finish := func(w *worker) { j.latch.Done(w.process) }
	if host != nil {
		return func() { j.gang.work(j.gang.workers[0], body, finish) }
	}
	j.gang.start(body, finish)
	return nil
}
