-- An error in an aggregate's final step must reach the client, whatever reads its rows.
CREATE TABLE t (k int, x float8) DISTRIBUTED BY (k);
INSERT INTO t SELECT n % 3, n FROM generate_series(1, 9) n;
SELECT k, percentile_disc(k) WITHIN GROUP (ORDER BY x) FROM t GROUP BY k ORDER BY k;
SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) FROM t GROUP BY k;
SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) + 1 FROM t GROUP BY k ORDER BY 1 LIMIT 5;
SELECT count(*) FROM t JOIN (SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) AS p FROM t GROUP BY k) s ON p = x;
CREATE TABLE kept AS SELECT percentile_disc(k) WITHIN GROUP (ORDER BY x) AS p FROM t GROUP BY k;
-- Rows are summed before this join. A group's overflow counts if, and only if, the join keeps the group.
CREATE TABLE facts (id int, kind int, n int) DISTRIBUTED BY (id);
INSERT INTO facts SELECT i, i % 4, CASE WHEN i = 50003 THEN 2147483647 ELSE i % 10 END FROM generate_series(1, 100000) i;
CREATE TABLE labels (kind int, label text) DISTRIBUTED BY (kind);
INSERT INTO labels SELECT i % 3, 'label ' || i % 2 FROM generate_series(1, 30) i;
SELECT label, sum(n + 1) FROM facts JOIN labels USING (kind) GROUP BY label ORDER BY label;
INSERT INTO labels VALUES (3, 'label 0');
SELECT label, sum(n + 1) FROM facts JOIN labels USING (kind) GROUP BY label ORDER BY label;
SELECT sum(n + 1) FROM facts JOIN labels USING (kind);
