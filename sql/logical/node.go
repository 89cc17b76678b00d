package logical

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
)

// Node is a relational operator. Rewrites change nodes in place, so a node has one parent.
//
// Rows have an order only above a Sort, and keep it through Filter, Compute,
// Expand and Limit, and into an aggregate whose result depends on it.
type Node interface {
	// Inputs returns the places of the node's children.
	Inputs() []*Node
	// Output returns the columns that the node's parent may read.
	Output() []ColumnID
	// Visit shows v every expression and column id in the node itself.
	Visit(v Visitor)
}

// Visitor lets one function read or rename the columns of any node.
type Visitor struct {
	Expr   func(*Expr)
	Use    func(*ColumnID)
	Define func(*ColumnID)
}

func (v Visitor) exprs(list []Expr) {
	for i := range list {
		v.optional(&list[i])
	}
}

func (v Visitor) optional(e *Expr) {
	if *e != nil && v.Expr != nil {
		v.Expr(e)
	}
}

func (v Visitor) use(ids []ColumnID) {
	for i := range ids {
		visitID(v.Use, &ids[i])
	}
}

func (v Visitor) define(ids []ColumnID) {
	for i := range ids {
		visitID(v.Define, &ids[i])
	}
}

func (v Visitor) sortKeys(keys []SortKey) {
	for i := range keys {
		visitID(v.Use, &keys[i].Column)
	}
}

func visitID(visit func(*ColumnID), id *ColumnID) {
	if visit != nil && *id != 0 {
		visit(id)
	}
}

// Leaf is embedded by nodes that have no input.
type Leaf struct{ Columns []ColumnID }

func (n *Leaf) Inputs() []*Node    { return nil }
func (n *Leaf) Output() []ColumnID { return n.Columns }
func (n *Leaf) Visit(v Visitor)    { v.define(n.Columns) }

// Scan reads a table; Columns[i] is its column Stored[i].
type Scan struct {
	Leaf
	Table  *catalog.Table
	Alias  string
	Stored []catalog.ColumnID
	// Partitions is set for a partitioned table.
	Partitions *PartitionScan
}

// Values yields the listed rows. A SELECT without FROM reads one row of no columns.
type Values struct {
	Leaf
	Rows [][]Expr
}

// OneRow returns the input of a SELECT without FROM.
func OneRow() *Values { return &Values{Rows: [][]Expr{nil}} }

func (n *Values) Visit(v Visitor) {
	for _, row := range n.Rows {
		v.exprs(row)
	}
	v.define(n.Columns)
}

// Filter keeps the rows for which all conditions are true.
type Filter struct {
	Input      Node
	Conditions []Expr
}

func (n *Filter) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Filter) Output() []ColumnID { return n.Input.Output() }
func (n *Filter) Visit(v Visitor)    { v.exprs(n.Conditions) }

// Compute adds Columns[i] = Exprs[i] to its input's columns. The expressions
// cannot read each other. Nothing ever drops a column: the optimizer prunes them.
type Compute struct {
	Input   Node
	Columns []ColumnID
	Exprs   []Expr
}

// Add adds a column.
func (n *Compute) Add(id ColumnID, e Expr) {
	n.Columns = append(n.Columns, id)
	n.Exprs = append(n.Exprs, e)
}

func (n *Compute) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Compute) Output() []ColumnID { return slices.Concat(n.Input.Output(), n.Columns) }
func (n *Compute) Visit(v Visitor) {
	v.exprs(n.Exprs)
	v.define(n.Columns)
}

// Barrier is the top of a security_barrier view. Of the conditions above it,
// only leakproof ones may be evaluated below it.
type Barrier struct {
	Input Node
	View  string // for EXPLAIN
}

func (n *Barrier) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Barrier) Output() []ColumnID { return n.Input.Output() }
func (n *Barrier) Visit(Visitor)      {}

// RowByRow yields its input's rows one at a time, in one place, as they are
// asked for. The side effects of the nodes above it then come in PostgreSQL's order.
type RowByRow struct{ Input Node }

func (n *RowByRow) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *RowByRow) Output() []ColumnID { return n.Input.Output() }
func (n *RowByRow) Visit(Visitor)      {}

// SetCall is a call of a set-returning function, with a column for each of its outputs.
type SetCall struct {
	Call    Expr // a *Call
	Columns []ColumnID
}

// Expand repeats each input row for the rows of its calls, which advance
// together; shorter ones are padded with NULL. A function in FROM expands OneRow.
type Expand struct {
	Input      Node
	Calls      []SetCall
	Ordinality ColumnID // optional
}

