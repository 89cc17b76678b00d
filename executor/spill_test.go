package executor_test

import (
	"fmt"
	"slices"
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

// A budget of one byte refuses every reservation.
func TestSpilledAnswersEqualThoseInMemory(t *testing.T) {
	db := newDatabase(t, 2)
	db.create("t", catalog.Hashed, "id int8", "hot int8", "name text", "n numeric", "holes int8")
	db.exec(`insert into t select i, i * (i % 2), md5((i % 17000)::text), round(i * 7919 % 5003 / 8.0, i % 3), nullif(i * 7 % 20011, 77)
		from generate_series(1, 24000) i`)
	const byHundreds = " from t group by id % 100) g"
	for _, sql := range []string{
		"select id, name not in (select name from t where id between 5 and 16000) from t",
		"select id, n + 0.125 in (select n from t), id not in (select holes from t), holes in (select id from t where id > 9) from t",
		"select id, (holes, nullif(hot, 5)) not in (select holes, nullif(id, 8) from t where id % 5 > 0) from t",
		"select id, name < all (select name from t where id % 17000 > 60), holes > any (select holes + 300 from t) from t where id < 90",
		`with recursive r(i, s) as (select id, null::text from t where id < 9000
			union select (i * 3 + k) % 20000, nullif((i % 2)::text, '0') from r, generate_series(0, 1) k) select i, s from r`,
		"with recursive r(n, s) as (select n, name from t union select n * 1.0, s from r) select count(*), sum(length(s)) from r",
		"select * from (select md5(string_agg(name, ',' order by n, id desc)), md5(json_agg(name order by id)::text)" + byHundreds,
		"select * from (select md5(string_agg(distinct name, ',')), md5(array_agg(distinct name order by name desc)::text)" + byHundreds,
		"select md5(string_agg(repeat(md5(i::text), 2), ',')), max(repeat(i::text, i / 2000)) from generate_series(1, 60000) i group by i % 400",
		"select hot, md5(array_agg(id order by name, id)::text), percentile_disc(0.3) within group (order by name) from t group by hot",
		"select id % 3, count(distinct name), sum(distinct holes), count(distinct (name, hot)), mode() within group (order by id) from t group by 1",
		`select percentile_cont(0.5) within group (order by holes),
			percentile_cont(array[0, 0.123, null, 1]) within group (order by -n::float8),
			trim_scale(percentile_disc(0.77) within group (order by n)), percentile_disc(0.1) within group (order by id desc),
			mode() within group (order by hot), mode() within group (order by name), mode() within group (order by n::float8) from t`,
	} {
		want := db.run(sql, config{}).rows
		slices.Sort(want)
		for _, memory := range []int64{1, 2 << 20} {
			o := db.run(sql, config{memory: memory})
			slices.Sort(o.rows)
			if !slices.Equal(o.rows, want) {
				t.Errorf("%s with %d bytes:\n got %.300s\nwant %.300s", sql, memory, strings.Join(o.rows, ";"), strings.Join(want, ";"))
			}
			if memory == 1 && !strings.Contains(o.explain(), "Disk Usage") {
				t.Errorf("%s did not spill:\n%s", sql, o.explain())
			}
		}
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

	// Pieces grow, even after some results, if a call needs that and the statement has the memory.
	for _, call := range []string{
		"lag(v, case when id > 30000 then 9000 else 1 end) over (order by id), sum(v) over (order by id)",
		"length(string_agg(v::text, '') filter (where id % 5000 = 0) over (order by id)), rank() over (order by step)",
	} {
		sql := "select id, " + call + " from t order by id"
		db.expect(sql, config{memory: 9 << 20}, db.run(sql, config{}).rows...)
	}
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
