package wire_test

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"github.com/gpgo/gpgo"
)

func TestSimpleQuery(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}), "options", `-c application_name=a\ b --lock-timeout=5s`, "TIMEZONE", "Asia/Tokyo")
	p.query("-- ping").expect("EmptyQueryResponse | Ready I")
	p.query("create table t (a int); insert into t values (1); select 1 / 0").expect("CREATE TABLE | INSERT 0 1 | Fields ?column?:23 | ERROR 22012 | Ready I")
	p.query("select 'é' from t").expect("ERROR 42P01 @17 | Ready I")
	p.query("begin; set timezone = 'UTC'").expect("BEGIN | SET | TimeZone=UTC | Ready T")
	p.query("nonsense").expect("ERROR 42601 @1 | TimeZone=Asia/Tokyo | Ready E")
	p.query("select 1").expect("ERROR 25P02 | Ready E")
	p.query("commit").expect("ROLLBACK | Ready I")
	p.query("set lock_timeout = 0; reset all; show lock_timeout; show application_name").
		expect(`SET | RESET | Fields lock_timeout:25 | ["5s"] | SHOW | Fields application_name:25 | ["a b"] | SHOW | Ready I`)
	p.query("select 1; vacuum").expect(`Fields ?column?:23 | ["1"] | SELECT 1 | ERROR 25001 | Ready I`)
	p.query("create rule x as on insert to t do nothing").expect("ERROR 0A000 | Ready I")
}

func TestPipelineIsOneTransaction(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t (a int primary key)").expect("CREATE TABLE | Ready I")
	p.run("insert into t values (1)").run("insert into t values (1)").run("insert into t values (2)").sync().run("insert into t values (3)").sync()
	p.expect("ParseComplete | BindComplete | INSERT 0 1 | ParseComplete | BindComplete | ERROR 23505 | Ready I")
	p.expect("ParseComplete | BindComplete | INSERT 0 1 | Ready I")
	p.run("table t").send(&pgproto3.Flush{}).expect(`ParseComplete | BindComplete | ["3"] | SELECT 1`)
	p.run("").sync().expect("ParseComplete | BindComplete | EmptyQueryResponse | Ready I")
	p.run("insert into t values (4)").run("vacuum").sync().expect("ParseComplete | BindComplete | INSERT 0 1 | ParseComplete | BindComplete | ERROR 25001 | Ready I")
	p.run("select 1; select 2").sync().expect("ERROR 42601 | Ready I")
}

func TestParameters(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t (a int2, b varchar(3), d date)").expect("CREATE TABLE | Ready I")
	for sql, want := range map[string]string{
		"insert into t values ($1, $2, $3)":                    "Params [21 1043 1082] | NoData",
		"select $1, a from t where a = any ($2) limit $3":      "Params [25 1005 20] | Fields ?column?:25 a:21",
		"select d from t where d in ($1, $2) and b like $3":    "Params [1082 1082 25] | Fields d:1082",
		"update t set a = case when $1 then $2 else a end":     "Params [16 21] | NoData",
		"select 1 from t where (a, d) > ($1, $2)":              "Params [21 1082] | Fields ?column?:23",
		"insert into t (d) select $1 returning a":              "Params [1082] | Fields a:21",
		"explain select length($1) union select $2 order by 1": "Params [25 23] | Fields QUERY PLAN:25",
	} {
		p.send(&pgproto3.Parse{Query: sql}, &pgproto3.Describe{ObjectType: 'S'}).sync().expect("ParseComplete | " + want + " | Ready I")
	}
	p.send(&pgproto3.Parse{Query: "select $2::int"}).sync().expect("ERROR 42P18 | Ready I")
	p.send(&pgproto3.Parse{Name: "s", Query: "select $1::int2 + 1, $2::text"}).sync().expect("ParseComplete | Ready I")
	bind := func(first string) *pgproto3.Bind {
		return &pgproto3.Bind{PreparedStatement: "s", ParameterFormatCodes: []int16{1, 0}, Parameters: [][]byte{[]byte(first), {}}, ResultFormatCodes: []int16{1}}
	}
	p.send(bind("\x01\x00"), &pgproto3.Execute{}).sync().expect(`BindComplete | ["\x00\x00\x01\x01" ""] | SELECT 1 | Ready I`)
	p.send(bind("\x01\x00\x00"), &pgproto3.Execute{}).sync().expect("ERROR 22P03 | Ready I")
	p.send(&pgproto3.Bind{PreparedStatement: "s"}).sync().expect("ERROR 08P01 | Ready I")
	p.send(&pgproto3.Close{ObjectType: 'S', Name: "s"}, bind("")).sync().expect("CloseComplete | ERROR 26000 | Ready I")
}

