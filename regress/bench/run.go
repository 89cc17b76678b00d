package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// runner takes one suite through its measurements.
type runner struct {
	options
	suite   suite
	dir     string
	duck    duck
	gpgo    *server
	queries []query
	report  *report
}

func runSuite(ctx context.Context, s suite, o options) (_ *report, err error) {
	r := &runner{options: o, suite: s, dir: filepath.Join(o.work, fmt.Sprintf("%s-%g", s.name, o.scale))}
	r.report = &report{title: fmt.Sprintf("%s SF %g", s.title, o.scale), peer: "DuckDB", suite: s.name, scale: o.scale, bounds: s.bounds[o.scale]}
	fmt.Printf("%s, in %s\n", r.report.title, r.dir)
	if err := generate(ctx, s, o.scale, r.dir); err != nil {
		return nil, err
	}
	if r.duck, err = openDuck(r.dir, "read_only"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.duck.Close()) }()
	if r.queries, err = r.duck.queries(ctx, s); err != nil {
		return nil, err
	}
	if o.queries != "" {
		r.queries = slices.DeleteFunc(r.queries, func(q query) bool { return !slices.Contains(strings.Split(o.queries, ","), strconv.Itoa(q.number)) })
	}

	dataDir := filepath.Join(r.dir, "data")
	if s.onFiles {
		dataDir += "-files"
		r.report.suite = "files"
	}
	if !o.reuse && o.url == "" {
		if err := os.RemoveAll(dataDir); err != nil {
			return nil, err
		}
	}
	if r.gpgo, err = newServer(o, dataDir); err != nil {
		return nil, err
	}
	defer func() {
		r.gpgo.stop(syscall.SIGTERM)
		r.report.peak = r.gpgo.peak
	}()
	for _, step := range []struct {
		wanted bool
		run    func(context.Context) error
	}{
		{true, r.gpgo.start}, {true, r.readMemoryLimit}, {!o.reuse && !s.onFiles, r.load}, {s.onFiles, r.viewParquet},
		{true, r.measureQueries}, {s.onFiles && o.queries == "", r.measureCSVScan}, {s.onFiles && o.queries == "", r.measureParquetCopy},
		{o.clients > 0, r.measureClients}, {o.cold, r.measureCold}, {o.verify, r.checkAfterCrash},
		{o.tracking, r.measureTracking}, {o.crowd, r.measureCrowd}, {o.infer, r.measureInferredLoad}, {o.python != "", r.checkOnSpark},
	} {
		if step.wanted {
			if err := step.run(ctx); err != nil {
				return nil, err
			}
		}
	}
	return r.report, nil
}

func timed(run func() error) (time.Duration, error) {
	start := time.Now()
	err := run()
	return time.Since(start), err
}

func (r *runner) readMemoryLimit(ctx context.Context) (err error) {
	r.report.memoryLimit, err = r.gpgo.memoryLimit(ctx)
	return err
}

func (r *runner) load(ctx context.Context) error {
	tables, err := r.duck.tables(ctx, r.dir)
	if err != nil {
		return err
	}
	t := timing{name: "COPY of CSV", bound: 1}
	t.gpgo, err = timed(func() error {
		return r.gpgo.session(ctx, func(c client) error {
			for _, table := range tables {
				if err := c.load(ctx, table); err != nil {
					return fmt.Errorf("loading %s: %w", table.name, err)
				}
			}
			return nil
		})
	})
	if err == nil && r.runs > 0 && r.scale <= 1 {
		var script string
		for _, t := range tables {
			script += fmt.Sprintf("%s; COPY %s FROM %s (FORMAT csv, HEADER false, AUTO_DETECT false, ALLOW_QUOTED_NULLS false);", t.create, t.name, quote(t.file))
		}
		t.peer, err = timeLoad(ctx, r.dir, script)
		r.report.add(&r.report.others, t, "")
	}
	return err
}

// check compares one query's answers. Each query has its own connection, so a failure spoils no other.
func (r *runner) check(ctx context.Context, q query, then func(context.Context, client, string) error) error {
	want, err := r.duck.answer(ctx, q.text)
	if err != nil {
		return fmt.Errorf("DuckDB, query %d: %w", q.number, err)
	}
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	err = r.gpgo.session(ctx, func(c client) error {
		got, err := c.answer(limited, q.text)
		if err != nil {
			return err
		}
		reordered, err := compare(want, got, r.suite.slack[q.number])
		if err != nil {
			return err
		}
		if reordered {
			return then(ctx, c, "same rows in another order")
		}
		return then(ctx, c, "")
	})
	if err != nil {
		r.report.failed++
		fmt.Printf("  Q%-3d FAILED: %v\n", q.number, err)
	}
	return ctx.Err()
}

func (r *runner) measureQueries(ctx context.Context) error {
	for _, q := range r.queries {
		err := r.check(ctx, q, func(ctx context.Context, c client, note string) error {
			if r.runs == 0 {
				fmt.Printf("  Q%-3d ok %s\n", q.number, note)
				return nil
			}
			var times [2][]time.Duration
			for range r.runs {
				for i, run := range []func(context.Context, string) error{c.run, r.duck.run} {
					elapsed, err := timed(func() error { return run(ctx, q.text) })
					if err != nil {
						return err
					}
					times[i] = append(times[i], elapsed)
				}
			}
			r.report.add(&r.report.queries, timing{name: fmt.Sprintf("Q%d", q.number), gpgo: median(times[0]), peer: median(times[1])}, note)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// measureAll times some clients that each run every query, starting from different ones.
func (r *runner) measureAll(ctx context.Context, t timing, clients int) (err error) {
	all := func(first int, run func(context.Context, string) error) error {
		for i := range r.queries {
			if err := run(ctx, r.queries[(first+i)%len(r.queries)].text); err != nil {
				return err
			}
		}
		return nil
	}
	atOnce := func(each func(first int) error) (time.Duration, error) {
		return timed(func() error {
			return together(clients, func(i int) error { return each(i * len(r.queries) / clients) })
		})
	}
	t.gpgo, err = atOnce(func(first int) error {
		return r.gpgo.session(ctx, func(c client) error { return all(first, c.run) })
	})
	if err != nil {
		return err
	}
	if t.peer, err = atOnce(func(first int) error { return all(first, r.duck.run) }); err != nil {
		return err
	}
	r.report.add(&r.report.others, t, "")
	return nil
}

func (r *runner) measureClients(ctx context.Context) error {
	return r.measureAll(ctx, timing{name: fmt.Sprintf("%d clients at once", r.clients), bound: 1}, r.clients)
}

func (r *runner) measureCold(ctx context.Context) (err error) {
	if err := errors.Join(r.gpgo.restart(ctx, syscall.SIGTERM), r.duck.Close()); err != nil {
		return err
	}
	if r.duck, err = openDuck(r.dir, "read_only"); err != nil {
		return err
	}
	return r.measureAll(ctx, timing{name: "first run after a restart", bound: 1.5}, 1)
}

func (r *runner) checkAfterCrash(ctx context.Context) error {
	if err := r.gpgo.restart(ctx, syscall.SIGKILL); err != nil {
		return err
	}
	right := 0
	for _, q := range r.queries {
		if err := r.check(ctx, q, func(context.Context, client, string) error { right++; return nil }); err != nil {
			return err
		}
	}
	fmt.Printf("  after kill -9, %d of %d answers are right\n", right, len(r.queries))
	return nil
}
