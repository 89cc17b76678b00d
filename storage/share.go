package storage

import (
	"context"
	"errors"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/lock"
)

// Adopt makes a REPEATABLE READ transaction see the commit of another's open
// snapshot. It must come before the first Snapshot.
func (t *Txn) Adopt(snapshot *Snapshot) error {
	if t.isolation != RepeatableRead {
		return pgerr.New(pgerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level REPEATABLE READ")
	}
	t.store.repin(snapshot.commit)
	t.first = &state{commit: snapshot.commit, layouts: snapshot.layouts}
	return nil
}

// Locks returns the store's lock manager, for locks that outlive transactions.
func (s *Store) Locks() *lock.Manager { return &s.locks }

// TryLock takes an advisory lock until the transaction ends, and reports whether it got it.
func (t *Txn) TryLock(ctx context.Context, resource lock.Resource, mode LockMode, policy lock.Policy) (bool, error) {
	err := t.locks.Lock(ctx, resource, mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		return false, nil
	}
	return err == nil, err
}
