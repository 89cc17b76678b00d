package session

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/usage"
)

// transaction is the session's open transaction, with what the client can do to it.
type transaction struct {
	frame.Transaction
	// explicit is set by BEGIN. Otherwise the transaction ends with its Query message, or at Sync.
	explicit bool
	// implicitBlock is set if several statements share a transaction without BEGIN.
	implicitBlock bool
	// settings are those with which it began.
	settings   settings.Saved
	savepoints []savepoint
	// timeout is set under transaction_timeout.
	timeout *time.Timer
}

type savepoint struct {
	name     string
	mark     storage.Savepoint
	settings settings.Saved
	// state is the session's settings, or a function's own.
	state *settings.State
	// notifications is their mark.
	notifications int
}

// setSavepoint adds one to the open transaction.
func (m *transactionManager) setSavepoint(name string, state *settings.State) {
	t := m.current
	t.savepoints = append(t.savepoints, savepoint{
		name: name, mark: t.Savepoint(), settings: state.Save(), state: state, notifications: m.backend.Notifications.Mark(),
	})
	m.backend.Remotes.SetSavepoints(len(t.savepoints))
}

// HasSavepoint implements settings.Transaction.
func (t *transaction) HasSavepoint() bool { return len(t.savepoints) > 0 }

// inBlock reports whether a frame's statement shares the transaction with others.
func (t *transaction) inBlock(f *frame.Frame) bool {
	return t.explicit || t.implicitBlock || f.InFunction()
}

// transactionManager begins and ends a session's transactions, and keeps its settings and portals in step with them.
type transactionManager struct {
	backend   *frame.Backend
	settings  *settings.State
	portals   *portals
	activity  *activity
	tally     *usage.Tally
	notices   notices
	snapshots *exportedSnapshots
	terminate func(reason *pgerr.Error)

	// current is nil between transactions.
	current *transaction
	// hasExported is set once the current one has exported a snapshot.
	hasExported atomic.Bool
}

// isImplicit reports whether a transaction is open that no BEGIN asked for.
func (m *transactionManager) isImplicit() bool { return m.current != nil && !m.current.explicit }

// begin returns the open transaction, which is a new implicit one if there was none.
func (m *transactionManager) begin() *transaction {
	if m.current == nil {
		m.beginIn(new(transaction))
	}
	return m.current
}

func (m *transactionManager) beginIn(t *transaction) {
	*t = transaction{settings: m.settings.Save()}
	t.Start = time.Now()
	t.Txn = m.backend.Server.Store.Begin()
	t.SetPID(m.backend.PID)
	m.current = t
	m.settings.BeginTransaction(t)
	m.activity.setTransaction(t.Start, t.SpillDir())
}

// admit readies a transaction for a statement, which is nil if it is empty.
func (m *transactionManager) admit(ctx context.Context, st *frame.Statement) error {
	t := m.begin()
	if st == nil || t.Failed && endsFailure(st.Node) {
		return nil
	}
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if t.Failed {
		return pgerr.New(pgerr.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	}
	m.configure()
	return nil
}

// configure applies the settings to the open transaction.
func (m *transactionManager) configure() {
	t, values := m.current, m.settings.Current()
	m.backend.Account.Assign(m.settings.CurrentRole(values))
	t.Obey(values)
	if values.TransactionTimeout > 0 && t.timeout == nil {
		t.timeout = time.AfterFunc(values.TransactionTimeout-time.Since(t.Start), func() {
			m.terminate(pgerr.New(pgerr.TransactionTimeout, "terminating connection due to transaction timeout"))
		})
	}
}

// commit ends the open transaction, in which f must be a frame.
func (m *transactionManager) commit(f *frame.Frame) error {
	defer m.rollback() // an error or a panic ends the transaction too
	if err := m.portals.prepareCommit(m.current); err != nil {
		return err
	}
	if err := f.Commit(); err != nil {
		return err
	}
	if warning := m.current.Warning(); warning != nil {
		m.notices.warn(warning)
	}
	m.backend.Notifications.Commit()
	m.announceChanges(m.current)
	m.portals.markCommitted()
	m.end(usage.Commits)
	return nil
}

// rollback ends the open transaction, if there is one.
func (m *transactionManager) rollback() {
	if m.current != nil {
		m.undo(0)
		m.end(usage.Rollbacks)
	}
}

func (m *transactionManager) end(outcome usage.Counter) {
	if m.backend.PID != 0 { // the engine's own chores are no one's transactions
		m.tally.Add(outcome, 1)
	}
	if dir := m.current.SpillDir(); dir != nil { // gpgo check has none
		if bytes, files := dir.Written(); files > 0 {
			m.tally.Add(usage.TempBytes, bytes)
			m.tally.Add(usage.TempFiles, files)
		}
	}
	if m.current.timeout != nil {
		m.current.timeout.Stop()
	}
	if m.hasExported.Swap(false) {
		m.snapshots.withdraw(m.backend)
	}
	m.current = nil
	m.backend.Account.EndTransaction()
	m.settings.EndTransaction()
	m.activity.setTransaction(time.Time{}, nil)
}

// undo keeps the given number of savepoints, and takes back all that followed the last of them.
func (m *transactionManager) undo(depth int) {
	t := m.current
	m.portals.closeIf(func(_ string, p *portal) bool { return !p.committed && p.savepointDepth >= depth })
	t.savepoints = t.savepoints[:depth]
	if depth == 0 {
		t.Rollback()
		m.backend.Remotes.Rollback()
		m.backend.Notifications.RollbackTo(0)
		m.settings.Restore(t.settings)
		return
	}
	last := t.savepoints[depth-1]
	t.RollbackTo(last.mark)
	m.backend.Remotes.RollbackTo(depth)
	m.backend.Notifications.RollbackTo(last.notifications)
	last.state.Restore(last.settings)
}

// release keeps the given number of savepoints, and all that was done after the others.
func (m *transactionManager) release(depth int) {
	m.current.savepoints = m.current.savepoints[:depth]
	m.portals.releaseSavepoints(depth)
	m.backend.Remotes.SetSavepoints(depth)
}

// fail undoes a block's work since its last savepoint, or ends an implicit transaction.
func (m *transactionManager) fail() {
	t := m.current
	switch {
	case t == nil || t.Failed:
	case t.explicit:
		m.undo(len(t.savepoints))
		t.Failed = true
	default:
		m.rollback()
	}
}
