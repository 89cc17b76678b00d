package main

import (
	"cmp"
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// limitPerRow sizes the table. A row takes 150 bytes, and the cache is 23% of the memory limit.
	limitPerRow = 64
	createKeyed = `CREATE TABLE keyed (id uuid, n int, version int, note text);
		INSERT INTO keyed SELECT md5(n::text)::uuid, n, 0, md5(n || 'a') || md5(n || 'b') || md5(n || 'c') || md5(n || 'd') FROM generate_series(1, %d) n;
		ALTER TABLE keyed ADD PRIMARY KEY (id)`
	lookUpKey = "SELECT n, version, note FROM keyed WHERE id = $1"
	upsertKey = `INSERT INTO keyed VALUES ($1, $2, 0, 'new') ON CONFLICT (id) DO UPDATE SET version = keyed.version + 1 RETURNING n`

	partitionedRows = 200_000
)

// keyWork is a prepared statement about one row, which it is given the number of.
type keyWork struct {
	text string
	rows int
	args func(n int) []string
	// returnsRow says that the first value of the answer must be that number.
	returnsRow bool
}

func uuidOf(n int) string { return fmt.Sprintf("%x", md5.Sum([]byte(strconv.Itoa(n)))) }

// mean returns the mean time of a statement on random rows, which the seed picks.
func (w keyWork) mean(ctx context.Context, s *server, statements int, seed uint64) (took time.Duration, err error) {
	random := rand.New(rand.NewPCG(seed, 1))
	err = s.session(ctx, func(c client) error {
		if _, err := c.Prepare(ctx, "work", w.text, nil); err != nil {
			return err
		}
		took, err = timed(func() (err error) {
			for i := 0; i < statements && err == nil; i++ {
				err = w.runOn(ctx, c.PgConn, 1+random.IntN(w.rows))
			}
			return err
		})
		return err
	})
	return took / time.Duration(statements), err
}

func (w keyWork) runOn(ctx context.Context, c *pgconn.PgConn, n int) error {
	var args [][]byte
	for _, arg := range w.args(n) {
		args = append(args, []byte(arg))
	}
	result := c.ExecPrepared(ctx, "work", args, nil, nil).Read()
	if result.Err == nil && w.returnsRow && (len(result.Rows) != 1 || string(result.Rows[0][0]) != strconv.Itoa(n)) {
		return fmt.Errorf("%s: for row %d, the answer is %q", w.text, n, result.Rows)
	}
	return result.Err
}

// inTurns adds the median times of two sides that take turns, so that a slow spell of the machine falls on both.
func (r *report) inTurns(t timing, rounds int, measure func(side int, round uint64) (time.Duration, error)) error {
	var times [2][]time.Duration
	for round := range uint64(max(rounds, 1)) {
		for side := range times {
			took, err := measure(side, round)
			if err != nil {
				return err
			}
			times[side] = append(times[side], took)
		}
	}
	t.gpgo = median(times[0])
	t.peer = median(times[1])
	r.add(&r.others, t, "")
	return nil
}

