-- What the catalogs print makes the same definition again, and a stored expression may call any function.
\set VERBOSITY sqlstate
CREATE SEQUENCE numbers;
CREATE FUNCTION unknown() RETURNS bool LANGUAGE sql IMMUTABLE RETURN NULL::bool;
CREATE FUNCTION zone_of(code int) RETURNS text LANGUAGE sql IMMUTABLE RETURN 'UTC';
CREATE TABLE a (n bigint DEFAULT nullif(nextval('numbers'), 0), open bool DEFAULT ((unknown() OR false) IS NULL), at timestamp, code int) DISTRIBUTED RANDOMLY;
CREATE INDEX by_instant ON a (("pg_catalog".date_trunc('day', at) AT TIME ZONE zone_of(code)));
SELECT string_agg(format('%I %s DEFAULT %s', attname, atttypid::regtype, pg_get_expr(adbin, adrelid)), ', ' ORDER BY attnum) AS columns
FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE adrelid = 'a'::regclass \gset
CREATE TABLE b (:columns) DISTRIBUTED RANDOMLY;
INSERT INTO b DEFAULT VALUES RETURNING *;
SELECT pg_get_indexdef('by_instant'::regclass) AS plain, pg_get_indexdef('by_instant'::regclass, 0, true) AS pretty \gset
DROP INDEX by_instant;
:plain;
DROP INDEX by_instant;
:pretty;
-- Names that need quotes, wherever they stand.
CREATE FUNCTION named("Arg" int) RETURNS int LANGUAGE sql RETURN "Arg";
CREATE VIEW quoted AS SELECT "J".n, named("Arg" => -1), sum("J".n) OVER "W", (coalesce(NULL, ARRAY[4, 5]))[2] AS second, (-1)::text AS minus
  FROM b JOIN b AS "B" USING (n) AS "J" WINDOW "W" AS (ROWS BETWEEN (1 + 1) PRECEDING AND CURRENT ROW);
SELECT pg_get_viewdef('quoted') AS query \gset
CREATE OR REPLACE VIEW quoted AS :query
SELECT * FROM quoted;
-- Functions whose bodies are queries.
CREATE TABLE codes AS SELECT 1 AS code DISTRIBUTED BY (code);
CREATE FUNCTION known(wanted int) RETURNS bool LANGUAGE sql STABLE RETURN wanted IN (SELECT code FROM codes);
CREATE FUNCTION first_code() RETURNS int LANGUAGE sql STABLE AS 'SELECT min(code) FROM codes';
CREATE FUNCTION largest(list int[]) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT max(n) FROM unnest(list) n';
CREATE DOMAIN known_code AS int CHECK (known(VALUE));
CREATE TABLE c (code known_code, list int[], top int GENERATED ALWAYS AS (largest(list)) STORED) DISTRIBUTED REPLICATED;
CREATE UNIQUE INDEX ON c (largest(list));
INSERT INTO c VALUES (1, '{1,3}');
INSERT INTO c VALUES (2, '{4}'); -- error 23514
INSERT INTO c VALUES (1, '{3,2}'); -- error 23505
ALTER TABLE c ADD COLUMN other int DEFAULT first_code();
ALTER TABLE c ADD CHECK (known(top)); -- error 23514
ALTER TABLE c ADD CHECK (known(other));
UPDATE c SET other = 2; -- error 23514
INSERT INTO c VALUES (1, '{3}') ON CONFLICT (largest(list)) DO UPDATE SET list = '{5}';
SELECT * FROM c;
