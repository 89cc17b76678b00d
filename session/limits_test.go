package session_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestTempFileLimit(t *testing.T) {
	conn := connect(t, rig.Start(t, gpgo.Config{Segments: 2, MemoryLimit: gpgo.MinMemoryLimit}), "begin")
	const sort = "select max(m) from (select repeat(md5(i::text), 10) m from generate_series(1, 120000) i order by 1 offset 1) s"
	// Files that have been removed no longer count.
	rig.Must(t, conn.PgConn().Exec(t.Context(), "set temp_file_limit = '100MB';"+sort+";"+sort+";"+sort+";"+sort).Close())
	if err := conn.PgConn().Exec(t.Context(), "set temp_file_limit = '1MB';"+sort).Close(); sqlState(err) != "53400" {
		t.Errorf("got %v", err)
	}
}

func TestWorkfilesAreShownWhileTheyExist(t *testing.T) {
	conn := connect(t, rig.Start(t, gpgo.Config{Segments: 2, MemoryLimit: gpgo.MinMemoryLimit}), `begin;
		declare sorted cursor for select repeat(md5(i::text), 10) from generate_series(1, 120000) i order by 1; move sorted`)
	const large = "select size > 10e6 and numfiles > 0 from gp_toolkit.gp_workfile_usage_per_query where pid = pg_backend_pid()"
	if got := firstColumn(t, conn, large); !slices.Equal(got, []string{"t"}) {
		t.Errorf("with a sort of 40 MB open: %v", got)
	}
	if got := firstColumn(t, conn, "close sorted;"+large); len(got) > 0 {
		t.Errorf("after it was closed: %v", got)
	}
}

func TestVacuumSkipsLockedTables(t *testing.T) {
	url := rig.Start(t, gpgo.Config{})
	conn := connect(t, url, "create table shut (a int); create table shared (a int); set lock_timeout = '10s'")
	connect(t, url, "begin; lock shut; lock shared in share mode")
	for _, sql := range []string{"vacuum (skip_locked)", "vacuum (skip_locked) shut, shared", "analyze (skip_locked) shut"} {
		rig.Must(t, conn.PgConn().Exec(t.Context(), sql).Close())
	}
}

func TestTimeoutStopsARegularExpression(t *testing.T) {
	conn := connect(t, rig.Start(t, gpgo.Config{}), "set statement_timeout = '50ms'")
	for _, sql := range []string{
		`select (repeat('abc', 500) || '!') ~ '^(.*)(.*)(.*)(.*)\1\2\3\4\1$'`,
		`select to_jsonb(repeat('abc', 500) || '!') @@ '$ like_regex "^(.*)(.*)(.*)(.*)\\1\\2\\3\\4\\1$"'`,
	} {
		if err := conn.PgConn().Exec(t.Context(), sql).Close(); sqlState(err) != "57014" {
			t.Errorf("%s gave %v", sql, err)
		}
	}
}

// firstColumn runs a script, and returns the first values of its last statement's rows.
func firstColumn(t *testing.T, conn *pgx.Conn, sql string) (values []string) {
	t.Helper()
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	rig.Must(t, err)
	for _, row := range results[len(results)-1].Rows {
		values = append(values, string(row[0]))
	}
	return values
}

func TestCursorsKeepMoreThanFitsInMemory(t *testing.T) {
	const rows = 40_000
	conn := connect(t, rig.Start(t, gpgo.Config{MemoryLimit: gpgo.MinMemoryLimit}), "begin")
	query := fmt.Sprintf("select i, repeat(md5(i::text), 40) from generate_series(1, %d) i", rows)
	firstColumn(t, conn, "declare s scroll cursor with hold for "+query+"; declare h cursor with hold for "+query)
	for _, step := range []struct{ sql, want string }{
		{"fetch absolute 5000 s", "5000"},
		{"fetch backward 2 s", "4999 4998"},
		{"fetch relative 3000 s", "7998"},
		{"fetch 2 h", "1 2"},
		{"commit; move 29997 h; fetch 2 h", "30000 30001"},
		{"fetch next s", "7999"},
		{"fetch last s", "40000"},
		{"fetch absolute 2049 s", "2049"},
		{"fetch backward 2 s", "2048 2047"},
		{"fetch first s", "1"},
	} {
		if got := strings.Join(firstColumn(t, conn, step.sql), " "); got != step.want {
			t.Errorf("%s gave %s, not %s", step.sql, got, step.want)
		}
	}
	backward := firstColumn(t, conn, "move all s; fetch backward all s")
	for i, got := range backward {
		if got != strconv.Itoa(rows-i) {
			t.Fatalf("row %d from the end is %s", i, got)
		}
	}
	if len(backward) != rows {
		t.Errorf("fetched %d rows backward", len(backward))
	}
	err := conn.PgConn().Exec(t.Context(), "set temp_file_limit = '1MB'; declare big cursor with hold for "+query).Close()
	if sqlState(err) != "53400" {
		t.Errorf("a held cursor past temp_file_limit gave %v", err)
	}
}

func TestLongChangeFeedSpills(t *testing.T) {
	conn := connect(t, rig.Start(t, gpgo.Config{Segments: 2, MemoryLimit: gpgo.MinMemoryLimit}),
		"create table k (id int, v int) with (record_key = 'id')")
	firstColumn(t, conn, "insert into k select i, 0 from generate_series(1, 200000) i")
	firstColumn(t, conn, `insert into k select i, 1 from generate_series(200001, 200500) i;
		update k set v = 2 where id <= 60000; delete from k where id between 70001 and 71000`)
	spilled := metric(t, "gpgo_spill_bytes_total")
	got := firstColumn(t, conn, `select op || ' ' || min(n) || ' ' || count(*) || ' ' || count(*) filter (where before->'id' = after->'id')
		from (select *, row_number() over () n from table_changes('k', 'cdc', 'earliest')) c group by instant, op order by min(n)`)
	if want := []string{"i 1 200000 0", "d 200001 1000 0", "u 201001 60000 60000", "i 261001 500 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, not %q", got, want)
	}
	if metric(t, "gpgo_spill_bytes_total") == spilled {
		t.Error("nothing was spilled")
	}
}

func TestTimeoutStopsCostlyWork(t *testing.T) {
	conn := connect(t, rig.Start(t, gpgo.Config{}), `create table a (n int);
		create incremental materialized view pairs as select count(*) from a x join a y on md5(x.n::text) < md5(y.n || '.')`)
	for _, sql := range []string{
		"select max(factorial(32000 - i % 9)) from generate_series(1, 1000000) i",
		"select max(power(5 + i / 1e9, 3000.5)) from generate_series(1, 1000000) i",
		"explain select " + strings.Repeat("ln(factorial(32000) + 1e-9000) + ", 1000) + "1",
		"insert into a select generate_series(1, 50000)",
	} {
		if err := conn.PgConn().Exec(t.Context(), "set statement_timeout = 100; "+sql).Close(); sqlState(err) != "57014" {
			t.Errorf("%.80s gave %v", sql, err)
		}
	}
	if count := firstColumn(t, conn, "select count(*) from a"); count[0] != "0" {
		t.Errorf("the stopped INSERT left %s rows", count[0])
	}
}
