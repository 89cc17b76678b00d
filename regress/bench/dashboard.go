package main

import (
	"context"
	"fmt"
	"time"
)

const (
	sales = `CREATE TABLE sales AS SELECT n AS id, date '2024-01-01' + (n % 731)::int AS day, (n * 7919 % 104729 % 64)::int AS shop, (n % 9973)::int AS cents
		FROM generate_series(1::int8, 100000000) n`
	dailySales   = "CREATE INCREMENTAL MATERIALIZED VIEW daily AS SELECT day, shop, count(*), sum(cents) FROM sales GROUP BY 1, 2"
	monthlySales = "SELECT date_trunc('month', day::timestamp), count(*), sum(cents) FROM sales WHERE shop < 32 GROUP BY 1 ORDER BY 1"
)

// measureDashboard times a roll-up of 100 million rows that a view can answer, with and without it.
func measureDashboard(ctx context.Context, o options) (*report, error) {
	r := &report{title: "A roll-up through a view", peer: "itself without the view"}
	fmt.Println(r.title)
	return r, withScratchServer(ctx, o, func(s *server, _ string) error {
		if err := s.runEach(ctx, sales, dailySales); err != nil {
			return err
		}
		return s.session(ctx, func(c client) error {
			var answers [2]answer
			err := r.inTurns(timing{name: "roll-up", bound: 0.01}, o.runs, func(side int, _ uint64) (time.Duration, error) {
				if err := c.run(ctx, "SET gpgo.disabled_rules = "+[]string{"''", "answer_from_views"}[side]); err != nil {
					return 0, err
				}
				return timed(func() (err error) {
					answers[side], err = c.answer(ctx, monthlySales)
					return err
				})
			})
			if err == nil {
				_, err = compare(answers[1], answers[0], 0)
			}
			return err
		})
	})
}
