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

// TakeTurns waits until the transaction may maintain some views, which come in the
// order of their OIDs. It must commit next.
//
// The commits before it may not be on disk yet, and Latest sees them from now on. That is
// safe because the log is synced in order: none of them can be lost while this one is kept.
func (t *Txn) TakeTurns(ctx context.Context, views []*catalog.Table) error {
	// A deferred check may wait for a row, whose holder may be waiting for a turn.
	if err := t.SetConstraints(ctx, nil, false); err != nil {
		return err
	}
	for _, view := range views {
		turn := lock.Resource{Object: view.OID, Turn: true}
		if err := t.LockTable(ctx, view.OID, RowExclusive, Wait); err != nil {
			return err
		}
		if err := t.locks.Lock(ctx, turn, Exclusive, Wait); err != nil {
			return err
		}
		t.turns = append(t.turns, turn)
	}
	return nil
}

// passTurns lets the next commits begin, so that they can share this one's sync.
func (t *Txn) passTurns() {
	for _, turn := range t.turns {
		t.locks.Unlock(turn, Exclusive)
	}
}

// OpenViewState opens a view's state until the transaction ends. It is a fresh
// one if rebuild is set, or if other operators wrote the present one.
func (t *Txn) OpenViewState(view *catalog.Table, fingerprint uint64, rebuild bool) *viewstate.State {
	s := t.store
	v := s.viewStates.Open(s.ViewInfo(view))
	if rebuild || v.Generation == 0 || v.Fingerprint != fingerprint {
		v.StartAfresh(uint64(s.lastPart.Add(1)), fingerprint)
	}
	t.views = append(t.views, openView{v, view.Storage})
	return v
}

type openView struct {
	*viewstate.State
	storage catalog.OID
}

func (a *application) commitViewState(v openView) {
	if replaced := v.CommitIn(a.log.Batch); replaced != 0 {
		a.dropGeneration(replaced)
	}
	a.log.Put(oidKey(viewPrefix, v.storage), marshal(v.Info))
	a.s.sharedTable(v.storage).view.Store(new(v.Info))
}

func (a *application) dropViewState(view *catalog.Table) {
	if generation := a.s.ViewInfo(view).Generation; generation != 0 {
		a.log.Remove(oidKey(viewPrefix, view.Storage))
		a.dropGeneration(generation)
	}
}

func (a *application) dropGeneration(generation uint64) {
	viewstate.Drop(a.log.Batch, generation)
	a.dropped = append(a.dropped, generation)
}

func (s *Store) recoverViewState() error {
	s.viewStates = &viewstate.Keeper{Log: s.db, BatchBytes: s.limits.stateBytes, CheckSpace: s.dir.CheckSpace, Fatal: s.fatal}
	named := map[uint64]bool{}
	for _, view := range catalog.StoredTables(s.Catalog()) {
		named[s.ViewInfo(view).Generation] = true
	}
	highest, err := s.viewStates.Recover(named)
	// No commit has counted an abandoned generation, and upkeep must not cut out a new one of that number.
	s.lastPart.Store(max(s.lastPart.Load(), int64(highest)))
	return err
}
