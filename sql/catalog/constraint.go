package catalog

import "slices"

// Index declares a key to look a table's rows up by.
type Index struct {
	Header
	Table OID        `json:"table"`
	Keys  []IndexKey `json:"keys"`
	// Where limits a partial index to some rows.
	Where            *Expr `json:"where,omitempty"`
	Unique           bool  `json:"unique,omitempty"`
	NullsNotDistinct bool  `json:"nulls_not_distinct,omitempty"`
	// Incomplete marks a partitioned table's index that some partition lacks.
	Incomplete bool `json:"incomplete,omitempty"`
	// Include and Options are kept to be shown; they change nothing. Method is empty for btree.
	Include []ColumnID `json:"include,omitempty"`
	Method  string     `json:"method,omitempty"`
	Options []string   `json:"options,omitempty"`
	// So are these marks, each of which at most one of a table's indexes has.
	Clustered       bool `json:"clustered,omitempty"`
	ReplicaIdentity bool `json:"replica_identity,omitempty"`
}

// IndexKey is a column, or an expression if Column is zero.
type IndexKey struct {
	Column     ColumnID `json:"column,omitempty"`
	Expr       *Expr    `json:"expr,omitempty"`
	Desc       bool     `json:"desc,omitempty"`
	NullsFirst bool     `json:"nulls_first,omitempty"`
	// Collation is that of a COLLATE clause, to be shown. One that changes what is equal is in Expr instead.
	Collation OID `json:"collation,omitempty"`
	// Class is the operator class, unless that is the default. It and its options are kept to be shown.
	Class        string   `json:"class,omitempty"`
	ClassOptions []string `json:"class_options,omitempty"`
	// Operator belongs to the index of an exclusion constraint: no two rows may make all its keys' operators true.
	Operator string `json:"operator,omitempty"`
}

// Kind implements Object.
func (*Index) Kind() Kind { return KindIndex }

// IsExclusion reports whether the index is that of an exclusion constraint.
func (i *Index) IsExclusion() bool { return len(i.Keys) > 0 && i.Keys[0].Operator != "" }

// Constrains reports whether the index keeps some rows out of its table.
func (i *Index) Constrains() bool { return i.Unique || i.IsExclusion() }

// HasFiles reports whether anything is stored for the index.
func (i *Index) HasFiles() bool { return i.IsSorted() || i.IsExclusion() }

// IsSorted reports whether the index is a list of keys in order, as all are but those of exclusion constraints, those
// USING brin, for which the files' bounds stand, and USING gin, gist or spgist, which store nothing.
func (i *Index) IsSorted() bool {
	return !i.IsExclusion() && !slices.Contains([]string{"brin", "gin", "gist", "spgist"}, i.Method)
}

// Columns returns the index's keys, or nil if it has an expression, a predicate or operators.
func (i *Index) Columns() (columns []ColumnID) {
	for _, key := range i.Keys {
		if key.Column == 0 || i.Where != nil || key.Operator != "" {
			return nil
		}
		columns = append(columns, key.Column)
	}
	return columns
}

// IndexesOf returns a table's indexes.
func IndexesOf(c *Catalog, table OID) []*Index {
	return slices.DeleteFunc(Dependents[*Index](c, table), func(index *Index) bool { return index.Table != table })
}

// ConstraintType is pg_constraint.contype.
type ConstraintType byte

// The types of constraint.
const (
	Check      ConstraintType = 'c'
	ForeignKey ConstraintType = 'f'
	PrimaryKey ConstraintType = 'p'
	Unique     ConstraintType = 'u'
	Exclusion  ConstraintType = 'x'
	// TriggerConstraint says when a constraint trigger fires.
	TriggerConstraint ConstraintType = 't'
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

// Constraint is a rule on a table's rows, other than NOT NULL.
type Constraint struct {
	Header
	Table   OID            `json:"table"`
	Type    ConstraintType `json:"type"`
	Columns []ColumnID     `json:"columns,omitempty"`
	Check   *Expr          `json:"check,omitempty"`
	// Index is the one that enforces a key or an exclusion and has its name, or the one
	// on RefTable that a foreign key looks into.
	Index OID `json:"index,omitempty"`

	RefTable   OID        `json:"ref_table,omitempty"`
	RefColumns []ColumnID `json:"ref_columns,omitempty"`
	OnUpdate   Action     `json:"on_update,omitempty"`
	OnDelete   Action     `json:"on_delete,omitempty"`
	MatchFull  bool       `json:"match_full,omitempty"`
	// SetOnDelete has the places in Columns of those that ON DELETE SET names, or is nil for all.
	SetOnDelete []int `json:"set_on_delete,omitempty"`
	// ChildUnchecked and ParentUnchecked are DISABLE TRIGGER ALL on Table and on RefTable: changes to that table ignore the key.
	ChildUnchecked  bool `json:"child_unchecked,omitempty"`
	ParentUnchecked bool `json:"parent_unchecked,omitempty"`

	Deferrable bool `json:"deferrable,omitempty"`
	Deferred   bool `json:"deferred,omitempty"`
	// NotValid says that rows older than the constraint may break it.
	NotValid bool `json:"not_valid,omitempty"`
}

// Kind implements Object.
func (*Constraint) Kind() Kind { return KindConstraint }

// ColumnsSetOnDelete returns those that ON DELETE SET names, or nil.
func (c *Constraint) ColumnsSetOnDelete() (columns []ColumnID) {
	for _, place := range c.SetOnDelete {
		columns = append(columns, c.Columns[place])
	}
	return columns
}

// OwnsIndex reports whether the constraint's Index comes and goes with it.
func (c *Constraint) OwnsIndex() bool {
	return c.Type == PrimaryKey || c.Type == Unique || c.Type == Exclusion
}

// KeysReferencing returns the foreign keys that refer to a table, or to one that it is a partition of.
func KeysReferencing(c *Catalog, table *Table) (keys []*Constraint) {
	for _, referenced := range append([]*Table{table}, Ancestors(c, table)...) {
		for _, key := range Dependents[*Constraint](c, referenced.OID) {
			if key.RefTable == referenced.OID && key.PartitionOf == 0 {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
