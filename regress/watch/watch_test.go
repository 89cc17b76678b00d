package watch

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/client/psql"
	"github.com/gpgo/gpgo/regress/rig"
)

type server struct {
	*testing.T
	url string
	// admin is a superuser's connection, whose own statements are not tracked.
	admin *pgx.Conn
}

func start(t *testing.T, setup string) *server {
	s := &server{T: t, url: rig.Start(t, gpgo.Config{Segments: 3, MemoryLimit: 64 << 20, SocketDirs: []string{}})}
	s.admin = rig.Connect(t, s.url+"?gpgo.track_statements=off")
	s.exec(s.admin, "create role ann login; create role bob login; create role monitor login in role pg_monitor;"+setup)
	return s
}

func (s *server) as(role string) *pgx.Conn { return rig.Connect(s, s.url+"?user="+role) }

func (s *server) exec(conn *pgx.Conn, sql string) {
	s.Helper()
	rig.Must(s, conn.PgConn().Exec(s.Context(), sql).Close())
}

// text returns a query's rows as psql -At does, on one line.
func (s *server) text(conn *pgx.Conn, sql string) string {
	s.Helper()
	result := conn.PgConn().ExecParams(s.Context(), sql, nil, nil, nil, nil).Read()
	rig.Must(s, result.Err)
	var rows []string
	for _, row := range result.Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(rows, "; ")
}

func (s *server) expect(conn *pgx.Conn, sql, want string) {
	s.Helper()
	if got := s.text(conn, sql); got != want {
		s.Errorf("%s\ngave %s\nand not %s", sql, got, want)
	}
}

// await waits for a query to give some text.
func (s *server) await(sql, want string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); s.text(s.admin, sql) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("%s\nstill gives %s\nand not %s", sql, s.text(s.admin, sql), want)
		}
	}
}

// background runs a statement that may block, and returns a function that waits for its error.
func (s *server) background(conn *pgx.Conn, sql string) func() error {
	done := make(chan error, 1)
	go func() { done <- conn.PgConn().Exec(context.Background(), sql).Close() }()
	return func() error { return <-done }
}

const numbers = `create table numbers as select i, i % 7 as n, md5(i::text) as s from generate_series(1, 300000) i distributed by (i); grant all on numbers to public;`

func TestStatementsAddUpByShape(t *testing.T) {
	s := start(t, numbers)
	ann := s.as("ann")
	for i := 1; i <= 3; i++ {
		s.exec(ann, fmt.Sprintf("select i from numbers where i <= %d", i))
	}
	_ = s.background(ann, "select i from numbers where i <= 1 / 0")()
	s.expect(s.admin, "select query, calls, rows, plans, total_exec_time between 3 * min_exec_time and 3 * max_exec_time from pg_stat_statements",
		"select i from numbers where i <= $1|3|6|3|t")
	s.expect(s.admin, "select query, rows, sqlstate, error from gpgo_statement_history order by id desc limit 2",
		"select i from numbers where i <= 1 / 0|0|22012|division by zero; select i from numbers where i <= 3|3||")

	s.exec(ann, "select count(*) from (select repeat(s, 10) from numbers order by 1 offset 1) sorted")
	s.expect(s.admin, "select spilled_bytes > 0, peak_memory_bytes between 1e6 and 64e6, motion_rows >= 300000 from pg_stat_statements where query like '%sorted'", "t|t|t")
	s.expect(s.admin, "select temp_bytes = (select sum(spilled_bytes) from pg_stat_statements), xact_rollback from pg_stat_database", "t|1")

	s.exec(s.admin, "select pg_stat_statements_reset('ann'::regrole)")
	s.expect(s.admin, "select count(*) from pg_stat_statements", "0")
}