func (n *Expand) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Expand) Output() []ColumnID { return slices.Concat(n.Input.Output(), Defined(n)) }
func (n *Expand) Visit(v Visitor) {
	for i := range n.Calls {
		v.optional(&n.Calls[i].Call)
		v.define(n.Calls[i].Columns)
	}
	visitID(v.Define, &n.Ordinality)
}

// JoinKind is what a join yields for each left row.
type JoinKind uint8

// The binder makes the first three kinds, turning a right join into a left one, and the last.
// Unnesting makes the others.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	FullJoin
	SemiJoin   // the row, if it has a match
	AntiJoin   // the row, if it has none
	SingleJoin // as LeftJoin, but a second match is error 21000
	MarkJoin   // the row, and whether it has a match
	// AsOfJoin is as LeftJoin, but with only the nearest match. Each of its conditions
	// that reads the right side is an equality of two columns.
	AsOfJoin
)

// KeepsRight reports whether the right input's columns are in the output.
func (k JoinKind) KeepsRight() bool { return k != SemiJoin && k != AntiJoin && k != MarkJoin }

// Join pairs rows for which all of On are true. It is a dependent join, as for
// LATERAL, if Right reads columns of Left.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	On          []Expr
	// Mark is a MarkJoin's result. With a Test it is the three-valued OR of Test
	// over the matches, as ANY needs.
	Mark ColumnID
	Test Expr
	// Nearest is set for an AsOfJoin.
	Nearest *Nearest
}

// Nearest is the inequality Left Op Right, of a column of each side. Of the right rows that pass, the one with the closest value is chosen.
type Nearest struct {
	Left, Right ColumnID
	Op          function.Comparison
}

// IsDependent reports whether Right reads columns of Left.
func (n *Join) IsDependent() bool { return Free(n.Right).Meets(Outputs(n.Left)) }

func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }
func (n *Join) Output() []ColumnID {
	if n.Kind.KeepsRight() {
		return slices.Concat(n.Left.Output(), n.Right.Output())
	}
	return slices.Concat(n.Left.Output(), Defined(n))
}
func (n *Join) Visit(v Visitor) {
	v.exprs(n.On)
	v.optional(&n.Test)
	visitID(v.Define, &n.Mark)
	if n.Nearest != nil {
		visitID(v.Use, &n.Nearest.Left)
		visitID(v.Use, &n.Nearest.Right)
	}
}

// SortKey is one item of an ORDER BY.
type SortKey struct {
	Column           ColumnID
	Desc, NullsFirst bool
}

// Sort orders its input.
type Sort struct {
	Input Node
	Keys  []SortKey
}

func (n *Sort) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Sort) Output() []ColumnID { return n.Input.Output() }
func (n *Sort) Visit(v Visitor)    { v.sortKeys(n.Keys) }

// Limit skips Offset rows and keeps Count. Both are bigint and may be nil or NULL.
type Limit struct {
	Input         Node
	Count, Offset Expr
	// Ties also keeps the rows that equal the last one in these columns.
	Ties []ColumnID
}

// ConstantBounds returns the rows that n skips and the number of the last that it keeps, if both are known.
func (n *Limit) ConstantBounds() (skipped, last int64, known bool) {
	value := func(e Expr, absent int64) (int64, bool) {
		c, isConst := e.(*Const)
		switch {
		case e == nil, isConst && c.Value.Null:
			return absent, true
		case isConst:
			return c.Value.Word, c.Value.Word >= 0
		}
		return 0, false
	}
	skipped, offsetKnown := value(n.Offset, 0)
	count, countKnown := value(n.Count, math.MaxInt64)
	return skipped, skipped + min(count, math.MaxInt64-skipped), offsetKnown && countKnown && n.Ties == nil
}

func (n *Limit) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Limit) Output() []ColumnID { return n.Input.Output() }
func (n *Limit) Visit(v Visitor) {
	v.optional(&n.Count)
	v.optional(&n.Offset)
	v.use(n.Ties)
}

// SetKind is a set operation.
type SetKind uint8

// The set operations.
const (
	Union SetKind = iota
	Intersect
	Except
)

// SetOp combines arms whose columns already have the result's types:
// Columns[j] comes from ArmColumns[i][j] of Arms[i]. Only a Union has more than two arms.
type SetOp struct {
	Kind       SetKind
	All        bool
	Arms       []Node
	ArmColumns [][]ColumnID
	Columns    []ColumnID
}

func (n *SetOp) Inputs() []*Node {
	inputs := make([]*Node, len(n.Arms))
	for i := range n.Arms {
		inputs[i] = &n.Arms[i]
	}
	return inputs
}
func (n *SetOp) Output() []ColumnID { return n.Columns }
func (n *SetOp) Visit(v Visitor) {
	for _, ids := range n.ArmColumns {
		v.use(ids)
	}
	v.define(n.Columns)
}
