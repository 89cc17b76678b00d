-- requires: gpgo
CREATE TABLE scores (team int, points int) DISTRIBUTED BY (team, points);
INSERT INTO scores VALUES (1, 1), (1, 2), (1, 10), (1, 11), (2, 5), (2, NULL), (NULL, 7);
SELECT team, median(points), median(points) = percentile_cont(0.5) WITHIN GROUP (ORDER BY points) AS agrees FROM scores GROUP BY 1 ORDER BY 1;
SELECT team, decode(team, 1, 'one', NULL, 'none', 'other'), decode(team, 2, 20) FROM scores GROUP BY 1 ORDER BY 1;
SELECT pg_get_table_distributedby('scores'::regclass);

-- A user's function of such a name goes first.
CREATE FUNCTION median(int) RETURNS text LANGUAGE sql RETURN 'mine';
SELECT median(1);
ALTER TABLE scores EXPAND TABLE;
