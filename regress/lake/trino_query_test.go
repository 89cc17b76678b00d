package lake

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/rig"
)

// Real Trino cannot be made to drop a connection, so a few lines stand in for it here.
func TestAPageIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := start(t)
	var gets atomic.Int32
	coordinator := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			moment, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, `{"nextUri": "http://trino/next?at=%s"}`, url.QueryEscape(string(moment)))
			return
		}
		switch gets.Add(1) {
		case 1:
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, `{"col`)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprintf(w, `{"columns": [{"name": "at", "type": "timestamp(3) with time zone"}], "data": [[%q]]}`, r.FormValue("at"))
		}
	}))
	defer coordinator.Close()
	s.do("create server cluster foreign data wrapper trino options (url '%s'); set timezone = 'UTC'", coordinator.URL)
	echo := func(clock string) string {
		return "select * from trino_query('cluster', '2025-10-26 " + clock + " Europe/Berlin') as (at timestamptz)"
	}
	s.expect(echo("01:59:00"), "2025-10-25 23:59:00+00")
	s.expect(echo("03:00:00"), "2025-10-26 02:00:00+00")
	s.refuse(echo("02:30:00"), "22007", "two moments")
}

func TestRemoteQueryRefusals(t *testing.T) {
	t.Parallel()
	s := start(t)
	nobody := httptest.NewServer(http.NotFoundHandler())
	defer nobody.Close()
	s.do(`create server cluster foreign data wrapper trino options (url '%s'); create server keys foreign data wrapper s3;
		create role plain; create table unpublished (a int); create view shown as select * from trino_query('cluster', 'select 1') as (a int)`, nobody.URL)
	s.refuse("create server bad foreign data wrapper trino", "22023", "url")
	s.refuse("create server bad foreign data wrapper trino options (url 'trino:8080')", "22023", "http://HOST:PORT")
	s.refuse("create foreign table bad (a int) server cluster", "0A000", "trino")
	s.refuse("select * from trino_query('absent', 'select 1')", "42704", "absent")
	s.refuse("select * from trino_query('keys', 'select 1')", "42809", "not of the wrapper trino")
	s.refuse("select * from trino_query('cluster')", "42883", "and then a query")
	s.refuse("select * from trino_query('cluster', 'select 1', publish => array['unpublished'])", "55000", "not a published table")
	s.refuse("table shown", "08006", "404")
	plain := s.as("plain")
	plain.refuse("select * from trino_query('cluster', 'select 1')", "42501", "cluster")
	plain.refuse("table shown", "42501", "shown")
	s.do("create user mapping for postgres server cluster options (password 'secret')")
	s.refuse("table shown", "22023", "https")

	// The password goes only to a server whose certificate is trusted.
	passwords := make(chan string, 2)
	guarded := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		passwords <- password
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer guarded.Close()
	s.do("alter server cluster options (set url '%s')", guarded.URL)
	s.refuse("table shown", "08006", "certificate")
	s.write("root.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: guarded.Certificate().Raw})))
	s.do("alter server cluster options (add sslrootcert '$DIR/root.crt')")
	s.refuse("table shown", "28000", "401")
	if len(passwords) != 1 || <-passwords != "secret" {
		t.Error("the password was not sent exactly once")
	}
}

func gpgoQueriesTrino(s *server, trino *cluster) {
	s.do("create server cluster foreign data wrapper trino options (url '%s', catalog 'gpgo', schema 'public')", trino.url)
	on := func(query string) string { return "trino_query('cluster', $q$ " + query + " $q$)" }
	trinoValues(s, on)

	// It sees each commit, of the tables in its text and of those that it is told of.
	s.do(`create table rides (id int, fare numeric(8,2)); insert into rides select i, i / 4.0 from generate_series(1, 50000) i;
		alter table rides set (publish = 'iceberg', publish_location = 's3://lake/rides', publish_every = '1 day')`)
	for _, change := range []string{"select", "delete from rides where id % 3 = 0", "alter table rides add note text default 'new'"} {
		s.do(change)
		s.expectSame(on("select * from rides;"), "rides")
	}
	s.expect("select string_agg(id::text, ',') from "+on("select id from rides order by id desc limit 3"), "50000,49999,49997")
	s.expect("select count(*) from rides r join "+on("select id from rides where id < 10")+" t using (id)", "6")
	s.do("create table local as select 1 as id; alter table local set (publish = 'iceberg', publish_location = '$DIR/local', publish_every = '1 day')")
	s.sync("local", "create view counted as select * from "+on("select count(*) as n from local"))
	trino.do("create view hive.own.hidden as select * from gpgo.public.local")
	s.do("insert into local values (2)")
	s.expect("select * from trino_query('cluster', 'select count(*) from hive.own.hidden')", "1")
	s.expect("select * from trino_query('cluster', 'select count(*) from hive.own.hidden', publish => array['local'])", "2")
	s.do("insert into local values (3); create role viewer; grant select on counted to viewer")
	s.as("viewer").expect("table counted", "3")
	s.expect("prepare ask(text) as select * from trino_query('cluster', $1) as (n text); execute ask('select 1.50')", "1.50")

	s.refuse("select * from "+on("select * from absent"), "42P01", "does not exist")
	s.refuse("select * from "+on("selec 1"), "42601", "selec")
	s.refuse("select * from "+on("select 1 / (id - 20000) from rides"), "22012", "Division by zero")
	s.refuse("select * from "+on("select 1, 2")+" as (a int)", "42804", "returns 2 columns")

	// A cancellation, or a reader that has enough, ends the query there.
	const endless = "from unnest(sequence(1, 10000)) a(x), unnest(sequence(1, 10000)) b(y), rides"
	const running = "select count(*) from system.runtime.queries where source = 'gpgo' and state = 'RUNNING'"
	await := func(want string) {
		for deadline := time.Now().Add(time.Minute); trino.do(running) != want; time.Sleep(200 * time.Millisecond) {
			if time.Now().After(deadline) {
				s.t.Fatalf("Trino is not running %s of gpgo's queries", want)
			}
		}
	}
	s.expect("select count(*) from (select * from "+on("select x "+endless)+" limit 5) t", "5")
	await("0")
	failed := make(chan error)
	go func() {
		_, err := s.try("select * from " + on("select sum(x * y + id) "+endless) + " as (n bigint)")
		failed <- err
	}()
	await("1")
	rig.Must(s.t, s.conn.CancelRequest(s.t.Context()))
	if err, _ := errors.AsType[*pgconn.PgError](<-failed); err == nil || err.Code != "57014" {
		s.t.Errorf("got %v, want a cancellation", err)
	}
	await("0")
}

// trinoValues has Trino's literals, each with its type and its text here.
func trinoValues(s *server, on func(query string) string) {
	values := [][3]string{
		{"true", "boolean", "t"},
		{"tinyint '-5'", "smallint", "-5"},
		{"9223372036854775807", "bigint", "9223372036854775807"},
		{"real '0.1'", "real", "0.1"},
		{"-infinity()", "double precision", "-Infinity"},
		{"1e-310", "double precision", "1e-310"},
		{"decimal '-12345678901234567890123456789012345.670'", "numeric(38,3)", "-12345678901234567890123456789012345.670"},
		{`U&'a"\000A\+01F600'`, "text", "a\"\n😀"},
		{"cast('x' as char(3))", "bpchar", "x  "},
		{"x'00ff'", "bytea", `\x00ff`},
		{"date '0001-01-01'", "date", "0001-01-01"},
		{"time '01:02:03.456789'", "time without time zone", "01:02:03.456789"},
		{"time '01:02:03 -05:30'", "time with time zone", "01:02:03-05:30"},
		{"timestamp '2026-01-02 03:04:05.678901'", "timestamp without time zone", "2026-01-02 03:04:05.678901"},
		{"timestamp '2026-01-02 03:04:05.123456789'", "text", "2026-01-02 03:04:05.123456789"},
		{"timestamp '2026-07-01 12:00:00 Europe/Paris'", "timestamp with time zone", "2026-07-01 10:00:00+00"},
		{"-interval '2 03:04:05' day to second", "interval", "-2 days -03:04:05"},
		{"-interval '1-2' year to month", "interval", "-1 years -2 mons"},
		{"uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"ipaddress '10.0.0.1'", "inet", "10.0.0.1"},
		{`json '{"a": [1]}'`, "json", `{"a":[1]}`},
		{"array['a,b', null]", "text[]", `{"a,b",NULL}`},
		{"array[x'01']", "bytea[]", `{"\\x01"}`},
		{"array[array[1], array[2, 3]]", "jsonb", "[[1], [2, 3]]"},
		{"map(array['k'], array[1])", "jsonb", `{"k": 1}`},
		{"cast(row(1, 'x') as row(a int, b varchar))", "jsonb", `[1, "x"]`},
		{"null", "text", ""},
	}
	var literals, wantedTypes, wantedTexts []string
	for i, v := range values {
		literals = append(literals, fmt.Sprintf("%s as c%d", v[0], i))
		wantedTypes, wantedTexts = append(wantedTypes, v[1]), append(wantedTexts, v[2])
	}
	s.do("create table typed as select * from " + on("select "+strings.Join(literals, ", ")))
	s.expect("select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'typed'::regclass and attnum > 0 order by attnum", strings.Join(wantedTypes, "; "))
	s.expect("table typed", strings.Join(wantedTexts, "|"))
}
