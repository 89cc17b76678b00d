package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// sortExpr is a sort key whose expression has no column yet.
type sortExpr struct {
	expr logical.Expr
	logical.SortKey
}

func sameOrder(a, b []sortExpr) bool {
	return slices.EqualFunc(a, b, func(a, b sortExpr) bool { return a.SortKey == b.SortKey && logical.Same(a.expr, b.expr) })
}

func sameOptional(a, b logical.Expr) bool {
	return a == b || a != nil && b != nil && logical.Same(a, b)
}

func sameExprs(a, b []logical.Expr) bool { return slices.EqualFunc(a, b, logical.Same) }

func (b *binder) sortExprs(items []*pg.Node) (order []sortExpr) {
	for _, n := range items {
		order = append(order, sortExpr{b.comparable(b.expr(n.GetSortBy().Node), "ordering"), direction(n.GetSortBy())})
	}
	return order
}

// aggregateCall is an aggregate that waits for its level's grouping.
type aggregateCall struct {
	logical.AggregateCall
	order []sortExpr
	// direct is how many of Args precede WITHIN GROUP.
	direct int
}

// finish gives the call's sort keys their columns. An argument that is also a key reads that column.
func (c *aggregateCall) finish(p *projection) logical.AggregateCall {
	for _, key := range c.order {
		e := key.expr
		if _, plain := e.(*logical.Column); !plain && c.Filter != nil && isRepeatable(c.Filter) {
			// The key must not fail on a row that the filter rejects.
			e = &logical.Case{When: []logical.Expr{c.Filter}, Then: []logical.Expr{e}, Else: logical.Null(e.Type()), T: e.Type()}
		}
		key.Column = p.add("", e)
		c.OrderBy = append(c.OrderBy, key.SortKey)
		for i := c.direct; i < len(c.Args); i++ {
			if logical.Same(c.Args[i], key.expr) {
				c.Args[i] = p.b.columns.Ref(key.Column)
			}
		}
	}
	return c.AggregateCall
}

// aggregateCall registers an aggregate with its level, and returns the column of its result.
func (b *binder) aggregateCall(n *pg.FuncCall, call *logical.Call) logical.Expr {
	agg := &aggregateCall{AggregateCall: logical.AggregateCall{Fn: call.Fn, Args: call.Args, Distinct: n.AggDistinct, Filter: b.aggregateFilter(n)}}
	if n.AggWithinGroup {
		agg.direct = len(call.Args) - len(n.AggOrder)
		for i, by := range n.AggOrder {
			agg.order = append(agg.order, sortExpr{b.comparable(call.Args[agg.direct+i], "ordering"), direction(by.GetSortBy())})
		}
	} else {
		agg.order = b.sortExprs(n.AggOrder)
	}
	all := slices.Clone(call.Args)
	for i, key := range agg.order {
		if n.AggDistinct {
			at := slices.IndexFunc(call.Args, func(arg logical.Expr) bool { return logical.Same(withoutImplicitCast(arg), key.expr) })
			if at < 0 {
				panic(pgerr.New(pgerr.InvalidColumnReference,
					"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(b.at(key.expr)))
			}
			agg.order[i].expr = call.Args[at]
		}
		all = append(all, key.expr)
	}
	if n.AggDistinct {
		for _, arg := range call.Args {
			b.comparable(arg, "equality")
		}
	}
	if agg.Filter != nil {
		all = append(all, agg.Filter)
	}
	l := b.aggregateLevel(all, "aggregate functions", n.Location)
	// Each call of a volatile function counts, so two aggregates of one are not the same.
	shareable := !slices.ContainsFunc(all, logical.IsVolatile)
	for _, other := range l.aggregates {
		if shareable && other.Fn == agg.Fn && other.Distinct == agg.Distinct && sameExprs(other.Args, agg.Args) &&
			sameOptional(other.Filter, agg.Filter) && sameOrder(other.order, agg.order) {
			return b.columns.Ref(other.Column)
		}
	}
	agg.Column = b.pendingColumn(l, call.Fn.Name, call.T)
	l.aggregates = append(l.aggregates, agg)
	return b.columns.Ref(agg.Column)
}

func (b *binder) readsAggregate(e logical.Expr) bool {
	reads := logical.Reads(e)
	return slices.ContainsFunc(b.level.aggregates, func(c *aggregateCall) bool { return reads.Has(c.Column) })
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
	return b.boolean(b.exprIn(filterClause, n.AggFilter), "FILTER")
}

// pendingColumn returns a column for a call that level l computes later.
func (b *binder) pendingColumn(l *level, name string, t types.T) logical.ColumnID {
	id := b.newColumn("", name, t)
	b.owners[id] = l
	l.pending.Add(id)
	return id
}

// aggregateLevel returns the level that computes an aggregate: the innermost
// whose columns it reads, which may lie outside the query that holds it.
func (b *binder) aggregateLevel(args []logical.Expr, what string, location int32) *level {
	reads := logical.Reads(args...)
	var l *level
	for outer := b.level; outer != nil && l == nil; outer = outer.parent {
		for id := range reads.All() {
			if b.owners[id] == outer {
				l = outer
			}
		}
	}
	if l == nil {
		l = b.level
	}
	for _, arg := range args {
		switch {
		case !logical.Reads(arg).Meets(l.pending):
		case b.readsWindow(arg):
			panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot contain window function calls").At(b.pendingAt(l, arg)))
		case b.readsSetCall(arg):
			panic(pgerr.New(pgerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").
				Hint(lateralHint).At(b.pendingAt(l, arg)))
		default:
			panic(pgerr.New(pgerr.GroupingError, "aggregate function calls cannot be nested").At(b.pendingAt(l, arg)))
		}
	}
	if !l.clause.aggregates {
		panic(pgerr.New(pgerr.GroupingError, "%s are not allowed in %s", what, l.clause.name).At(location))
	}
	return l
}

// pendingAt returns where e holds a call that level l computes later.
func (b *binder) pendingAt(l *level, e logical.Expr) int32 {
	logical.Contains(e, func(inner logical.Expr) bool {
		c, ok := inner.(*logical.Column)
		if ok = ok && l.pending.Has(c.ID); ok {
			e = inner
		}
		return ok
	})
	return b.at(e)
}
