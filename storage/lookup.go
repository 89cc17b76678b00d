package storage

import (
	"iter"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// Lookup finds the rows of a table that have one of a probe's keys. They last as long as the snapshot.
func (s *Snapshot) Lookup(def *catalog.Table, probe *index.Probe) (*index.Matches, error) {
	matches := new(index.Matches)
	for stored, columns := range s.storedTables(def) {
		if err := s.lookUpIn(matches, stored, columns, s.txn.probeFor(stored, probe)); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

func (s *Snapshot) lookUpIn(matches *index.Matches, def *catalog.Table, through catalog.ColumnMap, probe *index.Probe) error {
	s.noteLookup(def, probe)
	manifest := s.manifests.of(def.Storage)
	for f := range probe.Files(s.txn.store.space, manifest) {
		before := len(matches.Probes)
		if err := s.addMatches(matches, def, through, f, probe); err != nil {
			return err
		}
		if len(matches.Probes) > before {
			s.txn.noteVisit(f)
		}
	}
	for _, fragments := range [][]*table.Fragment{manifest.Tail, s.ownFragments(def)} {
		for _, f := range fragments {
			if err := s.addMatches(matches, def, through, f, probe); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Snapshot) ownFragments(def *catalog.Table) []*table.Fragment {
	if w := s.txn.writeSet(def.Storage); w != nil {
		return w.inserted.Fragments()
	}
	return nil
}

// seqOf returns the sequence number up to which the snapshot sees a fragment.
func (s *Snapshot) seqOf(f *table.Fragment) uint64 {
	if f.Uncommitted() {
		return s.ownSeq
	}
	return s.commit
}

func (s *Snapshot) addMatches(matches *index.Matches, def *catalog.Table, through catalog.ColumnMap, f *table.Fragment, probe *index.Probe) error {
	if probe.Misses(f.File()) {
		return nil
	}
	r := s.reader(def, f, s.seqOf(f))
	hits, err := s.findVisible(&r, probe)
	if err != nil || len(hits) == 0 {
		return err
	}
	r.Through = through
	matches.AddHits(&r, hits)
	return nil
}

func (s *Snapshot) findVisible(r *table.Reader, probe *index.Probe) ([]table.Hit, error) {
	if probe.Key().Exclusion != nil {
		return index.FindConflicts(*r, probe, s.seqOf(r.Fragment), s.dropOwnDeletes)
	}
	hits, err := index.Find(r, probe, s.seqOf(r.Fragment))
	if err != nil || len(hits) == 0 {
		return nil, err
	}
	return s.dropOwnDeletes(r, hits)
}

// dropOwnDeletes removes the hits on committed rows that the transaction had deleted before the snapshot.
func (s *Snapshot) dropOwnDeletes(r *table.Reader, hits []table.Hit) ([]table.Hit, error) {
	own := s.txn.writeSet(r.Table.Storage)
	if own == nil || r.Fragment.Uncommitted() {
		return hits, nil
	}
	return own.deleted.dropHits(r, hits, s.ownSeq)
}

// noteVisit remembers a file in which a lookup has found rows.
func (t *Txn) noteVisit(f *table.Fragment) {
	const remembered = 32
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.visited, f) {
		t.visited = append(t.visited[max(len(t.visited)-remembered, 0):], f)
	}
}

// likeliestFirst yields a manifest's fragments for a search by row id, which ends once it has
// found all. Ids say little of where rows are, but most come from lookups a moment ago.
func (t *Txn) likeliestFirst(m *table.Manifest) iter.Seq[*table.Fragment] {
	t.mu.Lock()
	visited := t.visited
	t.mu.Unlock()
	return func(yield func(*table.Fragment) bool) {
		for _, f := range slices.Backward(m.Tail) {
			if !yield(f) {
				return
			}
		}
		for _, f := range slices.Backward(visited) {
			if slices.Contains(m.Files, f) && !yield(f) {
				return
			}
		}
		for _, f := range m.Files {
			if !slices.Contains(visited, f) && !yield(f) {
				return
			}
		}
	}
}

// Find is Lookup by row id.
func (s *Snapshot) Find(def *catalog.Table, ids []int64) (*index.Matches, error) {
	matches := new(index.Matches)
	if len(ids) == 0 {
		return matches, nil
	}
	probe := index.IDProbe(ids)
	for stored, columns := range s.storedTables(def) {
		s.noteLookup(stored, probe)
		for _, f := range s.ownFragments(stored) {
			if err := s.addMatches(matches, stored, columns, f, probe); err != nil {
				return nil, err
			}
		}
		for f := range s.txn.likeliestFirst(s.manifests.of(stored.Storage)) {
			if len(matches.Probes) == len(ids) {
				break
			}
			if err := s.addMatches(matches, stored, columns, f, probe); err != nil {
				return nil, err
			}
		}
	}
	return matches, nil
}

// ScanRange finds the rows of a table whose keys are in a range. They last as long as the snapshot.
func (s *Snapshot) ScanRange(def *catalog.Table, within index.Range, order index.Order) (*index.Scan, error) {
	if within.IsEmpty() {
		return index.NewScan(within, order, nil)
	}
	visible := func(r *table.Reader, hits []table.Hit) ([]table.Hit, error) {
		return s.dropOwnDeletes(r, r.Fragment.DropDeleted(hits, s.seqOf(r.Fragment)))
	}
	var sources []*index.Source
	all := s.txn.Catalog()
	for stored, columns := range s.storedTables(def) {
		own := within.In(all, stored)
		if s.NeedsPredicates() {
			s.noteRead(stored, &Predicate{Reads: own.Key().Reads, Any: own.Test()})
		}
		for f, seq := range s.fragments(stored) {
			source := &index.Source{Reader: s.reader(stored, f, seq), Key: own.Key(), Visible: visible}
			source.Reader.Through = columns
			sources = append(sources, source)
		}
	}
	return index.NewScan(within, order, sources)
}

// EstimateRange returns about how many rows ScanRange would go through.
func (s *Snapshot) EstimateRange(def *catalog.Table, within index.Range) (rows int, _ error) {
	if within.IsEmpty() {
		return 0, nil
	}
	all := s.txn.Catalog()
	for stored := range s.storedTables(def) {
		own := within.In(all, stored)
		for f, seq := range s.fragments(stored) {
			r := s.reader(stored, f, seq)
			n, err := own.Estimate(&r)
			if err != nil {
				return 0, err
			}
			rows += n
		}
	}
	return rows, nil
}

// Changed returns the places in ids of the rows that others have inserted, updated
// or deleted since the snapshot. If the transaction has locked them, the answer lasts.
func (s *Snapshot) Changed(def *catalog.Table, ids []int64) (changed []int32, _ error) {
	if def.IsPartitioned() {
		return s.changedInPartitions(def, ids)
	}
	if len(ids) == 0 || !s.isOutdated(def) {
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
	for _, f := range latest.ownFragments(def) {
		r := s.reader(def, f, table.Future)
		if err := s.markUnchanged(unchanged, &r, probe, table.Future); err != nil {
			return nil, err
		}
	}
	for f := range s.txn.likeliestFirst(latest.manifests.of(def.Storage)) {
		if !slices.Contains(unchanged, false) {
			break
		}
		if probe.Misses(f.File()) {
			continue
		}
		r := s.reader(def, f, latest.commit)
		if err := s.markUnchanged(unchanged, &r, probe, latest.commit); err != nil {
			return nil, err
		}
	}
	isUnchanged := func(i int32) bool { return unchanged[i] }
	return slices.DeleteFunc(vector.Sequence(nil, len(ids)), isUnchanged), nil
}

// isOutdated reports whether a commit since the snapshot has changed any row of a table that has storage.
func (s *Snapshot) isOutdated(def *catalog.Table) bool {
	return s.txn.store.sharedTable(def.Storage).lastChange.Load() > s.commit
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
