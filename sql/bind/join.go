package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func (b *binder) join(j *pg.JoinExpr) (logical.Node, []entry) {
	b.descend()
	defer b.ascend()
	l := b.level
	outer := l.namespace
	node := &logical.Join{}
	var left, right []entry
	node.Left, left = b.fromItem(j.Larg)
	l.namespace = slices.Clone(outer)
	for _, e := range left {
		e.lateralOnly, e.forbidden = true, j.Jointype == pg.JoinType_JOIN_RIGHT || j.Jointype == pg.JoinType_JOIN_FULL
		l.namespace = append(l.namespace, e)
	}
	node.Right, right = b.fromItem(j.Rarg)
	checkConflicts(left, right)
	entries := slices.Concat(left, right)
	if j.Quals != nil {
		l.namespace = entries
		node.On = conjuncts(b.boolean(b.exprIn(joinClause, j.Quals), "JOIN/ON"))
	}
	l.namespace = outer

	first, second := left, right
	switch j.Jointype {
	case pg.JoinType_JOIN_LEFT:
		node.Kind = logical.LeftJoin
	case pg.JoinType_JOIN_RIGHT:
		node.Kind, node.Left, node.Right, first, second = logical.LeftJoin, node.Right, node.Left, right, left
	case pg.JoinType_JOIN_FULL:
		node.Kind = logical.FullJoin
	}
	hang(first, &node.Left, node.Kind == logical.FullJoin)
	hang(second, &node.Right, node.Kind != logical.InnerJoin)
	tree, columns, merged := b.mergeColumns(j, node, left[len(left)-1].columns, right[len(right)-1].columns)
	whole := entry{item: b.newItem("", columns, j.Alias)}
	if j.Alias != nil {
		return tree, []entry{whole}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.name == "" })
	if j.JoinUsingAlias != nil {
		using := []entry{{item: b.newItem("", columns[:merged], j.JoinUsingAlias)}}
		checkConflicts(entries, using)
		entries = append(entries, using...)
	}
	for i := range entries {
		entries[i].qualifiedOnly = true
	}
	return tree, append(entries, whole)
}

// hang notes where the items of one side of a join stand, and whether the join pads them.
func hang(side []entry, place *logical.Node, padded bool) {
	for _, e := range side {
		if e.place == nil {
			e.place = place
		}
		e.padded = e.padded || padded
	}
}

// mergeColumns applies USING or NATURAL. It returns the join's columns, the merged ones first.
func (b *binder) mergeColumns(j *pg.JoinExpr, join *logical.Join, left, right []column) (_ logical.Node, columns []column, merged int) {
	names := parse.Strings(j.UsingClause)
	for _, c := range left {
		if j.IsNatural && slices.ContainsFunc(right, func(other column) bool { return other.name == c.name }) {
			names = append(names, c.name)
		}
	}
	if len(names) == 0 {
		return join, slices.Concat(left, right), 0
	}
	p := b.projection(join)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name))
		}
		var lc, rc column
		lc, left = takeColumn(left, name, "left")
		rc, right = takeColumn(right, name, "right")
		sides, t := b.unify("JOIN/USING", []logical.Expr{b.read(lc), b.read(rc)})
		join.On = append(join.On, b.operator("=", b.read(lc), b.read(rc), nowhere))
		_, leftIsPlain := sides[0].(*logical.Column)
		c, value := lc, sides[0]
		switch {
		case j.Jointype == pg.JoinType_JOIN_FULL:
			value = &logical.Coalesce{Args: sides, T: t}
		case j.Jointype == pg.JoinType_JOIN_RIGHT, j.Jointype == pg.JoinType_JOIN_INNER && !leftIsPlain:
			c, value = rc, sides[1]
		}
		if id := p.add(name, value); id != c.id {
			c = column{name: name, id: id}
		}
		columns = append(columns, c)
	}
	return p.node(), slices.Concat(columns, left, right), len(columns)
}

func takeColumn(columns []column, name, side string) (taken column, rest []column) {
	named := func(c column) bool { return c.name == name }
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
