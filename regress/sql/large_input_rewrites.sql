-- These plans and loops are chosen only for many rows.
CREATE TABLE t (id int, k int, s text, n numeric(8, 2), f float8, at timestamptz) DISTRIBUTED BY (id);
INSERT INTO t
SELECT i, nullif(i % 211, 7), CASE WHEN i % 13 > 0 THEN 'Äb' || i % 1009 || 'Xy-Long' END, nullif(i * 37 % 9973, 5) / 100.0, nullif(i * 7 % 1001, 3) / 8.0 - 50,
       timestamptz '2024-02-25 00:00:00+00' + i * interval '41.5 seconds'
FROM generate_series(1, 140000) i;

-- A top-N tells the scan its cutoff.
SELECT id, at FROM t ORDER BY at DESC LIMIT 3;
SELECT id, k FROM t ORDER BY k DESC, id LIMIT 3;
SELECT id, k FROM t ORDER BY k DESC NULLS LAST, id DESC LIMIT 3 OFFSET 600;
SELECT id, n FROM t ORDER BY n NULLS FIRST, id LIMIT 3 OFFSET 13;
SELECT id, upper(s) FROM t WHERE k < 100 ORDER BY s, id DESC LIMIT 3;
SELECT id, f FROM (SELECT id, f FROM t UNION ALL SELECT -id, f + 1 FROM t) u ORDER BY f DESC NULLS LAST, id LIMIT 3;
SELECT a.id, b.id FROM t a LEFT JOIN t b ON b.id = a.id + 2 ORDER BY b.id DESC, a.id LIMIT 4;
SELECT k, (SELECT id FROM t WHERE t.k >= v.k AND t.k < v.k + 9 ORDER BY id LIMIT 1) FROM (VALUES (1), (150), (30)) v(k) ORDER BY k;

-- Each distinct argument has an aggregate of its own.
SELECT count(DISTINCT k), count(DISTINCT s), sum(DISTINCT n), avg(f), count(*) FROM t;
SELECT k, count(DISTINCT s), count(DISTINCT n) FILTER (WHERE id < 0), avg(n), percentile_disc(0.3) WITHIN GROUP (ORDER BY f)
FROM t WHERE id % 3 = 0 GROUP BY k ORDER BY k DESC LIMIT 3;
SELECT count(DISTINCT k), avg(DISTINCT n), avg(k) FROM t WHERE id < 0;
SELECT avg(k * n), sum(k * n), sum(k * n * 2), avg(k), avg(id::bigint), avg(f) FROM t;
-- An argument that calls share is still evaluated only where a FILTER lets it.
SELECT sum(100 / k) FILTER (WHERE k <> 0), max(100 / k) FILTER (WHERE k > 0) FROM t;
-- A join's keys filter the packed rows of the other side.
SELECT count(*), sum(a.id) FROM t a JOIN t b ON a.k = b.id - 20 JOIN t c ON a.id = c.id - 70000 WHERE b.id % 3 = 0 AND b.id < 100 AND c.id % 5 = 0;

-- Windows.
SELECT count(*), sum(total), sum(everyone) FROM (
  SELECT sum(n) FILTER (WHERE f > 0) OVER (PARTITION BY k) AS total, count(s) OVER () AS everyone FROM t WHERE id % 5 > 0) w;
SELECT sum(running), sum(moving), sum(lowest), sum(highest), sum(filled), sum(floats), sum(ahead) FROM (
  SELECT sum(n) OVER w AS running, round(avg(n) OVER (w ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING), 4) AS moving,
         min(f) OVER (w ROWS 9 PRECEDING) AS lowest, max(n) OVER (w ROWS BETWEEN 3 FOLLOWING AND 4 FOLLOWING) AS highest,
         count(s) OVER (w ROWS BETWEEN 4 PRECEDING AND 2 PRECEDING) AS filled, sum(f) OVER w AS floats,
         sum(f) FILTER (WHERE id % 2 = 0) OVER (w ROWS BETWEEN CURRENT ROW AND 3 FOLLOWING) AS ahead
  FROM t WINDOW w AS (PARTITION BY k ORDER BY id)) w;
