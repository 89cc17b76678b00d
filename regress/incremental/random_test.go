package incremental

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Every relation here has the columns (k int, n int, x numeric), so any can stand for @ in a shape.
var shapes = []string{
	"select k, n + 1, x * 2 from @ a where n % 3 <> 0 or k is null",
	"select distinct k, n / 2, round(x) from @ a",
	"select * from @ a union all select n, k, x from @ b",
	"select k, n, 0.0 from @ a except select k, n, 0.0 from @ b",
	"select a.k, b.n, a.x + b.x from @ a join @ b on a.k = b.k and a.n <= b.n",
	"select a.k, c.n, b.x from @ a, @ b, @ c where a.k = c.k and b.k = c.n and a.n = b.n",
	"select a.k, b.n, a.x from @ a left join @ b on a.n = b.k",
	"select b.k, a.n, b.x from @ a right join @ b on a.k = b.k and a.x < b.x",
	"select coalesce(a.k, b.k), a.n, b.x from @ a full join @ b on a.k = b.k and a.n = b.n",
	"select * from @ a where exists (select from @ b where b.k = a.n)",
	"select * from @ a where k in (select n from @ b where b.x > a.x)",
	"select * from @ a where not exists (select from @ b where b.k is not distinct from a.k and b.n > 2)",
	"select * from @ a where k not in (select k from @ b where n > 3) and exists (select from @ c where n = 1)",
	"select * from @ a where n > all (select k from @ b where n = 2)",
	"select k, (select max(n) from @ b where b.k = a.k), x - (select avg(x) from @ c) from @ a",
	"select k, (select top from (select k, max(n) top from @ b group by k) s where s.k = a.n), x from @ a",
	"select (k in (select n from @ b where b.n <> a.n))::int, exists (select from @ c where c.k = a.k)::int, x from @ a",
	// A subquery under OR is refused if it may fail, as some shapes may, so these name its relation.
	"select * from @ a where n = 0 or k not in (select k from b where b.n = a.n)",
	"select * from @ a where n = 0 or exists (select from (select k, max(n) n from c group by k) b where b.n = a.k)",
	"select k, (select count(*)::int from @ b where b.k < a.k), x from @ a",
	"select k, (select n from @ b where b.k = a.k order by n desc limit 1), x from @ a",
	"select k, count(*)::int, sum(x) from @ a group by k",
	"select k, max(n), min(round(x, 3)) from @ a group by k having count(n) > 1",
	"select count(distinct k)::int, (sum(distinct n) filter (where x > 0))::int, avg(x) from @ a",
	"select k, bool_and(n > 1)::int + bool_or(x > 2)::int, var_samp(x) + stddev_pop(n) from @ a group by k",
	"select n, (4 * avg(n::float8) + sum(k::float8))::int, extract(epoch from avg(k * interval '1 hour')) from @ a group by n",
	"select k, r::int, 0.0 + n from (select k, n, row_number() over (partition by k order by n desc) r from @ a) s where r <= 2",
	"select k, r::int, x from (select *, rank() over (partition by k order by x nulls first) r from @ a) s where r < 3",
	"select k, n, 1.0 * r from (select *, dense_rank() over (order by n, k desc) r from @ a) s where r between 2 and 4",
	"select k, r, 0.0 + n from (select k, n, row_number() over (partition by k order by n)::int r from @ a) s where r = 1 or r between 3 and 4",
	"select extract(hour from w)::int, count(*)::int, sum(x) from @ a, hop(timestamp '2024-01-02' + n % 9 * interval '1 hour', '2 hours', '5 hours') w group by w",
	"select k, extract(hour from w)::int, max(round(x, 3)) from (select *, date_bin('2 hours', timestamp '2024-01-02' + n % 9 * interval '1 hour', '2024-01-01') w from @ a) s group by k, w",
	"select a.k, b.n, a.x from @ a join @ b on a.k = b.k and date_trunc('day', timestamp '2024-01-02' + a.n % 9 * interval '9 hours') = date_trunc('day', timestamp '2024-01-02' + b.n % 9 * interval '7 hours')",
	"select k, r::int, 0.0 + n from (select k, n, rank() over (partition by w, k order by n) r from @ a, hop(timestamp '2024-01-02' + n % 9 * interval '1 hour', '3 hours', '4 hours') w) s where r = 1",
	"select k, (sum(nullif(x, 7) + case n when 5 then numeric 'NaN' when 4 then 'Infinity' else 0 end) > 1e30)::int, avg(distinct n) from @ a group by k",
}

