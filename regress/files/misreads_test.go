package files

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/load"
	"github.com/gpgo/gpgo/regress/rig"
)

const nutAndBolt = "1|nut; 2|bolt"

// Each file stands for a kind that is easily misread. Without columns, it is refused with an error that has the words in rows.
var misreads = []struct{ file, function, columns, rows, notice string }{
	{"arrays.json", "json", "id integer, item text", nutAndBolt, ""},
	{"backslash_quotes.csv", "csv", "id integer, label text", `1|the "big" one; 2|plain, too`, ""},
	{"codes.csv", "csv", "part text, code text", "bolt|45E1; nut|12E3; pin|7210", `"code" is text`},
	{"comments.csv", "csv", "sensor integer, temp numeric", "1|20.5; 2|21.5; 3|22.5", "comment"},
	{"comments_many.csv", "csv", "sensor integer, temp numeric", "1|20.5; 2|21.5", "comment"},
	{"delimiter_tie.csv", "csv", "id integer, colour|size text", "1|red|small; 2|blue|large", ""},
	{"far_millis.parquet", "parquet", "", "line 2, seen", ""},
	{"id_lists.csv", "csv", "basket integer, items text", "1|101,102,103; 2|204,205; 3|310", `"items" is text`},
	{"int96.parquet", "parquet", "id integer, at timestamp with time zone", "1|2025-03-14 12:00:00+00", ""},
	{"ip_addresses.csv", "csv", "host text, address text", "db|192.168.100.201; web|192.168.100.200", `"address" is text`},
	{"keys_by_case.jsonl", "json", "id integer, partno text, partno_2 text", "1|a7|; 2||b9", "partno_2"},
	{"last_nanos.parquet", "parquet", "id integer, until timestamp without time zone", "1|2025-01-01 00:00:00; 2|2262-04-11 23:47:16.854776", ""},
	{"late_comma.csv.gz", "csv", "", "weight, decimal", ""},
	{"long_headers.csv", "csv", "id integer, how satisfied were you with the service that you received from  integer, " +
		"how satisfied were you with the service that you received fro_2 integer", "1|4|5", "too long"},
	{"months", "csv", "id integer, item text", nutAndBolt, ""},
	{"not_a_number.jsonl", "json", "id integer, ratio numeric", "1|1.5; 2|NaN; 3|-Infinity", ""},
	{"objects.json", "json", "id integer, item text", nutAndBolt, ""},
	{"objects_indented.json", "json", "id integer, item text", nutAndBolt, ""},
	{"one_column.csv", "csv", "", "header, delimiter", ""},
	{"row_names.csv", "csv", "column1 text, length numeric, weight integer", "bolt|8.5|80; nut|1.5|60", ""},
	{"sales", "parquet", "id integer, item text, year integer", "1|nut|2024; 2|bolt|2025", ""},
	{"sales/*/*.parquet", "parquet", "id integer, item text, year integer", "1|nut|2024; 2|bolt|2025", ""},
	{"same_headers.csv", "csv", "id integer, total integer, total_2 integer", "1|20|30", "total_2"},
	{"stray_quotes.tsv", "csv", "id integer, item text, qty integer", `1|"Best nail|10; 2|washer|20; 3|bolt 7"|30`, ""},
	{"unmarked_strings.parquet", "parquet", "id integer, city text", "1|Oslo; 2|Zürich", ""},
	{"variant.parquet", "parquet", "id integer, v jsonb", `1|{"a": 1, "b": "x"}; 2|42; 3|"hi"`, ""},
	{"versions.csv", "csv", "package text, version numeric", "alpha|1.1; beta|1.9; gamma|1.10", "versions"},
	{"workbook.xlsx", "xlsx", "id integer, item text, sold date, price numeric, zip text", "1|nut|2025-03-14|19.99|00417; 2|bolt|2025-12-31||90210", ""},
	{"zipped.csv.zip", "csv", "id integer, item text", nutAndBolt, ""},
}

func TestNoWayInMisreadsAFile(t *testing.T) {
	s := start(t)
	for _, c := range misreads {
		path, err := filepath.Abs("testdata/" + c.file)
		rig.Must(t, err)
		query := "select * from read_" + c.function + "('" + path + "')"
		loaded, err := load.Files(t.Context(), s.PgConn, []string{path}, load.Options{Table: "t"})
		if c.columns == "" {
			words := strings.Split(c.rows, ", ")
			s.refuse(query, words...)
			for _, word := range words {
				if !strings.Contains(inFull(err), word) {
					t.Errorf("loading %s gave %v", c.file, err)
				}
			}
			continue
		}
		if err != nil || !strings.Contains(strings.Join(loaded.Notices, " "), c.notice) {
			t.Fatalf("loading %s gave %q and %v", c.file, loaded.Notices, err)
		}
		check := func(kind string) {
			s.expect(columnsOfT, c.columns)
			s.expect("select * from t order by 1", c.rows)
			s.do("drop " + kind + " t")
		}
		// Into a table that exists, and through a view, the columns are declared.
		s.do("truncate t")
		_, err = load.Files(t.Context(), s.PgConn, []string{path}, load.Options{Table: "t"})
		rig.Must(t, err)
		check("table")
		s.do("create view t as " + query)
		check("view")
		s.expect(query+" order by 1", c.rows)
		s.expectNotice(c.notice)
	}
}
