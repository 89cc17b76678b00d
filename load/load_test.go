package load_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/load"
)

type fixture struct {
	*testing.T
	conn *pgconn.PgConn
}

func withServer(t *testing.T, test func(f fixture)) {
	t.Chdir(t.TempDir())
	if err := pgregress.Scratch(2).WithConnection(t.Context(), func(conn *pgconn.PgConn) error { test(fixture{t, conn}); return nil }); err != nil {
		t.Fatal(err)
	}
}

// query returns the last statement's rows, a line each.
func (f fixture) query(sql string) string {
	f.Helper()
	results, err := f.conn.Exec(f.Context(), sql).ReadAll()
	if err != nil {
		f.Fatalf("%s: %v", sql, err)
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(lines, "\n")
}

func (f fixture) expect(what, sql, want string) {
	f.Helper()
	if got := f.query(sql); got != want {
		f.Errorf("%s: got\n%s\nwant\n%s", what, got, want)
	}
}

func (f fixture) load(content string, o load.Options) (load.Summary, error) {
	if err := os.WriteFile("T.data.bin", []byte(content), 0o644); err != nil {
		f.Fatal(err)
	}
	return load.Files(f.Context(), f.conn, []string{"T.data.bin"}, o)
}

const (
	columnsOfT = "SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0"
	rowsOfT    = "SELECT t FROM t ORDER BY t::text"

	clean = "ID,Name,Price,Day,Code\n1,\"Zoé, \"\"Z\"\"\",1234.50,2025-03-14,00417\n2,,0.5,2025-01-02,9\n"
)

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func zstandard(text string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(text), nil))
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func TestFormsLoadLikeTheCleanFile(t *testing.T) {
	const european = "ID;Name;Price;Day;Code\r\n1;\"Zoé, \"\"Z\"\"\";1.234,50;14.03.2025;00417\r\n2;;0,5;02.01.2025;9\r\n"
	withServer(t, func(f fixture) {
		for name, form := range map[string]struct {
			content string
			load.Options
		}{
			"clean":            {content: clean},
			"no last line end": {content: strings.TrimSpace(clean)},
			"CRLF":             {content: strings.ReplaceAll(clean, "\n", "\r\n")},
			"CR":               {content: strings.ReplaceAll(clean, "\n", "\r")},
			"byte order mark":  {content: "\ufeff" + clean},
			"UTF-16":           {content: encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean)},
			"Windows-1252":     {encoded(charmap.Windows1252, clean), load.Options{Encoding: "windows-1252"}},
			"gzip":             {content: gzipped(clean)},
			"zstd":             {content: zstandard(clean)},
			"semicolons":       {content: european},
			"tabs":             {content: strings.ReplaceAll(european, ";", "\t")},
			"American":         {content: "ID, Name, Price, Day, Code\n1,\"Zoé, \"\"Z\"\"\", \"1,234.50\", 3/14/2025,00417\n2,, .5, 1/2/2025,9\n"},
			"spaced":           {content: "ID, Name, Price, Day, Code\n1, \"Zoé, \"\"Z\"\"\", 1234.50, 14 March 2025, 00417\n  \n2, , 0.5, \"Jan 2, 2025\", 9\n"},
			"no-break spaces":  {content: strings.Replace(european, "1.234", "1\u202f234", 1)},
			"title":            {content: "Sales report\n" + clean},
			"title with comma": {content: "Sales, March 2025\nPrinted today\n\n" + clean},
			"quoted title":     {content: "\"Q1\" report\n" + clean},
			"wide title":       {content: "Sales, north, south, east, west\n" + clean},
			"title of cells":   {content: "Sales;March;;;\r\n" + european},
			"comments":         {content: "# exported\n# a,b,c,d,e\n" + clean},
			"header line":      {"a,b,c,d,e\n1,2,3,4,5\n" + clean, load.Options{HeaderLine: 3}},
			"padded title":     {content: "Sales;;;;\r\n;;;;\r\n" + european},
			"empty rows":       {content: "\n" + strings.ReplaceAll(clean, "\n", "\n\n,,,,\n")},
			"last separator":   {content: strings.ReplaceAll(clean, "\n", ",\n")},
			"JSON Lines":       {content: `{"ID": 1, "Name": "Zo\u00e9, \"Z\"", "Price": 1234.50, "Day": "2025-03-14", "Code": "00417"}` + "\r\n\n" + `{"Code": "9", "ID": 2, "Price": 0.5, "Day": "2025-01-02"}`},
		} {
			f.query("DROP TABLE IF EXISTS t")
			for _, pass := range []string{"new table", "existing table"} {
				if _, err := f.load(form.content, form.Options); err != nil {
					t.Errorf("%s, %s: %v", name, pass, err)
					break
				}
				f.expect(name, columnsOfT, "id integer, name text, price numeric, day date, code text")
				f.expect(name, rowsOfT, `(1,"Zoé, ""Z""",1234.50,2025-03-14,00417)`+"\n(2,,0.5,2025-01-02,9)")
				f.query("TRUNCATE t")
			}
		}
	})
}

