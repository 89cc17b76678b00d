package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// sampleColumns has, by type, the columns of sweep/generate.sql that stand for a function's first arguments of that type.
var sampleColumns = map[string][]string{
	"integer": {"i", "k", "k"}, "bigint": {"b", "id"}, "double precision": {"f", "g", "g"}, "numeric": {"n", "m", "m"},
	"text": {"s", "w", "w"}, "date": {"d", "d"}, "timestamp without time zone": {"t", "u"}, "boolean": {"flag"}, "jsonb": {"j"},
	`"any"`: {"i", "s"}, "anyelement": {"i"}, "anynonarray": {"i"}, "anycompatible": {"i", "k", "b"},
}

// sweepEntry is an expression to time over all rows of a table.
type sweepEntry struct {
	expr, table string
	aggregate   bool
}

// check returns an expression's values on the first rows.
func (e sweepEntry) check() string {
	if e.aggregate {
		return fmt.Sprintf("SELECT %s AS v FROM %s WHERE id < 2000 GROUP BY k ORDER BY k", e.expr, e.table)
	}
	return fmt.Sprintf("SELECT v FROM (SELECT id, %s AS v FROM %s WHERE id < 2000) t ORDER BY id", e.expr, e.table)
}

// query takes the greatest of an expression's values, since a count of them can be known without any. An aggregate runs over a thousand groups.
func (e sweepEntry) query(number int, resultType string) query {
	summary, groups := "max(v)", ""
	if resultType == "boolean" {
		summary = "count(*) FILTER (WHERE v)"
	}
	if e.aggregate {
		groups = " GROUP BY i % 1000"
	}
	text := fmt.Sprintf("-- check: %s\nSELECT %s FROM (SELECT %s AS v FROM %s%s) t", e.check(), summary, e.expr, e.table, groups)
	name := e.expr
	if e.table == "texts" {
		name = "text " + name
	}
	return query{number: number, name: name, text: text}
}

// sampleCall returns a call of a function on sample columns, or "" if some type has none.
func sampleCall(name, argumentTypes string) string {
	var args []string
	used := map[string]int{}
	for t := range strings.SplitSeq(argumentTypes, ", ") {
		if used[t] >= len(sampleColumns[t]) {
			return ""
		}
		args = append(args, sampleColumns[t][used[t]])
		used[t]++
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// sharedFunctions returns a call of each overload whose name both engines know. Those that sweep/calls.txt
// has are left to it, since arbitrary arguments would not do.
func (r *runner) sharedFunctions(ctx context.Context, c client, listed string) (entries []sweepEntry, _ error) {
	theirs, err := r.duck.answer(ctx, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')")
	if err != nil {
		return nil, err
	}
	ours, err := c.answer(ctx, "SELECT DISTINCT proname, oidvectortypes(proargtypes), prokind FROM pg_proc WHERE provolatile = 'i' AND NOT proretset AND prokind IN ('f', 'a') ORDER BY 1, 2")
	for _, row := range ours {
		name := row[0].text
		call := sampleCall(name, row[1].text)
		shared := slices.ContainsFunc(theirs, func(other []cell) bool { return other[0].text == name })
		if shared && call != "" && !strings.Contains("\n"+listed, "\n"+name+"(") {
			entries = append(entries, sweepEntry{expr: call, table: "samples", aggregate: row[2].text == "a"})
		}
	}
	return entries, err
}

func sweepOfCasts() (entries []sweepEntry) {
	numbers := map[string]string{"i": "int", "b": "bigint", "f": "float8", "n": "numeric(14, 4)"}
	others := map[string]string{"d": "date", "t": "timestamp", "flag": "boolean", "j": "json"}
	for _, column := range []string{"i", "b", "f", "n", "d", "t", "flag", "j"} {
		entries = append(entries,
			sweepEntry{expr: column + "::text", table: "samples"},
			sweepEntry{expr: column + "::" + numbers[column] + others[column], table: "texts"})
		for _, to := range []string{"i", "b", "f", "n"} {
			if numbers[column] != "" && to != column {
				entries = append(entries, sweepEntry{expr: column + "::" + numbers[to], table: "samples"})
			}
		}
	}
	return append(entries, sweepEntry{expr: "t::date", table: "samples"}, sweepEntry{expr: "t::time", table: "samples"}, sweepEntry{expr: "d::timestamp", table: "samples"})
}

func sweepOfWindows() (entries []sweepEntry) {
	for _, call := range []string{
		"row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(10)", "lag(n)", "lead(s, 2)",
		"first_value(n)", "last_value(n)", "nth_value(n, 2)", "count(i)", "sum(n)", "avg(f)", "avg(n)", "min(s)", "stddev(f)",
	} {
		for _, window := range []string{"PARTITION BY i % 1000 ORDER BY t, id", "ORDER BY t, id ROWS 20 PRECEDING"} {
			entries = append(entries, sweepEntry{expr: call + " OVER (" + window + ")", table: "samples"})
		}
	}
	return entries
}

func sweepOfOrderedAggregates() (entries []sweepEntry) {
	for _, call := range []string{
		"percentile_cont(0.5) WITHIN GROUP (ORDER BY f)", "percentile_disc(0.5) WITHIN GROUP (ORDER BY s)", "mode() WITHIN GROUP (ORDER BY k)",
		"count(DISTINCT b)", "count(DISTINCT s)", "string_agg(w, ',' ORDER BY id)", "length(string_agg(s, ','))", "array_length(array_agg(i), 1)",
	} {
		entries = append(entries, sweepEntry{expr: call, table: "samples", aggregate: true})
	}
	return entries
}

// listSweep makes the sweep's queries. It leaves out, and names, those that the two engines do not answer alike: such a function means something else in each.
func (r *runner) listSweep(ctx context.Context) error {
	return r.gpgo.session(ctx, func(c client) error {
		listed := source("sweep/calls.txt")
		entries, err := r.sharedFunctions(ctx, c, listed)
		if err != nil {
			return err
		}
		for line := range strings.Lines(listed) {
			entries = append(entries, sweepEntry{expr: strings.TrimSpace(line), table: "samples"})
		}
		for i, entry := range slices.Concat(entries, sweepOfCasts(), sweepOfOrderedAggregates(), sweepOfWindows()) {
			if !r.isWanted(query{number: i + 1}) {
				continue
			}
			if err := r.answerAlike(ctx, c, entry.check()); err != nil {
				fmt.Printf("  left out %s: %.100s\n", entry.expr, strings.SplitN(err.Error(), "\n", 2)[0])
				continue
			}
			resultType, err := c.answer(ctx, "SELECT pg_typeof(v) FROM ("+entry.check()+" LIMIT 1) t")
			if err != nil {
				return err
			}
			r.queries = append(r.queries, entry.query(i+1, resultType[0][0].text))
		}
		return nil
	})
}

func (r *runner) answerAlike(ctx context.Context, c client, text string) error {
	want, err := r.duck.answer(ctx, text)
	if err != nil {
		return err
	}
	got, err := c.answer(ctx, text)
	if err != nil {
		return err
	}
	_, err = compare(want, got, 0)
	return err
}
