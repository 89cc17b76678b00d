// Package frame runs statements. A Frame holds what one statement needs, and is the only
// way to run one: for a client, a function's body, DDL, COPY, a commit or the engine itself.
//
// Frames nest. A statement that calls a function waits in its plan while a child frame
// runs the function's statements, in the same transaction:
//
//	INSERT INTO t SELECT f(i) FROM s   the client's frame
//	    UPDATE counters SET …          a child, for each call of f
//	COMMIT                             the client's next frame
//	    maintenance of a view over t   a child, as the view's owner
//
// A Frame belongs to one goroutine. A running plan, whose segments run at once and which may
// outlive its command as a cursor's does, sees the session through an Env, which never changes.
//
// A plan's calls take turns with each other, with its writes, and with whoever reads its rows.
// So of all a session's frames only one acts at a time, but for those of self-contained functions.
//
// Every transaction commits through Frame.Commit.
//
// This package is part of the engine's inside and has no stable API.
package frame

import (
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// Frame is the state of one statement, or of statements that run one after another,
// such as a function's. It is the binder's Env.
type Frame struct {
	inherited
	// ctx ends when the statement is cancelled.
	ctx context.Context
	// source is the text that the positions of errors point into.
	source string
	args   Arguments
	// metered is set while ctx has a progress.Meter.
	metered bool

	lastContext *statementContext
}

// inherited is what a child frame takes from its parent. It does not change once
// the frame runs a plan, so that plan's segments may read it.
type inherited struct {
	backend *Backend
	txn     *Transaction
	// started is statement_timestamp().
	started time.Time
	// settings are the session's, or Nested in them.
	settings *settings.State
	// snapshot, if set, is a caller's, which every statement reads in place of its own.
	snapshot *storage.Snapshot
	// readOnly is set in a function that is not volatile, and atomic wherever a routine may not end the transaction.
	readOnly, atomic bool

	// caller is the statement whose routine is running, from site. Both are nil in a client's statement.
	caller *Env
	site   *CallSite
	// using has the relations that DDL is working on while it calls functions.
	using []catalog.OID
	// callDepth counts the calls under way.
	callDepth int
	// triggerDepth counts those of them that are triggers'.
	triggerDepth int
	// transitions is set in the function of a trigger that has transition tables, and not in those that it calls.
	transitions *modify.TriggerCall
	// treeDepth is the sum of the depths of their statements' trees, which share a stack.
	treeDepth int
	// turn is nil unless the frame runs without having its caller's.
	turn turn.Turn
}

// Arguments are the values of a statement's parameters.
type Arguments struct {
	Types  []types.T
	Values []types.Value
	// Variables is set for a routine's statement.
	Variables bind.Variables
}

// Clone returns arguments that share no memory with a routine's variables.
func (a Arguments) Clone() Arguments {
	a.Types = slices.Clone(a.Types)
	a.Values = slices.Clone(a.Values)
	for i, value := range a.Values {
		a.Values[i] = value.Clone()
	}
	return a
}

// Params returns what the binder needs of them.
func (a Arguments) Params() bind.Params { return bind.Params{Types: a.Types, Variables: a.Variables} }

// NewFrame returns a frame without a parent, for a statement of the given source text.
func (b *Backend) NewFrame(ctx context.Context, txn *Transaction, source string, started time.Time) *Frame {
	return &Frame{
		inherited: inherited{backend: b, txn: txn, started: started, settings: b.Settings},
		ctx:       ctx,
		source:    source,
	}
}

// child returns a frame for a part of f's own statement.
func (f *Frame) child() *Frame {
	return &Frame{inherited: f.inherited, ctx: f.ctx, source: f.source, args: f.args, metered: f.metered}
}

// AsRole returns a child frame that acts as the given role. A materialized view is computed
// as its owner, whose functions must not get the privileges of whoever happens to run them.
func (f *Frame) AsRole(role catalog.OID) *Frame { return f.nested(role, nil) }

// nested returns a child frame with settings of its own, none of whose changes last. The clause must be valid.
func (f *Frame) nested(role catalog.OID, clause []catalog.Setting) *Frame {
	own := f.settings.Nest(role, clause)
	if err := own.Enter(f.txn.Catalog()); err != nil {
		panic(err)
	}
	child := f.child()
	child.settings = &own.State
	child.atomic = true
	return child
}

// Run starts a statement of any kind. The caller reads and closes the result's rows.
func (f *Frame) Run(st *Statement, args Arguments) (*Result, error) {
	f.args = args
	if f.InFunction() {
		f.txn.Obey(f.Settings())
	}
	switch {
	case parse.IsQuery(st.Node):
		return f.runQuery(st)
	case f.readOnly:
		return nil, errNotVolatile(ddl.StatementName(st.Statement))
	case IsCall(st.Node):
		return f.runCall(st)
	}
	return f.backend.Host.RunUtility(f, st)
}

func errNotVolatile(command string) error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
}

