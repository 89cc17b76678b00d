package bind

import (
	"slices"
	"strings"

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
			origin, _ := b.resolveColumn(ref)
			t.table, t.number = origin.table, origin.number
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
	nested := hasSubquery(e)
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

// ColumnName returns the name that PostgreSQL gives an expression, or "" if its syntax suggests none.
func ColumnName(n *pg.Node) string {
	name, _ := suggestName(n)
	return name
}

// suggestName also reports whether the name is strong, so that a cast or a CASE keeps it.
func suggestName(node *pg.Node) (name string, strong bool) {
	lastName := func(parts []*pg.Node) string {
		for _, part := range slices.Backward(parts) {
			if s := part.GetString_(); s != nil {
				return s.Sval
			}
		}
		return ""
	}
	orWeak := func(inner *pg.Node, weak string) (string, bool) {
		if name, strong := suggestName(inner); strong {
			return name, true
		}
		return weak, false
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = lastName(n.ColumnRef.Fields)
	case *pg.Node_AIndirection:
		if name = lastName(n.AIndirection.Indirection); name == "" {
			return suggestName(n.AIndirection.Arg)
		}
	case *pg.Node_FuncCall:
		name = lastName(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_TypeCast:
		return orWeak(n.TypeCast.Arg, lastName(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return orWeak(n.CaseExpr.Defresult, "case")
	case *pg.Node_CollateClause:
		return suggestName(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		name = subqueryName(n.SubLink)
	case *pg.Node_MinMaxExpr:
		name = minMaxName(n.MinMaxExpr)
	case *pg.Node_SqlvalueFunction:
		name = valueFunctionName(n.SqlvalueFunction)
	default:
		if name = syntaxNames[parse.Kind(node)]; node.GetJsonFuncExpr() != nil {
			name = strings.ToLower(strings.TrimSuffix(node.GetJsonFuncExpr().Op.String(), "_OP"))
		}
	}
	return name, name != ""
}

var syntaxNames = map[string]string{
	"GroupingFunc": "grouping", "A_ArrayExpr": "array", "RowExpr": "row", "CoalesceExpr": "coalesce",
	"MergeSupportFunc": "merge_action", "JsonObjectConstructor": "json_object", "JsonArrayConstructor": "json_array",
	"JsonArrayQueryConstructor": "json_array", "JsonObjectAgg": "json_objectagg", "JsonArrayAgg": "json_arrayagg",
	"JsonParseExpr": "json", "JsonScalarExpr": "json_scalar", "JsonSerializeExpr": "json_serialize",
}

func subqueryName(link *pg.SubLink) string {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case pg.SubLinkType_EXPR_SUBLINK:
		s := link.Subselect.GetSelectStmt()
		for s.Larg != nil {
			s = s.Larg
		}
		if len(s.TargetList) > 0 {
			res := s.TargetList[0].GetResTarget()
			if res.Name != "" {
				return res.Name
			}
			return ColumnName(res.Val)
		}
	}
	return ""
}

func minMaxName(n *pg.MinMaxExpr) string {
	return strings.ToLower(strings.TrimPrefix(n.Op.String(), "IS_"))
}

func valueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}
