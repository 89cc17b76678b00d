package logical

import (
	"reflect"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Defined returns the columns that n itself defines.
func Defined(n Node) (ids []ColumnID) {
	n.Visit(Visitor{Define: func(id *ColumnID) { ids = append(ids, *id) }})
	return ids
}

// Contains reports whether e or any of its subexpressions satisfies match. It
// does not enter a subquery's plan.
func Contains(e Expr, match func(Expr) bool) bool {
	return match(e) || slices.ContainsFunc(e.Operands(), func(operand Expr) bool { return Contains(operand, match) })
}

// MapOperands returns e with f applied to each operand, or e itself if none changes.
func MapOperands(e Expr, f func(Expr) Expr) Expr {
	operands := e.Operands()
	var changed []Expr
	for i, operand := range operands {
		if mapped := f(operand); mapped != operand {
			if changed == nil {
				changed = slices.Clone(operands)
			}
			changed[i] = mapped
		}
	}
	if changed == nil {
		return e
	}
	return e.With(changed)
}

// Rewrite applies f to every subexpression, operands first. It does not enter a
// subquery's plan.
func Rewrite(e Expr, f func(Expr) Expr) Expr {
	return f(MapOperands(e, func(operand Expr) Expr { return Rewrite(operand, f) }))
}

// Reads returns the columns that the expressions read from outside themselves.
func Reads(exprs ...Expr) (s Set) {
	for _, e := range exprs {
		addReads(&s, e)
	}
	return s
}

func addReads(s *Set, e Expr) {
	switch e := e.(type) {
	case *Column:
		s.Add(e.ID)
	case *Let:
		addReads(s, e.Value)
		*s = s.Union(Reads(e.Body).Minus(SetOf(e.ID)))
	case *Subquery:
		*s = s.Union(Free(e.Plan)).Union(Reads(e.Operands()...).Minus(SetOf(e.Plan.Output()...)))
	default:
		for _, operand := range e.Operands() {
			addReads(s, operand)
		}
	}
}

// NodeReads returns the columns that n itself reads.
func NodeReads(n Node) (s Set) {
	n.Visit(Visitor{Expr: func(e *Expr) { addReads(&s, *e) }, Use: func(id *ColumnID) { s.Add(*id) }})
	return s
}

// Free returns the columns that a tree reads and does not define.
func Free(root Node) Set {
	var read, defined Set
	var seen []*CTE
	var walk func(Node)
	walk = func(n Node) {
		n.Visit(Visitor{
			Expr:   func(e *Expr) { addReads(&read, *e) },
			Use:    func(id *ColumnID) { read.Add(*id) },
			Define: func(id *ColumnID) { defined.Add(*id) },
		})
		if scan, ok := n.(*CTEScan); ok && !slices.Contains(seen, scan.CTE) {
			seen = append(seen, scan.CTE)
			walk(scan.CTE.Plan)
		}
		for _, input := range n.Inputs() {
			walk(*input)
		}
	}
	walk(root)
	return read.Minus(defined)
}

// Subqueries returns the subqueries in n's own expressions.
func Subqueries(n Node) (found []*Subquery) {
	n.Visit(Visitor{Expr: func(e *Expr) {
		Contains(*e, func(e Expr) bool {
			if sub, ok := e.(*Subquery); ok {
				found = append(found, sub)
			}
			return false
		})
	}})
	return found
}

// Walk calls f on every node of a tree and of its subqueries, parents first. It
// does not enter CTEs.
func Walk(n Node, f func(Node)) {
	f(n)
	for _, sub := range Subqueries(n) {
		Walk(sub.Plan, f)
	}
	for _, input := range n.Inputs() {
		Walk(*input, f)
	}
}

// Overload returns the function that e itself calls, or nil.
func Overload(e Expr) *function.Overload {
	switch e := e.(type) {
	case *Call:
		return e.Fn
	case *Cast:
		return e.Fn
	}
	return nil
}

// Calls reports whether e calls a function that satisfies match, in its subqueries too.
func Calls(e Expr, match func(*function.Overload) bool) bool {
	return Contains(e, func(e Expr) bool {
		if sub, ok := e.(*Subquery); ok {
			return TreeCalls(sub.Plan, match)
		}
		fn := Overload(e)
		return fn != nil && match(fn)
	})
}

// NodeCalls reports whether one of n's own expressions calls such a function.
func NodeCalls(n Node, match func(*function.Overload) bool) (found bool) {
	n.Visit(Visitor{Expr: func(e *Expr) { found = found || Calls(*e, match) }})
	return found
}

// TreeCalls reports whether any expression of a tree calls such a function.
func TreeCalls(n Node, match func(*function.Overload) bool) bool {
	return NodeCalls(n, match) || slices.ContainsFunc(n.Inputs(), func(input *Node) bool { return TreeCalls(*input, match) })
}

func isVolatile(fn *function.Overload) bool { return fn.Volatility == function.Volatile }

// HasSubquery reports whether e holds a subquery.
func HasSubquery(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		_, ok := e.(*Subquery)
		return ok
	})
}

