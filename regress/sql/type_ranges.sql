-- Ranges and multiranges.
\set VERBOSITY sqlstate
SELECT '(1,5]'::int4range, '[1.0,1.00]'::numrange, '(1,2)'::int8range, '[2000-01-01,infinity]'::daterange, '["2000-01-01 10:00",)'::tsrange;
SELECT '{[5,7), empty, [1,3), [3,4), (6,9]}'::int4multirange, '{}'::datemultirange, int4range(1, 2)::int4multirange;
SELECT int4multirange(), int4multirange(NULL), nummultirange(VARIADIC ARRAY[numrange(1, 2), numrange(2, 3, '()')]);
SELECT '[2,1]'::int4range;
SELECT '{[1,2) [3,4)}'::int4multirange;
SELECT int4multirange(int4range(1, 2), NULL);
SELECT int4range(1, 2) + int4range(3, 4);
SELECT int4range(1, 9) - int4range(3, 4);
SELECT int4range(1, 2) && numrange(1, 2);

-- Every operator on every pair of some ranges.
CREATE TABLE spans AS
SELECT DISTINCT numrange(lo, hi, brackets) AS r
FROM unnest('{NULL,1,2,3}'::numeric[]) lo, unnest('{1,2,3,NULL}'::numeric[]) hi, unnest('{[],[),(],()}'::text[]) brackets WHERE (lo <= hi) IS NOT FALSE;
SELECT string_agg(r::text, ' ' ORDER BY r), range_agg(r), range_intersect_agg(r) FILTER (WHERE r @> 2.0) FROM spans;
SELECT md5(string_agg(concat(a.r && b.r, a.r @> b.r, a.r <@ b.r, a.r << b.r, a.r >> b.r, a.r &< b.r, a.r &> b.r, a.r -|- b.r,
  a.r < b.r, a.r * b.r, range_merge(a.r, b.r)), '' ORDER BY a.r, b.r)) FROM spans a, spans b;
CREATE TABLE sets AS SELECT DISTINCT multirange(a.r) - multirange(b.r) AS m FROM spans a, spans b;
SELECT count(*), md5(string_agg(concat(m, lower(m), upper(m), lower_inc(m), upper_inf(m), m @> 2.0, range_merge(m)), '' ORDER BY m)) FROM sets;
SELECT md5(string_agg(concat(a.m && b.m, a.m @> b.m, a.m << b.m, a.m &< b.m, a.m &> b.m, a.m -|- b.m, a.m + b.m, a.m * b.m, a.m - b.m), ''
  ORDER BY a.m, b.m)) FROM sets a, sets b;
SELECT md5(string_agg(concat(m && r, r && m, m @> r, r @> m, m << r, r << m, m &< r, r &> m, m -|- r, r -|- m), '' ORDER BY m, r)) FROM sets, spans;
SELECT count(*) FROM spans JOIN (VALUES (numrange(1.00, 2.000))) t(r) USING (r);
SELECT range_agg(int4range(i, i + 1)) FROM generate_series(1, 5000) i WHERE i <> 77;
DROP TABLE spans, sets;

-- Users' ranges.
CREATE SCHEMA units;
CREATE TYPE units.floatrange AS RANGE (subtype = float8, subtype_diff = float8mi);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE sizes AS RANGE (subtype = positive, multirange_type_name = many_sizes);
CREATE TABLE readings (r units.floatrange CHECK (r <@ units.floatrange(0, 100)), m units.floatmultirange, s sizes[]);
INSERT INTO readings VALUES ('[1.5,2]', units.floatmultirange(units.floatrange(1, 2), '[3,4)'), '{"[1,2]"}');
CREATE VIEW widened AS SELECT range_merge(r, units.floatrange(0, 1, '()')) AS r, multirange(r) + m AS m, s FROM readings;
SELECT *, pg_typeof(m) FROM widened;
SELECT pg_get_constraintdef(oid) LIKE '%units.floatrange(%' AS qualified FROM pg_constraint WHERE conrelid = 'readings'::regclass;
SELECT rngtypid::regtype, rngsubtype::regtype, rngmultitypid::regtype, rngsubdiff FROM pg_range WHERE rngtypid >= 16384 ORDER BY rngtypid::regtype::text;
SELECT '[0,2]'::sizes;
SELECT '{[0,2]}'::many_sizes;
CREATE FUNCTION ends(r anymultirange) RETURNS anyarray LANGUAGE plpgsql AS 'BEGIN RETURN ARRAY[lower(r), upper(r)]; END';
CREATE FUNCTION holds(r anycompatiblerange, x anycompatible) RETURNS bool LANGUAGE sql AS 'SELECT r @> x';
SELECT ends(m), holds(r, 2) FROM readings;
CREATE FUNCTION no_range(anyelement) RETURNS anyrange LANGUAGE sql AS 'SELECT NULL';
CREATE TYPE documents AS RANGE (subtype = json);
DROP TYPE many_sizes;
DROP VIEW widened;
DROP TABLE readings;
DROP FUNCTION ends, holds;
DROP TYPE sizes, units.floatrange;
SELECT '{}'::many_sizes;
DROP DOMAIN positive;
DROP SCHEMA units;
-- A call keeps its last operands, which the next row's may equal in part.
select i, m @> i, m && int4range(i, i + 2), int4range(i, i + 2) && m, m -|- int4range(i, i + 2), '{[2,3),[9,10)}'::int4multirange && m
from generate_series(0, 11) i, lateral (select (array['{[1,3),[5,6),[8,11)}', '{}', '{[1,3),[5,6)}'])[i / 2 % 3 + 1]::int4multirange) t (m) order by i;
