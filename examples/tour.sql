-- A tour of gpgo. Run it with: gpgo sql --data ./tour-data -a -f examples/tour.sql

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

DROP TABLE orders, customers, countries;
