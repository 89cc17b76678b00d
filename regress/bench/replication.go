package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	pgbenchScale = "20"
	// backlog counts pgbench's transactions, from each of four clients.
	backlog = "25000"
	// pgbenchTotals tells whether two sides have the same transactions.
	pgbenchTotals = `SELECT concat_ws(' ', (SELECT sum(abalance * (aid % 7)) FROM pgbench_accounts), (SELECT count(*) FROM pgbench_accounts),
		(SELECT sum(bbalance) FROM pgbench_branches), (SELECT count(*) FROM pgbench_history))`
	largeRows = 10_000_000
)

// followers is a source, and a server of each kind that subscribes to it.
type followers struct {
	bin    string
	source *server
	sides  [2]*server
}

// besideSource is besidePostgres for a peer that publishes all its tables. It starts both.
func besideSource(ctx context.Context, o options, bin string, use func(ours, source *server) error) error {
	return besidePostgres(ctx, o, bin, func(ours *server, source *postgresPeer) error {
		source.settings = " -c wal_level=logical -c synchronous_commit=off -c wal_writer_delay=10ms -c max_wal_size=8GB -c timezone=UTC"
		if err := errors.Join(ours.start(ctx), source.start(ctx)); err != nil {
			return err
		}
		if err := source.server.runEach(ctx, "CREATE TABLE mark (n int PRIMARY KEY)", "CREATE PUBLICATION everything FOR ALL TABLES"); err != nil {
			return err
		}
		return use(ours, source.server)
	})
}

// measureReplication compares a subscription with PostgreSQL's own.
func measureReplication(ctx context.Context, o options, bin string) (*report, error) {
	r := &report{title: "Following pgbench", peer: "PostgreSQL"}
	fmt.Println(r.title)
	return r, besideSource(ctx, o, bin, func(ours, source *server) error {
		return besidePostgres(ctx, o, bin, func(_ *server, peer *postgresPeer) error {
			peer.settings = " -c wal_retrieve_retry_interval=10ms" // or it waits five seconds to start a worker
			if err := peer.start(ctx); err != nil {
				return err
			}
			f := followers{bin: bin, source: source, sides: [2]*server{ours, peer.server}}
			if err := f.compareCopies(ctx, r, o.runs); err != nil {
				return err
			}
			if err := f.compareBacklogs(ctx, r, o.runs); err != nil {
				return err
			}
			return f.measureLag(ctx, r)
		})
	})
}

func subscribe(source *server, name, options string) string {
	return fmt.Sprintf("CREATE SUBSCRIPTION follower CONNECTION %s PUBLICATION everything WITH (slot_name = %s%s)", quote(source.url), name, options)
}

func (f followers) compareCopies(ctx context.Context, r *report, rounds int) error {
	if _, err := pgbench(ctx, f.bin, f.source, "--initialize", "--scale", pgbenchScale); err != nil {
		return err
	}
	return r.inTurns(timing{name: "first copy", bound: 0.5}, rounds, func(side int, _ uint64) (time.Duration, error) {
		s := f.sides[side]
		err := s.runEach(ctx, "DROP SUBSCRIPTION IF EXISTS follower", "CREATE TABLE IF NOT EXISTS mark (n int PRIMARY KEY)")
		if err == nil {
			_, err = pgbench(ctx, f.bin, s, "--initialize", "--init-steps", "dtp")
		}
		if err != nil {
			return 0, err
		}
		took, err := timed(func() error {
			if err := s.runEach(ctx, subscribe(f.source, fmt.Sprint("side", side), "")); err != nil {
				return err
			}
			return s.await(ctx, "SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel", "t")
		})
		return took, errors.Join(err, f.requireSame(ctx, s))
	})
}

func (f followers) compareBacklogs(ctx context.Context, r *report, rounds int) error {
	return r.inTurns(timing{name: "backlog", bound: 0.5}, rounds, func(side int, round uint64) (time.Duration, error) {
		if side == 0 {
			if err := f.makeBacklog(ctx, round); err != nil {
				return 0, err
			}
		}
		s := f.sides[side]
		took, err := timed(func() error {
			if err := s.runEach(ctx, "ALTER SUBSCRIPTION follower ENABLE"); err != nil {
				return err
			}
			return s.await(ctx, "SELECT max(n) FROM mark", fmt.Sprint(round))
		})
		return took, errors.Join(err, f.requireSame(ctx, s), s.runEach(ctx, "ALTER SUBSCRIPTION follower DISABLE"))
	})
}