func TestPreparedStatementFollowsDDL(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t as select 1 as a").expect("SELECT 1 | Ready I")
	p.send(&pgproto3.Parse{Name: "s", Query: "table t"}).sync().expect("ParseComplete | Ready I")
	execute := func() *peer { return p.send(&pgproto3.Bind{PreparedStatement: "s"}, &pgproto3.Execute{}).sync() }
	execute().expect(`BindComplete | ["1"] | SELECT 1 | Ready I`)
	p.query("create temp table t as select 2 as a").expect("SELECT 1 | Ready I")
	execute().expect(`BindComplete | ["2"] | SELECT 1 | Ready I`)
	p.query("alter table t add b int").expect("ALTER TABLE | Ready I")
	execute().expect("ERROR 0A000 | Ready I")
}

func TestSuspendedPortals(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t as select generate_series(1, 3) as a; begin").expect("SELECT 3 | BEGIN | Ready T")
	p.send(&pgproto3.Parse{Query: "select a from t order by a"}, &pgproto3.Bind{DestinationPortal: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1})
	p.sync().expect(`ParseComplete | BindComplete | ["1"] | PortalSuspended | Ready T`)
	p.send(&pgproto3.Parse{Query: "delete from t returning 0"}, &pgproto3.Bind{}, &pgproto3.Execute{MaxRows: 1})
	p.sync().expect(`ParseComplete | BindComplete | ["0"] | PortalSuspended | Ready T`)
	p.query("move 1 in p").expect("MOVE 1 | Ready T")
	p.send(&pgproto3.Execute{Portal: "p", MaxRows: 5}).sync().expect(`["3"] | SELECT 1 | Ready T`)
	p.query("commit; table t").expect("COMMIT | Fields a:23 | SELECT 0 | Ready I")
	p.send(&pgproto3.Execute{Portal: "p"}).sync().expect("ERROR 34000 | Ready I")
}

func TestCopy(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t (a int, b text); copy t from stdin").expect("CREATE TABLE | CopyInResponse")
	for _, b := range []byte("1\té\n2\t\\N\n") {
		p.send(&pgproto3.CopyData{Data: []byte{b}})
	}
	p.send(&pgproto3.CopyDone{}).expect("COPY 2 | Ready I")
	p.run("copy t from stdin").sync().expect("ParseComplete | BindComplete | CopyInResponse")
	p.send(&pgproto3.CopyData{Data: []byte("3\tx\n")}, &pgproto3.CopyFail{Message: "no"}).sync().expect("ERROR 57014 | Ready I")
	p.query("copy t from stdin").send(&pgproto3.CopyData{Data: []byte("4\tx\nbad\tx\n")}, &pgproto3.CopyDone{}).expect("CopyInResponse | ERROR 22P02 | Ready I")
	p.query("copy t to stdout").expect("CopyOutResponse | CopyData | CopyData | CopyDone | COPY 2 | Ready I")
	p.query("select max(b) from t").expect(`Fields max:25 | ["é"] | SELECT 1 | Ready I`)
}

func TestNoticesOfTriggersDuringCopy(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query(`create table t (a text);
		create function say() returns trigger language plpgsql as $$ begin if left(new.a, 1) = '!' then raise notice 'here'; end if; return new; end $$;
		create trigger say before insert on t for each row execute function say();
		copy t from stdin`).expect("CREATE TABLE | CREATE FUNCTION | CREATE TRIGGER | CopyInResponse")
	// There is enough for the first notice to be sent while input is still being read.
	const rows = 20_000
	data := "!\n" + strings.Repeat(strings.Repeat("x", 200)+"\n", rows)
	p.send(&pgproto3.CopyData{Data: []byte(data)})
	p.send(&pgproto3.CopyData{Data: []byte("!\n")}, &pgproto3.CopyDone{}).expect(fmt.Sprintf("NOTICE 00000 | NOTICE 00000 | COPY %d | Ready I", rows+2))
}

func TestCancelAndTerminate(t *testing.T) {
	server := start(t, gpgo.Config{})
	p, watcher := connect(t, server), connect(t, server)
	p.query("select pg_sleep(600)")
	watcher.await("exists (select from pg_stat_activity where state = 'active' and query like 'select pg_sleep%')")
	dial(t, server).send(&pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: p.key.SecretKey}).expect("closed")
	cancelled := func() {
		if reply := p.next(); reply != "ERROR 57014" {
			p.expect("ERROR 57014") // it may follow the description of the result
		}
		p.expect("Ready I")
	}
	cancelled()
	p.query("set statement_timeout = 5; select count(*) from generate_series(1, 1e12::int8)").expect("SET")
	cancelled()
	watcher.query(fmt.Sprintf("select pg_terminate_backend(%d) as ok", p.key.ProcessID)).expect(`Fields ok:16 | ["t"] | SELECT 1 | Ready I`)
	p.expect("FATAL 57P01 | closed")
	connect(t, server, "idle_in_transaction_session_timeout", "1").query("begin").expect("BEGIN | Ready T | FATAL 25P03 | closed")
}

