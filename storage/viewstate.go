package storage

import (
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// ViewInfo returns the zero Info for a view that has not been built.
func (s *Store) ViewInfo(view *catalog.Table) viewstate.Info {
	if info := s.sharedTable(view.Storage).view.Load(); info != nil {
		return *info
	}
	return viewstate.Info{}
}

// LockViews takes the maintenance lock of some views, which come in the order
// of their OIDs. The transaction must commit next.
//
// The commits before it may not be on disk yet, and Latest sees them from now on. That is
// safe because the log is synced in order: none of them can be lost while this one is kept.
func (t *Txn) LockViews(ctx context.Context, views []*catalog.Table) error {
	// A deferred check may wait for a row, whose holder may be waiting for one of these locks.
	if err := t.RunDeferred(ctx); err != nil {
		return err
	}
	for _, view := range views {
		if err := t.LockTable(ctx, view.OID, RowExclusive, Wait); err != nil {
			return err
		}
		resource := lock.Resource{Object: view.OID, ViewMaintenance: true}
		if err := t.locks.Lock(ctx, resource, Exclusive, Wait); err != nil {
			return err
		}
		t.viewLocks = append(t.viewLocks, resource)
	}
	return nil
}

// unlockViews releases the view maintenance locks once the commit is in the log,
// before its fsync, so that the next writers can join a group commit.
func (t *Txn) unlockViews() {
	for _, resource := range t.viewLocks {
		t.locks.Unlock(resource, Exclusive)
	}
}

// OpenViewState opens a view's state until the transaction ends. It is a fresh
// one if rebuild is set, or if other operators wrote the present one.
func (t *Txn) OpenViewState(view *catalog.Table, fingerprint uint64, rebuild bool) *viewstate.State {
	s := t.store
	v := s.viewStates.Open(s.ViewInfo(view))
	if rebuild || v.Generation == 0 || v.Fingerprint != fingerprint {
		v.StartAfresh(s.space.NewID(), fingerprint)
	}
	t.views = append(t.views, openView{State: v, storage: view.Storage})
	return v
}

type openView struct {
	*viewstate.State
	storage catalog.OID
}

func (a *applier) commitViewState(v openView) {
	if replaced := v.CommitIn(a.log.Batch); replaced != 0 {
		a.dropGeneration(replaced)
	}
	a.log.Put(oidKey(viewPrefix, v.storage), marshal(v.Info))
	a.store.sharedTable(v.storage).view.Store(new(v.Info))
}

func (a *applier) dropViewState(view *catalog.Table) {
	if generation := a.store.ViewInfo(view).Generation; generation != 0 {
		a.log.Remove(oidKey(viewPrefix, view.Storage))
		a.dropGeneration(generation)
	}
}

func (a *applier) dropGeneration(generation uint64) {
	viewstate.Drop(a.log.Batch, generation)
	a.droppedGenerations = append(a.droppedGenerations, generation)
}

func (s *Store) recoverViewState() error {
	s.viewStates = &viewstate.Keeper{Log: s.db, BatchBytes: s.viewBatchBytes, CheckSpace: s.dir.CheckSpace, Fatal: s.fatal}
	named := map[uint64]bool{}
	for _, view := range catalog.StoredTables(s.Catalog()) {
		named[s.ViewInfo(view).Generation] = true
	}
	highest, err := s.viewStates.Recover(named)
	// No commit has counted an abandoned generation, and freeing it must not remove a new one of that number.
	s.space.LastID.Store(max(s.space.LastID.Load(), int64(highest)))
	return err
}
