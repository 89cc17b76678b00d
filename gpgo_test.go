package gpgo_test

import (
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
)

func start(t *testing.T, config gpgo.Config) *gpgo.Server {
	t.Helper()
	server, err := gpgo.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func connect(t *testing.T, url string, setup string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		_, err = conn.Exec(t.Context(), setup)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestPgxModes(t *testing.T) {
	type row struct {
		ID    int64
		Name  string
		Score *float64
		At    time.Time
		Tags  []string
		Data  []byte
	}
	server := start(t, gpgo.Config{})
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		ctx := t.Context()
		conn := connect(t, server.URL()+"?default_query_exec_mode="+mode,
			"create temp table t (id int8 primary key, name varchar(20), score float8, at timestamp, tags text[], data bytea)")
		want := row{1, "it's é", nil, time.Date(2020, 2, 29, 1, 2, 3, 4000, time.UTC), []string{"a,b", ""}, []byte{0, 255}}
		batch := &pgx.Batch{}
		batch.Queue("insert into t values ($1, $2, $3, $4, $5, $6)", want.ID, want.Name, want.Score, want.At, want.Tags, want.Data)
		if err := conn.SendBatch(ctx, batch).Close(); err != nil {
			t.Fatal(mode, err)
		}
		copied := [][]any{{2, want.Name, want.Score, want.At, want.Tags, want.Data}}
		if _, err := conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"id", "name", "score", "at", "tags", "data"}, pgx.CopyFromRows(copied)); err != nil {
			t.Fatal(mode, err)
		}
		for want.ID = 1; want.ID <= 2; want.ID++ {
			rows, _ := conn.Query(ctx, "select * from t where id = $1", want.ID)
			if got, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[row]); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, %v; want %v", mode, got, err, want)
			}
		}
		conn.Close(ctx)
	}
}

func TestTypesSurviveRestart(t *testing.T) {
	dir := t.TempDir()
	first := start(t, gpgo.Config{Dir: dir})
	connect(t, first.URL(), `create type mood as enum ('sad', 'ok'); create domain moods as mood[] check (cardinality(value) < 3);
		create type entry as (m moods, n numeric(4, 1)); create function best() returns mood language sql as $$select 'ok'::mood$$;
		create table t (id serial, e entry, m mood default best()); create view v as select * from t; create temp table scratch ();
		alter type mood add value 'meh' before 'ok'; alter table t rename e to renamed; insert into t (renamed) values ('("{meh}",1.25)')`)
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	var got string
	conn := connect(t, start(t, gpgo.Config{Dir: dir}).URL(), "insert into t default values")
	if err := conn.QueryRow(t.Context(), "select string_agg(v::text, ' ' order by id) from v").Scan(&got); err != nil {
		t.Fatal(err)
	}
	if want := `(1,"({meh},1.3)",ok) (2,,ok)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

var mixedWork = []string{
	"update accounts set balance = balance + 1 where id = $1",
	"begin; update accounts set balance = balance - 1 where id = $1; insert into events values ($1, 'x'); rollback",
	"select count(*), sum(balance) from accounts a join accounts b using (balance) where a.id < $1",
	"insert into events values ($1, 'y'); delete from events where account = $1",
	"begin; declare c cursor for select * from accounts where id <> $1 order by balance; fetch 3 from c; commit",
	"create temp table mine as select $1::int; select count(*) from pg_class; drop table mine",
}

// TestManyConnections runs for five minutes under GPGO_TEST_LONG.
func TestManyConnections(t *testing.T) {
	connections, duration := 20, time.Second
	if os.Getenv("GPGO_TEST_LONG") != "" {
		connections, duration = 200, 5*time.Minute
	}
	url := start(t, gpgo.Config{Segments: 3, MemoryLimit: 1 << 30}).URL() + "?default_query_exec_mode=simple_protocol"
	admin := connect(t, url, `create table accounts (id int primary key, balance int); create table events (account int, note text);
		insert into accounts select g, g from generate_series(0, 999) g`)
	usage := func() (goroutines int, heap uint64) {
		for _, sql := range []string{"checkpoint", "vacuum"} {
			if _, err := admin.Exec(t.Context(), sql); err != nil {
				t.Fatal(err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), stats.HeapAlloc
	}
	goroutinesBefore, heapBefore := usage()
	var workers sync.WaitGroup
	end := time.Now().Add(duration)
	for seed := range uint64(connections) {
		conn, random := connect(t, url, ""), rand.New(rand.NewPCG(seed, 0))
		workers.Go(func() {
			defer conn.Close(t.Context())
			for time.Now().Before(end) {
				sql := mixedWork[random.IntN(len(mixedWork))]
				if _, err := conn.Exec(t.Context(), sql, random.IntN(1000)); err != nil {
					t.Errorf("%s: %v", sql, err)
					return
				}
			}
		})
	}
	workers.Wait()
	// The caches of plans and columns may keep what they have gained.
	const cacheRoom, backgroundJobs = 64 << 20, 3
	goroutines, heap := usage()
	for tries := 0; tries < 100 && goroutines > goroutinesBefore+backgroundJobs; tries++ {
		time.Sleep(100 * time.Millisecond)
		goroutines, heap = usage()
	}
	t.Logf("goroutines %d, then %d; heap %d kB, then %d kB", goroutinesBefore, goroutines, heapBefore>>10, heap>>10)
	if goroutines > goroutinesBefore+backgroundJobs || heap > heapBefore+cacheRoom {
		t.Error("goroutines or memory have leaked")
	}
}