func TestClientsThatVanish(t *testing.T) {
	server := start(t, gpgo.Config{})
	watcher := connect(t, server)
	watcher.query("create table t (a int)").expect("CREATE TABLE | Ready I")
	for sql, replies := range map[string]string{
		"select pg_try_advisory_lock(1) as ok":  `Fields ok:16 | ["t"] | SELECT 1 | Ready T`,
		"copy t from stdin":                     "CopyInResponse",
		"select generate_series(1, 1e12::int8)": `Fields generate_series:20 | ["1"]`,
	} {
		p := connect(t, server)
		p.query("create temp table mine (); commit; begin; insert into t values (1); " + sql).
			expect("CREATE TABLE | WARNING 25P01 | COMMIT | BEGIN | INSERT 0 1 | " + replies)
		p.Close()
		watcher.await("(select count(*) = 1 from pg_stat_activity)")
		watcher.await("not exists (table t) and not exists (select from pg_class where relname = 'mine') and not exists (select from pg_locks where pid <> pg_backend_pid())")
	}
}

func TestBadMessages(t *testing.T) {
	server := start(t, gpgo.Config{MaxConnections: 20})
	connect(t, server).raw("?\x00\x00\x00\x04").expect("FATAL 08P01 | closed")
	connect(t, server).raw("Q\x00\x00\x00\x01").expect("FATAL 08P01 | closed")
	connect(t, server).raw("Q\x7f\xff\xff\xff").expect("FATAL 08P01 | closed")
	connect(t, server).raw("B\x00\x00\x00\x05x").sync().expect("ERROR 08P01 | Ready I")
	connect(t, server).query("select '\xff'").expect("ERROR 22021 | Ready I")
	dial(t, server).raw("\x00\x10\x00\x00").expect("FATAL 08P01 | closed")
	dial(t, server).raw("\x00\x00\x00\x08\x00\x02\x00\x00").expect("FATAL 0A000 | closed")
	dial(t, server).send(startup("database", "nothing")).expect("AuthenticationOk | FATAL 3D000 | closed")
	dial(t, server).send(startup("user", "nobody")).expect("AuthenticationOk | FATAL 28000 | closed")
	dial(t, server).send(startup("nothing", "1")).expect("AuthenticationOk | FATAL 42704 | closed")
	truncated := connect(t, server).raw("Q\x00\x00\x10\x00select")
	if err := truncated.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	truncated.expect("closed")
}

func TestLimits(t *testing.T) {
	server := start(t, gpgo.Config{MaxConnections: 1})
	p := connect(t, server)
	dial(t, server).send(startup()).expect("AuthenticationOk | FATAL 53300 | closed")
	list := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i+1)
		}
		return strings.Join(items, ",")
	}
	for _, sql := range []string{
		"select 1" + strings.Repeat("+1", 20_000), "select 1" + strings.Repeat("::int", 20_000), "select " + strings.Repeat("not ", 20_000) + "true",
		"select " + strings.Repeat("(", 20_000) + "1" + strings.Repeat(")", 20_000), "select 1" + strings.Repeat(" union select 1", 20_000),
	} {
		// The error has a position if the grammar's own stack is what overflows.
		if got := p.query(sql).next(); !strings.HasPrefix(got, "ERROR 54001") {
			t.Fatalf("%.20s gives %s", sql, got)
		}
		p.expect("Ready I")
	}
	p.query("select '" + strings.Repeat("[", 2_000_000) + "'::jsonb").expect("ERROR 54001 @8 | Ready I")
	p.query("select to_char(now(), repeat('Y', 100001))").expect("Fields to_char:25 | ERROR 54000 | Ready I")
	p.query("select repeat('x', 2000000000)").expect("Fields repeat:25 | ERROR 54000 | Ready I")
	for query, count := range map[string]int{
		"select 1" + strings.Repeat(" union all select 1", 499):                              500,
		"values " + list(50_000, "(%d)"):                                                     50_000,
		"select from generate_series(-4, 5) g where g in (" + list(50_000, "%d") + ")":       5,
		"select 1" + strings.Repeat("+g", 1500) + " from generate_series(1, 2) g order by 1": 2,
	} {
		p.query("select count(*) from (" + query + ")").expect(fmt.Sprintf(`Fields count:20 | ["%d"] | SELECT 1 | Ready I`, count))
	}
	p.query("create table wide (" + list(1600, "c%d int") + "); insert into wide values (" + list(1600, "%d") + "); select c1600 from wide").
		expect(`CREATE TABLE | INSERT 0 1 | Fields c1600:23 | ["1600"] | SELECT 1 | Ready I`)
	p.send(&pgproto3.Parse{Query: "select 1 in (" + list(65535, "$%d") + ")"}, &pgproto3.Bind{Parameters: slices.Repeat([][]byte{{'1'}}, 65535)}, &pgproto3.Execute{})
	p.sync().expect(`ParseComplete | BindComplete | ["t"] | SELECT 1 | Ready I`)
}

