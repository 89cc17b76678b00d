-- Equal values that can be told apart keep their own spelling, wherever the engine works once for equal values.
\set VERBOSITY sqlstate
CREATE TABLE a (id int, amount numeric, span interval, slope float8, code bpchar, doc jsonb, list numeric[]) DISTRIBUTED BY (amount);
CREATE TABLE b (LIKE a);
INSERT INTO a SELECT n, (ARRAY[1, 1.0, 1.00])[n % 3 + 1], (ARRAY['1 mon', '30 days', '720:00'])[n % 3 + 1]::interval, (ARRAY['0', '-0', '0'])[n % 3 + 1]::float8,
  (ARRAY['x', 'x ', 'x  '])[n % 3 + 1], (ARRAY['[1]', '[1.0]', '[1.00]'])[n % 3 + 1]::jsonb, (ARRAY['{1}', '{1.0}', '{1.00}'])[n % 3 + 1]::numeric[]
  FROM generate_series(1, 9000) n;
INSERT INTO b VALUES (1, 1.000, '29 days 24:00', '-0', 'x   ', '[1.000]', '{1.000}');
CHECKPOINT;

-- Stored dictionaries, and results that are remembered for a dictionary's entries.
SELECT amount::text, span::text, slope::text, octet_length(code), doc::text, list::text, count(*) FROM a GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1;
SELECT count(*) FILTER (WHERE scale(amount) = 1), count(*) FILTER (WHERE extract(day FROM span) = 30), count(*) FILTER (WHERE atan2(slope, -1) < 0) FROM a;

-- A constant or the other side of a join does not stand in for a column.
SELECT amount::text, span::text, slope::text, count(*) FROM a WHERE amount = 1.0 AND span = '1 mon' AND slope = 0 GROUP BY 1, 2, 3 ORDER BY 1;
SELECT a.amount::text, b.amount::text, count(*) FROM a JOIN b ON a.amount = b.amount WHERE b.amount = 1 GROUP BY 1, 2 ORDER BY 1;
SELECT count(*) FROM a JOIN b ON a.amount = b.amount AND a.span = b.span WHERE scale(b.amount) = 3 AND extract(month FROM a.span) = 1;
SELECT amount, span, slope FROM a JOIN b USING (amount, span, slope) WHERE a.id = 1;
SELECT amount, span, slope FROM a RIGHT JOIN b USING (amount, span, slope) WHERE a.id = 1;
SELECT scale(a.amount), sum(a.id) FROM a JOIN b ON a.amount = b.amount GROUP BY 1 ORDER BY 1;
SELECT amount, count(*) OVER (PARTITION BY amount) FROM a ORDER BY id LIMIT 3;

-- Correlated values, also where an equality could supply them.
SELECT id, (SELECT max(a.amount::text || b.id) FROM b WHERE b.amount = a.amount) FROM a WHERE id <= 3 ORDER BY id;
SELECT id, (SELECT count(*) FROM b WHERE b.span = a.span AND extract(day FROM a.span) > b.id) FROM a WHERE id <= 3 ORDER BY id;
SELECT id, (SELECT count(*) FROM b WHERE b.code = a.code AND octet_length(a.code) > b.id) FROM a WHERE id <= 3 ORDER BY id;
SELECT id, (SELECT count(*) FROM b WHERE length(a.doc::text) > b.id + 3), (SELECT count(*) FROM b WHERE scale(a.list[1]) > b.id) FROM a WHERE id <= 3 ORDER BY id;
SELECT id, s.* FROM a, LATERAL (SELECT a.amount, a.slope FROM b WHERE b.amount = a.amount LIMIT 1) s WHERE id <= 3 ORDER BY id;
SELECT id FROM a WHERE id <= 3 AND EXISTS (SELECT FROM b WHERE b.amount = a.amount GROUP BY b.id HAVING scale(a.amount) = b.id) ORDER BY id;

-- Expressions that differ only in a constant's spelling are not one expression.
SELECT sum(id * 1.0), sum(id * 1.00), max(DATE '2024-02-01' + INTERVAL '1 mon' * sign(id)), max(DATE '2024-02-01' + INTERVAL '30 days' * sign(id)) FROM a;
SELECT 1.0 * id, 1.00 * id FROM b GROUP BY GROUPING SETS ((1), (2)) ORDER BY 1;
SELECT x, y, grouping(id) FROM (SELECT id, id AS x, id AS y FROM b) s GROUP BY ROLLUP (id, x, y) ORDER BY 1, 2, 3;

-- A change of spelling is a change.
CREATE TABLE parent (k numeric PRIMARY KEY);
CREATE TABLE child (k numeric REFERENCES parent ON UPDATE CASCADE);
INSERT INTO parent VALUES (1.0);
INSERT INTO child VALUES (1);
UPDATE parent SET k = 1.00;
SELECT * FROM parent, child;
