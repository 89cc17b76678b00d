package format1

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/client/psql"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/session"
)

var keep = flag.String("keep", "", "keep what write.sql makes in this new directory")

var databases = []string{"postgres", "second"}

// The frozen directory must behave as one that this code has just written by the same script.
func TestFrozenDirectory(t *testing.T) {
	frozen, fresh := t.TempDir(), t.TempDir()
	write(t, fresh)
	if *keep != "" {
		rig.Must(t, os.Remove(filepath.Join(fresh, "RESERVE")))
		rig.Must(t, os.CopyFS(*keep, os.DirFS(fresh)))
	}
	asFormat1(t, fresh) // since an old function stays unbound
	rig.Must(t, os.CopyFS(frozen, os.DirFS("testdata/data")))
	got, want := exercise(t, frozen), exercise(t, fresh)
	for i := range want {
		if i == len(got) || got[i] != want[i] {
			t.Fatalf("the frozen directory gives\n%s\nand a fresh one\n%s", strings.Join(got[i:min(i+1, len(got))], ""), want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("the frozen directory also gives\n%s", got[len(want)])
	}
}

// partitionsAsChecks spells out what PARTITION BY meant in format 1: one table with a check.
var partitionsAsChecks = strings.NewReplacer(
	`day date) distributed by (id)
    partition by range (day) (start (date '2024-01-01') end (date '2024-03-01') every (interval '1 month'))`,
	`day date, constraint partition_bounds check ((day >= date '2024-01-01' and day < date '2024-03-01') is true)) distributed by (id)`)

// write runs write.sql, and restarts the server at each \connect, which moves the commit log to its tables.
func write(t *testing.T, dir string) {
	for _, section := range strings.Split(partitionsAsChecks.Replace(script(t, "write.sql")), "\n\\connect ")[1:] {
		database, text, _ := strings.Cut(section, "\n")
		serve(t, dir, 3, func(url string) { run(t, url, database, text) })
	}
}

// exercise returns all that a directory holds, before and after more writes on another number of segments.
func exercise(t *testing.T, dir string) (results []string) {
	check(t, dir)
	serve(t, dir, 2, func(url string) {
		for _, change := range []string{"", script(t, "change.sql"), "vacuum;"} {
			results = append(results, run(t, url, "postgres", change)...)
			results = append(results, run(t, url, "postgres", script(t, "history.sql"))...)
			for _, database := range databases {
				results = append(results, run(t, url, database, script(t, "catalog.sql")+readAll(t, url, database))...)
			}
		}
	})
	check(t, dir)
	return results
}

// readAll returns a script that prints every relation, and fails if an incremental view differs from its query.
func readAll(t *testing.T, url, database string) string {
	rows, _ := rig.Connect(t, url+"?dbname="+database).Query(t.Context(), `
		select c.oid::regclass::text, case when v.oid is not null then rtrim(pg_get_viewdef(c.oid), ';') else '' end
		from pg_class c join pg_namespace n on n.oid = relnamespace left join gpgo_incremental_views v on v.oid = c.oid
		where relkind in ('r', 'v', 'm', 'S') and relispopulated and nspname in ('public', 'shop') order by 1`)
	var text strings.Builder
	var name, query string
	_, err := pgx.ForEachRow(rows, []any{&name, &query}, func() error {
		fmt.Fprintf(&text, "select row(r.*)::text from %s r order by 1;\n", name)
		if query != "" {
			fmt.Fprintf(&text, `with v as (select r::text from %s r), q as (select r::text from (%s) r)
				select ('differs by ' || min(r))::int from ((table v except all table q) union all (table q except all table v)) d;`+"\n", name, query)
		}
		return nil
	})
	if rig.Must(t, err); text.Len() == 0 {
		t.Fatalf("database %s has no relations", database)
	}
	return text.String()
}

func check(t *testing.T, dir string) {
	report, err := session.Check(t.Context(), dir)
	if rig.Must(t, err); report.Problems != nil {
		t.Fatal(report.Problems)
	}
}

func serve(t *testing.T, dir string, segments int, use func(url string)) {
	server, err := gpgo.Start(gpgo.Config{Dir: dir, Segments: segments})
	rig.Must(t, err)
	defer func() { rig.Must(t, server.Close()) }()
	use(server.URL())
}

func script(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	rig.Must(t, err)
	return string(text)
}

// run returns each statement of a script with its output. Just those after a line "-- fails" must fail.
func run(t *testing.T, url, database, text string) (results []string) {
	config, err := pgconn.ParseConfig(url + "?timezone=UTC&dbname=" + database)
	rig.Must(t, err)
	c, err := psql.Connect(t.Context(), config)
	rig.Must(t, err)
	defer c.Close(t.Context())
	rig.Must(t, c.Run(t.Context(), strings.NewReader(text), func(cmd psql.Command, run func(psql.Command) error) error {
		var out strings.Builder
		c.Out, c.Err, c.Failures = &out, &out, 0
		err := run(cmd)
		if results = append(results, cmd.Input+out.String()); c.Failures > 0 != slices.Contains(strings.Split(cmd.Input, "\n"), "-- fails") {
			t.Errorf("%s%s", cmd.Input, &out)
		}
		return err
	}))
	return results
}

// A release that planned these views otherwise would build each again inside its next writer's commit.
func TestFrozenViewsAreNotRebuilt(t *testing.T) {
	dir := t.TempDir()
	rig.Must(t, os.CopyFS(dir, os.DirFS("testdata/data")))
	const builds = "select string_agg(oid::regclass || ' ' || builds, ', ' order by oid) from gpgo_incremental_views"
	before := answer(t, dir, "", builds)
	if after := answer(t, dir, script(t, "change.sql"), builds); after != before {
		t.Errorf("the views had been built so often:\n%s\nand after more writes:\n%s", before, after)
	}
}