// measureIndexes compares work by random keys in a table ten times the cache with PostgreSQL's,
// whose shared buffers alone are as large as gpgo's memory limit.
func measureIndexes(ctx context.Context, o options, bin string) (*report, error) {
	r := &report{title: "Random keys in a table ten times the cache", peer: "PostgreSQL"}
	fmt.Println(r.title)
	o.memoryLimit = cmp.Or(o.memoryLimit, "128MB")
	return r, besidePostgres(ctx, o, bin, func(ours *server, peer *postgresPeer) error {
		peer.settings = " -c shared_buffers=" + o.memoryLimit
		if err := errors.Join(ours.start(ctx), peer.start(ctx)); err != nil {
			return err
		}
		limit, err := ours.memoryLimit(ctx)
		if err != nil {
			return err
		}
		rows := int(limit / limitPerRow)
		servers := []*server{ours, peer.server}
		err = together(len(servers), func(side int) error {
			return servers[side].runEach(ctx, fmt.Sprintf(createKeyed, rows), "VACUUM ANALYZE", "CHECKPOINT")
		})
		if err != nil {
			return err
		}

		lookups := keyWork{text: lookUpKey, rows: rows, returnsRow: true, args: func(n int) []string { return []string{uuidOf(n)} }}
		// Half of the keys are new.
		upserts := keyWork{text: upsertKey, rows: 2 * rows, returnsRow: true, args: func(n int) []string { return []string{uuidOf(n), strconv.Itoa(n)} }}
		restarts := []func() error{
			func() error { return ours.restart(ctx, syscall.SIGTERM) },
			func() error { return peer.control(ctx, "pg_ctl", "restart", "--log", "log") },
		}
		for i, c := range []struct {
			name       string
			work       keyWork
			statements int
			restart    bool
		}{
			{"lookup", lookups, 10_000, false},
			{"lookup, first 1,000 after a restart", lookups, 1000, true},
			{"upsert", upserts, 2000, false},
			{"upsert, first 1,000 after a restart", upserts, 1000, true},
		} {
			err := r.inTurns(timing{name: c.name, bound: 2}, o.runs, func(side int, round uint64) (time.Duration, error) {
				if c.restart {
					if err := restarts[side](); err != nil {
						return 0, err
					}
				}
				return c.work.mean(ctx, servers[side], c.statements, uint64(i)<<32+round)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// runEach runs some scripts, each in a transaction of its own.
func (s *server) runEach(ctx context.Context, scripts ...string) error {
	return s.session(ctx, func(c client) (err error) {
		for i := 0; i < len(scripts) && err == nil; i++ {
			err = c.run(ctx, scripts[i])
		}
		return err
	})
}

// measureUpkeep compares upserts into 1,000 partitions with those into 10, and commits beside another table's VACUUM with those alone.
func measureUpkeep(ctx context.Context, o options) (*report, error) {
	r := &report{title: "Upkeep", peer: "itself in the easy case"}
	fmt.Println(r.title)
	o.memoryLimit = cmp.Or(o.memoryLimit, "256MB")
	return r, withScratchServer(ctx, o, func(s *server, _ string) error {
		for _, indexType := range []string{"simple", "global_simple"} {
			if err := r.comparePartitions(ctx, s, indexType, o.runs); err != nil {
				return err
			}
		}
		return r.commitBesideVacuum(ctx, s)
	})
}

func (r *report) comparePartitions(ctx context.Context, s *server, indexType string, rounds int) error {
	var upserts []keyWork
	for _, partitions := range []int{1000, 10} {
		table := fmt.Sprint(indexType, "_", partitions)
		err := s.runEach(ctx, fmt.Sprintf(`CREATE TABLE %s WITH (record_key = 'id', partition_path = 'part', index_type = '%s')
			AS SELECT md5(n::text)::uuid id, n %% %d part, n FROM generate_series(1, %d) n`, table, indexType, partitions, partitionedRows))
		if err != nil {
			return err
		}
		upserts = append(upserts, keyWork{text: "INSERT INTO " + table + " VALUES ($1, $2, 0)", rows: partitionedRows, args: func(n int) []string {
			return []string{uuidOf(n), strconv.Itoa(n % partitions)}
		}})
	}
	return r.inTurns(timing{name: "1,000 partitions, " + indexType, bound: 1.5}, rounds, func(side int, round uint64) (time.Duration, error) {
		return upserts[side].mean(ctx, s, 1000, round)
	})
}

// commitBesideVacuum compares the slowest commit to a copy_on_write table with the time of another table's VACUUM.
func (r *report) commitBesideVacuum(ctx context.Context, s *server) error {
	err := s.runEach(ctx, "CREATE TABLE large AS SELECT n, md5(n::text) FROM generate_series(1, 3000000) n", "DELETE FROM large WHERE n % 10 = 0",
		"CREATE TABLE small (id int) WITH (record_key = 'id', table_type = 'copy_on_write')")
	if err != nil {
		return err
	}
	t := timing{name: "slowest commit over a VACUUM's time", bound: 0.25}
	vacuumed := make(chan error, 1)
	go func() {
		var err error
		t.peer, err = timed(func() error { return s.runEach(ctx, "VACUUM large") })
		vacuumed <- err
	}()
	err = s.session(ctx, func(c client) error {
		for len(vacuumed) == 0 {
			took, err := timed(func() error { return c.run(ctx, "INSERT INTO small VALUES (1)") })
			if err != nil {
				return err
			}
			t.gpgo = max(t.gpgo, took)
		}
		return nil
	})
	if err = errors.Join(err, <-vacuumed); err == nil {
		r.add(&r.others, t, "")
	}
	return err
}
