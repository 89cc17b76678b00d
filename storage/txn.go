package storage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/spill"
	"github.com/gpgo/gpgo/storage/table"
)

// Isolation is a transaction's isolation level.
type Isolation uint8

// The isolation levels.
const (
	ReadCommitted Isolation = iota
	RepeatableRead
	Serializable
)

// LockMode is the strength of a lock on a table.
type LockMode = lock.Mode

// The modes of LockTable.
const (
	AccessShare          = lock.AccessShare
	RowShare             = lock.RowShare
	RowExclusive         = lock.RowExclusive
	ShareUpdateExclusive = lock.ShareUpdateExclusive
	Share                = lock.Share
	ShareRowExclusive    = lock.ShareRowExclusive
	Exclusive            = lock.Exclusive
	AccessExclusive      = lock.AccessExclusive
)

// What to do about a lock that another transaction holds.
const (
	Wait   = lock.Wait
	NoWait = lock.NoWait
)

// Txn is a transaction. One goroutine steers it, and while a statement runs any
// may read, lock and insert. A statement that fails leaves its writes behind,
// for Rollback or RollbackTo.
type Txn struct {
	store     *Store
	locks     *lock.Owner
	spillDir  *spill.Dir
	isolation Isolation
	readOnly  bool
	ended     bool
	warning   *pgerr.Error
	// began is the newest commit when the transaction began.
	began uint64
	// id is zero until SQL asks for it. lastTxnID guards it.
	id int64

	// seq is the sequence number of the writes being made now. No snapshot so far sees them.
	seq atomic.Uint64
	// first is the state that every statement sees, above READ COMMITTED.
	first *state
	// viewLocks are the view maintenance locks that it has taken.
	viewLocks []lock.Resource
	// position is set in a subscription's transaction.
	position *position
	buffer   table.Buffer

	mu           sync.Mutex
	writes       map[catalog.OID]*writeSet // by storage OID
	reads        map[catalog.OID]*readSet  // likewise, if serializable
	edits        catalogEdits
	deferred     deferredChecks
	views        []openView
	usedSequence bool
	// declaresKeys says that it counts among the store's declaringKeys.
	declaresKeys bool
	// visited has the last few files in which lookups found rows.
	visited []*table.Fragment
	// atEnd frees what lasts as long as it does.
	atEnd []func() error
}

// Begin starts a READ COMMITTED transaction, which Commit or Rollback must end.
func (s *Store) Begin() *Txn {
	t := &Txn{store: s, locks: s.locks.NewOwner(), began: s.published.Load().commit}
	t.seq.Store(1)
	if s.spillDir != nil { // which a check does without
		t.spillDir = s.spillDir.NewUser()
	}
	return t
}

// Store returns the store that the transaction belongs to.
func (t *Txn) Store() *Store { return t.store }

// SetPID names the transaction's session. It must come before the first lock.
func (t *Txn) SetPID(pid uint32) { t.locks.PID = pid }

// SetIsolation changes the level. It must come before the first Snapshot.
func (t *Txn) SetIsolation(level Isolation) { t.isolation = level }

// Isolation returns the level.
func (t *Txn) Isolation() Isolation { return t.isolation }

// SetReadOnly makes sequences refuse to advance. Statements that write are the session's to refuse.
func (t *Txn) SetReadOnly(readOnly bool) { t.readOnly = readOnly }

// SpillDir returns the directory for the transaction's temporary files.
func (t *Txn) SpillDir() *spill.Dir { return t.spillDir }

// SetLockTimeout limits each wait for a lock; zero does not.
func (t *Txn) SetLockTimeout(timeout time.Duration) { t.locks.Timeout = timeout }

// Snapshot begins a statement. The caller must Close it.
func (t *Txn) Snapshot() *Snapshot {
	seen := t.pinForStatement()
	return &Snapshot{txn: t, commit: seen.commit, catalog: seen.catalog, manifests: seen.manifests, ownSeq: t.advanceSeq()}
}

// advanceSeq returns the sequence number of the writes so far, and gives later ones the next.
func (t *Txn) advanceSeq() uint64 { return t.seq.Add(1) - 1 }

func (t *Txn) pinForStatement() *state {
	if t.isolation == ReadCommitted {
		return t.store.pin()
	}
	if t.first == nil {
		first := *t.store.pin() // until the transaction ends
		if t.isolation != Serializable {
			first.record = nil // it would keep every later commit's record alive
		}
		t.first = &first
	}
	t.store.repin(t.first.commit)
	return t.first
}

