package storage

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// Lookup finds the rows of a table that have one of a probe's keys. They last as long as the snapshot.
func (s *Snapshot) Lookup(def *catalog.Table, probe *index.Probe) (*index.Matches, error) {
	s.noteLookup(def, probe)
	matches := new(index.Matches)
	own := s.txn.writeSet(def.Storage)
	for f, seq := range s.fragments(def) {
		if probe.Misses(f.File()) {
			continue
		}
		r := s.reader(def, f, seq)
		hits, err := index.Find(&r, probe, seq)
		if err == nil && len(hits) > 0 && own != nil && !f.Uncommitted() {
			hits, err = own.deleted.dropHits(&r, hits, s.ownSeq)
		}
		if err != nil {
			return nil, err
		}
		matches.AddHits(&r, hits)
	}
	return matches, nil
}

// Find is Lookup by row id.
func (s *Snapshot) Find(def *catalog.Table, ids []int64) (*index.Matches, error) {
	if len(ids) == 0 {
		return new(index.Matches), nil
	}
	return s.Lookup(def, index.IDProbe(ids))
}

// Changed returns the places in ids of the rows that others have inserted, updated
// or deleted since the snapshot. If the transaction has locked them, the answer lasts.
func (s *Snapshot) Changed(def *catalog.Table, ids []int64) (changed []int32, _ error) {
	if len(ids) == 0 || s.txn.store.sharedTable(def.Storage).lastChange.Load() <= s.commit {
		return nil, nil
	}
	// Nobody else can have changed a row that the transaction has deleted.
	unchanged := make([]bool, len(ids))
	if own := s.txn.writeSet(def.Storage); own != nil {
		for i, id := range ids {
			unchanged[i] = own.deleted.has(id, table.Future)
		}
	}
	if !slices.Contains(unchanged, false) {
		return nil, nil
	}
	latest := s.txn.Latest()
	defer latest.Close()
	probe := index.IDProbe(ids)
	for f, seq := range latest.fragments(def) {
		if probe.Misses(f.File()) {
			continue
		}
		r := s.reader(def, f, seq)
		if err := s.markUnchanged(unchanged, &r, probe, seq); err != nil {
			return nil, err
		}
	}
	isUnchanged := func(i int32) bool { return unchanged[i] }
	return slices.DeleteFunc(vector.Sequence(nil, len(ids)), isUnchanged), nil
}

// markUnchanged marks the probe's rows whose version at seq is one that the snapshot sees too.
func (s *Snapshot) markUnchanged(unchanged []bool, r *table.Reader, probe *index.Probe, seq uint64) error {
	if r.Fragment.Uncommitted() {
		// A row is the transaction's own if it has ever written a version of it.
		hits, err := index.Find(r, probe, table.Past)
		for _, hit := range hits {
			unchanged[hit.Key] = true
		}
		return err
	}
	hits, err := index.Find(r, probe, seq)
	if err != nil {
		return err
	}
	return r.Each([]catalog.ColumnID{table.InsertSeq}, index.Positions(hits), func(b *vector.Batch) error {
		for i, commit := range b.Columns[0].Words {
			if uint64(commit) <= s.commit {
				unchanged[hits[i].Key] = true
			}
		}
		hits = hits[b.Rows:]
		return nil
	})
}
