package storage

import (
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// Snapshot is the rows that one statement sees: those of the commits up to one,
// and of its transaction's earlier statements. Any goroutine may read it.
type Snapshot struct {
	txn     *Txn
	commit  uint64
	layouts map[catalog.OID]*layout
	// own is the stamp of the last of the transaction's writes that it sees.
	own    uint64
	closed bool
}

// Txn returns the snapshot's transaction.
func (s *Snapshot) Txn() *Txn { return s.txn }

// Close lets go of the files that only this snapshot needs. It may be called
// again, and after the transaction has ended.
func (s *Snapshot) Close() {
	if !s.closed {
		s.closed = true
		s.txn.store.unpin(s.commit)
	}
}

// visiblePart is a part, and the stamp up to which a snapshot sees its changes.
type visiblePart struct {
	*part
	stamp     uint64
	committed bool
}

func (s *Snapshot) parts(table *catalog.Table) iter.Seq[visiblePart] {
	return func(yield func(visiblePart) bool) {
		if l := s.layouts[table.Storage]; l != nil {
			for _, parts := range [][]*part{l.files, l.tail} {
				for _, p := range parts {
					if !yield(visiblePart{p, s.commit, true}) {
						return
					}
				}
			}
		}
		if w := s.txn.writeSet(table.Storage); w != nil {
			for _, p := range w.parts() {
				if !yield(visiblePart{p, s.own, false}) {
					return
				}
			}
		}
	}
}

type block struct {
	reader
	deleted []uint64
}

func (b *block) Deleted() []uint64 { return b.deleted }

func (b *block) hide(positions []int32) {
	if len(positions) > 0 && b.deleted == nil {
		b.deleted = newBitmap(b.Rows())
	}
	for _, position := range positions {
		setBit(b.deleted, position)
	}
}

// Blocks returns the blocks of a table whose Groups overlap the given ones.
func (s *Snapshot) Blocks(table *catalog.Table, groups distribution.Range) ([]Block, error) {
	return s.BlocksFor(table, groups, nil)
}

// BlocksFor is Blocks for a scan that keeps only the rows of a predicate, which
// may be nil. It does not filter them: a serializable transaction remembers it,
// so that changes to other rows do not fail its commit.
func (s *Snapshot) BlocksFor(table *catalog.Table, groups distribution.Range, kept *Predicate) ([]Block, error) {
	s.noteRead(table, kept)
	var ownDeletes *roaring64.Bitmap
	if w := s.txn.writeSet(table.Storage); w != nil {
		ownDeletes = w.deletedBy(s.own)
	}
	var blocks []Block
	for p := range s.parts(table) {
		if !p.Groups.Overlaps(groups) {
			continue
		}
		b := &block{reader: s.txn.store.reader(table, p.part, p.stamp)}
		b.deleted = p.deadBy(p.stamp, b.Rows())
		if countBits(b.deleted) >= b.born && b.born == b.Rows() || b.born == 0 {
			continue
		}
		b.hide(positionRange(b.born, b.Rows()))
		if p.committed && ownDeletes != nil {
			positions, err := b.findIDs(ownDeletes, p.stamp)
			if err != nil {
				return nil, err
			}
			b.hide(positions)
		}
		blocks = append(blocks, b)
	}
	return blocks, nil
}

// Scan shows visit the given columns of all of a table's rows, a batch at a time.
func (s *Snapshot) Scan(table *catalog.Table, columns []catalog.ColumnID, visit func(*vector.Batch) error) error {
	blocks, err := s.Blocks(table, distribution.AllGroups)
	if err != nil {
		return err
	}
	for _, b := range blocks {
		if err := b.(*block).eachOf(columns, clearBits(nil, b.Deleted(), 0, b.Rows()), visit); err != nil {
			return err
		}
	}
	return nil
}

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
	// A row of which the transaction has ever written a version is its own.
	unchanged, probe := make([]bool, len(ids)), idProbe(ids)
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
