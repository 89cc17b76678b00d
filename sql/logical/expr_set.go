package logical

import (
	"hash/maphash"
	"slices"
)

// ExprSet holds expressions of which no two are the Same. A statement may have
// thousands of conditions, too many to compare each with all.
type ExprSet map[uint64][]Expr

// NewExprSet returns the set of the given expressions.
func NewExprSet(exprs ...Expr) ExprSet {
	s := ExprSet{}
	for _, e := range exprs {
		s.Add(e)
	}
	return s
}

// Has reports whether e is in the set.
func (s ExprSet) Has(e Expr) bool { return s.has(hashExpr(e), e) }

// Add puts e in the set, and reports whether it is new.
func (s ExprSet) Add(e Expr) bool {
	hash := hashExpr(e)
	if s.has(hash, e) {
		return false
	}
	s[hash] = append(s[hash], e)
	return true
}

func (s ExprSet) has(hash uint64, e Expr) bool {
	return slices.ContainsFunc(s[hash], func(other Expr) bool { return Same(e, other) })
}

var exprSeed = maphash.MakeSeed()

// hashExpr looks only at the leaves, by which the conditions of a long list differ.
func hashExpr(e Expr) (hash uint64) {
	switch e := e.(type) {
	case *Column:
		return uint64(e.ID)
	case *Param:
		return uint64(e.Index)
	case *Subquery:
		hash = maphash.Comparable(exprSeed, e.Plan)
	case *Const:
		if e.Value.Null {
			return 0
		}
		return uint64(e.Value.Word) ^ maphash.Bytes(exprSeed, e.Value.Bytes)
	}
	for _, operand := range e.Operands() {
		hash = maphash.Comparable(exprSeed, [2]uint64{hash, hashExpr(operand)})
	}
	return hash
}