// IsVolatile reports whether evaluating e twice may give two results.
func IsVolatile(e Expr) bool { return Calls(e, isVolatile) }

// TreeIsVolatile reports whether any expression of a tree is volatile.
func TreeIsVolatile(n Node) bool { return TreeCalls(n, isVolatile) }

// CanRepeat reports whether nobody could tell if e were evaluated twice for a row.
func CanRepeat(e Expr) bool {
	return !Calls(e, func(fn *function.Overload) bool { return isVolatile(fn) || fn.UserCode && !fn.SelfContained })
}

// CanRetry reports whether nobody could tell if e were evaluated twice for a
// row, or for a value that no row has.
func CanRetry(e Expr) bool {
	return !Calls(e, func(fn *function.Overload) bool { return isVolatile(fn) || fn.UserCode })
}

// Same reports whether two expressions are written alike. Subqueries are the
// same only if they share a plan.
func Same(a, b Expr) bool {
	return a == b || sameNode(a, b) && slices.EqualFunc(a.Operands(), b.Operands(), Same)
}

func sameNode(a, b Expr) bool {
	if ta, tb := a.Type(), b.Type(); !ta.Is(tb) || ta.Mod != tb.Mod {
		return false
	}
	switch a := a.(type) {
	case *Column:
		return alike(b, func(b *Column) bool { return a.ID == b.ID })
	case *Const:
		return alike(b, func(b *Const) bool { return a.Value.Identical(b.Value) && sameCollation(a.T, b.T) })
	case *Param:
		return alike(b, func(b *Param) bool { return a.Index == b.Index })
	case *Call:
		return alike(b, func(b *Call) bool { return a.Fn == b.Fn })
	case *Cast:
		return alike(b, func(b *Cast) bool { return a.Fn == b.Fn && sameCollation(a.T, b.T) })
	case *Compare:
		return alike(b, func(b *Compare) bool { return a.Op == b.Op })
	case *IsNull:
		return alike(b, func(b *IsNull) bool { return a.Negated == b.Negated })
	case *Let:
		return alike(b, func(b *Let) bool { return a.ID == b.ID })
	case *Subquery:
		return alike(b, func(b *Subquery) bool { return a.Plan == b.Plan && a.Kind == b.Kind })
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b)
}

func sameCollation(a, b types.T) bool {
	return a.CollationOID() == b.CollationOID() && a.KeyCollation() == b.KeyCollation()
}

func alike[E Expr](e Expr, same func(E) bool) bool {
	typed, ok := e.(E)
	return ok && same(typed)
}

// Outputs returns the set of n's output columns.
func Outputs(n Node) Set { return SetOf(n.Output()...) }

// IsImpure reports whether a tree changes or locks rows, or calls a volatile function.
func IsImpure(root Node) (found bool) {
	Walk(root, func(n Node) {
		_, modifies := n.(*Modify)
		found = found || modifies
	})
	return found || TreeIsVolatile(root)
}
