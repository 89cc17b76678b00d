-- Work that can fail is not done for a row that the query drops, or for a value that it never uses.
\set VERBOSITY sqlstate
CREATE TABLE attrs (id int, kind int, value text, n int) DISTRIBUTED BY (id);
CREATE TABLE kinds (kind int, name text) DISTRIBUTED BY (kind);
CREATE TABLE items (id int, kind int) DISTRIBUTED BY (id);
INSERT INTO attrs SELECT n, n % 3, CASE WHEN n % 3 = 2 THEN 'red' ELSE (n % 50)::text END, CASE WHEN n % 3 = 2 THEN 2147483647 ELSE n % 7 END
  FROM generate_series(1, 9000) n;
INSERT INTO kinds VALUES (0, 'size'), (1, 'weight');
INSERT INTO items SELECT n, n % 2 FROM generate_series(1, 40) n;
ANALYZE;

-- Values that a subquery computes and its parent uses for some rows.
SELECT sum(CASE WHEN kind < 2 THEN v END) FROM (SELECT kind, value::int AS v FROM attrs) s;
SELECT sum(v) FILTER (WHERE kind < 2) FROM (SELECT kind, value::int AS v FROM attrs) s;
SELECT count(*) FROM (SELECT kind, value::int AS v FROM attrs) s WHERE kind = 2 OR v > 10;
SELECT sum(w) FROM (SELECT kind, v * 2 AS w FROM (SELECT kind, value::int AS v FROM attrs) s) t JOIN kinds USING (kind);
SELECT sum(v) FROM (SELECT kind, value::int AS v FROM attrs) s WHERE EXISTS (SELECT FROM kinds k WHERE k.kind = s.kind);
SELECT sum(only_id) FROM (SELECT kind, (SELECT id FROM attrs a WHERE a.kind = i.kind AND (a.kind = 1 OR a.id = 3)) AS only_id FROM items i) s
  JOIN kinds USING (kind) WHERE name = 'size';

-- Overflow is a failure like any other.
SELECT name, sum(n + 1) FROM attrs JOIN kinds USING (kind) GROUP BY name ORDER BY name;
SELECT kind, (SELECT max(n * 2) FROM attrs a WHERE a.kind = k.kind) FROM kinds k ORDER BY kind;
SELECT count(*) FROM (SELECT n FROM attrs EXCEPT SELECT 2147483647) s WHERE n + 1 > 3;
SELECT kind, CASE WHEN kind < 2 THEN (SELECT max(a.n + 1) FROM attrs a WHERE a.kind = g.kind) END FROM generate_series(0, 2) g (kind) ORDER BY 1;

-- Casts on the keys of joins.
SELECT count(*) FROM (SELECT a.* FROM attrs a JOIN kinds k USING (kind) OFFSET 0) a JOIN items i ON i.id = a.value::int;
SELECT count(*) FROM attrs a JOIN items i ON i.id = a.value::int WHERE a.kind = 1;
SELECT count(*) FROM attrs a JOIN (SELECT * FROM items WHERE kind = 7) i ON i.id = a.value::int;
SELECT count(*) FROM (VALUES (DATE '2020-01-01'), ('5000000-01-01')) d (day) JOIN (VALUES (TIMESTAMP '2020-01-01')) t (at) ON day = at;
SELECT DATE '5000000-01-01' > TIMESTAMP '294276-12-31', DATE '5000000-01-01' < TIMESTAMPTZ 'infinity', DATE '5000000-01-01' = TIMESTAMP 'infinity';

-- A row that survives does raise its error.
SELECT count(*) FROM attrs a JOIN items i ON i.id = a.value::int; -- error 22P02
SELECT count(*) FROM attrs a JOIN generate_series(0, 2) g ON g = a.kind WHERE a.value::int > 5; -- error 22P02
SELECT count(*) FROM attrs a JOIN generate_series(0, 2) g ON g = a.kind AND g = a.value::int; -- error 22P02
SELECT count(*) FROM generate_series(0, 2) g LEFT JOIN attrs a ON g = a.kind AND g = a.n + 1; -- error 22003
SELECT count(*) FROM attrs a JOIN items i ON i.id BETWEEN a.n + 1 AND a.n + 2; -- error 22003
SELECT count(*) FROM generate_series(0, 2) g WHERE g IN (SELECT value::int FROM attrs a WHERE a.kind = g AND a.kind = 2); -- error 22P02
SELECT count(*) FROM attrs WHERE value::int > 5 AND n * 1 > 0; -- error 22P02

-- A shared part of an OR is still guarded by each arm.
SELECT count(*) FILTER (WHERE (kind = 0 AND value::int > 9) OR (kind = 1 AND value::int > 9)) FROM attrs;

-- Rows past a LIMIT, an EXISTS or a cursor's last FETCH.
CREATE TABLE countdown (id int, rest int) DISTRIBUTED BY (id);
INSERT INTO countdown SELECT n, 5 - n FROM generate_series(1, 5) n;
SELECT count(*) FROM (SELECT 12 / rest FROM countdown LIMIT 4) s;
SELECT count(*) FROM (SELECT id FROM countdown WHERE 12 / rest > 0 LIMIT 4) s;
SELECT sum(q) FROM (SELECT 12 / rest AS q FROM countdown LIMIT 5) s; -- error 22012
SELECT 12 / (3 - n) FROM generate_series(1, 5) n LIMIT 2;
SELECT 12 / (3 - n) FROM generate_series(1, 5) n LIMIT 3; -- error 22012
SELECT generate_series(1, 2 / (3 - n)) FROM generate_series(1, 5) n LIMIT 3;
SELECT jsonb_array_elements(j) FROM (VALUES ('[1, 2]'::jsonb), ('3')) v (j) LIMIT 2;
WITH shares AS MATERIALIZED (SELECT 12 / (3 - n) FROM generate_series(1, 5) n) SELECT * FROM shares LIMIT 2;
SELECT EXISTS (SELECT FROM countdown WHERE 12 / rest > 0), EXISTS (SELECT 12 / (rest - rest) FROM countdown);
BEGIN;
DECLARE shares CURSOR FOR SELECT 12 / rest > 0 FROM countdown;
FETCH 4 FROM shares;
FETCH 1 FROM shares; -- error 22012
ROLLBACK;
-- Of two failing rows the first decides, whichever column it fails in.
SELECT 1 / (3 - n), (CASE n WHEN 2 THEN 'x' ELSE '1' END)::int FROM generate_series(1, 3) n; -- error 22P02

-- Windows evaluate an argument on the rows that they read.
SELECT id, lag(12 / rest) OVER w, nth_value(12 / rest, 2) OVER w, lead(id, 1, 12 / (id - 1)) OVER w FROM countdown WINDOW w AS (ORDER BY id) ORDER BY id;
SELECT id, sum(12 / rest) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), ntile(8 / rest) OVER (ORDER BY id) FROM countdown ORDER BY id;
SELECT id, last_value(12 / rest) OVER (ORDER BY id) FROM countdown ORDER BY id; -- error 22012
