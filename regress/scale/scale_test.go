package scale

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
)

// site is a server on which a scenario of some size runs.
type site struct {
	*testing.B
	size   int
	config gpgo.Config
	server *gpgo.Server
	conn   *pgconn.PgConn
	steps  []string
	took   []time.Duration
}

func (s *site) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) connect() *pgconn.PgConn {
	conn, err := pgconn.Connect(s.Context(), s.server.URL())
	s.must(err)
	return conn
}

func (s *site) start() {
	var err error
	s.server, err = gpgo.Start(s.config)
	s.must(err)
	s.conn = s.connect()
}

func (s *site) exec(sql string) { s.must(s.conn.Exec(s.Context(), sql).Close()) }

// used returns the processor time of the server and the benchmark, which waits for the disk and other programs do not disturb.
func (s *site) used() time.Duration {
	var usage syscall.Rusage
	s.must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (s *site) step(name string, run func()) {
	before := s.used()
	run()
	s.steps, s.took = append(s.steps, name), append(s.took, s.used()-before)
}

func numbered(text string, n int) string { return strings.ReplaceAll(text, "#", fmt.Sprint(n)) }

// once times a statement in which # stands for the size.
func (s *site) once(name, sql string) { s.step(name, func() { s.exec(numbered(sql, s.size)) }) }

// repeat times a statement in which # counts from 1.
func (s *site) repeat(name string, times int, sql string) {
	s.step(name, func() {
		for i := range times {
			s.exec(numbered(sql, i+1))
		}
	})
}

// client times one of PostgreSQL's programs, which is in PG_BIN or on the path.
func (s *site) client(name, program string, args ...string) {
	s.step(name, func() {
		s.must(exec.CommandContext(s.Context(), filepath.Join(os.Getenv("PG_BIN"), program), append(args, s.server.URL())...).Run())
	})
}

// list joins an item for each number up to the size.
func (s *site) list(item string) string {
	items := make([]string, s.size)
	for i := range items {
		items[i] = numbered(item, i+1)
	}
	return strings.Join(items, ", ")
}

// measure prints the times of a scenario's steps at two sizes.
func measure(b *testing.B, usual int, scenario func(*site)) {
	for b.Loop() {
		small, large := &site{size: usual}, &site{size: 10 * usual}
		for _, s := range []*site{small, large} {
			s.B, s.config = b, gpgo.Config{Dir: b.TempDir(), Segments: 2, MemoryLimit: 2 << 30, MaxConnections: 2 * s.size}
			s.start()
			scenario(s)
			s.must(s.server.Close())
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "\n%s, CPU ms\t%d\t%d\tgrowth\n", b.Name(), small.size, large.size)
		for i, name := range small.steps {
			before, after := small.took[i].Seconds()*1000, large.took[i].Seconds()*1000
			fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.1f\n", name, before, after, after/before)
		}
		large.must(table.Flush())
	}
}

func BenchmarkTables(b *testing.B) {
	measure(b, 500, func(s *site) {
		s.exec("create schema app; alter database postgres set search_path = app; set search_path = app")
		s.repeat("create each", s.size, "create table t# (id serial primary key, name text not null, price numeric check (price > 0), at date)")
		s.repeat("insert into each", s.size, "insert into t# (name) values ('a')")
		s.repeat("500 commits", 500, "insert into t1 (name) values ('#')")
		s.repeat("500 queries", 500, "select upper(name), count(*) from t1 where id = # group by 1")
		s.repeat("100 temporary tables", 100, "create temp table scratch (a int) on commit drop")
		s.repeat("100 lookups of columns", 100, "select column_name from information_schema.columns where table_name = 't#'")
		s.once("checkpoint", "checkpoint")
		s.step("2 idle seconds", func() { time.Sleep(2 * time.Second) })
		s.step("restart", func() {
			s.must(s.server.Close())
			s.start()
		})
		s.client(`\d t1`, "psql", "-Xc", `\d t1`)
		s.client(`\dt+`, "psql", "-Xc", `\dt+`)
		s.client("pg_dump", "pg_dump")
		s.once("grant on all", "grant select on all tables in schema app to public")
		s.repeat("drop half", s.size/2, "drop table t#")
		s.once("drop the schema", "drop schema app cascade")
	})
}

func BenchmarkColumns(b *testing.B) {
	measure(b, 159, func(s *site) {
		s.once("create", "create table wide (id int primary key, "+s.list("c# int default #")+")")
		s.once("load 10,000 rows", "insert into wide select g, "+s.list("g + #")+" from generate_series(1, 10000) g")
		s.repeat("100 inserts", 100, "insert into wide (id) values (-#)")
		s.repeat("100 updates", 100, "update wide set c1 = 0 where id = #")
		s.repeat("100 lookups", 100, "select * from wide where id = #")
		s.once("sum each", "select "+s.list("sum(c#)")+" from wide")
		s.once("distinct", "select count(*) from (select distinct * from wide) d")
		s.once("view", "create view v as select * from wide; select * from v limit 1; select pg_get_viewdef('v')")
		s.once("checkpoint", "checkpoint")
		s.client("pg_dump", "pg_dump")
	})
}

func BenchmarkRows(b *testing.B) {
	measure(b, 200_000, func(s *site) {
		s.exec("create table parent (id int primary key, n int, name text unique); create table child (id int references parent on delete cascade)")
		s.once("insert under two keys", "insert into parent select g, 0, 'name ' || g from generate_series(1, #) g")
		s.once("insert under a foreign key", "insert into child select generate_series(1, #)")
		s.once("update", "update parent set n = 1")
		s.once("upsert", "insert into parent select 2 * g from generate_series(1, #) g on conflict (id) do update set n = 2")
		s.once("merge", "merge into parent p using child c on p.id = c.id when matched then update set n = 3")
		s.once("delete with cascade", "delete from parent")
	})
}

func BenchmarkStatementsInOneTransaction(b *testing.B) {
	measure(b, 1000, func(s *site) {
		s.exec("create table t (id int primary key, n int); begin")
		s.repeat("inserts", s.size, "insert into t values (#, 0)")
		s.repeat("updates", s.size, "update t set n = 1 where id = #")
		s.repeat("updates of one row", s.size, "update t set n = # where id = 1")
		s.repeat("savepoints", s.size, "savepoint s; insert into t values (-#); release s")
		s.repeat("deletes", s.size, "delete from t where id = #")
		s.once("commit", "commit")
	})
}

func BenchmarkConnections(b *testing.B) {
	measure(b, 100, func(s *site) {
		s.exec(numbered("create table t (id int primary key, n int); insert into t select generate_series(1, #), 0", s.size))
		conns := make([]*pgconn.PgConn, s.size)
		s.step("connect", func() {
			for i := range conns {
				conns[i] = s.connect()
			}
		})
		together := func(name string, times int, sql string) {
			s.step(name, func() {
				var clients sync.WaitGroup
				for i, conn := range conns {
					clients.Go(func() {
						for range times {
							if err := conn.Exec(s.Context(), numbered(sql, i+1)).Close(); err != nil {
								s.Error(err)
							}
						}
					})
				}
				clients.Wait()
			})
		}
		together("each reads 20 times", 20, "select n from t where id = #")
		together("each updates its row 10 times", 10, "update t set n = n + 1 where id = #")
		together("each updates the same row", 1, "update t set n = n + 1 where id = 1")
	})
}
