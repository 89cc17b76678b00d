-- Sums and means of floats over frames that slide round as PostgreSQL's do, to the last digit.
CREATE TABLE readings AS
SELECT id, id % 3 AS sensor, nullif((id * 7919 % 1013)::float8 / 7 * 10 ^ (id % 9 - 4), 0) AS x, (id % 101 / 3.0)::float4 AS y
FROM generate_series(1, 5003) id;
UPDATE readings SET x = NULL WHERE id % 17 = 0 OR id BETWEEN 2000 AND 2150;

SELECT md5(string_agg(concat_ws('|', s, a, narrow, ahead, filtered), ',' ORDER BY id)), count(s), count(narrow), count(ahead)
FROM (SELECT id,
             sum(x) OVER (ORDER BY id ROWS 99 PRECEDING) AS s,
             avg(x) OVER (PARTITION BY sensor ORDER BY id ROWS BETWEEN 20 PRECEDING AND 5 FOLLOWING) AS a,
             avg(y) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) AS narrow,
             sum(x) OVER (ORDER BY id RANGE BETWEEN 10 FOLLOWING AND 39 FOLLOWING) AS ahead,
             avg(x) FILTER (WHERE id % 4 > 0) OVER (ORDER BY id ROWS 511 PRECEDING) AS filtered
      FROM readings) t;

-- Values that are not finite leave a frame as they came.
SELECT id, sum(x) OVER w, avg(x) OVER w
FROM (VALUES (1, 1::float8), (2, 'Infinity'), (3, 2), (4, '-Infinity'), (5, NULL), (6, 'NaN'), (7, 3), (8, 4), (9, 5)) t(id, x)
WINDOW w AS (ORDER BY id ROWS 2 PRECEDING) ORDER BY id;
SELECT sum(1e308::float8) OVER (ORDER BY id ROWS 1 PRECEDING) FROM readings;

-- A mean in two stages.
SELECT sensor, avg((id % 8)::float4), avg((id % 16)::float8) FILTER (WHERE sensor > 0) FROM readings GROUP BY 1 ORDER BY 1;
SELECT avg(1e308::float8) FILTER (WHERE id > 0) FROM readings;
DROP TABLE readings;
