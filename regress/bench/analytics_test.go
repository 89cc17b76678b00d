package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// No two rows have one v, or one t unless it is NULL.
const analyticsTables = `
	CREATE TABLE a AS SELECT i::int AS id, nullif(i % 5, 4)::int AS k, nullif(i * 37 % 101, 7)::int AS t, CASE WHEN i * i % 7 < 2 THEN (i * 53 % 211)::int END AS v,
		TIMESTAMP '1890-01-01' + (i * i * 211 % 60000)::int * INTERVAL '1 day' + (i * 7919 % 86400)::int * INTERVAL '1.000001 second' AS ts FROM generate_series(1, 100) g(i);
	CREATE TABLE b AS SELECT i::int AS id, nullif(i % 4, 0)::int AS k, nullif(i * 13 % 97, 26)::int AS t, 'n' || i AS name FROM generate_series(1, 40) g(i)`

func analyticsQueries() []string {
	queries := []string{
		"SELECT id, k FROM a QUALIFY row_number() OVER (PARTITION BY k ORDER BY id DESC) <= 2",
		"SELECT id, rank() OVER w AS r FROM a WHERE t > 9 WINDOW w AS (PARTITION BY k ORDER BY t) QUALIFY r = 2 OR id = 1 ORDER BY id LIMIT 3",
		"SELECT DISTINCT k FROM a QUALIFY lag(v) OVER (ORDER BY id) > 150",
		"SELECT k, sum(v) AS total FROM a GROUP BY k HAVING count(*) > 1 QUALIFY rank() OVER (ORDER BY total DESC) < 3",
		"SELECT -id AS id FROM a QUALIFY id > 97 AND count(*) OVER () > 0",
		"SELECT id FROM b WHERE t IN (SELECT t FROM a WHERE a.k = b.k QUALIFY ntile(2) OVER (ORDER BY id) = 1) QUALIFY count(*) OVER () > 0",
		"SELECT k, t % 2, 'x', count(*), max(v) + 1 FROM a GROUP BY ALL",
		"SELECT count(*), 1 FROM a WHERE id < 0 GROUP BY ALL",
		"SELECT x, k, t, name FROM (SELECT id AS x, k, t FROM a) l ASOF JOIN b USING (k, t)",
		"SELECT a.id, b.id FROM a ASOF JOIN b ON a.k = b.k AND a.t >= b.t WHERE b.id % 2 = 0",
		"SELECT k, arg_min(id, v), arg_max(v, t), arg_max(ts, v::text) FROM a GROUP BY k",
		"SELECT id, arg_max(v, t) OVER (ORDER BY id ROWS 5 PRECEDING) FROM a",
		"SELECT arg_min(name, t) FROM b WHERE id < 0",
	}
	for _, join := range []string{"ASOF JOIN", "ASOF LEFT JOIN"} {
		for _, on := range []string{"l.t >= r.t", "l.t > r.t AND l.k = r.k", "r.t >= l.t AND l.k IS NOT DISTINCT FROM r.k", "l.k + 1 = r.k AND l.t::text < r.t::text"} {
			queries = append(queries, fmt.Sprintf("SELECT l.id, r.name FROM a l %s b r ON %s", join, on))
		}
	}
	for _, call := range []string{"lag(v", "lead(v, 2, -1", "lag(v, -2", "lead(v, 0", "first_value(v", "last_value(v", "nth_value(v, 2"} {
		for _, frame := range []string{"", "ROWS BETWEEN 4 PRECEDING AND 3 FOLLOWING", "ROWS BETWEEN 4 PRECEDING AND 3 FOLLOWING EXCLUDE CURRENT ROW", "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING"} {
			queries = append(queries, fmt.Sprintf("SELECT id, %s IGNORE NULLS) OVER (PARTITION BY k ORDER BY id %s) FROM a", call, frame))
		}
	}
	for unit := range strings.FieldsSeq("microsecond millisecond second minute hour day week month quarter year decade century millennium") {
		queries = append(queries, fmt.Sprintf("SELECT l.id, date_diff('%s', l.ts, r.ts), date_diff('%[1]s', l.ts::date, r.ts::date) FROM a l JOIN a r ON l.id = r.t", unit))
	}
	for _, width := range []string{"7 minutes", "5 hours", "1 day", "2 weeks", "36 hours", "1 month", "5 months", "3 years"} {
		for _, args := range []string{"ts", "ts::date", "ts, TIMESTAMP '1999-03-17 04:05'", "ts::date, DATE '2010-10-10'", "ts, INTERVAL '2 days 3 hours'"} {
			queries = append(queries, fmt.Sprintf("SELECT id, time_bucket(INTERVAL '%s', %s) FROM a", width, args))
		}
	}
	for _, width := range []string{"1 hour", "1 day", "1 week", "3 months"} {
		queries = append(queries, fmt.Sprintf("SELECT id, time_bucket(INTERVAL '%s', ts AT TIME ZONE 'UTC', 'Europe/Berlin') AT TIME ZONE 'UTC' FROM a WHERE ts > '1950-01-01'", width))
	}
	return queries
}

func TestAnalystsSQLAgreesWithDuckDB(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	o := options{binary: filepath.Join(dir, "gpgo"), segments: 3}
	must(build(ctx, o.binary))
	db, err := openDuck(dir, "read_write")
	must(err)
	defer db.Close()
	gpgo, err := newServer(o, filepath.Join(dir, "data"))
	must(err)
	must(gpgo.start(ctx))
	defer gpgo.stop(syscall.SIGTERM)
	c, err := gpgo.connect(ctx)
	must(err)
	must(db.run(ctx, analyticsTables))
	must(c.run(ctx, analyticsTables))
	for _, query := range analyticsQueries() {
		want, err := db.answer(ctx, query)
		if err != nil {
			t.Errorf("DuckDB: %s: %v", query, err)
			continue
		}
		must(c.run(ctx, "DROP VIEW IF EXISTS stored"))
		// As a view, and as the text that a dump has for one.
		err = c.run(ctx, "CREATE VIEW stored ("+columnNames(len(want[0]))+") AS "+query)
		texts := []string{query, "TABLE stored"}
		if err == nil {
			dumped, err := c.answer(ctx, "SELECT pg_get_viewdef('stored')")
			must(err)
			texts = append(texts, dumped[0][0].text)
		}
		for _, text := range texts {
			var got answer
			if err == nil {
				got, err = c.answer(ctx, text)
			}
			if err == nil {
				_, err = compare(want, got, 0)
			}
		}
		if err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func columnNames(count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return strings.Join(names, ", ")
}
