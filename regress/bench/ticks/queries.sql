SELECT count(*), sum(t.shares * q.price) FROM trades t ASOF JOIN quotes q ON t.symbol = q.symbol AND t.traded_at >= q.quoted_at;
SELECT count(*), sum(q.price) FROM trades t ASOF LEFT JOIN quotes q ON t.traded_at < q.quoted_at;
SELECT count(*), sum(q.price), max(t.traded_at)
FROM quotes q ASOF JOIN trades t ON t.symbol = q.symbol AND t.traded_at <= q.quoted_at;
-- The estimates differ, so these only ask that they are near.
SELECT approx_count_distinct(id) / count(*)::float8 BETWEEN 0.5 AND 1.5 FROM trades;
SELECT approx_count_distinct(reference) / count(*)::float8 BETWEEN 0.2 AND 0.7 FROM trades;
SELECT symbol, approx_count_distinct(traded_at) / count(*)::float8 BETWEEN 0.3 AND 2 FROM trades GROUP BY ALL ORDER BY 1;