// FuzzMessages sends arbitrary bytes after start-up. The server must neither crash nor report an internal error.
func FuzzMessages(f *testing.F) {
	for _, messages := range [][]pgproto3.FrontendMessage{
		{&pgproto3.Query{String: "begin; declare c scroll cursor for select 1, 'a'; fetch c; savepoint s; commit"}},
		{&pgproto3.Query{String: "create temp table t (a int); copy t from stdin"}, &pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{}},
		{
			&pgproto3.Parse{Name: "s", Query: "select $1, $2::int[]", ParameterOIDs: []uint32{1700}}, &pgproto3.Describe{ObjectType: 'S', Name: "s"},
			&pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "s", Parameters: [][]byte{[]byte("1.5"), nil}, ResultFormatCodes: []int16{1}},
			&pgproto3.Describe{ObjectType: 'P', Name: "p"}, &pgproto3.Execute{Portal: "p", MaxRows: 1}, &pgproto3.Close{ObjectType: 'P', Name: "p"}, &pgproto3.Sync{},
		},
	} {
		var seed []byte
		for _, m := range messages {
			seed, _ = m.Encode(seed)
		}
		f.Add(seed)
	}
	var log lockedBuffer
	server := start(f, gpgo.Config{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelError}))})
	f.Fuzz(func(t *testing.T, input []byte) {
		p := connect(t, server, "statement_timeout", "1s").raw(string(input))
		_ = p.Conn.(*net.TCPConn).CloseWrite() // the server may have hung up already
		_, _ = io.Copy(io.Discard, p.Conn)
		if text := log.take(); text != "" {
			t.Fatal(text)
		}
	})
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.text.Reset()
	return b.text.String()
}

func TestCancelNeedsTheKey(t *testing.T) {
	server := start(t, gpgo.Config{})
	p, holder := connect(t, server), connect(t, server)
	holder.query("create table t (); commit; begin; lock t").expect("CREATE TABLE | WARNING 25P01 | COMMIT | BEGIN | LOCK TABLE | Ready T")
	p.query("truncate t")
	connect(t, server).await("exists (select from pg_locks where not granted)")
	dial(t, server).send(&pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: p.key.SecretKey + 1}).expect("closed")
	holder.query("commit").expect("COMMIT | Ready I")
	p.expect("TRUNCATE TABLE | Ready I")
	// With the key, it does nothing to a session that is idle.
	dial(t, server).send(&pgproto3.CancelRequest{ProcessID: p.key.ProcessID, SecretKey: p.key.SecretKey}).expect("closed")
	p.query("truncate t").expect("TRUNCATE TABLE | Ready I")
}

func TestWaitsBeforeExecuteAreSeenAndLimited(t *testing.T) {
	server := start(t, gpgo.Config{})
	p, holder, watcher := connect(t, server), connect(t, server), connect(t, server)
	holder.query("create table t (a int)").expect("CREATE TABLE | Ready I")
	p.send(&pgproto3.Parse{Name: "s", Query: "table t"}).sync().expect("ParseComplete | Ready I")
	holder.query("begin; lock t").expect("BEGIN | LOCK TABLE | Ready T")

	p.query("set statement_timeout = 5").expect("SET | Ready I")
	p.send(&pgproto3.Bind{DestinationPortal: "named", PreparedStatement: "s"}).sync().expect("ERROR 57014 | Ready I")

	// A start-up parameter may say that the connection is not for replication, and may hold text in another encoding.
	waiter := connect(t, server, "replication", "off", "application_name", "caf\xe9")
	waiter.send(&pgproto3.Parse{Query: "select a from t"}).sync()
	watcher.await("exists (select from pg_stat_activity where (query, application_name, wait_event) = ('select a from t', 'caf?', 'relation'))")
	holder.query("commit").expect("COMMIT | Ready I")
	waiter.expect("ParseComplete | Ready I")
}