func TestAPortalFetchedInPartsIsOneCall(t *testing.T) {
	s := start(t, numbers)
	conn := s.as("ann").PgConn()
	for _, fetches := range []int{2, 5} { // the first is abandoned
		conn.Frontend().SendParse(&pgproto3.Parse{Query: "select i from numbers where i <= 45"})
		conn.Frontend().SendBind(&pgproto3.Bind{})
		for range fetches {
			conn.Frontend().SendExecute(&pgproto3.Execute{MaxRows: 10})
		}
		conn.Frontend().SendSync(&pgproto3.Sync{})
		rig.Must(t, conn.Frontend().Flush())
		for isReady := false; !isReady; {
			message, err := conn.ReceiveMessage(t.Context())
			rig.Must(t, err)
			_, isReady = message.(*pgproto3.ReadyForQuery)
		}
	}
	s.expect(s.admin, "select calls, rows from pg_stat_statements", "2|65")
}

func TestOthersStatementsStayPrivate(t *testing.T) {
	s := start(t, numbers+`create table hidden as select * from numbers;
		create function slow() returns bigint language plpgsql security definer as
		$$ begin return (select count(*) from hidden a join hidden b using (s) where case when a.i = 1 then pg_advisory_xact_lock(1) is null end); end $$`)
	ann, bob, monitor := s.as("ann"), s.as("bob"), s.as("monitor")
	_ = s.background(ann, "select s::int from numbers where i = 1")()
	s.exec(ann, "select count(*) from numbers where s = 'mine'")
	id := s.text(s.admin, "select max(id) from gpgo_statement_history")

	s.expect(bob, "select query, queryid from pg_stat_statements where userid = 'ann'::regrole", "<insufficient privilege>|")
	s.expect(bob, "select count(*), gpgo_past_plan("+id+") from gpgo_statement_history where usename = 'ann'", "0|")
	s.expect(monitor, "select sqlstate, error from gpgo_statement_history where sqlstate is not null", "22P02|")
	s.expect(monitor, "select gpgo_past_plan("+id+")::text like '%mine%'", "t")

	s.exec(s.admin, "grant bob to ann with inherit false")
	s.exec(ann, "set role bob")
	_ = s.background(ann, "select 1 / (i - 1) from numbers where i = 1")()
	s.exec(ann, "reset role")
	s.expect(ann, "select count(*), count(error) from gpgo_statement_history where sqlstate = '22012'", "1|0")

	s.exec(ann, "alter role ann password 'open sesame'")
	s.expect(s.admin, "select query from gpgo_statement_history where query like 'alter%'", "alter role ann password $1")

	s.exec(s.admin, "select pg_advisory_lock(1)")
	wait := s.background(ann, "do $$ begin perform slow(); end $$")
	s.await("select wait_event from pg_stat_activity where usename = 'ann'", "advisory")
	s.expect(monitor, fmt.Sprintf("select gpgo_live_plan(%d)::text like '%%hidden%%' is true", ann.PgConn().PID()), "f")
	s.expect(bob, fmt.Sprint("select count(*) from gpgo_progress where pid = ", ann.PgConn().PID()), "0")
	s.exec(s.admin, "select pg_advisory_unlock(1)")
	rig.Must(t, wait())
}

func TestTheHistoryIsBoundedAndKeepsSlowPlans(t *testing.T) {
	s := start(t, numbers)
	ann := s.as("ann")
	s.exec(ann, "select count(*), pg_sleep(0.5) from numbers where n = 3")
	for i := range 1000 {
		s.exec(ann, fmt.Sprintf("select 1 as column_%d", i))
	}
	s.expect(s.admin, "select count(*) from gpgo_statement_history", "300")
	s.expect(s.admin, "select count(*) < 500, (select dealloc > 0 from pg_stat_statements_info), bool_or(query like '%sleep%') from pg_stat_statements", "t|t|t")
	s.expect(s.admin, `select scan ->> 'Total Actual Rows', scan ->> 'Rows Removed by Filter'
		from gpgo_statement_history, jsonb_path_query(gpgo_past_plan(id)::jsonb, 'strict $.** ? (@."Node Type" == "Seq Scan")') scan where query like '%sleep%'`,
		"42857|257143")
}

