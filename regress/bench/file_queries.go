package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// writeOnce has DuckDB write a query's rows to a file, unless an earlier run has.
func (r *runner) writeOnce(ctx context.Context, query, file, options string) error {
	if _, err := os.Stat(file); err == nil {
		return nil
	}
	if err := r.duck.run(ctx, fmt.Sprintf("COPY (%s) TO %s (%s)", query, quote(file+".part"), options)); err != nil {
		return err
	}
	return os.Rename(file+".part", file)
}

func (r *runner) filesDir() string { return filepath.Join(r.dir, "files") }

// viewParquet gives both engines a view in place of each table, over a Parquet file that DuckDB writes with its defaults.
func (r *runner) viewParquet(ctx context.Context) error {
	tables, err := r.duck.tables(ctx, r.dir)
	if err = errors.Join(err, os.MkdirAll(r.filesDir(), 0o755)); err != nil {
		return err
	}
	var views string
	for _, t := range tables {
		file := filepath.Join(r.filesDir(), t.name+".parquet")
		if err := r.writeOnce(ctx, "FROM "+t.name, file, "FORMAT parquet"); err != nil {
			return err
		}
		views += fmt.Sprintf("CREATE OR REPLACE VIEW %s AS SELECT * FROM read_parquet(%s);", t.name, quote(file))
	}
	if err := r.duck.Close(); err != nil {
		return err
	}
	if r.duck, err = openDuck(r.filesDir(), "read_write"); err != nil {
		return err
	}
	return errors.Join(r.duck.run(ctx, views), r.gpgo.session(ctx, func(c client) error { return c.run(ctx, views) }))
}

// timeInTurn adds the median times of a statement that both engines run. Each run is preceded by prepare.
func (r *runner) timeInTurn(ctx context.Context, c client, name, statement string, prepare func() error) error {
	var times [2][]time.Duration
	for range min(r.runs, 3) {
		for i, run := range []func(context.Context, string) error{c.run, r.duck.run} {
			if err := prepare(); err != nil {
				return err
			}
			elapsed, err := timed(func() error { return run(ctx, statement) })
			if err != nil {
				return err
			}
			times[i] = append(times[i], elapsed)
		}
	}
	if r.runs > 0 {
		r.report.add(&r.report.others, timing{name: name, gpgo: median(times[0]), peer: median(times[1]), bound: 1}, "")
	}
	return nil
}

// measureCSVScan times an aggregate over a file of 1 GB at scale 1, whose types each engine must find out.
func (r *runner) measureCSVScan(ctx context.Context) error {
	file := filepath.Join(r.filesDir(), "lineitems.csv")
	if err := r.writeOnce(ctx, "FROM lineitem UNION ALL FROM lineitem WHERE l_orderkey % 8 < 3", file, "FORMAT csv"); err != nil {
		return err
	}
	text := `SELECT l_returnflag, l_linestatus, count(*), sum(l_orderkey), max(l_extendedprice), min(l_shipdate)
		FROM read_csv(` + quote(file) + `) WHERE l_discount > 0.02 GROUP BY 1, 2 ORDER BY 1, 2`
	// A file that seems new is surveyed again.
	touch := func() error { return os.Chtimes(file, time.Time{}, time.Now()) }
	return r.check(ctx, query{name: "CSV", text: text}, r.duck, r.report, func(c client, _ string) error {
		return r.timeInTurn(ctx, c, "aggregate over a CSV file", text, touch)
	})
}

// measureParquetCopy times writing a stored table, and has DuckDB compare what gpgo wrote with its own file.
func (r *runner) measureParquetCopy(ctx context.Context) error {
	const create = "CREATE TABLE IF NOT EXISTS stored AS SELECT * FROM lineitem"
	file := filepath.Join(r.filesDir(), "copied.parquet")
	statement := "COPY stored TO " + quote(file) + " (FORMAT parquet)"
	err := r.gpgo.session(ctx, func(c client) error {
		if err := errors.Join(r.duck.run(ctx, create), c.run(ctx, create), c.run(ctx, statement)); err != nil {
			return err
		}
		const digest = "(SELECT (count(*), sum(hash(t)::hugeint)) FROM %s t)"
		same, err := r.duck.answer(ctx, fmt.Sprintf("SELECT ("+digest+" = "+digest+")::int", "lineitem", "read_parquet("+quote(file)+")"))
		if err != nil {
			return err
		}
		if same[0][0].text != "1" {
			r.report.failed++
			fmt.Println("  DuckDB reads other rows from the Parquet file that gpgo wrote")
		}
		return r.timeInTurn(ctx, c, "COPY to Parquet", statement, func() error { return os.Remove(file) })
	})
	return errors.Join(err, os.RemoveAll(file))
}
