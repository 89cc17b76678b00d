package lake

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestEveryTypeKeepsItsValues(t *testing.T) {
	inEachFormat(t, func(s *server, format string) {
		s.do(everyType)
		published := s.publish("every_type", format)
		s.expectSame(published, everyTypeAsPublished)
		s.expect("select distinct pg_typeof(small), pg_typeof(free), pg_typeof(at), pg_typeof(span), pg_typeof(counts) from "+published,
			"integer|numeric|timestamp without time zone|text|integer[]")
		for _, condition := range []string{"f4 > 2", "words > 'é'", "words = repeat('é', 100)", "day < '1970-01-01'", "wide < 0", "big is null", "bytes = ''"} {
			s.expect("select id from "+published+" where "+condition, s.do("select id from every_type where "+condition))
		}
	})
}

func TestValuesThatDoNotFitAreNotChanged(t *testing.T) {
	inEachFormat(t, func(s *server, format string) {
		s.do("create table t (id int, day date, n numeric, grid int[]) with (record_key = 'id'); insert into t values (1, '2026-01-01', 1.5, '{1}')")
		published := s.publish("t", format)
		first := s.snapshotOf("t")
		s.sync("t", "insert into t values (2, '2026-01-02', 0.001, '{2}')")
		s.expect("select n from "+published+" order by id", "1.500; 0.001")
		s.sync("t", "insert into t values (3, 'infinity', 'NaN', '{{1},{2}}')")
		s.expectSame(published, "t")
		s.expect("select text_columns from gpgo_published_tables", "{day,n,grid}")
		s.expect(fmt.Sprintf("select day + 1 from read_%s('$DIR/t', snapshot => '%s')", format, first), "2026-01-02")
		s.sync("t", "delete from t where id = 3", "vacuum full t")
		s.expect("select max(day) + 1, sum(n) from "+published, "2026-01-03|1.501")
	})
}

func TestColumnsChange(t *testing.T) {
	inEachFormat(t, func(s *server, format string) {
		s.do(`create type mood as enum ('sad'); create table t (id int, a int, b text, m mood) with (record_key = 'id');
			insert into t select i, i, 'b' || i, 'sad' from generate_series(1, 5000) i`)
		published := s.publish("t", format)
		for i, change := range []string{
			"alter table t add c real",
			"update t set c = 0.5 where id % 1000 = 0",
			"alter table t rename a to x; alter table t rename b to a",
			"alter table t drop c; alter table t add c text",
			"alter table t add d int default 7",
			"alter table t alter x type bigint",
			"alter table t alter a type int using length(a)",
			"alter type mood rename value 'sad' to 'blue'",
			"truncate t",
			"drop table t; create table t (z int) with (record_key = 'z', publish = '" + format + "', publish_location = '$DIR/t'); insert into t values (1)",
		} {
			before, old := s.do(digestOf("t")), s.snapshotOf("t")
			s.sync("t", change)
			s.expectSame(published, "t")
			s.expect(digestOf(fmt.Sprintf("read_%s('$DIR/t', snapshot => '%s')", format, old)), before)
			if i%3 == 1 {
				s.restart()
				s.sync("t")
			}
		}
	})
}

func TestWorkFollowsTheChange(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t as select i as id, md5(i::text) as digest from generate_series(1, 100000) i; delete from t where id % 10 = 0")
	published := s.publish("t", "iceberg")
	for _, change := range []string{
		"update t set digest = 'x' where id % 5000 = 1", "insert into t values (0, '')", "alter table t add c int", "alter table t rename c to d",
		"restart", "delete from t where id % 5000 = 2",
	} {
		written := s.bytesWritten("t", func() {
			if change == "restart" {
				s.restart()
				s.sync("t")
			} else {
				s.sync("t", change)
			}
		})
		if written > 30<<10 || change == "restart" && written > 0 {
			t.Errorf("%s wrote %d bytes", change, written)
		}
		s.expectSame(published, "t")
	}
}

