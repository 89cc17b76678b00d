package session

import (
	"time"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// view is the session at one moment, as functions and system catalogs see it.
// It never changes, so all segments may use it at once.
type view struct {
	*outlook
	session *Session
	txn     *storage.Txn
	scope   catalog.Scope
	format  types.Format
}

// view returns the session as it is now. A transaction must be open.
func (s *Session) view() *view {
	o := s.outlook()
	if v := s.lastView; v != nil && v.outlook == o {
		return v
	}
	v := &view{outlook: o, session: s, txn: s.txn.Txn, scope: o.names, format: o.values.Format}
	v.format.Now, v.format.StatementStart, v.format.Objects = s.txn.start, s.statementStart, system.Names{Env: v}
	v.scope.OutOfDate = v.outOfDate
	s.lastView = v
	return v
}

func (v *view) Scope() *catalog.Scope             { return &v.scope }
func (v *view) Format() *types.Format             { return &v.format }
func (v *view) Role() catalog.OID                 { return v.role }
func (v *view) User() catalog.OID                 { return v.user }
func (v *view) PID() uint32                       { return v.session.PID }
func (v *view) Settings() *settings.Values        { return v.session.values() }
func (v *view) Started() time.Time                { return v.session.engine.started }
func (v *view) Sequences() *system.SequenceMemory { return &v.session.sequences }

// Guard implements system.Env.
func (v *view) Guard() *guard.Guard {
	return guard.New(guard.Session{
		Txn: v.txn, Scope: &v.scope, Role: v.role, PID: v.session.PID, MayRead: v.MayRead, Activities: v.activities, Signal: v.signal,
	})
}

// SequenceRow implements system.SequenceReader.
func (v *view) SequenceRow(s *catalog.Sequence) (lastValue int64, called bool) {
	position := v.txn.Store().SequencePosition(s)
	return position.Value, position.Called
}

func (v *view) StartSettings() *settings.Values { return v.session.savedSettings().initial }

func (v *view) Random() *function.Random { return &v.session.random }

func (v *view) ParseType(name string) (types.T, error) { return system.ParseType(v, name) }

func (v *view) DomainConstraints(c *function.Call, domain types.T) (func(types.Value) error, error) {
	return bind.DomainConstraints(v, c, domain)
}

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

func (v *view) activities() (all []guard.Activity) {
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

func (v *view) signal(pid uint32, terminate bool) {
	switch s := v.session.engine.session(pid); {
	case s == nil:
	case terminate:
		s.Terminate(ErrShutdown())
	default:
		s.Cancel()
	}
}
