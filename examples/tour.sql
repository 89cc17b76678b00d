-- A tour of gpgo. Run it with: gpgo sql --data ./tour-data -a -f examples/tour.sql

CREATE SCHEMA tour;
SET search_path = tour;

-- A table's rows are spread over the segments by its distribution key.
CREATE TABLE customers (id int, name text, country text) DISTRIBUTED BY (id);
CREATE TABLE orders (id bigint, customer int, placed date, total numeric(10, 2)) DISTRIBUTED BY (id);

-- A small table can be on every segment instead.
CREATE TABLE countries (code text, name text) DISTRIBUTED REPLICATED;

COPY countries FROM STDIN (FORMAT csv);
cz,Czechia
jp,Japan
pe,Peru
\.

INSERT INTO customers
SELECT n, 'customer ' || n, (ARRAY['cz', 'jp', 'pe'])[n % 3 + 1] FROM generate_series(1, 10000) n;
INSERT INTO orders
SELECT n, n * 7 % 10000 + 1, date '2025-01-01' + n % 365, n % 500 / 4.0 FROM generate_series(1, 200000) n;

SELECT gp_segment_id, count(*) FROM orders GROUP BY 1 ORDER BY 1;

-- Orders are not stored with their customers, so rows move between segments to be joined.
EXPLAIN (COSTS OFF)
SELECT n.name, sum(o.total)
FROM orders o JOIN customers c ON c.id = o.customer JOIN countries n ON n.code = c.country
GROUP BY n.name;

SELECT n.name, sum(o.total)
FROM orders o JOIN customers c ON c.id = o.customer JOIN countries n ON n.code = c.country
GROUP BY n.name ORDER BY n.name;

-- The SQL is PostgreSQL's.
SELECT to_char(month, 'Mon YYYY') AS month, revenue, revenue - lag(revenue) OVER (ORDER BY month) AS change
FROM (SELECT date_trunc('month', placed) AS month, sum(total) AS revenue FROM orders GROUP BY 1) months
ORDER BY months.month LIMIT 3;

-- A transaction spans all segments.
BEGIN;
DELETE FROM orders WHERE total < 100;
ROLLBACK;
SELECT count(*) FROM orders;

-- Keys are enforced on any columns, and a savepoint undoes part of a transaction.
ALTER TABLE countries ADD PRIMARY KEY (code);
ALTER TABLE customers ADD FOREIGN KEY (country) REFERENCES countries ON DELETE CASCADE;
BEGIN;
SAVEPOINT all_countries;
DELETE FROM countries WHERE code = 'pe';
SELECT count(*) FROM customers;
ROLLBACK TO all_countries;
COMMIT;

-- A keyed table turns INSERT into an upsert, in which the greater version wins.
CREATE TABLE trips (id int, city text, version int, fare numeric) WITH (record_key = 'id', ordering_field = 'version');

-- An incremental view is kept equal to its query by every commit.
CREATE INCREMENTAL MATERIALIZED VIEW fares AS SELECT city, count(*), sum(fare) FROM trips GROUP BY city;

INSERT INTO trips VALUES (1, 'Brno', 1, 10), (2, 'Lima', 5, 20);
INSERT INTO trips VALUES (1, 'Brno', 2, 12), (2, 'Lima', 4, 99);
SELECT * FROM fares ORDER BY city;
SELECT op, before, after FROM table_changes('trips', 'cdc', 'earliest') ORDER BY instant, after;

SET client_min_messages = warning;
DROP SCHEMA tour CASCADE;
