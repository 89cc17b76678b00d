package storage

import (
	"iter"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// Snapshot is the rows that one statement sees: those of the commits up to one,
// and of its transaction's earlier statements. Any goroutine may read it.
type Snapshot struct {
	txn       *Txn
	commit    uint64
	catalog   *catalog.Catalog
	manifests manifests
	// ownSeq is the sequence number of the last of the transaction's writes that it sees.
	ownSeq uint64
	closed bool
	// chosen, unless it is nil, has the only partitions that it reads.
	chosen []*partition.Node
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

// Clone returns a snapshot of the same rows. The caller must Close it.
func (s *Snapshot) Clone() *Snapshot {
	s.txn.store.repin(s.commit)
	return &Snapshot{txn: s.txn, commit: s.commit, catalog: s.catalog, manifests: s.manifests, ownSeq: s.ownSeq}
}

// WithLaterWrites returns a snapshot of the same commit that sees all the
// transaction's writes. The caller must Close it.
func (s *Snapshot) WithLaterWrites() *Snapshot {
	later := s.Clone()
	later.ownSeq = table.Future
	return later
}

// fragments yields a table's committed fragments and then the transaction's own,
// each with the sequence number up to which the snapshot sees it.
func (s *Snapshot) fragments(def *catalog.Table) iter.Seq2[*table.Fragment, uint64] {
	return func(yield func(*table.Fragment, uint64) bool) {
		manifest := s.manifests.of(def.Storage)
		for _, committed := range [][]*table.Fragment{manifest.Files, manifest.Tail} {
			for _, f := range committed {
				if !yield(f, s.commit) {
					return
				}
			}
		}
		if w := s.txn.writeSet(def.Storage); w != nil {
			for _, f := range w.inserted.Fragments() {
				if !yield(f, s.ownSeq) {
					return
				}
			}
		}
	}
}

func (s *Snapshot) reader(def *catalog.Table, f *table.Fragment, seq uint64) table.Reader {
	return s.txn.store.space.Reader(def, f, seq)
}

// Blocks returns the blocks of a table whose Groups overlap the given ones.
func (s *Snapshot) Blocks(def *catalog.Table, groups distribution.Range) ([]Block, error) {
	return s.BlocksFor(def, groups, nil)
}

// BlocksFor is Blocks for a scan that keeps only the rows of a predicate, which
// may be nil. It does not filter them: a serializable transaction remembers it,
// so that changes to other rows do not fail its commit.
func (s *Snapshot) BlocksFor(def *catalog.Table, groups distribution.Range, kept *Predicate) (blocks []Block, err error) {
	for stored, columns := range s.storedTables(def) {
		if blocks, err = s.appendBlocks(blocks, stored, columns, groups, kept.through(columns)); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}

func (s *Snapshot) appendBlocks(blocks []Block, def *catalog.Table, through catalog.ColumnMap, groups distribution.Range, kept *Predicate) ([]Block, error) {
	s.noteRead(def, kept)
	var ownDeletes *idset.Set
	if w := s.txn.writeSet(def.Storage); w != nil {
		ownDeletes = w.deleted.upTo(s.ownSeq)
	}
	for f, seq := range s.fragments(def) {
		if !f.Groups.Overlaps(groups) {
			continue
		}
		b := newBlock(s.reader(def, f, seq), seq)
		if b == nil {
			continue
		}
		b.Through = through
		if ownDeletes != nil && !f.Uncommitted() {
			positions, err := index.FindIDs(&b.Reader, ownDeletes, seq)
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
func (s *Snapshot) Scan(def *catalog.Table, columns []catalog.ColumnID, visit func(*vector.Batch) error) error {
	scanner, err := s.NewScanner(def, columns)
	if err != nil {
		return err
	}
	return scanner.Each(visit)
}

// Scanner is a Scan that goroutines may share. It lasts as long as its snapshot.
type Scanner struct {
	columns []catalog.ColumnID
	blocks  []Block
	taken   atomic.Int64
}

// NewScanner returns a scanner of the given columns of all of a table's rows.
func (s *Snapshot) NewScanner(def *catalog.Table, columns []catalog.ColumnID) (*Scanner, error) {
	blocks, err := s.Blocks(def, distribution.AllGroups)
	return &Scanner{columns: columns, blocks: blocks}, err
}

// Rows returns about how many there are in all.
func (s *Scanner) Rows() (rows int) {
	for _, b := range s.blocks {
		rows += b.Rows()
	}
	return rows
}

// Each shows visit the rows that no other call has taken. After an error, no call takes more.
func (s *Scanner) Each(visit func(*vector.Batch) error) error {
	for i := s.taken.Add(1) - 1; i < int64(len(s.blocks)); i = s.taken.Add(1) - 1 {
		b := s.blocks[i].(*block)
		if err := b.Each(b.Through.All(s.columns), b.hidden.Complement(b.Rows()), visit); err != nil {
			s.taken.Store(int64(len(s.blocks)))
			return err
		}
	}
	return nil
}
