package querygen

import (
	"fmt"
	"strings"
)

// The table readings has rows from broken sensors, on which the riskyExprs fail
// once BreakSensors has run. Queries drop those rows first, so they have the same
// answer with the script or without. A reference that goes without is then an
// oracle even where its own plan would have met the error.

// BreakSensors spoils the values in the rows that every query drops.
const BreakSensors = "UPDATE readings SET raw = 'n/a', divisor = 0, big = 2147483647, level = 1e308 WHERE NOT sound; ANALYZE readings;"

func (g *Generator) readingsSchema() string {
	return fmt.Sprintf(`CREATE TABLE readings (id int, k int, sound boolean, raw text, divisor int, big int, level float8) DISTRIBUTED %s;
INSERT INTO readings SELECT n, n %% 8, n %% 8 NOT IN (2, 5), (n %% 7)::text, 1 + n %% 5, n %% 9, n %% 4 FROM generate_series(1, 24) n;
CREATE TABLE sensors (k int) DISTRIBUTED %s;
INSERT INTO sensors VALUES (0), (1), (3), (4), (6), (7), (9);
`, pick(g, "BY (id)", "BY (k)", "RANDOMLY"), pick(g, "BY (k)", "REPLICATED", "RANDOMLY"))
}

var riskyExprs = []string{"r.raw::int", "(12 / r.divisor)", "(r.big + 1)", "coalesce(r.raw::int, 0)", "(r.level * 2)::int"}

// droppingForms each yield two integers, and drop the broken rows in a way of their own. RISKY stands for one of the riskyExprs.
var droppingForms = []string{
	"SELECT r.k, RISKY FROM readings r JOIN sensors s ON s.k = r.k",
	"SELECT r.k, RISKY FROM readings r JOIN sensors s ON s.k = r.k AND RISKY = s.k",
	"SELECT r.k, s.k FROM readings r, sensors s WHERE RISKY > s.k AND s.k = r.k",
	"SELECT r.k, u.k FROM readings r, sensors s, sensors u WHERE RISKY = u.k AND s.k = r.k",
	"SELECT s.k, r.id FROM sensors s LEFT JOIN readings r ON RISKY = s.k + 1 AND r.k = s.k",
	"SELECT s.k, d.n FROM sensors s LEFT JOIN (SELECT k, RISKY AS n FROM readings r) d ON d.k = s.k",
	"SELECT k, RISKY FROM readings r WHERE sound",
	"SELECT k, RISKY FROM readings r WHERE RISKY < 6 AND k IN (SELECT k FROM sensors)",
	"SELECT k, n FROM (SELECT k, RISKY AS n FROM readings r) d WHERE EXISTS (SELECT FROM sensors s WHERE s.k = d.k)",
	"SELECT k, RISKY FROM (SELECT * FROM readings EXCEPT SELECT * FROM readings WHERE NOT sound) r",
	"SELECT k, RISKY FROM readings r GROUP BY k, raw, divisor, big, level HAVING bool_and(sound)",
	"SELECT k, (SELECT max(RISKY) FROM readings r WHERE r.k = s.k) FROM sensors s",
	"SELECT k, (SELECT sum(level) FROM readings r WHERE r.k = s.k)::int FROM sensors s",
	"SELECT k, k FROM sensors s WHERE EXISTS (SELECT FROM readings r WHERE r.k = s.k AND RISKY > 2)",
	"SELECT k, k FROM sensors s WHERE k IN (SELECT RISKY FROM readings r WHERE r.k = s.k)",
	"SELECT k, CASE WHEN sound THEN n END FROM (SELECT k, sound, RISKY AS n FROM readings r) d",
	"SELECT k, sum(n) FILTER (WHERE sound) FROM (SELECT k, sound, RISKY AS n FROM readings r) d GROUP BY k",
	"SELECT s.k % 2, sum(level)::int + sum(RISKY) FROM readings r JOIN sensors s ON s.k = r.k GROUP BY 1",
	"SELECT k, first_value(RISKY) OVER (ORDER BY sound DESC, id) FROM readings r",
	"SELECT k, RISKY FROM (SELECT * FROM readings ORDER BY sound DESC, id) r LIMIT 5",
}

// soundReadings returns an item of FROM whose expressions fail only on rows that it drops.
func (g *Generator) soundReadings() (sql string, s scope) {
	g.relations--
	sql = pick(g, droppingForms...)
	for strings.Contains(sql, "RISKY") {
		sql = strings.Replace(sql, "RISKY", pick(g, riskyExprs...), 1)
	}
	alias := g.alias()
	return fmt.Sprintf("(%s) %s (x0, x1)", sql, alias), outputs(alias+".", []kind{integer, integer})
}
