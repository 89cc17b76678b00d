-- Two million rows at scale 1, with a column of each common type. Nearly all values differ, so that no result can be remembered.
CREATE TABLE samples AS
SELECT n AS id, (1 + skewed(n, 1, 1000000, 1))::INTEGER AS i, 1 + skewed(n, 2, 2000000000, 1) AS b, (1 + skewed(n, 3, 12, 1))::INTEGER AS k,
       0.001 + unit(n, 4) * 0.99 AS f, 0.5 + unit(n, 5) * 3 AS g,
       (1 + skewed(n, 6, 10000000, 1) * 0.01)::DECIMAL(12, 2) AS n, (1 + skewed(n, 7, 300, 1) * 0.01)::DECIMAL(4, 2) AS m,
       word(n) || ' ' || upper(word(n % 1009)) || ' ' || word(n % 50021) || ',' || word(n // 7) AS s, word(n % 56) AS w,
       DATE '1990-01-01' + skewed(n, 8, 15000, 1)::INTEGER AS d, TIMESTAMP '2001-01-01' + to_seconds(skewed(n, 9, 900000000, 1)) AS t,
       TIMESTAMP '1991-01-01' + to_seconds(skewed(n, 10, 300000000, 1)) AS u, unit(n, 11) < 0.5 AS flag,
       json_object('a', n, 'b', word(n), 'c', [1, n % 7]) AS j
FROM range((2000000 * $scale)::BIGINT) t(n);

CREATE TABLE texts AS
SELECT id, i::VARCHAR AS i, b::VARCHAR AS b, f::VARCHAR AS f, n::VARCHAR AS n, d::VARCHAR AS d, t::VARCHAR AS t, flag::VARCHAR AS flag, j::VARCHAR AS j FROM samples;