func (f followers) makeBacklog(ctx context.Context, round uint64) error {
	for _, s := range f.sides {
		if err := s.runEach(ctx, "ALTER SUBSCRIPTION follower DISABLE"); err != nil {
			return err
		}
	}
	if _, err := pgbench(ctx, f.bin, f.source, "--no-vacuum", "--protocol", "prepared", "--client", "4", "--transactions", backlog); err != nil {
		return err
	}
	return f.source.runEach(ctx, fmt.Sprintf("INSERT INTO mark VALUES (%d)", round), "CHECKPOINT")
}

// measureLag asks a view again and again for the age of its newest transaction, while pgbench runs as fast as it can.
func (f followers) measureLag(ctx context.Context, r *report) error {
	ours := f.sides[0]
	err := ours.runEach(ctx, "ALTER SUBSCRIPTION follower ENABLE",
		"CREATE INCREMENTAL MATERIALIZED VIEW branches AS SELECT bid, sum(abalance) FROM pgbench_accounts GROUP BY bid",
		"CREATE INCREMENTAL MATERIALIZED VIEW newest AS SELECT bid, count(*), max(mtime) FROM pgbench_history GROUP BY bid")
	if err != nil {
		return err
	}
	const seconds = 20
	var load errgroup.Group
	load.Go(func() error {
		_, err := pgbench(ctx, f.bin, f.source, "--no-vacuum", "--protocol", "prepared", "--client", "4", "--time", fmt.Sprint(seconds+3))
		return err
	})
	time.Sleep(2 * time.Second)
	var lags []time.Duration
	err = ours.session(ctx, func(c client) error {
		for began := time.Now(); time.Since(began) < seconds*time.Second; time.Sleep(20 * time.Millisecond) {
			rows, err := c.answer(ctx, "SELECT (extract(epoch FROM max(max)) * 1e6)::int8 FROM newest")
			if err != nil {
				return err
			}
			micros, _ := strconv.ParseInt(rows[0][0].text, 10, 64) // or it is as late as can be
			lags = append(lags, time.Since(time.UnixMicro(micros)))
		}
		return nil
	})
	if err := errors.Join(err, load.Wait()); err != nil {
		return err
	}
	slices.Sort(lags)
	r.add(&r.others, timing{name: "a view's lag, 99th percentile, over 1 s", gpgo: lags[len(lags)*99/100], peer: time.Second, bound: 1}, "")
	return f.requireSame(ctx, ours)
}

func (f followers) requireSame(ctx context.Context, s *server) error {
	return f.source.session(ctx, func(c client) error {
		want, err := c.answer(ctx, pgbenchTotals)
		if err != nil {
			return err
		}
		return s.await(ctx, pgbenchTotals, want[0][0].text)
	})
}

// await repeats a query until its value is the wanted one.
func (s *server) await(ctx context.Context, query, want string) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	return s.session(ctx, func(c client) error {
		for ; ; time.Sleep(10 * time.Millisecond) {
			if rows, err := c.answer(ctx, query); err != nil || rows[0][0].text == want {
				return err
			}
		}
	})
}

// measureLargeChanges follows transactions that insert, update and delete ten million rows, and reports the server's peak.
func measureLargeChanges(ctx context.Context, o options, bin string) (*report, error) {
	o.memoryLimit = cmp.Or(o.memoryLimit, "512MB")
	r := &report{title: "Following large transactions under " + o.memoryLimit, peer: "the source's statement"}
	fmt.Println(r.title)
	return r, besideSource(ctx, o, bin, func(ours, source *server) (err error) {
		defer func() {
			ours.stop(syscall.SIGTERM)
			r.peak = ours.peak
		}()
		if r.memoryLimit, err = ours.memoryLimit(ctx); err != nil {
			return err
		}
		if err := source.runEach(ctx, "CREATE TABLE large (id int PRIMARY KEY, n int8, note text)"); err != nil {
			return err
		}
		if err := ours.runEach(ctx, subscribe(source, "large", ", create_tables = true, copy_data = false")); err != nil {
			return err
		}
		for i, c := range []struct {
			name, text string
			sum        int64
		}{
			{"insert", fmt.Sprintf("INSERT INTO large SELECT g, 1, md5(g::text) FROM generate_series(1, %d) g", largeRows), largeRows},
			{"update", "UPDATE large SET n = n + 2", 3 * largeRows},
			{"delete", "DELETE FROM large WHERE id > 1", 3},
		} {
			t := timing{name: c.name}
			if t.peer, err = timed(func() error { return source.runEach(ctx, fmt.Sprintf("%s; INSERT INTO mark VALUES (%d)", c.text, i)) }); err != nil {
				return err
			}
			if t.gpgo, err = timed(func() error { return ours.await(ctx, "SELECT max(n) FROM mark", fmt.Sprint(i)) }); err != nil {
				return err
			}
			if err := ours.await(ctx, "SELECT sum(n) FROM large", fmt.Sprint(c.sum)); err != nil {
				return err
			}
			r.add(&r.others, t, "")
		}
		return nil
	})
}
