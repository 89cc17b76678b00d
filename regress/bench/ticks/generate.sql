-- Ten million trades and two million quotes of 1,000 symbols at scale 1, in no order. No two quotes have one time.
CREATE TABLE trades AS
SELECT i AS id, 'S' || hash(i, 1) % 1000 AS symbol, TIMESTAMP '2024-01-01' + to_microseconds((hash(i, 2) % 86400000000)::BIGINT) AS traded_at,
	(1 + hash(i, 3) % 500)::INTEGER AS shares, 'order-' || hash(i, 4) % (5000000 * $scale)::BIGINT AS reference
FROM range((10000000 * $scale)::BIGINT) t(i);

CREATE TABLE quotes AS
SELECT 'S' || hash(i, 5) % 1000 AS symbol, TIMESTAMP '2024-01-01' + to_microseconds(i * (43200 / $scale)::BIGINT) AS quoted_at, (hash(i, 6) % 100000)::INTEGER AS price
FROM range((2000000 * $scale)::BIGINT) t(i) ORDER BY hash(i, 7);
