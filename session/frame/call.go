package frame

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// maxCallDepth bounds functions that call themselves.
const maxCallDepth = 2000

// Env is the function.Env of every expression that a frame evaluates. All segments may use it at once.
type Env struct {
	*statementContext
	frame *inherited
	// bound is the statement or the expression that is being evaluated, or nil.
	bound *bind.Result
	// snapshot is what the statement reads. It may be nil outside a plan.
	snapshot *storage.Snapshot
	// turn is held during each call that the statement makes.
	turn turn.Turn
	// lentSnapshot is set once a call site holds on to snapshot.
	lentSnapshot atomic.Bool
}

// Snapshot returns what the running plan reads. It is another after a restart.
func (e *Env) Snapshot() *storage.Snapshot { return e.snapshot }

func (f *Frame) env() *Env {
	return &Env{statementContext: f.context(), frame: &f.inherited, snapshot: f.snapshot, turn: f.turn}
}

// Signature is what a routine's body is readied for.
type Signature struct {
	Function *catalog.Function
	// Args and Result have the types of a call, which are never polymorphic.
	Args   []types.T
	Result types.T
	// Trigger is set for a trigger's function. Its Args are then the old row, the new one and their id, and its Result a row.
	Trigger *Trigger
	// SelfContained is function.Overload's.
	SelfContained bool
}

// Trigger is what a trigger's function is told of why it runs.
type Trigger struct {
	Name string
	// When, Level and Operation are spelled as in TG_WHEN, TG_LEVEL and TG_OP.
	When, Level, Operation string
	Relation               catalog.Object
	Args                   []string
}

// Routine is the body of a function or a procedure, in the frame that it was loaded for.
type Routine interface {
	// Run returns its value, which lasts until the next Run, or gives yield each row of its set.
	Run(args []types.Value, yield func(types.Value) error) (types.Value, error)
	// Where says what it is running, as the context of an error would.
	Where() string
}

// Interpreter runs a session's PL/pgSQL.
type Interpreter interface {
	Load(*Frame, Signature) (Routine, error)
	// Check reports the errors in a body, at their positions in it.
	Check(*Frame, *catalog.Function) error
	// IsSelfContained implements bind.BodyInspector.
	IsSelfContained(*Frame, *catalog.Function) bool
}

// CallSite is one place from which a routine is called, again and again. It belongs to one goroutine.
//
// The routine runs in a child frame, where it may run any statements while the caller's waits. Unless
// it is volatile, they read the caller's snapshot, and so see none of its changes, and cannot write.
type CallSite struct {
	frame     Frame
	signature Signature
	// settings is nil unless the routine has its own.
	settings *settings.Nested
	// routine is loaded by the first call.
	routine Routine
}

// NewCallSite returns a site whose calls end with ctx.
func (e *Env) NewCallSite(ctx context.Context, signature Signature) *CallSite {
	fn := signature.Function
	s := &CallSite{frame: Frame{inherited: *e.frame, ctx: ctx}, signature: signature}
	f := &s.frame
	f.caller = e
	f.site = s
	f.callDepth++
	f.atomic = true
	f.turn = nil
	f.transitions = nil
	f.snapshot = nil
	if e.bound != nil {
		f.treeDepth += e.bound.Depth
	}
	if f.readOnly = fn.Volatility != function.Volatile; f.readOnly {
		f.snapshot = e.snapshot
		e.lentSnapshot.Store(true)
	}
	if signature.SelfContained {
		f.turn = e.turn // which it leaves to any function that a domain's check may call
	}
	if fn.HasOwnSettings() {
		var role catalog.OID
		if fn.Definer {
			role = fn.Owner
		}
		s.settings = f.settings.Nest(role, fn.Settings)
		f.settings = &s.settings.State
	}
	return s
}

// Call is Routine.Run, once it is the site's turn. It passes on storage.ErrRestart.
func (s *CallSite) Call(args []types.Value, yield func(types.Value) error) (types.Value, error) {
	f := &s.frame
	if f.callDepth > maxCallDepth {
		return types.Null, bind.ErrTooDeep().Detail("Function calls nest more than %d deep.", maxCallDepth)
	}
	if !s.signature.SelfContained && !f.caller.turn.IsHeldFor(f.ctx) {
		if err := f.caller.turn.Take(f.ctx); err != nil {
			return types.Null, err
		}
		defer f.caller.turn.Give()
	}
	if s.settings == nil {
		return s.run(args, yield)
	}

	defer func() { f.txn.Obey(f.caller.frame.settings.Current()) }()
	if err := s.settings.Enter(f.txn.Catalog()); err != nil {
		return types.Null, err
	}
	value, err := s.run(args, yield)
	if err != nil {
		return types.Null, err
	}
	return value, s.settings.Leave()
}

func (s *CallSite) run(args []types.Value, yield func(types.Value) error) (_ types.Value, err error) {
	if s.routine == nil {
		if s.routine, err = s.frame.load(s.signature); err != nil {
			return types.Null, WithoutPosition(err)
		}
	}
	return s.routine.Run(args, yield)
}

func (f *Frame) load(signature Signature) (Routine, error) {
	if signature.Function.Language == catalog.LanguagePLpgSQL {
		return f.backend.PLpgSQL.Load(f, signature)
	}
	return f.loadSQL(signature)
}

// Invoke implements bind.Invoker.
func (e *Env) Invoke(call *function.Call, in *bind.Invocation, args []types.Value, yield func(types.Value) error) (types.Value, error) {
	site, exists := call.State.(*CallSite)
	if !exists {
		if in.Result.Is(types.Trigger) {
			return types.Null, pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
		}
		site = e.NewCallSite(call.Ctx, Signature{Function: in.Function, Args: call.Args, Result: in.Result, SelfContained: in.SelfContained})
		call.State = site
	}
	if !in.Function.OnAllSegments {
		return site.Call(args, yield)
	}
	for range e.backend.Server.Segments {
		if _, err := site.Call(args, yield); err != nil {
			return types.Null, err
		}
	}
	return types.Null, nil
}

// IsSelfContained implements bind.BodyInspector.
func (f *Frame) IsSelfContained(fn *catalog.Function) bool {
	return fn.Language == catalog.LanguagePLpgSQL && f.backend.PLpgSQL.IsSelfContained(f, fn)
}

// Callers says, for each routine that waits for the frame's, what it is running. The innermost comes first.
func (f *Frame) Callers() (lines []string) {
	for caller := f.caller; caller != nil && caller.frame.site != nil; caller = caller.frame.caller {
		lines = append(lines, caller.frame.site.routine.Where())
	}
	return lines
}

// inUse reports whether a statement that has not finished is using a relation: one of the frame's callers, or a cursor.
func (f *Frame) inUse(relation catalog.OID) bool {
	for caller := f.caller; caller != nil; caller = caller.frame.caller {
		if caller.bound != nil && uses(caller.bound, relation) || slices.Contains(caller.frame.using, relation) {
			return true
		}
	}
	return f.backend.Host.CursorUses(relation)
}

// requireStack fails unless the trees of a statement fit on the stack with those of its callers.
func (f *Frame) requireStack(bound *bind.Result) error {
	if f.treeDepth+bound.Depth > bind.MaxDepth {
		return bind.ErrTooDeep()
	}
	return nil
}
