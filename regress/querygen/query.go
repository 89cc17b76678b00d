package querygen

import (
	"fmt"
	"slices"
)

// Case is a query with the statements around it. All run in one transaction.
type Case struct {
	// Setup runs first. Effects, if set, is a query that then shows what Query has done.
	Setup, Query, Effects string
	// Ordered is set if Query fixes the order of its rows.
	Ordered bool
}

// Next returns the next case.
func (g *Generator) Next() (c Case) {
	g.aliases = 0
	g.relations = 1 + g.rand.IntN(4)
	g.mayBeLarge = g.oneIn(4)
	if g.mayBeLarge {
		g.relations = min(g.relations, 2)
	}
	defer func(tables []table) { g.tables = tables }(g.tables)
	columns, depth := g.someKinds(), 1+g.rand.IntN(3)
	if g.oneIn(5) {
		options := pick(g, "", "", " WITH (security_barrier)")
		c.Setup = fmt.Sprintf("CREATE VIEW v%s AS %s;", options, g.named("v", depth))
	}
	if g.oneIn(8) {
		c.Query = fmt.Sprintf("WITH w AS %s(%s) ", pick(g, "", "MATERIALIZED "), g.named("w", depth-1))
	}
	c.Query += g.query(columns, nil, depth)
	switch {
	case g.oneIn(10):
		g.addEffects(&c, len(columns))
	case g.oneIn(4):
		c.Query += g.orderAndLimit(len(columns))
		c.Ordered = true
	}
	return c
}

// named returns a query that later ones are likely to read under a name.
func (g *Generator) named(name string, depth int) string {
	columns := g.someKinds()
	sql := g.query(columns, nil, depth)
	t := table{name: name, columns: outputs("", columns)}
	g.tables = append(slices.Clip(g.tables), t, t, t, t)
	g.relations = max(g.relations, 0) + 1
	g.mayBeLarge = false
	return sql
}

func (g *Generator) someKinds() []kind {
	all := []kind{integer, g.anyKind(), g.anyKind()}
	return all[:1+g.rand.IntN(len(all))]
}

// outputs names a query's columns.
func outputs(prefix string, ks []kind) (s scope) {
	for i, k := range ks {
		s = append(s, column{fmt.Sprint(prefix, "x", i), k})
	}
	return s
}

func (g *Generator) orderAndLimit(columns int) string {
	return " ORDER BY " + list(columns, func(i int) string { return fmt.Sprint(i+1, pick(g, "", "", " DESC", " NULLS FIRST")) }) +
		pick(g, "", " LIMIT 3", " LIMIT 5 OFFSET 2", " OFFSET 1")
}

