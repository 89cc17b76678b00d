package files

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

const everyType = `create type mood as enum ('ok', 'sad');
	create table t (id int, b bool, s smallint, big bigint, f float8, n numeric(20,3), free numeric, word text, short varchar(5), raw bytea, day date,
		at timestamptz, local timestamp, span interval, u uuid, doc jsonb, list int[], m mood);
	insert into t values (1, true, -3, 1e12, 0.1, 12345678901234567.891, 1.25, e'a "b",\n\\ é', 'x', '\x00ff', '2025-03-14', '2025-03-14 12:00:00.5+00',
		'1999-12-31 23:59', '1 mon 2 days 03:04:05', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, null]}', '{1,NULL}', 'sad');
	insert into t (id, word, doc, list) values (2, '', '"text"', '{}'), (3, null, null, null);
	create table back (like t)`

func TestRowsComeBackFromEveryFormat(t *testing.T) {
	s := start(t)
	s.do(everyType)
	for name, options := range map[string]string{
		"f.parquet": "format parquet", "z.parquet": "format parquet, compression zstd", "f.json": "format json", "f.json.gz": "format json",
		"f.csv.zst": "format csv, header", "f.txt": "compression gzip", "f.bin.gz": "format binary",
	} {
		s.do(fmt.Sprintf("truncate back; copy t to '$DIR/%s' (%s); copy back from '$DIR/%[1]s' (%s)", name, options, options))
		s.expectSame("table back", "table t")
		if isPlain := strings.Contains(s.read(name), "2025-03-14"); isPlain != (name == "f.json") {
			t.Errorf("%s is plain text: %v", name, isPlain)
		}

		var sent bytes.Buffer
		_, err := s.CopyTo(t.Context(), &sent, "copy t to stdout ("+options+")")
		rig.Must(t, err)
		s.do("truncate back")
		_, err = s.CopyFrom(t.Context(), &sent, "copy back from stdin ("+options+")")
		rig.Must(t, err)
		s.expectSame("table back", "table t")
	}
	s.do(`copy (select 1 as "A", e'[1,\n2]'::json as j union all select null, null) to '$DIR/lines.json' (format json)`)
	if got := s.read("lines.json"); got != `{"A":1,"j":[1, 2]}`+"\n"+`{"A":null,"j":null}`+"\n" {
		t.Errorf("JSON Lines: %s", got)
	}
	s.do("copy (select 'NaN'::numeric as n) to '$DIR/nan.parquet' (format parquet)")
	s.expectNotice(`"n" is written as text`)
	s.refuse("copy (select 1 a, 2 a) to '$DIR/x' (format parquet)", "42701")
	s.refuse("copy t to '$DIR/x' (format parquet, header)", "0A000")
}

func TestCopyFromMatchesByName(t *testing.T) {
	s := start(t)
	s.write("in/day=2025-03-14/1.json", `{"item": "nut", "id": 1}`)
	s.write("in/day=2025-03-15/2.json", `{"id": 2}`)
	s.do("create table t (id int check (id > 0), item text default 'none', day date, n serial); copy t from '$DIR/in' (format json)")
	s.expect("select * from t order by id", "1|nut|2025-03-14|1; 2|none|2025-03-15|2")

	s.write("other.json", `{"id": 3, "other": 1}`)
	s.refuse("copy t from '$DIR/other.json' (format json)", `no column "other"`)
	s.do("copy t (id) from '$DIR/other.json' (format json)")
	s.write("bad.json", "{\"id\": 4}\n{\"id\": \"x\"}\n")
	s.refuse("copy t from '$DIR/bad.json' (format json)", `$DIR/bad.json: line 2, column "id"`)
	s.write("csv/1.csv", "id\n5\n")
	s.write("csv/2.csv", "id\n6\nx\n")
	s.refuse("copy t (id) from '$DIR/csv/*.csv' (format csv, header)", "line 3 of $DIR/csv/2.csv, column id")
	s.expect("select count(*) from t", "3")

	s.do("copy t (id) from '$DIR/csv' csv header log errors segment reject limit 2")
	s.expect("select filename, linenum, rawdata from gp_read_error_log('t')", "$DIR/csv/2.csv|3|x")
}

func TestPartitionedFolders(t *testing.T) {
	s := start(t)
	s.do(`create table t as select i as id, (array['plain', '../../up', 'a/b=c', '', null, '__HIVE_DEFAULT_PARTITION__', '50%', '.dot'])[i % 8 + 1] as key, i % 2 as odd
		from generate_series(1, 50000) i`)
	s.do("copy t to '$DIR/out/p' (format parquet, partition_by (key, odd))")
	s.expectSame("select * from read_parquet('$DIR/out/p')", "table t")
	for _, name := range s.entries("") {
		if !strings.HasPrefix(name+"/", "out/p/") && name != "out" || strings.Count(name, "/") > 4 {
			t.Errorf("a value has left its folder: %s", name)
		}
	}
	s.refuse("copy t to '$DIR/out/p' (format parquet, partition_by (key, odd))", "58P02", "OVERWRITE")
	s.do("copy t to '$DIR/out/p' (format parquet, partition_by (key, odd), append)")
	s.expect("select count(*) from read_parquet('$DIR/out/p')", "100000")
	s.do("copy (select id, odd from t order by id desc) to '$DIR/out/p' (format csv, header, partition_by odd, overwrite)")
	s.expect("select * from read_csv('$DIR/out/p') where odd = 1 limit 2", "49999|1; 49997|1")

	s.write("out/notes.txt", "mine")
	s.refuse("copy t to '$DIR/out' (partition_by odd, overwrite)", "58P02", "notes.txt")
	s.refuse("copy t to '$DIR/q' (partition_by nothing)", "42P10")
	s.refuse("copy t to stdout (partition_by odd)", "22023")
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	s := start(t)
	s.write("old.csv", "kept\n")
	const failing = "(select i, i % 3 as k, 1 / (9000 - i) as q from generate_series(1, 10000) i)"
	s.refuse("copy "+failing+" to '$DIR/old.csv'", "22012")
	s.refuse("copy "+failing+" to '$DIR/new.parquet' (format parquet)", "22012")
	s.refuse("copy "+failing+" to '$DIR/p/q' (format parquet, partition_by k)", "22012")
	// The second partition's name is too long for a folder.
	s.refuse("copy (select i, repeat('x', i * 200) as k from generate_series(1, 2) i) to '$DIR/p/q' (partition_by k)", "58030")
	if left := s.entries(""); len(left) != 1 || s.read("old.csv") != "kept\n" {
		t.Errorf("failures left %q", left)
	}
}
