package files

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestLocationsAndColumns(t *testing.T) {
	s := start(t)
	s.write("a/1.csv", "id,item\n1,nut\n")
	s.write("a/2.csv", "Extra,ID\nx,2\n")
	s.write("a/_SUCCESS", "")
	s.write("b[1].csv", "id\n3.5\n")
	s.expect("select * from read_csv('$DIR/a')", "1|nut|; 2||x")
	s.expect("select * from read_csv('$DIR/**/[12].csv')", "1|nut|; 2||x")
	s.expect("select id, filename from read_csv(array['$DIR/a/1.csv', '$DIR/b[1].csv'])", "1|$DIR/a/1.csv; 3.5|$DIR/b[1].csv")
	s.expect("select * from read_csv('$DIR/a/' || 1 || '.csv', filename => true)", "1|nut|$DIR/a/1.csv")
	s.expect("select f.src from read_csv('$DIR/a/1.csv', filename => 'src') f", "$DIR/a/1.csv")
	s.expect("select * from read_csv('$DIR/a') as (extra text, id numeric(3,1))", "|1.0; x|2.0")
	s.expect("select * from read_csv('$DIR/a/1.csv', header => false) as (a text, b text)", "id|item; 1|nut")

	s.refuse("select * from read_csv('$DIR/a') as (id int, itme text)", "42703", `no column "itme"`)
	s.refuse("select * from read_csv('$DIR/a') as (item int)", "22P02", `$DIR/a/1.csv: line 2, column "item"`)
	s.refuse("select * from read_csv('$DIR/*.tsv')", "58P01", "no file matches")
	s.refuse("select * from read_csv('$DIR/a', delimeter => ';')", "22023", "delimeter", "delimiter")
	s.refuse("select * from read_parquet('$DIR/a', header => true)", "22023")
	s.refuse("select * from read_csv('$DIR/a', ';')", "must be named")
	s.refuse("select * from read_parquet('$DIR/a')", "not Parquet")
	s.refuse("select * from read_csv(null)", "22004")
	s.refuse("select * from (values ('x')) v(p), read_csv(p)", "0A000")

	s.do("create domain positive as int check (value > 1)")
	s.refuse("select * from read_csv('$DIR/a') as (id positive)", "23514")
}

func TestOptions(t *testing.T) {
	s := start(t)
	s.write("f.csv", "from,the lab\nday:n:who\n1/2/2025:1,250:Zo\xe9\n3/4/2025:NA:NA\n")
	const options = "delimiter => ':', header_line => 2, null_string => 'NA', encoding => 'windows-1252'"
	s.refuse("select * from read_csv('$DIR/f.csv', "+options+")", "date_order => 'dmy'")
	s.expect("select * from read_csv('$DIR/f.csv', "+options+", date_order => 'dmy', decimal_separator => ',')", "2025-02-01|1.250|Zoé; 2025-04-03||")

	// What the sample did not show is an error, and never another value.
	s.write("late.csv", "n\n"+strings.Repeat("1234567\n", 200_000)+"0.5\n")
	s.refuse("select sum(n) from read_csv('$DIR/late.csv', sample_size => 10)", `line 200002, column "n"`, "sample_size => -1")
	s.expect("select min(n) from read_csv('$DIR/late.csv')", "0.5")
}

func TestFilesOfOtherDialectsSettleNoDoubt(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ commas, semicolons, want string }{
		{"1,2.250", "2;4,5", "read them apart"},
		{"1,2.25", "2;1.500", "decimal point or a decimal comma"},
		{"1,01/02/2024", "2;13.02.2024", "day-first and month-first"},
	} {
		s.write("a.csv", "id,v\n"+c.commas+"\n")
		s.write("b.csv", "id;v\n"+c.semicolons+"\n")
		s.refuse("select * from read_csv('$DIR/*.csv')", c.want)
	}
	s.write("a.csv", "id,v\n1,2250\n")
	s.write("b.csv", "id;v\n2;4,5\n")
	s.expect("select v from read_csv('$DIR/*.csv') order by id", "2250; 4.5")
}

func TestYearsOfTwoDigitsNeedAnOrder(t *testing.T) {
	s := start(t)
	s.write("f.csv", "id,at\n1,01/02/69\n2,1/2/70 9:30 PM\n3,01/02/2024\n")
	const query = "select at from read_csv('$DIR/f.csv'%s) as (id int, at timestamp) order by id"
	s.refuse(fmt.Sprintf(query, ""), "date_order => 'dmy'")
	s.expect(fmt.Sprintf(query, ", date_order => 'mdy'"), "2069-01-02 00:00:00; 1970-01-02 21:30:00; 2024-01-02 00:00:00")
	s.write("f.csv", "id,at\n1,13/02/24\n")
	s.refuse(fmt.Sprintf(query, ", date_order => 'mdy'"), "not a date in the column's order")
}

