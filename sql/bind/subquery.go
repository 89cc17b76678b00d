package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// nestedQuery binds the query of a subquery in an expression.
func (b *binder) nestedQuery(n *pg.SubLink) scope.Relation {
	if what := b.Level.Clause.Standalone; what != "" {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use subquery in %s", what).At(n.Location))
	}
	b.Enter().OnlyExists = n.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK
	rel := b.queryBody(n.Subselect.GetSelectStmt())
	b.Leave()
	return b.coerce.Settle(rel)
}

func (b *binder) subquery(n *pg.SubLink) logical.Expr {
	rel := b.nestedQuery(n)
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return &logical.Subquery{Kind: logical.Exists, Plan: rel.Node, T: types.Bool}
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(n, rel)
	}
	if len(rel.Columns) != 1 {
		panic(pgerr.New(pgerr.SyntaxError, "subquery must return only one column").At(n.Location))
	}
	if n.SubLinkType == pg.SubLinkType_ARRAY_SUBLINK {
		return b.arraySubquery(rel, n.Location)
	}
	return b.scalarSubquery(rel.Node, rel.Columns[0].ID)
}

func (b *binder) scalarSubquery(plan logical.Node, result logical.ColumnID) logical.Expr {
	return &logical.Subquery{Kind: logical.Scalar, Plan: plan, Result: result, T: b.Columns.Type(result).Implicit()}
}

// rowSubquery returns the only row of a query as a record, or NULL if it has none.
func (b *binder) rowSubquery(rel scope.Relation) logical.Expr {
	p := b.Projection(rel.Node)
	result := p.Add("row", b.coerce.AnonymousRow(b.refs(rel)))
	return b.scalarSubquery(p.Node(), result)
}

// refs reads the columns of a subquery, which stay out of the enclosing level's grouping.
func (b *binder) refs(rel scope.Relation) []logical.Expr {
	refs := make([]logical.Expr, len(rel.Columns))
	for i, c := range rel.Columns {
		refs[i], b.Owners[c.ID] = b.Ref(c.ID), nil
	}
	return refs
}

func (b *binder) arraySubquery(rel scope.Relation, location int32) logical.Expr {
	plan, result := b.aggregateAll(rel, "array_agg", location)
	t := b.Columns.Type(result)
	return &logical.Coalesce{T: t, Args: []logical.Expr{b.scalarSubquery(plan, result), &logical.Call{Fn: function.MakeArray, T: t}}}
}

// aggregateAll folds a query's column with the named aggregate, in the query's order.
func (b *binder) aggregateAll(rel scope.Relation, name string, location int32) (logical.Node, logical.ColumnID) {
	args := b.refs(rel)
	r := pgerr.MustAt(function.Resolve(name, build.TypesOf(args), nil))(location)
	applied := b.overloads.Apply(r, args)
	call := logical.AggregateCall{Column: b.NewColumn("", name, applied.Type()), Fn: r.Overload, Args: applied.Operands()}
	if sorted, ok := rel.Node.(*logical.Sort); ok {
		rel.Node, call.OrderBy = sorted.Input, sorted.Keys
	}
	return &logical.Aggregate{Input: rel.Node, Calls: []logical.AggregateCall{call}}, call.Column
}

func checkWidth(left, right int, location int32) {
	if left < right {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too many columns").At(location))
	}
	if left > right {
		panic(pgerr.New(pgerr.SyntaxError, "subquery has too few columns").At(location))
	}
}

func (b *binder) quantifiedSubquery(n *pg.SubLink, rel scope.Relation) logical.Expr {
	symbol := "="
	if n.OperName != nil {
		symbol = b.operatorSymbol(n.OperName, n.Location)
	}
	left := []logical.Expr{b.Expr(n.Testexpr)}
	if n.Testexpr.GetRowExpr() != nil {
		left, _ = build.RowItems(left[0])
	}
	checkWidth(len(left), len(rel.Columns), n.Location)
	build := func(left []logical.Expr) logical.Expr {
		sub := &logical.Subquery{Kind: logical.Any, Plan: rel.Node, Test: b.compareRows(symbol, left, b.refs(rel), n.Location), T: types.Bool}
		if n.SubLinkType == pg.SubLinkType_ANY_SUBLINK {
			return sub
		}
		sub.Test = negate(sub.Test)
		return build.Not(sub)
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
	return build.Not(e)
}

// compareWithSubquery binds (a, b) op (SELECT x, y).
func (b *binder) compareWithSubquery(symbol string, row logical.Expr, n *pg.SubLink, location int32) logical.Expr {
	left, _ := build.RowItems(row)
	rel := b.nestedQuery(n)
	checkWidth(len(left), len(rel.Columns), location)
	return b.let(b.rowSubquery(rel), func(result logical.Expr) logical.Expr {
		right := make([]logical.Expr, len(left))
		for i := range right {
			right[i] = build.Field(result, i)
		}
		return build.Unless(&logical.IsNull{Arg: result}, b.compareRows(symbol, left, right, location))
	})
}

// AggregateSubquery implements sqljson.Operands.
func (b *binder) AggregateSubquery(name string, query *pg.Node, location int32) (value logical.Expr, input []logical.Expr) {
	rel := b.nestedQuery(&pg.SubLink{Subselect: query, Location: location})
	checkWidth(1, len(rel.Columns), location)
	return b.scalarSubquery(b.aggregateAll(rel, name, location)), b.refs(rel)
}

// RecordSubquery implements dml.Queries.
func (b *binder) RecordSubquery(n *pg.SubLink) logical.Expr { return b.rowSubquery(b.nestedQuery(n)) }
