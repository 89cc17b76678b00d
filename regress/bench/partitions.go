package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"
)

const (
	manyDays, fewDays = 3650, 10
	rowsPerDay        = 2000

	visitColumns = "(id bigint, day date, visitor int, seconds int, page text)"
	// visits takes the number of days. Its rows come day by day, as a log's do.
	visits = `SELECT n, date '2015-01-01' + (n / %[2]d)::int, hashtext(n::text) %% 100000, n %% 977, 'page/' || n %% 5003
		FROM generate_series(0, %[1]d * %[2]d - 1) n`
	byDay = "PARTITION BY RANGE (day) (START ('2015-01-01') END (date '2015-01-01' + %d) EVERY (1))"

	byMonth = " PARTITION BY RANGE (%s) (START ('1992-01-01') END ('1999-01-01') EVERY (interval '1 month'))"
)

// measurePartitions compares partitioned tables with tables of few partitions, or none.
func measurePartitions(ctx context.Context, o options) (*report, error) {
	r := &report{title: "Partitions", peer: "itself with 10 partitions, or none", mean: 1}
	fmt.Println(r.title)
	return r, withScratchServer(ctx, o, func(s *server, dir string) error {
		if o.queries == "" {
			if err := r.compareDays(ctx, s, dir, o.runs); err != nil {
				return err
			}
		}
		return r.compareTPCH(ctx, s, o, func(side int, c client, tables []table) error {
			return loadSchema(ctx, c, []string{"monthly", "whole"}[side], tables)
		})
	})
}

func (r *report) compareDays(ctx context.Context, s *server, dir string, rounds int) error {
	csv := quote(filepath.Join(dir, "visits.csv"))
	err := s.runEach(ctx,
		fmt.Sprintf("COPY ("+visits+") TO %[3]s (FORMAT csv)", manyDays, rowsPerDay, csv),
		fmt.Sprintf("CREATE TABLE many "+visitColumns+byDay, manyDays),
		fmt.Sprintf("CREATE TABLE few "+visitColumns+byDay, fewDays),
		fmt.Sprintf("INSERT INTO few "+visits, fewDays, rowsPerDay),
		"CREATE TABLE plain "+visitColumns)
	if err != nil {
		return err
	}
	// timeOf runs a statement on the table with many partitions, or on the plain one.
	timeOf := func(side int, prepare, statement string) (time.Duration, error) {
		table := []string{"many", "plain"}[side]
		if err := s.runEach(ctx, fmt.Sprintf(prepare, table)); err != nil {
			return 0, err
		}
		return timed(func() error { return s.runEach(ctx, fmt.Sprintf(statement, table)) })
	}
	err = r.inTurns(timing{name: "COPY, 3,650 days", bound: 1.3}, rounds, func(side int, _ uint64) (time.Duration, error) {
		return timeOf(side, "TRUNCATE %s", "COPY %s FROM "+csv+" (FORMAT csv)")
	})
	if err != nil {
		return err
	}
	for _, c := range []struct{ name, text string }{
		{"full scan, sums", "SELECT count(*), sum(seconds), max(visitor) FROM %s WHERE visitor > 0"},
		{"full scan, groups", "SELECT visitor, count(*), sum(seconds) FROM %s GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5"},
		{"full scan, text", "SELECT page, count(*), sum(seconds), max(visitor) FROM %s GROUP BY page"},
	} {
		err := r.inTurns(timing{name: c.name + ", 3,650 days", bound: 1.3}, 3*rounds, func(side int, _ uint64) (time.Duration, error) {
			return timeOf(side, c.text, c.text)
		})
		if err != nil {
			return err
		}
	}
	for _, c := range []struct{ name, text string }{
		{"one day", "SELECT min(day) - date '2014-12-31', count(*), sum(seconds) FROM %s WHERE day = date '2014-12-31' + %d"},
		{"single-row INSERT", "INSERT INTO %s VALUES (0, date '2014-12-31' + %d, 1, 1, 'new') RETURNING day - date '2014-12-31'"},
	} {
		err := r.inTurns(timing{name: c.name + ", 3,650 days", bound: 1.5}, rounds, func(side int, round uint64) (time.Duration, error) {
			return onRandomDays(ctx, s, c.text, []string{"many", "few"}[side], []int{manyDays, fewDays}[side], round)
		})
		if err != nil {
			return err
		}
	}
	return s.runEach(ctx, "DROP TABLE many, few, plain")
}

