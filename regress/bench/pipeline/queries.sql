SELECT sum(order_no::bigint), max(placed::timestamp), sum(nullif(amount, 'n/a')::numeric(12, 2)), sum(quantity::int) FROM raw;
SELECT max(id::text), max(amount::text), max(placed::text) FROM orders;
SELECT count(DISTINCT lower(trim(email))) FROM raw;
SELECT max(regexp_replace(phone, '[^0-9]', '', 'g')) FROM raw;
SELECT max(regexp_replace(email, '^\s*([A-Za-z0-9]+)\.([a-z0-9]+)@(\w+)\.(Example|Test)\s*$', '\2 \1 \3')) FROM raw;
SELECT tag, count(*) AS n FROM (SELECT unnest(string_to_array(tags, ',')) AS tag FROM raw) t GROUP BY tag ORDER BY n DESC, tag LIMIT 10;
SELECT count(*), max(tag) FROM raw, unnest(string_to_array(tags, ',')) t(tag) WHERE quantity <> '1';
SELECT payload ->> 'channel', count(payload ->> 'coupon'), sum((payload ->> 'weight')::numeric(8, 2)) FROM raw GROUP BY 1 ORDER BY 1;
SELECT payload -> 'ship' ->> 'city' AS city, count(*) AS n FROM raw WHERE (payload -> 'customer' ->> 'vip')::boolean GROUP BY 1 ORDER BY n DESC, city LIMIT 10;
SELECT status, sum(round(amount / quantity, 4)) > 0, avg(amount / quantity) FROM orders GROUP BY 1 ORDER BY 1;
-- check: SELECT count(*), sum(id), max(placed), max(email), sum(amount), sum(customer), max(city) FROM result
CREATE TABLE result AS
SELECT order_no::bigint AS id, placed::timestamp AS placed, lower(trim(email)) AS email, replace(replace(phone, ' ', ''), '-', '') AS phone,
       CASE WHEN amount <> 'n/a' THEN amount::numeric(12, 2) END AS amount, (payload -> 'customer' ->> 'id')::bigint AS customer, payload -> 'ship' ->> 'city' AS city
FROM raw;
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
CREATE TABLE result AS SELECT * FROM orders;
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
CREATE TABLE result AS
SELECT id, status, amount, quantity, landing FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY placed DESC, id) AS place FROM orders) t WHERE place = 1;
-- check: SELECT count(*), sum(orders), sum(revenue) FROM result
CREATE TABLE result AS SELECT customer, date_trunc('month', placed) AS month, count(*) AS orders, sum(amount) AS revenue FROM orders GROUP BY 1, 2;
-- before: CREATE TABLE result AS SELECT * FROM orders
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
INSERT INTO result SELECT id + 100000000, customer, placed, status, amount, quantity, landing FROM orders WHERE status <> 'new';
-- before: CREATE TABLE result AS SELECT * FROM orders
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
UPDATE result SET amount = amount + 1 WHERE status = 'new';
-- before: CREATE TABLE result AS SELECT * FROM orders
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
UPDATE result SET status = c.status, amount = c.amount FROM changes c WHERE c.id = result.id;
-- before: CREATE TABLE result AS SELECT * FROM orders
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
MERGE INTO result r USING changes c ON c.id = r.id
WHEN MATCHED AND c.status = 'returned' THEN DELETE
WHEN MATCHED THEN UPDATE SET status = c.status, amount = c.amount
WHEN NOT MATCHED THEN INSERT (id, status, amount) VALUES (c.id, c.status, c.amount);
-- before: CREATE TABLE result AS SELECT * FROM orders
-- check: SELECT status, count(*), sum(id), sum(amount), sum(quantity), max(landing) FROM result GROUP BY 1 ORDER BY 1
DELETE FROM result WHERE quantity > 3;
