package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// impliedByEqualities returns b = c for each a = c, with c fixed, where the
// conditions make column b equal to column a; likewise for ranges and lists.
func impliedByEqualities(conditions []logical.Expr) (implied []logical.Expr) {
	var classes scalar.Equivalence
	for _, c := range conditions {
		if a, b, ok := scalar.EqualColumns(c); ok {
			classes.Join(a, b)
		}
	}
	known := logical.NewExprSet(conditions...)
	for _, c := range conditions {
		var column logical.Expr
		compare, isComparison := scalar.ComparisonOf(c, scalar.IsColumn)
		if isComparison && compare.Op != function.NotEqual && scalar.IsFixed(compare.Right) {
			column = compare.Left
		} else if in, ok := c.(*logical.In); ok && scalar.IsColumn(in.Arg) && scalar.IsFixed(&logical.And{Args: in.List}) {
			column = in.Arg
		}
		if column == nil || logical.HasSubquery(c) {
			continue
		}
		id := column.(*logical.Column).ID
		for _, other := range classes.Of(id) {
			if copied := (substitution{id: other}).apply(c); known.Add(copied) {
				implied = append(implied, copied)
			}
		}
	}
	return implied
}

// impliedOn returns what disjunctions over both sides of a join demand of one side:
//
//	(a1 AND b1) OR (a2 AND b2) implies a1 OR a2
func impliedOn(side logical.Set, conditions []logical.Expr) (implied []logical.Expr) {
	for _, c := range conditions {
		or, ok := c.(*logical.Or)
		if !ok {
			continue
		}
		demand := simplifyOr(scalar.WithoutRepeats(sliceutil.Map(or.Args, func(arm logical.Expr) logical.Expr {
			parts, _ := sliceutil.Partition(scalar.Conjuncts(arm), func(e logical.Expr) bool {
				return scalar.ReadsOnly(side)(e) && scalar.CanRepeat(e) && !scalar.MayFail(e)
			})
			return scalar.AllOf(append(parts, impliedOn(side, slices.DeleteFunc(scalar.Conjuncts(arm), scalar.Within(side)))...))
		})))
		implied = append(implied, scalar.Conjuncts(demand)...)
	}
	return implied
}
