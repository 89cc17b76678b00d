//go:build clients

package clients

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve builds and starts the real binary, with a password so that every client goes through SCRAM.
func serve(t *testing.T) (url string) {
	binary := filepath.Join(t.TempDir(), "gpgo")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/gpgo/gpgo/cmd/gpgo").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	server := exec.CommandContext(t.Context(), binary, "serve", "--data", t.TempDir(), "--port", "0", "--segments", "3")
	server.Env, server.Stderr = append(os.Environ(), "GPGO_PASSWORD=secret"), os.Stderr
	output, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's end has killed it
	for lines := bufio.NewScanner(output); url == "" && lines.Scan(); {
		_, url, _ = strings.Cut(lines.Text(), "psql ")
	}
	return url + "?password=secret"
}

// variables names a database as libpq's clients, and the journeys, look for it.
func variables(config *pgconn.Config) []string {
	return []string{
		"PGHOST=" + config.Host, fmt.Sprint("PGPORT=", config.Port), "PGUSER=" + config.User, "PGPASSWORD=" + config.Password,
		"PGDATABASE=" + config.Database, "PGTZ=UTC",
	}
}

func dsn(config *pgconn.Config) string {
	return fmt.Sprintf("host=%s port=%d user=%s password='%s' dbname=%s", config.Host, config.Port, config.User, config.Password, config.Database)
}

// run runs a journey, which checks its own results, and returns nothing but its failure.
func run(t *testing.T, config *pgconn.Config, command ...string) error {
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = "journeys", append(append(os.Environ(), "SCRATCH="+t.TempDir()), variables(config)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func TestClients(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PG_BIN")+string(os.PathListSeparator)+os.Getenv("PATH"))
	python, jdbc := cmp.Or(os.Getenv("PYTHON"), "/usr/bin/python3"), cmp.Or(os.Getenv("JDBC_JAR"), "/usr/share/java/postgresql.jar")
	targets := map[string]pgregress.Target{}
	for name, url := range map[string]string{"gpgo": serve(t), "postgres": os.Getenv("GPGO_TEST_POSTGRES")} {
		target, err := pgregress.Server(t.Context(), url)
		must(t, err)
		targets[name] = target
	}
	for client, command := range map[string][]string{
		"psql":       {"sh", "psql.sh"},
		"pgbench":    {"sh", "pgbench.sh"},
		"dbt":        {"psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", "dbt.sql", "-f", "dbt.sql"},
		"psycopg2":   {python, "with_psycopg2.py"},
		"psycopg3":   {python, "with_psycopg3.py"},
		"asyncpg":    {python, "with_asyncpg.py"},
		"sqlalchemy": {python, "with_sqlalchemy.py"},
		"django":     {python, "-B", "with_django.py"},
		"pgcli":      {python, "with_pgcli.py"},
		"jdbc":       {"java", "-ea", "-cp", jdbc, "Journey.java"},
		"node":       {"node", "journey.mjs"},
	} {
		for name, target := range targets {
			t.Run(client+"/"+name, func(t *testing.T) {
				must(t, target.WithDatabase(t.Context(), func(config *pgconn.Config) error { return run(t, config, command...) }))
			})
		}
	}
	for _, route := range [][2]string{{"postgres", "gpgo"}, {"gpgo", "gpgo"}, {"gpgo", "postgres"}} {
		t.Run("dump/"+route[0]+" to "+route[1], func(t *testing.T) {
			must(t, targets[route[0]].WithDatabase(t.Context(), func(from *pgconn.Config) error {
				return targets[route[1]].WithDatabase(t.Context(), func(to *pgconn.Config) error {
					return run(t, from, "sh", "dump.sh", dsn(to), route[0], route[1])
				})
			}))
		})
	}
	// Debian's exporter asks PostgreSQL 17 and later for columns that they have lost, so it runs on gpgo alone.
	t.Run("exporter", func(t *testing.T) {
		must(t, targets["gpgo"].WithDatabase(t.Context(), func(config *pgconn.Config) error { return run(t, config, "sh", "exporter.sh") }))
	})
	t.Run("round trip", func(t *testing.T) {
		must(t, targets["postgres"].WithDatabase(t.Context(), func(from *pgconn.Config) error {
			return targets["gpgo"].WithDatabase(t.Context(), func(through *pgconn.Config) error {
				return targets["postgres"].WithDatabase(t.Context(), func(back *pgconn.Config) error {
					return run(t, from, "sh", "round_trip.sh", dsn(through), dsn(back))
				})
			})
		}))
	})
}