func TestFilesStayFewAndExpire(t *testing.T) {
	inEachFormat(t, func(s *server, format string) {
		s.do("create table t (id int, n int) with (record_key = 'id'); insert into t select i, 0 from generate_series(1, 5000) i")
		published := s.publish("t", format)
		first, rows := s.snapshotOf("t"), s.do(digestOf("t"))
		past := fmt.Sprintf("read_%s('$DIR/t', snapshot => '%s')", format, first)
		s.sync("t", "delete from t where id > 4000", "vacuum full t")
		s.expect(digestOf(past), rows)
		s.do("alter table t set (publish_retain_for = '0')")
		for i := range 40 {
			s.sync("t", fmt.Sprintf("update t set n = 1 where id = %d", i+1))
		}
		s.expectSame(published, "t")
		s.refuse("select from "+past, "22023", "has no snapshot")
		if files := s.files("t"); len(files) > 40 {
			s.t.Errorf("there are %d files: %v", len(files), files)
		}
	})
}

func TestPartitionsCarryOver(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t (gone int, id int, day date, region text) partition by range (day); alter table t drop gone;
		create table t1 partition of t for values from ('2026-01-01') to ('2026-02-01') partition by list (region);
		create table t1a partition of t1 for values in ('a/b', null); create table t1b partition of t1 default;
		create table rest partition of t default;
		insert into t select i, date '2026-01-01' + i % 31, (array['a/b', null, 'c'])[i % 3 + 1] from generate_series(1, 9000) i;
		insert into t select -i, date '1960-01-01' + 30 * i, 'old' from generate_series(1, 500) i`)
	published := s.publish("t", "iceberg")
	for _, change := range []string{
		"update t set region = 'd' where id % 100 = 0", "delete from t where id < -100 or id % 7 = 0",
		"create table t2 (region text, day date, id int); insert into t2 values ('e', '2026-02-02', 0)",
		"alter table t attach partition t2 for values from ('2026-02-01') to ('2026-02-08')",
		"alter table t detach partition t2; alter table t2 drop id; alter table t2 add id int default 5; alter table t attach partition t2 for values from ('2026-02-01') to ('2026-02-08')",
		"drop table t1a",
	} {
		s.sync("t", change)
		s.expectSame(published, "t")
	}
	metadata := s.read(s.sync("t"))
	for _, field := range []string{`"name":"day_month","transform":"month"`, `"name":"region","transform":"identity"`, `"transform":"day"`} {
		if !strings.Contains(metadata, field) {
			t.Errorf("the metadata lacks %s", field)
		}
	}
	s.expect("select tablename from gpgo_published_tables", "t")
}

func TestReadersSkipFilesByTheirMetadata(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t (id int, n int) partition by hash (id);
		create table t0 partition of t for values with (modulus 2, remainder 0); create table t1 partition of t for values with (modulus 2, remainder 1);
		insert into t select i, i from generate_series(1, 100) i`)
	published := s.publish("t", "iceberg")
	s.sync("t", "insert into t select i, i from generate_series(101, 200) i")
	// Each partition's two runs of rows are in two buckets.
	for condition, want := range map[string]int{"true": 8, "n > 100": 4, "id = 150": 2, "n > 200": 0} {
		if needed := s.filesNeeded("t/data", "select sum(n) from "+published+" where "+condition); needed != want {
			t.Errorf("where %s needs %d files, and not %d", condition, needed, want)
		}
	}
}

