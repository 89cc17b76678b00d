package catalog

// Index orders a table's rows by a key. Storage keeps its entries.
type Index struct {
	Header
	Table OID
	Keys  []IndexKey
	// Where limits a partial index to some rows.
	Where            *Expr `json:",omitempty"`
	Unique           bool  `json:",omitempty"`
	NullsNotDistinct bool  `json:",omitempty"`
	// Include and Method are kept to be shown; they change nothing.
	Include []ColumnID `json:",omitempty"`
	Method  string     `json:",omitempty"`
}

// IndexKey is a column, or an expression if Column is zero.
type IndexKey struct {
	Column           ColumnID `json:",omitempty"`
	Expr             *Expr    `json:",omitempty"`
	Desc, NullsFirst bool     `json:",omitempty"`
}

// Kind implements Object.
func (*Index) Kind() Kind { return KindIndex }

// ConstraintType is pg_constraint.contype.
type ConstraintType byte

// The types of constraint.
const (
	Check      ConstraintType = 'c'
	ForeignKey ConstraintType = 'f'
	PrimaryKey ConstraintType = 'p'
	Unique     ConstraintType = 'u'
)

// Action is what a foreign key does when the row that it names goes, as in
// pg_constraint.confdeltype.
type Action byte

// The actions.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// PartitionBounds names the check that is all that remains of Greenplum's PARTITION BY.
const PartitionBounds = "partition_bounds"

// Constraint is a rule on a table's rows, other than NOT NULL.
type Constraint struct {
	Header
	Table   OID
	Type    ConstraintType
	Columns []ColumnID `json:",omitempty"`
	Check   *Expr      `json:",omitempty"`
	// Index is the unique index that enforces a key and has its name, or the one
	// on RefTable that a foreign key looks into.
	Index OID `json:",omitempty"`

	RefTable           OID        `json:",omitempty"`
	RefColumns         []ColumnID `json:",omitempty"`
	OnUpdate, OnDelete Action     `json:",omitempty"`
	MatchFull          bool       `json:",omitempty"`

	Deferrable, Deferred bool `json:",omitempty"`
	// NotValid says that rows older than the constraint may break it.
	NotValid bool `json:",omitempty"`
}

// Kind implements Object.
func (*Constraint) Kind() Kind { return KindConstraint }
