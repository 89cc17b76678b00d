package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// view is the session at one moment, as functions and system catalogs see it.
// It never changes, so all segments may use it at once.
type view struct {
	session    *Session
	txn        *storage.Txn
	scope      *catalog.Scope
	values     *settings.Values
	format     types.Format
	user, role catalog.OID
}

// view returns the session as it is now. A transaction must be open.
func (s *Session) view() *view {
	c, values := s.txn.Catalog(), s.values()
	if v := s.lastView; v != nil && v.values == values && v.scope.Catalog.Version() == c.Version() {
		return v
	}
	v := &view{session: s, txn: s.txn.Txn, values: values, format: values.Format, user: s.roleNamed(values.Get(settings.SessionAuthorization))}
	if v.role = v.user; values.Get(settings.Role) != "none" {
		v.role = s.roleNamed(values.Get(settings.Role))
	}
	v.scope = &catalog.Scope{
		Catalog: c, System: system.Catalog(), Database: s.database, Path: slices.Clone(values.SearchPath), TempSchema: s.tempSchema(),
		MayUse: func(schema *catalog.Schema) bool { return c.Require(v.role, schema, catalog.PrivUsage, nil) == nil },
	}
	if database := catalog.Get[*catalog.Database](c, s.database.OID); database != nil {
		v.scope.Database = database
	}
	if at := slices.Index(v.scope.Path, "$user"); at >= 0 && c.Object(v.role) != nil {
		v.scope.Path[at] = c.Object(v.role).Head().Name
	}
	v.format.Now, v.format.StatementStart, v.format.Objects = s.txn.start, s.statementStart, system.Names{Env: v}
	v.scope.OutOfDate = v.outOfDate
	s.lastView = v
	return v
}

func (v *view) Scope() *catalog.Scope             { return v.scope }
func (v *view) Format() *types.Format             { return &v.format }
func (v *view) Role() catalog.OID                 { return v.role }
func (v *view) User() catalog.OID                 { return v.user }
func (v *view) PID() uint32                       { return v.session.PID }
func (v *view) Store() *storage.Store             { return v.session.engine.store }
func (v *view) Txn() *storage.Txn                 { return v.txn }
func (v *view) Settings() *settings.Values        { return v.session.values() }
func (v *view) Started() time.Time                { return v.session.engine.started }
func (v *view) Sequences() *system.SequenceMemory { return &v.session.sequences }

func (v *view) Random() *function.Random { return &v.session.random }

func (v *view) ParseType(name string) (types.T, error) { return system.ParseType(v, name) }

func (v *view) AdvisoryLocks() *system.AdvisoryLocks { return &v.session.advisoryLocks }

func (v *view) Set(name string, value *string, local bool) error {
	if value == nil {
		return v.session.reset(v.scope.Catalog, name, local)
	}
	return v.session.set(v.scope.Catalog, name, *value, local)
}

// Lock does nothing: a view binds only to describe or to print.
func (v *view) Lock(catalog.OID, bind.Access) error { return nil }

func (v *view) Source(relation catalog.Object) logical.RowSource { return system.Source(relation) }

func (v *view) Activities() (all []system.Activity) {
	for _, s := range v.session.engine.liveSessions() {
		s.mu.Lock()
		a := s.activity
		a.PID, a.Database, a.Role, a.Application = s.PID, s.database.OID, s.login, s.settings.current.Get("application_name")
		s.mu.Unlock()
		all = append(all, a)
	}
	return all
}

func (v *view) Statements() []system.Statement {
	v.session.mu.Lock()
	defer v.session.mu.Unlock()
	var all []system.Statement
	for name, p := range v.session.prepared {
		if name != "" {
			all = append(all, p.listing(name))
		}
	}
	for name, p := range v.session.portals {
		if s := p.prepared.listing(name); name != "" {
			s.Cursor, s.Hold, s.Scroll, s.Binary = true, p.hold, p.scroll, p.binary
			all = append(all, s)
		}
	}
	return all
}

func (v *view) Signal(pid uint32, terminate bool) {
	switch s := v.session.engine.session(pid); {
	case s == nil:
	case terminate:
		s.Terminate(ErrShutdown())
	default:
		s.Cancel()
	}
}

// ErrShutdown is what a session is told when the server or an administrator ends it.
func ErrShutdown() *pgerr.Error {
	return pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")
}

// live is the session as the binder and DDL see it: always up to date, and able to wait for locks.
type live struct{ s *Session }

func (l live) Scope() *catalog.Scope { return l.s.view().scope }
func (l live) Format() *types.Format { return l.s.view().Format() }

func (l live) Source(relation catalog.Object) logical.RowSource { return system.Source(relation) }

var lockModes = [...]storage.LockMode{bind.Read: storage.AccessShare, bind.LockRows: storage.RowShare, bind.Write: storage.RowExclusive}

func (l live) Lock(relation catalog.OID, access bind.Access) error {
	return lock(l.s.ctx, l.s.txn.Txn, relation, access)
}

func lock(ctx context.Context, txn *storage.Txn, relation catalog.OID, access bind.Access) error {
	if relation < catalog.FirstUserOID {
		return nil
	}
	return txn.LockTable(ctx, relation, lockModes[access], storage.Wait)
}

func (s *Session) ddlEnv() *ddl.Env {
	v := s.view()
	return &ddl.Env{
		Env: live{s}, Ctx: s.ctx, Store: s.engine.store, Txn: s.txn.Txn, Role: v.role, User: v.user, Settings: v.values,
		Functions: func() function.Env { return s.view() }, Notify: s.notify, Run: s.runBound, InUse: s.cursorUses,
		CheckIncremental: func(view *catalog.Table) error {
			_, err := s.planView(view)
			return err
		},
		Sessions: v.Activities, Signal: v.Signal,
	}
}

func (s *Session) tempSchema() string { return fmt.Sprint(catalog.TempSchemaAlias, "_", s.PID) }

func (s *Session) dropTempSchema() error {
	if s.engine.store.Catalog().Schema(s.database.OID, s.tempSchema()) == nil {
		return nil
	}
	return s.engine.dropTempSchemas(func(schema *catalog.Schema) bool { return schema.Name == s.tempSchema() })
}

func (e *Engine) dropTempSchemas(chosen func(*catalog.Schema) bool) error {
	for _, schema := range catalog.All[*catalog.Schema](e.store.Catalog()) {
		if !strings.HasPrefix(schema.Name, catalog.TempSchemaAlias) || !chosen(schema) {
			continue
		}
		if err := e.inOwnTransaction(func(ctx context.Context, txn *storage.Txn) error { return ddl.Purge(ctx, txn, schema) }); err != nil {
			return err
		}
	}
	return nil
}
