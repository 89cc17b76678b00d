package load_test

import (
	"path/filepath"
	"testing"

	"github.com/gpgo/gpgo/load"
)

// The expected values are those that the files were written from, by Apache Arrow.
func TestParquetFromArrow(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	withServer(t, func(f fixture) {
		for file, want := range map[string]struct{ columns, rows string }{
			"empty.parquet": {"a integer", ""},
			"nested.parquet": {
				"id bigint, st jsonb, m jsonb, ll jsonb, ls jsonb, l text[], nothing text, half real",
				`1|{"a": [1.5, null], "b": "x", "c": true}|{"j": null, "k": 1}|[[1], [], null, [2, 3]]|[{"a": 1}, null, {"a": null}]|{a,NULL}||1.5` + "\n" +
					`2||{}||[]|{}||-Infinity`,
			},
		} {
			if _, err := load.Files(t.Context(), f.conn, []string{filepath.Join(testdata, file)}, load.Options{Table: "t"}); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			f.expect(file, columnsOfT, want.columns)
			f.expect(file, "SELECT * FROM t ORDER BY 1", want.rows)
			f.query("DROP TABLE t")
		}
	})
}
