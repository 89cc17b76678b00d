-- Unnesting, pushdown and early aggregation change no answer, and raise no error that the query would not.
\set VERBOSITY sqlstate
CREATE TABLE p (id int, grp int, price numeric, tag text) DISTRIBUTED BY (id);
CREATE TABLE c (id int, pid int, qty int, note text) DISTRIBUTED BY (id);
CREATE TABLE r (k int, v int) DISTRIBUTED REPLICATED;
INSERT INTO p VALUES (1, 1, 1.0, 'a'), (2, 1, 1.00, 'b'), (3, 2, 2.5, NULL), (4, NULL, NULL, 'a'), (5, 3, 0, '7');
INSERT INTO c VALUES (1, 1, 2, '1'), (2, 1, 3, '2'), (3, 2, NULL, '3'), (4, 9, 0, 'bad'), (5, NULL, 0, 'bad'), (6, 3, 5, NULL);
INSERT INTO r VALUES (1, 10), (2, 20), (2, 21), (NULL, 0);

-- Rows that no outer row asks about must not fail.
SELECT id, (SELECT sum(10 / qty) FROM c WHERE pid = p.id), (SELECT max(note::int) FROM c WHERE pid = p.id) FROM p ORDER BY 1;
SELECT id, (SELECT 10 / qty FROM c WHERE pid = p.id AND id <> 1) FROM p ORDER BY 1;
SELECT id FROM p WHERE 1 < (SELECT count(*) FROM c WHERE pid = p.id AND note::int > 0) ORDER BY 1;
SELECT id, CASE WHEN id > 1 THEN (SELECT qty FROM c WHERE pid = p.id) END FROM p ORDER BY 1;
SELECT id FROM p WHERE id > 1 AND (SELECT qty FROM c WHERE pid = p.id) > 0 ORDER BY 1;
SELECT id FROM p WHERE grp = 3 AND EXISTS (SELECT FROM c WHERE c.id + 6 = tag::int);
SELECT CASE WHEN id < 0 THEN (SELECT qty FROM c) ELSE id END FROM p ORDER BY 1;
SELECT p.grp, sum(10 / qty) FROM c JOIN p ON p.id = c.pid GROUP BY 1 ORDER BY 1;
SELECT x FROM (SELECT 10 / qty AS x, qty FROM c) s WHERE qty > 0 ORDER BY 1;
SELECT x FROM (SELECT note::int AS x, pid FROM c) s JOIN p ON p.id = s.pid ORDER BY 1;

-- Equal values need not be interchangeable.
SELECT id, (SELECT max(price::text || qty) FROM c WHERE qty > price) FROM p ORDER BY 1;
SELECT id, (SELECT max(p.price::text || q.id) FROM p q WHERE q.price = p.price) FROM p ORDER BY 1;
SELECT x FROM (SELECT DISTINCT ON (price) price::text AS x, price FROM p ORDER BY price, id DESC) s WHERE price = 1;
SELECT id, n FROM (SELECT id, price, count(*) OVER (PARTITION BY price) AS n FROM p) s WHERE price::text = '1.0';

-- Correlation through every kind of node, and at depth.
SELECT id, ARRAY(SELECT qty FROM c WHERE pid <= p.id ORDER BY qty DESC NULLS LAST LIMIT 2 OFFSET 1) FROM p ORDER BY 1;
SELECT id, (SELECT count(*) FROM (SELECT qty FROM c WHERE pid = p.id UNION SELECT v FROM r WHERE k = p.grp) u) FROM p ORDER BY 1;
SELECT id, (SELECT count(*) FROM c FULL JOIN (SELECT * FROM r WHERE k = p.grp) r ON k = pid) FROM p ORDER BY 1;
SELECT id, (SELECT max((SELECT sum(v + p.id) FROM r WHERE k = c.pid OR k = p.grp)) FROM c WHERE c.id > p.id) FROM p ORDER BY 1;
SELECT id, grp IN (SELECT qty - 1 FROM c WHERE pid = p.id), grp > ALL (SELECT qty FROM c WHERE pid > p.id) FROM p ORDER BY 1;
SELECT id, (id, grp) NOT IN (SELECT pid, qty - 1 FROM c) FROM p ORDER BY 1;
SELECT p.id, l.* FROM p LEFT JOIN LATERAL (SELECT 1 AS one, p.tag, count(*) FROM c WHERE pid = p.id HAVING count(*) < 2) l ON p.id <> 3 ORDER BY 1;
SELECT p.id, g FROM p LEFT JOIN LATERAL generate_series(2, grp) g ON true ORDER BY 1, 2;
SELECT p.id, c.id FROM p LEFT JOIN c ON pid = p.id AND qty IN (SELECT v / 10 FROM r WHERE k <> p.grp) ORDER BY 1, 2;
SELECT grp, (SELECT count(*) FROM c WHERE qty > max(p.id)) FROM p GROUP BY grp HAVING EXISTS (SELECT FROM r WHERE k = grp) ORDER BY 1;
SELECT id, (WITH w AS MATERIALIZED (SELECT qty FROM c WHERE pid = p.id) SELECT count(*) FROM w a, w b) FROM p ORDER BY 1;
SELECT id, (SELECT sum(n) FROM (SELECT row_number() OVER (ORDER BY id) * p.grp AS n FROM c WHERE pid < p.id) s) FROM p ORDER BY 1;
SELECT id, (SELECT qty FROM c ORDER BY id LIMIT 1 OFFSET p.id) FROM p ORDER BY 1;
SELECT id FROM p WHERE NOT EXISTS (SELECT FROM c WHERE pid IS NOT DISTINCT FROM grp) ORDER BY 1;

-- Joins without keys, and bounds on both sides.
SELECT a.id, b.id FROM p a LEFT JOIN p b ON b.price BETWEEN a.price - 1 AND a.price AND a.id <> b.id ORDER BY 1, 2;
SELECT count(*), count(a.id), count(k) FROM p a FULL JOIN r ON false;
SELECT k, count(id) FROM r LEFT JOIN p ON p.id > k GROUP BY 1 ORDER BY 1;
-- A user's function is not taken for the built-in one of its name.
CREATE FUNCTION abs() RETURNS int LANGUAGE sql AS 'SELECT 1; SELECT 2';
SELECT n FROM generate_series(1, 3) n WHERE n > 0 AND n = abs();
-- A strict function of NULL does not look at its other arguments.
SELECT n, 1 / (n - 2) + NULL AS sum FROM generate_series(1, 3) n ORDER BY 1;
