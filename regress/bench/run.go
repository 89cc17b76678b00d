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
	r.report = &report{title: fmt.Sprintf("%s SF %g", s.title, o.scale), peer: "DuckDB", suite: s.name, scale: o.scale, mean: s.mean, worst: s.worst}
	fmt.Printf("%s, in %s\n", r.report.title, r.dir)
	if err := generate(ctx, s, o.scale, r.dir); err != nil {
		return nil, err
	}
	accessMode := "read_only"
	if s.writes {
		accessMode = "read_write"
	}
	if r.duck, err = openDuck(r.dir, accessMode); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.duck.Close()) }()
	if r.queries, err = r.duck.queries(ctx, s); err != nil {
		return nil, err
	}
	r.queries = slices.DeleteFunc(r.queries, func(q query) bool { return !r.isWanted(q) })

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
		{s.name == "sweep" && o.file == "", r.listSweep},
		{true, r.measureQueries}, {s.onFiles && o.queries == "", r.measureCSVScan}, {s.onFiles && o.queries == "", r.measureParquetCopy},
		{o.clients > 0, r.measureClients}, {o.cold, r.measureCold}, {o.verify, r.checkAfterCrash},
		{o.clickHouse && s.name == "weblog", r.measureClickHouse}, {o.cores && o.scale <= 1 && s.name != "sweep", r.measureOneCore}, {o.manySegments, r.measureManySegments},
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

func (r *runner) isWanted(q query) bool {
	return r.options.queries == "" || slices.Contains(strings.Split(r.options.queries, ","), strconv.Itoa(q.number))
}

// beside starts a report on the same queries against another peer.
func (r *runner) beside(peer string, mean, worst float64) *report {
	second := &report{title: r.report.title, peer: peer, mean: mean, worst: worst}
	r.report.seconds = append(r.report.seconds, second)
	return second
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
	t := timing{name: "COPY of CSV", bound: 0.5}
	t.gpgo, err = timed(func() error { return r.gpgo.load(ctx, tables) })
	if err == nil && r.runs > 0 && r.scale <= 1 {
		var script string
		for _, t := range tables {
			script += fmt.Sprintf("%s; COPY %s FROM %s (FORMAT csv, HEADER false, AUTO_DETECT false, ALLOW_QUOTED_NULLS false);", strings.ReplaceAll(t.create, " JSONB", " JSON"), t.name, quote(t.file))
		}
		t.peer, err = timeLoad(ctx, r.dir, script)
		r.report.add(&r.report.others, t, "")
	}
	return err
}

// check compares one query's answers, and counts a difference in a report. Each query has its own connection, so a failure spoils no other.
func (r *runner) check(ctx context.Context, q query, peer engine, in *report, then func(c client, note string) error) error {
	want, err := r.suite.answer(ctx, peer, q)
	if err != nil {
		return fmt.Errorf("%s, %s: %w", in.peer, q.name, err)
	}
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	err = r.gpgo.session(ctx, func(c client) error {
		got, err := r.suite.answer(limited, c, q)
		if err != nil {
			return err
		}
		reordered, err := compare(want, got, r.suite.slack[q.number])
		if err != nil {
			return err
		}
		if reordered {
			return then(c, "same rows in another order")
		}
		return then(c, "")
	})
	if err != nil {
		in.failed++
		fmt.Printf("  %-4s FAILED: %v\n", q.name, err)
	}
	return ctx.Err()
}

func (r *runner) measureQueries(ctx context.Context) error {
	return r.measureBeside(ctx, r.duck, r.report)
}

func (r *runner) measureBeside(ctx context.Context, peer engine, in *report) error {
	for _, q := range r.queries {
		err := r.check(ctx, q, peer, in, func(c client, note string) error {
			if r.runs == 0 {
				fmt.Printf("  %-4s ok %s\n", q.name, note)
				return nil
			}
			t, err := r.race(ctx, q, c, peer)
			if err == nil {
				in.add(&in.queries, t, note)
			}
			return err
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
	return r.measureAll(ctx, timing{name: "first run after a restart", bound: 0.6}, 1)
}

func (r *runner) checkAfterCrash(ctx context.Context) error {
	if err := r.gpgo.restart(ctx, syscall.SIGKILL); err != nil {
		return err
	}
	right := 0
	for _, q := range r.queries {
		if err := r.check(ctx, q, r.duck, r.report, func(client, string) error { right++; return nil }); err != nil {
			return err
		}
	}
	fmt.Printf("  after kill -9, %d of %d answers are right\n", right, len(r.queries))
	return nil
}
