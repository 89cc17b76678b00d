package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

func conjuncts(exprs ...logical.Expr) (parts []logical.Expr) {
	for _, e := range exprs {
		if and, ok := e.(*logical.And); ok {
			parts = append(parts, conjuncts(and.Args...)...)
		} else if !isConst(e, true) {
			parts = append(parts, e)
		}
	}
	return parts
}

func allOf(parts []logical.Expr) logical.Expr {
	switch len(parts) {
	case 0:
		return logical.True
	case 1:
		return parts[0]
	}
	return &logical.And{Args: parts}
}

func anyOf(parts []logical.Expr) logical.Expr {
	switch len(parts) {
	case 0:
		return logical.False
	case 1:
		return parts[0]
	}
	return &logical.Or{Args: parts}
}

func isConst(e logical.Expr, value bool) bool {
	c, ok := e.(*logical.Const)
	return ok && !c.Value.Null && c.Value.IsTrue() == value
}

func isNullConst(e logical.Expr) bool {
	c, ok := e.(*logical.Const)
	return ok && c.Value.Null
}

func contains(exprs []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(exprs, func(other logical.Expr) bool { return logical.Same(e, other) })
}

func withoutRepeats(conditions []logical.Expr) (kept []logical.Expr) {
	for _, c := range conditions {
		if !contains(kept, c) || logical.IsVolatile(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func hasSubquery(e logical.Expr) bool {
	return logical.Contains(e, func(e logical.Expr) bool { _, ok := e.(*logical.Subquery); return ok })
}

// canRepeat reports whether e may be written in several places.
func canRepeat(e logical.Expr) bool { return !hasSubquery(e) && !logical.IsVolatile(e) }

// isFixed reports whether e has one value for the whole statement.
func isFixed(e logical.Expr) bool { return logical.Reads(e).Empty() && !logical.IsVolatile(e) }

// isNullWith reports whether e is NULL whenever all the given columns are.
func isNullWith(e logical.Expr, nulls logical.Set) bool {
	isNull := func(e logical.Expr) bool { return isNullWith(e, nulls) }
	switch e := e.(type) {
	case *logical.Column:
		return nulls.Has(e.ID)
	case *logical.Compare:
		return e.Op < function.NotDistinct && (isNull(e.Left) || isNull(e.Right))
	case *logical.In:
		return isNull(e.Arg)
	case *logical.Not:
		return isNull(e.Arg)
	case *logical.Call, *logical.Cast:
		fn := logical.Overload(e)
		return (fn == nil || !fn.CalledOnNull) && slices.ContainsFunc(e.Operands(), isNull)
	}
	return false
}

// rejectsNulls reports whether a condition cannot be true when all the given columns are NULL.
func rejectsNulls(e logical.Expr, nulls logical.Set) bool {
	rejects := func(e logical.Expr) bool { return rejectsNulls(e, nulls) }
	switch e := e.(type) {
	case *logical.And:
		return slices.ContainsFunc(e.Args, rejects)
	case *logical.Or:
		return !slices.ContainsFunc(e.Args, func(e logical.Expr) bool { return !rejects(e) })
	case *logical.IsNull:
		return e.Negated && isNullWith(e.Arg, nulls)
	case *logical.Try:
		return rejects(e.Arg)
	}
	return isNullWith(e, nulls)
}

// comparisonOf returns a comparison turned so that its left operand satisfies isLeft.
func comparisonOf(e logical.Expr, isLeft func(logical.Expr) bool) (*logical.Compare, bool) {
	c, ok := e.(*logical.Compare)
	switch {
	case !ok:
		return nil, false
	case isLeft(c.Left):
		return c, true
	case isLeft(c.Right):
		return &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}, true
	}
	return nil, false
}

func isColumn(e logical.Expr) bool { _, ok := e.(*logical.Column); return ok }

// readsOnly returns a test for expressions that read some of the columns and no others.
func readsOnly(columns logical.Set) func(logical.Expr) bool {
	return func(e logical.Expr) bool {
		reads := logical.Reads(e)
		return reads.Meets(columns) && reads.Within(columns)
	}
}

// equalColumns returns the two sides of column = column.
func equalColumns(e logical.Expr) (a, b *logical.Column, ok bool) {
	c, ok := e.(*logical.Compare)
	if !ok || c.Op != function.Equal || !isColumn(c.Left) || !isColumn(c.Right) {
		return nil, nil, false
	}
	a, b = c.Left.(*logical.Column), c.Right.(*logical.Column)
	return a, b, a.ID != b.ID
}

// pairwise compares a[i] with b[i].
func (r *rewriter) pairwise(a []logical.ColumnID, op function.Comparison, b []logical.ColumnID) (conditions []logical.Expr) {
	for i := range a {
		conditions = append(conditions, &logical.Compare{Op: op, Left: r.columns.Ref(a[i]), Right: r.columns.Ref(b[i])})
	}
	return conditions
}

// onlyIf returns e where the condition is true, and NULL elsewhere.
func onlyIf(condition, e logical.Expr) logical.Expr {
	if isConst(condition, true) {
		return e
	}
	return &logical.Case{When: []logical.Expr{condition}, Then: []logical.Expr{e}, Else: logical.Null(e.Type()), T: e.Type()}
}
