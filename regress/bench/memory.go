package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// largeWork is several times too large for 512 MB. Column b is a permutation of a, and each s
// stands twice, so the answers follow by arithmetic.
var largeWork = []struct{ name, text, want string }{
	{"make 20 million rows", `CREATE TABLE t AS
		SELECT a, a * 7919 % 20000000 AS b, 'a text of some length ' || a % 10000000 AS s FROM generate_series(0::int8, 19999999) a`, ""},
	{"group by text", `SELECT count(*), sum(n * n) FROM (SELECT count(*) AS n FROM t GROUP BY s) groups`, "10000000 40000000"},
	{"join on two columns", `SELECT count(*), max(abs(x.a - y.a)) FROM t x JOIN t y USING (b, s)`, "20000000 0"},
	{"sort", `SELECT count(*) FROM (SELECT b, s, row_number() OVER (ORDER BY b) AS place FROM t) sorted WHERE place = b + 1 AND s <> ''`, "20000000"},
	{"build a view of 20 million groups", `CREATE INCREMENTAL MATERIALIZED VIEW v AS SELECT b, count(*), sum(a) FROM t GROUP BY b`, ""},
	{"add to 100,000 of them", `INSERT INTO t SELECT 1, n * 199 FROM generate_series(1, 100000) n`, ""},
	{"take that from 20,000", `DELETE FROM t WHERE s IS NULL AND b <= 20000 * 199`, ""},
	{"read the view", `SELECT count(*), sum(count), sum(sum) FROM v`, "20000000 20080000 199999990080000"},
}

// measureMemory does work that must spill, and reports the server's peak.
func measureMemory(ctx context.Context, o options) (_ *report, err error) {
	o.memoryLimit = cmp.Or(o.memoryLimit, "512MB")
	r := &report{title: "Large work under " + o.memoryLimit, peer: "arithmetic"}
	fmt.Println(r.title)
	dir, err := os.MkdirTemp("", "gpgo-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	s, err := newServer(o, dir)
	if err != nil {
		return nil, err
	}
	defer func() {
		s.stop(syscall.SIGTERM)
		r.peak = s.peak
	}()
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	if r.memoryLimit, err = s.memoryLimit(ctx); err != nil {
		return nil, err
	}
	return r, s.session(ctx, func(c client) error {
		for _, work := range largeWork {
			var rows answer
			took, err := timed(func() (err error) { rows, err = c.answer(ctx, work.text); return err })
			if err != nil {
				return fmt.Errorf("%s: %w", work.name, err)
			}
			var got []string
			for _, row := range rows {
				for _, value := range row {
					got = append(got, value.text)
				}
			}
			fmt.Printf("  %-36s %6.1f s\n", work.name, took.Seconds())
			if strings.Join(got, " ") != work.want {
				r.failed++
				fmt.Printf("  gave %s, not %s\n", got, work.want)
			}
		}
		return nil
	})
}
