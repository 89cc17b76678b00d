package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func sameOrder(a, b []scope.SortExpr) bool {
	return slices.EqualFunc(a, b, func(a, b scope.SortExpr) bool { return a.SortKey == b.SortKey && logical.Same(a.Expr, b.Expr) })
}

func sameOptional(a, b logical.Expr) bool {
	return a == b || a != nil && b != nil && logical.Same(a, b)
}

func sameExprs(a, b []logical.Expr) bool { return slices.EqualFunc(a, b, logical.Same) }

func (b *binder) sortExprs(items []*pg.Node) (order []scope.SortExpr) {
	for _, n := range items {
		order = append(order, scope.SortExpr{Expr: b.coerce.Comparable(b.Expr(n.GetSortBy().Node), "ordering"), SortKey: direction(n.GetSortBy())})
	}
	return order
}

// finishAggregate gives a call's sort keys their columns. An argument that is also a key reads that column.
func (b *binder) finishAggregate(c *scope.AggregateCall, p *scope.Projection) logical.AggregateCall {
	for _, key := range c.Order {
		e := key.Expr
		if _, plain := e.(*logical.Column); !plain && c.Filter != nil && isRepeatable(c.Filter) {
			// The key must not fail on a row that the filter rejects.
			e = &logical.Case{When: []logical.Expr{c.Filter}, Then: []logical.Expr{e}, Else: logical.Null(e.Type()), T: e.Type()}
		}
		key.Column = p.Add("", b.coerce.InOrder(e, e.Type().Collating))
		c.OrderBy = append(c.OrderBy, key.SortKey)
		for i := c.Direct; i < len(c.Args); i++ {
			if logical.Same(c.Args[i], key.Expr) {
				c.Args[i] = b.Columns.Ref(key.Column)
			}
		}
	}
	if c.Distinct && c.Fn.Aggregate.OrderMatters { // whose rows then come in order
		for i, arg := range c.Args {
			c.Args[i] = b.coerce.InOrder(arg, arg.Type().Collating)
		}
	}
	return c.AggregateCall
}

// aggregateCall registers an aggregate with its level, and returns the column of its result.
func (b *binder) aggregateCall(n *pg.FuncCall, call *logical.Call) logical.Expr {
	agg := &scope.AggregateCall{
		AggregateCall: logical.AggregateCall{Fn: call.Fn, Args: call.Args, Distinct: n.AggDistinct, Filter: b.aggregateFilter(n)},
	}
	b.orderAggregate(agg, n)
	all := slices.Clone(call.Args)
	for i, key := range agg.Order {
		if n.AggDistinct {
			at := slices.IndexFunc(call.Args, func(arg logical.Expr) bool { return logical.Same(withoutImplicitCast(arg), key.Expr) })
			if at < 0 {
				panic(pgerr.New(pgerr.InvalidColumnReference,
					"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(b.LocationOf(key.Expr)))
			}
			agg.Order[i].Expr = call.Args[at]
		}
		all = append(all, key.Expr)
	}
	if n.AggDistinct {
		for _, arg := range call.Args {
			b.coerce.Comparable(arg, "equality")
		}
	}
	if agg.Filter != nil {
		all = append(all, agg.Filter)
	}
	l := b.aggregateLevel(all, "aggregate functions", n.Location)
	// Each call of a volatile function counts, so two aggregates of one are not the same.
	shareable := !slices.ContainsFunc(all, logical.IsVolatile)
	for _, other := range l.Aggregates {
		if shareable && other.Fn == agg.Fn && other.Distinct == agg.Distinct && sameExprs(other.Args, agg.Args) &&
			sameOptional(other.Filter, agg.Filter) && sameOrder(other.Order, agg.Order) {
			return b.Columns.Ref(other.Column)
		}
	}
	agg.Column = b.PendingColumn(l, call.Fn.Name, call.T)
	l.Aggregates = append(l.Aggregates, agg)
	return b.Columns.Ref(agg.Column)
}

// orderAggregate binds ORDER BY, within the arguments or in WITHIN GROUP, whose keys are the last arguments.
func (b *binder) orderAggregate(agg *scope.AggregateCall, n *pg.FuncCall) {
	if n.AggWithinGroup {
		agg.Direct = len(agg.Args) - len(n.AggOrder)
		for i, by := range n.AggOrder {
			key := b.coerce.Comparable(agg.Args[agg.Direct+i], "ordering")
			agg.Order = append(agg.Order, scope.SortExpr{Expr: key, SortKey: direction(by.GetSortBy())})
		}
	} else {
		agg.Order = b.sortExprs(n.AggOrder)
	}
}

func withoutImplicitCast(e logical.Expr) logical.Expr {
	if cast, ok := e.(*logical.Cast); ok && !cast.Explicit {
		return cast.Arg
	}
	return e
}

func (b *binder) aggregateFilter(n *pg.FuncCall) logical.Expr {
	if n.AggFilter == nil {
		return nil
	}
	return b.coerce.Boolean(b.ExprIn(scope.FilterClause, n.AggFilter), "FILTER")
}

// aggregateLevel returns the level that computes an aggregate: the innermost
// whose columns it reads, which may lie outside the query that holds it.
func (b *binder) aggregateLevel(args []logical.Expr, what string, location int32) *scope.Level {
	reads := logical.Reads(args...)
	var l *scope.Level
	for outer := b.Level; outer != nil && l == nil; outer = outer.Parent {
		for id := range reads.All() {
			if b.Owners[id] == outer {
				l = outer
			}
		}
	}
	if l == nil {
		l = b.Level
	}
	for _, arg := range args {
		switch {
		case !logical.Reads(arg).Meets(l.Pending):
		case b.ReadsWindow(arg):
			panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot contain window function calls").At(b.PendingAt(l, arg)))
		case b.ReadsSetCall(arg):
			panic(pgerr.New(pgerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").
				Hint(lateralHint).At(b.PendingAt(l, arg)))
		default:
			panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot be nested").At(b.PendingAt(l, arg)))
		}
	}
	if !l.Clause.Aggregates {
		panic(pgerr.New(pgerr.GroupingError, "%s are not allowed in %s", what, l.Clause.Name).At(location))
	}
	return l
}

// BuiltinAggregate implements sqljson.Operands.
func (b *binder) BuiltinAggregate(name string, n *pg.FuncCall, args []logical.Expr) logical.Expr {
	r := pgerr.MustAt(function.Resolve(name, build.TypesOf(args), nil))(n.Location)
	return b.callResolved(n, catalog.QualifiedName{Name: name}, overload.Match{Resolved: r}, args)
}