SELECT count(*), sum(visit) FROM (
  SELECT sum(starts) OVER (PARTITION BY s ORDER BY at) AS visit FROM (
    SELECT s, at, (k < lag(k) OVER (PARTITION BY s ORDER BY at))::int AS starts FROM t) a) b;
SELECT percentile_cont(ARRAY[0, 0.25, 0.999, 1]) WITHIN GROUP (ORDER BY f), percentile_disc(0.5) WITHIN GROUP (ORDER BY at) FROM t;
SELECT mode() WITHIN GROUP (ORDER BY id * 7 % 1009), mode() WITHIN GROUP (ORDER BY f), mode() WITHIN GROUP (ORDER BY at DESC), mode() WITHIN GROUP (ORDER BY s) FROM t;
SELECT sum(length(regexp_replace(s || id, '([0-9])([^-]+)|g', '\2', 'g'))), max(substring(s || id FROM '^.(?:b|b1)?([0-9]*)X')) FROM t WHERE id < 5000;
SELECT min(x), max(x), sum(x) FILTER (WHERE x = 0) FROM (VALUES (float8 '-0'), ('NaN'), ('-Infinity'), (- float8 'NaN')) v(x);
SELECT count(*) FROM t JOIN (SELECT k, avg(n) AS mean FROM t GROUP BY k) x USING (k) WHERE n > mean * 1.5;

-- Whole-batch loops over text and times, through a change of the clocks.
SELECT sum(length(s)), count(*) FILTER (WHERE s ILIKE '%1xY-l%'), count(*) FILTER (WHERE s ~ '^Äb(1|22)+[A-Z]y\M'), max(upper(substr(s, 2))), min(lower(substr(s, 2) || '@AZ[`az{12345678')) FROM t;
SELECT count(*) FILTER (WHERE u LIKE '%71Ä%'), count(*) FILTER (WHERE u NOT LIKE '%g1_3%5'), count(*) FILTER (WHERE u LIKE 'Ä%1%Long77%')
FROM (SELECT coalesce(s, '') || id AS u FROM t OFFSET 0) t;
SET TimeZone = 'America/St_Johns';
SELECT sum(extract(hour FROM at)), sum(extract(minute FROM at)), sum(extract(epoch FROM at)), sum(date_part('dow', at)), sum(extract(week FROM at::date)),
       sum(extract(day FROM at::timestamp)), max(date_part('epoch', at))
FROM t;
SELECT unit, count(DISTINCT date_trunc(unit, at)) FROM t, (VALUES ('day')) v(unit) GROUP BY 1;
SELECT sum(extract(epoch FROM date_trunc('hour', at))), sum(extract(epoch FROM date_trunc('day', at))), sum(extract(epoch FROM date_trunc('month', at))),
       sum(extract(epoch FROM date_trunc('minute', at::timestamp - interval '50 years')))
FROM t;
SELECT cbrt(f), ln(abs(f)), power(abs(f), 0.37), sin(f), atan2(f, 2), sinh(f) FROM t WHERE id IN (1, 2, 999) ORDER BY id;
-- Percentiles of numerics that share a scale, and of those that stop doing so.
SELECT n % 2, percentile_disc(ARRAY[0, 0.3, 1]) WITHIN GROUP (ORDER BY (n * 37 % 5003 - 99) * 0.25), mode() WITHIN GROUP (ORDER BY n * n % 11 * 0.5),
    percentile_disc(ARRAY[0, 0.3, 1]) WITHIN GROUP (ORDER BY CASE n WHEN 4001 THEN 1e30 WHEN 3000 THEN -0.001 ELSE n * 37 % 5003 * 0.25 END),
    mode() WITHIN GROUP (ORDER BY CASE n WHEN 2500 THEN 'NaN' ELSE n * n % 11 * 0.5 END)
FROM generate_series(1, 5000) n GROUP BY 1 ORDER BY 1;