// Adopt makes a REPEATABLE READ transaction see the commit of another's open
// snapshot. It must come before the first Snapshot.
func (t *Txn) Adopt(snapshot *Snapshot) error {
	if t.isolation != RepeatableRead {
		return pgerr.New(pgerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level REPEATABLE READ")
	}
	t.store.repin(snapshot.commit)
	t.first = &state{commit: snapshot.commit, catalog: snapshot.catalog, manifests: snapshot.manifests}
	return nil
}

// Latest returns a snapshot of every commit so far and of all the transaction's
// writes, later ones too, for checking constraints. The caller must Close it.
func (t *Txn) Latest() *Snapshot {
	newest := &t.store.published
	if t.viewLocks != nil { // see LockViews
		newest = &t.store.applied
	}
	seen := t.store.pinNewest(newest)
	return &Snapshot{txn: t, commit: seen.commit, catalog: seen.catalog, manifests: seen.manifests, ownSeq: table.Future}
}

// LockTable locks a table, or any other object, until the transaction ends. The lock on a
// partitioned table covers its partitions.
func (t *Txn) LockTable(ctx context.Context, oid catalog.OID, mode LockMode, policy lock.WaitPolicy) error {
	err := t.lockWithAncestors(ctx, oid, mode, policy)
	if !errors.Is(err, lock.ErrBusy) {
		return err
	}
	if o := t.Catalog().Object(oid); o != nil {
		return pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, o.Head().Name)
	}
	return pgerr.New(pgerr.LockNotAvailable, "could not obtain lock on relation %d", oid)
}

// TryLock takes an advisory lock until the transaction ends, and reports whether it got it.
func (t *Txn) TryLock(ctx context.Context, resource lock.Resource, mode LockMode, policy lock.WaitPolicy) (bool, error) {
	err := t.locks.Lock(ctx, resource, mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		return false, nil
	}
	return err == nil, err
}

// LockRows locks rows in the given order, and returns those that it got: all,
// unless the policy skips locked ones. They may have changed since any snapshot.
func (t *Txn) LockRows(ctx context.Context, def *catalog.Table, ids []int64, mode lock.Mode, policy lock.WaitPolicy) ([]int64, error) {
	locked, err := t.locks.LockRows(ctx, t.rootOf(def), ids, mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		err = pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, def.Name)
	}
	return locked, err
}

// Savepoint is a moment in a transaction. Releasing one needs no call.
type Savepoint struct {
	seq   uint64 // of the last write before it
	locks lock.Mark
}

// Savepoint returns the present moment.
func (t *Txn) Savepoint() Savepoint { return Savepoint{seq: t.advanceSeq(), locks: t.locks.Mark()} }

// RollbackTo undoes the writes, catalog edits and locks since a savepoint, which stays valid.
func (t *Txn) RollbackTo(savepoint Savepoint) {
	t.undoAfter(savepoint.seq)
	t.mu.Lock()
	t.edits.undoAfter(savepoint.seq)
	t.mu.Unlock()
	t.locks.ReleaseTo(savepoint.locks)
}

// ErrRestart asks for a READ COMMITTED statement to be run again on a new
// snapshot, after Restart, because a row that it must change has changed.
var ErrRestart = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update")

// Restart undoes the writes of the snapshot's statement, and keeps its locks so
// that the next attempt gets further.
func (s *Snapshot) Restart() { s.txn.undoAfter(s.ownSeq) }

func (t *Txn) undoAfter(seq uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.writes {
		w.undoAfter(seq)
	}
	t.deferred.undoAfter(seq)
}

// AtEnd has free called when the transaction ends, in either way.
func (t *Txn) AtEnd(free func() error) { t.atEnd = append(t.atEnd, free) }

// Rollback ends the transaction without its changes. After an end it does nothing.
func (t *Txn) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	current := t.store.Catalog()
	for storage, w := range t.writes {
		w.close()
		if tableWithStorage(current, w.table, storage) == nil { // it is gone, or was never committed
			t.store.tables.Delete(storage)
		}
	}
	for _, v := range t.views {
		t.store.warnIf("could not close a view's state", v.Close())
	}
	for _, free := range t.atEnd {
		t.store.warnIf("could not free what a transaction held", free())
	}
	if t.first != nil {
		t.store.unpin(t.first.commit)
	}
	if t.declaresKeys {
		t.store.declaringKeys.Add(-1)
	}
	t.locks.ReleaseAll()
}