// onRandomDays returns the mean time of a statement, which is planned each time and whose first value is the number of its day.
func onRandomDays(ctx context.Context, s *server, text, table string, days int, seed uint64) (took time.Duration, err error) {
	const statements = 1000
	random := rand.New(rand.NewPCG(seed, 1))
	err = s.session(ctx, func(c client) error {
		took, err = timed(func() error {
			for i := range statements {
				day := 1 + random.IntN(days)
				result := c.ExecParams(ctx, fmt.Sprintf(text+" -- %d %d", table, day, seed, i), nil, nil, nil, nil).Read()
				if result.Err != nil || string(result.Rows[0][0]) != strconv.Itoa(day) {
					return errors.Join(result.Err, fmt.Errorf("%s, day %d: the answer is %q", table, day, result.Rows))
				}
			}
			return nil
		})
		return err
	})
	return took / statements, err
}

// compareTPCH times its queries in two sessions, in each of which prepare has made the tables.
func (r *report) compareTPCH(ctx context.Context, s *server, o options, prepare func(side int, c client, tables []table) error) (err error) {
	tpch, dir := suites["tpch"], filepath.Join(o.work, fmt.Sprintf("tpch-%g", o.scale))
	if err := generate(ctx, tpch, o.scale, dir); err != nil {
		return err
	}
	db, err := openDuck(dir, "read_only")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tables, tablesErr := db.tables(ctx, dir)
	queries, queriesErr := db.queries(ctx, tpch)
	if err := errors.Join(tablesErr, queriesErr); err != nil {
		return err
	}
	var sides [2]client
	for side := range sides {
		if sides[side], err = s.connect(ctx); err != nil {
			return err
		}
		defer sides[side].Close(ctx)
		if err := prepare(side, sides[side], tables); err != nil {
			return err
		}
	}
	for _, q := range queries {
		if err := r.compareQuery(ctx, db, sides, q, o.runs); err != nil {
			return fmt.Errorf("query %d: %w", q.number, err)
		}
	}
	return nil
}

func loadSchema(ctx context.Context, c client, schema string, tables []table) error {
	err := c.run(ctx, "CREATE SCHEMA "+schema+"; SET search_path = "+schema)
	for i := 0; i < len(tables) && err == nil; i++ {
		t := tables[i]
		if key := map[string]string{"lineitem": "l_shipdate", "orders": "o_orderdate"}[t.name]; key != "" && schema == "monthly" {
			t.create += fmt.Sprintf(byMonth, key)
		}
		err = c.load(ctx, t)
	}
	return err
}

// compareQuery checks both answers against DuckDB's, and times the sides in turns.
func (r *report) compareQuery(ctx context.Context, db duck, sides [2]client, q query, rounds int) error {
	want, err := db.answer(ctx, q.text)
	if err != nil {
		return err
	}
	var times [2][]time.Duration
	for round := range max(rounds, 1) + 1 {
		for side, c := range sides {
			var got answer
			took, err := timed(func() (err error) {
				got, err = c.answer(ctx, q.text)
				return err
			})
			if err == nil && round == 0 {
				_, err = compare(want, got, 0)
			} else {
				times[side] = append(times[side], took)
			}
			if err != nil {
				return err
			}
		}
	}
	r.add(&r.queries, timing{name: fmt.Sprint("Q", q.number), gpgo: median(times[0]), peer: median(times[1])}, "")
	return nil
}
