package main

import (
	"context"
	"fmt"
	"time"
)

// untracked returns the same server, for sessions that keep no statistics of their statements.
func (s *server) untracked() *server {
	return &server{url: s.url + "&options=-c%20gpgo.track_statements%3Doff"}
}

// mostForTracking bounds the time with statistics over that without.
const mostForTracking = 1.03

// measureTracking compares pgbench with and without the statistics of statements.
func measureTracking(ctx context.Context, o options, bin string) (*report, error) {
	r := &report{title: "Keeping statistics", peer: "untracked"}
	fmt.Println(r.title)
	return r, withScratchServer(ctx, o, func(s *server, _ string) error {
		if _, err := pgbench(ctx, bin, s, "--initialize", "--scale", "10"); err != nil {
			return err
		}
		sides := []*server{s, s.untracked()}
		for _, script := range []string{"select-only", "tpcb-like"} {
			err := r.inTurns(timing{name: "pgbench " + script, bound: mostForTracking}, o.runs, func(side int, _ uint64) (time.Duration, error) {
				return latency(ctx, bin, sides[side], script)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// measureTracking compares a suite's queries with and without the statistics of statements.
func (r *runner) measureTracking(ctx context.Context) error {
	return r.gpgo.session(ctx, func(tracked client) error {
		return r.gpgo.untracked().session(ctx, func(untracked client) error {
			var sums [2]time.Duration
			for _, q := range r.queries {
				var times [2][]time.Duration
				for run := range 2 * r.runs {
					side := (run + run/2) % 2 // each goes first in turn
					elapsed, err := timed(func() error { return []client{tracked, untracked}[side].run(ctx, q.text) })
					if err != nil {
						return err
					}
					times[side] = append(times[side], elapsed)
				}
				sums[0] += median(times[0])
				sums[1] += median(times[1])
			}
			fmt.Printf("  with statistics %.1f ms, without %.1f ms\n", sums[0].Seconds()*1000, sums[1].Seconds()*1000)
			r.report.others = append(r.report.others, timing{name: "over gpgo without statistics", gpgo: sums[0], peer: sums[1], bound: mostForTracking})
			return nil
		})
	})
}
