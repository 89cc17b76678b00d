package psql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/parse"
)

const help = `\d [NAME]            list relations, or the columns of one
\l, \dn, \du         list databases, schemas or roles
\c DATABASE          connect to another database
\x, \t, \a           toggle expanded, rows-only or unaligned output
\timing              toggle the time of each statement
\pset null TEXT      show NULL as TEXT
\set, \unset, \echo  use variables, written :name
\g, \gset            run the statement; \gset stores its row in variables
\q                   quit
psql has the rest of its commands, and works with gpgo.
`

const relations = `SELECT relnamespace::regnamespace AS "Schema", relname AS "Name",
	CASE relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table' ELSE 'sequence' END AS "Type"
	FROM pg_class WHERE relkind IN ('r', 'v', 'm', 'f', 'S') AND oid >= 16384`

// listings are the commands that stand for a query.
var listings = map[string]string{
	`\d`:  relations + " ORDER BY relnamespace::regnamespace::text, relname",
	`\dt`: relations + " AND relkind = 'r' ORDER BY relnamespace::regnamespace::text, relname",
	`\l`:  `SELECT datname AS "Name", pg_get_userbyid(datdba) AS "Owner" FROM pg_database ORDER BY 1`,
	`\dn`: `SELECT nspname AS "Name", pg_get_userbyid(nspowner) AS "Owner" FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$' ORDER BY 1`,
	`\du`: `SELECT rolname AS "Name", rolsuper AS "Superuser", rolcanlogin AS "Login" FROM pg_roles WHERE rolname !~ '^pg_' ORDER BY 1`,
}

func columnsOf(relation string) string {
	return `SELECT attname AS "Column", format_type(atttypid, atttypmod) AS "Type", CASE WHEN attnotnull THEN 'not null' END AS "Nullable",
		pg_get_expr(adbin, adrelid) AS "Default" FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
		WHERE attnum > 0 AND NOT attisdropped AND attrelid = ` + parse.QuoteLiteral(relation) + `::text::regclass ORDER BY attnum`
}

func (c *Client) backslash(ctx context.Context, name string, args []string) error {
	toggle := func(option *bool) { *option = len(args) == 0 && !*option || len(args) > 0 && isOn(args[0]) }
	switch {
	case listings[name] != "" && len(args) == 0:
		return c.query(ctx, listings[name], c.show)
	case name == `\d` && len(args) == 1:
		return c.query(ctx, columnsOf(strings.TrimSuffix(args[0], ";")), c.show)
	case name == `\echo`:
		c.print(c.Out, strings.Join(args, " ")+"\n")
	case name == `\set` && len(args) > 0:
		c.Variables[args[0]] = strings.Join(args[1:], "")
	case name == `\unset` && len(args) == 1:
		delete(c.Variables, args[0])
	case name == `\pset` && len(args) == 2 && args[0] == "null":
		c.Layout.Null = args[1]
	case name == `\x`:
		toggle(&c.Layout.Expanded)
	case name == `\t`:
		toggle(&c.Layout.TuplesOnly)
	case name == `\a`:
		toggle(&c.Layout.Unaligned)
	case name == `\timing`:
		toggle(&c.timing)
	case name == `\restrict`, name == `\unrestrict`: // dumps use them to bar commands that reach the machine, of which there are none here
		c.inDump = name == `\restrict`
	case name == `\c`, name == `\connect`:
		return c.changeDatabase(ctx, args)
	case name == `\?`:
		c.print(c.Out, help)
	case name == `\q`:
		c.stopped = true
	default:
		c.fail("invalid command " + strings.Join(append([]string{name}, args...), " "))
	}
	return nil
}

// changeDatabase ends the script if it fails, since what follows was meant for the other database.
func (c *Client) changeDatabase(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New(`\connect takes only the name of a database`)
	}
	config := c.config.Copy()
	config.Database = strings.Trim(args[0], `";`)
	if err := c.connect(ctx, config); err != nil {
		return err
	}
	if !c.Quiet {
		c.print(c.Out, fmt.Sprintf("You are now connected to database \"%s\" as user \"%s\".\n", config.Database, config.User))
	}
	return nil
}
