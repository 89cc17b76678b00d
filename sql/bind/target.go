package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const maxTargets = 1664

// target is an expression that a SELECT computes. Its id is set once it has been.
type target struct {
	column
	expr logical.Expr
}

// targetList is the select list, followed by what only other clauses need.
type targetList struct {
	targets []target
	visible int
}

// sortTarget is an item of ORDER BY, by its position in the target list.
type sortTarget struct {
	target int
	logical.SortKey
}

// targets binds a select list or a RETURNING list.
func (b *binder) targets(list []*pg.Node) []target {
	targets := make([]target, 0, len(list))
	for _, n := range list {
		res := n.GetResTarget()
		if expanded, ok := b.expandStar(res.Val); ok {
			targets = append(targets, expanded...)
			continue
		}
		t := target{column: column{name: res.Name, source: res.Val}, expr: b.expr(res.Val)}
		if ref := res.Val.GetColumnRef(); ref != nil && b.invocation == nil {
			if lacking, _ := b.missingColumn(ref); lacking == nil {
				origin, _ := b.resolveColumn(ref)
				t.table, t.number = origin.table, origin.number
			}
		}
		if t.name == "" {
			t.name = ColumnName(res.Val)
			if sub, ok := t.expr.(*logical.Subquery); ok && sub.Kind == logical.Scalar && t.name == "" {
				t.name = b.columns.Info(sub.Result).Name
			}
		}
		if t.name == "" {
			t.name = "?column?"
		}
		targets = append(targets, t)
	}
	if len(targets) > maxTargets {
		panic(pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets))
	}
	return targets
}

// exprList binds a list in which a star stands for many items.
func (b *binder) exprList(list []*pg.Node) []logical.Expr {
	exprs := make([]logical.Expr, 0, len(list))
	for _, n := range list {
		expanded, ok := b.expandStar(n)
		if !ok {
			exprs = append(exprs, b.expr(n))
		}
		for _, t := range expanded {
			exprs = append(exprs, t.expr)
		}
	}
	return exprs
}

// isStar reports whether n is *, t.* or (x).*.
func isStar(n *pg.Node) bool {
	path := slices.Concat(n.GetAIndirection().GetIndirection(), n.GetColumnRef().GetFields())
	return len(path) > 0 && path[len(path)-1].GetAStar() != nil
}

// expandStar binds a star, and reports whether n is one.
func (b *binder) expandStar(n *pg.Node) (targets []target, ok bool) {
	if !isStar(n) {
		return nil, false
	}
	if path := n.GetAIndirection(); path != nil {
		return b.expandFields(n, path), true
	}
	for _, c := range b.starColumns(n.GetColumnRef()) {
		e := b.read(c)
		b.sources[e] = n
		targets = append(targets, target{column{name: c.name, table: c.table, number: c.number, source: n}, e})
	}
	return targets, true
}

func (b *binder) starColumns(ref *pg.ColumnRef) (columns []column) {
	if qualifier, _ := splitRef(ref); qualifier != nil {
		return b.requireItem(qualifier, ref.Location).columns
	}
	if len(b.level.namespace) == 0 {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location))
	}
	for _, e := range b.level.namespace {
		if !e.qualifiedOnly {
			columns = append(columns, e.columns...)
		}
	}
	return columns
}

// findTarget returns the target that an item of ORDER BY, GROUP BY or DISTINCT ON
// stands for: by output name, by position, or as an expression, which it may add.
func (b *binder) findTarget(list *targetList, n *pg.Node, construct string) int {
	if ref := n.GetColumnRef(); ref != nil && len(ref.Fields) == 1 && ref.Fields[0].GetString_() != nil {
		name := ref.Fields[0].GetString_().Sval
		// In GROUP BY an input column goes before an output name.
		shadowed := false
		if construct == groupClause.name {
			_, shadowed = b.findColumn(b.level, name, false, ref.Location)
		}
		found := -1
		for i, t := range list.targets[:list.visible] {
			switch {
			case shadowed || t.name != name:
			case found < 0:
				found = i
			case !logical.Same(t.expr, list.targets[found].expr):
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
	e := b.expr(n)
	nested := hasSubquery(e) || b.readsAggregate(e)
	if i := slices.IndexFunc(list.targets, func(t target) bool {
		return logical.Same(t.expr, e) || nested && parse.Equal(t.source, n)
	}); i >= 0 {
		return i
	}
	list.targets = append(list.targets, target{column{source: n}, e})
	return len(list.targets) - 1
}

func (b *binder) orderBy(list *targetList, items []*pg.Node) (order []sortTarget) {
	for _, n := range items {
		by := n.GetSortBy()
		i := b.findTarget(list, by.Node, "ORDER BY")
		list.targets[i].expr = b.comparable(list.targets[i].expr, "ordering")
		order = append(order, sortTarget{i, direction(by)})
	}
	return order
}

// direction returns a sort key without its column.
func direction(by *pg.SortBy) logical.SortKey {
	desc := by.SortbyDir == pg.SortByDir_SORTBY_DESC
	if by.SortbyDir == pg.SortByDir_SORTBY_USING {
		symbol := operatorSymbol(by.UseOp, by.Location)
		if desc = symbol == ">"; !desc && symbol != "<" {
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
	var p *projection
	for i := range list.targets {
		switch t := &list.targets[i]; {
		case !chosen(i):
		case isUntyped(t.expr):
			t.untyped = t.expr
		default:
			if p == nil {
				p = b.projection(input)
			}
			t.id = p.add(t.name, t.expr)
		}
	}
	if p == nil {
		return input
	}
	return p.node()
}

func (list *targetList) sortKeys(order []sortTarget) (keys []logical.SortKey) {
	for _, key := range order {
		key.Column = list.targets[key.target].id
		if !slices.ContainsFunc(keys, func(k logical.SortKey) bool { return k.Column == key.Column }) {
			keys = append(keys, key.SortKey)
		}
	}
	return keys
}

func (list *targetList) columns() []column {
	columns := make([]column, list.visible)
	for i := range columns {
		columns[i] = list.targets[i].column
	}
	return columns
}
