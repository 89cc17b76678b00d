package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// withTwin gives use a second server that has loaded the suite's tables.
func (r *runner) withTwin(ctx context.Context, o options, env []string, use func(client) error) error {
	tables, err := r.duck.tables(ctx, r.dir)
	if err != nil {
		return err
	}
	return inScratchDirectory(func(dir string) error {
		twin, err := newServer(o, filepath.Join(dir, "gpgo"))
		if err != nil {
			return err
		}
		twin.env = env
		defer twin.stop(syscall.SIGTERM)
		if err := twin.start(ctx); err != nil {
			return err
		}
		if err := twin.load(ctx, tables); err != nil {
			return err
		}
		return twin.session(ctx, use)
	})
}

// measureOneCore compares each long statement with its time on one core.
func (r *runner) measureOneCore(ctx context.Context) error {
	const long = 100 * time.Millisecond
	second := r.beside("one core", 0, 0.65)
	return r.withTwin(ctx, r.options, []string{"GOMAXPROCS=1"}, func(single client) error {
		return r.gpgo.session(ctx, func(all client) error {
			for _, q := range r.queries {
				t, err := r.race(ctx, q, all, single)
				if err != nil {
					return err
				}
				if t.gpgo >= long {
					second.add(&second.queries, t, fmt.Sprintf("%.0f%% serial", 100*serialShare(t.ratio())))
				}
			}
			return nil
		})
	})
}

// serialShare solves Amdahl's law, for a time on all cores over that on one.
func serialShare(ratio float64) float64 {
	best := 1 / float64(runtime.NumCPU())
	return min(max((ratio-best)/(1-best), 0), 1)
}

// measureManySegments compares the queries on 64 segments with those on the default number.
func (r *runner) measureManySegments(ctx context.Context) error {
	second := r.beside("default", 1.2, 0)
	second.title += " on 64 segments"
	o := r.options
	o.segments = 64
	return r.withTwin(ctx, o, nil, func(many client) error {
		return r.gpgo.session(ctx, func(usual client) error {
			for _, q := range r.queries {
				t, err := r.race(ctx, q, many, usual)
				if err != nil {
					return err
				}
				second.add(&second.queries, t, "")
			}
			return nil
		})
	})
}