// The views are compared with the tables, so they must not answer for them.
const schema = `
	alter database postgres set gpgo.disabled_rules = answer_from_views;
	set gpgo.disabled_rules = answer_from_views;
	create table a (k int, n int, x numeric);
	create table b (k int, n int, x numeric) distributed replicated;
	create table c (k int, n int, x numeric) with (record_key = 'n, k');
	create view d as select * from a where n > 1`

var tables = []string{"a", "b", "c"}

func choose(random *rand.Rand, list ...string) string { return list[random.IntN(len(list))] }

func randomQuery(random *rand.Rand, relations []string, depth int) string {
	query := choose(random, shapes...)
	for strings.Contains(query, "@") {
		input := choose(random, relations...)
		if depth > 0 && random.IntN(3) == 0 {
			input = "(select * from (" + randomQuery(random, relations, depth-1) + ") q (k, n, x))"
		}
		query = strings.Replace(query, "@", input, 1)
	}
	return query
}

func randomWrite(random *rand.Rand) string {
	key := func() string { return choose(random, "null", "0", "1", "2", "3", "4") }
	row := func() string {
		return fmt.Sprintf("(%s::int, %d, %s::numeric)", key(), random.IntN(6), choose(random, "null", "1", "1.00", "2.5", "-3.125", "7"))
	}
	table := choose(random, tables...)
	switch n := random.IntN(20); {
	case n == 0:
		return "truncate " + table
	case n < 4:
		return fmt.Sprintf("delete from %s where k is not distinct from %s", table, key())
	case n < 7:
		return fmt.Sprintf("update %s set k = %s, x = x + 0.5 where n = %d", table, key(), random.IntN(6))
	case n < 9:
		return fmt.Sprintf(`merge into %s t using (values %s) s (k, n, x) on t.n = s.n
			when matched and t.k > 2 then delete when matched then update set x = s.x when not matched then insert values (k, n, x)`, table, row())
	}
	return fmt.Sprintf("insert into %s values %s, %s", table, row(), row())
}

type client struct {
	t      *testing.T
	conn   *pgx.Conn
	random *rand.Rand
}

// try runs statements until one fails as concurrent ones may, and reports whether none did.
func (c client) try(statements ...string) bool {
	for _, sql := range statements {
		_, err := c.conn.Exec(c.t.Context(), sql)
		if failure, ok := errors.AsType[*pgconn.PgError](err); err != nil {
			if !ok || !strings.Contains("40001 40P01 23505", failure.Code) {
				c.t.Errorf("%s: %v", sql, err)
			}
			return false
		}
	}
	return true
}

// compare checks in one snapshot that a view has its query's rows, spelled alike.
func (c client) compare(view, query string) bool {
	return c.try(fmt.Sprintf(`with v as (select row(k, n, x)::text from %s), q as (select row(k, n, x)::text from (%s) q (k, n, x))
		select ('differs by ' || string_agg(d::text, ' '))::int from ((table v except all table q) union all (table q except all table v)) d`, view, query))
}

func (c client) transact(queries []string) {
	script := []string{"begin isolation level " + choose(c.random, "read committed", "read committed", "repeatable read"), "savepoint s"}
	for range 1 + c.random.IntN(4) {
		script = append(script, randomWrite(c.random), choose(c.random, "", "", "", "savepoint s", "rollback to s"))
	}
	view := c.random.IntN(len(queries))
	if !c.try(script...) || !c.compare(fmt.Sprint("v", view), queries[view]) || c.random.IntN(8) == 0 {
		c.try("rollback")
		return
	}
	c.try("commit", choose(c.random, "", "", "", "", "", "vacuum", "checkpoint", fmt.Sprint("refresh materialized view v", view)))
}

func TestEveryShapeFollowsWrites(t *testing.T) {
	c := client{t, rig.Connect(t, rig.Start(t, gpgo.Config{})), rand.New(rand.NewPCG(1, 1))}
	c.try(schema)
	for i := range shapes {
		c.try(fmt.Sprintf("create incremental materialized view v%d (k, n, x) as %s", i, over(shapes[i], "a", "b", "c")))
	}
	for round := 0; round < rig.Scale(6, 200) && !t.Failed(); round++ {
		for range 8 {
			c.try(randomWrite(c.random))
		}
		for i := range shapes {
			c.compare(fmt.Sprint("v", i), over(shapes[i], "a", "b", "c"))
		}
	}
}

