-- A subquery that is rerun for each row is whole on whichever segment runs it, and so are its one-off rows.
CREATE TABLE outers (a int, b int) DISTRIBUTED BY (a);
CREATE TABLE inners (a int, b int) DISTRIBUTED BY (b);
INSERT INTO outers SELECT n, n % 3 FROM generate_series(1, 8) n;
INSERT INTO inners VALUES (1, 10), (1, 11), (2, NULL), (NULL, 5);

SELECT a FROM outers o WHERE NOT EXISTS (SELECT 1 FROM inners i WHERE i.a = o.a GROUP BY ROLLUP (i.b));
SELECT a, (SELECT sum(x) FROM (SELECT o.a + 0 * random() UNION ALL SELECT b FROM inners WHERE a = o.a) u(x)) FROM outers o ORDER BY 1;
SELECT a, (WITH RECURSIVE r(n) AS (SELECT o.a UNION ALL SELECT n - 3 FROM r WHERE n > 0) SELECT count(*) FROM r) FROM outers o ORDER BY 1;
SELECT x, y, count(y) FROM (SELECT b AS x, b AS y FROM outers) s GROUP BY CUBE (y, x) ORDER BY 1, 2, 3;
SELECT b, count(DISTINCT a % 2), count(DISTINCT a) FILTER (WHERE a > 2), sum(a) FROM outers GROUP BY b ORDER BY 1;
SELECT count(DISTINCT a), count(DISTINCT b), count(*), min(a) FROM outers WHERE a < 0;
