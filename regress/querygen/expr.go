package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// scope is what an expression may read.
type scope []column

// The forms of expression for each kind. A capital letter after $ stands for an
// operand of a kind, and $T for one of the kind itself.
var (
	kindLetters  = "INFSDB"
	anyKindForms = []string{
		"CASE WHEN $B THEN $T ELSE $T END", "CASE WHEN $B THEN $T END", "coalesce($T, $T)", "nullif($T, $T)",
		"CASE $I WHEN $I THEN $T WHEN 1 THEN $T END", "greatest($T, $T)",
	}
	forms = [kinds][]string{
		{"($I + $I)", "($I - $I)", "($I * 2)", "($I / nullif($I, 0))", "($I % 3)", "(- $I)", "abs($I)", "length($S)", "($D - $D)", "($N)::int", "($I)::bigint", "($B)::int"},
		{"($N + $N)", "($N - $I)", "($N * $N)", "round($N / nullif($N, 0), 3)", "round($N, 1)", "($I)::numeric", "extract(month FROM $D)", "floor($N)", "($N)::numeric(12,1)"},
		{"($F + $F)", "($F * 2)", "($I)::float8", "abs($F)", "($F - $I)"},
		{"($S || $S)", "upper($S)", "substr($S, 2)", "left($S, 1)", "($I)::text", "replace($S, 'a', 'b')", "concat($S, $I)", "($S)::varchar(2)"},
		{"($D + 31)", "($D + INTERVAL '1 month')::date", "date_trunc('year', ($D)::timestamp)::date"},
		{"($B AND $B)", "($B OR $B)", "($B AND $B)", "($B OR $B)", "(NOT $B)", "($B IS NOT TRUE)", "($S LIKE 'a%')", "($S NOT LIKE '%b_')", "($I = $N)", "($F < $I)"},
	}
	comparisons = []string{"=", "=", "=", "<>", "<", "<=", ">", ">="}
	testForms   = []string{
		"($T IS NULL)", "($T IS NOT NULL)", "($T IS DISTINCT FROM $T)", "($T IS NOT DISTINCT FROM $T)", "($T BETWEEN $T AND $T)",
		"($T IN ($T, $T, $T))", "($T NOT IN ($T, $T))", "(($T, $I) < ($T, $I))", "($T = ANY (ARRAY[$T, $T]))",
	}
)

func (g *Generator) anyKind() kind {
	return pick(g, integer, integer, integer, integer, numeric, numeric, text, text, float, date, boolean)
}

func (g *Generator) fill(form string, own kind, s scope, depth int) string {
	parts := strings.Split(form, "$")
	for i, part := range parts[1:] {
		k := own
		if part[0] != 'T' {
			k = kind(strings.IndexByte(kindLetters, part[0]))
		}
		parts[i+1] = g.expr(k, s, depth-1) + part[1:]
	}
	return strings.Join(parts, "")
}

func (g *Generator) leaf(k kind, s scope) string {
	s = slices.DeleteFunc(slices.Clone(s), func(c column) bool { return c.kind != k })
	switch {
	case len(s) > 0 && !g.oneIn(5):
		return pick(g, s...).name
	case g.oneIn(15):
		return "NULL::" + typeNames[k][0]
	}
	return g.literal(k)
}

func (g *Generator) expr(k kind, s scope, depth int) string {
	switch {
	case depth <= 0 || k != boolean && g.oneIn(2):
		return g.leaf(k, s)
	case g.relations > 0 && g.oneIn(5):
		return g.subquery(k, s, depth)
	case g.oneIn(6):
		return g.fill(pick(g, anyKindForms...), k, s, depth)
	case k == boolean && g.oneIn(4):
		return g.fill(pick(g, testForms...), g.anyKind(), s, depth)
	case k == boolean && g.oneIn(2):
		return g.fill("($T "+pick(g, comparisons...)+" $T)", g.anyKind(), s, depth)
	}
	return g.fill(pick(g, forms[k]...), k, s, depth)
}

func (g *Generator) subquery(k kind, s scope, depth int) string {
	g.mayBeLarge = false
	other := g.anyKind()
	switch {
	case k != boolean && g.oneIn(3):
		return fmt.Sprintf("(%s ORDER BY 1 %s LIMIT 1)", g.query([]kind{k}, s, depth-1), pick(g, "", "DESC"))
	case k != boolean:
		from, own := g.from(s, depth-1)
		return fmt.Sprintf("(SELECT %s FROM %s%s)", g.aggregate(k, own, true), from, g.where(own, s, depth))
	case g.oneIn(3):
		return fmt.Sprintf("(%sEXISTS (%s))", pick(g, "", "NOT "), g.query([]kind{other}, s, depth-1))
	case g.oneIn(6):
		return fmt.Sprintf("((%s, %s) %sIN (%s))", g.leaf(other, s), g.leaf(integer, s), pick(g, "", "NOT "), g.query([]kind{other, integer}, s, depth-1))
	}
	test := pick(g, "IN", "NOT IN", pick(g, comparisons...)+pick(g, " ANY", " ALL"))
	return fmt.Sprintf("(%s %s (%s))", g.leaf(other, s), test, g.query([]kind{other}, s, depth-1))
}

var aggregates = [kinds][]string{
	{"count(*)", "count($S)", "count(%s$I)", "sum(%s($I)::int)", "min($I)", "max($I)"},
	{"sum(%s$N)", "avg(%s$I)", "avg(($N)::numeric(12,2))", "min($N)", "max($N)", "sum(($I)::bigint)"},
	{"sum(%s$F)", "min($F)", "max($F)"}, {"min($S)", "max(%s$S)"}, {"min($D)", "max($D)"}, {"bool_and($B)", "bool_or($B)"},
}

// aggregate always reads a column of s, or it could belong to an outer query.
func (g *Generator) aggregate(k kind, s scope, mayBeDistinct bool) string {
	defer func(relations int) { g.relations = relations }(g.relations)
	g.relations = 0
	distinct := ""
	if mayBeDistinct && g.oneIn(4) {
		distinct = "DISTINCT "
	}
	call := g.fill(strings.Replace(pick(g, aggregates[k]...), "%s", distinct, 1), k, s, 2)
	if g.oneIn(6) {
		call += " FILTER (WHERE " + g.expr(boolean, s, 1) + ")"
	}
	return call
}

// window orders by every column wherever the order of peers would show.
func (g *Generator) window(k kind, s scope) string {
	partition := pick(g, "", "PARTITION BY "+pick(g, s...).name+" ")
	byOne := partition + "ORDER BY " + pick(g, s...).name + pick(g, "", " DESC", " NULLS FIRST")
	byAll := byOne + ", " + list(len(s), func(i int) string { return s[i].name })
	frame := " BETWEEN " + pick(g, "UNBOUNDED PRECEDING", "2 PRECEDING", "CURRENT ROW") + " AND " + pick(g, "CURRENT ROW", "1 FOLLOWING", "UNBOUNDED FOLLOWING") +
		pick(g, "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES")
	switch {
	case k == integer && g.oneIn(2):
		return pick(g, "rank()", "dense_rank()") + " OVER (" + byOne + ")"
	case g.oneIn(5):
		return pick(g, "first_value", "last_value") + "(" + g.leaf(k, s) + ") OVER (" + byAll + ")"
	case g.oneIn(4):
		return g.aggregate(k, s, false) + " OVER (" + partition + "ORDER BY " + g.leaf(integer, s) + " + 0 RANGE" + frame + ")"
	}
	return g.aggregate(k, s, false) + " OVER (" + pick(g, partition, byOne, byOne+" GROUPS"+frame) + ")"
}
