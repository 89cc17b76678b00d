package incremental

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// topN compiles a window whose rows go straight into a filter with the given conditions.
func (c compiler) topN(n *logical.Window, conditions []logical.Expr, needed logical.Set) *node {
	t := topN{partition: n.PartitionBy, order: n.OrderBy}
	found := false
	for _, call := range n.Calls {
		ranking, ok := rankings[call.Fn.Name]
		if !ok {
			c.refuse("It has %s.", describeUnsupported(n))
		}
		t.calls = append(t.calls, ranking)
		for _, condition := range conditions {
			if bound, ok := boundOn(call.Column, condition); ok && (!found || bound < t.bound) {
				t.bounded = ranking
				t.bound = bound
				found = true
			}
		}
	}
	if !found {
		c.refuse("It has %s.", describeUnsupported(n))
	}
	input := c.compile(n.Input, needed.Union(logical.NodeReads(n)))
	t.kept = among(input.columns, needed)
	t.isWindow = c.windowsAmong(n.PartitionBy)
	return &node{
		operator: t, title: keyTitle(fmt.Sprint("Keyed Top-", t.bound), c.names(n.PartitionBy), t.isWindow), inputs: []*node{input},
		columns: slices.Concat(t.kept, logical.Defined(n)),
	}
}

// boundOn returns the greatest value of a column that a condition lets by, if it says.
func boundOn(column logical.ColumnID, condition logical.Expr) (bound int64, ok bool) {
	isColumn := func(e logical.Expr) bool {
		if cast, ok := e.(*logical.Cast); ok && cast.T.Category == types.CategoryNumeric && cast.T.Rep == types.RepInt && !cast.T.Underlying().Is(types.Money) {
			e = cast.Arg
		}
		ref, ok := e.(*logical.Column)
		return ok && ref.ID == column
	}
	switch e := condition.(type) {
	case *logical.Try:
		return boundOn(column, e.Arg)
	case *logical.And:
		for _, arm := range e.Args {
			if bound, ok = boundOn(column, arm); ok {
				return bound, true
			}
		}
	case *logical.Or:
		for _, arm := range e.Args {
			armBound, ok := boundOn(column, arm)
			if !ok {
				return 0, false
			}
			bound = max(bound, armBound)
		}
		return bound, true
	case *logical.In:
		for _, item := range e.List {
			constant, ok := item.(*logical.Const)
			if !ok {
				return 0, false
			}
			bound = max(bound, constant.Value.Word)
		}
		return bound, isColumn(e.Arg)
	case *logical.Compare:
		op, limit := e.Op, e.Right
		if isColumn(e.Right) {
			op, limit = op.Commute(), e.Left
		}
		if constant, ok := limit.(*logical.Const); ok && (isColumn(e.Left) || isColumn(e.Right)) && !op.Holds(1) {
			return constant.Value.Word, true
		}
	}
	return 0, false
}
