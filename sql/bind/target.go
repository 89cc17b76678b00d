package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const maxTargets = 1664

// targetList is the select list, followed by what only other clauses need.
type targetList struct {
	targets []scope.Target
	visible int
	// qualify is the condition of QUALIFY, if any, which reads the same rows as the targets.
	qualify logical.Expr
}

// sortTarget is an item of ORDER BY, by its position in the target list.
type sortTarget struct {
	target int
	logical.SortKey
}

// Targets binds a select list or a RETURNING list.
func (b *binder) Targets(list []*pg.Node) []scope.Target {
	targets := make([]scope.Target, 0, len(list))
	for _, n := range list {
		res := n.GetResTarget()
		if expanded, ok := b.expandStar(res.Val); ok {
			targets = append(targets, expanded...)
			continue
		}
		t := scope.Target{Column: scope.Column{Name: res.Name, Source: res.Val}, Expr: b.Expr(res.Val)}
		if ref := res.Val.GetColumnRef(); ref != nil && b.invocation == nil {
			if lacking, _ := b.MissingColumn(ref); lacking == nil {
				origin, _ := b.ResolveColumn(ref)
				t.Table, t.Number = origin.Table, origin.Number
			}
		}
		if t.Name == "" {
			t.Name = syntax.ColumnName(res.Val)
			if sub, ok := t.Expr.(*logical.Subquery); ok && sub.Kind == logical.Scalar && t.Name == "" {
				t.Name = b.Columns.Info(sub.Result).Name
			}
		}
		if t.Name == "" {
			t.Name = "?column?"
		}
		targets = append(targets, t)
	}
	if len(targets) > maxTargets {
		panic(pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets))
	}
	return targets
}

// ExprList binds a list in which a star stands for many items.
func (b *binder) ExprList(list []*pg.Node) []logical.Expr {
	exprs := make([]logical.Expr, 0, len(list))
	for _, n := range list {
		expanded, ok := b.expandStar(n)
		if !ok {
			exprs = append(exprs, b.Expr(n))
		}
		for _, t := range expanded {
			exprs = append(exprs, t.Expr)
		}
	}
	return exprs
}

// expandStar binds a star, and reports whether n is one.
func (b *binder) expandStar(n *pg.Node) (targets []scope.Target, ok bool) {
	if !syntax.IsStar(n) {
		return nil, false
	}
	if path := n.GetAIndirection(); path != nil {
		return b.expandFields(n, path), true
	}
	if b.variableRef(n.GetColumnRef()) != nil {
		return b.expandFields(n, &pg.A_Indirection{Arg: n, Indirection: []*pg.Node{pg.MakeAStarNode()}}), true
	}
	for _, c := range b.StarColumns(n.GetColumnRef()) {
		e := b.Read(c)
		b.Sources[e] = n
		targets = append(targets, scope.Target{Column: scope.Column{Name: c.Name, Table: c.Table, Number: c.Number, Source: n}, Expr: e})
	}
	return targets, true
}

// findTarget returns the target that an item of ORDER BY, GROUP BY or DISTINCT ON
// stands for: by output name, by position, or as an expression, which it may add.
func (b *binder) findTarget(list *targetList, n *pg.Node, construct string) int {
	if ref := n.GetColumnRef(); ref != nil && len(ref.Fields) == 1 && ref.Fields[0].GetString_() != nil {
		name := ref.Fields[0].GetString_().Sval
		// In GROUP BY an input column goes before an output name.
		shadowed := false
		if construct == scope.GroupClause.Name {
			_, shadowed = b.FindColumn(b.Level, name, false, ref.Location)
		}
		found := -1
		for i, t := range list.targets[:list.visible] {
			switch {
			case shadowed || t.Name != name:
			case found < 0:
				found = i
			case !logical.Same(t.Expr, list.targets[found].Expr):
				panic(pgerr.New(pgerr.AmbiguousColumn, `%s "%s" is ambiguous`, construct, name).At(ref.Location))
			}
		}
		if found >= 0 {
			return found
		}
	}
	if constant := n.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			panic(pgerr.New(pgerr.SyntaxError, "non-integer constant in %s", construct).At(constant.Location))
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > list.visible {
			panic(pgerr.New(pgerr.InvalidColumnReference, "%s position %d is not in select list", construct, position).At(constant.Location))
		}
		return position - 1
	}
	e := b.Expr(n)
	nested := logical.HasSubquery(e) || b.ReadsAggregate(e)
	if i := slices.IndexFunc(list.targets, func(t scope.Target) bool {
		return logical.Same(t.Expr, e) || nested && parse.Equal(t.Source, n)
	}); i >= 0 {
		return i
	}
	list.targets = append(list.targets, scope.Target{Column: scope.Column{Source: n}, Expr: e})
	return len(list.targets) - 1
}

