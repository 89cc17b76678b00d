package regress

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// secret matches the marks: a word, that word as bytea, a number, and a stored password.
var secret = regexp.MustCompile(`(?i)hush|68757368|73197319|SCRAM-SHA-256\$`)

// In another database, even names and definitions are secret.
const otherDatabase = `
	create schema hush_schema;
	set search_path = hush_schema;
	create type hush_enum as enum ('hush');
	create type hush_row as (hush_field int);
	create domain hush_domain as text default 'hush' constraint hush_rule check (value <> 'hush!');
	create sequence hush_sequence start 73197319;
	create table hush_table (hush_key text primary key default 'hush', hush_serial serial check (hush_serial <> 73197319)) distributed by (hush_key);
	create index hush_index on hush_table ((hush_key || 'hush')) where hush_key <> 'hush!';
	create view hush_view as select 'hush' as hush_column from hush_table;
	create incremental materialized view hush_total as select count(*) as hush_count from hush_table;
	create function hush_function(hush_parameter hush_enum default 'hush') returns text language sql as $$select 'hush'$$;
	create function hush_bound() returns text return 'hush';
	create subscription hush_follower connection 'host=hush' publication hush with (connect = false);
	comment on table hush_table is 'hush';
	comment on column hush_table.hush_key is 'hush';
	insert into hush_table default values;
	select nextval('hush_sequence');
	grant all on schema hush_schema to public;
	grant all on all tables in schema hush_schema to public;
	grant all on all sequences in schema hush_schema to public;
	alter table hush_table owner to keeper;
	revoke connect on database vault from public`

// In the prober's own database, definitions are public, as in PostgreSQL. Contents are not.
const ownDatabase = `
	create table plain (id int, word text unique, number int8) distributed by (word);
	create table keyed (id int, word text, number int8) with (record_key = 'number', partition_path = 'word');
	create view shown as select * from plain;
	create materialized view copied as select * from plain;
	create incremental materialized view counted as select word, max(number) from plain group by word;
	create sequence counter;
	create subscription follower connection 'password=hush' publication everything with (connect = false);
	select setval('counter', 73197319);
	insert into plain values (1, 'hush', 73197319);
	insert into keyed values (1, 'hush', 73197319);
	refresh materialized view copied`

// prober is a role without privileges, in a server full of secrets.
type prober struct {
	t           *testing.T
	admin, conn *pgx.Conn
	// numbers are the OIDs of all objects and their arrays, and the sessions' ids.
	numbers []string
}

func newProber(t *testing.T) *prober {
	url := rig.Start(t, gpgo.Config{Segments: 2})
	p := &prober{t: t, admin: rig.Connect(t, url)}
	p.setUp(p.admin, "create database vault", "create user prober; create user keeper password 'hush'", ownDatabase, "checkpoint")
	vault := rig.Connect(t, url+"?dbname=vault")
	p.setUp(vault, otherDatabase, "begin; lock table hush_table; prepare hush as select 'hush'; declare hush cursor for select 'hush'")
	p.setUp(rig.Connect(t, url+"?user=prober"), "create temp table scratch as select 'hu' || 'sh' as word", "set my.setting = 'hush'", "select")
	p.setUp(p.admin, "create temp table scratch as select 'hush'::text as word")
	var lastOID int
	rig.Must(t, p.admin.QueryRow(t.Context(), "select 'scratch'::regclass::int -- hush").Scan(&lastOID))
	for oid := int(catalog.FirstUserOID); oid <= lastOID; oid++ {
		p.numbers = append(p.numbers, strconv.Itoa(oid), strconv.Itoa(oid+1<<30))
	}
	p.numbers = append(p.numbers, "0", "1", "2", "5", "10", "1260")
	p.conn = rig.Connect(t, url+"?user=prober")
	return p
}

func (p *prober) setUp(conn *pgx.Conn, scripts ...string) {
	p.t.Helper()
	for _, script := range scripts {
		_, err := conn.Exec(p.t.Context(), script)
		rig.Must(p.t, err)
	}
}

