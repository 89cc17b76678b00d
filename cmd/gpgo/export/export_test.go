package export

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/load"
)

const schema = `
CREATE TABLE plain (z bool, y int2, x int4, w int8, v float4, u float8, t numeric(9, 2), s numeric(38, 10), r numeric, q text, p bytea,
	o date, n time, m timestamp, l timestamptz, k interval, j uuid, i json, h int[], g numeric(4, 1)[]);
INSERT INTO plain VALUES (true, -1, 2, 3, 0.1, 'NaN', -1.5, -1234567890123456789012345678.5, 1.25, 'é', '\x00ff', '0044-03-15 BC', '10:00:00.000001',
	'2001-02-03 04:05:06.7', '1969-12-31 23:00+02', '1 mon 2 days 3.5 s', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a" : 1}', '{1,NULL}', '{}');
INSERT INTO plain (x) VALUES (NULL), (7);
DELETE FROM plain WHERE x = 7;
CREATE SCHEMA "..";
CREATE TABLE ".."."../odd" (a numeric(5, 2), b numeric, c date, d interval, e int[]);
INSERT INTO ".."."../odd" VALUES ('NaN', 1e38, 'infinity', '-1 day', '{{1}}'), (1, 0.5, NULL, NULL, NULL);
CREATE TABLE empty (a int);
CREATE TABLE no_columns ()`

func TestExportLoadsBack(t *testing.T) {
	dir, ctx := filepath.Join(t.TempDir(), "out"), t.Context()
	err := pgregress.Scratch(2).WithConnection(ctx, func(conn *pgconn.PgConn) error {
		export := func(names ...string) (Summary, error) { return Tables(ctx, conn, dir, names, func(string, int64) {}) }
		if err := conn.Exec(ctx, schema).Close(); err != nil {
			return err
		}
		if _, err := export("plain", "missing"); err == nil {
			t.Error("a missing table was exported")
		} else if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("a failure left the directory: %v", err)
		}
		if s, err := export(); err != nil || s.Tables != 3 || s.Rows != 4 || len(s.Notices) != 6 {
			t.Fatalf("%+v, %v", s, err)
		}
		if _, err := export(); err == nil || !strings.Contains(err.Error(), "not empty") {
			t.Errorf("a second export gave %v", err)
		}
		for table, path := range map[string]string{"plain": "public/plain", `".."."../odd"`: "%2E%2E/%2E%2E%2Fodd", "empty": "public/empty"} {
			if _, err := load.Files(ctx, conn, []string{filepath.Join(dir, path, "part-00000.parquet")}, load.Options{Table: "back"}); err != nil {
				return err
			}
			text := func(table string) string {
				return "(SELECT string_agg(a::text, ' ' ORDER BY a::text) FROM (SELECT r FROM " + table + " r) s(a))"
			}
			results, err := conn.Exec(ctx, "SELECT "+text(table)+", "+text("back")+"; DROP TABLE back").ReadAll()
			if err != nil {
				return err
			}
			if row := results[0].Rows[0]; string(row[0]) != string(row[1]) {
				t.Errorf("%s came back as %s", row[0], row[1])
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
