package files

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

func (s session) external(columns, file, clauses string) {
	s.t.Helper()
	s.do(fmt.Sprintf("drop external table if exists e; create external table e (%s) location ('file://localhost$DIR/%s') format %s", columns, file, clauses))
}

func TestFormatsOfExternalTables(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ content, format, want string }{
		{"1\ta\\tb\n2\t\\N\n", "'TEXT'", "1|a\tb; 2|null"},
		{"1|c:\\new\\\n2|\n", "'text' (delimiter '|' null '' escape 'OFF')", `1|c:\new\; 2|null`},
		{"id;name\r\n1;'a;b'\r\n2\r\n", `'CSV' (HEADER DELIMITER AS ';' QUOTE E'\'' NEWLINE 'CRLF' FILL MISSING FIELDS)`, "1|a;b; 2|null"},
		{"1,\n2,Zo\xe9\n", "'csv' (force not null name) encoding 'latin1'", "1|; 2|Zoé"},
	} {
		s.write("f", c.content)
		s.external("id int, name text", "f", c.format)
		s.expect("select id, coalesce(name, 'null') from e", c.want)
	}
	s.write("f", "a\tb,c\n")
	s.external("line text", "f", "'text' (delimiter 'off')")
	s.expect("table e", "a\tb,c")

	const create = "create external table x (n int) "
	s.refuse("create external web table x (n int) execute 'ls' format 'text'", "0A000", "gpgo load")
	s.refuse(create+"location ('pxf://data?PROFILE=hdfs:text') format 'text'", "0A000", "read_parquet")
	s.refuse(create+"location ('s3://b/k') format 'custom' (formatter='x')", "0A000")
	s.refuse(create+"location ('/tmp/f') format 'text'", "file://")
	s.refuse(create+"location ('file://h/f') format 'text' (heder)", "42601")
	s.refuse(create+"location ('file://h/f') format 'text' log errors", "42601")
	s.refuse("create external table x (n int not null) location ('file://h/f') format 'text'", "0A000")
	for _, sql := range []string{"insert into e values ('x')", "delete from e", "truncate e", "create index on e (line)", "copy e from stdin", "drop table e"} {
		s.refuse(sql, "42809")
	}
}

func TestRejectLimitsAndTheErrorLog(t *testing.T) {
	s := start(t)
	s.write("f.csv", "id,name\n1,a\nx,b\n3\n4,d,e\n5,\xff\n6,f\n")
	s.external("id int, name text", "f.csv", "'csv' (header)")
	s.refuse("table e", "22P02", "line 3 of $DIR/f.csv, column id")

	s.external("id int, name text", "f.csv", "'csv' (header) log errors segment reject limit 5 rows")
	s.expect("table e", "1|a; 6|f")
	s.expectNotice("found 4 data formatting errors")
	s.expect("select relname, filename, linenum, rawdata, rawbytes, cmdtime <= clock_timestamp() from gp_read_error_log('e')",
		`e|$DIR/f.csv|3|x,b||t; e|$DIR/f.csv|4|3||t; e|$DIR/f.csv|5|4,d,e||t; e|$DIR/f.csv|6||\x352cff|t`)
	s.expect("select urilocation, fmttype, rejectlimit, rejectlimittype, logerrors, writable from pg_exttable where reloid = 'e'::regclass",
		"{file://localhost$DIR/f.csv}|c|5|r|t|f")
	s.expect("select gp_truncate_error_log('e'); select count(*) from gp_read_error_log('e')", "0")

	// The log outlasts the failure that it explains, and goes with its table.
	s.external("id int, name text", "f.csv", "'csv' (header) log errors segment reject limit 4")
	s.refuse("create table loaded as table e", "reject limit reached", "line 6")
	s.expect("select count(*), to_regclass('loaded') from gp_read_error_log('e')", "4|")

	s.write("tenth.txt", lines(1000, func(i int) string { return strings.Repeat("1", min(i%10, 1)) }))
	s.external("n int", "tenth.txt", "'text' segment reject limit 11 percent")
	s.expect("select count(*) from e", "900")
	s.external("n int", "tenth.txt", "'text' segment reject limit 10 percent")
	s.refuse("select count(*) from e", "reject limit reached")

	s.write("quote.csv", "1,a\n2,\"b\n3,c\n")
	s.external("id int, name text", "quote.csv", "'csv' segment reject limit 10")
	s.refuse("table e", "unterminated")
	if s.dir = s.dataDir; len(s.entries("errlog")) != 0 {
		t.Errorf("dropped tables have left the logs %q", s.entries("errlog"))
	}
}

