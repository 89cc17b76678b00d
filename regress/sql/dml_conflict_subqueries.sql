-- Subqueries in ON CONFLICT DO UPDATE, and the inference of partial indexes.
\set VERBOSITY sqlstate
CREATE TABLE stock (sku int PRIMARY KEY, qty int, note text) DISTRIBUTED BY (sku);
CREATE TABLE counts (sku int, n int) DISTRIBUTED BY (n);
INSERT INTO stock SELECT i, i, 'old' FROM generate_series(1, 4) i;
INSERT INTO counts VALUES (1, 3), (1, 9), (2, 4), (3, 0), (7, 1), (7, 2);
INSERT INTO stock AS s SELECT i, 10 * i FROM generate_series(1, 5) i ON CONFLICT (sku) DO UPDATE
  SET qty = (SELECT sum(n) + s.qty + excluded.qty FROM counts c WHERE c.sku = s.sku), note = (SELECT s::text || excluded::text)
  WHERE EXISTS (SELECT FROM counts c WHERE c.sku = excluded.sku AND c.n > s.qty) RETURNING *;
WITH caps AS (SELECT sku, max(n) AS cap FROM counts GROUP BY sku)
INSERT INTO stock VALUES (1), (2), (4) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT cap FROM caps WHERE caps.sku = stock.sku)
  WHERE stock.sku IN (SELECT sku FROM caps) AND stock.qty > ALL (SELECT n FROM counts WHERE sku = stock.sku) RETURNING sku, qty;
WITH changed AS (
  INSERT INTO stock VALUES (1), (2) ON CONFLICT (sku) DO UPDATE
  SET qty = (SELECT (SELECT count(*) FROM stock other JOIN counts USING (sku) WHERE other.qty < stock.qty + k) FROM (SELECT 1 AS k) one) RETURNING *)
SELECT sku, qty FROM changed ORDER BY 1;
-- A subquery runs only for the rows that are updated, and once for a list of columns.
INSERT INTO stock VALUES (7), (2) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT n FROM counts WHERE sku = excluded.sku);
INSERT INTO stock VALUES (7) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT n FROM counts WHERE sku = stock.sku); -- error 21000
INSERT INTO stock VALUES (8) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT n FROM counts);
INSERT INTO stock VALUES (3), (4) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT 1 / (stock.sku - 3)) WHERE stock.sku > 3;
CREATE SEQUENCE calls;
INSERT INTO stock VALUES (5), (9) ON CONFLICT (sku) DO UPDATE SET (qty, note) = (SELECT nextval('calls'), stock.qty::text);
SELECT last_value FROM calls;
PREPARE bump(int, int) AS INSERT INTO stock VALUES ($1) ON CONFLICT (sku) DO UPDATE SET qty = (SELECT count(*) + stock.qty FROM counts WHERE n > $2);
EXECUTE bump(5, 0);
EXECUTE bump(5, 3);
CREATE FUNCTION total(wanted int) RETURNS bigint LANGUAGE sql STABLE RETURN (SELECT sum(n) FROM counts WHERE sku = wanted);
INSERT INTO stock VALUES (7) ON CONFLICT (sku) DO UPDATE SET qty = total(stock.sku);
SELECT * FROM stock ORDER BY sku;
CREATE TABLE many (k int PRIMARY KEY, v bigint) DISTRIBUTED BY (k);
INSERT INTO many SELECT i, i FROM generate_series(1, 5000) i;
INSERT INTO many SELECT k + 1000, v FROM many ON CONFLICT (k) DO UPDATE SET v = (SELECT m.v + excluded.v FROM many m WHERE m.k = many.k - 1);
SELECT count(*), sum(v) FROM many;
-- Each index has a key of its own, so a statement succeeds only if it implies that index's predicate.
CREATE TABLE p (a int, b int, c int, d int, e int, f int, n int, m int, x numeric, s varchar(9), ok bool, day date) DISTRIBUTED REPLICATED;
CREATE UNIQUE INDEX ON p (a) WHERE n > 0 AND x <= 10;
CREATE UNIQUE INDEX ON p (b) WHERE n IS NOT NULL;
CREATE UNIQUE INDEX ON p (c) WHERE s IN ('new', 'open') OR day >= '2024-01-01';
CREATE UNIQUE INDEX ON p (d) WHERE NOT ok;
CREATE UNIQUE INDEX ON p (e) WHERE n <= m;
CREATE UNIQUE INDEX ON p (f) WHERE n <> 5;
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) WHERE x < 2 + 3 AND 1 <= n DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) WHERE n BETWEEN 1 AND 5000000000 AND x IN (1, 9.5) DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) WHERE n = 3000000000 AND x = 1 OR NOT (n <= 7 OR x > 10) DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) WHERE n >= 0 AND x = 1 DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) WHERE n > 0 OR x <= 10 DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (a) DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (b) WHERE abs(n) + 1 > m DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (b) WHERE n IN (1, 2) DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (b) WHERE n > ANY (ARRAY[1, 2]) DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (b) WHERE coalesce(n, 1) > 0 DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (b) WHERE n IS DISTINCT FROM 1 DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (c) WHERE s = 'open' DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (c) WHERE s = ANY ('{open,new}') OR day > '2025-01-01' DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (c) WHERE s IN ('new', 'shut') DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (d) WHERE ok = false DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (d) WHERE ok IS NOT TRUE DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (e) WHERE m > n DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (e) WHERE m <> n DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (f) WHERE n < 5 OR n = 6 DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (f) WHERE n NOT IN (4, 5) DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (f) WHERE n > ALL ('{1,7}') DO NOTHING;
INSERT INTO p DEFAULT VALUES ON CONFLICT (f) WHERE n > ANY ('{1,7}') DO NOTHING; -- error 42P10
INSERT INTO p DEFAULT VALUES ON CONFLICT (f) WHERE n <> 4 DO NOTHING; -- error 42P10
