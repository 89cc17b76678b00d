package executor_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/sql/catalog"
)

func motionsOf(o outcome) string {
	return strings.Join(regexp.MustCompile(`\w+ Motion \d+:\d+`).FindAllString(o.explain(), -1), ", ")
}

func joinTables(t *testing.T, segments int) *database {
	db := newDatabase(t, segments)
	db.create("big", catalog.Hashed, "k int4", "v int4")
	db.create("wide", catalog.Hashed, "k int8", "v int4")
	db.create("small", catalog.Hashed, "k int4", "v int4")
	db.create("copies", catalog.Replicated, "k int4", "v int4")
	db.exec(
		"insert into big select i, i from generate_series(1, 30000) i",
		"insert into wide select * from big",
		"insert into small select * from big where k <= 20",
		"insert into copies select * from big where k <= 2000",
	)
	return db
}

func TestMotionsAreChosenByCost(t *testing.T) {
	db := joinTables(t, 3)
	const gather, redistribute, broadcast = "Gather Motion 3:1", ", Redistribute Motion 3:3", ", Broadcast Motion 3:3"
	for _, c := range []struct {
		from    string
		motion  optimizer.MotionChoice
		count   int
		motions string
	}{
		{"big a join wide b on a.k = b.k", optimizer.MotionAuto, 30000, gather},
		{"big a join wide b on a.k = b.k", optimizer.MotionBroadcast, 30000, gather},
		{"big a join copies b on a.v = b.v", optimizer.MotionAuto, 2000, gather},
		{"big a join small b on a.v = b.v", optimizer.MotionAuto, 20, gather + broadcast},
		{"big a join small b on a.v = b.v", optimizer.MotionRedistribute, 20, gather + redistribute + redistribute},
		{"big a join wide b on a.v = b.v", optimizer.MotionAuto, 30000, gather + redistribute + redistribute},
		{"big a join wide b on a.k = b.v", optimizer.MotionAuto, 30000, gather + redistribute},
		{"big a join wide b on a.v = b.v", optimizer.MotionBroadcast, 30000, gather + broadcast},
		{"big a full join small b on a.v = b.v", optimizer.MotionBroadcast, 30000, gather + redistribute + redistribute},
		{"big a join small b on a.v < b.v", optimizer.MotionRedistribute, 190, gather + broadcast},
		{"big where k = 7", optimizer.MotionAuto, 1, "Gather Motion 1:1"},
		{"big a join wide b on a.k = b.k where a.k = $1", optimizer.MotionAuto, 1, "Gather Motion 1:1"},
	} {
		o := db.expect("select count(*) from "+c.from, config{motion: c.motion, params: []int64{7}}, fmt.Sprint(c.count))
		if got := motionsOf(o); got != c.motions {
			t.Errorf("%s: got %s, want %s\n%s", c.from, got, c.motions, o.explain())
		}
	}
}

func TestExplainShowsTablesSkewAndPrefetching(t *testing.T) {
	db := joinTables(t, 3)
	for sql, want := range map[string][]string{
		"select count(*) from big a join small b on a.v = b.v": {
			"Hash (prefetched)", "Buckets: 20  Batches: 1  Memory Usage: ", "Broadcast Motion 3:3  (slice2; segments: 3)",
		},
		"select v % 1, array_agg(k order by k) is null from big group by 1":                   {"Rows: fullest segment 30000, average 10000.0"},
		"select count(*) from big where v not in (select v from small)":                       {"hashed SubPlan 1", "SubPlan 1 (prefetched)"},
		"select (select count(random()) from big b where b.v < s.v) from small s where k = 1": {"SubPlan 1", "Materialize (prefetched)"},
	} {
		text := db.run(sql, config{}).explain()
		for _, part := range want {
			if !strings.Contains(text, part) {
				t.Errorf("%s: no %q in\n%s", sql, part, text)
			}
		}
	}
}

func TestRescalingNeedsNoReload(t *testing.T) {
	db := joinTables(t, 2)
	must(0, db.store.Checkpoint(t.Context()))
	for _, segments := range []int{5, 1, 3} {
		db.restart(segments)
		db.expect("select count(distinct gp_segment_id), count(*) from big", config{}, fmt.Sprint(segments, "|30000"))
		o := db.expect("select count(*) from big a join wide b on a.k = b.k", config{}, "30000")
		if got, want := motionsOf(o), fmt.Sprintf("Gather Motion %d:1", segments); got != want {
			t.Errorf("a co-located join has %s", got)
		}
		for key := int64(1); key < 30000; key += 1499 {
			db.expect("select v from big where k = $1", config{params: []int64{key}}, fmt.Sprint(key))
		}
	}
}
