package executor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func TestOperatorsSpillAndGiveTheSameAnswers(t *testing.T) {
	const n = 60_000
	db := newDatabase(t, 2)
	// Half of the rows have the hot key 0.
	db.create("t", catalog.Hashed, "id int8", "hot int8", "name text")
	db.exec(fmt.Sprintf("insert into t select i, i * (i %% 2), 'name ' || (i + 100000) from generate_series(1, %d) i", n))
	asWritten := []string{"join_ordering", "join_filters"}
	for _, c := range []struct {
		sql     string
		without []string
		want    any
	}{
		{"select count(*) from (select name, count(*) from t group by name having min(id) > 0) g", nil, n},
		{"select count(*) from (select distinct name, hot from t) d", nil, n},
		{"select count(distinct name) from t", nil, n},
		{"select count(distinct name) + count(distinct hot) filter (where id > 1) + count(*) from t", nil, 2*n + n/2},
		{"select count(*) from t a join t b on a.name = b.name and a.hot = b.hot", nil, n},
		{"select count(b.name) from (select id - 1 as id from t where id <= 4) a join t b on a.id = b.hot", asWritten, n/2 + 2},
		{"select count(*) || ' ' || count(b.name) from (select id - 1 as id from t where id <= 4) a left join t b on a.id = b.hot", asWritten, fmt.Sprint(n/2+3, " ", n/2+2)},
		{"select count(*) || ' ' || count(b.name) from (select id - 1 as id from t where id <= 4) a full join t b on a.id = b.hot", asWritten, fmt.Sprint(n+1, " ", n)},
		{"select count(*) from t a where id < 4 and not exists (select from t b where b.hot = a.hot and b.name > 'name 159997' and b.id <> a.id or b.name = a.name || 'x')", asWritten, 2},
		{"select count(b.name) from (select id from t where id <= 3) a join t b on a.id > b.hot", asWritten, 3*n/2 + 2},
		// Each outer row matches in one chunk alone, and must not be padded in the last.
		{"select count(*) || ' ' || count(b.name) from (select id * 10000 as id from t where id <= 7) a left join t b on a.id - b.id = 0", asWritten, "7 6"},
		{"select count(*) from (select id, lag(id) over (order by name desc) as before from t) s where before = id + 1", nil, n - 1},
		{"select name from t order by hot, name desc offset 59999", nil, "name 159999"},
		{"with c as materialized (select * from t) select count(name) + (select count(hot) from c) from c", nil, 2 * n},
	} {
		for _, motion := range motions[1:] {
			o := db.expect(c.sql, config{memory: 1 << 20, motion: motion, without: c.without}, fmt.Sprint(c.want))
			if !strings.Contains(o.explain(), "Disk Usage") {
				t.Errorf("%s did not spill:\n%s", c.sql, o.explain())
			}
		}
	}

	if _, err := db.try("select length(string_agg(repeat(name, 5), ',')) from t", config{memory: 1 << 20}); !pgerr.Is(err, pgerr.OutOfMemory) {
		t.Errorf("state that cannot spill: got %v", err)
	}
	requireNoWorkers(t)
}

func TestWindowsOverPartitionsLargerThanMemory(t *testing.T) {
	db := newDatabase(t, 2)
	db.create("t", catalog.Hashed, "id int8", "part int8", "step int8", "v int8")
	db.exec("insert into t select i, case when i % 7 = 0 then i % 50 else i % 2 end, i / 9, nullif(i % 11, 0) from generate_series(1, 40000) i")
	const sql = `select id, row_number() over byid, rank() over w, dense_rank() over w, cume_dist() over w, ntile(7) over byid,
		lag(v, 3) over byid, lead(v) over byid, sum(v) over w, count(v) over (partition by part), last_value(v) over byid,
		max(v * id) over (w range between 5 preceding and unbounded following exclude ties),
		sum(v) over (byid rows between 100 preceding and 2 following)
		from t window w as (partition by part order by step), byid as (partition by part order by id) order by id`
	db.expect(sql, config{memory: 1 << 20}, db.run(sql, config{}).rows...)

	if _, err := db.try("select lag(v, 30000) over (order by id) from t", config{memory: 1 << 20}); !pgerr.Is(err, pgerr.OutOfMemory) {
		t.Errorf("reaching past what fits in memory: got %v", err)
	}
}

func TestLargeWindowInputsSpill(t *testing.T) {
	const partitions, each = 700, 200
	db := newDatabase(t, 2)
	db.create("t", catalog.Hashed, "id int8", "part int8")
	db.exec(fmt.Sprintf("insert into t select i, nullif(i %% %d, 3) from generate_series(1, %d) i", partitions, partitions*each))
	for call, want := range map[string]int{
		"row_number() over (partition by part order by id)": partitions * each * (each + 1) / 2,
		"count(*) over (partition by part)":                 partitions * each * each,
	} {
		sql := "select sum(n) from (select " + call + " as n from t where id > 0) s"
		if o := db.expect(sql, config{memory: 1 << 20}, fmt.Sprint(want)); !strings.Contains(o.explain(), "Disk Usage") {
			t.Errorf("%s did not spill:\n%s", sql, o.explain())
		}
	}
	requireNoWorkers(t)
}
