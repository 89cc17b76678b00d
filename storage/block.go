package storage

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/usage"
)

// Block is a fragment of a table as one snapshot sees it: a file, a memtable of
// the tail, or some of the transaction's own writes. Any goroutine may read it.
type Block interface {
	// Rows counts the rows, deleted ones included.
	Rows() int
	// Deleted has bit i%64 of word i/64 set if the snapshot does not see row i.
	// It is nil if it sees all.
	Deleted() []uint64
	// Groups covers the key groups of all rows.
	Groups() distribution.Range
	// Bounds describes a column without reading it, if that is possible.
	Bounds(catalog.ColumnID) (_ table.Bounds, ok bool)
	// Column returns a whole column, which may be catalog.RowID or catalog.KeyGroup.
	// Text with few distinct values has a dictionary.
	Column(catalog.ColumnID) (*vector.Packed, error)
	// CountScanned adds to the rows that scans have read of the block's table.
	CountScanned(rows int64)
}

type block struct {
	table.Reader
	hidden table.Bitmap
}

// newBlock hides the rows that were deleted up to seq, or inserted after it. It
// returns nil if it is plain that no row is left.
func newBlock(r table.Reader, seq uint64) *block {
	rows := r.Rows()
	deleted := r.Fragment.DeletedBy(seq, rows)
	allDeleted := r.Inserted == rows && deleted.Count() >= rows
	if r.Inserted == 0 || allDeleted {
		return nil
	}
	b := &block{Reader: r, hidden: deleted}
	b.hide(table.PositionRange(r.Inserted, rows))
	return b
}

func (b *block) Bounds(id catalog.ColumnID) (table.Bounds, bool) {
	return b.Reader.Bounds(b.Through.Of(id))
}

func (b *block) Column(id catalog.ColumnID) (*vector.Packed, error) {
	return b.Reader.Column(b.Through.Of(id))
}

func (b *block) CountScanned(rows int64) {
	b.Space().Usage.Of(&b.Table.Header).Add(usage.ScannedRows, rows)
}

func (b *block) Deleted() []uint64 { return b.hidden }

func (b *block) hide(positions []int32) {
	if len(positions) > 0 && b.hidden == nil {
		b.hidden = table.NewBitmap(b.Rows())
	}
	b.hidden.Add(positions)
}