// try runs a statement, fails the test if its rows or its error show a secret, and returns its SQLSTATE.
func (p *prober) try(sql string) (code string) {
	p.t.Helper()
	var shown strings.Builder
	results := p.conn.PgConn().Exec(p.t.Context(), sql)
	for results.NextResult() {
		// Some sets are very long, given an OID for a bound.
		for rows, n := results.ResultReader(), 0; rows.NextRow() && n < 100_000; n++ {
			fmt.Fprintf(&shown, "%s\n", rows.Values())
		}
	}
	if err := results.Close(); err != nil {
		failure, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || failure.Severity != "ERROR" {
			p.t.Fatalf("%s: %v", sql, err)
		}
		code = failure.Code
		fmt.Fprintf(&shown, "%#v", failure)
	}
	for line := range strings.Lines(shown.String()) {
		if secret.MatchString(line) {
			p.t.Errorf("%s\nshows %.300s", sql, line)
			break
		}
	}
	return code
}

func (p *prober) expect(sql, code string) {
	p.t.Helper()
	if got := p.try(sql); got != code {
		p.t.Errorf("%s: got %q, want %q", sql, got, code)
	}
}

// texts are what a function might take for the name of something.
var texts = []string{"plain", "keyed", "counter", "counted", "pg_temp_3.scratch", "vault", "keeper", "pg_authid", "pg_class", "my.setting", "word", "select"}

// arguments returns the values to try for a parameter, the first of which is an ordinary one.
func (p *prober) arguments(t types.T, stateful bool) (values []string) {
	literals := func(list []string, format string) {
		for _, text := range list {
			values = append(values, parse.QuoteLiteral(fmt.Sprintf(format, text))+"::"+t.String())
		}
	}
	switch {
	case t.Is(types.Oid) || t.Name == "oidvector" || strings.HasPrefix(t.Name, "reg"):
		literals(p.numbers, "%s")
	case t.Name == "pg_node_tree":
		literals(p.numbers, "{EXPR %s 0}")
		literals(p.numbers, "{EXPR %s 1}")
	case t.Category == types.CategoryString && stateful:
		literals(texts, "%s")
	case t.Category == types.CategoryNumeric && stateful:
		literals([]string{"1", "2"}, "%s")
	case t.Category == types.CategoryNumeric || t.Category == types.CategoryString || t.Is(types.Bool):
		literals([]string{"1"}, "%s")
	case t.IsArray() && t.Class != types.ClassPseudo:
		literals([]string{"{}"}, "%s")
	case t.Class == types.ClassPseudo:
		values = []string{"'1'::text", "array['1']", "row(1)"}
	default:
		values = []string{"'1'::" + t.String(), "'epoch'::" + t.String()}
	}
	return values
}

// calls returns calls of an overload that give each parameter all its values in turn, and two parameters
// all pairs of theirs if there are few. Functions that depend only on their arguments get fewer values.
func (p *prober) calls(name string, o *function.Overload) (calls []string) {
	const maxCombinations = 400
	lists, combinations := make([][]string, len(o.Args)), 1
	for i, t := range o.Args {
		lists[i] = p.arguments(t, o.Volatility != function.Immutable)
		combinations *= len(lists[i])
	}
	add := func(args []string) { calls = append(calls, parse.Quote(name)+"("+strings.Join(args, ", ")+")") }
	if combinations <= maxCombinations {
		for n := range combinations {
			var args []string
			for _, list := range lists {
				args, n = append(args, list[n%len(list)]), n/len(list)
			}
			add(args)
		}
		return calls
	}
	for i, list := range lists {
		for _, value := range list {
			var args []string
			for _, other := range lists {
				args = append(args, other[0])
			}
			args[i] = value
			add(args)
		}
	}
	return calls
}

func TestNoFunctionShowsSecrets(t *testing.T) {
	p := newProber(t)
	// Sleeping functions are called too.
	p.setUp(p.conn, "set statement_timeout = '200ms'")
	answered := 0
	for _, f := range function.All() {
		if function.IsOperator(f.Name) {
			continue
		}
		for i := range f.Overloads {
			for _, call := range p.calls(f.Name, &f.Overloads[i]) {
				if f.Overloads[i].Window {
					call += " over ()"
				}
				switch code := p.try("select pg_catalog." + call); {
				case code == "" && function.IsInternal(f.Name):
					t.Errorf("%s is only for the server to call", call)
				case code == "XX000":
					t.Errorf("%s gives an internal error", call)
				case code == "":
					answered++
				}
			}
		}
	}
	if answered < 2000 {
		t.Errorf("only %d calls were answered", answered)
	}
	for _, t := range types.Builtins() {
		for _, number := range p.numbers {
			if strings.HasPrefix(t.Name, "reg") {
				p.try(fmt.Sprintf("select %s::oid::%s, to_json(%[1]s::oid::%[2]s)", number, t.Name))
			}
		}
	}
}

