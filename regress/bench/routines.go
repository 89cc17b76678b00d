package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// routineWork is a statement whose one value both servers must agree on.
type routineWork struct {
	name string
	// setup runs once, and reset before each run.
	setup, reset, statement string
	bound                   float64
}

var routineWorks = []routineWork{
	{
		name: "a million arithmetic steps", bound: 1.5,
		setup: `CREATE FUNCTION steps(n int) RETURNS bigint LANGUAGE plpgsql AS $$
			DECLARE x bigint := 1;
			BEGIN
				FOR i IN 1..n LOOP x := (x * 31 + i) % 1000003; END LOOP;
				RETURN x;
			END $$`,
		statement: "SELECT steps(1000000)",
	},
	{
		name: "a function over 10M rows", bound: 1,
		setup: `CREATE TABLE sales AS SELECT i AS id, i % 1000 AS amount FROM generate_series(1, 10000000) i;
			CREATE FUNCTION fee(id int, amount int) RETURNS int LANGUAGE plpgsql AS $$
			DECLARE rate int := 3;
			BEGIN
				IF amount > 500 THEN rate := 2; END IF;
				RETURN amount * rate / 100 + id % 2;
			END $$`,
		statement: "SELECT sum(fee(id, amount)) FROM sales",
	},
	{
		name: "100,000 one-row statements", bound: 2,
		setup: `CREATE TABLE stock (id int PRIMARY KEY, units int);
			CREATE FUNCTION restock(n int) RETURNS bigint LANGUAGE plpgsql AS $$
			DECLARE held int; total bigint := 0;
			BEGIN
				FOR i IN 1..n LOOP
					INSERT INTO stock VALUES (i, i % 10);
					UPDATE stock SET units = units + 1 WHERE id = (i + 1) / 2;
					SELECT units INTO held FROM stock WHERE id = i;
					total := total + held;
					DELETE FROM stock WHERE id = -i;
				END LOOP;
				RETURN total;
			END $$`,
		reset:     "TRUNCATE stock",
		statement: "SELECT restock(25000)",
	},
	{
		name: "a million rows under an audit trigger", bound: 1,
		setup: `CREATE TABLE payments (id int, amount int, note text);
			CREATE TABLE audit (operation text, who name, at timestamptz, id int, amount int);
			CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN
				INSERT INTO audit VALUES (TG_OP, current_user, now(), NEW.id, NEW.amount);
				RETURN NULL;
			END $$;
			CREATE TRIGGER audit AFTER INSERT OR UPDATE ON payments FOR EACH ROW EXECUTE FUNCTION audit()`,
		reset: "TRUNCATE payments, audit",
		statement: `INSERT INTO payments SELECT i, i % 1000, 'payment ' || i FROM generate_series(1, 1000000) i;
			SELECT sum(amount) FROM audit`,
	},
}

// measureRoutines compares PL/pgSQL with PostgreSQL's.
func measureRoutines(ctx context.Context, o options, bin string) (*report, error) {
	return measureWorks(ctx, o, bin, "PL/pgSQL", routineWorks)
}

func measureWorks(ctx context.Context, o options, bin, title string, works []routineWork) (*report, error) {
	r := &report{title: title, peer: "PostgreSQL"}
	fmt.Println(r.title)
	return r, besidePostgres(ctx, o, bin, func(ours *server, peer *postgresPeer) error {
		if err := ours.start(ctx); err != nil {
			return err
		}
		if err := peer.start(ctx); err != nil {
			return err
		}
		for i, work := range works {
			if o.queries != "" && !slices.Contains(strings.Split(o.queries, ","), strconv.Itoa(i+1)) {
				continue
			}
			if err := r.compareRoutine(ctx, work, []*server{ours, peer.server}, max(o.runs, 1)); err != nil {
				return fmt.Errorf("%s: %w", work.name, err)
			}
		}
		return nil
	})
}

func (r *report) compareRoutine(ctx context.Context, work routineWork, servers []*server, rounds int) error {
	var times [2][]time.Duration
	var answers [2]string
	for round := range rounds {
		for i, s := range servers {
			err := s.session(ctx, func(c client) error {
				before := work.reset
				if round == 0 {
					before = work.setup
				}
				if err := c.run(ctx, before); err != nil {
					return err
				}
				took, err := timed(func() error {
					results, err := c.Exec(ctx, work.statement).ReadAll()
					if err == nil {
						answers[i] = string(results[len(results)-1].Rows[0][0])
					}
					return err
				})
				times[i] = append(times[i], took)
				return err
			})
			if err != nil {
				return err
			}
		}
		if answers[0] != answers[1] {
			return fmt.Errorf("gpgo gave %s, and PostgreSQL %s", answers[0], answers[1])
		}
	}
	r.add(&r.others, timing{name: work.name, bound: work.bound, gpgo: median(times[0]), peer: median(times[1])}, "")
	return nil
}
