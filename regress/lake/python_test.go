package lake

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

// make test-lake gives these.
var (
	pyiceberg   = flag.String("pyiceberg", "", "a Python that has pyiceberg")
	deltalake   = flag.String("deltalake", "", "a Python that has delta-rs")
	weed        = flag.String("weed", "", "the program of SeaweedFS, to run it in place of gofakes3")
	hudiSamples = flag.String("hudi-samples", "", "a folder with the zipped test tables of apache/hudi-rs")
)

func startWith(t *testing.T, tool *string) *server {
	if *tool == "" {
		t.Skip("it needs what make test-lake gives")
	}
	t.Parallel()
	return start(t)
}

// python returns what a script of testdata prints.
func python(t *testing.T, program, script string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, append([]string{"-B", filepath.Join("testdata", script)}, args...)...)
	command.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true")
	var problems bytes.Buffer
	command.Stderr = &problems
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &problems)
	}
	return strings.TrimSpace(string(printed))
}

// readWritten runs a script that writes tables, and compares each with what its writer reads, whole and under conditions that prune.
func (s session) readWritten(program, script string) {
	cases := json.NewDecoder(strings.NewReader(python(s.t, program, script, s.dir)))
	for cases.More() {
		var c struct{ Relation, Expected string }
		rig.Must(s.t, cases.Decode(&c))
		for _, condition := range []string{
			"true", "id = 140", "id between 95 and 105", "day = '1970-01-31'", "day < '1970-01-01'", "fare > 20", "ratio > 1000", "ratio < 1",
			"at >= '1970-01-03 21:36:00.000999+00'", "at <= '1969-12-25 00:00:00.000999+00'",
		} {
			s.expectSame(c.Relation+" where "+condition, "read_parquet('"+c.Expected+"') where "+condition)
		}
	}
}

func TestReadsWhatPyicebergWrote(t *testing.T) {
	s := startWith(t, pyiceberg)
	s.readWritten(*pyiceberg, "write_iceberg.py")
	if needed := s.filesNeeded("bare/data", "select sum(id) from read_iceberg('$DIR/bare') where day = '1969-12-27'"); needed != 1 {
		t.Errorf("%d files were needed", needed)
	}
	s.expect("select count(*) from read_iceberg('$DIR/trips') where city = 'Oslo' and id >= 100", "19")
	s.expect("select * from read_iceberg('$DIR/trips') as (fare text, id numeric, city varchar(40)) where id = 102", "13.00|102|Oslo")
	s.refuse("select * from read_iceberg('$DIR/trips') as (raw bytea)", "42703", "raw")
	s.refuse("select * from read_iceberg('$DIR/trips', as_of => '2020-01-01')", "22023", "no snapshot as old as")
}

func TestReadsWhatDeltaWrote(t *testing.T) {
	s := startWith(t, deltalake)
	s.readWritten(*deltalake, "write_delta.py")
	if needed := s.filesNeeded("bounded", "select sum(fare) from read_delta('$DIR/bounded') where day = '1970-01-20'"); needed != 1 {
		t.Errorf("%d files were needed", needed)
	}
	s.expect("select count(*) from read_delta('$DIR/trips') where note = repeat('n', 100)", "10")
	s.refuse("select * from read_delta('$DIR/cleaned', snapshot => 1)", "22023", "no snapshot")
}