func TestTypesHoldForTheWholeFile(t *testing.T) {
	many := func(line string) string { return strings.Repeat(line+"\n", 5*load.FirstBytes/4/(len(line)+1)) }
	withServer(t, func(f fixture) {
		for _, c := range []struct{ content, columns, last string }{
			{"a,b\n" + many("0,7") + "2.5,3000000000\n", "a numeric, b bigint", "(2.5,3000000000)"},
			{"a,b\n" + many("0,") + "00417,1\n", "a text, b integer", "(00417,1)"},
			{"a,b\n" + many("1/2/2025,2025-01-01") + "13/2/2025,2025-01-01 10:00\n", "a date, b timestamp without time zone", `(2025-02-13,"2025-01-01 10:00:00")`},
			{many(`{"a": 1}`) + `{"a": 2, "b": {"c": [true]}}`, "a integer, b jsonb", `(2,"{""c"": [true]}")`},
			{"a,b,c\n\"-1,500,000\",\u22121.5,(1'000.25)\n", "a integer, b numeric, c numeric", "(-1500000,-1.5,-1000.25)"},
			{"a;b;c\n3.000.000.000;2,5-;(417)\n", "a bigint, b numeric, c text", `(3000000000,-2.5,"(417)")`},
			{"net, EUR;gross, EUR\n1,5;2,5\n", "net, eur numeric, gross, eur numeric", "(1.5,2.5)"},
			{"Report\n\nid\n1\n2\n", "id integer", "(2)"},
			{"Staff, all offices\nname,city,team\nann,oslo,x\n", "name text, city text, team text", "(ann,oslo,x)"},
			{"name,age\nbob,unknown\nal,3\n", "name text, age text", "(bob,unknown)"},
			{"a\tb\tc\n\"Hi\" there\t\"x \"\"y\"\"\tz\"\t14.03.2025, 10:00\n", "a text, b text, c timestamp without time zone", "(\"\"\"Hi\"\" there\",\"x \"\"y\"\"\tz\",\"2025-03-14 10:00:00\")"},
			{"price\n1,5\n2,25\n", "price numeric", "(2.25)"},
			{"a,b,c\nTRUE,2025-01-01T10:00:00+02:00,\"x\\\n\ty\"\n", "a boolean, b timestamp with time zone, c text", "(t,\"2025-01-01 08:00:00+00\",\"x\\\\\n\ty\")"},
		} {
			if _, err := f.load(c.content, load.Options{}); err != nil {
				t.Fatalf("%s: %v", c.columns, err)
			}
			f.expect("columns", columnsOfT, c.columns)
			f.expect("last row", rowsOfT+" DESC LIMIT 1", c.last)
			f.query("DROP TABLE t")
		}
	})
}

func TestFailuresNameTheCauseAndLoadNothing(t *testing.T) {
	withServer(t, func(f fixture) {
		refuse := func(content string, o load.Options, want string) {
			t.Helper()
			if _, err := f.load(content, o); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.60q: got %v, want %s", content, err, want)
			}
		}
		for content, want := range map[string]string{
			"a,when\nx,1/2/2025\ny,3/4/2025\n":    `column "when": every date, such as 1/2/2025, fits both day-first and month-first; say which with --date-order`,
			"a;n\nx;1,234\n":                      `column "n": 1,234 could have a decimal point or a decimal comma; say which with --decimal`,
			"a,b\n1,x\n2,caf\xe9\n":               "line 3 has bytes that do not fit the encoding; name the right one with --encoding",
			"a,b\n1,\"x\n2,y\n":                   "line 2: a quote is never closed",
			"a,b\n1,x\n2,y\n3,z,extra\n":          "line 4 has 3 fields, and the header 2",
			"a,b\n1,x,extra\n2,y,extra\n":         "line 2 has 3 fields, and the header 2",
			"a,b\n1,x\n2,y\n3\n":                  `line 4, column "b": the row ends before it`,
			"1,x\n2,y\n":                          "line 1 could be the header or a row",
			"{\"a\": 1}\n{\"a\": \n":              "line 2: invalid input syntax for type json",
			"{}\n":                                "names no column",
			"PK\x03\x04\x00":                      "zip archive",
			"a\tb\n1.234\t1,5\n":                  `column "a": 1.234 could have a decimal point`,
			"name\nSmith, John\nDoe, Jane\n":      "line 1 could be a title or the header",
			"Report\nid,2024\nx,1\ny,2\n":         "line 1 could be a title or the header",
			"a,b\n1,x\x00\n":                      "line 2 has a NUL byte",
			"":                                    "the file has no rows",
			gzipped(clean)[:40]:                   "damaged or cut short",
			zstandard(clean + clean + clean)[:40]: "damaged or cut short",
			"PAR1\x15 and no footer":              "damaged or cut short",
		} {
			refuse(content, load.Options{}, want)
			f.expect(want, "SELECT to_regclass('t') IS NULL", "t")
		}
		f.query("CREATE TABLE t (id smallint NOT NULL CHECK (id > 0), day date, note text)")
		refuse("id,other\n1,2\n", load.Options{}, `table t has no column "other"`)
		refuse("Title\n\nnote,id\n\"two\nlines\",1\n\nx,70000\n", load.Options{}, `line 7, column "id": value "70000" is out of range`)
		refuse("id,day\n1,13/1/2025\n2,1/13/2025\n", load.Options{}, `line 3, column "day"`)
		refuse("id,day\n1,1/2/25\n", load.Options{}, `line 2, column "day"`)
		refuse("id,day\n"+strings.Repeat("1,\n", load.FirstBytes)+"1,1/2/2025\n", load.Options{}, "--date-order")
		refuse("id\nx\ny\n", load.Options{RejectLimit: 1}, "more than 1 rows are bad")
		refuse("id\n1\n-1\n", load.Options{}, "violates check constraint")
		f.expect("after failures", "SELECT count(*) FROM t", "0")
		if left, _ := filepath.Glob("rejects*"); left != nil {
			t.Errorf("failures left %v", left)
		}
	})
}

