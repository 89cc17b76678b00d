package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// impliedByEqualities returns b = c for each a = c, with c fixed, where the
// conditions make column b equal to column a; likewise for ranges and lists.
func impliedByEqualities(conditions []logical.Expr) (implied []logical.Expr) {
	var classes equivalence
	for _, c := range conditions {
		if a, b, ok := equalColumns(c); ok {
			classes.join(a, b)
		}
	}
	for _, c := range conditions {
		var column logical.Expr
		if compare, ok := comparisonOf(c, isColumn); ok && compare.Op != function.NotEqual && isFixed(compare.Right) {
			column = compare.Left
		} else if in, ok := c.(*logical.In); ok && isColumn(in.Arg) && isFixed(&logical.And{Args: in.List}) {
			column = in.Arg
		}
		if column == nil || hasSubquery(c) {
			continue
		}
		id := column.(*logical.Column).ID
		for _, other := range classes.of(id) {
			if copied := (substitution{id: other}).apply(c); !contains(conditions, copied) && !contains(implied, copied) {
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
		demand := simplifyOr(withoutRepeats(mapSlice(or.Args, func(arm logical.Expr) logical.Expr {
			parts, _ := partition(conjuncts(arm), func(e logical.Expr) bool { return readsOnly(side)(e) && canRepeat(e) && !mayFail(e) })
			return allOf(append(parts, impliedOn(side, slices.DeleteFunc(conjuncts(arm), within(side)))...))
		})))
		implied = append(implied, conjuncts(demand)...)
	}
	return implied
}

// equivalence is classes of columns that are known to be equal.
type equivalence [][]*logical.Column

func (q equivalence) index(id logical.ColumnID) int {
	return slices.IndexFunc(q, func(class []*logical.Column) bool {
		return slices.ContainsFunc(class, func(c *logical.Column) bool { return c.ID == id })
	})
}

func (q equivalence) of(id logical.ColumnID) []*logical.Column {
	if i := q.index(id); i >= 0 {
		return q[i]
	}
	return nil
}

func (q *equivalence) join(a, b *logical.Column) {
	switch i, j := q.index(a.ID), q.index(b.ID); {
	case i < 0 && j < 0:
		*q = append(*q, []*logical.Column{a, b})
	case i < 0:
		(*q)[j] = append((*q)[j], a)
	case j < 0:
		(*q)[i] = append((*q)[i], b)
	case i != j:
		(*q)[i] = append((*q)[i], (*q)[j]...)
		*q = slices.Delete(*q, j, j+1)
	}
}
