-- requires: gpgo
-- PostgreSQL raises these errors or not as its plan has it. Each answer is that of the same query with the failing rows deleted.
\set VERBOSITY sqlstate
CREATE TABLE attrs (id int, kind int, value text) DISTRIBUTED BY (id);
CREATE TABLE sound (LIKE attrs);
CREATE TABLE kinds (kind int) DISTRIBUTED BY (kind);
CREATE TABLE items (id int, kind int) DISTRIBUTED BY (id);
INSERT INTO attrs SELECT n, n % 3, CASE WHEN n % 3 = 2 THEN 'red' ELSE (n % 50)::text END FROM generate_series(1, 9000) n;
INSERT INTO sound SELECT * FROM attrs WHERE kind < 2;
INSERT INTO kinds VALUES (0), (1);
INSERT INTO items SELECT n, n % 2 FROM generate_series(1, 4000) n;

SELECT (SELECT count(*) FROM attrs JOIN kinds USING (kind) WHERE value::int > 5)
     = (SELECT count(*) FROM sound JOIN kinds USING (kind) WHERE value::int > 5) AS filter;
SELECT (SELECT count(*) FROM attrs a JOIN items i ON i.id = a.value::int JOIN kinds k ON k.kind = a.kind)
     = (SELECT count(*) FROM sound a JOIN items i ON i.id = a.value::int JOIN kinds k ON k.kind = a.kind) AS key_before_its_guard;
SELECT (SELECT count(*) FROM attrs a JOIN items i ON i.id = a.value::int AND i.kind = a.kind)
     = (SELECT count(*) FROM sound a JOIN items i ON i.id = a.value::int AND i.kind = a.kind) AS key_beside_its_guard;
SELECT (SELECT count(a.id) FROM items i FULL JOIN attrs a ON i.id = a.value::int AND i.kind = a.kind WHERE i.id > 0)
     = (SELECT count(a.id) FROM items i FULL JOIN sound a ON i.id = a.value::int AND i.kind = a.kind WHERE i.id > 0) AS outer_join;
SELECT (SELECT count(*) FROM kinds k JOIN attrs a ON k.kind > a.value::int AND k.kind >= a.kind)
     = (SELECT count(*) FROM kinds k JOIN sound a ON k.kind > a.value::int AND k.kind >= a.kind) AS range_join;
SELECT (SELECT count(*) FROM attrs WHERE value::int > 5 AND 10 / (kind + 1) > 3)
     = (SELECT count(*) FROM sound WHERE value::int > 5 AND 10 / (kind + 1) > 3) AS guard_that_may_fail_itself;

-- An incremental view does not fail a write for a row that it drops, but does once the row counts.
CREATE INCREMENTAL MATERIALIZED VIEW large AS SELECT count(*) FROM attrs JOIN kinds USING (kind) WHERE value::int > 5;
INSERT INTO attrs VALUES (0, 2, 'blue');
SELECT count = (SELECT count(*) FROM sound WHERE value::int > 5) AS view FROM large;
INSERT INTO kinds VALUES (2); -- error 22P02
