package session

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// execution is a running plan. It may outlive the command that started it, as a cursor's does.
type execution struct {
	session *Session
	planned *planned
	options executor.Options
	run     *executor.Run
	ctx     context.Context
	cancel  context.CancelCauseFunc
	// yielded is set once rows have left, after which the statement cannot start again.
	yielded bool
}

func (v *view) executorOptions(env function.Env, snapshot *storage.Snapshot, params []types.Value) executor.Options {
	engine := v.session.engine
	return executor.Options{
		Txn: v.txn, Snapshot: snapshot, Env: env, Params: params, Memory: engine.memory, Spill: v.txn.SpillDir(), QueueDepth: v.values.QueueDepth,
	}
}

// execute starts a plan, and takes over the snapshot.
func (s *Session) execute(p *planned, snapshot *storage.Snapshot, params []types.Value, analyze bool) *execution {
	v := s.view()
	e := &execution{session: s, planned: p}
	e.options = v.executorOptions(runningView{v, e}, snapshot, params)
	e.options.Analyze = analyze
	e.ctx, e.cancel = context.WithCancelCause(context.Background())
	e.run = executor.Start(e.ctx, p.plan, e.options)
	return e
}

func (e *execution) next() (*vector.Batch, error) {
	e.session.awaitExecution(e.cancel)
	defer e.session.awaitExecution(nil)
	for {
		batch, err := e.run.Next()
		if e.yielded || !errors.Is(err, storage.ErrRestart) {
			e.yielded = true
			return batch, err
		}
		// Another transaction has changed the statement's rows. It keeps its locks, and reads afresh.
		e.run.Close()
		e.options.Snapshot.Restart()
		e.options.Snapshot.Close()
		e.options.Snapshot = e.session.snapshot()
		e.run = executor.Start(e.ctx, e.planned.plan, e.options)
	}
}

func (e *execution) close() {
	e.cancel(nil)
	e.run.Close()
	e.options.Snapshot.Close()
}

// drain runs to the end, and shows each batch to consume if that is not nil.
func (e *execution) drain(consume func(*vector.Batch) error) error {
	for {
		batch, err := e.next()
		if batch == nil || err != nil {
			return err
		}
		if consume != nil {
			if err := consume(batch); err != nil {
				return err
			}
		}
	}
}

// runBound plans and runs a tree that DDL or COPY has built, and returns the number of rows that it changed.
func (s *Session) runBound(bound *bind.Result, consume func(*vector.Batch) error) (int64, error) {
	p, snapshot, err := s.optimize(bound, "")
	if err != nil {
		return 0, err
	}
	e := s.execute(p, snapshot, s.arguments.values, false)
	defer e.close()
	err = e.drain(consume)
	return e.run.Affected(), err
}

// query starts a statement that the optimizer plans.
func (s *Session) query(st *statement, args arguments) (*result, error) {
	command := commandOf(st.Node)
	p, snapshot, err := s.plan(st, args.types, command)
	if err != nil {
		return nil, err
	}
	e := s.execute(p, snapshot, args.values, false)
	r := &result{fields: p.bound.Fields, returnsRows: p.bound.ReturnsRows, rows: e}
	r.writes = slices.ContainsFunc(p.bound.Uses, func(u *bind.Use) bool { return u.Access == bind.Write })
	r.tag = func(sent int64) string {
		switch command {
		case "SELECT":
			return "SELECT " + strconv.FormatInt(sent, 10)
		case "INSERT":
			return "INSERT 0 " + strconv.FormatInt(e.run.Affected(), 10)
		}
		return command + " " + strconv.FormatInt(e.run.Affected(), 10)
	}
	return r, nil
}

// runningView is the session as the functions of a running plan see it.
type runningView struct {
	*view
	execution *execution
}

// PastRows implements keyed.Past.
func (v runningView) PastRows(c *function.Call, query *keyed.Query) function.RowGenerator {
	return &pastRows{call: c, Query: query, snapshot: v.execution.options.Snapshot}
}
