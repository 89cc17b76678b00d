package querygen

import (
	"fmt"
	"strings"
)

const effectsSchema = `CREATE SEQUENCE ticket;
CREATE TABLE calls (n bigint) DISTRIBUTED BY (n);
CREATE FUNCTION note(bigint) RETURNS bigint LANGUAGE sql AS 'INSERT INTO calls VALUES ($1) RETURNING n';
CREATE FUNCTION noted() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM calls';
`

// effectForms run volatile functions over ROWS, a query that ORDER sorts by all its columns.
// They are written so that the order of unsorted rows shows neither in the result nor in the effects.
var effectForms = []string{
	"SELECT q.*, note(x0) FROM ROWS ORDER LIMIT 3",
	"SELECT q.*, nextval('ticket'), currval('ticket'), nextval('ticket') FROM ROWS ORDER LIMIT 4 OFFSET 1",
	"SELECT note(1), noted() FROM ROWS LIMIT 3",
	"SELECT count(n) FROM (SELECT nextval('ticket') AS n FROM ROWS LIMIT 2) s",
	"SELECT sum(nextval('ticket')), sum(nextval('ticket')), max(currval('ticket')) FROM ROWS",
	"SELECT EXISTS (SELECT FROM ROWS WHERE nextval('ticket') > 2), EXISTS (SELECT note(x0) FROM ROWS)",
	"SELECT true FROM ROWS WHERE nextval('ticket') % 2 = 0 LIMIT 2",
	"WITH drawn AS (SELECT nextval('ticket') FROM ROWS) SELECT * FROM drawn LIMIT 2",
	"(SELECT nextval('ticket') FROM ROWS) UNION ALL (SELECT note(0) FROM ROWS) LIMIT 4",
	"SELECT count(CASE WHEN x0 > 2 THEN nextval('ticket') END) FROM ROWS",
	"FETCH 2 FROM tickets",
}

// addEffects makes a case's query the input of volatile functions.
func (g *Generator) addEffects(c *Case, columns int) {
	// OFFSET keeps PostgreSQL from moving the functions into the query.
	rows := "(" + c.Query + " OFFSET 0) q"
	order := "ORDER BY " + list(columns, func(i int) string { return fmt.Sprint(i + 1) })
	form := pick(g, effectForms...)
	c.Setup += "SELECT setval('ticket', 1);"
	if strings.HasPrefix(form, "FETCH") {
		c.Setup += "DECLARE tickets CURSOR FOR SELECT nextval('ticket') FROM " + rows + ";"
	}
	c.Query = strings.NewReplacer("ROWS", rows, "ORDER", order).Replace(form)
	c.Effects = "SELECT n, count(*) FROM calls GROUP BY n UNION ALL SELECT nextval('ticket'), 0"
}
