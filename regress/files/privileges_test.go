package files

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestEachRoleAllowsOneDirection(t *testing.T) {
	s := start(t)
	s.write("f.csv", "n\n1\n")
	s.do(`create role reader in role pg_read_server_files; create role writer in role pg_write_server_files; create role nobody;
		grant create on schema public to public; create table t (n int); grant all on t to public`)
	reader, writer, nobody := s.as("reader"), s.as("writer"), s.as("nobody")
	for _, sql := range []string{
		"select * from read_csv('$DIR/f.csv')",
		"create view v as select * from read_csv('$DIR/f.csv') as (n int)",
		"copy t from '$DIR/f.csv' csv header",
		"create external table e (n int) location ('file://h$DIR/f.csv') format 'csv' (header) log errors segment reject limit 2",
	} {
		writer.refuse(sql, "42501", "pg_read_server_files")
		nobody.refuse(sql, "42501")
		reader.do(sql)
	}
	for _, sql := range []string{"copy t to '$DIR/out.csv'", "create writable external table w (n int) location ('file://h$DIR/w.csv') format 'csv'"} {
		reader.refuse(sql, "42501", "pg_write_server_files")
		nobody.refuse(sql, "42501")
		writer.do(sql)
	}
	reader.refuse("alter foreign table e options (set is_writable 'true', drop header, drop reject_limit, drop reject_limit_type, drop log_errors)", "42501")

	for _, sql := range []string{"table v", "table e", "insert into w values (1)", "select * from gp_read_error_log('e')", "select gp_truncate_error_log('e')"} {
		nobody.refuse(sql, "42501")
	}
	s.do("grant select on v, e to nobody; grant insert on w to nobody")
	nobody.expect("insert into w table v; select * from v, e", "1|1")

	// A view lends its owner's right, and only while that has it.
	reader.do("create view invoked with (security_invoker) as select * from read_csv('$DIR/f.csv'); grant select on invoked to nobody")
	nobody.refuse("table invoked", "42501")
	reader.do("create function peek(path text) returns int language sql as 'select n from read_csv(path) as (n int)'")
	nobody.refuse("select peek('$DIR/f.csv')", "42501")
	s.do("alter foreign table e owner to nobody; revoke pg_read_server_files from reader")
	nobody.refuse("table v", "42501")
	nobody.refuse("alter foreign table e options (set location_uris 'file://h$DIR/other')", "42501")
}

func TestTheDataDirectoryIsOutOfReach(t *testing.T) {
	s := start(t)
	rig.Must(t, os.Symlink(s.dataDir, filepath.Join(s.dir, "link")))
	rig.Must(t, os.Symlink(filepath.Join(s.dataDir, "FORMAT"), filepath.Join(s.dir, "file")))
	s.do("create table t (line text)")
	for _, path := range []string{s.dataDir + "/FORMAT", "$DIR/link/FORMAT", "$DIR/file", "$DIR/link/log/../FORMAT", "/proc/self/environ"} {
		s.refuse("select * from read_csv('"+path+"', header => false)", "42501")
		s.refuse("copy t from '"+path+"'", "42501")
		s.refuse("copy t to '"+path+"'", "42501")
		s.refuse("create temp external table e (like t) location ('file://h"+path+"') format 'text'; table e", "42501")
		s.refuse("create writable external table w (like t) location ('file://h"+path+"') format 'text'; insert into w values ('x')", "42501")
	}
	s.refuse("select * from read_csv('$DIR/link/*')", "42501")
	s.refuse("copy (select 1 a, 2 b) to '$DIR/link/new' (partition_by a)", "42501")
}
