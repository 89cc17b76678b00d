package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	crowdClients = 50
	lookupRows   = 100_000
	// lookupPause keeps the lookups from being a load of their own.
	lookupPause = 2 * time.Millisecond
)

// measureCrowd has many clients run every query at once, with point lookups beside them.
// Both are compared with gpgo's own times when it has nothing else to do.
func (r *runner) measureCrowd(ctx context.Context) error {
	r.report.peer = "itself alone"
	r.report.peakSlack = peakSlack
	answers := map[int]answer{}
	for _, q := range r.queries {
		want, err := r.duck.answer(ctx, q.text)
		if err != nil {
			return err
		}
		answers[q.number] = want
	}
	runAll := func(first int) error {
		return r.gpgo.session(ctx, func(c client) error {
			for i := range r.queries {
				q := r.queries[(first+i)%len(r.queries)]
				got, err := c.answer(ctx, q.text)
				if err == nil {
					_, err = compare(answers[q.number], got, r.suite.slack[q.number])
				}
				if err != nil {
					return fmt.Errorf("query %d: %w", q.number, err)
				}
			}
			return nil
		})
	}

	var passes []time.Duration
	for range 3 {
		took, err := timed(func() error { return runAll(0) })
		if err != nil {
			return err
		}
		passes = append(passes, took)
	}
	total := timing{name: fmt.Sprintf("%d clients at once", crowdClients), peer: crowdClients * median(passes), bound: 1.5}
	crowd := func() (err error) {
		total.gpgo, err = timed(func() error { return together(crowdClients, runAll) })
		return err
	}
	idle, busy, err := r.lookUpBeside(ctx, crowd)
	if err != nil {
		return err
	}
	r.report.add(&r.report.others, total, "")
	slowLookup := timing{name: "99th percentile of lookups", gpgo: busy[len(busy)*99/100], peer: median(idle), bound: 20}
	r.report.add(&r.report.others, slowLookup, fmt.Sprintf("their median is %s", median(busy)))
	return nil
}

// together runs a number of clients at once.
func together(clients int, each func(client int) error) error {
	var wg sync.WaitGroup
	errs := make([]error, clients)
	for i := range clients {
		wg.Go(func() { errs[i] = each(i) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// lookUpBeside returns the sorted times of lookups by a primary key, before some work and during it.
func (r *runner) lookUpBeside(ctx context.Context, work func() error) (idle, busy []time.Duration, err error) {
	err = r.gpgo.session(ctx, func(c client) error {
		create := fmt.Sprintf(`DROP TABLE IF EXISTS lookups; CREATE TABLE lookups (id int PRIMARY KEY, twice int);
			INSERT INTO lookups SELECT i, 2 * i FROM generate_series(0, %d) i`, lookupRows)
		if err := c.run(ctx, create); err != nil {
			return err
		}
		if _, err := c.Prepare(ctx, "lookup", "SELECT twice FROM lookups WHERE id = $1", nil); err != nil {
			return err
		}
		rest := func() error {
			time.Sleep(2 * time.Second)
			return nil
		}
		if idle, err = c.lookUpDuring(ctx, rest); err != nil {
			return err
		}
		busy, err = c.lookUpDuring(ctx, work)
		return err
	})
	return idle, busy, err
}

func (c client) lookUpDuring(ctx context.Context, work func() error) (times []time.Duration, _ error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			slices.Sort(times)
			return times, err
		case <-time.After(lookupPause):
		}
		id := rand.IntN(lookupRows)
		start := time.Now()
		result := c.ExecPrepared(ctx, "lookup", [][]byte{[]byte(strconv.Itoa(id))}, nil, nil).Read()
		times = append(times, time.Since(start))
		if result.Err != nil {
			return nil, result.Err
		}
		if len(result.Rows) != 1 || string(result.Rows[0][0]) != strconv.Itoa(2*id) {
			return nil, fmt.Errorf("the lookup of %d gave %s", id, result.Rows)
		}
	}
}