func TestANoticeSaysWhyAColumnIsText(t *testing.T) {
	withServer(t, func(f fixture) {
		s, err := f.load("id,price,name\n,EUR,\n1,2.5,a\n2,3,b\n3,4,7\nTotal,9.5,\n", load.Options{})
		const want = `column "id" is text and not integer, because line 6 has "Total"; column "price" is text and not numeric, because line 2 has "EUR"`
		if got := strings.Join(s.Notices, "; "); err != nil || got != want {
			t.Errorf("got %s, %v", got, err)
		}
	})
}

func TestOptions(t *testing.T) {
	withServer(t, func(f fixture) {
		var printed strings.Builder
		if _, err := f.load(clean, load.Options{DryRun: &printed, Table: "other"}); err != nil || !strings.HasPrefix(printed.String(), "CREATE TABLE other (\n    id integer,\n") {
			t.Errorf("a dry run printed %q: %v", &printed, err)
		}
		f.expect("a dry run", "SELECT to_regclass('other') IS NULL", "t")

		o := load.Options{Table: "t", Header: "no", Null: "NA", Decimal: ",", DateOrder: "dmy", Stdin: strings.NewReader("1,234|1/2/2025|NA\n")}
		if _, err := load.Files(t.Context(), f.conn, []string{"-"}, o); err != nil {
			t.Fatal(err)
		}
		f.expect("settled doubts", rowsOfT, "(1.234,2025-02-01,)")

		s, err := f.load("column1,column3\n5,a\nfive,b\n6,c\n", load.Options{RejectLimit: 1})
		saved, _ := os.ReadFile(s.RejectsFile)
		if got := fmt.Sprint(s.Rows, s.Rejected, err, " ", string(saved)); !strings.HasPrefix(got, "2 1 <nil> T.data.bin,3,") || !strings.HasSuffix(got, ",five,b\n") {
			t.Errorf("with rejects: %s", got)
		}
	})
}

func TestRejectsStayTextInASpreadsheet(t *testing.T) {
	withServer(t, func(f fixture) {
		f.query("CREATE TABLE t (n int, a text, b text, c text)")
		s, err := f.load("n,a,b,c\n=1+1,@SUM(A1),-2+3,-5\n", load.Options{RejectLimit: 1})
		if saved, _ := os.ReadFile(s.RejectsFile); err != nil || !strings.HasSuffix(string(saved), ",'=1+1,'@SUM(A1),'-2+3,-5\n") {
			t.Errorf("saved %q: %v", saved, err)
		}
	})
}

func TestExistingColumnsOfOtherTypes(t *testing.T) {
	withServer(t, func(f fixture) {
		f.query(`CREATE DOMAIN day AS date; CREATE DOMAIN workday AS day NOT NULL; CREATE TYPE mood AS ENUM ('ok', 'sad');
			CREATE TABLE t (d workday, m mood, tags text[], grid int[])`)
		if _, err := f.load("d\n03.04.2025\n", load.Options{}); err == nil || !strings.Contains(err.Error(), "--date-order") {
			t.Errorf("a doubtful date for a domain gave %v", err)
		}
		const lines = `{"d": "14.03.2025", "m": "sad", "tags": ["a,\"b\\", null, "NULL", 1], "grid": [[1, 2], [3, 4]]}
{"d": "15.03.2025", "m": "glad"}
{"m": "ok"}
{"d": "16.03.2025", "grid": ["x"]}`
		if s, err := f.load(lines, load.Options{RejectLimit: 3}); err != nil || s.Rejected != 3 {
			t.Fatalf("%+v, %v", s, err)
		}
		f.expect("rows", "SELECT * FROM t", `2025-03-14|sad|{"a,\"b\\",NULL,"NULL",1}|{{1,2},{3,4}}`)
	})
}

