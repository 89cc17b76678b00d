package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"
)

// measureLake compares publishing with itself on a smaller table, writers with those of an
// unpublished one, and read_iceberg with read_parquet. With -queries it does only the last.
func measureLake(ctx context.Context, o options) (*report, error) {
	r := &report{title: "Open tables", peer: "itself in the easy case", mean: 1.2}
	fmt.Println(r.title)
	return r, withScratchServer(ctx, o, func(s *server, dir string) error {
		if o.queries == "" {
			if err := s.session(ctx, func(c client) error { return r.comparePublishing(ctx, c, dir, o) }); err != nil {
				return err
			}
		}
		return r.compareTPCH(ctx, s, o, func(side int, c client, tables []table) error { return viewOutside(ctx, c, side == 0, dir, tables) })
	})
}

func publishing(dir, table, every string) string {
	return fmt.Sprintf("ALTER TABLE %s SET (publish = 'iceberg', publish_location = %s, publish_every = '%s')", table, quote(filepath.Join(dir, table)), every)
}

func (r *report) comparePublishing(ctx context.Context, c client, dir string, o options) error {
	const changed = 1000
	names, rows := []string{"large", "small"}, []int{int(50e6 * o.scale), int(5e6 * o.scale)}
	for side, name := range names {
		for _, statement := range []string{
			fmt.Sprintf("CREATE TABLE %s AS SELECT n AS id, n %% 977 AS visitor, n %% 100 AS seconds FROM generate_series(1, %d) n DISTRIBUTED BY (id)", name, rows[side]),
			publishing(dir, name, "1 day"), "SELECT publish_table('" + name + "')",
		} {
			if err := c.run(ctx, statement); err != nil {
				return err
			}
		}
	}
	// The rows are spread evenly, so every file loses some.
	err := r.inTurns(timing{name: "publish 1,000 updates, 50M over 5M rows", bound: 2}, 3*o.runs, func(side int, round uint64) (time.Duration, error) {
		if err := c.run(ctx, fmt.Sprintf("UPDATE %s SET seconds = -1 WHERE id %% %d = %d", names[side], rows[side]/changed, round)); err != nil {
			return 0, err
		}
		return timed(func() error { return c.run(ctx, "SELECT publish_table('"+names[side]+"')") })
	})
	if err != nil {
		return err
	}
	if err := c.run(ctx, "DROP TABLE large; ALTER TABLE small ADD PRIMARY KEY (id)"); err != nil {
		return err
	}
	return r.compareWriters(ctx, c, dir, rows[1], o.runs)
}

// compareWriters publishes every second, which is sixty times the default.
func (r *report) compareWriters(ctx context.Context, c client, dir string, rows, rounds int) error {
	const period, commits = 3 * time.Second, 1000
	return r.inTurns(timing{name: "1,000 updates, published or not", bound: 1.1}, rounds, func(side int, round uint64) (time.Duration, error) {
		setUp := [][]string{{publishing(dir, "small", "1 second"), "SELECT publish_table('small')"}, {"ALTER TABLE small RESET (publish)"}}[side]
		for _, statement := range setUp {
			if err := c.run(ctx, statement); err != nil {
				return 0, err
			}
		}
		random, done := rand.New(rand.NewPCG(round, uint64(side))), 0
		began := time.Now()
		for ; time.Since(began) < period; done++ {
			if err := c.run(ctx, fmt.Sprintf("UPDATE small SET seconds = seconds + 1 WHERE id = %d", 1+random.IntN(rows))); err != nil {
				return 0, err
			}
		}
		return time.Since(began) * commits / time.Duration(done), nil
	})
}

// viewOutside gives a session a view in place of each table: first over its mirror, and then over a copy in Parquet.
func viewOutside(ctx context.Context, c client, isIceberg bool, dir string, tables []table) error {
	var script []string
	if isIceberg {
		if err := loadSchema(ctx, c, "stored", tables); err != nil {
			return err
		}
		script = []string{"CREATE SCHEMA iceberg; SET search_path = iceberg"}
	} else {
		script = []string{"CREATE SCHEMA parquet; SET search_path = parquet"}
	}
	for _, t := range tables {
		stored := "stored." + t.name
		reader := "read_iceberg(" + quote(filepath.Join(dir, stored)) + ")"
		if isIceberg {
			script = append(script, publishing(dir, stored, "1 day"), "SELECT publish_table('"+stored+"')")
		} else {
			file := quote(filepath.Join(dir, t.name+".parquet"))
			script = append(script, "COPY "+stored+" TO "+file+" (FORMAT parquet)")
			reader = "read_parquet(" + file + ")"
		}
		script = append(script, "CREATE VIEW "+t.name+" AS SELECT * FROM "+reader)
	}
	for _, statement := range script {
		if err := c.run(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
