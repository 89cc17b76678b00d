package frame

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// statementContext is the session at one moment of a statement, as functions and system
// catalogs see it. It never changes, so all segments may use it at once.
type statementContext struct {
	*sessionContext
	backend *Backend
	txn     *storage.Txn
	scope   catalog.Scope
	format  types.Format
	// state has the frame's settings as they change.
	state        *settings.State
	triggerDepth int
}

// context returns the statement's context as it is now. It is another one
// after a change of the catalog, which any wait for a lock may bring.
func (f *Frame) context() *statementContext {
	session := f.sessionContext()
	if last := f.lastContext; last != nil && last.sessionContext == session && last.txn == f.txn.Txn && last.triggerDepth == f.triggerDepth {
		return last
	}
	c := &statementContext{
		sessionContext: session,
		backend:        f.backend,
		txn:            f.txn.Txn,
		scope:          session.names,
		format:         session.settings.Format,
		state:          f.settings,
		triggerDepth:   f.triggerDepth,
	}
	c.scope.OutOfDate = c.outOfDate
	c.format.Now = f.txn.Start
	c.format.StatementStart = f.started
	c.format.Objects = system.Names{Env: c}
	f.lastContext = c
	return c
}

// These methods implement bind.Env, for functions that describe or print a definition. That needs no locks.

func (c *statementContext) Scope() *catalog.Scope                     { return &c.scope }
func (c *statementContext) Format() *types.Format                     { return &c.format }
func (c *statementContext) Context() context.Context                  { return context.Background() }
func (c *statementContext) Lock(catalog.OID, bind.Access) error       { return nil }
func (c *statementContext) Files() bind.Files                         { return nil }
func (c *statementContext) Source(o catalog.Object) logical.RowSource { return system.Source(o) }

// These methods implement the rest of system.Env.

func (c *statementContext) Role() catalog.OID                    { return c.role }
func (c *statementContext) User() catalog.OID                    { return c.user }
func (c *statementContext) PID() uint32                          { return c.backend.PID }
func (c *statementContext) Started() time.Time                   { return c.backend.Server.started }
func (c *statementContext) StartSettings() *settings.Values      { return c.backend.Settings.Initial() }
func (c *statementContext) Sequences() *system.SequenceMemory    { return &c.backend.Sequences }
func (c *statementContext) AdvisoryLocks() *system.AdvisoryLocks { return &c.backend.AdvisoryLocks }
func (c *statementContext) Statements() []system.Statement       { return c.backend.Host.Statements() }

func (c *statementContext) Notifications() *notify.Endpoint { return c.backend.Notifications }

// Settings returns the newest ones, so that a statement sees what its own set_config has done.
func (c *statementContext) Settings() *settings.Values { return c.state.Current() }

// Setting implements function.SettingsEnv.
func (c *statementContext) Setting(name string) string { return c.Settings().Get(name) }

func (c *statementContext) Set(name string, value *string, local bool) error {
	if value == nil {
		return c.state.Reset(c.scope.Catalog, name, local)
	}
	return c.state.Set(c.scope.Catalog, name, *value, local)
}

func (c *statementContext) ExportSnapshot() string {
	return c.backend.Host.ExportSnapshot(c.txn.Snapshot())
}

func (c *statementContext) Guard() *guard.Guard {
	return guard.New(guard.Session{
		Txn:        c.txn,
		Scope:      &c.scope,
		Role:       c.role,
		PID:        c.backend.PID,
		MayRead:    c.MayRead,
		Activities: c.backend.Host.Activities,
		Signal:     c.backend.Host.Signal,
		Vacuums:    &c.backend.Server.vacuums,
		Stats:      c.backend.Server.Stats,
		Pool:       c.backend.Server.Pool,
		Publisher:  c.backend.Server.Publisher,
		Notify:     c.backend.fileNotices.add,

		Subscriptions: &c.backend.Server.Subscriptions,
	})
}

// SequenceRow implements system.SequenceReader.
func (c *statementContext) SequenceRow(s *catalog.Sequence) (lastValue int64, called bool) {
	position := c.txn.Store().SequencePosition(s)
	return position.Value, position.Called
}

// Random implements function.RandomEnv.
func (c *statementContext) Random() *function.Random { return &c.backend.random }

// ParseType implements function.TypeEnv.
func (c *statementContext) ParseType(name string) (types.T, error) { return system.ParseType(c, name) }

// DomainConstraints implements function.TypeEnv.
func (c *statementContext) DomainConstraints(call *function.Call, domain types.T) (func(types.Value) error, error) {
	return bind.DomainConstraints(c, call, domain)
}
