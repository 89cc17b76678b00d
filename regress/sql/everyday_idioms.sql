-- ctid tells equal rows apart.
CREATE TABLE visits (page text, n int);
INSERT INTO visits VALUES ('a', 1), ('a', 1), ('b', 2), ('b', 2), ('b', 2), ('c', 3), ('c', 3);
DELETE FROM visits a USING visits b WHERE a.ctid < b.ctid AND a.page = b.page AND a.page = 'a';
DELETE FROM visits WHERE ctid = ANY (ARRAY(SELECT ctid FROM visits WHERE page = 'c' LIMIT 1));
SELECT page, count(DISTINCT ctid) FROM visits GROUP BY 1 ORDER BY 1;
DELETE FROM visits WHERE ctid NOT IN (SELECT min(ctid) FROM visits GROUP BY page);
SELECT page, pg_typeof(ctid), ctid::text::tid = ctid AS same FROM visits ORDER BY 1;

-- A transaction keeps its number, and a later one has a greater.
BEGIN;
SELECT txid_current() AS first \gset
SELECT txid_current() = :first AS same, pg_current_xact_id()::text::bigint = :first AS alike;
COMMIT;
SELECT txid_current() > :first AS later;

-- VARIADIC passes an array as the arguments that repeat.
CREATE TABLE paths (id int, path text[]);
INSERT INTO paths VALUES (1, '{a,b}'), (2, '{a,NULL}'), (3, '{}'), (4, NULL);
CREATE FUNCTION how_many(VARIADIC items text[]) RETURNS int LANGUAGE sql RETURN cardinality(items);
SELECT id, concat_ws('/', VARIADIC path), jsonb_extract_path('{"a": {"b": 1}}', VARIADIC path), json_build_array(VARIADIC path),
  num_nulls(VARIADIC path), format('x', VARIADIC path), how_many(VARIADIC path)
FROM paths ORDER BY id;
SELECT concat(VARIADIC path) AS joined, count(*) FROM paths GROUP BY concat(VARIADIC path) ORDER BY 1;
SELECT format('%s-%s', VARIADIC ARRAY[1, 2]), json_extract_path('{"a": 1}', VARIADIC '{a}');
\set VERBOSITY sqlstate
SELECT concat(VARIADIC 1);
SELECT upper(VARIADIC ARRAY['a']);
\set VERBOSITY default

SET client_min_messages = warning;
CREATE FUNCTION next_of(n visits.n%TYPE) RETURNS visits.n%TYPE LANGUAGE sql RETURN n + 1;
SELECT next_of(1), pg_typeof(next_of(1));
SELECT ordinal_position, parameter_mode, parameter_name, data_type FROM information_schema.parameters WHERE specific_name LIKE 'next_of%';

CREATE INDEX ON paths USING gin (path);
SELECT indexdef FROM pg_indexes WHERE tablename = 'paths';
SELECT id FROM paths WHERE path @> '{b}';

-- Drivers choose codecs by the names of a type's functions.
CREATE DOMAIN price AS numeric(5, 2);
SELECT t.typname, t.typinput, t.typoutput, p.proname, t.typsend FROM pg_type t JOIN pg_proc p ON p.oid = t.typreceive
WHERE t.typname IN ('int4', '_int4', 'bool', 'varchar', 'date', 'jsonb', 'numeric', 'price', 'visits') ORDER BY 1;
CREATE TABLE sizes (a int2, b float4, c price, d varchar(7), e text, f date, g timestamp(2), h interval, i numeric, j interval day to second(1));
SELECT column_name, character_maximum_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision
FROM information_schema.columns WHERE table_name = 'sizes' ORDER BY 1;
SELECT attname, information_schema._pg_numeric_scale(information_schema._pg_truetypid(a.*, t.*), information_schema._pg_truetypmod(a.*, t.*))
FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = 'sizes'::regclass AND attname IN ('a', 'c') ORDER BY 1;

CREATE FUNCTION neighbours(n int, OUT below int, OUT above int) LANGUAGE sql RETURN (n - 1, n + 1);
SELECT (neighbours(5)).below, * FROM neighbours(1);

-- A cached plan must not keep the value of 'now'.
SELECT 'now'::timestamptz = now() AS fresh;
SELECT 'now'::timestamptz = now() AS fresh;
SELECT 'now'::timestamptz = now() AS fresh;

-- An array that is computed once is looked up by hash, where a NULL element still matters.
SELECT n, n = ANY (string_to_array('1,x', ',', 'x')::int[]) AS any, n <> ALL (string_to_array('1,x', ',', 'x')::int[]) AS all
FROM generate_series(1, 40) n ORDER BY n LIMIT 2;

-- A zero byte inside an element does not end it.
SELECT a, count(*) FROM (VALUES (ARRAY['\x61'::bytea, '\x62']), (ARRAY['\x6100000162'::bytea]), (ARRAY['\x6100'::bytea])) v (a) GROUP BY a ORDER BY a;

-- A function that is inlined still needs EXECUTE.
CREATE ROLE regress_idioms_caller;
REVOKE EXECUTE ON FUNCTION next_of FROM PUBLIC;
SET ROLE regress_idioms_caller;
SELECT next_of(1);
RESET ROLE;
DROP ROLE regress_idioms_caller;
