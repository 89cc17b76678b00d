SELECT count(*), sum(amount), avg(millis), min(happened), max(happened) FROM events WHERE region <> 0;
SELECT count(DISTINCT user_id) FROM events;
SELECT region, count(DISTINCT user_id) AS users FROM events GROUP BY region ORDER BY users DESC, region LIMIT 10;
SELECT phrase, count(*) AS n FROM events WHERE phrase <> '' GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10;
SELECT user_id, count(*) AS n FROM events GROUP BY user_id ORDER BY n DESC, user_id LIMIT 10;
SELECT url, count(*) AS n, avg(millis) FROM events GROUP BY url ORDER BY n DESC, url LIMIT 10;
SELECT user_id, region, count(*) AS n, sum(amount) FROM events GROUP BY user_id, region ORDER BY n DESC, user_id, region LIMIT 10;
SELECT count(*) FROM events WHERE url LIKE '%zofin%' AND phrase NOT LIKE '%ka%';
SELECT regexp_replace(referrer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host, count(*) AS n, avg(length(referrer))
FROM events WHERE referrer IS NOT NULL GROUP BY 1 ORDER BY n DESC, host LIMIT 10;
SELECT upper(split_part(phrase, ' ', 2)) AS word, count(*) AS n FROM events WHERE phrase <> '' GROUP BY 1 ORDER BY n DESC, word LIMIT 10;
SELECT event_id, url, millis FROM events WHERE phrase <> '' ORDER BY millis DESC, event_id LIMIT 10;
SELECT date_trunc('hour', happened) AS bucket, kind, count(*) FROM events GROUP BY 1, 2 ORDER BY 1, 2;
SELECT p.section, count(*), sum(p.words) FROM events e JOIN pages p ON p.url = e.url GROUP BY 1 ORDER BY 1;
SELECT u.country, u.plan, sum(e.amount) AS revenue FROM events e JOIN users u ON u.user_id = e.user_id
GROUP BY 1, 2 ORDER BY revenue DESC, 1, 2 LIMIT 20;
SELECT count(*) AS sessions FROM (
  SELECT happened, lag(happened) OVER (PARTITION BY user_id ORDER BY happened) AS previous FROM events) t
WHERE previous IS NULL OR happened > previous + INTERVAL '30 minutes';
SELECT region, event_id, amount FROM (
  SELECT region, event_id, amount, row_number() OVER (PARTITION BY region ORDER BY amount DESC, event_id) AS place FROM events WHERE kind = 'purchase') t
WHERE place <= 2 ORDER BY region, place LIMIT 50;
SELECT device, percentile_cont(0.5) WITHIN GROUP (ORDER BY millis), percentile_disc(0.99) WITHIN GROUP (ORDER BY millis)
FROM events GROUP BY device ORDER BY device;
SELECT device, kind, count(*), sum(amount) FROM events GROUP BY ROLLUP (device, kind) ORDER BY device, kind;
SELECT count(*) FROM (SELECT user_id FROM events WHERE kind = 'cart' EXCEPT SELECT user_id FROM events WHERE kind = 'purchase') t;
SELECT count(*) FILTER (WHERE carts > 0), count(*) FILTER (WHERE carts > 0 AND purchases > 0) FROM (
  SELECT count(*) FILTER (WHERE kind = 'cart') AS carts, count(*) FILTER (WHERE kind = 'purchase') AS purchases FROM events GROUP BY user_id) t;