func TestBrokenRowsCanBeRejected(t *testing.T) {
	withServer(t, func(f fixture) {
		for content, rejected := range map[string]string{
			"a,b\n1,x\n2,y,extra\n3,z\n\x1a":                                             `3,"has 3 fields, and the header 2",2,y,extra`,
			`{"a":1,"b":"x"}` + "\n" + `{"a":2,"b":` + "\n" + `{"a":3,"b":"z"}`:          `,"{""a"":2,""b"":"`,
			`{"a":1,"b":"x"}` + "\n" + `{"a":2,"b":"\u0000"}` + "\n" + `{"a":3,"b":"z"}`: `2,unsupported Unicode escape`,
			`{"a":1,"b":"x"}` + "\n" + `{"a":3,"b":"z"}` + "\n" + `{"a":4,"b":"cut sho`:  `3,"invalid input syntax for type json`,
			`{"a":1,"b":"x"}` + "\n" + `Segmentation fault` + "\n" + `{"a":3,"b":"z"}`:   `,Segmentation fault`,
		} {
			s, err := f.load(content, load.Options{RejectLimit: 1})
			if saved, _ := os.ReadFile(s.RejectsFile); err != nil || !strings.Contains(string(saved), rejected) {
				t.Fatalf("%q: saved %q: %v", content, saved, err)
			}
			f.expect(content, rowsOfT, "(1,x)\n(3,z)")
			f.query("DROP TABLE t")
		}
	})
}

func TestNoticesOfWhatMayHaveBeenMisread(t *testing.T) {
	withServer(t, func(f fixture) {
		for content, want := range map[string]string{
			"Ann,Oslo\nBob,Rome\n":            "line 1 was taken for the header; if it is a row, use --header no",
			"a,b\n1,1\n,\n3,3\n":              "line 3 has no values",
			"name,city\nAnn,Oslo\nBob,Rome\n": "",
			"Name,Age\nAnn,Old\nBob,3\n":      "",
			"ctid,n\n\"(0,1)\",1\n":           `its column is "ctid_2"`,
			"at\n2025-01-01T10:00:00Z\n" + strings.Repeat("2025-01-01 10:00:00\n", 9): `is text and not timestamp with time zone, because line 3`,
		} {
			s, err := f.load(content, load.Options{})
			if got := strings.Join(s.Notices, "; "); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%q: got %s, %v", content, got, err)
			}
			f.query("DROP TABLE t")
		}
	})
}

func TestAFolderWithOtherFiles(t *testing.T) {
	withServer(t, func(f fixture) {
		folder := fstest.MapFS{
			"t/a.csv": {Data: []byte("id\n1\n")}, "t/b.csv": {Data: []byte("id\n2\n")}, "t/notes.txt": {Data: []byte("todo\n")},
			"t/README.txt": {Data: []byte("Sales\nThey are by month.\n")}, "t/Thumbs.db": {Data: []byte{0, 1}},
		}
		if err := os.CopyFS(".", folder); err != nil {
			t.Fatal(err)
		}
		s, err := load.Files(t.Context(), f.conn, []string{"t"}, load.Options{})
		if err != nil || len(s.Notices) != 1 || !strings.Contains(s.Notices[0], "notes.txt has no column in common") {
			t.Errorf("got %v, %v", s.Notices, err)
		}
		f.expect("rows", rowsOfT, "(1,)\n(2,)")
	})
}

func TestIntegersBesideFloatsInParquet(t *testing.T) {
	withServer(t, func(f fixture) {
		dir, _ := os.Getwd()
		f.query("COPY (SELECT 9007199254740993 AS n) TO '" + dir + "/a.parquet' (FORMAT parquet)")
		f.query("COPY (SELECT 0.1::float8 AS n) TO '" + dir + "/b.parquet' (FORMAT parquet)")
		if _, err := load.Files(t.Context(), f.conn, []string{"*.parquet"}, load.Options{Table: "t"}); err != nil {
			t.Fatal(err)
		}
		f.expect("loaded", rowsOfT, "(0.1)\n(9007199254740993)")
		f.expect("read", "SELECT sum(n) FROM read_parquet('*.parquet') WHERE n > 0", "9007199254740993.1")
	})
}
