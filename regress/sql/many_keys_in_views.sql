-- requires: gpgo
-- All cores build a view of many rows. Each comparison with the view's query must find no row that differs.
SET gpgo.disabled_rules = answer_from_views;
CREATE TABLE t (id int, k int, s text, n numeric, f float8);
INSERT INTO t SELECT i, nullif(i % 30011, 7), 'word ' || i % 97, i % 1000 / 8.0, i % 4096 / 16.0 FROM generate_series(1, 100000) i;
CREATE TABLE few AS SELECT i AS k, i % 3 AS kind FROM generate_series(1, 1000) i;

CREATE VIEW grouped AS SELECT k, count(*), sum(n), sum(f) AS floats, max(s), count(DISTINCT s) AS words FROM t WHERE id % 10 > 0 GROUP BY k;
CREATE VIEW whole AS SELECT count(*), avg(id) FROM t;
CREATE VIEW joined AS SELECT kind, count(*), sum(id) FROM t LEFT JOIN few USING (k) GROUP BY kind;
CREATE VIEW ranked AS SELECT * FROM (SELECT id, s, rank() OVER (PARTITION BY s ORDER BY f DESC) AS r FROM t) x WHERE r <= 3;
CREATE INCREMENTAL MATERIALIZED VIEW kept_grouped AS SELECT * FROM grouped;
CREATE INCREMENTAL MATERIALIZED VIEW kept_whole AS SELECT * FROM whole;
CREATE INCREMENTAL MATERIALIZED VIEW kept_joined AS SELECT * FROM joined;
CREATE INCREMENTAL MATERIALIZED VIEW kept_ranked AS SELECT * FROM ranked;
CREATE VIEW differing AS
SELECT (SELECT count(*) FROM ((TABLE grouped EXCEPT ALL TABLE kept_grouped) UNION ALL (TABLE kept_grouped EXCEPT ALL TABLE grouped)) x) AS grouped,
       (SELECT count(*) FROM ((TABLE whole EXCEPT ALL TABLE kept_whole) UNION ALL (TABLE kept_whole EXCEPT ALL TABLE whole)) x) AS whole,
       (SELECT count(*) FROM ((TABLE joined EXCEPT ALL TABLE kept_joined) UNION ALL (TABLE kept_joined EXCEPT ALL TABLE joined)) x) AS joined,
       (SELECT count(*) FROM ((TABLE ranked EXCEPT ALL TABLE kept_ranked) UNION ALL (TABLE kept_ranked EXCEPT ALL TABLE ranked)) x) AS ranked;
TABLE differing;
DELETE FROM t WHERE id % 50 = 0 OR k IS NULL;
TABLE differing;

-- An error on any core fails the build.
CREATE INCREMENTAL MATERIALIZED VIEW failing AS SELECT sum(1 / (id - 99999)) FROM t;
