package executor_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var motions = []optimizer.MotionChoice{optimizer.MotionAuto, optimizer.MotionRedistribute, optimizer.MotionBroadcast}

// The skew makes one segment wait on the outer motion while another has moved on
// to an inner one: all of x is on segment 1, and stays there when redistributed.
func skewedTables(t *testing.T) (db *database, xKeys []int) {
	db = newDatabase(t, 3)
	for _, name := range []string{"x", "far", "few", "z"} {
		db.create(name, catalog.Hashed, "a int4", "b int4")
	}
	db.exec(
		"insert into x select i, i from generate_series(1, 21000) i",
		"delete from x where gp_segment_id <> 1",
		"insert into far select i, i from generate_series(1, 21000) i",
		"delete from far where gp_segment_id <> 0",
		"insert into far select (select min(a) from far), b from x order by b limit 10",
		"insert into few select i, i from generate_series(1, 30) i",
		fmt.Sprintf("insert into z select i, i from generate_series(1, %d) i", zRows),
	)
	for _, row := range db.run("select a from x order by a", config{}).rows {
		xKeys = append(xKeys, must(strconv.Atoi(row)))
	}
	return db, xKeys
}

const zRows = 15000

func TestPrefetchingIsWhatPreventsDeadlock(t *testing.T) {
	db, xKeys := skewedTables(t)
	var joined, counts []string
	for _, a := range xKeys {
		if a <= 30 {
			joined, counts = append(joined, fmt.Sprintf("%d|%d|%d|%d", a, a, a, a)), append(counts, fmt.Sprint(2*a-1))
		}
	}
	plain := []string{"unnest", "join_filters", "shared_scans", "join_ordering"}
	for _, c := range []struct {
		name, sql string
		want      []string
	}{
		{"inner side", "select count(1) from x, far y where x.b = y.b", []string{"10"}},
		{
			"join filter",
			"select count(1) from x join few y on x.b = y.a and x.b + y.a > (select count(1) from z where z.b < x.a + y.b)",
			[]string{fmt.Sprint(len(joined))},
		},
		{
			"plan filter",
			"select * from x left join few y on x.b = y.a where x.a is null or exists (select random() from z where z.b < x.a + y.b) limit 1000000",
			joined,
		},
		{"target list", "select (select count(1) from z where z.a < x.a + y.b) from x join few y on x.b = y.a", counts},
	} {
		_, err := db.try(c.sql, config{depth: 1, motion: optimizer.MotionRedistribute, without: append(plain, optimizer.Prefetching)})
		if err == nil || err.Error() != "motion deadlock detected" {
			t.Fatalf("%s: without prefetching, got %v", c.name, err)
		}
		if chain := pgerr.From(err).DetailText; strings.Count(chain, "waits for rows") < 2 || strings.Count(chain, "waits for room") < 2 {
			t.Errorf("%s: the chain of waits is not a cycle through two motions:\n%s", c.name, chain)
		}
		slices.Sort(c.want)
		for _, motion := range motions {
			for _, without := range [][]string{nil, plain} {
				if got := db.run(c.sql, config{depth: 1, motion: motion, without: without}); !slices.Equal(slices.Sorted(slices.Values(got.rows)), c.want) {
					t.Errorf("%s: got %v, want %v\n%s", c.name, got.rows, c.want, got.explain())
				}
			}
		}
	}
	requireNoWorkers(t)
}

func TestTheCheckerRejectsPlansWithoutPrefetching(t *testing.T) {
	db := newDatabase(t, 3)
	db.create("t", catalog.Hashed, "a int4", "b int4")
	for _, sql := range []string{
		"select * from t x join t y on x.b = y.b",
		"select (select count(*) from t y where y.b < x.b) from t x",
		"select * from t x, lateral (select * from t y where y.b < x.b) l",
		"with recursive r(n) as (select 1 union select b from r join t on a = n) select * from r",
	} {
		unsafe := db.run(sql, config{without: []string{optimizer.Prefetching, "unnest"}}).plan
		if err := unsafe.Check(); !pgerr.Is(err, pgerr.InternalError) {
			t.Errorf("%s: the checker says %v", sql, err)
		}
	}
}
