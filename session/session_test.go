package session_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/regress/rig"
)

func connect(t *testing.T, url, setup string) *pgx.Conn {
	t.Helper()
	conn := rig.Connect(t, url)
	rig.Must(t, conn.PgConn().Exec(t.Context(), setup).Close())
	return conn
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

// changes leave the sum of accounts' balances as it is, and its names in place.
var changes = []string{
	"alter table accounts add extra int default 1; alter table accounts drop extra",
	"alter table accounts alter balance type numeric; alter table accounts alter balance type int",
	"alter table accounts set distributed randomly", "alter table accounts set distributed by (id)",
	"create index by_balance on accounts (balance); drop index by_balance",
	"lock accounts; create table copy (like accounts including all); insert into copy table accounts; drop table accounts; alter table copy rename to accounts",
	"lock accounts; create temp table saved on commit drop as table accounts; truncate accounts; insert into accounts table saved",
	"create incremental materialized view total as select sum(balance) from accounts; drop materialized view total",
	"create or replace function twice(int) returns int language sql as 'select $1 + $1'",
	"grant select on accounts to public", "revoke select on accounts from public", "vacuum accounts", "checkpoint",
}

func TestDDLUnderBusyClients(t *testing.T) {
	ctx, url := t.Context(), rig.Start(t, gpgo.Config{Segments: 3})
	connect(t, url, `create table accounts (id int primary key, balance int); insert into accounts select generate_series(1, 100), 10;
		create function twice(int) returns int language sql as 'select 2 * $1'`)
	expect := func(conn *pgx.Conn, want int, sql string, args ...any) error {
		var got int
		err := conn.QueryRow(ctx, sql, args...).Scan(&got)
		if err == nil && got != want {
			return fmt.Errorf("%s gave %d, not %d", sql, got, want)
		}
		return err
	}
	change := func(conn *pgx.Conn, random *rand.Rand) error {
		return conn.PgConn().Exec(ctx, changes[random.IntN(len(changes))]).Close()
	}
	clients := []func(*pgx.Conn, *rand.Rand) error{
		change, change,
		func(conn *pgx.Conn, _ *rand.Rand) error {
			return expect(conn, 2000, "select sum(twice(balance)) from accounts where id > $1", 0)
		},
		func(conn *pgx.Conn, random *rand.Rand) error {
			return expect(conn, 2, `with moved as (update accounts set balance = balance + sign(id - $1::int - 0.5) where id in ($1, $1 + 1) returning 1)
				select count(*) from moved`, 1+random.IntN(99))
		},
		func(conn *pgx.Conn, _ *rand.Rand) error {
			return pgx.BeginFunc(ctx, conn, func(pgx.Tx) error {
				_, err := conn.Exec(ctx, "declare c cursor for select sum(balance) over (order by id) from accounts order by id; move 99 in c")
				if err != nil {
					return err
				}
				return expect(conn, 1000, "fetch c", pgx.QueryExecModeSimpleProtocol)
			})
		},
		func(conn *pgx.Conn, _ *rand.Rand) error {
			return expect(conn, 2, `select count(*) from information_schema.columns where table_name = 'accounts'
				and (select count(*) from pg_stat_activity full join pg_locks using (pid)) > 0`)
		},
	}
	var running sync.WaitGroup
	end := time.Now().Add(time.Duration(rig.Scale(1, 60)) * time.Second)
	for i, client := range clients {
		conn, random := connect(t, url, ""), rand.New(rand.NewPCG(uint64(i), 0))
		running.Go(func() {
			for time.Now().Before(end) {
				// Two changes may deadlock as they strengthen their locks.
				if err := client(conn, random); err != nil && (i > 1 || sqlState(err) != "40P01") {
					t.Errorf("client %d: %v", i, err)
					return
				}
			}
		})
	}
	running.Wait()
}

// A statement checks its right to a table before it waits for the lock, and so may meet one that has just been dropped.
func TestDDLFollowsAReplacedTable(t *testing.T) {
	ctx, url := t.Context(), rig.Start(t, gpgo.Config{Segments: 1})
	const create = "create table t (k int); create policy p on t using (true)"
	connect(t, url, create)
	var running sync.WaitGroup
	end := time.Now().Add(time.Duration(rig.Scale(1, 20)) * time.Second)
	for _, sql := range slices.Repeat([]string{
		"drop table t; " + create,
		"alter table t alter k drop default",
		"comment on table t is 'replaced often'",
		"comment on policy p on t is 'replaced often'",
		"lock t; create index i on t (k); drop index i",
		"truncate t",
		"insert into t values (1)",
		"select count(*) from t",
		"grant select on all tables in schema public to public",
	}, 3) {
		conn := connect(t, url, "")
		running.Go(func() {
			for time.Now().Before(end) {
				if err := conn.PgConn().Exec(ctx, sql).Close(); err != nil {
					t.Errorf("%s: %v", sql, err)
					return
				}
			}
		})
	}
	running.Wait()
}

func metric(t *testing.T, name string) float64 {
	families, err := metrics.Registry.Gather()
	rig.Must(t, err)
	for _, family := range families {
		if m := family.Metric[0]; family.GetName() == name {
			return m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	t.Fatal("there is no metric", name)
	return 0
}

func TestCancelledSpillsLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	conn := connect(t, rig.Start(t, gpgo.Config{Dir: dir, Segments: 3, MemoryLimit: gpgo.MinMemoryLimit}),
		"create view endless as select g, repeat('x', 200) || g as pad from generate_series(1, 1e12::int8) g")
	for _, sql := range []string{
		"select * from endless order by pad",
		"select count(*) from (select pad, max(g) from endless group by pad) groups",
		"select count(*) from endless a join endless b using (pad)",
		"select max(pad) over (partition by g % 10 order by g) from endless",
		"with shared as materialized (table endless) select count(*) from shared a, shared b where a.g < b.g",
	} {
		before, result := metric(t, "gpgo_spill_bytes_total"), make(chan error, 1)
		go func() { result <- conn.PgConn().Exec(context.Background(), sql).Close() }()
		for metric(t, "gpgo_spill_bytes_total") == before && len(result) == 0 {
			time.Sleep(time.Millisecond)
		}
		rig.Must(t, conn.PgConn().CancelRequest(t.Context()))
		if err := <-result; sqlState(err) != "57014" {
			t.Errorf("%s: %v", sql, err)
		}
		if reserved, files := metric(t, "gpgo_statement_memory_bytes"), spillFiles(t, dir); reserved != 0 || files != nil {
			t.Errorf("%s: left %v bytes reserved, and the files %v", sql, reserved, files)
		}
	}
}

// spillFiles returns a data directory's temporary files, also those that are deleted and still open.
func spillFiles(t *testing.T, dir string) (files []string) {
	entries, err := os.ReadDir(dir + "/spill")
	rig.Must(t, err)
	for _, e := range entries {
		files = append(files, e.Name())
	}
	descriptors, _ := os.ReadDir("/proc/self/fd") // only Linux has it
	for _, fd := range descriptors {
		if target, _ := os.Readlink("/proc/self/fd/" + fd.Name()); strings.HasPrefix(target, dir+"/spill/") {
			files = append(files, target)
		}
	}
	return files
}

func TestPasswordGivenAtStartWins(t *testing.T) {
	config := gpgo.Config{Dir: t.TempDir(), Password: "given"}
	session := func(sql string) (verifier string, warnings int) {
		server, err := gpgo.Start(config)
		rig.Must(t, err)
		settings, err := pgconn.ParseConfig(server.URL())
		rig.Must(t, err)
		settings.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) { warnings++ }
		conn, err := pgconn.ConnectConfig(t.Context(), settings)
		rig.Must(t, err)
		results, err := conn.Exec(t.Context(), "select rolpassword from pg_authid; "+sql).ReadAll()
		rig.Must(t, errors.Join(err, server.Close()))
		return string(results[0].Rows[0][0]), warnings
	}
	first, _ := session("")
	if second, warnings := session("alter role postgres password 'changed'"); second != first || warnings != 1 {
		t.Errorf("a restart turned %s into %s, and ALTER ROLE gave %d warnings", first, second, warnings)
	}
	session("") // which logs in with the given one
}

func TestDatabasesLimitTheirConnections(t *testing.T) {
	url := rig.Start(t, gpgo.Config{})
	admin := connect(t, url, "create role guest login")
	for _, step := range [][2]string{
		{"create database shop connection limit 1", "<nil>"}, {"select", "53300"},
		{"alter database shop connection limit -1", "<nil>"}, {"alter database shop allow_connections false", "55000"},
	} {
		rig.Must(t, admin.PgConn().Exec(t.Context(), step[0]).Close())
		config := admin.Config()
		config.User, config.Database = "guest", "shop"
		guest, err := pgx.ConnectConfig(t.Context(), config)
		if err == nil {
			defer guest.Close(t.Context())
		}
		if sqlState(err) != step[1] {
			t.Errorf("after %s, connecting gave %v, not %s", step[0], err, step[1])
		}
	}
}
