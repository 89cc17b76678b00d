package frame

import (
	"context"
	"sync"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// maxCallDepth bounds functions that call themselves.
const maxCallDepth = 500

// Env is the function.Env of every expression that a frame evaluates. All segments may use it at once.
type Env struct {
	*statementContext
	frame *inherited
	// plan is the running one, or nil for an expression outside any.
	plan *Plan
	// snapshot is what the statement reads. It may be nil if plan is.
	snapshot *storage.Snapshot
}

func (f *Frame) env() *Env {
	return &Env{statementContext: f.context(), frame: &f.inherited, snapshot: f.snapshot}
}

// Call gives run a child frame, in which it may run any statements while the caller's waits.
// Unless they are a volatile function's, they read the caller's snapshot, and so see none of its changes.
//
// Run must pass on storage.ErrRestart, although that has the SQLSTATE of an error that users may handle.
// It must not fetch from or close a portal that it did not open: that one's plan may be the
// caller's, or wait to make a call of its own. A portal that it opens ends with ctx.
func (e *Env) Call(ctx context.Context, volatility function.Volatility, run func(*Frame) error) error {
	if e.frame.callDepth == maxCallDepth {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
			Detail("Function calls nest more than %d deep.", maxCallDepth)
	}
	e.frame.calling.Lock()
	defer e.frame.calling.Unlock()

	child := &Frame{inherited: *e.frame, ctx: ctx}
	child.caller = e
	child.callDepth++
	child.calling = new(sync.Mutex)
	child.snapshot = nil
	if volatility != function.Volatile {
		child.snapshot = e.snapshot
	}
	return WithoutPosition(run(child))
}

// inUse reports whether a statement that has not finished is using a relation: one of the frame's callers, or a cursor.
func (f *Frame) inUse(relation catalog.OID) bool {
	for caller := f.caller; caller != nil; caller = caller.frame.caller {
		if caller.plan != nil && caller.plan.uses(relation) {
			return true
		}
	}
	return f.backend.Host.CursorUses(relation)
}

// addTreeDepth accounts for the stack that the frame's statements will need. It must come before they run.
func (f *Frame) addTreeDepth(depth int) error {
	f.treeDepth += depth
	if f.treeDepth > bind.MaxDepth {
		return bind.ErrTooDeep()
	}
	return nil
}
