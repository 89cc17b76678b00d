package sharing

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

var containsSpill = regexp.MustCompile(`"Disk Usage": *[1-9]`).MatchString

func list(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestWhatRunsAloneRunsInACrowd(t *testing.T) {
	admin := start(t, "create table t as select i, md5(i::text) as m from generate_series(1, 50000) i")
	queries := [][2]string{
		{"select count(*) from t where m not in (select m from t where i > 5)", "5"},
		{"select sum(length(s)) from (select string_agg(m, '') as s from t group by i % 100) groups", "1600000"},
		{"select length(string_agg(m, '')) from t", "1600000"},
		{"select count(*) from t x join t y using (m)", "50000"},
		{"select 7 in (" + list("%d", 10000) + ")", "t"},
	}
	errs := make([]error, 20)
	var clients sync.WaitGroup
	for i := range errs {
		s := admin.as("none")
		query := queries[i%len(queries)]
		clients.Go(func() { errs[i] = s.check(query[0], query[1]) })
	}
	clients.Wait()
	rig.Must(t, errors.Join(errs...))
	admin.await("select memory_usage #>> '{-1,used}' from gp_toolkit.gp_resgroup_status where rsgname = 'admin_group'", "0")
}

func TestATextThatCannotFitIsRefused(t *testing.T) {
	admin := start(t, "")
	admin.expectFailure("select 1 in ("+list("%d", 100_000)+")", "53200")
	// The same characters within a literal are a single node.
	admin.expect("select 1 = any('{"+list("%d", 100_000)+"}'::int[])", "t")
}

func TestOneSessionCannotKeepAllMemory(t *testing.T) {
	admin := start(t, "")
	hoarder := admin.as("none")
	var err error
	for i := 0; err == nil && i < 10_000; i++ {
		err = hoarder.try(fmt.Sprintf("prepare p%d as select %[1]d in (%s)", i, list("%d", 1000)))
	}
	admin.expectCode(err, "53200")
	admin.expect("prepare mine as select 1; execute mine", "1")
	hoarder.expect("deallocate all; prepare again as select 2 in ("+list("%d", 1000)+"); execute again", "t")
}

func TestManyCursorsReadTheirOwnRows(t *testing.T) {
	admin := start(t, "create table t as select i, repeat(md5(i::text), 5) as m from generate_series(1, 100000) i; begin")
	const cursors = 100
	for c := range cursors {
		admin.do(fmt.Sprintf("declare c%d cursor for select m from t where i > %[1]d * 1000; fetch 1 from c%[1]d", c))
	}
	for _, c := range []int{0, 37, cursors - 1} {
		tag, err := admin.Exec(t.Context(), fmt.Sprintf("move forward 1000000 in c%d", c))
		rig.Must(t, err)
		if want := int64(100000 - 1000*c - 1); tag.RowsAffected() != want {
			t.Errorf("cursor %d had %d more rows, not %d", c, tag.RowsAffected(), want)
		}
	}
}

// A full batch for each of them would be more than the memory limit.
func TestCursorsThatSkipManyRowsStaySmall(t *testing.T) {
	admin := start(t, "create table t as select i, repeat(md5(i::text), 5) as m from generate_series(1, 200000) i; begin")
	const cursors, skipped = 100, 150_000
	for c := range cursors {
		admin.do(fmt.Sprintf("declare c%d cursor for select m from t where i %% 1000000 > %d; fetch 1 from c%[1]d", c, skipped))
	}
	tag, err := admin.Exec(t.Context(), "move forward all in c7")
	rig.Must(t, err)
	if want := int64(200000 - skipped - 1); tag.RowsAffected() != want {
		t.Errorf("the cursor had %d more rows, not %d", tag.RowsAffected(), want)
	}
}

// Each of these comes to several times the memory limit for one batch of rows.
func TestWideValuesAreComputedInPieces(t *testing.T) {
	admin := start(t, "create table t as select i from generate_series(1, 2100) i; create sequence s")
	const wide = "repeat(md5(i::text), 400)"
	for _, c := range [][2]string{
		{"select sum(length(" + wide + ")) from t", "26880000"},
		{"select count(*) from t where " + wide + " like '%' || md5('7')", "1"},
		{"select sum(length(i || repeat('x', 10000))) from t", "21007293"},
		{"select sum(length(case when i > 2000 then repeat('y', i * 100) else '' end)) from t", "20505000"},
		{"select count(distinct n) from (select nextval('s') as n, " + wide + " as m from t) w where m <> ''", "2100"},
		{"create table w as select i, " + wide + " as m from t; select count(*) from w where m = " + wide, "2100"},
		{"select count(*) from w x join w y using (m) where x.i = y.i", "2100"},
		{"select count(*) from (select m, lag(m) over (order by m) as before from w) s where before < m", "2099"},
	} {
		admin.expect(c[0], c[1])
	}
	admin.expect("select currval('s')", "2100")
	admin.expectFailure("select repeat(md5(i::text), 400 / (2000 - i) + 400) from t", "22012")
}
