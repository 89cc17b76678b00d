package incremental

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/sql/vector"
)

const sales = `
	create table sales (id int not null, shop int, day date, item text, price numeric, units int);
	create table shops (shop int, region text);
	insert into shops select g, nullif('r' || g % 3, 'r0') from generate_series(1, 6) g`

// The parts of which both views and queries are made.
var (
	sources    = []string{"sales", "sales join shops using (shop)", "shops join sales using (shop)", "sales left join shops using (shop)"}
	conditions = []string{"units > 2", "units > 4", "shop in (1, 2, 5)", "day >= '2024-02-01'", "item is not null", "price::text = '1.0'", "shop = 99"}
	groupKeys  = []string{"shop", "day", "date_trunc('month', day::timestamp)", "item", "shop % 2", "upper(item)", "price::text"}
	aggregates = []string{
		"count(*)", "count(id)", "count(units)", "sum(units)", "avg(units)", "sum(price)", "count(price)", "avg(price)", "min(item)", "max(day)",
		"count(distinct item)", "count(distinct shop)", "sum(units) filter (where shop > 2)", "count(*) filter (where units = 1)", "bool_or(units > 5)",
		"stddev(units)", "sum(id::int8 * units)",
	}
)

func someOf(random *rand.Rand, list []string, most int) []string {
	return sliceutil.Map(random.Perm(len(list))[:random.IntN(min(most, len(list))+1)], func(i int) string { return list[i] })
}

// rollUp is a grouping of some rows.
type rollUp struct {
	source                       string
	conditions, keys, aggregates []string
}

func (r rollUp) text(grouping string) string {
	var outputs []string
	for i, e := range slices.Concat(r.keys, r.aggregates) {
		outputs = append(outputs, fmt.Sprintf("%s as c%d", e, i))
	}
	text := fmt.Sprintf("select %s from %s where %s", strings.Join(outputs, ", "), r.source, strings.Join(append([]string{"true"}, r.conditions...), " and "))
	if len(r.keys) > 0 && grouping != "" {
		text += " group by " + fmt.Sprintf(grouping, strings.Join(r.keys, ", "))
	}
	return text
}

// near returns a query that a view may well answer, and just as well not.
func (r rollUp) near(random *rand.Rand) string {
	q := rollUp{source: r.source, conditions: r.conditions, keys: someOf(random, r.keys, 3), aggregates: append(someOf(random, r.aggregates, 3), "count(*)")}
	switch random.IntN(8) {
	case 0:
		q.source = choose(random, sources...)
	case 1:
		q.conditions = someOf(random, conditions, 2)
	case 2, 3:
		q.conditions = append(someOf(random, conditions, 2), r.conditions...)
	case 4:
		q.keys = append(someOf(random, groupKeys, 1), r.keys...)
	case 5:
		q.aggregates = append(q.aggregates, choose(random, aggregates...))
	}
	return q.text(choose(random, "%s", "%s", "%s", "rollup (%s)", "%s having count(*) > 3"))
}

func TestViewsAnswerAsTablesDo(t *testing.T) {
	url := rig.Start(t, gpgo.Config{Segments: 3})
	c := client{t: t, conn: rig.Connect(t, url)}
	lines := func(query string) []string {
		results, err := c.conn.PgConn().Exec(t.Context(), query).ReadAll()
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		return slices.Sorted(slices.Values(sliceutil.Map(results[len(results)-1].Rows, func(row [][]byte) string { return fmt.Sprintf("%q", row) })))
	}
	lines(sales)
	answered, asked := 0, 0
	for seed := range uint64(rig.Scale(25, 500)) {
		random := rand.New(rand.NewPCG(seed, 0))
		view := rollUp{choose(random, sources[:3]...), someOf(random, conditions[:5], 2), someOf(random, groupKeys, 4), append(someOf(random, aggregates, 12), "count(*)")}
		definition := view.text("%s")
		if seed%5 == 0 {
			definition = rollUp{view.source, view.conditions, []string{"id", "shop", "day", "item", "price", "units"}, nil}.text("")
		}
		lines("drop materialized view if exists kept; create incremental materialized view kept as " + definition)
		for step := range 12 {
			write := fmt.Sprintf(`select setseed(0.%d%d); delete from sales where random() < %s;
				insert into sales select g, nullif(g %% 8, 7), date '2024-01-29' + (random() * 5)::int, (array['a', 'A', 'b'])[g %% 5],
					(array[1.0, 1.00, 2.5])[(random() * 4)::int], nullif((random() * 7)::int, 3) from generate_series(1, %d) g`,
				seed, step, choose(random, "0.3", "0.3", "2"), random.IntN(3)*60)
			query := view.near(random)
			lines(write)
			usesView := strings.Contains(fmt.Sprint(lines("explain "+query)), "kept")
			// The plan is cached by now, and a transaction's own writes must undo it.
			for _, before := range []string{"select", "begin; update sales set units = units + 1"} {
				lines(before)
				got := lines(query)
				want := lines("set gpgo.disabled_rules = answer_from_views; " + query)
				if lines("reset all"); !slices.Equal(got, want) {
					t.Fatalf("seed %d, after %s: with the view\n%s\nthe query\n%s\ngives %s\nand not %s", seed, before, definition, query, got, want)
				}
			}
			lines("rollback")
			asked++
			answered += vector.Bit(usesView)
		}
	}
	if answered < asked/3 {
		t.Errorf("views answered only %d of %d queries", answered, asked)
	}
}