func TestViewsArePublishedInTheBackground(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t (k int, n int); insert into t values (1, 1), (1, 2);
		create materialized view live with (incremental, publish = 'iceberg', publish_location = 'file://$DIR/live/', publish_every = '1s') as select k, sum(n) from t group by k;
		create materialized view stored as select * from t;
		alter materialized view stored set (publish = 'iceberg', publish_location = '$DIR/stored', publish_every = '1 day')`)
	s.eventually("select * from read_iceberg('file://$DIR/live')", "1|3")
	s.sync("stored", "insert into t values (1, 4)")
	s.eventually("select * from read_iceberg('$DIR/live')", "1|7")
	s.do("refresh materialized view stored")
	s.expect("select tablename from gpgo_published_tables where lag > '0' and tablename = 'stored'", "stored")
	s.sync("stored")
	s.expect("select lag, error from gpgo_published_tables where tablename = 'stored'", "00:00:00|")
	s.expectSame("read_iceberg('$DIR/stored')", "t")
	s.do("begin; insert into t values (2, 2); select publish_table('live'); rollback")
	s.expect("select * from read_iceberg('$DIR/live')", "1|7")
}

func TestOneServerHasALocation(t *testing.T) {
	inEachFormat(t, func(s *server, format string) {
		s.do("create table t (id int) with (record_key = 'id'); insert into t values (1)")
		published := s.publish("t", format)
		rig.Must(s.t, s.Close())
		copied := s.t.TempDir()
		rig.Must(s.t, os.CopyFS(copied, os.DirFS(s.dataDir)))
		s.open()
		s.sync("t", "insert into t values (2)")

		twin := startIn(s.t, copied, s.dir)
		twin.do("insert into t values (3)")
		twin.refuse("select publish_table('t')", "55006", "another server")
		twin.expect("select error from gpgo_published_tables", `another server publishes to "$DIR/t"`)
		s.expectSame(published, "t")
		twin.do("select publish_table('t', take_over => true)")
		twin.expectSame(published, "t")
		s.do("insert into t values (4)")
		s.refuse("select publish_table('t')", "55006", "another server")
		twin.sync("t", "insert into t values (5)")
		twin.expectSame(published, "t")

		s.write("used/data/notes.txt", "mine")
		s.do("alter table t set (publish_location = '$DIR/used')")
		s.refuse("select publish_table('t', true)", "58P02", "has other files")
		s.do("create table u (id int)")
		s.refuse("alter table u set (publish = 'iceberg', publish_location = '$DIR//used/')", "55006", "another table")
	})
}

func TestPublishingIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create role ann; create role bo in role pg_write_server_files; create table t (id int, "a b" int) with (record_key = 'id'); alter table t owner to ann;
		create table secured (id int); alter table secured enable row level security; create temp table mine (id int); create table plain (id int)`)
	const options = " set (publish = 'iceberg', publish_location = '$DIR/t')"
	ann, bo := s.as("ann"), s.as("bo")
	ann.refuse("alter table t"+options, "42501", "publish")
	bo.refuse("alter table t"+options, "42501", "owner")
	s.refuse("alter table secured"+options, "0A000", "row security")
	s.refuse("alter table mine"+options, "0A000", "temporary")
	s.refuse("alter table plain set (publish = 'hudi', publish_location = '$DIR/t')", "42809", "keyed")
	s.refuse("alter table t set (publish = 'hudi', publish_location = '$DIR/t')", "0A000", "a b")
	for _, bad := range []string{"publish = 'delta'", "publish = 'iceberg'", "publish_location = 'here'", "publish_location = 's3://a:b@c/d'", "publish_every = '0'"} {
		s.refuse("alter table t set ("+bad+")", "22023", "option")
	}
	s.refuse("select publish_table('t')", "55000", "not published")

	s.do("alter table t" + options)
	s.refuse("alter table t enable row level security", "0A000", "row security")
	ann.refuse("alter table t set (publish_location = '$DIR/elsewhere')", "42501", "publish")
	ann.refuse("select publish_table('t')", "42501", "publish")
	bo.refuse("select publish_table('t')", "42501", "owner")
	bo.expect("table gpgo_published_tables", "")
	bo.refuse("select * from read_iceberg('$DIR/t')", "42501", "read files")
	ann.do("alter table t add c int; alter table t reset (publish)")

	s.do("alter table plain set (publish = 'iceberg', publish_location = '%s/data')", s.dataDir)
	s.refuse("select publish_table('plain')", "42501", "permission denied")
}

