-- Volatile functions run for the rows that PostgreSQL runs them for, a row at a time and left to right.
\set VERBOSITY sqlstate
CREATE TABLE job (id int, batch int) DISTRIBUTED BY (id);
CREATE TABLE done (id int) DISTRIBUTED BY (id);
CREATE SEQUENCE ticket;
CREATE FUNCTION finish(n int) RETURNS bool LANGUAGE sql AS 'INSERT INTO done VALUES (n) RETURNING true';
CREATE FUNCTION finished() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM done';
CREATE FUNCTION finished_before() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT 0; SELECT count(*) FROM done';
CREATE FUNCTION reset() RETURNS bigint LANGUAGE sql AS 'WITH gone AS (DELETE FROM done RETURNING id) SELECT count(*) FROM gone';
INSERT INTO job SELECT n, n % 10 FROM generate_series(1, 5000) n;
ANALYZE job;

SELECT nextval('ticket'), currval('ticket'), nextval('ticket'), lastval() FROM generate_series(1, 3);
SELECT set_config('my.step', n::text, false), current_setting('my.step') FROM generate_series(1, 3) n;
SELECT sum(nextval('ticket')), sum(nextval('ticket')) FROM generate_series(1, 3);
SELECT n % 2 AS odd, sum(nextval('ticket')) FROM generate_series(1, 4) n GROUP BY 1 ORDER BY sum(nextval('ticket'));
SELECT currval('ticket') FROM generate_series(1, 6) WHERE nextval('ticket') % 2 = 0;
SELECT * FROM (VALUES (nextval('ticket')), (nextval('ticket')), (nextval('ticket'))) v LIMIT 1;
SELECT nextval('ticket');

-- A volatile function sees what the statement has done so far, and a stable one does not.
SELECT finish(id), finished(), finished_before() FROM job LIMIT 3;
SELECT reset();
CREATE FUNCTION next_id() RETURNS int LANGUAGE sql AS 'SELECT coalesce(max(id), 0) + 1 FROM done';
INSERT INTO done SELECT next_id() FROM generate_series(1, 4);
UPDATE done SET id = next_id();
SELECT * FROM done ORDER BY id;
SELECT reset();

-- EXISTS stops at its first row, and never computes its select list.
SELECT EXISTS (SELECT FROM job WHERE finish(id)), EXISTS (SELECT finish(id) FROM job);
SELECT reset();
SELECT count(*) FROM generate_series(1, 4) n WHERE EXISTS (SELECT FROM job WHERE batch = n AND finish(id));
SELECT reset();

-- LIMIT reaches through OFFSET, a CTE, UNION ALL, a join and a function's body.
SELECT finish(id) FROM job ORDER BY id LIMIT 1 OFFSET 2;
SELECT reset();
WITH claimed AS (SELECT finish(id) FROM job) SELECT * FROM claimed LIMIT 2;
SELECT reset();
SELECT finish(id) FROM job WHERE id < 3 UNION ALL SELECT finish(id) FROM job LIMIT 3;
SELECT reset();
SELECT finish(a.id) FROM job a JOIN job b USING (batch) LIMIT 2;
SELECT reset();
CREATE FUNCTION finish_one() RETURNS bool LANGUAGE sql AS 'SELECT finish(id) FROM job';
SELECT finish_one();
SELECT reset();
SELECT finish(id) FROM job LIMIT 0;
SELECT reset();

-- Without a limit it runs for every row of its own table, whatever a join then keeps.
SELECT count(*) FROM (SELECT id, finish(id) FROM job WHERE id <= 200) s JOIN (SELECT id FROM job WHERE batch = 3) t USING (id);
SELECT reset();
SELECT count(*) FROM job a JOIN job b USING (batch) WHERE a.id <= 20 AND finish(a.id);
SELECT reset();

-- A cursor runs as far as it is fetched.
BEGIN;
DECLARE work CURSOR FOR SELECT finish(id) FROM job;
FETCH 2 FROM work;
MOVE 3 FROM work;
SELECT finished();
DECLARE tickets SCROLL CURSOR FOR SELECT nextval('ticket') FROM job;
FETCH 2 FROM tickets;
SELECT nextval('ticket');
ROLLBACK;

-- A function that cannot be merged into the query is still what it is declared to be.
CREATE FUNCTION twice(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 0; SELECT 24 / n';
SELECT twice(batch), count(*) FROM job WHERE batch IN (1, 2) GROUP BY twice(batch) ORDER BY 1;
SELECT count(*) FROM (SELECT twice(batch) FROM job) s;

-- After setseed, random numbers are drawn in PostgreSQL's order.
SELECT setseed(0.25);
SELECT round(random()::numeric, 6), random(1, 1000) FROM generate_series(1, 100) LIMIT 2;
SELECT random(1, 1000);
