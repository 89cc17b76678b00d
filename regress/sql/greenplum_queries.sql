-- requires: gpgo
-- Greenplum's additions to queries, most of them beside the standard SQL that means the same.
CREATE TABLE readings AS SELECT i AS id, i % 3 AS site, nullif(i * 7 % 5, 4) AS level, i * 11 % 4 AS reach FROM generate_series(1, 200) i;

CREATE VIEW named AS
SELECT DISTINCT level, CASE level WHEN IS NOT DISTINCT FROM NULL THEN 'unknown' WHEN 0 THEN 'none' WHEN IS NOT DISTINCT FROM 2 - 1 THEN 'one' ELSE 'many' END AS name
FROM readings;
SELECT * FROM named ORDER BY 1;
SELECT pg_get_viewdef('named');
SELECT CASE WHEN IS NOT DISTINCT FROM 1 THEN 1 END;

SELECT count(), count() FILTER (WHERE site = 0) FROM readings;
SELECT id, sum(id) OVER (w) FROM readings WHERE id < 5 WINDOW w AS (ORDER BY id ROWS 1 PRECEDING) ORDER BY 1;

-- Frames whose offsets read the row. Each count is of the rows that differ from a subquery's answer.
SELECT count(*) FILTER (WHERE total IS DISTINCT FROM (SELECT sum(level) FROM readings WHERE id BETWEEN r.id - r.reach AND r.id + r.site)) AS sums,
	count(*) FILTER (WHERE least IS DISTINCT FROM (SELECT min(level) FROM readings WHERE id BETWEEN r.id + r.site AND r.id + 9 * r.reach)) AS minima,
	count(*) FILTER (WHERE first <> (SELECT min(id) FROM readings WHERE site = r.site AND id >= r.id - 2 * r.reach)) AS ranges
FROM (SELECT *, sum(level) OVER (ORDER BY id ROWS BETWEEN reach PRECEDING AND site FOLLOWING) AS total,
		min(level) OVER (ORDER BY id ROWS BETWEEN site FOLLOWING AND 9 * reach FOLLOWING) AS least,
		first_value(id) OVER (PARTITION BY site ORDER BY id RANGE 2 * reach PRECEDING) AS first
	FROM readings) r;
SELECT site, sum(site) OVER (ORDER BY site ROWS min(reach) + site - 1 + (site = 0)::int PRECEDING) FROM readings GROUP BY site ORDER BY 1;
SELECT sum(id) OVER (ORDER BY id ROWS level PRECEDING) FROM readings;
SELECT sum(id) OVER (ORDER BY id ROWS reach - 1 PRECEDING) FROM readings;

SELECT DISTINCT site, count(*) OVER (PARTITION BY site) AS n, count(DISTINCT id % 7) OVER (PARTITION BY site),
	sum(DISTINCT 12 / level) FILTER (WHERE level > 0 AND id < 12) OVER (PARTITION BY site), count(DISTINCT level) OVER () AS overall
FROM readings
EXCEPT
SELECT site, count(*), count(DISTINCT id % 7), sum(DISTINCT 12 / level) FILTER (WHERE level > 0 AND id < 12), 4 FROM readings GROUP BY 1;
SELECT count(DISTINCT level) OVER (ORDER BY id) FROM readings;

SELECT site, count(*), group_id() FROM readings GROUP BY GROUPING SETS ((site), (), (site, site), ()) ORDER BY 1, 3;
SELECT site FROM readings GROUP BY site, ROLLUP (site) HAVING group_id() = 0 ORDER BY 1;

SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
SELECT median(day), pg_typeof(median(day)), percentile_cont(ARRAY[0.25, 1]) WITHIN GROUP (ORDER BY day::timestamp)
FROM (VALUES (date '2024-01-01'), ('2024-01-04')) v (day);
SELECT linear_interpolate(15, 10, 100, 20, 205) AS rounded, linear_interpolate(date '2024-01-02', '2024-01-01', 1.0, '2024-01-05', 2.0) AS by_date,
	linear_interpolate(3.0, 1.0, timestamp '2024-01-01', 2.0, '2024-01-02') AS beyond, linear_interpolate(1, 2, 5, 2, 6) AS no_line;
SELECT interval_bound(-7, 5), interval_bound(17.5, 5, 1, 1), interval_bound(timestamp '2024-05-17 10:20', '15 minutes'),
	interval_bound(timestamptz '2024-05-17', '3 months', -1), interval_bound(timestamp '2024-05-17', '1 week', NULL, '2024-01-01');
SELECT interval_bound(timestamp '2024-05-17', '0');
SELECT interval '1 day' / interval '8 hours' AS times, interval '365 days' % interval '1 month' AS rest, interval '1 day' / '4' AS as_in_postgresql;
SELECT sum(ARRAY[[site, 1], [reach, 2]]), sum(ARRAY[0.5::float8]), sum(site) AS sites, sum(reach) AS reaches FROM readings;
SELECT sum(a) FROM (VALUES (ARRAY[1]), (ARRAY[1, 2])) v (a);

CREATE TABLE codes (code int) DISTRIBUTED REPLICATED;
INSERT INTO codes VALUES (1), (2);
SELECT count(*) = 2 * count(DISTINCT gp_segment_id) AND max(gp_segment_id) + 1 = current_setting('gpgo.segments')::int AS on_each FROM gp_dist_random('codes');
SELECT count(*) = current_setting('gpgo.segments')::int AND min(gp_execution_segment()) = 0 AS on_each FROM gp_dist_random('gp_id');
CREATE VIEW everywhere AS SELECT count(readings.id) FROM gp_dist_random('readings');
ALTER TABLE readings RENAME TO measured;
SELECT *, gp_execution_segment(), pg_get_viewdef('everywhere') FROM everywhere;
CREATE ROLE regress_outsider;
SET ROLE regress_outsider;
SELECT count(*) FROM gp_dist_random('codes');
RESET ROLE;
DROP ROLE regress_outsider;