func TestHudiHasTheTablesKeysAndInstants(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t (id int, city text, at timestamp) with (record_key = 'id', partition_path = 'city,at:timestamp', partition_format = 'yyyy/MM');
		insert into t values (1, 'oslo', '2026-01-02'), (2, '../..', '2026-02-02'), (3, null, null)`)
	published := s.publish("t", "hudi")
	s.sync("t", "insert into t values (1, 'oslo', '2026-01-03')")
	const fields = "(select id, _hoodie_commit_time, _hoodie_commit_seqno, _hoodie_record_key from %s) m"
	s.expectSame(fmt.Sprintf(fields, published), fmt.Sprintf(fields, "t"))
	s.expect("select _hoodie_partition_path from "+published+" where filename = '$DIR/t/' || _hoodie_partition_path || '/' || _hoodie_file_name order by id",
		"oslo/2026/01; %2E.%2F../2026/02; __HIVE_DEFAULT_PARTITION__/__HIVE_DEFAULT_PARTITION__")
	s.expect("select max(instant) from table_timeline('t')", s.snapshotOf("t"))
	s.sync("t", "alter table t set (populate_meta_fields = false)")
	s.expect("select count(*), count(_hoodie_record_key) from "+published, "3|0")
}

func TestBoundsAreInByteOrder(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create extension citext; create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
		create domain code as varchar(5) collate "sv-x-icu";
		create table t (a text collate "en-x-icu", b text collate blind, c citext, d code, e text[] collate blind, f numeric(5,-2), g time, h oid);
		insert into t select w, w, w, w, array[w], 1200, '01:02', 7 from unnest('{apple,Zebra,Ärlig}'::text[]) w`)
	published := s.publish("t", "iceberg")
	s.expectSame(published, "t")
	for _, column := range []string{"a", "b", "c", "d"} {
		s.expect(fmt.Sprintf("select %s from %s where %[1]s > 'b' union all select %[1]s from %[2]s where %[1]s < 'a'", column, published), "Ärlig; Zebra")
	}
}

func TestNoSpecOutlivesItsColumn(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do(`create table t (day date) partition by range (day); create table t1 partition of t for values from ('2026-01-01') to ('2026-02-01');
		create table rest partition of t default; insert into t values ('2026-01-05')`)
	published := s.publish("t", "iceberg")
	s.sync("t", "insert into t values ('infinity')") // by which the column becomes another, of text
	s.restart()
	metadata := s.read(s.sync("t", "insert into t values ('2026-01-06')"))
	s.expect("select count(*) from "+published, "3")
	if strings.Contains(metadata, `"source-id":1,`) {
		t.Errorf("the metadata is %s", metadata)
	}
}

func TestAPartitionFieldGivesWayToAColumn(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t (region text) partition by list (region); create table t1 partition of t default; insert into t values ('a')")
	published := s.publish("t", "iceberg")
	file := s.sync("t", "alter table t rename region to area; alter table t add region int; insert into t values ('b', 1)")
	s.expectSame(published, "t")
	if metadata := s.read(file); !strings.Contains(metadata, `"name":"region_1000","transform":"identity"`) {
		t.Errorf("the metadata is %s", metadata)
	}
}

func TestAHudiTableLeavesOneWithinItAlone(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t (id int) with (record_key = 'id'); insert into t values (1)")
	s.publish("t", "hudi")
	s.do("create table u (id int) with (record_key = 'id', publish = 'hudi', publish_location = '$DIR/t/u'); insert into u values (2)")
	s.sync("u")
	s.refuse("select publish_table('t')", "58P02", "has other files")
	s.expectSame("read_hudi('$DIR/t/u')", "u")
}

// A dump makes a table with its options, in whichever database.
func TestASecondTableDoesNotTakeALocation(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.do("create table t (id int) partition by list (id); create table t1 partition of t default; insert into t values (1)")
	published := s.publish("t", "iceberg")
	options := s.do(`select string_agg(option_name || '=' || quote_literal(option_value), ', ') from pg_class, pg_options_to_table(reloptions) where relname = 't'`)
	s.do("create table u (id int) with (%s)", options)
	s.do("create table t2 partition of t for values in (2); create table v (like t including all)")
	s.refuse("select publish_table('u')", "55006", "another table")
	s.expect("select tablename, error is null from gpgo_published_tables order by 1", "t|t; u|f")
	s.expectSame(published, "t")
}
