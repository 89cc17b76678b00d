-- Five million wide requests at scale 1, in the order of time, with long addresses and titles. No value is NULL.
CREATE TEMP MACRO host(n) AS CASE WHEN n % 3 = 0 THEN 'www.' ELSE '' END || word(n) || ['.example', '.test', '.shop.example'][n % 3 + 1];
CREATE TEMP MACRO link(n) AS
  CASE WHEN n % 7 = 0 THEN 'http://' ELSE 'https://' END || host(skewed(n, 21, 20000, 4)) || '/' || word(n % 61) || '/' || word(n // 7) || '-' || word(n % 5003) ||
  CASE WHEN n % 4 = 0 THEN '.html' ELSE '?id=' || n || '&utm_source=' || word(n % 23) || '&token=' || left(md5(n::VARCHAR), (n % 33)::INTEGER) END;
CREATE TEMP MACRO headline(n) AS
  upper(word(n % 89)) || ': ' || word(n // 3) || ' ' || word(n % 7919) || [' für ', ' and ', ' или ', ' with '][n % 4 + 1] || word(n % 613) || repeat(' – ' || word(n % 97), (n % 6)::INTEGER);
CREATE TEMP MACRO agent(n) AS
  'Mozilla/5.0 (' || ['Windows NT 10.0; Win64; x64', 'Linux; Android 14', 'iPhone; CPU iPhone OS 17_4 like Mac OS X', 'X11; Linux x86_64'][n % 4 + 1] ||
  ') AppleWebKit/537.36 (KHTML, like Gecko) ' || ['Chrome', 'Firefox', 'Safari', 'Edge', 'Crawlbot'][n // 4 % 5 + 1] || '/' || (90 + n // 20 % 40) || '.0.' || (n // 800);

CREATE TABLE hits AS
SELECT sparse(n + 77777777777) AS hit_id,
       TIMESTAMP '2025-03-01' + to_seconds((n * 0.5184 / $scale)::BIGINT) AS happened,
       (TIMESTAMP '2025-03-01' + to_seconds((n * 0.5184 / $scale)::BIGINT))::DATE AS day,
       skewed(n // 4, 1, 6000, 6)::INTEGER AS site,
       sparse(visitor) AS visitor,
       (hash(visitor + skewed(n, 2, 3, 4)) % 2000000000)::INTEGER AS client_ip,
       skewed(visitor, 3, 4000, 4)::INTEGER AS region,
       word(skewed(visitor, 4, 180, 4)) AS country,
       agent(skewed(visitor, 5, 6000, 3)) AS agent,
       [1920, 1366, 390, 412, 1536, 1440, 2560, 360, 1280, 768][skewed(visitor, 6, 10, 2) + 1]::SMALLINT AS width,
       [1080, 768, 844, 915, 864, 900, 1440, 800, 720, 1024][skewed(visitor, 6, 10, 2) + 1]::SMALLINT AS height,
       CASE WHEN unit(visitor, 7) < 0.1 THEN 'Model ' || word(skewed(visitor, 8, 300, 3)) ELSE '' END AS phone,
       link(page) AS url,
       headline(page // 2) AS title,
       CASE WHEN unit(n, 10) < 0.7 THEN link(skewed(n, 11, 3000000 * $scale, 3)) ELSE '' END AS referer,
       CASE WHEN unit(n, 12) < 0.13 THEN word(skewed(n, 13, 50000, 3)) || ' ' || word(skewed(n, 14, 900, 2)) || ' kaufen in ' || word(skewed(n, 15, 40, 3)) ELSE '' END AS phrase,
       CASE WHEN unit(n, 12) < 0.13 THEN 1 + skewed(n, 16, 30, 5) ELSE 0 END::SMALLINT AS engine,
       CASE WHEN unit(n, 17) < 0.01 THEN 1 + skewed(n, 18, 18, 2) ELSE 0 END::SMALLINT AS campaign,
       ['GET', 'POST', 'HEAD', 'PUT'][skewed(n, 19, 4, 8) + 1] AS method,
       [200, 304, 302, 404, 500, 503][skewed(n, 20, 6, 7) + 1]::SMALLINT AS status,
       skewed(n, 22, 3000000, 6) AS bytes,
       skewed(n, 23, 30000, 5)::INTEGER AS millis,
       (unit(n, 24) < 0.07)::SMALLINT AS reloaded,
       (unit(n, 25) < 0.02)::SMALLINT AS download,
       sparse(page) AS url_hash
FROM (SELECT n, skewed(n // 3, 26, 1500000 * $scale, 2) AS visitor, skewed(n, 27, 3000000 * $scale, 4) AS page FROM range((5000000 * $scale)::BIGINT) t(n));
