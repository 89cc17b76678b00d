-- Sorts, merges and groupings of more rows than the caches hold.
CREATE TABLE t (id int, k int, skewed bigint, s text, n numeric(12, 2), f float8, wide bigint) DISTRIBUTED BY (id);
INSERT INTO t
SELECT i, nullif(i % 211, 7), CASE WHEN i % 3 = 0 THEN 42 ELSE i::bigint * 7919 % 1000003 END,
       CASE WHEN i % 13 > 0 THEN 'https://example.org/' || repeat('ä', i % 5) || i % 20011 END,
       nullif(i * 37 % 9973, 5) / 100.0 - 20, CASE i % 5003 WHEN 0 THEN 'NaN' WHEN 1 THEN '-0' WHEN 2 THEN NULL ELSE i * 7 % 100003 / 8.0::float8 - 50 END,
       (i::bigint * 2654435761 % 4294967296 - 2147483648) * 4000000007
FROM generate_series(1, 230000) i;

-- Each segment's sorted rows are merged.
SELECT sum(id::bigint * r % 1009) FROM (SELECT id, row_number() OVER (ORDER BY s DESC, id) r FROM t) x;
SELECT sum(id::bigint * r % 1009) FROM (SELECT id, row_number() OVER (ORDER BY wide, id) r FROM t) x;
SELECT sum(id::bigint * r % 1009) FROM (SELECT id, rank() OVER (ORDER BY f NULLS FIRST, n DESC NULLS LAST) r FROM t) x;
SELECT id, k FROM t ORDER BY k DESC, s, id DESC OFFSET 229997;

-- Rows that rank too low are dropped before the sort. Ties and NULLs are not.
SELECT count(*), sum(id), sum(r) FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY wide DESC) r FROM t) x WHERE r <= 3;
SELECT count(*), sum(id), sum(r) FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY n) r FROM t) x WHERE r < 5;
SELECT count(*), sum(id), sum(r) FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY f DESC) r FROM t) x WHERE 2 >= r;
SELECT count(*), sum(id) FROM (SELECT id, row_number() OVER (PARTITION BY k % 7, k > 50 ORDER BY n NULLS FIRST, id DESC) r FROM t) x WHERE r = 20;
SELECT count(*), sum(id), sum(r) FROM (SELECT id, rank() OVER (ORDER BY skewed) r FROM t) x WHERE r <= 100;
SELECT count(*), sum(id) FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY id DESC) r FROM t) x WHERE r = 1;
SELECT count(*), sum(id) FROM (SELECT id, row_number() OVER (PARTITION BY k ORDER BY id) r FROM t) x WHERE r < 1;
-- Other calls see every row.
SELECT sum(c), sum(later) FROM (
    SELECT row_number() OVER w r, count(*) OVER (PARTITION BY k) c, lead(id, 5) OVER w later FROM t WINDOW w AS (PARTITION BY k ORDER BY wide)) x WHERE r = 1;
SELECT count(*), sum(id) FROM (SELECT id, dense_rank() OVER (PARTITION BY k ORDER BY id / 50000) r FROM t) x WHERE r <= 2;

-- One key has a third of the rows, and the others one each.
SELECT count(*), max(c), sum(c * total), sum(mean), min(least), sum(most), sum(sum_of_wide) FROM (
    SELECT count(*) c, sum(n) total, avg(k) mean, min(s) least, max(id) most, sum(wide) sum_of_wide FROM t GROUP BY skewed) x;
SELECT count(*), sum(c), sum(total) FROM (SELECT count(f) c, sum(k) total FROM t GROUP BY wide, s) x;

-- A key that follows from the others is computed once a group, and still fails.
SELECT k, k + 1, k * k, count(*) FROM t GROUP BY 1, 2, 3 ORDER BY 1 DESC LIMIT 3;
SELECT count(*) FROM (SELECT 1 FROM t GROUP BY k, 100 / k) x;
SELECT count(*) FROM (SELECT 1 FROM t GROUP BY f, f::text) x;

-- Totals outgrow a word, in either direction.
SELECT sum(wide), avg(wide), sum(abs(wide)), sum(-abs(wide)) FROM t;
SELECT k, sum(abs(wide)), sum(CASE WHEN id > 200000 THEN wide ELSE id END), avg(n * 1000000000000) FROM t GROUP BY k ORDER BY k LIMIT 3;
SELECT k, var_samp(n), stddev_pop(id), round(corr(id, skewed)::numeric, 9), max(s) FROM t GROUP BY k ORDER BY k DESC LIMIT 3;

-- Sets of keys with many repeats.
SELECT count(*) FROM t WHERE id IN (SELECT skewed FROM t);
SELECT count(*) FROM t a WHERE NOT EXISTS (SELECT FROM t b WHERE b.s = a.s || '1');

-- Grouping sets repeat whole groups, and a window after one with no partitions is shared out again.
SELECT count(*), sum(c), sum(total), sum(level) FROM (SELECT count(*) c, sum(n) total, grouping(k, wide, s) AS level FROM t GROUP BY ROLLUP (k, s, wide)) x;
SELECT sum(everywhere * within % 1009) FROM (
    SELECT everywhere, row_number() OVER (PARTITION BY k ORDER BY everywhere DESC) within
    FROM (SELECT k, row_number() OVER (ORDER BY wide) everywhere FROM t) y) x;