func TestWritableExternalTables(t *testing.T) {
	s := start(t)
	s.do(`create table t (id int not null, name text); insert into t values (1, 'a|b');
		create writable external table appended (like t) location ('file://h$DIR/out.txt') format 'text' (delimiter '|' null '') distributed by (id);
		create writable external table parts (like t) location ('file://h$DIR/parts/') format 'csv' (header force quote name)`)
	for _, table := range []string{"appended", "parts"} {
		results, err := s.Exec(t.Context(), "insert into "+table+" table t; insert into "+table+" (id) values (2), (3)").ReadAll()
		if rig.Must(t, err); results[1].CommandTag.String() != "INSERT 0 2" {
			t.Errorf("the tag is %s", results[1].CommandTag)
		}
		s.refuse("insert into "+table+" select 1 / (5000 - i) from generate_series(1, 5000) i", "22012")
		s.refuse("table "+table, "42809")
		s.do("explain insert into " + table + " table t")
	}
	if got := s.read("out.txt"); got != "1|a\\|b\n2|\n3|\n" {
		t.Errorf("the file has %q", got)
	}
	s.expect("select * from read_csv('$DIR/parts')", "1|a|b; 2|; 3|")
	s.refuse("insert into parts values (1) returning id", "0A000")
}

// pg_dump reads the catalogs and gives CREATE FOREIGN TABLE, as it does for Greenplum 7.
// restored returns a session in a new database, into which pg_dump and psql have copied this one.
func (s session) restored() session {
	programs := os.Getenv("PG_BIN")
	if programs == "" {
		s.t.Skip("it needs PG_BIN, which make test-clients sets")
	}
	s.do("create database restored")
	url := strings.TrimSuffix(s.url, "postgres") + "restored"
	script := fmt.Sprintf("%s/pg_dump %s | %[1]s/psql -q -v ON_ERROR_STOP=1 %[3]s", programs, s.url, url)
	if output, err := exec.Command("bash", "-o", "pipefail", "-c", script).CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
	s.url = url
	return s.as("postgres")
}

func TestExternalTablesAndCredentialsAreRestored(t *testing.T) {
	s := start(t)
	s.write("a|b.csv", "id\n1\nx\n")
	s.write("c.csv", "id\n2\n")
	s.do(`create external table e (id int) location ('file://h$DIR/a|b.csv', 'file://h$DIR/c.csv') format 'csv' (header) log errors segment reject limit 3;
		comment on foreign table e is 'replaced'; comment on table e is 'kept'; create view v as select * from read_csv('$DIR/c.csv') natural join e;
		create server lake foreign data wrapper s3 options (scope 's3://lake'); create user mapping for public server lake options (secret_access_key 'it''s')`)
	restored := s.restored()
	for _, query := range []string{
		"table e", "table v", "select obj_description('e'::regclass)", "select srvname, umoptions from pg_user_mappings",
		"select urilocation, fmtopts, rejectlimit, logerrors from pg_exttable",
	} {
		restored.expect(query, s.do(query))
	}
}

func TestAccessToPartitionsIsRestored(t *testing.T) {
	s := start(t)
	s.do(`create role analyst; create role auditor;
		create table t (id int) partition by range (id) (partition wider start (0), partition closed start (10), partition open start (20) end (30));
		insert into t values (1), (11), (21);
		grant select on t to analyst; grant select on t_1_prt_wider to auditor; revoke select on t_1_prt_closed from analyst;
		alter table t enable row level security; alter table t_1_prt_open disable row level security`)
	restored := s.restored()
	const access = `select string_agg(concat_ws(' ', has_table_privilege('analyst', oid, 'select'), relrowsecurity), ', ' order by relname)
		from pg_class where relname like 't\_1%'`
	restored.expect(access, "f t, t f, t t")
	restored.do("revoke select on t from analyst")
	restored.expect(access, "f t, f f, f t")
}
