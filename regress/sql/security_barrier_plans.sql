-- requires: 3 segments
-- A leakproof condition passes a barrier, and EXPLAIN tells a reader nothing of the hidden rows.
CREATE TABLE cards (id int, owner text, pin int) DISTRIBUTED BY (id);
INSERT INTO cards SELECT n, CASE WHEN n <= 2 THEN 'me' ELSE 'you' END, n FROM generate_series(1, 1000) n;
CREATE VIEW mine WITH (security_barrier) AS SELECT pin FROM cards GROUP BY pin HAVING min(owner) = 'me';
CREATE ROLE barrier_reader;
GRANT SELECT ON mine TO barrier_reader;
SET ROLE barrier_reader;
-- One hidden row has this pin, and no row has the next. The plans must be alike.
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM mine WHERE pin = 500 AND pin % 2 = 0;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT * FROM mine WHERE pin = 5000 AND pin % 2 = 0;
-- Nor do the estimates depend on the bounds of the column.
EXPLAIN SELECT * FROM mine WHERE pin > 500;
EXPLAIN SELECT * FROM mine WHERE pin > 5000;
RESET ROLE;
DROP OWNED BY barrier_reader;
DROP ROLE barrier_reader;
