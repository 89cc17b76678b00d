package main

import (
	"embed"
	"strings"
)

// suite is a data set that DuckDB generates, and statements on it.
type suite struct {
	name, title string
	// generate makes the tables; $scale stands for the scale factor.
	generate string
	// listing yields each query's number and text. If it is empty, texts has them.
	listing string
	texts   []string
	// slack is how far numbers may differ in a query that DuckDB rounds as a double.
	slack map[int]float64
	// mean bounds the geometric mean of the ratios, and worst each of them. Zero is no limit.
	mean, worst float64
	// onFiles runs the queries on Parquet files that DuckDB wrote, and times other work with files.
	onFiles bool
	// writes is set if some statements write the table named result.
	writes bool
}

//go:embed macros.sql */*.sql sweep/calls.txt
var sources embed.FS

func source(path string) string {
	text, err := sources.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// generator returns the script that makes the tables of a suite of gpgo's own.
func generator(name string) string { return source("macros.sql") + source(name+"/generate.sql") }

func ownSuite(name, title string, mean float64) suite {
	return suite{
		name: name, title: title, generate: generator(name), texts: splitQueries(source(name + "/queries.sql")),
		mean: mean, worst: worstStatement, writes: name == "pipeline",
	}
}

const worstStatement = 1.5

var suites = map[string]suite{
	"tpch": {
		name: "tpch", title: "TPC-H", generate: "CALL dbgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpch_queries() ORDER BY 1",
		mean: 0.25, worst: worstStatement,
	},
	"tpcds": {
		name: "tpcds", title: "TPC-DS", generate: "CALL dsdgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpcds_queries() ORDER BY 1",
		slack: map[int]float64{78: 0.0101}, mean: 0.3, worst: worstStatement,
	},
	"events":   ownSuite("events", "Events", 0.4),
	"ticks":    ownSuite("ticks", "Ticks", 1),
	"weblog":   ownSuite("weblog", "Web log", 0.4),
	"pipeline": ownSuite("pipeline", "Nightly pipeline", 0.4),
	"frames":   ownSuite("frames", "Data frames", 0.4),
	"sweep":    {name: "sweep", title: "Sweep of functions", generate: generator("sweep"), worst: 2},
}

func splitQueries(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ";"), ";\n")
}

// query is a statement to time. Lines at its start of the form "-- KEY: SQL" are its notes:
//
//	before      runs, untimed, before each run
//	check       is the query whose answers are compared after it, in place of its own
//	duckdb      is its spelling for that peer
//	clickhouse  likewise
type query struct {
	number int
	name   string
	text   string
}

// note returns the SQL of a note, or the fallback if q has none such.
func (q query) note(key, fallback string) string {
	for line := range strings.Lines(q.text) {
		if sql, found := strings.CutPrefix(line, "-- "+key+": "); found {
			return strings.TrimSpace(sql)
		}
	}
	return fallback
}
