-- Functions that work on a whole batch's text at once, or have a short path for usual values, on values that are not all usual.
CREATE TABLE t (id int, s text, number text, doc jsonb) DISTRIBUTED BY (id);
INSERT INTO t
SELECT i,
       (ARRAY['Plain ASCII, Text', 'Größe İstanbul', '', 'KELVIN K ſ', NULL, 'ǅ ⱥ Ⱥ,,', '😀a,B', '@[`{ AZaz'])[1 + i % 8 * (i / 3000 % 2)] || repeat('xY,', i % 11),
       (ARRAY['', ' ', '-', '+', '00'])[1 + i % 5] || i * 7919 % 100003,
       jsonb_build_object('a', i, 'bb', jsonb_build_object('a', 'x"' || i % 7, 'é', ARRAY[i, NULL]), repeat('k', i % 20), NULL)
FROM generate_series(1, 12000) i;

SELECT md5(string_agg(upper(s) || lower(s), '|' ORDER BY id)), sum(length(s)), sum(strpos(s, 'Y,x')) FROM t;
SELECT count(*) FILTER (WHERE s ILIKE '%größe%'), count(*) FILTER (WHERE s ILIKE '%kelvin k%'), count(*) FILTER (WHERE s ILIKE 'plain%,XY,'),
       count(*) FILTER (WHERE s NOT ILIKE '%_XY,X%'), count(*) FILTER (WHERE s LIKE '%,Plain%'), count(*) FILTER (WHERE s LIKE '%t%,x%Y,')
FROM t;
SELECT count(*), count(word), sum(length(word)) FROM t, unnest(string_to_array(s, ',', '')) word;
SELECT md5(string_agg(string_to_array(s, 'Y,')::text || coalesce((string_to_array(s, ','))[3], '-'), '' ORDER BY id)) FROM t;
SELECT md5(string_agg(regexp_replace(s, '^(\w+) (\w+|İ.*)\M(.*?)(,x|$)', '\4\3\2\1') || coalesce(substring(s FROM '(x.,)+x'), ''), '' ORDER BY id)) FROM t;

SELECT sum(number::int), sum(number::numeric), sum((number || '.25')::float8), sum((number || 'e-3')::numeric(9, 2)) FROM t;
SELECT sum((number || CASE id WHEN 7777 THEN 'x' ELSE '' END)::int) FROM t;
SELECT sum(number::smallint) FROM t WHERE id = 5 OR number::int BETWEEN -32768 AND 32767;
SELECT sum((id / 8.0)::int), sum((-id / 8.0)::numeric(9, 3)::bigint), sum((id * 1.37) % 0.7), sum(id / 7.0 / number::numeric) FROM t;
SELECT md5(string_agg((id::float8 / 7 * 10::float8 ^ (id % 40 - 20))::numeric || ' ' || (id::real / 3)::numeric, '' ORDER BY id)) FROM t;

SELECT sum((doc ->> 'a')::int), count(doc -> 'kkk'), count(doc ->> 'kkk'), count(DISTINCT doc -> 'bb' ->> 'a'), sum((doc #>> '{bb,é,0}')::int),
       count(*) FILTER (WHERE doc ? '')
FROM t;

-- Patterns change from row to row, and are more than a call remembers.
SELECT count(*) FILTER (WHERE number LIKE '%' || id % 700 || '_'), count(*) FILTER (WHERE number ~ (id % 90 || '[0-4]$')) FROM t;

-- Which of two equal values is kept, and how a variance is rounded.
SELECT octet_length(max(x)), octet_length(min(x)) FROM unnest(ARRAY['a'::bpchar, 'a  ']) x;
SELECT g, var_samp(g * 1.1::float8 + g % 3) OVER (ORDER BY g) FROM generate_series(1, 12) g ORDER BY g;
