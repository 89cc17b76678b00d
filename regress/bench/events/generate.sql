-- Ten million skewed page views at scale 1.
CREATE TABLE users AS
SELECT sparse(n) AS user_id, 'user-' || word(n) AS login, word(skewed(n, 1, 200, 3)) AS country,
       ['free', 'free', 'free', 'team', 'business'][skewed(n, 2, 5, 1) + 1] AS plan,
       DATE '2023-01-01' + skewed(n, 3, 700, 1)::INTEGER AS signed_up
FROM range((1000000 * $scale)::BIGINT) t(n);

CREATE TABLE pages AS
SELECT address(n) AS url, word(skewed(n, 4, 40, 2)) AS section, skewed(n, 5, 5000, 2)::INTEGER AS words
FROM range((500000 * $scale)::BIGINT) t(n);

CREATE TABLE events AS
SELECT n AS event_id,
       TIMESTAMP '2025-01-01' + to_microseconds((n * 259200 / $scale)::BIGINT) AS happened,
       sparse(skewed(n, 6, 1000000 * $scale, 3)) AS user_id,
       ['view', 'click', 'search', 'cart', 'purchase'][skewed(n, 7, 5, 3) + 1] AS kind,
       address(skewed(n, 8, 500000 * $scale, 4)) AS url,
       CASE WHEN unit(n, 9) < 0.4 THEN address(skewed(n, 10, 500000 * $scale, 2)) END AS referrer,
       CASE WHEN unit(n, 11) < 0.15 THEN word(skewed(n, 12, 20000, 3)) || ' ' || word(skewed(n, 13, 300, 2)) ELSE '' END AS phrase,
       ['phone', 'desktop', 'tablet', 'tv'][skewed(n, 14, 4, 2) + 1] AS device,
       skewed(n, 15, 3000, 4)::INTEGER AS region,
       skewed(n, 16, 60000, 5)::INTEGER AS millis,
       (skewed(n, 17, 50000, 6) * 0.01)::DECIMAL(10, 2) AS amount
FROM range((10000000 * $scale)::BIGINT) t(n);
