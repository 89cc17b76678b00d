package regress

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
)

// sameRows compares a query with its model in standard SQL.
func (s *testServer) sameRows(query, model string) {
	s.Helper()
	const digest = "SELECT concat(count(*), ' ', md5(string_agg(t::text, '' ORDER BY t::text))) FROM (%s) t"
	if got, want := s.must(fmt.Sprintf(digest, query)), s.must(fmt.Sprintf(digest, model)); got != want || want == "0 " {
		s.Errorf("%s\ngot %s, want %s", query, got, want)
	}
}

func onServer(t *testing.T, target pgregress.Target, test func(*testServer)) {
	err := target.WithConnection(t.Context(), func(conn *pgconn.PgConn) error {
		test(&testServer{T: t, conn: conn})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAsOfJoinFindsTheNearestRow(t *testing.T) {
	t.Run("in memory", func(t *testing.T) { onServer(t, pgregress.Scratch(3), checkAsOfJoins) })
	t.Run("on disk", func(t *testing.T) { onServer(t, plainServer(t), checkAsOfJoins) })
}

func checkAsOfJoins(s *testServer) {
	s.must(`CREATE TABLE l AS SELECT i AS id, nullif(i % 7, 6) AS k, nullif(i * 7919 % 41000 - 500, 7419) AS t FROM generate_series(1, 18) i;
		CREATE TABLE r AS SELECT i AS id, nullif(i * i % 5, 4) AS k, nullif(i * 31 % 40009, 62) AS t, repeat('x', 80) || i AS wide FROM generate_series(1, 40000) i;
		CREATE INDEX ON r (k); ANALYZE`)
	// Each condition comes with the order that puts the nearest row first.
	conditions := [][2]string{
		{"l.t >= r.t", "r.t DESC"},
		{"l.t < r.t AND l.k = r.k", "r.t"},
		{"l.t > r.t AND l.k IS NOT DISTINCT FROM r.k AND l.id % 2 = r.id % 2", "r.t DESC"},
		{"r.t / 7.0 >= l.t / 7.0 AND l.k::text::bigint = r.k::text::int AND l.id > 9 AND 10 / r.id < 1 AND r.id % 9 = 0", "r.t"},
		{`'t' || l.t::text COLLATE "en-x-icu" <= 'T' || r.t AND l.k = r.k AND r.id < 2000`, `'T' || r.t::text COLLATE "en-x-icu"`},
	}
	for _, settings := range []string{"SET gpgo.motion = auto", "SET gpgo.motion = broadcast; SET gpgo.disabled_rules = 'push_filters,drop_aliases,join_ordering'"} {
		for _, c := range conditions {
			nearest := fmt.Sprintf("LATERAL (SELECT * FROM r WHERE %s ORDER BY %s LIMIT 1) r ON true", c[0], c[1])
			s.must("RESET ALL; DROP TABLE IF EXISTS model; CREATE TABLE model AS SELECT l.id, r.wide, r.id AS found FROM l LEFT JOIN " + nearest + "; " + settings)
			s.sameRows("SELECT l.id, r.wide, r.id FROM l ASOF LEFT JOIN r ON "+c[0], "TABLE model")
			// Neither a condition nor a later join may narrow the choice.
			s.sameRows("SELECT l.id FROM l ASOF JOIN r ON "+c[0]+" WHERE r.id % 2 = 0", "SELECT id FROM model WHERE found % 2 = 0")
			const few = "(SELECT found FROM model WHERE id % 3 = 0) few"
			s.sameRows("SELECT l.id FROM l ASOF LEFT JOIN r ON "+c[0]+" JOIN "+few+" ON r.id = few.found", "SELECT id FROM model JOIN "+few+" USING (found)")
		}
	}
	s.must("RESET ALL")
	s.sameRows("SELECT o.id, (SELECT sum(r.id) FROM l ASOF JOIN r ON l.t >= r.t AND r.id % 100 = o.id WHERE l.k = o.k) FROM l o WHERE id < 9",
		"SELECT o.id, (SELECT sum((SELECT r.id FROM r WHERE l.t >= r.t AND r.id % 100 = o.id ORDER BY r.t DESC LIMIT 1)) FROM l WHERE l.k = o.k) FROM l o WHERE id < 9")
}

func TestIgnoreNullsInAPartitionThatSpills(t *testing.T) {
	onServer(t, plainServer(t), checkIgnoreNulls)
}

func checkIgnoreNulls(s *testServer) {
	s.must("CREATE TABLE t AS SELECT i, CASE WHEN i % 3 = 0 AND i NOT BETWEEN 20000 AND 23000 THEN i END AS v FROM generate_series(1, 50000) i")
	s.sameRows(`SELECT i, last_value(v) IGNORE NULLS OVER w, lag(v) IGNORE NULLS OVER w FROM t WINDOW w AS (ORDER BY i)`,
		`SELECT i, max(v) OVER w, max(v) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) FROM t WINDOW w AS (ORDER BY i)`)
	const later = "OVER (ORDER BY i ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)"
	s.sameRows("SELECT i, first_value(v) IGNORE NULLS "+later+" FROM t", "SELECT i, min(v) "+later+" FROM t")
	s.sameRows("SELECT i, lead(v) IGNORE NULLS OVER (ORDER BY i) FROM t", "SELECT i, min(v) "+later+" FROM t")
}