func TestAParquetColumnOfNullsTakesTheOthersType(t *testing.T) {
	s := start(t)
	const nulls, dates = "'testdata/pyarrow_nulls.parquet'", "'testdata/pyarrow_dates.parquet'"
	for _, files := range []string{nulls + ", " + dates, dates + ", " + nulls} {
		s.expect("select pg_typeof(day), day from read_parquet(array["+files+"]) order by 2", "date|2024-03-01; date|")
	}
}

// pyarrow wrote a duration in each unit, and others within a list, a structure and a map.
func TestArrowsDurationsAreIntervals(t *testing.T) {
	s := start(t)
	const from = " from read_parquet('testdata/pyarrow_durations.parquet')"
	s.expect("select n, s, ms, us, ns"+from+" order by n", "1|25:01:01|00:00:01.5|00:00:00.000007|00:00:00.000002; 2|-00:01:00|||-01:00:00")
	s.expect("select laps, leg->>'took', leg->>'km', waits->>'gate'"+from+" where n = 1", "{00:01:00,NULL}|00:00:05|3|00:00:00.25")
	s.expect("select n"+from+" where s > interval '1 day'", "1")
}

func TestANoticeComesWithItsStatement(t *testing.T) {
	s := start(t)
	s.write("f.csv", "code\n12E3\n")
	for _, sql := range []string{"explain select * from read_csv('$DIR/f.csv')", "do $$ begin perform from read_csv('$DIR/f.csv'); end $$"} {
		s.do(sql)
		s.expectNotice("may be a code")
	}
}

func TestArgumentsMayBeParameters(t *testing.T) {
	s := start(t)
	s.write("1.csv", "n\n1\n")
	s.write("2.csv", "n\n2\n3\n")
	s.do("prepare total(text) as select sum(n) from read_csv($1) as (n int)")
	s.expect("execute total('$DIR/1.csv')", "1")
	s.expect("execute total('$DIR/2.csv')", "5")
	s.refuse("prepare all_of(text) as select * from read_csv($1)", "0A000", "column definition list")
	s.do("create function total(path text) returns bigint language sql as 'select sum(n) from read_csv(path) as (n int)'")
	s.expect("select total('$DIR/' || i || '.csv') from generate_series(1, 2) i", "1; 5")

	s.do(`create function running() returns setof bigint language plpgsql as $$ declare path text; begin
		foreach path in array array['$DIR/1.csv', '$DIR/2.csv'] loop return next (select sum(n) from read_csv(path)); end loop; end $$`)
	s.expect("select running()", "1; 5")

	s.do("prepare everything as select sum(n) from read_csv('$DIR/*.csv')")
	s.expect("execute everything", "6")
	s.write("3.csv", "n\n10\n")
	s.expect("execute everything", "16")

	s.do("create function read_csv(text) returns int language sql as 'select 42'")
	s.expect("select * from read_csv('mine')", "42")
}

func TestAViewKeepsItsColumns(t *testing.T) {
	s := start(t)
	s.write("f.csv", "id,item\n1,nut\n")
	s.do("create view t as select * from read_csv('$DIR/f.csv'); create view renamed as select * from read_csv('$DIR/f.csv') f(a)")
	s.do("create materialized view kept as select * from read_csv('$DIR/f.csv')")
	s.write("f.csv", "new,item,id\nx,7,2\n")
	s.expect(columnsOfT, "id integer, item text")
	s.expect("select * from t natural join (select * from renamed) r", "7|2|2")
	s.expect("refresh materialized view kept; select * from kept", "2|7")
	s.write("f.csv", "id,item\n1.5,nut\n")
	s.refuse("select * from t", `line 2, column "id"`)

	// Its definition needs no file.
	rig.Must(t, os.Remove(filepath.Join(s.dir, "f.csv")))
	s.do("create view restored as " + s.do("select pg_get_viewdef('renamed')"))
	s.refuse("select * from restored", "58P01")
	s.refuse("create incremental materialized view i as select * from t", "0A000")
}

