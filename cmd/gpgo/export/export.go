// Package export writes one snapshot of some tables as Parquet files, as an
// ordinary client, with a script that declares them to Spark SQL.
//
// No value is rounded or dropped: a first pass finds the columns that Parquet's
// types cannot hold, and those are written as text.
//
// This package is part of the engine's inside and has no stable API.
package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/cmd/gpgo/outdir"
	"github.com/gpgo/gpgo/sql/parse"
)

// ScriptName is the file that declares the tables to Spark. It is written last.
const ScriptName = "spark.sql"

// Summary is what an export did.
type Summary struct {
	Tables int
	Rows   int64
	// Notices name the columns that became text, and the tables that were left out.
	Notices []string
}

type table struct{ schema, name string }

func (t table) String() string { return parse.Quote(t.schema) + "." + parse.Quote(t.name) }

type exporter struct {
	conn     *pgconn.PgConn
	progress func(table string, rows int64)
	summary  Summary
}

// Tables exports the tables that are named as in SQL, or all if there are none,
// into an empty or missing directory. On an error it leaves that as it was.
func Tables(ctx context.Context, conn *pgconn.PgConn, dir string, names []string, progress func(table string, rows int64)) (_ Summary, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return Summary{}, err
	}
	e := &exporter{conn: conn, progress: progress}
	err = outdir.Fill(dir, 0o755, func() error { return e.run(ctx, dir, names) })
	return e.summary, err
}

func (e *exporter) run(ctx context.Context, dir string, names []string) error {
	const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
		SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL TimeZone = UTC; SET LOCAL extra_float_digits = 1; SET LOCAL statement_timeout = 0`
	defer func() { _ = e.conn.Exec(ctx, "ROLLBACK").Close() }() // nothing was changed
	if err := e.conn.Exec(ctx, begin).Close(); err != nil {
		return err
	}
	tables, err := e.findTables(ctx, names)
	if err != nil {
		return err
	}
	for _, t := range tables { // so that none is dropped or emptied before its turn
		if err := e.conn.Exec(ctx, "SELECT FROM "+t.String()+" LIMIT 0").Close(); err != nil {
			return err
		}
	}
	script := "-- Declares the exported tables to Spark SQL.\n"
	for _, t := range tables {
		path := filepath.Join(dir, pathName(t.schema), pathName(t.name))
		columns, err := e.plan(ctx, t)
		if err == nil && len(columns) == 0 {
			e.summary.Notices = append(e.summary.Notices, fmt.Sprintf("%s is left out, since a Parquet file needs a column", t))
			continue
		}
		if err == nil {
			err = e.write(ctx, t, columns, path)
		}
		if err != nil {
			return fmt.Errorf("table %s: %w", t, err)
		}
		script += sparkView(t, columns, path)
		e.summary.Tables++
	}
	if len(tables) == 0 {
		return errors.New("the database has no tables")
	}
	return os.WriteFile(filepath.Join(dir, ScriptName), []byte(script), 0o644)
}

func (e *exporter) findTables(ctx context.Context, names []string) (tables []table, err error) {
	find := func(condition string, params ...[]byte) error {
		result := e.conn.ExecParams(ctx, `SELECT nspname, relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
			WHERE `+condition+" ORDER BY 1, 2", params, nil, nil, nil).Read()
		for _, row := range result.Rows {
			if t := (table{string(row[0]), string(row[1])}); !slices.Contains(tables, t) {
				tables = append(tables, t)
			}
		}
		return result.Err
	}
	if len(names) == 0 {
		err = find(`relkind IN ('r', 'm') AND relispopulated AND nspname NOT LIKE 'pg\_%' AND nspname <> 'information_schema'`)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = find("c.oid = $1::text::regclass", []byte(names[i]))
	}
	return tables, err
}

// pathName writes all but letters, digits, _ and - as %XX, so that a name stays one step of a path.
func pathName(name string) string {
	var path strings.Builder
	for _, r := range name {
		if r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			path.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&path, "%%%02X", b)
		}
	}
	return path.String()
}
