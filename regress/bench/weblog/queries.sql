SELECT count(*) FROM hits WHERE campaign <> 0;
SELECT sum(campaign), count(*), avg(width), min(day), max(day) FROM hits;
SELECT count(DISTINCT visitor) FROM hits;
SELECT count(DISTINCT phrase) FROM hits;
SELECT region, sum(campaign), count(*) AS n, avg(width), count(DISTINCT visitor) FROM hits GROUP BY region ORDER BY n DESC, region LIMIT 10;
SELECT phone, count(DISTINCT visitor) AS n FROM hits WHERE phone <> '' GROUP BY phone ORDER BY n DESC, phone LIMIT 10;
SELECT phrase, count(DISTINCT visitor) AS n FROM hits WHERE phrase <> '' GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10;
SELECT engine, phrase, count(*) AS n FROM hits WHERE phrase <> '' GROUP BY engine, phrase ORDER BY n DESC, engine, phrase LIMIT 10;
SELECT visitor, phrase, count(*) AS n FROM hits GROUP BY visitor, phrase ORDER BY n DESC, visitor, phrase LIMIT 10;
SELECT visitor, extract(minute FROM happened) AS m, phrase, count(*) AS n FROM hits GROUP BY visitor, m, phrase ORDER BY n DESC, visitor, m, phrase LIMIT 10;
SELECT count(*) FROM hits WHERE url LIKE '%zofin%';
SELECT phrase, min(url), count(*) AS n FROM hits WHERE url LIKE '%zofin%' AND phrase <> '' GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10;
SELECT phrase, min(url), min(title), count(*) AS n, count(DISTINCT visitor) FROM hits
WHERE title LIKE '%ZOFIN%' AND url NOT LIKE '%.shop.%' AND phrase <> '' GROUP BY phrase ORDER BY n DESC, phrase LIMIT 10;
SELECT * FROM hits WHERE url LIKE '%zofin%' ORDER BY happened, hit_id LIMIT 10;
SELECT phrase FROM hits WHERE phrase <> '' ORDER BY phrase LIMIT 10;
SELECT site, avg(length(url)) AS l, count(*) FROM hits WHERE url <> '' GROUP BY site HAVING count(*) > 1000 ORDER BY l DESC, site LIMIT 25;
SELECT regexp_replace(referer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host, avg(length(referer)) AS l, count(*) AS n, min(referer)
FROM hits WHERE referer <> '' GROUP BY host ORDER BY n DESC, host LIMIT 25;
SELECT sum(width + 1), sum(width + 2), sum(width + 3), sum(width + 4), sum(width + 5), sum(width + 6), sum(width + 7), sum(width + 8), sum(width + 9), sum(width + 10), sum(width + 11), sum(width + 12), sum(width + 13), sum(width + 14), sum(width + 15), sum(width + 16), sum(width + 17), sum(width + 18), sum(width + 19), sum(width + 20), sum(width + 21), sum(width + 22), sum(width + 23), sum(width + 24), sum(width + 25), sum(width + 26), sum(width + 27), sum(width + 28), sum(width + 29), sum(width + 30), sum(width + 31), sum(width + 32), sum(width + 33), sum(width + 34), sum(width + 35), sum(width + 36), sum(width + 37), sum(width + 38), sum(width + 39), sum(width + 40), sum(width + 41), sum(width + 42), sum(width + 43), sum(width + 44), sum(width + 45), sum(width + 46), sum(width + 47), sum(width + 48), sum(width + 49), sum(width + 50), sum(width + 51), sum(width + 52), sum(width + 53), sum(width + 54), sum(width + 55), sum(width + 56), sum(width + 57), sum(width + 58), sum(width + 59), sum(width + 60) FROM hits;
SELECT method, max(millis * 1 - 1), avg(millis + 1), max(millis * 2 - 2), avg(millis + 2), max(millis * 3 - 3), avg(millis + 3), max(millis * 4 - 4), avg(millis + 4), max(millis * 5 - 5), avg(millis + 5), max(millis * 6 - 6), avg(millis + 6), max(millis * 7 - 7), avg(millis + 7), max(millis * 8 - 8), avg(millis + 8), max(millis * 9 - 9), avg(millis + 9), max(millis * 10 - 10), avg(millis + 10), max(millis * 11 - 11), avg(millis + 11), max(millis * 12 - 12), avg(millis + 12) FROM hits GROUP BY method ORDER BY method;
SELECT hit_id, client_ip, count(*) AS n, sum(reloaded), avg(width) FROM hits GROUP BY hit_id, client_ip ORDER BY n DESC, hit_id LIMIT 10;
SELECT url, count(*) AS n FROM hits GROUP BY url ORDER BY n DESC, url LIMIT 10;
SELECT client_ip, client_ip - 1, client_ip - 2, count(*) AS n FROM hits GROUP BY 1, 2, 3 ORDER BY n DESC, client_ip LIMIT 10;
SELECT title, count(*) AS n FROM hits WHERE site = 0 AND day BETWEEN '2025-03-08' AND '2025-03-21' AND reloaded = 0 GROUP BY title ORDER BY n DESC, title LIMIT 10;
SELECT engine, campaign, CASE WHEN engine = 0 AND campaign = 0 THEN referer ELSE '' END AS source, url, count(*) AS n FROM hits
WHERE site = 0 AND reloaded = 0 GROUP BY engine, campaign, source, url ORDER BY n DESC, engine, campaign, source, url LIMIT 10 OFFSET 1000;
SELECT date_trunc('minute', happened) AS m, count(*) FROM hits WHERE site = 0 AND day = '2025-03-14' GROUP BY m ORDER BY m LIMIT 10 OFFSET 100;
SELECT country, agent, method, title, count(*) AS n FROM hits WHERE status <> 200 GROUP BY country, agent, method, title ORDER BY n DESC, country, agent, method, title LIMIT 10;
-- clickhouse: SELECT extract(agent, '(Chrome|Firefox|Edge)/[0-9]+') AS browser, count(*) FROM hits WHERE match(agent, 'Windows|X11') AND browser <> '' GROUP BY 1 ORDER BY 1
-- duckdb: SELECT regexp_extract(agent, '(Chrome|Firefox|Edge)/[0-9]+', 1) AS browser, count(*) FROM hits WHERE regexp_matches(agent, 'Windows|X11') AND browser <> '' GROUP BY 1 ORDER BY 1
SELECT * FROM (SELECT substring(agent FROM '(Chrome|Firefox|Edge)/[0-9]+') AS browser, count(*) FROM hits WHERE agent ~ 'Windows|X11' GROUP BY 1) t WHERE browser <> '' ORDER BY 1;
-- clickhouse: SELECT count(*) FROM hits WHERE match(url, '(utm_source|ref)=(ka|lo|mi)[a-z]+[0-9]&token=[0-9a-f]{8,}$')
-- duckdb: SELECT count(*) FROM hits WHERE regexp_matches(url, '(utm_source|ref)=(ka|lo|mi)[a-z]+[0-9]&token=[0-9a-f]{8,}$')
SELECT count(*) FROM hits WHERE url ~ '(utm_source|ref)=(ka|lo|mi)[a-z]+[0-9]&token=[0-9a-f]{8,}$';
SELECT count(*) FROM hits WHERE title ILIKE '%Zofin%';
