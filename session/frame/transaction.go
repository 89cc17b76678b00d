package frame

import (
	"time"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/storage"
)

// Transaction is a session's open transaction. Every statement runs in one.
type Transaction struct {
	*storage.Txn
	Start time.Time
	// Failed is set from an error in a transaction block until the client rolls back.
	Failed bool

	queried bool
	// obeyed are the settings that it was last given.
	obeyed *settings.Values
	// committing is set once it has begun to commit.
	committing bool
	// deferredEvents reads those of constraint triggers, and is nil until there is one.
	deferredEvents *modify.LogReader
	// settling is the frame that is running deferred work, if any.
	settling *Frame
}

// Queried reports whether a statement has taken a snapshot, after which the isolation level cannot change.
func (t *Transaction) Queried() bool { return t.queried }

var isolationLevels = map[string]storage.Isolation{
	"read uncommitted": storage.ReadCommitted,
	"read committed":   storage.ReadCommitted,
	"repeatable read":  storage.RepeatableRead,
	"serializable":     storage.Serializable,
}

// FixIsolation gives the transaction the level that the settings name, unless it has taken a snapshot.
func (t *Transaction) FixIsolation(state *settings.State) {
	if !t.queried {
		t.queried = true
		t.SetIsolation(isolationLevels[state.Current().Isolation])
	}
}

// Obey applies the settings that concern the transaction as a whole.
func (t *Transaction) Obey(values *settings.Values) {
	last := t.obeyed
	t.obeyed = values
	// Other goroutines may be reading what stays the same.
	if last == nil || last.LockTimeout != values.LockTimeout {
		t.SetLockTimeout(values.LockTimeout)
	}
	if last == nil || last.ReadOnly != values.ReadOnly {
		t.SetReadOnly(values.ReadOnly)
	}
	if last == nil || last.TempFileLimit != values.TempFileLimit {
		t.SpillDir().SetLimit(values.TempFileLimit)
	}
}

// takeSnapshot returns the snapshot for a statement that starts. The caller must Close it.
func (f *Frame) takeSnapshot() *storage.Snapshot {
	if f.snapshot != nil {
		return f.snapshot.Clone()
	}
	f.txn.FixIsolation(f.backend.Settings)
	return f.txn.Snapshot()
}

// Commit commits the frame's transaction. If it fails, the caller must roll back.
//
// Deferred work comes first, for three reasons. It needs the rows that ON COMMIT removes.
// It may write, so the views to maintain are known only afterwards. And it may wait for a
// row, whose holder may be waiting for one of those views' maintenance locks.
func (f *Frame) Commit() error {
	f.txn.committing = true
	if err := f.settle(func() error { return f.txn.RunDeferred(f.ctx) }); err != nil {
		return err
	}
	if f.TempSchema() != nil {
		if err := ddl.BeforeCommit(f.ddlEnv()); err != nil {
			return err
		}
	}
	if err := f.maintainViews(); err != nil {
		return err
	}
	if err := f.backend.Remotes.Commit(f.ctx); err != nil {
		return err
	}
	f.backend.Running.Wait.Store(stats.Commit)
	defer f.backend.Running.Wait.Store(nil)
	return f.txn.Commit(f.ctx)
}
