-- A night's two million raw orders at scale 1, as text and JSON with the usual dirt, and the tables that they go into.
CREATE TABLE raw AS
SELECT n AS line, (n + 1000000 * $scale)::BIGINT::VARCHAR AS order_no,
       strftime(TIMESTAMP '2025-06-01' + to_seconds(skewed(n, 1, 2592000, 1)), '%Y-%m-%d %H:%M:%S') AS placed,
       CASE WHEN unit(n, 2) < 0.2 THEN '  ' ELSE '' END || upper(left(word(customer), 1)) || substr(word(customer), 2) || '.' || word(customer % 9973) || '@' || word(customer % 211) || '.Example ' AS email,
       '+1 (' || (200 + customer % 700) || ') ' || (100 + hash(customer) % 900) || '-' || (1000 + hash(n) % 9000) AS phone,
       CASE WHEN unit(n, 3) < 0.03 THEN 'n/a' ELSE (skewed(n, 4, 900000, 3) * 0.01)::DECIMAL(12, 2)::VARCHAR END AS amount,
       (1 + skewed(n, 5, 40, 3))::VARCHAR AS quantity,
       array_to_string(list_transform(range(1 + skewed(n, 6, 8, 2)), lambda i: word(skewed(n + i * 7777777, 7, 5000, 3))), ',') AS tags,
       json_object('channel', ['web', 'app', 'shop', 'phone'][skewed(n, 8, 4, 2) + 1], 'coupon', CASE WHEN unit(n, 9) < 0.2 THEN word(skewed(n, 10, 500, 2)) END,
         'customer', json_object('id', customer, 'name', word(customer), 'vip', customer % 20 = 0), 'note', repeat(word(n) || ' ', (n % 9)::INTEGER),
         'ship', json_object('city', word(skewed(customer, 11, 3000, 3)), 'zip', (10000 + hash(customer) % 89999)::VARCHAR), 'weight', skewed(n, 12, 50000, 2) * 0.01) AS payload
FROM (SELECT n, skewed(n, 13, 400000 * $scale, 2) AS customer FROM range((2000000 * $scale)::BIGINT) t(n));

CREATE TABLE orders AS
SELECT n AS id, skewed(n, 14, 400000 * $scale, 2) AS customer, TIMESTAMP '2025-01-01' + to_seconds((n * 4 / $scale)::BIGINT) AS placed,
       ['new', 'paid', 'sent', 'returned'][skewed(n, 15, 4, 2) + 1] AS status, (skewed(n, 16, 900000, 3) * 0.01)::DECIMAL(12, 2) AS amount,
       (1 + skewed(n, 17, 40, 3))::INTEGER AS quantity, address(skewed(n, 18, 1000000 * $scale, 2)) AS landing
FROM range((3000000 * $scale)::BIGINT) t(n);

CREATE TABLE changes AS
SELECT n * 3 AS id, ['paid', 'sent', 'returned'][skewed(n, 19, 3, 2) + 1] AS status, (skewed(n, 20, 900000, 3) * 0.01)::DECIMAL(12, 2) AS amount
FROM range((1200000 * $scale)::BIGINT) t(n);
