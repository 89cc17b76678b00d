package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// peakSlack is how far the resident size may pass --memory-limit under the worst of loads.
const peakSlack = 1.2

// pressure is work that would take far more memory than the limit, if any of it went uncounted.
type pressure struct {
	name, setup string
	// Each of the clients runs the script, whose last statement gives want, or else fails with the given code.
	clients            int
	script, want, code string
}

const md5Table = "CREATE TABLE t AS SELECT i, md5(i::text) AS m FROM generate_series(1, 3000000) i"

func numbered(format string, count int, separator string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, separator)
}

func pressures() []pressure {
	// Each stops in another part of the table.
	const cursor = "DECLARE c%[1]d CURSOR FOR SELECT length(m), m FROM t WHERE i > %[1]d * 2500; MOVE 1 IN c%[1]d;"
	return []pressure{
		{
			name:   "1,000 open cursors",
			setup:  "CREATE TABLE t AS SELECT i, repeat(md5(i::text), 5) AS m FROM generate_series(1, 3000000) i",
			script: "BEGIN;" + numbered(cursor, 1000, "") + "SELECT count(*) FROM pg_cursors",
			want:   "1000",
		},
		{
			name:   "40,960 values of 128 kB",
			setup:  "CREATE TABLE t AS SELECT i, repeat(md5(i::text), 4000) AS m FROM generate_series(1, 40960) i",
			script: "SELECT count(*), sum(length(m)) FROM t",
			want:   "40960 5242880000",
		},
		{
			name:  "wide values joined, grouped and sorted",
			setup: "CREATE TABLE t AS SELECT i, repeat(md5(i::text), 4000) AS m FROM generate_series(1, 8192) i",
			script: `SELECT count(*), sum(length(m)) FROM (SELECT m, row_number() OVER (ORDER BY m) AS place
				FROM (SELECT DISTINCT x.m FROM t x JOIN t y ON x.m = y.m) groups) sorted WHERE place > 0`,
			want: "8192 1048576000",
		},
		{name: "IN with 12 million items", script: "SELECT 1 IN (" + numbered("%d", 12_000_000, ",") + ")", code: "53200"},
		{name: "VALUES with 8 million rows", script: "SELECT count(*) FROM (VALUES " + numbered("(%d)", 8_000_000, ",") + ") v", code: "53200"},
		{name: "20 times IN with 150,000 items", clients: 20, script: "SELECT 1 IN (" + numbered("%d", 150_000, ",") + ")", want: "t"},
		{name: "20 times VALUES with 80,000 rows", clients: 20, script: "SELECT count(*) FROM (VALUES " + numbered("(%d)", 80_000, ",") + ") v", want: "80000"},
		{
			name:   "a feed of 50 million changes",
			setup:  "CREATE TABLE k (id int) WITH (record_key = 'id'); INSERT INTO k SELECT generate_series(1, 50000000)",
			script: "SELECT count(*) FROM table_changes('k', 'cdc', 'earliest')",
			want:   "50000000",
		},
		{name: "20 times NOT IN", setup: md5Table, clients: 20, script: "SELECT count(*) FROM t WHERE m NOT IN (SELECT m FROM t WHERE i > 5)", want: "5"},
		{
			name: "20 times string_agg", setup: md5Table, clients: 20,
			script: "SELECT sum(length(joined)) FROM (SELECT string_agg(m, '') AS joined FROM t GROUP BY i % 1000) groups",
			want:   "96000000",
		},
		{
			name: "100 open transactions that write", setup: "CREATE TABLE t (i int, m text)", clients: 100,
			script: "BEGIN; INSERT INTO t SELECT i, repeat(md5(i::text), 5) FROM generate_series(1, 50000) i; SELECT pg_sleep(5); SELECT 1",
			want:   "1",
		},
	}
}

// measurePressure gives each case a server of its own, and reports the highest of their peaks.
func measurePressure(ctx context.Context, o options) (*report, error) {
	o.memoryLimit = cmp.Or(o.memoryLimit, "512MB")
	r := &report{title: "Pressure under " + o.memoryLimit, peer: "arithmetic", peakSlack: peakSlack}
	fmt.Println(r.title)
	for i, p := range pressures() {
		if o.queries != "" && !slices.Contains(strings.Split(o.queries, ","), strconv.Itoa(i+1)) {
			continue
		}
		var peak int64
		took, err := timed(func() (err error) {
			peak, err = p.run(ctx, o, r)
			return err
		})
		fmt.Printf("  %2d %-40s %6.1f s %5d MB\n", i+1, p.name, took.Seconds(), peak>>20)
		r.peak = max(r.peak, peak)
		if err != nil {
			r.failed++
			fmt.Printf("  FAILED: %.300s\n", err)
		}
	}
	return r, ctx.Err()
}

func (p pressure) run(ctx context.Context, o options, r *report) (peak int64, err error) {
	dir, err := os.MkdirTemp("", "gpgo-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s, err := newServer(o, dir)
	if err != nil {
		return 0, err
	}
	defer func() {
		s.stop(syscall.SIGTERM)
		peak = s.peak
	}()
	if err := s.start(ctx); err != nil {
		return 0, err
	}
	if r.memoryLimit, err = s.memoryLimit(ctx); err != nil {
		return 0, err
	}
	if err := s.session(ctx, func(c client) error { return c.run(ctx, p.setup) }); err != nil {
		return 0, err
	}
	return 0, together(max(p.clients, 1), func(int) error {
		return s.session(ctx, func(c client) error { return p.check(c.Exec(ctx, p.script).ReadAll()) })
	})
}

func (p pressure) check(results []*pgconn.Result, err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == p.code {
		return nil
	}
	if err != nil {
		return err
	}
	var got []string
	for _, row := range results[len(results)-1].Rows {
		for _, value := range row {
			got = append(got, string(value))
		}
	}
	if strings.Join(got, " ") != p.want {
		return fmt.Errorf("it gave %s, not %s", got, cmp.Or(p.want, p.code))
	}
	return nil
}
