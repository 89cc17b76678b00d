package storage

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Block is a run of a table's rows as one snapshot sees them: a row group of a
// file, part of the tail, or the transaction's own writes. Any goroutine may read it.
type Block interface {
	// Rows counts the rows, deleted ones included.
	Rows() int
	// Deleted has bit i%64 of word i/64 set if the snapshot does not see row i.
	// It is nil if it sees all.
	Deleted() []uint64
	// Groups covers the key groups of all rows.
	Groups() distribution.Range
	// Bounds describes a column without reading it, if that is possible.
	Bounds(catalog.ColumnID) (_ Bounds, ok bool)
	// Column returns a whole column, which may be catalog.RowID or catalog.KeyGroup.
	// Text with few distinct values has a dictionary.
	Column(catalog.ColumnID) (*vector.Packed, error)
}

// Bounds encloses a column's non-NULL values in its type's order. Min and Max
// are NULL if all rows are.
type Bounds struct {
	Min, Max types.Value
	HasNull  bool
}

// TableStats is what the planner knows of a table. It is an estimate.
type TableStats struct {
	Rows float64
	// Column returns a column's figures, merged from all files and the tail.
	Column func(catalog.ColumnID) ColumnStats
}

// ColumnStats is what the planner knows of a column.
type ColumnStats struct {
	Distinct     float64
	NullFraction float64
	Width        float64     // average bytes
	Min, Max     types.Value // NULL if unknown
}
