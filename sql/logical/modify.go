package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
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
// The expressions that it holds have no subqueries and read private columns, so
// the planner does not see them.
type Modify struct {
	Input   Node
	Command Command
	Table   *catalog.Table
	// Target is Table with its constraints. If it is nil only NOT NULL is enforced.
	Target *Target
	// RowID is the target row of an Update or Delete.
	RowID ColumnID
	// Values has the new row of an Insert or Update, a column for each of the table's.
	Values []ColumnID
	// Action is the Command for each row of a Merge.
	Action ColumnID
	// Line is the line of COPY's input that each row is from, for errors.
	Line ColumnID
	// Extra is what OnConflict reads of the input besides Values.
	Extra []ColumnID

	// Recheck lets READ COMMITTED go on with a row that has changed since the
	// snapshot. Without it, the statement starts again.
	Recheck    *Assignment
	OnConflict *OnConflict

	// Locks are the rows of a Lock, which keeps its input's order and stops after Limit rows.
	Locks []RowLock
	Limit Expr

	// Returning are fresh columns for each row as it was written or deleted.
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
	visitID(v.Use, &n.Action)
	visitID(v.Use, &n.Line)
	for i := range n.Locks {
		visitID(v.Use, &n.Locks[i].RowID)
	}
	v.use(n.Values)
	v.use(n.Extra)
	v.use(n.Carry)
	v.define(n.Returning)
}

// Parallel reports whether every segment may run the node on its own rows at
// once. Otherwise one goroutine must get them all.
func (n *Modify) Parallel() bool {
	return n.Command == Insert && n.OnConflict == nil && len(n.Output()) == 0
}

// Assignment decides whether a stored row changes, and to what.
type Assignment struct {
	// Reads names the stored row's columns and, for OnConflict, then the proposed
	// row's and Modify.Extra.
	Reads []ColumnID
	Where Expr // nil is true
	// Values has one for each of the table's columns, or none for a Delete.
	Values []Expr
}

// OnConflict is what an Insert does with a row whose key is taken.
type OnConflict struct {
	// Arbiters are places in Target.Keys.
	Arbiters []int
	Update   *Assignment // nil does nothing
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
	Keys      []UniqueKey
	// References are the table's foreign keys, and ReferencedBy those that name it.
	References, ReferencedBy []*ForeignKey
}

// Check is a CHECK constraint or, if View is set, the condition of a view WITH CHECK OPTION.
type Check struct {
	*catalog.Constraint
	View string
	Expr Expr
}

// UniqueKey is a unique index.
type UniqueKey struct {
	Index      *catalog.Index
	Constraint *catalog.Constraint // nil for a bare index
	Exprs      []Expr
	Where      Expr // of a partial index
	// Labels name Exprs in messages.
	Labels []string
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
