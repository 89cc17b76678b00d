package modify

import (
	"context"

	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/usage"
)

// sharedTxn is a transaction that a statement shares with the functions that it calls. It writes
// and locks only between calls, since a function that rolls back would take that with it.
type sharedTxn struct {
	*storage.Txn
	turn *turn.Holder
}

func (t sharedTxn) Insert(ctx context.Context, table *catalog.Table, rows *vector.Batch, ids []int64) ([]int64, error) {
	if err := t.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer t.turn.Give()
	return t.InsertClaimed(ctx, table, rows, ids)
}

// Delete counts its rows as usage.Deleted or, if their new versions follow, as usage.Updated.
func (t sharedTxn) Delete(ctx context.Context, table *catalog.Table, ids []int64, as usage.Counter) error {
	if err := t.turn.Take(ctx); err != nil {
		return err
	}
	defer t.turn.Give()
	t.Count(table, as, len(ids))
	return t.Txn.Delete(ctx, table, ids)
}

// lockRows is Txn.LockRows, between calls.
func (s *Statement) lockRows(ctx context.Context, table *catalog.Table, ids []int64, mode lock.Mode, policy lock.WaitPolicy) ([]int64, error) {
	if err := s.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer s.turn.Give()
	return s.txn.LockRows(ctx, table, ids, mode, policy)
}

// ClaimKeys keeps the turn while write runs, which must insert by InsertClaimed.
func (t sharedTxn) ClaimKeys(ctx context.Context, table *catalog.Table, probes []*index.Probe, write func([]*index.Matches) error) error {
	if err := t.turn.Take(ctx); err != nil {
		return err
	}
	defer t.turn.Give()
	return t.Txn.ClaimKeys(ctx, table, probes, write)
}

func (t sharedTxn) InsertClaimed(ctx context.Context, table *catalog.Table, rows *vector.Batch, ids []int64) ([]int64, error) {
	if ids == nil { // rows that have ids are updated or moved
		t.Count(table, usage.Inserted, rows.Rows)
	}
	return t.Txn.Insert(ctx, table, rows, ids)
}
