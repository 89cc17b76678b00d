//go:build postgres

package files

import (
	"context"
	crand "crypto/rand"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/rig"
)

// startLinked returns a session of gpgo, and one of a new database in PostgreSQL, which is the former's server named other.
func startLinked(t *testing.T, schema string) (local, remote session) {
	local = start(t)
	admin := session{t: t, url: os.Getenv("GPGO_TEST_POSTGRES")}.as("postgres")
	name := "fdw_" + strings.ToLower(crand.Text())
	admin.do("create database " + name)
	t.Cleanup(func() { rig.Must(t, admin.Exec(context.Background(), "drop database "+name+" with (force)").Close()) })
	remote = session{t: t, dir: local.dir, url: admin.url + " dbname=" + name}.as("postgres")
	remote.do(schema)
	local.linkTo(remote, "user 'postgres'")
	return local, remote
}

const importAll = "import foreign schema public from server other into public"

const usersTypes = `create type mood as enum ('sad', 'glad'); create type pair as (a int, b text); create domain small as int check (value < 100);`

func TestForeignTypesOnPostgres(t *testing.T) {
	s, remote := startLinked(t, usersTypes+`
		create table "All Types" (id int, "select" bool, i2 int2, i8 int8, n numeric, m numeric(7, 2), f4 real, f8 float8, t text collate "C", v varchar(9), c char(4),
			y bytea, u uuid, d date, tm time, tz timetz, ts timestamp, tstz timestamptz, iv interval, j json, jb jsonb, a int[], ta text[], ip inet, r int4range,
			bits varbit, mo money, x xml, tv tsvector, p point, e mood, ea mood[], pr pair, dm small, twice int generated always as (id * 2) stored);
		insert into "All Types" values (1, true, -3, 9007199254740993, 'NaN', 12.30, 0.1, 1e-310, E'a\t''\\é', 'v', 'c', '\x00ff', gen_random_uuid(), '0044-03-15 BC',
			'24:00', '01:02:03+05:30', 'infinity', '2024-03-31 02:30:00.123456+02', '-1 mon 2 days -00:00:00.5', '{"a": 1,  "a": 2}', '{"b": [1.50]}', '[0:1]={1,NULL}',
			'{"a,b",""}', '10.0.0.1', '[1,5)', '101', 12.34, '<a>b</a>', 'fat:2A cat', '(1.5,2)', 'glad', '{sad,NULL}', '(,)', 7);
		insert into "All Types" (id, t, pr) values (2, '', '(1,"x y")'), (3, null, null)`)
	s.do(usersTypes + importAll)
	const all = `select * from "All Types" order by id`
	want := remote.do(all)
	s.expect(all, want)

	// The same values make the way back.
	columns := remote.do(`select string_agg(quote_ident(attname), ',') from pg_attribute where attrelid = '"All Types"'::regclass and attnum > 0 and attgenerated = ''`)
	s.do(`create table kept as table "All Types"`)
	remote.do(`truncate "All Types"`)
	s.do(`insert into "All Types" (` + columns + `) select ` + columns + ` from kept`)
	remote.expect(all, want)
	s.refuse(`insert into "All Types" (twice) values (1)`, "428C9")

	// Other types read a value's text, and never round it.
	s.do(`create foreign table loose (id bigint, e text, "select" text, c text, ip text, whole int options (column_name 'm'), missing int)
		server other options (table_name 'All Types')`)
	s.expect(`select id, e, "select", c, ip from loose where id = 1 and e > 'f' and e < 'h'`, "1|glad|t|c   |10.0.0.1")
	s.refuse("select whole from loose", "22P02", "12.30")
	s.refuse("select missing from loose", "42703", "remote SQL command")
}

