package storage

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// Matches is the rows that a lookup found. It lasts as long as its snapshot.
type Matches struct {
	// Probes has, for each row, the row of the probe's values that it matches.
	Probes []int32
	groups []matchGroup
}

// matchGroup is the matches within one part.
type matchGroup struct {
	reader
	positions []int32
}

// Each shows visit the given columns of the rows, in order, a batch at a time.
func (m *Matches) Each(columns []catalog.ColumnID, visit func(*vector.Batch) error) error {
	for i := range m.groups {
		if err := m.groups[i].eachOf(columns, m.groups[i].positions, visit); err != nil {
			return err
		}
	}
	return nil
}

// Cut takes up to n rows off the front, and returns them, or nil if none are left.
func (m *Matches) Cut(n int) *Matches {
	for len(m.groups) > 0 && len(m.groups[0].positions) == 0 {
		m.groups = m.groups[1:]
	}
	if len(m.groups) == 0 {
		return nil
	}
	g := &m.groups[0]
	front := matchGroup{g.reader, g.positions[:min(n, len(g.positions))]}
	g.positions = g.positions[len(front.positions):]
	return &Matches{groups: []matchGroup{front}}
}

// Read returns a copy of the given columns of the rows.
func (m *Matches) Read(columns ...catalog.ColumnID) (*vector.Batch, error) {
	rows := vector.NewBatch(len(columns))
	return rows, m.Each(columns, func(b *vector.Batch) error {
		rows.Append(b, nil)
		return nil
	})
}

// Lookup finds the rows of a table that have one of a probe's keys.
func (s *Snapshot) Lookup(table *catalog.Table, probe *Probe) (*Matches, error) {
	s.noteLookup(table, probe)
	m, own := new(Matches), s.txn.writeSet(table.Storage)
	for p := range s.parts(table) {
		if len(probe.rows) == 0 || probe.misses(p.file.Load()) {
			continue
		}
		r := s.txn.store.reader(table, p.part, p.stamp)
		hits, err := r.find(probe, p.stamp)
		if err == nil && len(hits) > 0 && p.committed && own != nil {
			hits, err = own.dropDeleted(&r, hits, s.own)
		}
		if err != nil {
			return nil, err
		}
		if len(hits) > 0 {
			m.groups = append(m.groups, matchGroup{r, positionsOf(hits)})
			for _, h := range hits {
				m.Probes = append(m.Probes, h.probe)
			}
		}
	}
	return m, nil
}

// Find is Lookup by row id.
func (s *Snapshot) Find(table *catalog.Table, ids []int64) (*Matches, error) {
	if len(ids) == 0 {
		return new(Matches), nil
	}
	return s.Lookup(table, idProbe(ids))
}

// Changed returns the places in ids of the rows that others have inserted, updated
// or deleted since the snapshot. If the transaction has locked them, the answer lasts.
func (s *Snapshot) Changed(table *catalog.Table, ids []int64) (changed []int32, _ error) {
	if s.txn.store.sharedTable(table.Storage).lastChange.Load() <= s.commit || len(ids) == 0 {
		return nil, nil
	}
	latest := s.txn.Latest()
	defer latest.Close()
	// A row that the transaction has deleted, or of which it has ever written a version, is its own.
	unchanged, own := make([]bool, len(ids)), s.txn.writeSet(table.Storage)
	for i, id := range ids {
		unchanged[i] = own != nil && own.hasDeleted(id, future)
	}
	if !slices.Contains(unchanged, false) {
		return nil, nil
	}
	probe := idProbe(ids)
	for p := range latest.parts(table) {
		if probe.misses(p.file.Load()) {
			continue
		}
		r, stamp := s.txn.store.reader(table, p.part, p.stamp), p.stamp
		if !p.committed {
			stamp = forgotten
		}
		hits, err := r.find(probe, stamp)
		if err != nil {
			return nil, err
		}
		err = r.eachOf([]catalog.ColumnID{commitColumn}, positionsOf(hits), func(b *vector.Batch) error {
			for i, commit := range b.Columns[0].Words {
				if !p.committed || uint64(commit) <= s.commit {
					unchanged[hits[i].probe] = true
				}
			}
			hits = hits[b.Rows:]
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(vector.Sequence(nil, len(ids)), func(i int32) bool { return unchanged[i] }), nil
}
