// Package querygen makes random tables and queries from a seed. Every query has
// one right answer, so any two correct engines agree on it.
//
// This package is part of the engine's inside and has no stable API.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kind is a set of types whose values can be mixed.
type kind int

const (
	integer kind = iota
	numeric
	float
	text
	date
	boolean
	kinds
)

var typeNames = [kinds][]string{
	{"int", "int", "bigint", "smallint"}, {"numeric(8,2)", "numeric", "numeric(30,1)"}, {"float8"},
	{"text", "varchar(8)"}, {"date"}, {"boolean"},
}

type column struct {
	name string
	kind kind
}

type table struct {
	name    string
	columns []column
	// large tables span several batches, so they are only joined on equality.
	large bool
	// spelled tables have the spelledColumns too.
	spelled bool
}

// Generator yields one schema, and then queries on it.
type Generator struct {
	rand    *rand.Rand
	tables  []table
	aliases int
	// relations is how many more tables a query may read, which bounds its cost.
	relations  int
	mayBeLarge bool
}

// New returns the generator for a seed.
func New(seed uint64) *Generator { return &Generator{rand: rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](g *Generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

func (g *Generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

// list joins n generated items with commas.
func list(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// spelledColumns, which every table has, hold values that are equal and yet not alike.
var spelledColumns = []struct {
	definition string
	values     []string
	// telling is an integer that tells the values of a table's alias apart.
	telling string
}{
	{"amount numeric", []string{"1", "1.0", "1.00", "2", "2.0", "NULL"}, "scale(%s.amount)"},
	{"span interval", []string{"'1 mon'", "'30 days'", "'720 hours'", "'1 day'"}, "(extract(day FROM %s.span)::int %% 7)"},
	{"slope float8", []string{"0", "'-0'", "1"}, "length(%s.slope::text)"},
}

// Schema returns a script that creates and fills the tables.
func (g *Generator) Schema() string {
	var script strings.Builder
	for i, rows := range []int{pick(g, 0, 1, 3), 6, 12, 25, 25} {
		t := table{name: fmt.Sprint("t", i), large: i == 4, spelled: true}
		for k, kind := range []kind{integer, integer, numeric, text, pick(g, float, date, boolean), kind(g.rand.IntN(int(kinds)))} {
			t.columns = append(t.columns, column{string(rune('a' + k)), kind})
		}
		fmt.Fprintf(&script, "CREATE TABLE %s (%s, %s) DISTRIBUTED %s;\n", t.name,
			list(len(t.columns), func(k int) string { return t.columns[k].name + " " + pick(g, typeNames[t.columns[k].kind]...) }),
			list(len(spelledColumns), func(k int) string { return spelledColumns[k].definition }),
			pick(g, "BY (a)", "BY (a)", "BY (b)", "BY (c)", "BY (d)", "BY (a, b)", "REPLICATED", "RANDOMLY"))
		nullRate := pick(g, 3, 6, 1000)
		if rows > 0 {
			fmt.Fprintf(&script, "INSERT INTO %s VALUES %s;\n", t.name, list(rows, func(int) string {
				return "(" + list(len(t.columns), func(k int) string {
					if g.oneIn(nullRate) {
						return "NULL"
					}
					return g.literal(t.columns[k].kind)
				}) + ", " + list(len(spelledColumns), func(k int) string { return pick(g, spelledColumns[k].values...) }) + ")"
			}))
		}
		if t.large {
			fmt.Fprintf(&script, "INSERT INTO %[1]s SELECT a + n, b + n %% 7, c + n %% 11, d, e, f, amount, span, slope FROM %[1]s, generate_series(1, 200) n;\n", t.name)
		}
		if g.oneIn(2) {
			script.WriteString("CHECKPOINT;\n")
		}
		g.tables = append(g.tables, t)
	}
	return script.String() + g.readingsSchema() + effectsSchema + "ANALYZE;\n"
}

// Indexes gives a Schema's tables indexes of each kind.
const Indexes = `
	CREATE INDEX ON t0 (a); CREATE INDEX ON t1 (a, b); CREATE INDEX ON t1 (c); CREATE INDEX ON t2 (b DESC); CREATE INDEX ON t2 (d, a);
	CREATE INDEX ON t2 (amount); CREATE INDEX ON t3 (a) WHERE a > 0; CREATE INDEX ON t3 (lower(d)); CREATE INDEX ON t3 (b, c); CREATE INDEX ON t3 (e);
	CREATE INDEX ON t4 (a); CREATE INDEX ON t4 (b); CREATE INDEX ON t4 (c); CREATE INDEX ON t4 (d); CREATE INDEX ON t4 (f); CREATE INDEX ON t4 (span);`

// literal favours a few values, so that keys repeat and joins match. Floats are
// quarters, whose sums are exact in any order.
func (g *Generator) literal(k kind) string {
	n := g.rand.IntN(1+g.rand.IntN(12)) - g.rand.IntN(2)*g.rand.IntN(3)
	switch k {
	case integer:
		return fmt.Sprintf("(%d)", n)
	case numeric:
		return fmt.Sprintf("(%d%s)", n, pick(g, ".0", ".00", ".5", ".25"))
	case float:
		return fmt.Sprintf("(%d%s)::float8", n, pick(g, "", ".5", ".25"))
	case text:
		return []string{"''", "'a'", "'b'", "'ab'", "'B'", "'a b'", "'é'", "'abc'", "'ba'", "'1'", "'a%'", "'zz'"}[max(n, -n)] + "::text"
	case date:
		return fmt.Sprintf("DATE '2020-%02d-%02d'", 1+max(n, 0), 27+g.rand.IntN(2))
	}
	return pick(g, "true", "false")
}
