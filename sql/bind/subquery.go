package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// nestedQuery binds the query of a subquery in an expression.
func (b *binder) nestedQuery(n *pg.SubLink) relation {
	if what := b.level.clause.standalone; what != "" {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", what).At(n.Location))
	}
	b.enter().onlyExists = n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK
	rel := b.queryBody(n.Subselect.GetSelectStmt())
	b.leave()
	return b.settle(rel)
}

func (b *binder) subquery(n *pg.SubLink) logical.Expr {
	rel := b.nestedQuery(n)
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return &logical.Subquery{Kind: logical.Exists, Plan: rel.node, T: types.Bool}
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(n, rel)
	}
	if len(rel.columns) != 1 {
		panic(pgerr.New(pgerr.SyntaxError, "subquery must return only one column").At(n.Location))
	}
	if n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		return b.arraySubquery(rel, n.Location)
	}
	return b.scalarSubquery(rel.node, rel.columns[0].id)
}

func (b *binder) scalarSubquery(plan logical.Node, result logical.ColumnID) logical.Expr {
	return &logical.Subquery{Kind: logical.Scalar, Plan: plan, Result: result, T: b.columns.Type(result)}
}

// rowSubquery returns the only row of a query as a record, or NULL if it has none.
func (b *binder) rowSubquery(rel relation) logical.Expr {
	p := b.projection(rel.node)
	result := p.add("row", b.anonymousRow(b.refs(rel)))
	return b.scalarSubquery(p.node(), result)
}

// refs reads the columns of a subquery, which stay out of the enclosing level's grouping.
func (b *binder) refs(rel relation) []logical.Expr {
	refs := make([]logical.Expr, len(rel.columns))
	for i, c := range rel.columns {
		refs[i], b.owners[c.id] = b.columns.Ref(c.id), nil
	}
	return refs
}

func (b *binder) arraySubquery(rel relation, location int32) logical.Expr {
	plan, result := b.aggregateAll(rel, "array_agg", location)
	t := b.columns.Type(result)
	return &logical.Coalesce{T: t, Args: []logical.Expr{b.scalarSubquery(plan, result), &logical.Call{Fn: function.MakeArray, T: t}}}
}

// aggregateAll folds a query's column with the named aggregate, in the query's order.
func (b *binder) aggregateAll(rel relation, name string, location int32) (logical.Node, logical.ColumnID) {
	args := b.refs(rel)
	r := must(function.Resolve(name, typesOf(args), nil))(location)
	call := logical.AggregateCall{Column: b.newColumn("", name, r.Result), Fn: r.Overload, Args: b.apply(r, args).Operands()}
	if sorted, ok := rel.node.(*logical.Sort); ok {
		rel.node, call.OrderBy = sorted.Input, sorted.Keys
	}
	return &logical.Aggregate{Input: rel.node, Calls: []logical.AggregateCall{call}}, call.Column
}

func checkWidth(left, right int, location int32) {
	if left < right {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too many columns").At(location))
	}
	if left > right {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too few columns").At(location))
	}
}

func (b *binder) quantifiedSubquery(n *pg.SubLink, rel relation) logical.Expr {
	symbol := "="
	if n.OperName != nil {
		symbol = operatorSymbol(n.OperName, n.Location)
	}
	left := []logical.Expr{b.expr(n.Testexpr)}
	if n.Testexpr.GetRowExpr() != nil {
		left, _ = rowItems(left[0])
	}
	checkWidth(len(left), len(rel.columns), n.Location)
	build := func(left []logical.Expr) logical.Expr {
		sub := &logical.Subquery{Kind: logical.Any, Plan: rel.node, Test: b.compareRows(symbol, left, b.refs(rel), n.Location), T: types.Bool}
		if n.SubLinkType == pg.SubLinkType_ANY_SUBLINK {
			return sub
		}
		sub.Test = negate(sub.Test)
		return not(sub)
	}
	// The test runs for each of the subquery's rows, and its left side must run once.
	for _, e := range left {
		if logical.IsVolatile(e) {
			return b.letAll(left, build)
		}
	}
	return build(left)
}

func negate(e logical.Expr) logical.Expr {
	if c, ok := e.(*logical.Compare); ok {
		return &logical.Compare{Op: c.Op.Negate(), Left: c.Left, Right: c.Right}
	}
	return not(e)
}

// compareWithSubquery binds (a, b) op (SELECT x, y).
func (b *binder) compareWithSubquery(symbol string, row logical.Expr, n *pg.SubLink, location int32) logical.Expr {
	left, _ := rowItems(row)
	rel := b.nestedQuery(n)
	checkWidth(len(left), len(rel.columns), location)
	return b.let(b.rowSubquery(rel), func(result logical.Expr) logical.Expr {
		right := make([]logical.Expr, len(left))
		for i := range right {
			right[i] = b.field(result, i)
		}
		return unless(&logical.IsNull{Arg: result}, b.compareRows(symbol, left, right, location))
	})
}
