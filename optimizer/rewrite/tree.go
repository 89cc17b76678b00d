package rewrite

import (
	"reflect"
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// ctes returns the CTEs that the query reads, each before those that it reads itself.
func (r *rewriter) ctes() (found []*logical.CTE) {
	var search func(logical.Node)
	add := func(cte *logical.CTE) {
		if !slices.Contains(found, cte) {
			search(cte.Plan)
			found = append(found, cte)
		}
	}
	search = func(root logical.Node) {
		logical.Walk(root, func(n logical.Node) {
			if scan, ok := n.(*logical.CTEScan); ok {
				add(scan.CTE)
			}
		})
	}
	search(r.query.Root)
	for _, effect := range r.query.Effects {
		add(effect)
	}
	slices.Reverse(found)
	return found
}

// roots returns the places of the query's tree and of its CTEs' trees.
func (r *rewriter) roots() []*logical.Node {
	roots := []*logical.Node{&r.query.Root}
	for _, cte := range r.ctes() {
		roots = append(roots, &cte.Plan)
	}
	return roots
}

// rewriteNodes replaces every node of the query by f's result, children and subqueries first.
func (r *rewriter) rewriteNodes(f func(logical.Node) logical.Node) {
	for _, root := range r.roots() {
		*root = bottomUp(*root, func(n logical.Node) logical.Node {
			r.checkInterrupt()
			return f(n)
		})
	}
}

func bottomUp(n logical.Node, f func(logical.Node) logical.Node) logical.Node {
	for _, input := range n.Inputs() {
		*input = bottomUp(*input, f)
	}
	for _, sub := range logical.Subqueries(n) {
		sub.Plan = bottomUp(sub.Plan, f)
	}
	return f(n)
}

func mapExprs(n logical.Node, f func(logical.Expr) logical.Expr) {
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { *e = f(*e) }})
}

// substitution replaces columns by expressions.
type substitution map[logical.ColumnID]logical.Expr

// apply changes the plans of e's subqueries in place.
func (s substitution) apply(e logical.Expr) logical.Expr {
	if len(s) == 0 {
		return e
	}
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		switch e := e.(type) {
		case *logical.Column:
			if replacement, ok := s[e.ID]; ok {
				return replacement
			}
		case *logical.Subquery:
			s.applyToTree(e.Plan)
		}
		return e
	})
}

func (s substitution) applyAll(exprs []logical.Expr) []logical.Expr {
	return sliceutil.Map(exprs, s.apply)
}

func (s substitution) applyToTree(n logical.Node) {
	mapExprs(n, s.apply)
	for _, input := range n.Inputs() {
		s.applyToTree(*input)
	}
}

func (r *rewriter) refs(ids []logical.ColumnID) []logical.Expr {
	return sliceutil.Map(ids, func(id logical.ColumnID) logical.Expr { return r.columns.Ref(id) })
}

func substituting(ids []logical.ColumnID, exprs []logical.Expr) substitution {
	s := make(substitution, len(ids))
	for i, id := range ids {
		s[id] = exprs[i]
	}
	return s
}

// renaming replaces column ids, where they are defined and where they are used.
type renaming map[logical.ColumnID]logical.ColumnID

func (m renaming) of(id logical.ColumnID) logical.ColumnID {
	if to, ok := m[id]; ok {
		return to
	}
	return id
}

func (m renaming) applyToTree(root logical.Node) {
	id := func(id *logical.ColumnID) { *id = m.of(*id) }
	logical.Walk(root, func(n logical.Node) {
		n.Visit(logical.Visitor{Use: id, Define: id, Expr: func(e *logical.Expr) {
			*e = logical.Rewrite(*e, func(e logical.Expr) logical.Expr {
				switch e := e.(type) {
				case *logical.Column:
					if to := m.of(e.ID); to != e.ID {
						return &logical.Column{ID: to, T: e.T}
					}
				case *logical.Subquery:
					id(&e.Result)
				}
				return e
			})
		}})
	})
}

// refresh gives new ids to all columns that a tree defines.
func (r *rewriter) refresh(root logical.Node) renaming {
	fresh := renaming{}
	logical.Walk(root, func(n logical.Node) {
		for _, id := range logical.Defined(n) {
			fresh[id] = r.columns.Like(id)
		}
	})
	fresh.applyToTree(root)
	return fresh
}

// copyTree returns a tree that shares nothing changeable with n, and has the same ids.
func copyTree(n logical.Node) logical.Node {
	place := reflect.New(reflect.TypeOf(n).Elem())
	place.Elem().Set(reflect.ValueOf(n).Elem())
	unshareSlices(place.Elem())
	n = place.Interface().(logical.Node)
	for _, input := range n.Inputs() {
		*input = copyTree(*input)
	}
	mapExprs(n, copyExpr)
	return n
}

func copyExpr(e logical.Expr) logical.Expr {
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		if sub, ok := e.(*logical.Subquery); ok {
			copied := *sub
			copied.Plan = copyTree(sub.Plan)
			return &copied
		}
		return e
	})
}

func unshareSlices(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			unshareSlices(v.Field(i))
		}
	} else if v.Kind() == reflect.Slice && !v.IsNil() {
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshareSlices(v.Index(i))
		}
	}
}

// computing returns n with a new column for e.
func (r *rewriter) computing(n logical.Node, name string, e logical.Expr) (logical.Node, logical.ColumnID) {
	id := r.columns.New("", name, e.Type())
	return &logical.Compute{Input: n, Columns: []logical.ColumnID{id}, Exprs: []logical.Expr{e}}, id
}

// pairwise compares a[i] with b[i].
func (r *rewriter) pairwise(a []logical.ColumnID, op function.Comparison, b []logical.ColumnID) (conditions []logical.Expr) {
	for i := range a {
		conditions = append(conditions, &logical.Compare{Op: op, Left: r.columns.Ref(a[i]), Right: r.columns.Ref(b[i])})
	}
	return conditions
}
