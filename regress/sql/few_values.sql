-- An expression of one column with few values is evaluated once for each value in the column's range.
CREATE TABLE few AS
SELECT n, nullif(n % 41 - 20, 7) AS small, (n % 300 / 100.0 - 1.5)::numeric(6, 2) AS price,
       date '2024-02-20' + n % 17 AS day, date '2024-01-01' + n / 1000 AS rising, (n % 2 * 2 - 1) * (n % 5 + 1) AS nonzero
FROM generate_series(1, 30000) n;
SELECT to_char(day, 'Mon') AS month, count(*), min(day::text), max(day + interval '1 month') FROM few GROUP BY 1 ORDER BY 1;
SELECT to_char(rising, 'Dy') AS weekday, count(*), sum(extract(doy FROM rising)) FROM few GROUP BY 1 ORDER BY 1;
SELECT sum(small / 3), sum(small % 3), count(small::text), sum(length(coalesce(small::text, 'none'))), sum(1.0 / (small + 100)) FROM few;
SELECT sum(floor(price)), sum(ceil(price)), sum(trunc(price, 1)), sum(round(price, 1)), sum(abs(price)), sum(-price), sum(price / 7) FROM few;
-- Zero lies in the range but in no row.
SELECT sum(100 / nonzero * nonzero) FROM few;
SELECT sum(100 / small) FROM few;
SELECT CASE WHEN price < 0 THEN 'credit' WHEN small > 10 THEN NULL WHEN small > 0 THEN 'some' ELSE 'credit' END AS label, count(*)
FROM few GROUP BY 1 ORDER BY 1;
SELECT count(*) FROM few WHERE small IN (-20, 3, 7, 19, NULL, 500) OR price > 1.4 OR day = '2024-02-29' AND n > 100;
SELECT count(*), sum(n) FROM few WHERE n IN (5, 29999, 30001, NULL, 17000, -4);
SELECT count(*) FROM few WHERE n IN (NULL, NULL);
SELECT x, floor(x), ceil(x), trunc(x), round(x), abs(x), -x AS negated
FROM (VALUES (-2.5), (-2.0), (-0.4), (0.0), (0.5), (2.4), (922337203685477580.7), (-922337203685477580.7)) t(x) ORDER BY 1;
SELECT abs(x) FROM (VALUES (1), (-2147483648)) t(x);
SELECT -x FROM (VALUES (1), (-9223372036854775808)) t(x);
-- Sums of few groups are added a batch at a time, unless a batch's sum could overflow.
SELECT n % 7 AS g, count(*), count(small), sum(small), sum(n * 100000000000000), sum(price) FILTER (WHERE n % 7 > 1), min(n), max(-n)
FROM few GROUP BY 1 ORDER BY 1;
SELECT sum(n * -300000000000000), min(nonzero), max(nonzero), min(nonzero::float8), max(-n::float8) FROM few;
