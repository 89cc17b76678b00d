package main

import (
	"context"
	"time"
)

// engine is a connection to gpgo or to a peer.
type engine interface {
	// dialect is the key of the note that spells a query for this engine.
	dialect() string
	run(ctx context.Context, text string) error
	answer(ctx context.Context, text string) (answer, error)
}

func (client) dialect() string { return "gpgo" }

func (duck) dialect() string { return "duckdb" }

const dropResult = "DROP TABLE IF EXISTS result"

// prepare undoes what earlier statements wrote, and makes what q needs.
func (s suite) prepare(ctx context.Context, e engine, q query) error {
	if !s.writes {
		return nil
	}
	return e.run(ctx, dropResult+";"+q.note("before", ""))
}

// time runs q once.
func (s suite) time(ctx context.Context, e engine, q query) (time.Duration, error) {
	if err := s.prepare(ctx, e, q); err != nil {
		return 0, err
	}
	return timed(func() error { return e.run(ctx, q.note(e.dialect(), q.text)) })
}

// answer runs q, and returns what there is to compare.
func (s suite) answer(ctx context.Context, e engine, q query) (answer, error) {
	check := q.note("check", "")
	if check == "" {
		return e.answer(ctx, q.note(e.dialect(), q.text))
	}
	if _, err := s.time(ctx, e, q); err != nil {
		return nil, err
	}
	return e.answer(ctx, check)
}

// race has two engines run q in turn, and returns their median times.
func (r *runner) race(ctx context.Context, q query, ours, peer engine) (timing, error) {
	var times [2][]time.Duration
	for range r.runs {
		for side, e := range []engine{ours, peer} {
			elapsed, err := r.suite.time(ctx, e, q)
			if err != nil {
				return timing{}, err
			}
			times[side] = append(times[side], elapsed)
		}
	}
	return timing{name: q.name, gpgo: median(times[0]), peer: median(times[1])}, nil
}