// over gives a shape its relations in turn.
func over(shape string, relations ...string) string {
	for i := 0; strings.Contains(shape, "@"); i++ {
		shape = strings.Replace(shape, "@", relations[i%len(relations)], 1)
	}
	return shape
}

// Planning is cheap, so it meets far more combinations of shapes than are run.
func TestNestedShapesCanBePlanned(t *testing.T) {
	c := client{t, rig.Connect(t, rig.Start(t, gpgo.Config{})), rand.New(rand.NewPCG(2, 2))}
	c.try(schema)
	for i := 0; i < rig.Scale(2000, 100_000) && !t.Failed(); i++ {
		c.try("explain create incremental materialized view v (k, n, x) as " + randomQuery(c.random, []string{"a", "b", "c", "d"}, 3))
	}
}

func TestViewsEqualTheirQueries(t *testing.T) {
	for seed := uint64(0); seed < uint64(rig.Scale(5, 200)) && !t.Failed(); seed++ {
		random, dir, relations := rand.New(rand.NewPCG(seed, 0)), t.TempDir(), []string{"a", "b", "c", "d"}
		var queries []string
		for round := range 2 {
			server := rig.StartChild(t, dir, 1+random.IntN(4))
			if round == 0 {
				client{t: t, conn: rig.Connect(t, server.URL)}.try(schema)
			}
			clients := make([]client, 3)
			for i := range clients {
				clients[i] = client{t, rig.Connect(t, server.URL), rand.New(rand.NewPCG(random.Uint64(), 0))}
			}
			for i, query := range queries {
				clients[0].compare(fmt.Sprint("v", i), query)
			}
			for range 4 {
				view, query := fmt.Sprint("v", len(queries)), randomQuery(random, relations, 1)
				clients[0].try("create incremental materialized view " + view + " (k, n, x) as " + query)
				if queries = append(queries, query); !strings.Contains(query, "join") && !strings.Contains(query, "a,") {
					relations = append(relations, view) // joins of joins would grow too large
				}
			}
			var writers sync.WaitGroup
			for _, c := range clients {
				writers.Go(func() {
					for i := 0; i < 8 && !t.Failed(); i++ {
						c.transact(queries)
					}
				})
			}
			writers.Wait()
			for i, query := range queries {
				clients[0].compare(fmt.Sprint("v", i), query)
			}
			// The next round finds the views as a crash among commits left them.
			for _, c := range clients {
				writers.Go(func() {
					for !c.conn.IsClosed() {
						_, _ = c.conn.Exec(t.Context(), randomWrite(c.random)) // it may conflict, or be cut off
					}
				})
			}
			time.Sleep(time.Duration(5+random.IntN(40)) * time.Millisecond)
			server.Kill()
			writers.Wait()
		}
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	}
}

// With little memory the changes are sorted in runs on disk, and the state goes to the log before the commit.
func TestLargeChangesAndTheirFailure(t *testing.T) {
	c := client{t: t, conn: rig.Connect(t, rig.Start(t, gpgo.Config{MemoryLimit: gpgo.MinMemoryLimit}))}
	const query = "select a.k, 100 / max(b.n) n, sum(a.x) x from a left join a b on a.n = b.k group by a.k"
	c.try(schema, "insert into a select g, 1 + g % 977, g from generate_series(1, 30000) g",
		"create incremental materialized view v as "+query, "update a set x = x + 1 where k % 2 = 0")
	c.compare("v", query)
	_, err := c.conn.Exec(t.Context(), "update a set x = -x, n = case k when 5 then 0 else n end")
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "22012" {
		t.Errorf("a write that makes the view divide by zero gave %v", err)
	}
	// One key with more changes than a batch holds.
	const hot = "select k % 2, count(distinct n)::int, max(x) from a group by 1"
	const best = "select k % 2, r::int, x from (select *, row_number() over (partition by k % 2 order by x desc) r from a) s where r <= 3"
	c.try("create incremental materialized view hot (k, n, x) as "+hot, "create incremental materialized view best (k, n, x) as "+best,
		"delete from a where k % 3 = 0 or k > 25000")
	c.compare("v", query)
	c.compare("hot", hot)
	c.compare("best", best)
}
