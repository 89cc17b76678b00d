package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

// duck is a DuckDB database that divides and sorts as PostgreSQL does.
type duck struct{ *sql.DB }

func openDuck(dir, accessMode string) (duck, error) {
	db, err := sql.Open("duckdb", fmt.Sprintf(
		"%s?access_mode=%s&autoinstall_known_extensions=false&threads=%d&integer_division=true&default_null_order=nulls_last_on_asc_first_on_desc",
		filepath.Join(dir, "duck.db"), accessMode, runtime.NumCPU()))
	return duck{db}, err
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// generate makes a suite's database and a CSV file for each table in dir, unless they are there.
func generate(ctx context.Context, s suite, scale float64, dir string) (err error) {
	done := filepath.Join(dir, "generated")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	db, err := openDuck(dir, "read_write")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := db.ExecContext(ctx, strings.ReplaceAll(s.generate, "$scale", strconv.FormatFloat(scale, 'f', 4, 64))); err != nil {
		return err
	}
	tables, err := db.tables(ctx, dir)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := db.ExecContext(ctx, fmt.Sprintf("COPY %s TO %s (FORMAT csv, HEADER false)", t.name, quote(t.file))); err != nil {
			return err
		}
	}
	queries, err := db.queries(ctx, s)
	for _, q := range queries {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("q%02d.sql", q.number)), []byte(q.text), 0o644))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o644)
}

// table has no keys and no distribution clause.
type table struct{ name, create, file string }

func (db duck) tables(ctx context.Context, dir string) (tables []table, err error) {
	rows, err := db.answer(ctx, `
		SELECT table_name, string_agg(column_name || ' ' || CASE data_type WHEN 'DOUBLE' THEN 'DOUBLE PRECISION' WHEN 'JSON' THEN 'JSONB' ELSE data_type END, ', ' ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_name <> 'result' GROUP BY 1 ORDER BY 1`)
	for _, row := range rows {
		name := row[0].text
		tables = append(tables, table{name, fmt.Sprintf("CREATE TABLE %s (%s)", name, row[1].text), filepath.Join(dir, name+".csv")})
	}
	return tables, err
}

func (db duck) queries(ctx context.Context, s suite) (queries []query, err error) {
	for i, text := range s.texts {
		queries = append(queries, query{i + 1, fmt.Sprint("Q", i+1), text})
	}
	if s.listing == "" {
		return queries, nil
	}
	rows, err := db.answer(ctx, s.listing)
	for _, row := range rows {
		number, _ := strconv.Atoi(row[0].text)
		queries = append(queries, query{number, "Q" + row[0].text, row[1].text})
	}
	return queries, err
}

// timeLoad runs a script that fills a new database file, durably.
func timeLoad(ctx context.Context, dir, script string) (_ time.Duration, err error) {
	scratch, err := os.MkdirTemp(dir, "load")
	if err != nil {
		return 0, err
	}
	db, err := openDuck(scratch, "read_write")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close(), os.RemoveAll(scratch)) }()
	return timed(func() error { return db.run(ctx, script) })
}

// run computes a query's whole result, without converting it to Go values.
func (db duck) run(ctx context.Context, text string) error {
	_, err := db.ExecContext(ctx, text)
	return err
}

func (db duck) answer(ctx context.Context, text string) (result answer, err error) {
	rows, err := db.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return nil, err
		}
		row := make([]cell, len(columns))
		for i, v := range values {
			row[i] = duckCell(*v.(*any), columns[i].DatabaseTypeName())
		}
		result = append(result, row)
	}
	return result, nil
}

func duckCell(v any, typeName string) cell {
	switch v := v.(type) {
	case nil:
		return cell{null: true}
	case string:
		return cell{text: v}
	case bool:
		return cell{text: strconv.FormatBool(v)[:1]}
	case time.Time:
		if typeName == "DATE" {
			return cell{text: v.Format(time.DateOnly)}
		}
		if typeName == "TIME" {
			return cell{text: v.Format("15:04:05.999999")}
		}
		return cell{text: v.Format("2006-01-02 15:04:05.999999")}
	case duckdb.Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Scale)), nil)
		return cell{text: new(big.Rat).SetFrac(v.Value, unit).FloatString(int(v.Scale)), kind: exactNumber}
	case float32:
		return cell{text: fmt.Sprint(v), kind: singleFloat}
	case float64:
		return cell{text: fmt.Sprint(v), kind: doubleFloat}
	}
	return cell{text: fmt.Sprint(v), kind: exactNumber}
}
