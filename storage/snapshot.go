package storage

import (
	"iter"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/idset"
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
	var ownDeletes *idset.Set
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
