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
}

var (
	//go:embed events/generate.sql
	eventsData string
	//go:embed events/queries.sql
	eventsQueries string
)

var suites = map[string]suite{
	"tpch": {name: "tpch", title: "TPC-H", generate: "CALL dbgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpch_queries() ORDER BY 1"},
	"tpcds": {
		name: "tpcds", title: "TPC-DS", generate: "CALL dsdgen(sf = $scale)", listing: "SELECT query_nr, query FROM tpcds_queries() ORDER BY 1",
		slack: map[int]float64{78: 0.0101},
	},
	"events": {name: "events", title: "Events", generate: eventsData, texts: strings.Split(strings.TrimSuffix(eventsQueries, ";\n"), ";\n")},
}

type query struct {
	number int
	text   string
}
