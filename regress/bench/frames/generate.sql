-- A data frame of ten million rows at scale 1, with keys of few and of many values, and three tables to join it to.
CREATE TEMP MACRO label(n) AS 'id' || lpad(n::VARCHAR, 10, '0');

CREATE TABLE frame AS
SELECT n AS id, label(skewed(n, 1, 100, 1)) AS few_a, label(skewed(n, 2, 100, 2)) AS few_b, label(skewed(n, 3, 100000 * $scale, 2)) AS many,
       skewed(n, 4, 100, 1)::INTEGER AS small_a, skewed(n, 5, 100, 2)::INTEGER AS small_b, skewed(n, 6, 100000 * $scale, 1)::INTEGER AS medium,
       skewed(n, 7, 5000000 * $scale, 2)::INTEGER AS large,
       1 + skewed(n, 8, 5, 1)::INTEGER AS v1, CASE WHEN unit(n, 9) > 0.05 THEN 1 + skewed(n, 10, 15, 1)::INTEGER END AS v2,
       round(unit(n, 11) * 100, 6) AS v3, (1 + skewed(n, 12, 1000000, 2) * 0.01)::DECIMAL(12, 2) AS price
FROM range((10000000 * $scale)::BIGINT) t(n);

CREATE TABLE mediums AS
SELECT n::INTEGER AS medium, label(n) AS many, round(unit(n, 13) * 100, 6) AS weight FROM range((100000 * $scale)::BIGINT) t(n) WHERE unit(n, 14) < 0.9;

CREATE TABLE larges AS
SELECT (n * 7919 % (5000000 * $scale)::BIGINT)::INTEGER AS large, word(n) AS name, round(unit(n, 15) * 100, 6) AS weight FROM range((4500000 * $scale)::BIGINT) t(n);

CREATE TABLE bands AS
SELECT n::INTEGER AS band, (n % 100)::INTEGER AS small_a, (n * 500)::INTEGER AS low, (n * 500 + 499)::INTEGER AS high, n // 100 * 1.0::DOUBLE AS since, n // 100 + 1.0::DOUBLE AS until
FROM range((10000 * $scale)::BIGINT) t(n);