// query yields columns of the given kinds, and may read those of enclosing queries.
func (g *Generator) query(columns []kind, outer scope, depth int) string {
	if g.relations > 1 && g.oneIn(7) {
		operator := pick(g, "UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
		return fmt.Sprintf("(%s) %s (%s)", g.query(columns, outer, depth-1), operator, g.query(columns, outer, depth-1))
	}
	from, own := g.from(outer, depth)
	where, visible := g.where(own, outer, depth), slices.Concat(own, own, outer)
	item, tail := func(k kind) string { return g.expr(k, visible, depth) }, ""
	switch {
	case g.oneIn(3):
		item, tail = g.grouping(own, outer, depth)
	case g.oneIn(6):
		item = func(k kind) string { return pick(g, g.window(k, own), g.leaf(k, own)) }
	}
	items := list(len(columns), func(i int) string { return fmt.Sprint(item(columns[i]), " AS x", i) })
	return "SELECT " + pick(g, "", "", "", "", "DISTINCT ") + items + " FROM " + from + where + tail
}

func (g *Generator) grouping(own, outer scope, depth int) (item func(kind) string, clauses string) {
	keys := scope{pick(g, own...), pick(g, own...)}[:g.rand.IntN(3)]
	names := list(len(keys), func(i int) string { return keys[i].name })
	if clauses = " GROUP BY ()"; len(keys) > 0 {
		clauses = " GROUP BY " + fmt.Sprintf(pick(g, "%s", "%s", "%s", "ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS ((%s), ())"), names)
	}
	if g.oneIn(4) {
		k := g.anyKind()
		clauses += fmt.Sprintf(" HAVING %s %s %s", g.aggregate(k, own, true), pick(g, comparisons...), g.expr(k, slices.Concat(keys, outer), depth-1))
	}
	return func(k kind) string {
		if g.oneIn(3) {
			return g.expr(k, keys, depth-1)
		}
		return g.aggregate(k, own, true)
	}, clauses
}

func (g *Generator) where(own, outer scope, depth int) string {
	all := slices.Concat(own, outer)
	switch {
	case len(outer) > 0 && g.oneIn(2):
		return " WHERE " + g.link(own, outer) + pick(g, "", " AND "+g.expr(boolean, all, depth))
	case g.oneIn(3):
		return ""
	}
	return " WHERE " + g.expr(boolean, all, max(depth, 1))
}

// link equates a column of each side.
func (g *Generator) link(left, right scope) string {
	c := pick(g, left...)
	if !slices.ContainsFunc(right, func(other column) bool { return other.kind == c.kind }) {
		return left[0].name + " = " + right[0].name
	}
	return c.name + " = " + g.leaf(c.kind, right)
}

func (g *Generator) from(outer scope, depth int) (sql string, s scope) {
	sql, s = g.relation(outer, depth)
	for g.relations > 0 && g.oneIn(2) {
		join := pick(g, "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		var right string
		var added scope
		switch {
		case (join == "JOIN" || join == "LEFT JOIN") && g.oneIn(5):
			g.mayBeLarge = false
			right, added = g.derived(slices.Concat(s, outer), depth)
			right = "LATERAL " + right
		case g.relations > 1 && g.oneIn(4):
			if right, added = g.from(outer, depth-1); len(added) > 0 && added[0].name[:2] != added[len(added)-1].name[:2] {
				right = "(" + right + ")"
			}
		default:
			right, added = g.relation(outer, depth)
		}
		on := g.link(s, added)
		if s = slices.Concat(s, added); g.oneIn(3) {
			on += " AND " + g.expr(boolean, s, depth)
		} else if join != "FULL JOIN" && g.oneIn(5) {
			on = g.expr(boolean, slices.Concat(s, outer), max(depth, 1))
		}
		sql += fmt.Sprintf(" %s %s ON %s", join, right, on)
	}
	return sql, s
}

func (g *Generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *Generator) relation(outer scope, depth int) (sql string, s scope) {
	if depth > 0 && g.oneIn(4) {
		return g.derived(outer, depth)
	}
	if g.oneIn(8) {
		return g.soundReadings()
	}
	t, alias := pick(g, g.tables...), g.alias()
	for t.large && !g.mayBeLarge {
		t = pick(g, g.tables...)
	}
	g.relations, g.mayBeLarge = g.relations-1, g.mayBeLarge && !t.large
	for _, c := range t.columns {
		s = append(s, column{alias + "." + c.name, c.kind})
	}
	if t.spelled {
		// Only a table's own value has a known spelling: any of a group's equal ones may stand for it.
		telling := fmt.Sprintf(pick(g, spelledColumns...).telling, alias)
		s = slices.Insert(s, 1, column{telling, integer}, column{alias + ".amount", numeric})
	}
	return t.name + " " + alias, s
}

func (g *Generator) derived(outer scope, depth int) (sql string, s scope) {
	columns, alias := g.someKinds(), g.alias()
	if sql = g.query(columns, outer, depth-1); g.oneIn(5) {
		sql += g.orderAndLimit(len(columns))
	}
	return "(" + sql + ") " + alias, outputs(alias+".", columns)
}