// Finish must be deferred by whoever makes a frame for a client. It turns a panic into *err,
// and counts the error's position in the source's characters, as the protocol does.
func (f *Frame) Finish(err *error) {
	if r := recover(); r != nil {
		*err = pgerr.Recovered(r)
	}
	*err = locate(*err, f.source)
	f.SendFileNotices()
}

// locate returns err with its position counted in characters of source, and not in bytes.
// A position that lies outside source is dropped.
func locate(err error, source string) error {
	if e, ok := errors.AsType[*pgerr.Error](err); !ok || e.Offset == 0 {
		return err
	}
	located := pgerr.From(err)
	if source == "" || located.Offset > len(source)+1 {
		located.Offset = 0
	} else {
		located.Offset = utf8.RuneCountInString(source[:located.Offset-1]) + 1
	}
	return located
}

// WithoutPosition is for an error whose position points into another text than the frame's source.
func WithoutPosition(err error) error { return locate(err, "") }

// Annotated returns what change makes of a copy of an error. It leaves storage.ErrRestart, which is no failure, as it is.
func Annotated(err error, change func(*pgerr.Error) *pgerr.Error) error {
	if errors.Is(err, storage.ErrRestart) {
		return err
	}
	return change(pgerr.From(err))
}

// Substitute readies the frame for the prepared statement that its own statement executes.
// Later errors have no position, since that would point into the text of PREPARE.
func (f *Frame) Substitute(args Arguments) {
	f.args = args
	f.source = ""
}

// Context returns the context that ends when the statement is cancelled.
func (f *Frame) Context() context.Context { return f.ctx }

// Txn returns the statement's transaction.
func (f *Frame) Txn() *Transaction { return f.txn }

// Started returns when the client's statement began.
func (f *Frame) Started() time.Time { return f.started }

// Arguments returns those of the statement that is running.
func (f *Frame) Arguments() Arguments { return f.args }

// InFunction reports whether another statement is running and waits for this one.
func (f *Frame) InFunction() bool { return f.caller != nil }

// Settings returns the settings that are in force.
func (f *Frame) Settings() *settings.Values { return f.settings.Current() }

// SettingsState returns what a SET in the frame changes.
func (f *Frame) SettingsState() *settings.State { return f.settings }

// Notify sends the client a notice or a warning, unless client_min_messages holds it back.
func (f *Frame) Notify(severity string, message *pgerr.Error) {
	if severity == "LOG" {
		f.backend.Server.Logger.Info("RAISE LOG", "pid", f.backend.PID, "message", message.Message)
	}
	if f.Settings().Shows(severity) {
		f.backend.Host.Notice(f.ctx, message.AsNotice(severity))
	}
}

// IsSuperuser reports whether the statement runs as a superuser.
func (f *Frame) IsSuperuser() bool {
	c := f.context()
	return c.scope.Catalog.IsSuperuser(c.role)
}

// EvalContext returns the context for expressions that are evaluated outside any plan.
func (f *Frame) EvalContext() *eval.Context { return &eval.Context{Ctx: f.ctx, Env: f.env()} }

// Scope implements bind.Env.
func (f *Frame) Scope() *catalog.Scope { return f.context().Scope() }

// Format implements bind.Env.
func (f *Frame) Format() *types.Format { return f.context().Format() }

var lockModes = [...]storage.LockMode{
	bind.Read:     storage.AccessShare,
	bind.LockRows: storage.RowShare,
	bind.Write:    storage.RowExclusive,
}

// Lock implements bind.Env.
func (f *Frame) Lock(relation catalog.OID, access bind.Access) error {
	if relation < catalog.FirstUserOID {
		return nil // system catalogs never change
	}
	return f.txn.LockTable(f.ctx, relation, lockModes[access], storage.Wait)
}
