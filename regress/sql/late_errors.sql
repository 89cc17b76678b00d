-- An error in an aggregate's final step must reach the client, whatever reads its rows.
CREATE TABLE t (k int, x float8) DISTRIBUTED BY (k);
INSERT INTO t SELECT n % 3, n FROM generate_series(1, 9) n;
SELECT k, percentile_disc(k) WITHIN GROUP (ORDER BY x) FROM t GROUP BY k ORDER BY k;
SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) FROM t GROUP BY k;
SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) + 1 FROM t GROUP BY k ORDER BY 1 LIMIT 5;
SELECT count(*) FROM t JOIN (SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) AS p FROM t GROUP BY k) s ON p = x;
CREATE TABLE kept AS SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) AS p FROM t GROUP BY k;
