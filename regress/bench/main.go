// Bench checks gpgo's answers against DuckDB's and times the two in turn.
//
// It is a module of its own and drives the built binary over the wire, so DuckDB
// stays out of the product. Generated data is kept in the work directory.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type options struct {
	python              string
	infer               bool
	suites, queries     string
	file                string
	scale               float64
	runs, clients       int
	timeout             time.Duration
	work, binary, url   string
	segments            int
	memoryLimit, plot   string
	reuse, cold, verify bool
	crowd               bool
	tracking            bool
	clickHouse, cores   bool
	manySegments        bool
}

func main() {
	var o options
	flag.StringVar(&o.suites, "suite", "tpch", "suites to run, separated by commas: tpch, tpcds, events, ticks, weblog, pipeline, frames, sweep, files, each with an optional :SCALE; transactions; routines; collation; tracking; indexes; upkeep; partitions; replication; bulk; dashboard; lake; memory; pressure; crowd")
	flag.StringVar(&o.queries, "queries", "", "query numbers to run, separated by commas (default all)")
	flag.StringVar(&o.file, "file", "", "run this file's queries, each ended by a semicolon and a line end, in place of the suite's")
	flag.Float64Var(&o.scale, "scale", 1, "scale factor")
	flag.IntVar(&o.runs, "runs", 5, "timed runs of each query, after one that is checked")
	flag.IntVar(&o.clients, "clients", 0, "also time this many clients that run all of TPC-H at once, up to scale 1")
	flag.BoolVar(&o.cold, "cold", false, "also time TPC-H's first run after a restart, up to scale 1")
	flag.BoolVar(&o.tracking, "tracking", false, "also time the queries without the statistics of statements")
	flag.BoolVar(&o.clickHouse, "clickhouse", false, "also time the web log against ClickHouse, after npm install in clickhouse/")
	flag.BoolVar(&o.cores, "cores", false, "also time the statements on one core, up to scale 1")
	flag.BoolVar(&o.manySegments, "many-segments", false, "also time TPC-H on 64 segments, up to scale 1")
	flag.BoolVar(&o.verify, "crash", false, "also kill the server, restart it and check the answers again")
	flag.DurationVar(&o.timeout, "timeout", time.Minute, "limit on one query")
	flag.StringVar(&o.work, "work", filepath.Join(os.TempDir(), "gpgo-bench"), "directory for generated data, queries and gpgo's data")
	flag.StringVar(&o.binary, "gpgo", "", "the gpgo binary (default: build it)")
	flag.StringVar(&o.url, "server", "", "connection string of a running server to use, rather than start one")
	flag.BoolVar(&o.reuse, "reuse", false, "use the tables that an earlier run loaded")
	flag.IntVar(&o.segments, "segments", 0, "gpgo's --segments (default: its own)")
	flag.StringVar(&o.memoryLimit, "memory-limit", "", "gpgo's --memory-limit (default: its own)")
	flag.StringVar(&o.plot, "plot", "", "write the ratios to this SVG file")
	flag.BoolVar(&o.infer, "infer", false, "also time gpgo load of TPC-H's largest file with inferred types, up to scale 1")
	flag.StringVar(&o.python, "spark", "", "also run the queries on an export, with this Python's pyspark")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) (err error) {
	if o.work, err = filepath.Abs(o.work); err != nil {
		return err
	}
	if o.url != "" && (o.cold || o.verify) {
		return errors.New("-cold and -crash restart the server, so they cannot be used with -server")
	}
	if o.binary == "" && (o.url == "" || o.infer || o.python != "") {
		o.binary = filepath.Join(o.work, "gpgo")
		if err := build(ctx, o.binary); err != nil {
			return err
		}
	}
	var reports []*report
	for name := range strings.SplitSeq(o.suites, ",") {
		r, err := runNamed(ctx, name, o)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		reports = append(append(reports, r), r.seconds...)
	}
	printSummary(reports)
	if o.plot != "" {
		if err := os.WriteFile(o.plot, plot(slices.DeleteFunc(slices.Clone(reports), func(r *report) bool { return r.suite == "" || r.suite == "sweep" || len(r.queries) == 0 })), 0o644); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(reports, func(r *report) bool { return r.failed > 0 }) {
		return errors.New("some answers are wrong or missing")
	}
	return nil
}

func runNamed(ctx context.Context, name string, o options) (_ *report, err error) {
	switch postgres := os.Getenv("PG_BIN"); {
	case slices.Contains([]string{"transactions", "routines", "collation", "tracking", "indexes", "upkeep", "partitions", "lake", "replication", "bulk", "dashboard", "memory", "pressure"}, name) && o.url != "":
		return nil, errors.New("this suite starts its own server")
	case slices.Contains([]string{"transactions", "routines", "collation", "tracking", "indexes", "replication", "bulk"}, name) && postgres == "":
		return nil, errors.New("this suite needs PG_BIN, the directory of PostgreSQL's programs")
	case name == "transactions":
		return measureTransactions(ctx, o, postgres)
	case name == "routines":
		return measureRoutines(ctx, o, postgres)
	case name == "collation":
		return measureCollation(ctx, o, postgres)
	case name == "tracking":
		return measureTracking(ctx, o, postgres)
	case name == "indexes":
		return measureIndexes(ctx, o, postgres)
	case name == "upkeep":
		return measureUpkeep(ctx, o)
	case name == "partitions":
		return measurePartitions(ctx, o)
	case name == "lake":
		return measureLake(ctx, o)
	case name == "replication":
		return measureReplication(ctx, o, postgres)
	case name == "dashboard":
		return measureDashboard(ctx, o)
	case name == "bulk":
		return measureLargeChanges(ctx, o, postgres)
	case name == "memory":
		return measureMemory(ctx, o)
	case name == "pressure":
		return measurePressure(ctx, o)
	case name == "crowd":
		o.memoryLimit = cmp.Or(o.memoryLimit, "512MB")
		o.crowd = true
		o.runs = 0
		o.clients, o.cold, o.infer = 0, false, false
		name = "tpch"
	}
	name, scale, scaled := strings.Cut(name, ":")
	s, ok := suites[name]
	if name == "files" {
		s, ok = suites["tpch"], true
		s.onFiles = true
		s.title = "TPC-H from Parquet"
		s.mean, s.worst = 1, 0
	}
	if !ok {
		return nil, errors.New("no such suite")
	}
	if o.file != "" {
		text, err := os.ReadFile(o.file)
		if err != nil {
			return nil, err
		}
		s.listing, s.texts = "", splitQueries(string(text))
	}
	if scaled {
		if o.scale, err = strconv.ParseFloat(scale, 64); err != nil {
			return nil, err
		}
	}
	if name != "tpch" || o.scale > 1 {
		o.clients, o.cold, o.infer, o.manySegments = 0, false, false, false
	}
	return runSuite(ctx, s, o)
}
