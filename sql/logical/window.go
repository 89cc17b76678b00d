package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
)

// Window adds a column for each call, all over one partitioning and order.
type Window struct {
	Input       Node
	PartitionBy []ColumnID
	OrderBy     []SortKey
	Calls       []WindowCall
}

// WindowCall is a window function or an aggregate with OVER.
type WindowCall struct {
	Column ColumnID
	Fn     *function.Overload
	Args   []Expr
	Filter Expr // optional
	Frame  WindowFrame
	// IgnoresNulls makes lag, first_value and their kin pass over the rows where their first argument is NULL.
	IgnoresNulls bool
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The frame units.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// BoundKind is where a frame starts or ends.
type BoundKind uint8

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Exclusion is a frame's EXCLUDE clause.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// WindowFrame selects the rows that a window call sees.
type WindowFrame struct {
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// DefaultFrame is the frame of a window that names none.
var DefaultFrame = WindowFrame{End: Bound{Kind: CurrentRow}}

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind
	// Offset, for Preceding and Following, may read the current row. It is a
	// bigint unless the unit is Range.
	Offset Expr
	// InRange, for Range with an Offset, is PostgreSQL's
	// in_range(value, base, offset, subtract, less) for the ordering column's type.
	InRange *function.Overload
}

func (n *Window) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Window) Output() []ColumnID { return slices.Concat(n.Input.Output(), Defined(n)) }
func (n *Window) Visit(v Visitor) {
	v.use(n.PartitionBy)
	v.sortKeys(n.OrderBy)
	for i := range n.Calls {
		call := &n.Calls[i]
		v.exprs(call.Args)
		v.optional(&call.Filter)
		v.optional(&call.Frame.Start.Offset)
		v.optional(&call.Frame.End.Offset)
		visitID(v.Define, &call.Column)
	}
}
