package session_test

import (
	"testing"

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