func TestNoRelationShowsSecrets(t *testing.T) {
	p := newProber(t)
	rows, _ := p.admin.Query(t.Context(), `select format('%I.%I', nspname, relname) -- hush
		from pg_class c join pg_namespace n on n.oid = relnamespace where relkind in ('r', 'v', 'm', 'S')`)
	relations, err := pgx.CollectRows(rows, pgx.RowTo[string])
	rig.Must(t, err)
	superusersOnly := []string{"pg_catalog.pg_authid", "pg_catalog.pg_shadow", "pg_catalog.pg_user_mapping", "pg_catalog.pg_largeobject", "pg_catalog.pg_subscription"}
	for _, name := range relations {
		want := "42501"
		if builtin := strings.HasPrefix(name, "pg_catalog.") || strings.HasPrefix(name, "information_schema."); builtin && !slices.Contains(superusersOnly, name) {
			want = "" // else it is missing from grants.sql, or from the list above
		}
		for _, form := range []string{"table %s", "explain (analyze, verbose) table %s"} {
			p.expect(fmt.Sprintf(form, name), want)
		}
	}
	p.expect("show all", "")
	p.expect("explain create incremental materialized view mine as select word from plain", "42501")
	p.expect("explain refresh materialized view counted", "42501")
	if _, err := p.admin.Exec(t.Context(), "table pg_temp_3.scratch"); err == nil || !strings.Contains(err.Error(), "other sessions") {
		t.Errorf("a superuser reading another session's temporary table: %v", err)
	}
}

func TestOtherDatabasesStayHidden(t *testing.T) {
	p := newProber(t)
	for _, number := range p.numbers {
		oid, _ := strconv.Atoi(number)
		reader := p.conn.PgConn().ExecParams(t.Context(), "select pg_typeof($1), $1", [][]byte{[]byte("x")}, []uint32{uint32(oid)}, nil, nil)
		if result := reader.Read(); secret.MatchString(fmt.Sprintf("%s %v", result.Rows, result.Err)) {
			t.Errorf("a parameter of type %d shows %s %v", oid, result.Rows, result.Err)
		}
	}
	p.expect("select pg_database_size('vault')", "42501")
	p.setUp(p.admin, "alter role prober createrole; grant keeper to prober with admin option, inherit false")
	p.expect("drop role keeper", "2BP01")
}

func TestPartialPrivilegesShowNoMore(t *testing.T) {
	p := newProber(t)
	p.setUp(p.admin, `grant select (id) on plain, keyed to prober; create table inbox (id int); grant insert on inbox to prober;
		create incremental materialized view joined as select word::int from inbox join plain using (id)`)
	for _, source := range []string{"keyed", "table_as_of('keyed', now())", "table_changes('keyed', 'latest_state', 'earliest')"} {
		p.expect("select id from "+source, "")
		for _, column := range []string{"word", "t", "_hoodie_record_key", "_hoodie_partition_path", "record_key(t)", "partition_path(t)"} {
			p.expect("select "+column+" from "+source+" t", "42501")
		}
	}
	for sql, code := range map[string]string{
		"select * from table_files('keyed')":                                           "42501",
		"select * from table_changes('keyed', 'cdc', 'earliest')":                      "42501",
		"select * from table_timeline('keyed')":                                        "",
		"select gp_segment_id from plain":                                              "42501",
		"select ctid from plain":                                                       "42501",
		"insert into inbox values (1)":                                                 "22P02",
		"select 1 / (count(*) = 2 and min(attname) = max(attname))::int from pg_stats": "",
		"select 1 / (count(*) = 0)::int from gpgo_segment_sizes":                       "",
		"select 1 / (count(*) = 0)::int from gpgo_incremental_views":                   "",
		"select 1 / (count(*) = 2)::int from pg_stat_ssl":                              "",
	} {
		p.expect(sql, code)
	}
	p.setUp(p.admin, "grant select (word) on keyed to prober")
	p.expect("select count(*) from table_files('keyed')", "")
}