func (b *binder) orderBy(list *targetList, items []*pg.Node) (order []sortTarget) {
	for _, n := range items {
		by := n.GetSortBy()
		i := b.findTarget(list, by.Node, "ORDER BY")
		list.targets[i].Expr = b.coerce.Comparable(list.targets[i].Expr, "ordering")
		order = append(order, sortTarget{i, direction(by)})
	}
	return order
}

// direction returns a sort key without its column.
func direction(by *pg.SortBy) logical.SortKey {
	desc := by.SortbyDir == pg.SortByDir_SORTBY_DESC
	if by.SortbyDir == pg.SortByDir_SORTBY_USING {
		symbol := by.UseOp[len(by.UseOp)-1].GetString_().Sval
		desc = symbol == ">"
		if !desc && symbol != "<" {
			panic(pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", symbol).
				Hint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(by.Location))
		}
	}
	return logical.SortKey{
		Desc:       desc,
		NullsFirst: by.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || desc && by.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST,
	}
}

// computeTargets gives the chosen targets their columns.
func (b *binder) computeTargets(input logical.Node, list *targetList, chosen func(int) bool) logical.Node {
	var p *scope.Projection
	for i := range list.targets {
		switch t := &list.targets[i]; {
		case !chosen(i):
		case build.IsUntyped(t.Expr):
			t.Untyped = t.Expr
		default:
			if p == nil {
				p = b.Projection(input)
			}
			t.ID = p.Add(t.Name, t.Expr)
		}
	}
	if p == nil {
		return input
	}
	return p.Node()
}

func (list *targetList) sortKeys(order []sortTarget) (keys []logical.SortKey) {
	for _, key := range order {
		key.Column = list.targets[key.target].ID
		if !slices.ContainsFunc(keys, func(k logical.SortKey) bool { return k.Column == key.Column }) {
			keys = append(keys, key.SortKey)
		}
	}
	return keys
}

func (list *targetList) columns() []scope.Column {
	columns := make([]scope.Column, list.visible)
	for i := range columns {
		columns[i] = list.targets[i].Column
	}
	return columns
}

// SelectList implements dml.Queries.
func (b *binder) SelectList(s *pg.SelectStmt, width int) (values []logical.Expr) {
	windows, qualify := parse.Windows(s)
	b.declareWindows(windows)
	defer b.Within(scope.SelectClause)()
	list := &targetList{targets: b.Targets(s.TargetList), visible: width}
	b.orderBy(list, s.SortClause) // which may hide an aggregate
	b.qualify(qualify, list)      // or a window
	for _, t := range list.targets[:width] {
		values = append(values, b.coerce.Typed(t.Expr))
	}
	return values
}

// discardValues makes NULL of the computed targets. Under EXISTS, PostgreSQL drops the
// select list, with its errors and its side effects.
func (list *targetList) discardValues() {
	for i, t := range list.targets {
		_, isColumn := t.Expr.(*logical.Column)
		if !isColumn && !build.IsUntyped(t.Expr) {
			list.targets[i].Expr = logical.Null(t.Expr.Type())
		}
	}
}
