package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// planned is a statement's plan, with all that the plan rests on.
type planned struct {
	bound   *bind.Result
	plan    *plan.Plan
	context planContext
	// rows has the size that each table had.
	rows map[*catalog.Table]float64
}

// planContext is what decides the meaning of a statement's text.
type planContext struct {
	catalog    uint64
	settings   string
	role       catalog.OID
	tempSchema *catalog.Schema
}

func (v *view) planContext() planContext {
	return planContext{v.scope.Catalog.Version(), v.values.PlanKey, v.role, v.scope.Schema(catalog.TempSchemaAlias)}
}

// commandOf returns the tag of a statement that the optimizer plans, or "".
func commandOf(n *pg.Node) string {
	switch n.Node.(type) {
	case *pg.Node_SelectStmt:
		if intoClause(n.GetSelectStmt()) == nil {
			return "SELECT"
		}
	case *pg.Node_InsertStmt:
		return "INSERT"
	case *pg.Node_UpdateStmt:
		return "UPDATE"
	case *pg.Node_DeleteStmt:
		return "DELETE"
	case *pg.Node_MergeStmt:
		return "MERGE"
	}
	return ""
}

func intoClause(s *pg.SelectStmt) *pg.IntoClause {
	for s.Larg != nil {
		s = s.Larg
	}
	return s.IntoClause
}

func isQuery(n *pg.Node) bool { return commandOf(n) != "" }

// current returns a statement's last plan, with its relations locked, or nil if it no longer holds.
func (s *Session) current(st *statement, params bind.Params) (*planned, error) {
	p := st.planned.Load()
	if p == nil || p.context != s.view().planContext() || !params.Open && !slices.Equal(p.bound.Params, params.Types) {
		return nil, nil
	}
	for _, use := range p.bound.Uses {
		if err := (live{s}).Lock(use.Object.Head().OID, use.Access); err != nil {
			return nil, err
		}
	}
	if v := s.view(); p.context != v.planContext() || v.readsOutOfDate(p.bound) {
		return nil, nil
	}
	return p, nil
}

// outgrown reports whether a table's size has changed so much that another plan may be better.
func (p *planned) outgrown(snapshot *storage.Snapshot) bool {
	const slack = 100
	for table, then := range p.rows {
		if now := snapshot.Stats(table).Rows; now > 2*then+slack || then > 2*now+slack {
			return true
		}
	}
	return false
}

// plan returns a statement's plan, and the snapshot for running it, which the caller closes.
func (s *Session) plan(st *statement, paramTypes []types.T, command string) (*planned, *storage.Snapshot, error) {
	params := bind.Params{Types: paramTypes}
	p, err := s.current(st, params)
	if err != nil {
		return nil, nil, err
	}
	if p != nil {
		if err := s.view().authorize(p.bound, command); err != nil {
			return nil, nil, err
		}
		snapshot := s.snapshot()
		if !p.outgrown(snapshot) {
			return p, snapshot, nil
		}
		snapshot.Close()
	}
	// A change of the catalog during binding leaves the plan with an old context, so it is used only once.
	before := s.view().planContext()
	bound, err := bind.Statement(live{s}, st.Node, params)
	if err != nil {
		return nil, nil, err
	}
	p, snapshot, err := s.optimize(bound, command)
	if err == nil && !bound.Transient {
		p.context = before
		st.planned.Store(p)
	}
	return p, snapshot, err
}

var motionChoices = map[string]optimizer.MotionChoice{
	"auto": optimizer.MotionAuto, "redistribute": optimizer.MotionRedistribute, "broadcast": optimizer.MotionBroadcast,
}

func (s *Session) optimize(bound *bind.Result, command string) (_ *planned, _ *storage.Snapshot, err error) {
	if err := s.view().authorize(bound, command); err != nil {
		return nil, nil, err
	}
	v, snapshot := s.view(), s.snapshot()
	p := &planned{bound: bound, rows: map[*catalog.Table]float64{}}
	defer func() {
		if p.plan == nil {
			snapshot.Close()
		}
	}()
	p.plan, err = optimizer.Optimize(s.ctx, bound.Query, v.optimizerOptions(v, func(table *catalog.Table) storage.TableStats {
		stats := snapshot.Stats(table)
		p.rows[table] = stats.Rows
		return stats
	}))
	return p, snapshot, err
}

func (v *view) optimizerOptions(env function.Env, stats func(*catalog.Table) storage.TableStats) optimizer.Options {
	options := v.session.engine.options
	return optimizer.Options{
		Segments: options.Segments, Env: env, Motion: motionChoices[v.values.Motion], Without: options.Without, Stats: stats,
		Indexes: func(table *catalog.Table) []*catalog.Index {
			return slices.DeleteFunc(catalog.Dependents[*catalog.Index](v.scope.Catalog, table.OID), func(i *catalog.Index) bool { return i.Table != table.OID })
		},
	}
}

func (v *view) executorOptions(env function.Env, snapshot *storage.Snapshot, params []types.Value) executor.Options {
	engine := v.session.engine
	return executor.Options{
		Txn: v.txn, Snapshot: snapshot, Env: env, Params: params, Memory: engine.memory, Spill: engine.store.SpillDir(), QueueDepth: v.values.QueueDepth,
	}
}

// authorize checks a statement's privileges. Command is empty if it is only to be explained.
func (v *view) authorize(bound *bind.Result, command string) error {
	for _, use := range bound.Uses {
		if err := v.scope.Catalog.Require(cmp.Or(use.Role, v.role), use.Object, use.Privileges, use.Columns); err != nil {
			return err
		}
		if use.Access != bind.Read && command != "" && !v.scope.IsTemporary(use.Object) {
			if err := v.writable(command); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *view) writable(command string) error {
	if v.values.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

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
	// watched is the command whose cancellation now stops the run.
	watched context.Context
	unwatch func() bool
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
	if ctx := e.session.ctx; e.watched != ctx {
		e.pause()
		e.watched, e.unwatch = ctx, context.AfterFunc(ctx, func() { e.cancel(context.Cause(ctx)) })
	}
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

// pause lets the run outlive the current command.
func (e *execution) pause() {
	if e.watched != nil {
		e.unwatch()
		e.watched = nil
	}
}

func (e *execution) close() {
	e.pause()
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
			return fmt.Sprint("SELECT ", sent)
		case "INSERT":
			return fmt.Sprint("INSERT 0 ", e.run.Affected())
		}
		return fmt.Sprint(command, " ", e.run.Affected())
	}
	return r, nil
}
