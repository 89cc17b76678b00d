\set VERBOSITY sqlstate
-- How calls of users' functions resolve, and what they yield in FROM.
CREATE TABLE parts (id int PRIMARY KEY, label text);
INSERT INTO parts VALUES (1, 'bolt'), (2, 'nut'), (3, NULL);

-- A lone OUT parameter names the column.
CREATE FUNCTION ids() RETURNS TABLE (part int) LANGUAGE sql AS 'SELECT id FROM parts';
CREATE FUNCTION successor(n int, OUT following int) LANGUAGE sql AS 'SELECT n + 1';
SELECT part, following, s FROM ids(), successor(part) s;
CREATE FUNCTION twice_named(OUT a int, OUT a int) LANGUAGE sql AS 'SELECT 1, 2';
CREATE FUNCTION at_odds(OUT a int) RETURNS text LANGUAGE sql AS 'SELECT 1';

-- Records take their shape from the caller.
CREATE FUNCTION listing() RETURNS SETOF record LANGUAGE sql AS 'SELECT * FROM parts';
CREATE FUNCTION first_part() RETURNS record LANGUAGE sql AS 'SELECT * FROM parts ORDER BY id';
SELECT * FROM listing() AS t(n numeric(3, 1), name varchar);
SELECT * FROM first_part() AS t(n bigint, name text);
SELECT * FROM first_part();
SELECT * FROM listing() AS t(n int, n text);

CREATE FUNCTION pairs() RETURNS SETOF int[] LANGUAGE sql AS 'SELECT ARRAY[id, -id] FROM parts';
SELECT p, p[2] FROM pairs() p;

-- Polymorphic outputs, defaults and variadic parameters.
CREATE FUNCTION boxed(v anyelement, OUT plain anyelement, OUT box anyarray) LANGUAGE sql AS 'SELECT v, ARRAY[v]';
SELECT *, pg_typeof(box) FROM boxed(2.5);
CREATE FUNCTION or_zero(a anyelement, b anyelement DEFAULT 0) RETURNS anyelement LANGUAGE sql AS 'SELECT coalesce(a, b)';
SELECT or_zero(NULL::int), or_zero(4);
CREATE FUNCTION smallest(VARIADIC anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT min(v) FROM unnest($1) v';
SELECT smallest(8, 3, 5), smallest('y'::text, 'x'), smallest(VARIADIC ARRAY[1.5]);

-- A plain function goes before a variadic one, but defaults decide nothing.
CREATE FUNCTION which(VARIADIC int[]) RETURNS text LANGUAGE sql AS $$SELECT 'variadic'$$;
CREATE FUNCTION which(int) RETURNS text LANGUAGE sql AS $$SELECT 'plain'$$;
SELECT which(1), which(1, 2);
CREATE FUNCTION which(int, text DEFAULT '') RETURNS text LANGUAGE sql AS $$SELECT 'default'$$;
SELECT which(1);

-- f(x) and x.f stand for each other.
CREATE FUNCTION shout(parts) RETURNS text LANGUAGE sql AS 'SELECT upper($1.label)';
SELECT label(p), p.shout, (p).shout, (id - 5).abs FROM parts p;
SELECT p.whisper FROM parts p;
SELECT text(p) FROM parts p;

SELECT int4pl(2, 3), texteq('a', 'b'), int8larger(4, 9), numeric_mul(1.5, 2), float4send(1), date_lt('2001-01-01', '2002-01-01');
SELECT rank(id) WITHIN GROUP (ORDER BY id) FROM parts;
SELECT rank(1) WITHIN GROUP (ORDER BY label) FROM parts;
SELECT id, count(*) OVER (PARTITION BY generate_series(1, id)) FROM parts;
SELECT (SELECT p.*) FROM (SELECT 1 AS only_column) p;

-- A correlated CTE inside another query that is copied.
WITH RECURSIVE steps(n) AS (SELECT 1 UNION ALL (WITH previous AS (TABLE steps) SELECT n + 1 FROM previous WHERE n < 3)) TABLE steps;
WITH outside AS (SELECT (WITH inside AS (SELECT id * 2) TABLE inside) AS doubled FROM parts) TABLE outside;
WITH RECURSIVE steps(n) AS (SELECT 1 UNION ALL SELECT n FROM steps FOR UPDATE) TABLE steps;

-- Locking clauses reach through views and subqueries.
CREATE VIEW labelled AS SELECT * FROM parts WHERE label IS NOT NULL;
SELECT * FROM labelled WHERE id = 2 FOR UPDATE;
SELECT * FROM (SELECT id FROM labelled) s, (VALUES (0)) v ORDER BY id LIMIT 1 FOR SHARE;
SELECT * FROM (SELECT max(id) FROM parts) s FOR UPDATE;
SELECT * FROM parts LEFT JOIN labelled USING (id) FOR UPDATE;
SELECT * FROM parts, ids() FOR UPDATE OF ids;
