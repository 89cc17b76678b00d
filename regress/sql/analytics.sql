-- The analyst's SQL at its edges. regress/bench compares the usual cases with DuckDB.
-- requires: gpgo
\set VERBOSITY terse
CREATE TABLE trades (id int, symbol text, at int);
CREATE TABLE quotes (symbol text, at int, price int);
INSERT INTO trades VALUES (1, 'a', 5), (2, 'a', 10), (3, 'b', 1), (4, 'b', 9);
INSERT INTO quotes VALUES ('a', 4, 40), ('a', 10, 100), ('b', 2, 20), ('b', 3, NULL);

-- What PostgreSQL accepts keeps its meaning, also beside the additions.
SELECT asof.id FROM trades ASOF JOIN quotes ON asof.at >= quotes.at WHERE id = 1 GROUP BY ALL;
SELECT id FROM trades ASOF JOIN quotes USING (symbol, at);
SELECT qualify, (SELECT ignore nulls) AS respect, count(*) qualify FROM (VALUES (1, 2)) qualify (qualify, ignore) WHERE qualify > 0 GROUP BY ALL;
CREATE FUNCTION date_diff(text, timestamp, timestamp) RETURNS text RETURN 'mine';
SELECT date_diff('day', date '2000-01-01', date '2000-01-03'), pg_catalog.date_diff('day', date '2000-01-01', date '2000-01-03');
DROP FUNCTION public.date_diff;

SELECT id, price FROM trades ASOF JOIN quotes ON trades.symbol = quotes.symbol AND trades.at >= quotes.at ORDER BY id;
SELECT id, q.price, later.price FROM trades t ASOF LEFT JOIN quotes q USING (symbol, at) ASOF LEFT OUTER JOIN quotes later ON later.at > t.at ORDER BY id;
SELECT id, q FROM trades t ASOF LEFT JOIN (SELECT 7 AS at) q USING (at) ORDER BY id;
SELECT count(*), count(price) FROM trades t ASOF LEFT JOIN (SELECT * FROM quotes WHERE price < 0) q USING (symbol, at);
SELECT * FROM trades t ASOF JOIN quotes q ON t.at = q.at;
SELECT * FROM trades t ASOF JOIN quotes q ON t.at > q.at AND t.at < q.at + 5;
SELECT * FROM trades t ASOF FULL JOIN quotes q USING (at);
SELECT * FROM trades t ASOF JOIN LATERAL (SELECT t.id AS at) q USING (at);
CREATE INCREMENTAL MATERIALIZED VIEW kept AS SELECT id, price FROM trades t ASOF JOIN quotes q USING (symbol, at);

SELECT id FROM trades QUALIFY (rank() OVER w) = 1 WINDOW w AS (ORDER BY at) UNION ALL SELECT DISTINCT ON (symbol) id FROM trades QUALIFY lag(id) OVER (ORDER BY id) = 1;
SELECT id FROM trades QUALIFY count(*) OVER () = (SELECT at FROM quotes QUALIFY rank() OVER (ORDER BY price) = 2) AND id IS DISTINCT FROM 2 ORDER BY 1;
SELECT id FROM trades QUALIFY id = 1;
SELECT id FROM trades QUALIFY rank() OVER () = 1, 2;
SELECT id FROM trades QUALIFY rank() OVER () = 1 WHERE true;
SELECT symbol FROM trades GROUP BY symbol QUALIFY rank() OVER () = id;
SELECT id FROM trades QUALIFY rank() OVER () = nothing;
SELECT unnest(ARRAY[at > 4, true]), count(*) FROM trades GROUP BY ALL ORDER BY 1;
SELECT at + count(*) FROM trades GROUP BY ALL;
SELECT sum(price IGNORE NULLS) OVER () FROM quotes;
SELECT array_agg(price IGNORE NULLS) FROM quotes;

-- Stored text.
CREATE VIEW latest AS
SELECT trades.symbol, max(price) AS top, last_value(max(price)) IGNORE NULLS OVER (ORDER BY trades.symbol) AS carried, lag(1) RESPECT NULLS OVER (ORDER BY trades.symbol)
FROM trades ASOF LEFT JOIN quotes ON trades.symbol = quotes.symbol AND trades.at >= quotes.at GROUP BY ALL QUALIFY carried > 0;
ALTER TABLE quotes ADD carried int;
SELECT pg_get_viewdef('latest');
DO $$ BEGIN EXECUTE 'CREATE VIEW restored AS ' || pg_get_viewdef('latest'); END $$;
SELECT * FROM restored ORDER BY 1;
CREATE VIEW firsts AS SELECT * FROM trades QUALIFY row_number() OVER (PARTITION BY symbol ORDER BY at) = 1;
DELETE FROM firsts;
CREATE INCREMENTAL MATERIALIZED VIEW kept AS SELECT * FROM trades QUALIFY row_number() OVER (PARTITION BY symbol ORDER BY at) = 1;
INSERT INTO trades VALUES (5, 'a', 0);
SELECT * FROM kept ORDER BY id;
CREATE FUNCTION nth_trade(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE found_id int;
BEGIN SELECT id INTO found_id FROM trades QUALIFY rank() OVER (ORDER BY at) = n; RETURN found_id; END $$;
CREATE FUNCTION last_trade() RETURNS int BEGIN ATOMIC SELECT id FROM trades QUALIFY rank() OVER (ORDER BY at DESC) = 1; END;
SELECT nth_trade(2), last_trade();

-- Estimates are exact for few values, and else the same on any number of segments.
SELECT approx_count_distinct(x), approx_count_distinct(x::float8), approx_count_distinct(ARRAY[x]), approx_count_distinct(x) FILTER (WHERE false)
FROM unnest('{1,1.0,1.00,2,NULL,-0.0,0}'::numeric[]) x;
CREATE TABLE numbers AS SELECT i FROM generate_series(1, 100000) i DISTRIBUTED BY (i);
SELECT approx_count_distinct(i), approx_count_distinct(i::text), approx_count_distinct(i % 256), approx_percentile(i, 0.9),
  approx_percentile(i % 2000, 0.333) = percentile_cont(0.333) WITHIN GROUP (ORDER BY i % 2000) AS exact FROM numbers;
SELECT i % 2 AS odd, approx_count_distinct(i / 10), approx_percentile(i, 1), arg_min(i::text, -i * 0.5), arg_max(i * 0.5, i) FROM numbers GROUP BY ALL ORDER BY 1;
SELECT approx_percentile(i, 2) FROM numbers;
SELECT approx_percentile(i, i / 1e6) FROM numbers;
SELECT approx_count_distinct('{}'::json);
SELECT arg_min(w, w), arg_min(w, w COLLATE "en-x-icu"), arg_max(to_json(w), length(w)) FROM unnest('{Zebras,apple}'::text[]) w;

SET TimeZone = 'Europe/Berlin';
SELECT unit, date_diff(unit, timestamptz '2024-03-30 23:59', '2024-03-31 03:00') FROM unnest('{day,HOURS,min}'::text[]) unit;
SELECT date_diff('day', date 'infinity', date '2000-01-01') IS NULL AS none, date_diff('hour', time '01:59', time '03:00'), time_bucket('1 year', timestamp 'infinity');
SELECT date_diff('fortnight', now(), now());
SELECT time_bucket('0 days', now());
SELECT time_bucket('1 month 1 day', now());
