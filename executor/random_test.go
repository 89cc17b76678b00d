package executor_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// generator draws queries with columns a and b, built of the operators that bring motions.
type generator struct{ *rand.Rand }

var tableNames = []string{"hashed", "skewed", "scattered", "copied", "tiny", "empty"}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) tables() (statements []string) {
	for _, name := range tableNames[:5] {
		rows, a := 2000+g.IntN(6000), "i"
		switch name {
		case "skewed":
			a = fmt.Sprintf("case when i %% %d > 0 then %d else i end", 2+g.IntN(20), g.IntN(50))
		case "tiny":
			rows = 1 + g.IntN(30)
		}
		statements = append(statements, fmt.Sprintf("insert into %s select %s, nullif(i * %d %% 9001, i %% 40) from generate_series(1, %d) i", name, a, 1+g.IntN(50), rows))
	}
	return statements
}

// The left side of a join is cut down to one row for each key, so results stay small.
func (g generator) relation(depth int) string {
	if depth == 0 {
		return "select a, b from " + pick(g, tableNames...)
	}
	template := pick(g,
		"select x.a, y.b from (select KEY as a from (R) s group by 1) x JOIN (R) y on x.a = y.KEY",
		"select y.a, x.b from (R) y JOIN (select KEY as a, min(b) as b from (R) s group by 1) x on x.a = y.KEY and x.b <> y.b",
		"select a, b from (R) x where NOT exists (select from (R) y where y.KEY = x.KEY)",
		"select a, b from (R) x where b < 100 or a NOT in (select KEY from (R) y where b is not null)",
		"select a, (select max(b) from (R) y where y.KEY = x.b) as b from (R) x where a % 16 = 1",
		"select a, (select count(*) from (R) y where y.b < x.a)::int as b from (R) x where a between 60 and 70",
		"select a, b from (R) x where a > (select avg(KEY) from (R) y)",
		"select x.a, l.b from (R) x left join lateral (select b from (R) y where y.a = x.b order by 1 limit 2) l on true where x.a % 16 = 1",
		"select KEY % 700 as a, count(distinct b)::int as b from (R) x group by 1",
		"select KEY % 70 as a, (count(distinct b) + count(distinct a % 3) + min(b))::int as b from (R) x group by 1",
		"select y.b % 50 as a, (sum(x.b) + count(x.a))::int as b from (select a % 20 as a, b from (R) s) x JOIN tiny y on x.a = y.a group by y.b % 50, y.b::text",
		"select a % 9 as a, min(b) as b from (R) x group by rollup (1)",
		"select KEY as a, rank() over (partition by KEY % 5 order by b)::int as b from (R) x",
		"(R) SETOP (R)",
		"select * from (R) x order by KEY, a, b limit ROWS",
		"select count(*)::int as a, 1 as b from (select from (R) x limit ROWS) l",
		"with c as materialized (R) select x.a, y.b from c x left join (select distinct b from c) y on x.a = y.b",
	)
	for _, choices := range [][]string{
		{"KEY", "a", "b"}, {"JOIN", "join", "left join", "right join", "full join"}, {"NOT", "", "not"}, {"ROWS", "0", "3", "2500"},
		{"SETOP", "union all", "union", "intersect", "except", "except all"},
	} {
		for strings.Contains(template, choices[0]) {
			template = strings.Replace(template, choices[0], pick(g, choices[1:]...), 1)
		}
	}
	for strings.Contains(template, "(R)") {
		template = strings.Replace(template, "(R)", "("+g.relation(g.IntN(depth))+")", 1)
	}
	return template
}

func (g generator) config() config {
	return config{
		motion: pick(g, motions...), depth: pick(g, 1, 1, 2, 8), memory: pick[int64](g, 4<<20, 1<<30),
		without: slices.DeleteFunc(optimizer.OptionalRules(), func(string) bool { return g.IntN(4) > 0 }),
	}
}

func TestRandomPlansEndAndAgreeWithOneSegment(t *testing.T) {
	rounds := 3
	if os.Getenv("GPGO_TEST_LONG") != "" {
		rounds = 60
	}
	for seed := range rounds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
			one, many := newDatabase(t, 1), newDatabase(t, 2+g.IntN(7))
			statements := g.tables()
			for _, db := range []*database{one, many} {
				for _, name := range tableNames {
					db.create(name, map[string]catalog.DistributionKind{"scattered": catalog.Random, "copied": catalog.Replicated}[name], "a int4", "b int4")
				}
				db.exec(statements...)
			}
			for range 40 {
				g.compare(t, one, many, g.relation(1+g.IntN(3)))
			}
		})
	}
	requireNoWorkers(t)
}

func (g generator) compare(t *testing.T, one, many *database, sql string) {
	c := g.config()
	want, got := one.run(sql, config{}), many.run(sql, c)
	slices.Sort(want.rows)
	if slices.Sort(got.rows); !slices.Equal(got.rows, want.rows) {
		t.Fatalf("%s\nwith %+v: got %d rows, want %d, or others\n%s\n\n%s", sql, c, len(got.rows), len(want.rows), got.explain(), want.explain())
	}

	// Now end it badly: by an error on the segment of one row, a cancel, or a client that stops reading.
	batches := g.IntN(3)
	switch ending := g.IntN(3); {
	case ending == 0 && len(want.rows) > 0:
		a, _, _ := strings.Cut(pick(g, want.rows...), "|")
		if _, err := many.try(fmt.Sprintf("select 1 / (coalesce(a, 0) - 0%s) from (%s) q", a, sql), g.config()); !pgerr.Is(err, pgerr.DivisionByZero) {
			t.Fatalf("%s: dividing by zero gave %v", sql, err)
		}
	case ending == 1:
		c.stop = func(cancel func()) bool {
			if batches--; batches < 0 {
				go cancel()
			}
			return false
		}
		if got, err := many.try(sql, c); err == nil && len(got.rows) != len(want.rows) || err != nil && pgerr.From(err).Code != pgerr.QueryCanceled {
			t.Fatalf("%s: a cancel gave %d of %d rows, and %v", sql, len(got.rows), len(want.rows), err)
		}
	default:
		c.stop = func(func()) bool { batches--; return batches < 0 }
		many.run(sql, c)
	}
}