func TestAStalledCopyShowsHowFarItIs(t *testing.T) {
	s := start(t, numbers)
	ann := s.as("ann")
	in, out := io.Pipe()
	done := make(chan error)
	go func() {
		_, err := ann.PgConn().CopyFrom(t.Context(), in, "copy numbers (i) from stdin where i = 1")
		done <- err
	}()
	_, err := io.WriteString(out, strings.Repeat("1\n2\n", 1_000_000))
	rig.Must(t, err)
	s.await(`select relid::regclass, command, type, bytes_processed, tuples_processed between 1 and 1e6, tuples_excluded = tuples_processed, wait_event, fraction_done
		from pg_stat_progress_copy join pg_stat_activity using (pid) join gpgo_progress using (pid)`, "numbers|COPY FROM|PIPE|4000000|t|t|ClientRead|")
	rig.Must(t, out.Close())
	rig.Must(t, <-done)
	s.expect(s.admin, "select count(*) from pg_stat_progress_copy", "0")
}

func TestARunningStatementShowsItsPlanAndItsWait(t *testing.T) {
	s := start(t, numbers+`create function gate(i int) returns int language plpgsql immutable as $$ begin perform pg_advisory_xact_lock(1); return i; end $$`)
	ann := s.as("ann")
	pid := fmt.Sprint(ann.PgConn().PID())
	wait := "select wait_event_type, wait_event from pg_stat_activity where pid = " + pid
	s.await(wait, "Client|ClientRead")

	finish := s.background(ann, "select pg_sleep(600) from (select count(distinct s) from numbers) counted where count > 0")
	s.await(wait, "Timeout|PgSleep")
	s.await("select fraction_done between 0.5 and 0.99, rows_in from gpgo_progress where pid = "+pid, "t|300000")
	s.expect(s.admin, `select jsonb_path_query(gpgo_live_plan(`+pid+`)::jsonb, 'strict $.** ? (@."Node Type" == "Seq Scan")') ->> 'Total Actual Rows'`, "300000")
	s.exec(s.admin, "select pg_cancel_backend("+pid+")")
	if finish() == nil {
		t.Error("the statement was not cancelled")
	}
	s.expect(s.admin, "select sqlstate, has_plan from gpgo_statement_history", "57014|t")

	s.exec(s.admin, "select pg_advisory_lock(1)")
	finish = s.background(s.as("postgres"), "create index on numbers (gate(i))")
	s.await("select relid::regclass, command, tuples_total, tuples_done from pg_stat_progress_create_index", "numbers|CREATE INDEX|300000|0")
	s.exec(s.admin, "select pg_advisory_unlock(1)")
	rig.Must(t, finish())
}

func TestTimeInAQueueCounts(t *testing.T) {
	s := start(t, "create resource queue single with (active_statements = 1); alter role ann resource queue single; alter role bob resource queue single;"+numbers)
	first := s.background(s.as("ann"), "select pg_sleep(600), count(*) from numbers")
	s.await("select wait_event from pg_stat_activity where usename = 'ann'", "PgSleep")
	second := s.background(s.as("bob"), "select count(*) from numbers")
	s.await("select wait_event from pg_stat_activity where usename = 'bob'", "ResourceQueue")
	s.exec(s.admin, "select pg_sleep(0.05); select pg_cancel_backend(pid) from pg_stat_activity where usename = 'ann'")
	_ = first()
	rig.Must(t, second())
	s.expect(s.admin, "select queued_ms >= 50 from pg_stat_statements where userid = 'bob'::regrole", "t")
}

// terminal passes on what is drawn on it.
type terminal chan string

func (t terminal) Write(p []byte) (int, error) {
	select {
	case t <- string(p):
	default:
	}
	return len(p), nil
}

func TestTheShellShowsAProgressBar(t *testing.T) {
	s := start(t, numbers)
	config, err := pgconn.ParseConfig(s.url)
	rig.Must(t, err)
	client, err := psql.Connect(t.Context(), config)
	rig.Must(t, err)
	defer client.Close(t.Context())
	drawn := make(terminal, 1)
	client.Terminal = drawn
	done := make(chan error)
	go func() {
		done <- client.Run(t.Context(), strings.NewReader("select pg_sleep(count(distinct s)) from numbers;"), nil)
	}()
	if bar := <-drawn; !regexp.MustCompile(`^\[=+ *] \d\d%  \d+s  300000 rows read$`).MatchString(bar) {
		t.Errorf("the bar is %q", bar)
	}
	rig.Must(t, client.Cancel(t.Context()))
	rig.Must(t, <-done)
}
