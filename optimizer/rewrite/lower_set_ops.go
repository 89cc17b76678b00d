package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// lowerSetOps leaves UNION ALL as the only set operation.
//
//	a UNION b     => Distinct(a UNION ALL b)
//	a INTERSECT b => Distinct(a) SEMI JOIN b, where NULLs match; EXCEPT is ANTI
//
// With ALL, each side numbers its copies of a row, and the number joins too.
func (r *rewriter) lowerSetOps() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		op, ok := n.(*logical.SetOp)
		switch {
		case !ok || op.Kind == logical.Union && op.All:
			return n
		case op.Kind == logical.Union:
			op.All = true
			return distinct(op, op.Columns)
		}
		join := &logical.Join{Kind: logical.SemiJoin, Left: op.Arms[0], Right: op.Arms[1]}
		if op.Kind == logical.Except {
			join.Kind = logical.AntiJoin
		}
		left := op.ArmColumns[0]
		right := op.ArmColumns[1]
		join.On = r.pairwise(left, function.NotDistinct, right)
		if op.All {
			var leftCopy, rightCopy logical.ColumnID
			join.Left, leftCopy = r.numbered(join.Left, left, nil)
			join.Right, rightCopy = r.numbered(join.Right, right, nil)
			join.On = append(join.On, &logical.Compare{
				Op:    function.Equal,
				Left:  r.columns.Ref(leftCopy),
				Right: r.columns.Ref(rightCopy),
			})
		} else {
			join.Left = distinct(join.Left, left)
		}
		return &logical.Compute{Input: join, Columns: op.Columns, Exprs: r.refs(left)}
	})
}

// distinct returns the distinct values of some columns.
func distinct(n logical.Node, columns []logical.ColumnID) logical.Node {
	if len(columns) == 0 {
		return &logical.Limit{Input: n, Count: logical.Int8(1)}
	}
	return &logical.Aggregate{Input: n, Keys: slices.Clone(columns)}
}

// numbered returns n with a column of row_number().
func (r *rewriter) numbered(n logical.Node, partitionBy []logical.ColumnID, orderBy []logical.SortKey) (logical.Node, logical.ColumnID) {
	rowNumber := function.Builtin("row_number")
	call := logical.WindowCall{
		Column: r.columns.New("", "row_number", rowNumber.Result),
		Fn:     rowNumber.Overload,
		Frame:  logical.DefaultFrame,
	}
	return &logical.Window{
		Input:       n,
		PartitionBy: slices.Clone(partitionBy),
		OrderBy:     orderBy,
		Calls:       []logical.WindowCall{call},
	}, call.Column
}
