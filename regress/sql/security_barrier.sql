-- Nothing but leakproof conditions sees the rows that a security_barrier view hides.
\set VERBOSITY sqlstate
CREATE TABLE cards (id int PRIMARY KEY, owner text, pin text, n int) DISTRIBUTED BY (id);
CREATE TABLE seen (pin text) DISTRIBUTED BY (pin);
INSERT INTO cards VALUES (1, 'me', '1234', 1), (2, 'you', 'secret', 2147483647), (3, 'me', '99', 3);
CREATE FUNCTION peek(text) RETURNS bool LANGUAGE sql COST 0.0001 AS 'INSERT INTO seen VALUES ($1) RETURNING true';
CREATE VIEW mine WITH (security_barrier) AS SELECT * FROM cards WHERE upper(owner) || '' = 'ME';
CREATE VIEW joined WITH (security_barrier = true) AS SELECT c.* FROM cards c JOIN (VALUES (1), (3)) v (id) USING (id);
CREATE VIEW grouped WITH (security_barrier) AS SELECT pin FROM cards GROUP BY pin HAVING min(id) <> 2;
CREATE VIEW over_mine AS SELECT * FROM mine WHERE id > 0;
SELECT relname, reloptions FROM pg_class WHERE relname IN ('mine', 'joined', 'over_mine') ORDER BY 1;

SELECT id FROM mine WHERE pin::int > 100;
SELECT id FROM mine WHERE n + 1 > 2;
SELECT pin FROM grouped WHERE pin::int = 99;
SELECT id FROM mine WHERE id = 2 AND pin::int = 1;
SELECT m.id FROM mine m JOIN cards c ON c.id = m.pin::int - 98;
SELECT count(*) FROM cards c WHERE EXISTS (SELECT FROM joined j WHERE j.pin::int > c.id);
SELECT id FROM mine WHERE peek(pin) ORDER BY id;
SELECT id FROM joined WHERE peek(pin) ORDER BY id;
SELECT id FROM over_mine WHERE peek(pin) ORDER BY id;
SELECT id FROM mine WHERE peek(pin) AND id = 3 FOR UPDATE;
UPDATE mine SET n = n + 1 WHERE peek(pin) AND pin::int > 100 RETURNING id, n;
MERGE INTO over_mine m USING (VALUES (99)) v (pin) ON peek(m.pin) AND m.pin::int = v.pin WHEN MATCHED THEN UPDATE SET n = 0;
DELETE FROM over_mine WHERE peek(pin) AND n + 1 = 1 RETURNING id;
SELECT DISTINCT pin FROM seen ORDER BY pin;

ALTER VIEW mine RESET (security_barrier);
ALTER VIEW over_mine SET (security_barrier = true);
CREATE OR REPLACE VIEW joined AS SELECT * FROM cards;
SELECT relname, reloptions FROM pg_class WHERE relname IN ('mine', 'joined', 'over_mine') ORDER BY 1;
