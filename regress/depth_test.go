package regress

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestDeepStatements(t *testing.T) {
	s := &testServer{T: t, dir: t.TempDir()}
	s.start()
	defer s.stop()
	repeat := strings.Repeat
	s.must("CREATE TABLE t AS SELECT 1 AS n, true AS p, '{}'::jsonb AS j")
	s.must("CREATE FUNCTION deep(p bool) RETURNS bool IMMUTABLE RETURN p" + repeat(" IS TRUE", 3000))
	s.must("CREATE FUNCTION countdown(n int) RETURNS int RETURN CASE WHEN n = 0 THEN 0 ELSE countdown(n - 1) + 1 END")
	s.must("CREATE FUNCTION deep_countdown(n int) RETURNS bool RETURN CASE WHEN n = 0 THEN true ELSE deep_countdown(n - 1) END" + repeat(" IS TRUE", 500))

	labels := "SELECT 1" + repeat("+(select 1 end order by 1,1)", 30_000)
	chain := "WITH c0 AS (SELECT p FROM t)"
	for i := range 40 {
		chain += fmt.Sprintf(", c%d AS (SELECT deep(p) AS p FROM c%d)", i+1, i)
	}
	for name, sql := range map[string]string{
		"labels":               labels,
		"labels in a function": "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS '" + labels + "'",
		"nested calls":         "SELECT " + repeat("deep(", 40) + "p" + repeat(")", 40) + " FROM t",
		"chain of CTEs":        chain + " SELECT * FROM c40",
		"recursion":            "SELECT deep_countdown(490)",
		"fields":               "SELECT (n)" + repeat(".abs", 20_000) + " FROM t",
		"FROM list":            "SELECT FROM t" + repeat(", t", 20_000),
		"rows":                 "SELECT (n" + repeat(", n", 20_000) + ") < (n" + repeat(", n", 20_000) + ") FROM t",
		"assignment":           "UPDATE t SET j" + repeat("['a']", 20_000) + " = '1'",
	} {
		_, err := s.text(sql)
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "54001" {
			t.Errorf("%s: got %.200v, want 54001", name, err)
		}
	}
	for sql, want := range map[string]string{
		"SELECT 1" + repeat("+1", 4000):                                      "4001",
		"SELECT n IN (0" + repeat(", 2", 50_000) + ") FROM t":                "f",
		"SELECT p" + repeat(" OR n IS NULL", 5000) + " FROM t":               "t",
		"SELECT count(*) FROM (VALUES (1)" + repeat(", (1)", 50_000) + ") v": "50001",
		"SELECT deep(p) FROM t":                                              "t",
		"SELECT countdown(490)":                                              "490",
	} {
		if got, err := s.text(sql); got != want || err != nil {
			t.Errorf("%.60s: got %s, %v", sql, got, err)
		}
	}
}
