package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// Command is what a Modify does with each row of its input.
type Command uint8

// The commands.
const (
	Insert Command = iota
	Update
	Delete
	Merge // each row's Action says which of the above
	Lock  // FOR UPDATE and its kin
)

// Modify changes or locks a table, one row for each row of its input. It reads
// all its input before it yields a row, and nothing may be moved across it.
//
// The expressions that it holds read private columns. The planner sees only those
// of OnConflict and Policies, which alone may have subqueries.
type Modify struct {
	Input   Node
	Command Command
	Table   *catalog.Table
	// Target is Table with its constraints. If it is nil only NOT NULL is enforced.
	Target *Target
	// Sink, if set, takes the rows of an Insert into a foreign table.
	Sink RowSink
	// RowID is the target row of an Update or Delete, and Leaf its tableoid in a partitioned table.
	RowID, Leaf ColumnID
	// Values has the new row of an Insert or Update, a column for each of the table's.
	Values []ColumnID
	// Action is the Command for each row of a Merge.
	Action ColumnID
	// Line is the line of COPY's input that each row is from, for errors.
	Line ColumnID
	// Unrouted, if set, is given each of COPY's rows that no partition takes, and says whether to go on without it.
	Unrouted func(row *vector.Batch, line int64, cause error) error
	// Old has the row of a view that an Update or Delete changes.
	Old []ColumnID
	// Events are the changes that the statement may make, and Assigned the columns that it sets. Triggers fire by them.
	Events   catalog.Event
	Assigned []catalog.ColumnID

	// Recheck lets READ COMMITTED go on with a row that has changed since the
	// snapshot. Without it, the statement starts again.
	Recheck    *Assignment
	OnConflict *OnConflict
	// Policies is set under row security.
	Policies *Policies
	// ToReplace and ToDelete are needed once an upsert replaces a keyed table's row, or a delete marker removes one.
	ToReplace, ToDelete []Need

	// Locks are the rows of a Lock, which keeps its input's order and stops after Limit rows.
	Locks []RowLock
	Limit Expr

	// Returning are fresh columns for each row as it was written or deleted. A partitioned table's end with tableoid.
	Returning []ColumnID
	// Carry are the input's columns that are yielded with it.
	Carry []ColumnID
}

// Inputs implements Node.
func (n *Modify) Inputs() []*Node { return []*Node{&n.Input} }

// Output implements Node.
func (n *Modify) Output() []ColumnID { return slices.Concat(n.Returning, n.Carry) }

// Visit implements Node.
func (n *Modify) Visit(v Visitor) {
	visitID(v.Use, &n.RowID)
	visitID(v.Use, &n.Leaf)
	visitID(v.Use, &n.Action)
	visitID(v.Use, &n.Line)
	for i := range n.Locks {
		visitID(v.Use, &n.Locks[i].RowID)
	}
	v.use(n.Values)
	v.use(n.Old)
	if n.OnConflict != nil && n.OnConflict.Update != nil {
		update := n.OnConflict.Update
		v.define(update.Reads)
		v.optional(&update.Where)
		v.exprs(update.Shared)
		v.define(update.SharedIDs)
		v.exprs(update.Values)
	}
	if n.Policies != nil {
		n.Policies.visit(v)
	}
	v.use(n.Carry)
	v.define(n.Returning)
}

// Parallel reports whether every segment may run the node on its own rows at
// once. Otherwise one goroutine must get them all.
func (n *Modify) Parallel() bool {
	if n.Target != nil && n.Target.HasTriggers() || n.Policies != nil {
		return false
	}
	return n.Command == Insert && n.OnConflict == nil && n.Sink == nil && len(n.Output()) == 0
}

// Need is a privilege that a role must hold on an object, or else on each of some of its columns.
type Need struct {
	Object catalog.Object
	// Role is zero for whoever runs the statement.
	Role      catalog.OID
	Privilege catalog.Privilege
	Columns   []catalog.ColumnID
}