func TestSegmentsShareOneLargeFile(t *testing.T) {
	s := start(t)
	const rows = 200_000
	s.write("f.csv", "id,note\n"+lines(rows, func(i int) string { return fmt.Sprintf("%d,\"a,\n\"\"%d\"\" and more\"", i, i) }))
	reference := fmt.Sprintf(`select i, e'a,\n"' || i || '" and more' from generate_series(1, %d) i`, rows)
	s.expectSame("select * from read_csv('$DIR/f.csv')", reference)
	s.do("create external table e (id int, note text) location ('file://localhost$DIR/f.csv') format 'csv' (header)")
	s.expectSame("select * from e", reference)
	for _, source := range []string{"read_csv('$DIR/f.csv')", "e"} {
		if plan := s.do("explain select count(*) from " + source); !strings.Contains(plan, "Gather Motion 3:1") {
			t.Errorf("one segment reads: %s", plan)
		}
		s.expect("select count(*) from (select from "+source+" limit 5) l", "5")
	}
}

// The conditions and joins that rule out row groups and partitions must not change an answer.
func TestPruningKeepsAnswers(t *testing.T) {
	s := start(t)
	s.do(`create table t as select i as id, nullif(i / 100000, 2) as part, 'k' || (i / 1000 + 100) as word, (i / 10.0)::numeric(9,1) as amount,
		date '2020-01-01' + i / 1000 as day, nullif(i / 140000, 1) as sparse from generate_series(1, 300000) i`)
	s.do("copy (select * from t order by id) to '$DIR/f.parquet' (format parquet)")
	s.do("copy (select id, word, amount, day, sparse, part from t order by id) to '$DIR/p' (format parquet, partition_by (part))")
	s.do("create table keys as select * from (values (1, 131072), (null, 131073), (3, null)) k(small, large)")
	for _, condition := range []string{
		"id = 131072", "id > 131072 and id <= 131073", "131073 > id", "id in (1, 299999, null)", "id < 5 or day > '2020-10-26'", "id <> 7",
		"word = 'k231'", "word >= 'k399'", "amount between 13107.2 and 13107.25", "day = timestamp '2020-05-11'", "sparse is null", "sparse is distinct from 0",
		"part = 1", "part is null", "part::text like '3%'", "coalesce(part, 9) > 2", "part = id / 100000 and id % 1000 = 0", "10 / (part + 1) = 5", "not part in (0, 1)",
		"part in (select small from keys)", "id in (select large from keys)", "id in (select large from keys where small = 7)", "id not in (select small from keys)",
	} {
		const query = "select count(*), sum(id) from %s where %s"
		want := s.do(fmt.Sprintf(query, "t", condition))
		s.expect(fmt.Sprintf(query, "read_parquet('$DIR/f.parquet')", condition), want)
		s.expect(fmt.Sprintf(query, "read_parquet('$DIR/p')", condition), want)
	}
	if plan := s.do("explain select * from read_parquet('$DIR/f.parquet')"); !strings.Contains(plan, "rows=300000") {
		t.Errorf("the planner lacks the footer's count: %s", plan)
	}
}

func TestWaitingForAPipeCanBeCancelled(t *testing.T) {
	s := start(t)
	s.do("create table t (n int)")
	s.do("set statement_timeout = 200")
	for i, statement := range []string{"select * from read_csv('%s')", "copy t from '%s'", "copy t to '%s'"} {
		pipe := filepath.Join(s.dir, fmt.Sprint("pipe", i))
		rig.Must(t, syscall.Mkfifo(pipe, 0o600))
		s.refuse(fmt.Sprintf(statement, pipe), "57014")
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	s := start(t)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(bytes.Repeat([]byte("x"), 1<<20)) // a buffer takes everything
	rig.Must(t, w.Close())
	s.write("row.csv.gz", strings.Repeat(packed.String(), 2000))
	s.refuse("select * from read_csv('$DIR/row.csv.gz')", "53200", "line 1")
	s.external("line text", "row.csv.gz", "'text'")
	s.refuse("table e", "53200")

	s.write("deep.json", `{"a": `+strings.Repeat("[", 100_000)+strings.Repeat("]", 100_000)+"}")
	s.refuse("select * from read_json('$DIR/deep.json')", "54001", "line 1")
	s.write("wide.csv", strings.Repeat("a,", 2000)+"a\n")
	s.refuse("select * from read_csv('$DIR/wide.csv')", "54011")

	packed.Reset()
	archive := zip.NewWriter(&packed)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "[Content_Types].xml", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	rig.Must(t, errors.Join(err, archive.Close()))
	s.write("large.xlsx", packed.String())
	s.refuse("select * from read_xlsx('$DIR/large.xlsx')", "54000")
}
