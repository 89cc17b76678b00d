package logical

import "github.com/gpgo/gpgo/sql/catalog"

// Command is the kind of change that a Modify makes.
type Command uint8

// The commands.
const (
	Insert Command = iota
	Update
	Delete
)

// Modify changes a table, one row for each row of its input, and yields nothing.
type Modify struct {
	Input   Node
	Command Command
	Table   *catalog.Table
	// RowID is the target row of an Update or Delete.
	RowID ColumnID
	// Values has the new row of an Insert or Update, a column for each of the table's.
	Values []ColumnID
}

func (n *Modify) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Modify) Output() []ColumnID { return nil }
func (n *Modify) Visit(v Visitor)    { visitID(v.Use, &n.RowID); v.use(n.Values) }