func TestAViewAnswersOnlyWhatItsTablesWould(t *testing.T) {
	url := rig.Start(t, gpgo.Config{})
	owner, reader := rig.Connect(t, url), rig.Connect(t, url)
	run := func(conn *pgx.Conn, script string) {
		t.Helper()
		_, err := conn.Exec(t.Context(), script)
		rig.Must(t, err)
	}
	expect := func(when string, want int64) {
		t.Helper()
		var got int64
		if err := reader.QueryRow(t.Context(), "select count(*) from sales").Scan(&got); err != nil || got != want {
			t.Fatalf("%s: got %d, %v; want %d", when, got, err, want)
		}
	}
	const view = "create incremental materialized view kept as select shop, count(*) from sales group by shop"
	run(owner, sales+"; insert into sales (id, shop) select g, g % 2 from generate_series(1, 10) g; create role ann; grant select on sales to ann")
	run(reader, "set role ann; set lock_timeout = '10s'; begin isolation level repeatable read; select 1")
	run(owner, view)
	expect("in a snapshot that is older than the view", 10)
	run(reader, "commit")
	expect("without a privilege on the view", 10)
	run(owner, "begin; refresh materialized view kept")
	expect("while the view is locked", 10)
	run(owner, "commit; alter table sales enable row level security; create policy odd on sales using (shop = 1)")
	expect("under a policy", 5)
	var plan string
	rig.Must(t, owner.QueryRow(t.Context(), "explain (format json) select count(*) from sales").Scan(&plan))
	if strings.Contains(plan, "kept") {
		t.Error("a view answers for a table with row security")
	}
	run(owner, "alter table sales disable row level security; revoke select on sales from ann; grant select on kept to ann")
	if _, err := reader.Exec(t.Context(), "select count(*) from sales"); err == nil {
		t.Error("a privilege on the view opens its table")
	}
}

func TestAnImportedSnapshotReadsViewsAsItsExporterDoes(t *testing.T) {
	url := rig.Start(t, gpgo.Config{})
	owner, exporter, importer := rig.Connect(t, url), rig.Connect(t, url), rig.Connect(t, url)
	run := func(conn *pgx.Conn, script string) {
		t.Helper()
		_, err := conn.Exec(t.Context(), script)
		rig.Must(t, err)
	}
	const (
		insert = "insert into sales (id, shop) select g, g % 2 from generate_series(1, 10) g"
		query  = " as select shop, count(*) from sales group by shop"
	)
	run(owner, sales+"; "+insert+"; create incremental materialized view older"+query)
	var snapshot string
	run(exporter, "begin isolation level repeatable read")
	rig.Must(t, exporter.QueryRow(t.Context(), "select pg_export_snapshot()").Scan(&snapshot))
	run(owner, insert+"; create incremental materialized view newer"+query)
	run(importer, "begin isolation level repeatable read")
	run(importer, "set transaction snapshot '"+snapshot+"'")
	for _, total := range []string{"count(*) from sales", "sum(count)::int8 from older", "sum(count)::int8 from newer"} {
		var got int64
		if err := importer.QueryRow(t.Context(), "select "+total).Scan(&got); err != nil || got != 10 {
			t.Errorf("%s: got %d, %v; want 10", total, got, err)
		}
	}
}
