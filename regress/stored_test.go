package regress

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/exprgen"
	"github.com/gpgo/gpgo/sql/function"
)

// testServer is a server that a test can restart, and a connection to it.
type testServer struct {
	*testing.T
	dir    string
	server *gpgo.Server
	conn   *pgconn.PgConn
}

func (s *testServer) start() {
	var err error
	if s.server, err = gpgo.Start(gpgo.Config{Dir: s.dir, Segments: 2}); err != nil {
		s.Fatal(err)
	}
	if s.conn, err = pgconn.Connect(s.Context(), s.server.URL()); err != nil {
		s.Fatal(err)
	}
}

func (s *testServer) stop() {
	_ = s.conn.Close(s.Context()) // the server ends the session anyway
	if err := s.server.Close(); err != nil {
		s.Fatal(err)
	}
}

// text runs a script, and returns the values of its last statement, a row to a line.
func (s *testServer) text(sql string) (string, error) {
	results, err := s.conn.Exec(s.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, string(row[0]))
	}
	return strings.Join(lines, "\n"), nil
}

func (s *testServer) must(sql string) string {
	s.Helper()
	text, err := s.text(sql)
	if err != nil {
		s.Fatalf("%v\n%s", err, sql)
	}
	return text
}

// expect compares an expression's values over a relation with those that are wanted.
func (s *testServer) expect(what, expr, relation, want string) {
	s.Helper()
	if got, err := s.text(valuesOf(expr, relation)); got != want || err != nil {
		s.Errorf("%s: %v\n%s\ngot  %q\nwant %q", what, err, expr, got, want)
	}
}

func valuesOf(expr, relation string) string {
	return fmt.Sprintf("SELECT quote_nullable((%s)::text) FROM %s ORDER BY id", expr, relation)
}

const storedRows = `CREATE TABLE t (id int, ` + exprgen.Columns + `);
	INSERT INTO t SELECT i, (ARRAY[true, false])[i % 3], (ARRAY[true, false])[i / 3 % 3], nullif(i % 5 - 2, 2), nullif(i % 4, 3),
		(ARRAY['a', 'ab', '1'])[i % 4], (ARRAY['UTC', 'Asia/Tokyo'])[1 + i % 2], timestamp '2024-07-01' + nullif(i, 4) * interval '5 hours', ARRAY[i % 3, 1]
	FROM generate_series(0, 17) i`

var storedTypes = map[byte]string{'B': "bool", 'I': "int", 'T': "text", 'S': "timestamp", 'A': "int[]"}

// A random expression must have the values that it has in a query wherever it is stored: at
// once, after a restart, and when it is made again from the definitions that a dump is made of.
func TestStoredExpressionsKeepTheirMeaning(t *testing.T) {
	s := &testServer{T: t, dir: t.TempDir()}
	s.start()
	defer s.stop()
	s.must(storedRows)

	type drawn struct{ expr, want string }
	var all []drawn
	count := 100 * max(int(*schemas), 1)
	random := rand.New(rand.NewPCG(*firstSeed, 1))
	for i := range count {
		g, kind := exprgen.Generator{Rand: random, Subqueries: i%3 == 0}, "BBBBITBSBA"[i%10]
		expr := g.Expr(kind, 2+i%2)
		want, err := s.text(valuesOf(expr, "t"))
		if err != nil {
			continue // such as an overflow
		}
		n := len(all)
		all = append(all, drawn{expr, want})
		s.must(fmt.Sprintf("CREATE VIEW v%d AS SELECT id, %s AS e FROM t", n, expr))
		s.must(fmt.Sprintf("CREATE FUNCTION f%d(%s) RETURNS %s RETURN %s", n, exprgen.Columns, storedTypes[kind], expr))
		s.expect("the view of "+expr, "e", fmt.Sprint("v", n), want)
		if !g.Subqueries {
			s.checkTableExpr(expr, want)
		}
	}
	if len(all) < count*8/10 {
		t.Errorf("only %d of %d expressions have values", len(all), count)
	}

	s.stop()
	s.start()
	for n, d := range all {
		view, call := fmt.Sprint("v", n), fmt.Sprintf("f%d(p, q, m, n, s, z, at, list)", n)
		s.expect("the restarted view of "+d.expr, "e", view, d.want)
		s.expect("the restarted function of "+d.expr, call, "t", d.want)
		s.must("CREATE OR REPLACE VIEW " + view + " AS " + s.must("SELECT pg_get_viewdef('"+view+"')"))
		s.must(s.must(fmt.Sprintf("SELECT pg_get_functiondef('f%d'::regproc)", n)))
		s.expect("the restored view of "+d.expr, "e", view, d.want)
		s.expect("the restored function of "+d.expr, call, "t", d.want)
	}
	if listed := s.must("SELECT name FROM gpgo_suspect_definitions"); listed != "" {
		t.Errorf("new definitions are suspect: %s", listed)
	}
}

