// Package exprgen draws random, well-typed SQL expressions for tests. Every operand
// has parentheses, so a text stands for exactly the tree that was drawn.
//
// This package is part of the engine's inside and has no stable API.
package exprgen

import (
	"math/rand/v2"
	"regexp"
)

// Columns declares the columns that the expressions read.
const Columns = "p bool, q bool, m int, n int, s text, z text, at timestamp, list int[]"

// Types are the letters that stand for a boolean, an integer, a text, a timestamp, a time zone and an array.
const Types = "BITSZA"

// leaves has the plain values of each type.
var leaves = map[byte][]string{
	'B': {"p", "q", "p", "q", "true", "false"},
	'I': {"m", "n", "-2", "3"},
	'T': {"s", "z", `'it''s'::text`, `'a\b'::text`},
	'S': {"at"},
	'Z': {"z", "'UTC'::text"},
	'A': {"list", "'{1,-2}'::int[]"},
}

// forms has the operations that yield each type. $X is an operand of type X.
var forms = map[byte][]string{
	'B': {
		"$B AND $B", "$B OR $B", "NOT $B", "$B AND $B", "$B OR $B", "NOT $B",
		"$B IS NULL", "$I IS NOT NULL", "$B IS TRUE", "$B IS NOT FALSE", "$B IS UNKNOWN",
		"$B = $B", "$B < $B", "$I >= $I", "$T <> $T", "$S <= $S", "$A = $A",
		"$B IS DISTINCT FROM $B", "$B IS NOT DISTINCT FROM $B", "$I IS NOT DISTINCT FROM $I",
		"$B IN ($B, $B)", "$I NOT IN ($I, $I)", "$A IN ($A, $A)", "$B = ANY (ARRAY[$B, $B])", "$I < ALL ($A)",
		"$B BETWEEN $B AND $B", "$I NOT BETWEEN SYMMETRIC $I AND $I", "($I, $B) < ($I, $B)", "($I, $B) IS NULL",
		"$T LIKE $T ESCAPE '!'", "$T NOT ILIKE $T || '%'", "$T SIMILAR TO 'a%'", "$T IS JSON",
		"CASE WHEN $B THEN $B ELSE $B END", "NULLIF($B, $B)", "COALESCE($B, $B)", "$I::bool", "($S, $S) OVERLAPS ($S, $S)",
	},
	'I': {
		"$I + $I", "$I - $I", "$I * $I", "$I % 7", "$I / -2", "- $I", "@ $I", "~ $I", "$I & $I", "$I << 1", "($I ^ 2 / 100)::int % 9",
		"$B::int", "$A[$I]", "length($T)", "POSITION($T IN $T)", "EXTRACT(hour FROM $S)::int", "GREATEST($I, $I)", "CASE $I WHEN $I THEN $I END",
	},
	'T': {
		"$T || $T", "$T || $B", `$T COLLATE "C"`, "$I::text", "$B::text", "$T::varchar(3)::text", "$T::char(2)::text",
		"TRIM(LEADING $T FROM $T)", "SUBSTRING($T FROM $I FOR 2)", "OVERLAY($T PLACING $T FROM 2)",
	},
	'S': {"($S AT TIME ZONE $Z) AT TIME ZONE $Z", "$S + $I * interval '1' hour", "$S::date::timestamp"},
	'Z': {"$Z || ''", `$Z COLLATE "C"`, "COALESCE($Z, $Z)"},
	'A': {"ARRAY[$I, $I]", "$A || $I", "$A[$I:]", "COALESCE($A, $A)"},
}

// subqueryForms are further forms, which only a query may hold.
var subqueryForms = map[byte][]string{
	'B': {"$B IN (SELECT $B)", "$B <> ALL (SELECT $B UNION SELECT $B)", "EXISTS (SELECT WHERE $B)"},
	'I': {"(SELECT $I)"},
	'A': {"ARRAY(SELECT $I)"},
}

var operand = regexp.MustCompile(`\$[` + Types + `]`)

// Generator draws expressions.
type Generator struct {
	*rand.Rand
	Subqueries bool
}

// Expr returns an expression of one of Types, with operations nested at most depth deep.
func (g Generator) Expr(t byte, depth int) string {
	if depth == 0 {
		return leaves[t][g.IntN(len(leaves[t]))]
	}
	choices := forms[t]
	if g.Subqueries && subqueryForms[t] != nil && g.IntN(10) == 0 {
		choices = subqueryForms[t]
	}
	return operand.ReplaceAllStringFunc(choices[g.IntN(len(choices))], func(slot string) string {
		// Most operands are as deep as they may be.
		return "(" + g.Expr(slot[1], min(g.IntN(2*depth), depth-1)) + ")"
	})
}
