package session

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// transaction is the session's open transaction. Every statement runs in one.
type transaction struct {
	*storage.Txn
	start time.Time
	// explicit is set by BEGIN. Otherwise it ends with its Query message, or at Sync.
	explicit bool
	// block is set if several statements share an implicit transaction.
	block  bool
	failed bool
	// queried is set once a statement has taken a snapshot.
	queried    bool
	settings   settingsState
	savepoints []savepoint
	timer      *time.Timer
}

type savepoint struct {
	name     string
	mark     storage.Savepoint
	settings settingsState
}

var isolationLevels = map[string]storage.Isolation{
	"read uncommitted": storage.ReadCommitted, "read committed": storage.ReadCommitted,
	"repeatable read": storage.RepeatableRead, "serializable": storage.Serializable,
}

// transactionSettings last for one transaction, and start from their default_ twins.
var transactionSettings = map[string]string{
	settings.Isolation: "default_" + settings.Isolation, settings.ReadOnly: "default_" + settings.ReadOnly, settings.Deferrable: "default_" + settings.Deferrable,
}

// begin opens an implicit transaction, unless one is open.
func (s *Session) begin() {
	if s.txn != nil {
		return
	}
	s.statementStart = time.Now()
	s.txn = &transaction{Txn: s.engine.store.Begin(), start: s.statementStart, settings: s.savedSettings()}
	s.txn.SetPID(s.PID)
	s.mu.Lock()
	s.activity.TransactionStart = s.txn.start
	for name, initial := range transactionSettings {
		s.settings.current, _ = s.settings.current.With(name, s.settings.current.Get(initial)) // twins take the same values
	}
	s.mu.Unlock()
}

// ready makes the transaction follow the settings, ahead of a statement that needs it to be sound.
func (s *Session) ready() error {
	s.begin()
	if s.txn.failed {
		return pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	}
	v := s.values()
	s.txn.SetLockTimeout(v.LockTimeout)
	s.txn.SetReadOnly(v.ReadOnly)
	s.txn.SpillDir().SetLimit(v.TempFileLimit)
	if v.TransactionTimeout > 0 && s.txn.timer == nil {
		s.txn.timer = time.AfterFunc(v.TransactionTimeout-time.Since(s.txn.start), func() {
			s.Terminate(pgerr.New(pgerr.TransactionTimeout, "terminating connection due to transaction timeout"))
		})
	}
	return nil
}

// snapshot returns a statement's view of the data. The first one fixes the isolation level.
func (s *Session) snapshot() *storage.Snapshot {
	s.fixIsolation()
	return s.txn.Snapshot()
}

func (s *Session) fixIsolation() {
	if !s.txn.queried {
		s.txn.queried = true
		s.txn.SetIsolation(isolationLevels[s.values().Isolation])
	}
}

func (s *Session) commit() error {
	t := s.txn
	defer s.rollback() // an error or a panic ends the transaction too
	err := s.holdCursors()
	if err == nil && s.outlook().context.tempSchema != nil {
		err = ddl.BeforeCommit(s.ddlEnv())
	}
	if err == nil {
		err = s.maintainViews()
	}
	if err == nil {
		err = t.Commit(s.ctx)
	}
	if err != nil {
		return err
	}
	if warning := t.Warning(); warning != nil {
		s.notify("WARNING", warning)
	}
	for _, p := range s.portals {
		p.committed = true
	}
	kept := s.savedSettings().kept
	s.endTransaction(settingsState{current: kept, kept: kept})
	return nil
}

func (s *Session) rollback() {
	if s.txn != nil {
		s.undo(0)
		s.endTransaction(s.txn.settings)
	}
}

func (s *Session) endTransaction(state settingsState) {
	if s.txn.timer != nil {
		s.txn.timer.Stop()
	}
	s.withdrawSnapshots()
	s.txn, s.lastView = nil, nil
	s.restoreSettings(state)
	s.mu.Lock()
	s.activity.TransactionStart = time.Time{}
	s.mu.Unlock()
}

// undo takes back all that followed the given number of savepoints.
func (s *Session) undo(depth int) {
	t := s.txn
	s.closePortals(func(p *portal) bool { return !p.committed && p.depth >= depth })
	t.savepoints = t.savepoints[:depth]
	if depth > 0 {
		t.RollbackTo(t.savepoints[depth-1].mark)
		s.restoreSettings(t.savepoints[depth-1].settings)
		return
	}
	t.Rollback()
	s.restoreSettings(t.settings)
}

// Fail aborts the transaction after an error. A block stays open, without its
// locks, until the client ends it.
func (s *Session) Fail() {
	switch {
	case s.txn == nil || s.txn.failed:
	case s.txn.explicit:
		s.undo(len(s.txn.savepoints))
		s.txn.failed = true
	default:
		s.rollback()
	}
}

// Sync commits an implicit transaction.
func (s *Session) Sync() error {
	if s.txn == nil || s.txn.explicit {
		return nil
	}
	return s.command(s.commit)
}

// inOwnTransaction runs upkeep that is no part of any client's transaction.
func (e *Engine) inOwnTransaction(run func(context.Context, *storage.Txn) error) error {
	ctx, txn := context.Background(), e.store.Begin()
	if err := run(ctx, txn); err != nil {
		txn.Rollback()
		return err
	}
	return txn.Commit(ctx)
}
