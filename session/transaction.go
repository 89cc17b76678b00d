package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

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
		s.rollback()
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
	if t.savepoints = t.savepoints[:depth]; depth > 0 {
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

// endsFailure reports whether a statement may run in a failed transaction.
func endsFailure(n *pg.Node) bool {
	return slices.Contains([]pg.TransactionStmtKind{
		pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO,
	}, n.GetTransactionStmt().GetKind())
}

func (s *Session) inBlock() bool { return s.txn.explicit || s.txn.block }

func errNeedsBlock(what string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", what)
}

// outsideBlock refuses a statement that cannot be rolled back with others.
func (s *Session) outsideBlock(what string) error {
	if s.inBlock() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", what)
	}
	return nil
}

func (s *Session) transactionStatement(n *pg.TransactionStmt) (tag string, err error) {
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", s.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", s.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return s.endBlock("COMMIT", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return s.endBlock("ROLLBACK", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		if !s.txn.explicit {
			return "", errNeedsBlock("SAVEPOINT")
		}
		s.txn.savepoints = append(s.txn.savepoints, savepoint{n.SavepointName, s.txn.Savepoint(), s.savedSettings()})
		return "SAVEPOINT", nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		at, err := s.findSavepoint("RELEASE SAVEPOINT", n.SavepointName)
		if err == nil {
			s.txn.savepoints = s.txn.savepoints[:at]
			for _, p := range s.portals {
				p.depth = min(p.depth, at)
			}
		}
		return "RELEASE", err
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		at, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", n.SavepointName)
		if err == nil {
			s.undo(at + 1)
			s.txn.failed = false
		}
		return "ROLLBACK", err
	}
	return "", pgerr.Unsupported("two-phase commit")
}

func (s *Session) beginBlock(modes []*pg.Node) error {
	if s.txn.explicit {
		s.notify("WARNING", pgerr.New(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	s.txn.explicit = true
	return s.setModes("", modes, true)
}

func (s *Session) endBlock(tag string, chain bool) (_ string, err error) {
	if !s.txn.explicit {
		if chain {
			return "", errNeedsBlock(tag + " AND CHAIN")
		}
		s.notify("WARNING", pgerr.New(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	modes := s.values()
	if s.txn.failed || tag == "ROLLBACK" {
		tag = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(); err != nil {
		return "", err
	}
	if chain {
		s.begin()
		s.txn.explicit = true
		for name := range transactionSettings {
			err = cmp.Or(err, s.assign(name, modes.Get(name), true))
		}
	}
	return tag, err
}

func (s *Session) findSavepoint(what, name string) (int, error) {
	if !s.txn.explicit {
		return 0, errNeedsBlock(what)
	}
	for at, sp := range slices.Backward(s.txn.savepoints) {
		if sp.name == name {
			return at, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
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
