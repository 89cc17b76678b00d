// Package frozen compares a data directory that a release wrote with one that this code has just written by the same script.
//
// This package is part of the engine's inside and has no stable API.
package frozen

import (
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

// Write runs a script, and restarts the server at each \connect, which moves the commit log to its tables.
func Write(t *testing.T, dir, script string) {
	for _, section := range strings.Split(script, "\n\\connect ")[1:] {
		database, text, _ := strings.Cut(section, "\n")
		Serve(t, dir, 3, func(url string) { Run(t, url, database, text) })
	}
}

// Keep copies a directory, to be frozen, to one that is new.
func Keep(t *testing.T, dir, to string) {
	rig.Must(t, os.Remove(filepath.Join(dir, "RESERVE")))
	rig.Must(t, os.CopyFS(to, os.DirFS(dir)))
}

// Copy returns a copy of testdata/data.
func Copy(t *testing.T) string {
	dir := t.TempDir()
	rig.Must(t, os.CopyFS(dir, os.DirFS("testdata/data")))
	return dir
}

// Exercise is the scripts by which two directories are compared.
type Exercise struct {
	// Catalog describes the objects of any database. History and Change run in the database postgres.
	Catalog, History, Change string
}

// Compare fails unless two directories hold the same, before and after more writes on another number of segments.
func (e Exercise) Compare(t *testing.T, frozen, fresh string) {
	got, want := e.run(t, frozen), e.run(t, fresh)
	for i := range want {
		if i == len(got) || got[i] != want[i] {
			t.Fatalf("the frozen directory gives\n%s\nand a fresh one\n%s", strings.Join(got[i:min(i+1, len(got))], ""), want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("the frozen directory also gives\n%s", got[len(want)])
	}
}

func (e Exercise) run(t *testing.T, dir string) (results []string) {
	Check(t, dir)
	Serve(t, dir, 2, func(url string) {
		for _, change := range []string{"", e.Change, "vacuum;"} {
			results = append(results, Run(t, url, "postgres", change)...)
			results = append(results, Run(t, url, "postgres", e.History)...)
			for _, database := range []string{"postgres", "second"} {
				results = append(results, Run(t, url, database, e.Catalog+readAll(t, url, database))...)
			}
		}
	})
	Check(t, dir)
	return results
}

// readAll returns a script that prints every relation, and fails if an incremental view differs from its query.
func readAll(t *testing.T, url, database string) string {
	rows, _ := rig.Connect(t, url+"?dbname="+database).Query(t.Context(), `
		select c.oid::regclass::text, case when v.oid is not null then rtrim(pg_get_viewdef(c.oid), ';') else '' end
		from pg_class c join pg_namespace n on n.oid = relnamespace left join gpgo_incremental_views v on v.oid = c.oid
		where relkind in ('r', 'p', 'v', 'm', 'S') and relispopulated and nspname in ('public', 'shop', 'later') order by 1`)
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

// Check fails the test unless gpgo check would pass.
func Check(t *testing.T, dir string) {
	report, err := session.Check(t.Context(), dir)
	if rig.Must(t, err); report.Problems != nil {
		t.Fatal(report.Problems)
	}
}

// Serve runs a server on a directory while use does.
func Serve(t *testing.T, dir string, segments int, use func(url string)) {
	server, err := gpgo.Start(gpgo.Config{Dir: dir, Segments: segments})
	rig.Must(t, err)
	defer func() { rig.Must(t, server.Close()) }()
	use(server.URL())
}

// Script returns a file of testdata.
func Script(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	rig.Must(t, err)
	return string(text)
}

// Run returns each statement of a script with its output. Just those after a line "-- fails" must fail.
func Run(t *testing.T, url, database, text string) (results []string) {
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
