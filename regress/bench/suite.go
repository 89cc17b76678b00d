package main

import (
	_ "embed"
	"strings"
)

// suite is a data set and its queries, both as DuckDB provides them.
type suite struct {
	name, title string
	// generate makes the tables; $scale stands for the scale factor.
	generate string
	// listing yields each query's number and text. If it is empty, texts has them.
	listing string
	texts   []string
	// slack is how far numbers may differ in a query that DuckDB rounds as a double.
	slack map[int]float64
	// bounds has, by scale, what the queries' ratios must stay within.
	bounds map[float64]queryBounds
	// onFiles runs the queries on Parquet files that DuckDB wrote, and times other work with files.
	onFiles bool
}

// queryBounds limits the geometric mean of some ratios, and the worst. Zero is no limit.
type queryBounds struct{ mean, worst float64 }

var (
	//go:embed events/generate.sql
	eventsData string
	//go:embed events/queries.sql
	eventsQueries string
	//go:embed ticks/generate.sql
	ticksData string
	//go:embed ticks/queries.sql
	ticksQueries string
)

var suites = map[string]suite{
	"tpch": {
		name: "tpch", title: "TPC-H", generate: "CALL dbgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpch_queries() ORDER BY 1",
		bounds: map[float64]queryBounds{1: {0.9, 2}, 10: {mean: 1}},
	},
	"tpcds": {
		name: "tpcds", title: "TPC-DS", generate: "CALL dsdgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpcds_queries() ORDER BY 1",
		slack: map[int]float64{78: 0.0101}, bounds: map[float64]queryBounds{1: {1.25, 4}},
	},
	"events": {name: "events", title: "Events", generate: eventsData, texts: splitQueries(eventsQueries), bounds: map[float64]queryBounds{1: {1.25, 3}}},
	"ticks":  {name: "ticks", title: "Ticks", generate: ticksData, texts: splitQueries(ticksQueries), bounds: map[float64]queryBounds{1: {mean: 1}}},
}

func splitQueries(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ";"), ";\n")
}

type query struct {
	number int
	text   string
}
