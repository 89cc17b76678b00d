package catalog

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// ColumnID identifies a column within its table, and is never reused. The
// first is 1.
type ColumnID int32

// The columns that every table has besides its own. All are integers.
const (
	// RowID survives UPDATE and compaction.
	RowID ColumnID = -1
	// KeyGroup places the row.
	KeyGroup ColumnID = -2
	// SegmentID is gp_segment_id. Scans derive it from KeyGroup.
	SegmentID ColumnID = -3
	// TableOID is tableoid, which tells the partition.
	TableOID ColumnID = -4
)

// Column is a column of a table.
type Column struct {
	ID      ColumnID `json:"id"`
	Name    string   `json:"name"`
	Type    types.T  `json:"type"`
	NotNull bool     `json:"not_null,omitempty"`
	// Missing is the value of rows that are older than the column; nil means NULL.
	Missing *types.Value `json:"missing,omitempty"`
	// Default is the DEFAULT clause or, if Generated, what computes the column.
	Default   *Expr `json:"default,omitempty"`
	Generated bool  `json:"generated,omitempty"`
	// Identity says whether the column draws its values from Sequence.
	Identity Identity `json:"identity,omitempty"`
	Sequence OID      `json:"sequence,omitempty"`
	Comment  string   `json:"comment,omitempty"`
	Grants   []Grant  `json:"grants,omitempty"`
	// Encoding has the options of Greenplum's ENCODING clause, which are kept to be shown.
	Encoding []string     `json:"encoding,omitempty"`
	Tuning   ColumnTuning `json:"tuning,omitzero"`
	// Options are those of a foreign table's column.
	Options Options `json:"options,omitempty"`
}

// ColumnTuning is what tells PostgreSQL how to store and analyze a column. It is kept for dumps, and is zero for the defaults.
type ColumnTuning struct {
	StatisticsTarget *int32 `json:"statistics_target,omitempty"`
	// Storage and Compression are the letters of pg_attribute.
	Storage     byte     `json:"storage,omitempty"`
	Compression byte     `json:"compression,omitempty"`
	Options     []string `json:"options,omitempty"`
}

// Identity is pg_attribute.attidentity.
type Identity byte

// The kinds of identity column.
const (
	IdentityAlways    Identity = 'a'
	IdentityByDefault Identity = 'd'
)

// DistributionKind is how a table's rows are spread over the segments.
type DistributionKind uint8

// The kinds of distribution.
const (
	Hashed DistributionKind = iota
	Random
	Replicated
)

// Distribution is a table's DISTRIBUTED clause.
type Distribution struct {
	Kind DistributionKind `json:"kind"`
	Keys []ColumnID       `json:"keys"`
}

// OnCommit is a temporary table's ON COMMIT clause.
type OnCommit uint8

// The things that a commit can do.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// TableKind says where a table's rows come from. Switch on it, and infer nothing from which
// fields are set. A record key is no kind: like a distribution, it is an option of a table.
type TableKind uint8

// The kinds of table.
const (
	// OrdinaryTable holds the rows that statements write to it.
	OrdinaryTable TableKind = iota
	// MaterializedView holds its query's rows as of the last REFRESH.
	MaterializedView
	// IncrementalView is a materialized view that every commit keeps equal to its query.
	IncrementalView
	// ForeignTable has no storage: its rows are outside the database.
	ForeignTable
	// PartitionedTable has no storage: its rows are those of its partitions.
	PartitionedTable
)

// Table is a relation with columns of its own, unlike a View.
type Table struct {
	Header
	// TableKind is stored in the record around the table: see storedTable.
	TableKind TableKind `json:"-"`

	Columns      []Column     `json:"columns"` // in declared order, without dropped ones
	Distribution Distribution `json:"policy"`
	// LastColumn is the greatest id that a column has had.
	LastColumn ColumnID `json:"last_column"`
	// Storage names the table's rows, and starts as its OID. A fresh OID here
	// gives it none, as TRUNCATE and a rewrite need; the commit frees the old ones.
	Storage OID `json:"storage"`
	// Keyed is set if the table has a record key.
	Keyed *Keyed `json:"keyed,omitempty"`
	// Foreign belongs to foreign tables.
	Foreign *Foreign `json:"foreign,omitempty"`
	// Partitioning belongs to partitioned tables, and Partition to any table that is a partition.
	Partitioning *Partitioning `json:"partitioning,omitempty"`
	Partition    *Partition    `json:"partition,omitempty"`
	// Query and Unpopulated belong to materialized views, incremental or not.
	Query       *Expr `json:"query,omitempty"`
	Unpopulated bool  `json:"unpopulated,omitempty"`
	// RowSecurity makes its policies bind all but its owner, and ForcesRowSecurity that role too.
	RowSecurity       bool `json:"row_security,omitempty"`
	ForcesRowSecurity bool `json:"forces_row_security,omitempty"`
	// OnCommit is what each commit does to a temporary table.
	OnCommit OnCommit `json:"on_commit,omitempty"`
	// OfType is the composite type whose attributes a typed table has for its columns.
	OfType OID `json:"of_type,omitempty"`
	// These are kept to be shown; they change nothing. ReplicaIdentity is the letter of pg_class, or zero for the default.
	ReplicaIdentity byte     `json:"replica_identity,omitempty"`
	AccessMethod    string   `json:"access_method,omitempty"`
	Unlogged        bool     `json:"unlogged,omitempty"`
	Options         []string `json:"options,omitempty"`
}

// Kind implements Object.
func (t *Table) Kind() Kind {
	switch {
	case t.IsMaterializedView():
		return KindMaterializedView
	case t.TableKind == ForeignTable:
		return KindForeignTable
	}
	return KindTable
}

// IsMaterializedView reports whether t holds the rows of its Query, incrementally or not.
func (t *Table) IsMaterializedView() bool {
	return t.TableKind == MaterializedView || t.TableKind == IncrementalView
}

// IsIncremental reports whether t is an incremental view.
func (t *Table) IsIncremental() bool { return t.TableKind == IncrementalView }

// IsPartitioned reports whether t is a partitioned table.
func (t *Table) IsPartitioned() bool { return t.TableKind == PartitionedTable }

// HasStorage reports whether t is of a kind whose rows are kept under its own Storage.
func (t *Table) HasStorage() bool {
	return t.TableKind == OrdinaryTable || t.IsMaterializedView()
}

// StoredTables returns the tables that have storage, in OID order.
func StoredTables(c *Catalog) []*Table {
	return slices.DeleteFunc(All[*Table](c), func(t *Table) bool { return !t.HasStorage() })
}

// Position returns the place in Columns of the column with the given id, or -1.
func (t *Table) Position(id ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// ColumnNamed returns the column with the given name, or nil.
func (t *Table) ColumnNamed(name string) *Column {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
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

// IsSystemColumn reports whether every table has a hidden column of a name.
func IsSystemColumn(name string) bool {
	return name == "gp_segment_id" || name == "tableoid" || name == "ctid"
}
