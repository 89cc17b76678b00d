// Package catalog describes the objects of all databases as one immutable,
// versioned value. DDL edits a private copy, which a commit publishes.
//
// This package is part of the engine's inside and has no stable API.
package catalog

import "github.com/gpgo/gpgo/sql/types"

// OID identifies an object for good; renaming does not change it.
type OID = types.OID

// Header is what every object has.
type Header struct {
	OID      OID
	Database OID
	Schema   OID
	Name     string
	Owner    OID
}

// ColumnID identifies a column within its table, and is never reused.
type ColumnID int32

// The columns that every table has besides its own. All are integers.
const (
	// RowID survives UPDATE and compaction.
	RowID ColumnID = -1
	// KeyGroup places the row.
	KeyGroup ColumnID = -2
	// SegmentID is gp_segment_id. Scans derive it from KeyGroup.
	SegmentID ColumnID = -3
)

// Column is a column of a table.
type Column struct {
	ID      ColumnID
	Name    string
	Type    types.T
	NotNull bool
}

// PolicyKind is how a table's rows are spread over the segments.
type PolicyKind uint8

// The kinds of distribution policy.
const (
	Hashed PolicyKind = iota
	Random
	Replicated
)

// Policy is a table's DISTRIBUTED clause.
type Policy struct {
	Kind PolicyKind
	Keys []ColumnID
}

// Table is a stored relation.
type Table struct {
	Header
	Columns []Column // in declared order, without dropped ones
	Policy  Policy
}

// Column returns the column with the given id, or nil.
func (t *Table) Column(id ColumnID) *Column {
	for i := range t.Columns {
		if t.Columns[i].ID == id {
			return &t.Columns[i]
		}
	}
	return nil
}
