package parse

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

var scripts = flag.String("scripts", "../../regress/sql/*.sql", "the scripts whose statements are printed")

// printParts prints each outermost query, change and expression of a statement, and counts them.
func printParts(t *testing.T, s *Statement) (printed int) {
	Walk(s.Node, func(m proto.Message) bool {
		n, ok := m.(*pg.Node)
		if !ok {
			return true
		}
		var err error
		switch kind := Kind(n); {
		case kind == "SelectStmt", kind == "InsertStmt", kind == "UpdateStmt", kind == "DeleteStmt", kind == "MergeStmt":
			_, err = Print(n)
		case IsOperation(n), kind == "FuncCall", kind == "TypeCast", kind == "CaseExpr":
			_, err = PrintExpr(n, true)
		default:
			return true
		}
		if err != nil && !neverStored.MatchString(err.Error()) {
			t.Errorf("%s\n%#v", s.Text(), err)
		}
		printed++
		return false
	})
	return printed
}

// neverStored matches the refusals of what no definition can hold, or gpgo lacks.
var neverStored = regexp.MustCompile(`(IntoClause|CurrentOfExpr|Xml\w+|RangeTableFunc) in a stored definition`)

var backslashCommand = regexp.MustCompile(`(?m)^\\.*$`)

func TestPrintScripts(t *testing.T) {
	paths, err := filepath.Glob(*scripts)
	if err != nil {
		t.Fatal(err)
	}
	printed := 0
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// A piece that is no statement, such as the start of a function, joins the next few.
		pieces := regexp.MustCompile(`;( *--.*)?\n`).Split(backslashCommand.ReplaceAllString(string(script), ""), -1)
		for i := range pieces {
			for end := i + 1; end <= min(i+5, len(pieces)); end++ {
				if statements, err := Script(strings.Join(pieces[i:end], ";\n")); err == nil {
					for _, s := range statements {
						printed += printParts(t, s)
					}
					break
				}
			}
		}
	}
	t.Logf("printed %d parts of %d scripts", printed, len(paths))
	if printed < 1000 {
		t.Errorf("printed only %d parts", printed)
	}
}

// awkwardStatements are printed as they stand here.
var awkwardStatements = []string{
	`SELECT (a OR b) IS NULL, (NOT a) IS NOT NULL, (a AND b) IN (false), (a > 0) = ANY (ARRAY[b])`,
	`SELECT a IS NOT DISTINCT FROM (b AND c), (a AND b) BETWEEN SYMMETRIC (c OR d) AND (NOT e), a AND (b AND c)`,
	`SELECT (a || b) AT TIME ZONE (c || d), (a AT LOCAL)::date, (a || b) COLLATE "C", (a COLLATE "C") < b`,
	`SELECT (-1)::text, (-1.5)::int, - (- a), 1 - -1, -2147483648, OPERATOR(-) 1, a OPERATOR(pg_catalog.+) b`,
	`SELECT (a).b, a[1].b, (a[1])[2], (a.b).*, (f(a))[:2], (COALESCE(a, b))[1], (CASE WHEN a THEN b END)[1], ((SELECT a))[1], ($1).a`,
	`SELECT a LIKE (b || c) ESCAPE '!', a NOT SIMILAR TO b, a ~~ ANY (b), E'\\''', b'01', x'ff', (a IN (SELECT b)) = c`,
	`SELECT a::pg_catalog.bpchar, a::char(1), a::"char", a::interval day to second(2), a::interval(3), a::time(1) with time zone[3][]`,
	`SELECT EXTRACT(epoch FROM a), EXTRACT('time' FROM a), POSITION((a IN (b)) IN c), TRIM(BOTH a FROM b), (a || b) IS NFC NORMALIZED`,
	`SELECT "left"(a, 1), f("Arg" => 1, VARIADIC b), count(*) FILTER (WHERE a) OVER "W", ((a, b) OVERLAPS (c, d)) IS NULL, CURRENT_TIME(2)`,
	`SELECT sum(a) OVER ("rows" ROWS BETWEEN (1 + 1) PRECEDING AND (unbounded) FOLLOWING EXCLUDE TIES) WINDOW "W" AS (), rows AS (ORDER BY a USING <)`,
	`SELECT DISTINCT ON (a) b FROM ONLY s.t x(a) JOIN (u CROSS JOIN v) USING (a) AS "J" GROUP BY DISTINCT (cube(a)), CUBE (a, (b, c)), ()`,
	`SELECT * FROM (a NATURAL LEFT JOIN b) c, LATERAL ROWS FROM (f() AS (a int), g()) WITH ORDINALITY x, CAST(1 AS int), h() AS ("A" text)`,
	`(SELECT 1 UNION SELECT 2) INTERSECT (SELECT 3 EXCEPT ALL (SELECT 4 LIMIT 1)) ORDER BY 1 OFFSET 1 FETCH FIRST (1 + 1) ROWS WITH TIES`,
	`WITH RECURSIVE "T"(a) AS NOT MATERIALIZED (VALUES (1)) CYCLE a SET "M" TO date '2020-01-01' DEFAULT NULL USING p SELECT FOR SHARE OF t NOWAIT`,
	`INSERT INTO t AS u (a[1], b.c) OVERRIDING USER VALUE VALUES (DEFAULT, 1) ON CONFLICT (a, (b + 1)) WHERE c DO UPDATE SET (a, b) = (SELECT 1, 2), c = 3`,
	`MERGE INTO t USING u ON a WHEN MATCHED AND b THEN DELETE WHEN NOT MATCHED BY SOURCE THEN DO NOTHING WHEN NOT MATCHED THEN INSERT DEFAULT VALUES`,
	`SELECT (a || b) IS JSON OBJECT, JSON_OBJECT((a || b) : c FORMAT JSON ABSENT ON NULL), JSON_VALUE(a, b PASSING 1 AS "X" DEFAULT (1 + 1) ON EMPTY)`,
}

func TestPrintAwkwardStatements(t *testing.T) {
	for _, sql := range awkwardStatements {
		s, err := One(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		if got, err := Print(s.Node); got != sql || err != nil {
			t.Errorf("got  %s\nwant %s\n%v", got, sql, err)
		}
	}
}

func TestPrintRefusesWhatItCannotSpell(t *testing.T) {
	s, err := One("SELECT a AND b")
	if err != nil {
		t.Fatal(err)
	}
	// No text parses to an AND of one operand.
	and := s.Node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetBoolExpr()
	and.Args = and.Args[:1]
	if sql, err := Print(s.Node); err == nil {
		t.Errorf("printed %s", sql)
	}
}
