package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
)

// errConcurrentUpdate ends a transaction that may not see a newer row than its snapshot's.
func errConcurrentUpdate(how string) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent %s", how)
}

// conflictOn returns the error for a row that has changed since the snapshot.
func (s *Statement) conflictOn(table *catalog.Table, id int64) error {
	if s.txn.Isolation() == storage.ReadCommitted {
		return storage.ErrRestart
	}
	if table.IsPartitioned() {
		return errConcurrentUpdate("update")
	}
	latest := s.txn.Latest()
	defer latest.Close()
	if now, err := latest.Find(table, []int64{id}); err == nil && len(now.Probes) == 0 {
		return errConcurrentUpdate("delete")
	}
	return errConcurrentUpdate("update")
}

// requireUnchanged fails above READ COMMITTED if a row is newer than the transaction's snapshot.
func (s *Statement) requireUnchanged(table *catalog.Table, ids []int64) error {
	if s.txn.Isolation() == storage.ReadCommitted {
		return nil
	}
	changed, err := s.snapshot.Changed(table, ids)
	if len(changed) > 0 {
		return s.conflictOn(table, ids[changed[0]])
	}
	return err
}

// held is rows that are locked, in their newest version.
type held struct {
	*index.Matches
	ids      []int64
	snapshot *storage.Snapshot // which the holder must close
}

// lockMatches locks the newest rows that have one of a probe's keys.
func (s *Statement) lockMatches(ctx context.Context, table *catalog.Table, probe *index.Probe, mode lock.Mode) (_ held, err error) {
	for {
		h := held{snapshot: s.txn.Latest()}
		var changed []int32
		if h.Matches, err = h.snapshot.Lookup(table, probe); err == nil {
			h.ids, err = rowIDs(h.Matches)
		}
		if err == nil {
			_, err = s.lockRows(ctx, table, slices.Sorted(slices.Values(h.ids)), mode, lock.Wait)
		}
		if err == nil {
			changed, err = h.snapshot.Changed(table, h.ids)
		}
		if err == nil && len(changed) == 0 {
			return h, nil
		}
		if h.snapshot.Close(); err != nil {
			return held{}, err
		}
	}
}
