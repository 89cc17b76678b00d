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

// join returns the tree of a JOIN, and what it adds to the namespace. The last entry has the columns of the whole.
func (b *binder) join(j *pg.JoinExpr) (logical.Node, []scope.Entry) {
	b.Descend()
	defer b.Ascend()
	node, left, right := b.joinSides(j)

	// The tree has no right join, so one becomes a left join with its sides swapped.
	first, second := left, right
	switch j.Jointype {
	case pg.JoinType_JOIN_LEFT:
		node.Kind = logical.LeftJoin
	case pg.JoinType_JOIN_RIGHT:
		node.Kind = logical.LeftJoin
		node.Left, node.Right = node.Right, node.Left
		first, second = right, left
	case pg.JoinType_JOIN_FULL:
		node.Kind = logical.FullJoin
	}
	if parse.IsAsOf(j) {
		if j.Jointype == pg.JoinType_JOIN_RIGHT || j.Jointype == pg.JoinType_JOIN_FULL {
			panic(pgerr.Unsupported("a right or full ASOF JOIN").At(parse.Location(j.Rarg)))
		}
		node.Kind = logical.AsOfJoin
	}
	placeItems(first, &node.Left, node.Kind == logical.FullJoin)
	placeItems(second, &node.Right, node.Kind != logical.InnerJoin)

	tree, columns, merged := b.mergeColumns(j, node, left[len(left)-1].Columns, right[len(right)-1].Columns)
	if node.Kind == logical.AsOfJoin {
		tree = build.Filter(tree, b.finishAsOf(j, node))
	}
	whole := scope.Entry{Item: b.NewItem("", columns, j.Alias)}
	if j.Alias != nil {
		return tree, []scope.Entry{whole} // an alias hides the names within
	}
	entries := slices.DeleteFunc(slices.Concat(left, right), func(e scope.Entry) bool { return e.Name == "" })
	if j.JoinUsingAlias != nil {
		using := []scope.Entry{{Item: b.NewItem("", columns[:merged], j.JoinUsingAlias)}}
		scope.CheckConflicts(entries, using)
		entries = append(entries, using...)
	}
	for i := range entries {
		entries[i].QualifiedOnly = true
	}
	return tree, append(entries, whole)
}

// joinSides binds both sides and the ON condition, as an inner join.
func (b *binder) joinSides(j *pg.JoinExpr) (node *logical.Join, left, right []scope.Entry) {
	l := b.Level
	outer := l.Namespace
	node = &logical.Join{}
	node.Left, left = b.FromItem(j.Larg)

	// The right side sees the left if it is LATERAL.
	l.Namespace = slices.Clone(outer)
	for _, e := range left {
		e.LateralOnly = true
		e.Forbidden = j.Jointype == pg.JoinType_JOIN_RIGHT || j.Jointype == pg.JoinType_JOIN_FULL
		l.Namespace = append(l.Namespace, e)
	}
	node.Right, right = b.FromItem(j.Rarg)
	scope.CheckConflicts(left, right)

	if j.Quals != nil {
		l.Namespace = slices.Concat(left, right)
		on := b.coerce.Boolean(b.ExprIn(scope.JoinClause, j.Quals), "JOIN/ON")
		node.On = build.Conjuncts(on)
	}
	l.Namespace = outer
	return node, left, right
}

// placeItems notes where the items of one side of a join stand, and whether the join pads them.
func placeItems(side []scope.Entry, place *logical.Node, padded bool) {
	for _, e := range side {
		if e.Place == nil {
			e.Place = place
		}
		e.Padded = e.Padded || padded
	}
}

// mergeColumns applies USING or NATURAL. It returns the join's columns, the merged ones first.
func (b *binder) mergeColumns(j *pg.JoinExpr, join *logical.Join, left, right []scope.Column) (_ logical.Node, columns []scope.Column, merged int) {
	names := parse.Strings(j.UsingClause)
	for _, c := range left {
		if j.IsNatural && slices.ContainsFunc(right, func(other scope.Column) bool { return other.Name == c.Name }) {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return join, slices.Concat(left, right), 0
	}
	p := b.Projection(join)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name))
		}
		var lc, rc scope.Column
		lc, left = takeColumn(left, name, "left")
		rc, right = takeColumn(right, name, "right")
		sides, t := b.coerce.Unify("JOIN/USING", []logical.Expr{b.Read(lc), b.Read(rc)})
		symbol := "="
		if join.Kind == logical.AsOfJoin && i == len(names)-1 {
			symbol = ">="
		}
		join.On = append(join.On, b.operator(symbol, b.Read(lc), b.Read(rc), syntax.Nowhere))
		_, leftIsPlain := sides[0].(*logical.Column)
		c, value := lc, sides[0]
		switch {
		case join.Kind == logical.AsOfJoin:
		case j.Jointype == pg.JoinType_JOIN_FULL:
			value = &logical.Coalesce{Args: sides, T: t}
		case j.Jointype == pg.JoinType_JOIN_RIGHT, j.Jointype == pg.JoinType_JOIN_INNER && !leftIsPlain:
			c, value = rc, sides[1]
		}
		if id := p.Add(name, value); id != c.ID {
			c = scope.Column{Name: name, ID: id}
		}
		columns = append(columns, c)
	}
	return p.Node(), slices.Concat(columns, left, right), len(columns)
}

func takeColumn(columns []scope.Column, name, side string) (taken scope.Column, rest []scope.Column) {
	named := func(c scope.Column) bool { return c.Name == name }
	at := slices.IndexFunc(columns, named)
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side))
	}
	rest = slices.Concat(columns[:at], columns[at+1:])
	if slices.ContainsFunc(rest, named) {
		panic(pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side))
	}
	return columns[at], rest
}