func TestPyicebergReadsThroughTheCatalog(t *testing.T) {
	s := startWith(t, pyiceberg)
	address, _ := rig.StartS3(t, *weed)
	s.useS3("http://" + address)
	s.do(everyType)
	s.do(`create table parted (id int, day date, n int) partition by range (day) (start ('2026-01-01') end ('2026-04-01') every (interval '1 month'));
		create table hashed (id text) partition by hash (id);
		create table h0 partition of hashed for values with (modulus 2, remainder 0); create table h1 partition of hashed for values with (modulus 2, remainder 1);
		insert into parted select i, date '2026-01-01' + i % 90, 0 from generate_series(1, 3000) i; insert into hashed select generate_series(1, 100);
		create role reader login password 'pw' in role pg_read_all_data`)
	for _, table := range []string{"every_type", "parted", "hashed"} {
		s.do("alter table %s set (publish = 'iceberg', publish_location = 's3://lake/%[1]s')", table)
		s.sync(table)
	}
	s.sync("parted", "update parted set n = 1 where id % 10 = 0")
	s.sync("parted", "delete from parted where id % 7 = 0", "alter table parted rename n to m; alter table parted add extra text")

	for _, c := range []struct{ table, condition, reference, files string }{
		{"every_type", "true", everyTypeAsPublished, "1"},
		{"every_type", "wide > 12345678901234567890123456.7891", "every_type where false", "0"},
		{"parted", "true", "parted", "6"},
		{"parted", "day >= '2026-03-01' and m = 1", "parted where day >= '2026-03-01' and m = 1", "1"},
		{"hashed", "id = '42'", "hashed where id = '42'", "2"},
	} {
		files := python(t, *pyiceberg, "read_iceberg.py", "http://"+s.HTTPAddr().String(), "reader:pw", c.table, c.condition,
			filepath.Join(s.dir, "read.parquet"), "http://"+address, rig.S3KeyID, rig.S3SecretKey)
		s.expectSame("read_parquet('$DIR/read.parquet')", c.reference)
		if files != c.files {
			t.Errorf("pyiceberg read %s files of %s where %s, and not %s", files, c.table, c.condition, c.files)
		}
	}
	other := start(t)
	other.useS3("http://" + address)
	other.do("create table t (id int) with (publish = 'iceberg', publish_location = 's3://lake/parted')")
	other.refuse("select publish_table('t')", "55006", "another server")
}

func TestReadsWhatHudiWrote(t *testing.T) {
	s := startWith(t, hudiSamples)
	const updated = "1|Alice|f; 2|Bob|f; 3|Carol|t; 4|Diana|t"
	for name, want := range map[string]string{
		"v6_complexkeygen_hivestyle":                  updated,
		"v6_simplekeygen_hivestyle_no_metafields":     updated,
		"v6_simplekeygen_nonhivestyle_overwritetable": "4|Diana|f",
		"v8_simplekeygen_nonhivestyle":                updated,
		"v6_trips_8i1u":                               "",
	} {
		archive, err := zip.OpenReader(filepath.Join(*hudiSamples, name+".zip"))
		rig.Must(t, err)
		table, err := fs.Sub(archive, name)
		rig.Must(t, errors.Join(err, os.CopyFS(filepath.Join(s.dir, name), table), archive.Close()))
		if want != "" {
			s.expect("select id, name, isactive from read_hudi('$DIR/"+name+"') order by id", want)
		}
	}
	const replaced = "read_hudi('$DIR/v6_simplekeygen_nonhivestyle_overwritetable', "
	s.expect("select id, name, isactive from "+replaced+"snapshot => '20240707001302376') order by id", updated)
	s.expect("select id, isactive from "+replaced+"as_of => '2024-07-07 00:13:02+00') order by id", "1|t; 2|f; 3|t")
	s.expect("select decimalfield, arrayfield->1, mapfield->'key3', bytefield, _hoodie_record_key from read_hudi('$DIR/v8_simplekeygen_nonhivestyle') where bytefield = 20",
		`67890.12345|{"arr_struct_f1": "purple", "arr_struct_f2": 500}|{"map_field_value_struct_f1": 234.567, "map_field_value_struct_f2": true}|20|2`)
	if needed := s.filesNeeded("v6_complexkeygen_hivestyle", "select sum(id) from read_hudi('$DIR/v6_complexkeygen_hivestyle') where bytefield = 20"); needed != 1 {
		t.Errorf("%d files were needed", needed)
	}
	s.refuse("select * from read_hudi('$DIR/v6_trips_8i1u')", "0A000", "merge-on-read")
}
