package executor

import (
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution/interconnect"
	"github.com/gpgo/gpgo/optimizer/plan"
)

// job is work that runs once for a statement, to its end, whoever asks for it first.
type job struct {
	once  sync.Once
	gang  *gang
	latch *interconnect.Latch
	// remaining counts the workers that have yet to consume their input.
	remaining atomic.Int32
	// complete lets later callers skip the latch.
	complete atomic.Bool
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
	r := caller.run
	source := spec.input
	slice := caller.slice
	// Segments share memory, so one copy of a broadcast serves them all.
	broadcast, _ := spec.input.(*plan.Motion)
	if broadcast != nil && broadcast.Kind == plan.Broadcast {
		source = broadcast.Input
		slice = broadcast.Slice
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
		w.collecting = broadcast
		processes = append(processes, w.process)
	}
	j.latch = r.network.NewLatch(spec.name, processes)
	j.remaining.Store(int32(len(processes)))
	if spec.prepare != nil {
		spec.prepare(len(processes))
	}
	body := func(w *worker) error { return j.work(w, spec) }
	finish := func(w *worker) { j.latch.Done(w.process) }
	if host != nil {
		return func() { j.gang.work(j.gang.workers[0], body, finish) }
	}
	j.gang.start(body, finish)
	return nil
}

// work is one worker's part in the job.
func (j *job) work(w *worker, spec jobSpec) error {
	input := w.open(spec.input)
	defer input.close()
	if err := spec.consume(w, input); err != nil {
		return err
	}
	isLast := j.remaining.Add(-1) == 0
	if !isLast || spec.conclude == nil {
		return nil
	}
	return spec.conclude(w)
}