// The examples of the built-in functions bring in every function and type.
func TestStoredExamplesKeepTheirMeaning(t *testing.T) {
	s := &testServer{T: t, dir: t.TempDir()}
	s.start()
	defer s.stop()
	s.must("CREATE TABLE t AS SELECT 1 AS id")
	s.must("CREATE TYPE pair AS (a int, b int); CREATE DOMAIN short AS varchar(2); CREATE TYPE mood AS ENUM ('sad', 'glad')")
	for _, expr := range []string{
		"concat(VARIADIC ARRAY[id, 2])", "make_interval(days => id)", "ARRAY[id] IN (ARRAY[1], ARRAY[2])", "'glad'::mood > 'sad'",
		"ROW(NULL, NULL)::pair IS DISTINCT FROM NULL", "ROW(id, NULL)::record = ROW(id, NULL)::record", "(ROW(id, NULL)::pair).a", "ROW(id, NULL)::pair IS NOT NULL",
		"'abc'::short", "('a' || id || 'c')::char(2)", "-2147483648 + id", "(-1.5)::int ^ id", "1e3 / (id + 2)", "id * 1000000000::bigint * 5", "id::bigint + 2147483647",
		"interval '1:30' minute to second", "'1.234'::numeric(3, 1)", "b'101'::bit(2)", "pg_typeof(id::smallint + 1::smallint)", "ARRAY[]::int[] || id", "id OPERATOR(pg_catalog.*) 2 + 1",
		"('{\"a\": [5]}'::jsonb)['a'][id - 1]", "(ARRAY[[1, 2], [3, 4]])[id][2]", "'A'::\"char\" < 'a'", "'t'::regclass", "id::oid", "CASE id WHEN 1 THEN NULL END IS NULL", "- (- id)", "|/ (id + 3) + 5",
	} {
		s.checkTableExpr(expr, s.must(valuesOf(expr, "t")))
	}
	checked := 0
	for _, fn := range function.All() {
		expr := fn.Example.SQL
		want, err := s.text(valuesOf(expr, "t"))
		if again, _ := s.text(valuesOf(expr, "t")); err != nil || again != want {
			continue
		}
		// An aggregate, a set or a subquery cannot be in a check.
		_, err = s.text(fmt.Sprintf("BEGIN; ALTER TABLE t ADD CHECK ((%s)::text IS NULL) NOT VALID", expr))
		if s.must("ROLLBACK"); err == nil && fn.Example.Setup == "" {
			s.checkTableExpr(expr, want)
			checked++
		}
	}
	if checked < 200 {
		t.Errorf("checked only %d examples", checked)
	}
}

// checkTableExpr stores an expression in a check, whose definition is printed from its bound form, as
// those of defaults, generated columns and indexes are. The function has it printed as it was written.
func (s *testServer) checkTableExpr(expr, want string) {
	s.must("BEGIN; CREATE FUNCTION same(v text) RETURNS text IMMUTABLE RETURN v")
	for _, wrapper := range []string{"quote_nullable", "same"} {
		s.must(fmt.Sprintf("ALTER TABLE t ADD CONSTRAINT c CHECK (%s((%s)::text) IS NULL) NOT VALID", wrapper, expr))
		for _, pretty := range []bool{false, true} {
			printed := s.must(fmt.Sprintf("SELECT pg_get_expr(conbin, conrelid, %t) FROM pg_constraint WHERE conname = 'c'", pretty))
			value := printed[strings.Index(printed, wrapper)+len(wrapper) : strings.LastIndex(printed, " IS NULL")]
			s.must("SAVEPOINT printed")
			s.expect("the printed form of "+expr, value, "t", want)
			s.must("ROLLBACK TO printed")
		}
		s.must("ALTER TABLE t DROP CONSTRAINT c")
	}
	s.must("ROLLBACK")
}
