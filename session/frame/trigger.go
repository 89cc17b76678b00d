package frame

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// OpenTrigger implements modify.TriggerHost.
func (e *Env) OpenTrigger(ctx context.Context, call modify.TriggerCall) modify.TriggerFunction {
	if call.Trigger.Builtin != "" {
		return searchTrigger{call, ctx, catalog.RowType(call.Relation).Fields}.run
	}
	fn := catalog.Get[*catalog.Function](e.txn.Catalog(), call.Trigger.Function)
	if fn == nil { // another trigger has dropped it, and this one with it
		return func(row modify.TriggerRow) (types.Value, error) {
			if call.Event == catalog.OnDelete {
				return row.Old, nil
			}
			return row.New, nil
		}
	}
	trigger := &Trigger{
		Name:      call.Trigger.Name,
		When:      call.Trigger.Timing.String(),
		Level:     "STATEMENT",
		Operation: call.Event.Verb(),
		Relation:  call.Relation,
		Args:      call.Trigger.Args,
	}
	if call.Trigger.ForEachRow {
		trigger.Level = "ROW"
	}
	rowType := catalog.RowType(call.Relation)
	site := e.NewCallSite(ctx, Signature{Function: fn, Args: []types.T{rowType, rowType, types.Tid}, Result: rowType, Trigger: trigger})
	site.frame.triggerDepth++
	if call.Trigger.HasTransitionTables() {
		site.frame.transitions = &call
	}
	args := make([]types.Value, 3)
	return func(row modify.TriggerRow) (types.Value, error) {
		args[0], args[1], args[2] = row.Old, row.New, row.ID
		return site.Call(args, nil)
	}
}

// actingAs returns a child frame whose role is the given one.
func (f *Frame) actingAs(role catalog.OID) *Frame {
	if f.context().role == role {
		return f.child()
	}
	return f.AsRole(role)
}

// ForAction implements modify.TriggerHost. PostgreSQL's actions are triggers themselves, and run as the table's owner.
func (e *Env) ForAction(ctx context.Context, owner catalog.OID) function.Env {
	f := (&Frame{inherited: *e.frame, ctx: ctx}).actingAs(owner)
	f.triggerDepth++
	env := f.env()
	env.bound = e.bound
	env.snapshot = e.snapshot
	env.turn = e.turn
	return env
}

// Deferral implements modify.TriggerHost. A deferred trigger runs as the role that
// queued it, but within the statement that commits or makes it immediate.
func (e *Env) Deferral() (*modify.LogReader, modify.TriggerOpener) {
	txn := e.frame.txn
	role := e.role
	if txn.deferredEvents == nil {
		log := modify.NewRowLog(e.backend.Account.Budget(), txn.SpillDir())
		txn.AtEnd(log.Close)
		txn.deferredEvents = log.Reader()
	}
	return txn.deferredEvents, func(ctx context.Context, call modify.TriggerCall) modify.TriggerFunction {
		return txn.settling.actingAs(role).env().OpenTrigger(ctx, call)
	}
}

// settle has run carry out deferred work, whose triggers the frame calls.
func (f *Frame) settle(run func() error) error {
	defer func(outer *Frame) { f.txn.settling = outer }(f.txn.settling)
	f.txn.settling = f
	return run()
}

// setConstraints is storage.Txn.SetConstraints.
func (f *Frame) setConstraints(constraints []catalog.OID, deferred bool) error {
	return f.settle(func() error { return f.txn.SetConstraints(f.ctx, constraints, deferred) })
}

// TriggerDepth implements system.Env.
func (c *statementContext) TriggerDepth() int { return c.triggerDepth }

// transitionContext is what a plan assumes of transition tables: their names and columns, and about how large they are.
type transitionContext struct {
	trigger   *catalog.Trigger
	magnitude int
}

func (f *Frame) transitionContext() transitionContext {
	call := f.transitions
	if call == nil {
		return transitionContext{}
	}
	const bitsPerMagnitude = 4
	rows := cmp.Or(call.New, call.Old).Len()
	return transitionContext{call.Trigger, bits.Len(uint(rows)) / bitsPerMagnitude}
}

// TransitionTable implements bind.TransitionTables.
func (f *Frame) TransitionTable(name string) (logical.RowSource, catalog.Object) {
	call := f.transitions
	if call == nil || name != call.Trigger.OldTable && name != call.Trigger.NewTable {
		return nil, nil
	}
	source := &transitionSource{name: name}
	source.estimate = float64(source.rowsIn(call).Len())
	return source, call.Relation
}

// transitionSource reads a transition table of whichever call its plan runs in.
type transitionSource struct {
	name     string
	estimate float64
}

func (s *transitionSource) rowsIn(call *modify.TriggerCall) *modify.RowLog {
	if s.name == call.Trigger.OldTable {
		return call.Old
	}
	return call.New
}

func (s *transitionSource) Name() string { return s.name }

func (s *transitionSource) Estimate() logical.SourceEstimate {
	return logical.SourceEstimate{Rows: max(s.estimate, 1)}
}

func (s *transitionSource) Splits(_ context.Context, request logical.Request) ([]logical.Split, error) {
	rows := s.rowsIn(request.Env.(*Env).frame.transitions)
	return []logical.Split{transitionSplit{rows.Reader(), request}}, nil
}

type transitionSplit struct {
	reader  *modify.LogReader
	request logical.Request
}

func (s transitionSplit) Next(context.Context) (*vector.Batch, error) {
	rows, err := s.reader.Next()
	if rows == nil {
		return nil, err
	}
	return s.request.Pick(rows), nil
}

func (transitionSplit) Close() {}

// Memory is zero, since the log has reserved its own.
func (transitionSplit) Memory() int64 { return 0 }