// Conditions that are sent must keep the rows that they keep here. The remote text sorts by another collation, and ignores case.
func TestForeignConditionsOnPostgres(t *testing.T) {
	s, _ := startLinked(t, `create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		create table t as select nullif(g % 7, 3) as i, (g % 5 * 0.5)::numeric(3, 1) as n, (g % 4 * 0.1)::real as f, nullif(g % 3, 2) = 1 as b,
			(array['a', 'A', 'b', 'B ', 'é', 'it''s', '', null])[g % 8 + 1] collate loose as s, (array['a', 'b ', 'B'])[g % 3 + 1]::char(3) as c,
			date '2024-01-01' + g % 9 as d, timestamptz '2024-01-01 00:00Z' + g * interval '1 hour' as z from generate_series(1, 600) g`)
	s.do(importAll + " options (import_collate 'false'); create table copied as table t; set timezone = 'Asia/Tokyo'")
	operands := [][]string{
		{"i", "2", "4::bigint", "5000000000", "2.5", "null::int", "n"}, {"n", "1", "1.50", "i"}, {"f", "0.1", "0.1::real", "0.25::float8"},
		{"s", "'a'", "'B'", "'it''s'", "''", "'é'", `'b' collate "en_US"`}, {"c", "'b'", "'a  '", "s"}, {"b", "true"},
		{"d", "'2024-01-04'", "timestamp '2024-01-03 12:00'", "timestamptz '2024-01-03 20:00Z'"}, {"z", "'2024-01-09'", "d", "now() - interval '1 day'"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	var condition func(depth int) string
	condition = func(depth int) string {
		alike := operands[random.IntN(len(operands))]
		switch n := random.IntN(10); {
		case depth > 0 && n < 4:
			return "(" + condition(depth-1) + pick(" and ", " or ") + condition(depth-1) + ")"
		case depth > 0 && n < 6:
			return "not " + condition(depth-1)
		case n == 6:
			return "(" + alike[0] + pick(" in (", " not in (") + pick(alike[1:]...) + ", " + pick(alike[1:]...) + "))"
		case n == 7:
			return pick("b", "(i is null)", "(s is not null)", "(s like 'a%')", "(s not like '_')", "(c like 'b')", "(c like 'b%')")
		}
		return "(" + alike[0] + pick(" = ", " <> ", " < ", " >= ", " is distinct from ", " is not distinct from ") + pick(alike[1:]...) + ")"
	}
	sent := 0
	const conditions = 400
	for range conditions {
		where := " where " + condition(2)
		s.expectSame("select * from t"+where, "select * from copied"+where)
		if strings.Contains(s.do("explain verbose select * from t"+where), `"t" WHERE`) {
			sent++
		}
	}
	if sent < conditions/2 {
		t.Errorf("only %d of %d conditions were sent", sent, conditions)
	}
}

func TestForeignQueryTextOnPostgres(t *testing.T) {
	s, _ := startLinked(t, `create view seen as select g as id, 'x''); --' as word, current_query() as query, 1 / (g - 900000) as trap from generate_series(1, 1000000) g`)
	s.do(importAll + "; prepare ask(int, text) as select query from seen where id = $1 and word = $2")
	s.expect("execute ask(4321, 'x''); --')", `COPY (SELECT "id", "word", "query" FROM "public"."seen" WHERE ("id" = current_setting('gpgo_fdw.p1')::"int4") `+
		`AND ("word" = current_setting('gpgo_fdw.p2')::"text")) TO STDOUT (FORMAT binary)`)
	s.expect("select query from seen limit 1", `COPY (SELECT "query" FROM "public"."seen" LIMIT current_setting('gpgo_fdw.p1')::"int8") TO STDOUT (FORMAT binary)`)
	s.expect("select count(*) from seen", "1000000")
	s.refuse("select sum(trap) from seen", "22012", "remote SQL command")
}

func TestForeignTransactionsOnPostgres(t *testing.T) {
	s, remote := startLinked(t, `create table t (id int primary key, note text); create table late (id int unique deferrable initially deferred);
		create table big as select g as id, repeat('x', 100) as pad from generate_series(1, 200000) g`)
	s.do(importAll + "; create table own (id int)")
	const ids = "select string_agg(id::text, ',' order by id) from t"

	s.do("begin; insert into t values (1); savepoint a; insert into t values (2); savepoint b; insert into t values (3); release b; savepoint c")
	s.refuse("insert into t values (4), (1)", "23505")
	s.expect("rollback to c; "+ids, "1,2,3")
	s.expect("rollback to a; insert into t values (5); "+ids, "1,5")
	remote.expect(ids, "")
	remote.do("insert into t values (6)")
	s.expect(ids, "1,5")
	s.expect("commit; "+ids, "1,5,6")
	s.do("begin; insert into t values (7); rollback")
	s.do(`do $$ begin for i in 10..400 loop
		begin insert into t values (i); perform 1 / (i % 100 / 99); exception when division_by_zero then end;
	end loop; end $$`)
	remote.expect(ids, "1,5,6,99,199,299,399")

	// A remote commit that fails takes the local one with it.
	s.refuse("insert into own values (1); insert into late values (1), (1)", "23505")
	s.expect("select count(*) from own", "0")

	// Scans and writes share the connection, and a scan sees none of the rows that its statement adds.
	s.expect("select count(*) from big a join big b using (id) where exists (select from t where t.id = a.id)", "7")
	s.do("insert into big select -id, pad from big")
	s.do("begin; declare c cursor for select * from big; fetch 10 from c; savepoint a; insert into t values (8); rollback to a")
	s.expect("move 399989 in c; fetch all from c", remote.do("select * from big offset 399999"))
	s.expect("select id from big where id::text ~ '^1$' limit 1; insert into t values (9); commit; "+ids, "1,5,6,9,99,199,299,399")
	_, err := s.CopyFrom(t.Context(), strings.NewReader("20,a\n21,\n"), "copy t from stdin csv")
	rig.Must(t, err)
	remote.expect("select id, note is null from t where id between 20 and 21 order by 1", "20|f; 21|t")
	s.refuse("delete from t", "0A000")

	// A lost connection fails its transaction, and only that.
	const cut = "select count(pg_terminate_backend(pid, 5000)) from pg_stat_activity where application_name = 'postgres_fdw' and datname = current_database()"
	s.do("begin; insert into own values (2); insert into t values (30); savepoint a")
	remote.expect(cut, "1")
	s.refuse(ids, "57P01")
	s.refuse("rollback to a; commit", "08006")
	s.expect("select (select count(*) from own), (select count(*) from t where id = 30)", "0|0")
	remote.expect(cut, "1")
	s.expect("select count(*) from late", "0")
}

func TestForeignWritesOnTwoServersOnPostgres(t *testing.T) {
	s, remote := startLinked(t, "create table t (id int)")
	config, err := pgconn.ParseConfig(remote.url)
	rig.Must(t, err)
	for _, name := range []string{"a", "b"} {
		s.do(fmt.Sprintf(`create server %s foreign data wrapper postgres_fdw options (host '%s', port '%d', dbname '%s', application_name '%[1]s');
			create user mapping for public server %[1]s options (user 'postgres');
			create foreign table %[1]s (id int) server %[1]s options (table_name 't')`, name, config.Host, config.Port, config.Database))
	}
	// Neither may commit once the other is known to have lost its writes.
	for _, lost := range []string{"a", "b"} {
		s.do("begin; insert into a values (1); insert into b values (2); savepoint s")
		remote.expect("select count(pg_terminate_backend(pid, 5000)) from pg_stat_activity where application_name = '"+lost+"'", "1")
		s.refuse("table "+lost, "57P01")
		s.refuse("rollback to s; commit", "08006")
		remote.expect("select count(*) from t", "0")
	}
}

func TestForeignCancelOnPostgres(t *testing.T) {
	s, remote := startLinked(t, "create view slow as select pg_sleep(600)::text as x; create table t (id int)")
	s.do(importAll)
	const sleeping = "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"
	s.do("begin; insert into t values (1); savepoint a")
	failed := make(chan error)
	go func() { _, err := s.Exec(t.Context(), "table slow").ReadAll(); failed <- err }()
	for remote.do(sleeping) != "1" {
		time.Sleep(10 * time.Millisecond)
	}
	rig.Must(t, s.CancelRequest(t.Context()))
	if err, _ := errors.AsType[*pgconn.PgError](<-failed); err == nil || err.Code != "57014" {
		t.Errorf("got %v, want a cancellation", err)
	}
	s.do("rollback to a; commit")
	remote.expect(sleeping, "0")
	remote.expect("table t", "1")
}

func TestForeignRolesAndImportOnPostgres(t *testing.T) {
	s, _ := startLinked(t, `create table parted (id int not null default 5, n text collate "en-x-icu") partition by range (id);
		create table part partition of parted for values from (0) to (10); insert into parted values (1, 'one'); create table bare ();
		create schema odd; create type odd.thing as enum ('a'); create table odd.things (x odd.thing)`)
	s.do(`create schema a; create schema b; import foreign schema public except (bare) from server other into a options (import_default 'true');
		import foreign schema public limit to (part, bare, absent) from server other into b options (import_not_null 'false')`)
	s.expect(`select attrelid::regclass, attname, attnotnull, atthasdef, attcollation::regcollation from pg_attribute join pg_foreign_table on ftrelid = attrelid
		where attnum > 0 order by attrelid::regclass::text, attnum`, `a.parted|id|t|t|-; a.parted|n|f|f|"en-x-icu"; b.part|id|f|f|-; b.part|n|f|f|"en-x-icu"`)
	s.expect("insert into b.bare default values; select count(*) from b.bare", "1")
	s.refuse("import foreign schema absent from server other into a", "HV00Q")
	s.refuse("import foreign schema odd from server other into a", `importing foreign table "things"`)

	s.do(`create table sharded (id int, n text) partition by range (id); create table here partition of sharded default; insert into sharded values (20, 'here');
		create foreign table there partition of sharded for values from (0) to (10) server other options (table_name 'part')`)
	s.expect("select * from sharded order by id", "1|one; 20|here")

	// This PostgreSQL trusts all who come from this machine.
	s.do("create user plain; grant usage on schema a to plain; create view shown as table a.parted; grant select on a.parted, shown to plain")
	plain := s.as("plain")
	plain.refuse("table a.parted", "2F003", "must provide a password")
	plain.expect("table shown", "1|one")
	plain.refuse("table shown; table a.parted", "2F003")
	s.do("alter user mapping for public server other options (add password 'unasked')")
	plain.refuse("table a.parted", "2F003", "does not request a password")
	s.do("alter user mapping for public server other options (add password_required 'false')")
	plain.expect("table a.parted", "1|one")
	plain.refuse("table b.part", "42501")
}
