package frame

import (
	"context"
	"errors"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// Execution is a running plan. It may outlive the command that started it, as a cursor's does.
type Execution struct {
	frame   *Frame
	plan    *Plan
	env     Env
	options executor.Options
	run     *executor.Run
	// measured is zero unless others may watch the plan.
	measured stats.Plan

	ctx context.Context
	// cancel is set if ctx is the execution's own, and not the frame's.
	cancel context.CancelCauseFunc

	// yielded is set once rows have left, after which the statement cannot start again.
	yielded bool
	closed  bool
	// rewound is set once it serves a second statement, for which it has been admitted already.
	rewound bool

	// paced is set if the plan may stay open between commands, and idleMemory then pays for it.
	paced      bool
	idleMemory memory.Reservation
}

// runQuery starts a statement that the optimizer plans.
func (f *Frame) runQuery(st *Statement) (*Result, error) {
	command := parse.CommandOf(st.Node)
	p, snapshot, err := f.planStatement(st, command)
	if err != nil {
		return nil, err
	}
	e := f.start(p, snapshot, false)
	r := &Result{Fields: p.bound.Fields, ReturnsRows: p.bound.ReturnsRows, Rows: e, RunsToEnd: p.writes(), Cursor: p.bound.Cursor, Tag: command}
	if command == "SELECT" {
		r.CountsRows = true
	} else {
		r.modification = e
	}
	return r, nil
}

// RunBound plans and runs a tree that DDL or COPY has built, and returns the number
// of rows that it changed. It shows each batch to consume, if that is not nil.
func (f *Frame) RunBound(bound *bind.Result, consume func(*vector.Batch) error) (int64, error) {
	p, snapshot, err := f.planBound(bound, "")
	if err != nil {
		return 0, err
	}
	e := f.start(p, snapshot, false)
	err = drain(e, consume)
	return e.run.Affected(), err
}

// start starts a plan with the frame's arguments, and takes over a snapshot from takeSnapshot.
func (f *Frame) start(p *Plan, snapshot *storage.Snapshot, analyze bool) *Execution {
	c := f.context()
	e := &Execution{frame: f, plan: p, ctx: f.ctx}
	e.env = Env{statementContext: c, frame: &f.inherited, bound: p.bound, snapshot: snapshot, turn: turn.NewTaken()}
	e.options = executor.Options{
		Txn:        c.txn,
		Snapshot:   snapshot,
		Env:        &e.env,
		Params:     f.args.Values,
		Memory:     f.backend.Account.Budget(),
		Spill:      c.txn.SpillDir(),
		QueueDepth: c.settings.QueueDepth,
		Moved:      &f.backend.Running.MotionRows,
		Rewindable: p.rewindable && !analyze,
	}
	e.options.Workers = p.physical.Segments
	if !analyze { // which counts each segment's rows
		e.options.Workers = executor.WorkersFor(p.physical.Segments)
	}
	isWatched := f.isWatched(p)
	if analyze || isWatched {
		e.options.Profile = plan.NewProfile(p.physical, e.options.Workers)
	}
	if isWatched {
		e.measured = f.measuredPlan(p, e.options.Profile)
	}
	if p.bound.CallsRoutines {
		e.options.Turn = e.env.turn
	}
	if !f.txn.committing { // others may be waiting for a commit's locks
		e.options.Timeslices = f.backend.Account
	}
	if !f.InFunction() {
		// A cursor must survive the cancelling of another statement, so a plan
		// shares a command's fate only while that command waits for its rows.
		e.ctx, e.cancel = context.WithCancelCause(f.ownContext())
	}
	e.run = executor.Start(e.ctx, p.physical, e.options)
	return e
}

// Next implements Stream.
func (e *Execution) Next() (*vector.Batch, error) {
	if e.cancel != nil {
		host := e.frame.backend.Host
		previous := host.Await(e.cancel)
		defer func() { host.Await(previous) }()
	}
	e.show()
	if err := e.admit(); err != nil {
		return nil, err
	}
	// The plan calls functions only while its reader waits.
	e.env.turn.Give()
	defer e.env.turn.TakeBack()
	remotes := &e.frame.backend.Remotes
	remoteWrites := remotes.Writes()
	for {
		batch, err := e.run.Next()
		if !errors.Is(err, storage.ErrRestart) || !e.canRestart() || remotes.Writes() != remoteWrites {
			e.yielded = true
			return batch, err
		}
		e.restart()
	}
}

// canRestart is false for a statement that reads its caller's snapshot, which only the caller can replace.
func (e *Execution) canRestart() bool {
	return e.frame.snapshot == nil && !e.yielded
}

// restart undoes the statement, whose rows another transaction has changed, and
// starts it on a new snapshot. It keeps its locks, so those rows cannot change again.
func (e *Execution) restart() {
	e.run.Close()
	e.env.snapshot.Restart()
	e.env.snapshot.Close()
	e.env.snapshot = e.frame.takeSnapshot()
	e.options.Snapshot = e.env.snapshot
	e.run = executor.Start(e.ctx, e.plan.physical, e.options)
}

// Close implements Stream.
func (e *Execution) Close() {
	e.run.Close() // first, or the cancel would start a goroutine to tell the run
	if e.cancel != nil {
		e.cancel(nil)
	}
	e.hideIfNested()
	e.idleMemory.Release()
	e.env.snapshot.Close()
	if !e.closed {
		e.closed = true
		e.env.turn.Give() // to the checks that it has deferred
	}
	e.frame.SendFileNotices()
}

// Pace says that the caller takes the rows in parts, and may not want them all.
func (e *Execution) Pace() {
	e.paced = true
	e.run.Pace()
}

// Uses reports whether the statement reads or writes a relation.
func (e *Execution) Uses(relation catalog.OID) bool { return uses(e.plan.bound, relation) }