// Assignment decides whether a stored row changes, and to what.
type Assignment struct {
	// Reads names the stored row's columns and, for OnConflict, then the proposed row's.
	Reads []ColumnID
	Where Expr // nil is true
	// Shared are computed once for a row that changes, and Values read them as SharedIDs.
	Shared    []Expr
	SharedIDs []ColumnID
	// Values has one for each of the table's columns, or none for a Delete.
	Values []Expr
}

// OnConflict is what an Insert does with a row whose key is taken.
type OnConflict struct {
	// Arbiters are places in Target.Keys.
	Arbiters []int
	// AnyKey says that the statement names none, so that a partition's own keys count too.
	AnyKey bool
	Update *Assignment // nil does nothing
	// Keyed marks the upsert of a keyed table, whose first key is its record key.
	// There a statement may write a key more than once.
	Keyed bool
}

// RowLock locks the row of one table that each input row came from.
type RowLock struct {
	Table    *catalog.Table
	RowID    ColumnID
	Strength LockStrength
	// NoWait fails on a row that another transaction holds, and SkipLocked leaves it out.
	NoWait, SkipLocked bool
}

// LockStrength is a locking clause's.
type LockStrength uint8

// The strengths, weakest first.
const (
	ForKeyShare LockStrength = iota
	ForShare
	ForNoKeyUpdate
	ForUpdate
)

// Target is a table with the rules that its rows must keep.
type Target struct {
	Table *catalog.Table
	// Row is how the expressions here read the table's columns.
	Row []ColumnID
	// Generated computes each generated column, and is nil if there is none.
	Generated []Expr
	Checks    []Check
	Keys      []IndexKey // the unique ones
	// Indexes are the others that have an expression or a predicate, which must not fail for any row.
	Indexes []IndexKey
	// DeleteMarker, unless it is zero, is the column of Row that makes a row delete its key if it is true.
	DeleteMarker ColumnID
	// References are the table's foreign keys, and ReferencedBy those that name it.
	References, ReferencedBy []*ForeignKey
	// Triggers are in the order in which they fire. Their conditions read the row as it was as OldRow.
	Triggers []Trigger
	OldRow   []ColumnID
	// View is set if Table only stands for a view, whose INSTEAD OF triggers make the changes.
	View *catalog.View
	// Partitions is set if rows must be routed, or checked against the table's bound. A partitioned table has Leaves too.
	Partitions *Partitions
	Leaves     *LeafRules
}

// AllTriggers returns the target's Triggers and, if it is partitioned, those that stand for its leaves'.
func (t *Target) AllTriggers() []Trigger {
	if t.Leaves != nil {
		return t.Leaves.Triggers
	}
	return t.Triggers
}

// HasTriggers reports whether a change of the table may fire any.
func (t *Target) HasTriggers() bool { return len(t.AllTriggers()) > 0 }

// Relation returns the table, or the view that it stands for.
func (t *Target) Relation() catalog.Object {
	if t.View != nil {
		return t.View
	}
	return t.Table
}

// Check is a CHECK constraint or, if View is set, the condition of a view WITH CHECK OPTION.
type Check struct {
	*catalog.Constraint
	View string
	Expr Expr
}

// IndexKey is an index with its expressions.
type IndexKey struct {
	Index      *catalog.Index
	Constraint *catalog.Constraint // nil for a bare index
	Exprs      []Expr
	Where      Expr // of a partial index
	// Conflict belongs to an exclusion constraint. It reads Pair, which is the Exprs of one row and then of another.
	Conflict Expr
	Pair     []ColumnID
	// Across is catalog.UniqueAcross of one that constrains its table.
	Across *catalog.Table
	// Labels name Exprs in messages.
	Labels []string
	// Spelling tells apart the things that one definition can come to, as the body of a function
	// in it is bound under each session's search_path. They must not share an index file.
	Spelling string
}

// ForeignKey is a FOREIGN KEY constraint. Only a side that its action may write
// is sure to have more than Table and Row.
type ForeignKey struct {
	*catalog.Constraint
	Child, Parent *Target
	// ChildKey is the child's columns in the parent's types.
	ChildKey []Expr
	// Cascaded is the parent's columns in the child's types, and Defaults are the child's.
	Cascaded, Defaults []Expr
}
