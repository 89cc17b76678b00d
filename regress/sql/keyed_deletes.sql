-- requires: gpgo
-- A row whose _hoodie_is_deleted is true deletes its key; replacing and deleting take their privileges.
\set VERBOSITY sqlstate
CREATE TABLE trips (id int, version int, fare int NOT NULL CHECK (fare > 0), _hoodie_is_deleted bool) WITH (record_key = 'id', ordering_field = 'version');
CREATE INCREMENTAL MATERIALIZED VIEW takings AS SELECT count(*), sum(fare) FROM trips;
INSERT INTO trips SELECT i, 5, 10, nullif(i > 99, i > 6) FROM generate_series(1, 12) i;
-- Newer and equal versions delete, older and NULL ones lose, and an unknown key stays unknown.
INSERT INTO trips (id, version, _hoodie_is_deleted) VALUES (1, 6, true), (2, 5, true), (3, 4, true), (4, NULL, true), (50, 9, true) RETURNING id;
INSERT INTO trips (version, _hoodie_is_deleted) VALUES (1, true); -- error 23502
INSERT INTO trips VALUES (5, 9, NULL, true), (60, 1, -1, false); -- error 23514
-- Within a statement the greatest version decides, and then the last.
INSERT INTO trips VALUES (5, 7, 1, true), (5, 6, 1, false), (6, 6, 1, true), (6, 6, 20, false), (51, 1, 1, false), (51, 2, 1, true);
COPY trips FROM STDIN;
7	6	\N	t
52	1	30	f
53	1	30	t
\.
UPDATE trips SET _hoodie_is_deleted = id = 8, fare = 11 WHERE id IN (8, 9) RETURNING *;
MERGE INTO trips USING (VALUES (10, true), (54, true), (55, false)) s (id, gone) ON trips.id = s.id
  WHEN MATCHED THEN UPDATE SET _hoodie_is_deleted = gone WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1, 40, gone) RETURNING trips.id;
MERGE INTO trips USING (VALUES (11, 5), (12, 4)) s (id, version) ON false WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.version, 1, true);
INSERT INTO trips VALUES (3, 9, 1, true), (56, 1, 1, true) ON CONFLICT DO NOTHING;
INSERT INTO trips VALUES (4, 0, 1, true), (57, 1, 1, true) ON CONFLICT (id) DO UPDATE SET _hoodie_is_deleted = excluded._hoodie_is_deleted;
SELECT * FROM trips ORDER BY id;
SELECT * FROM takings;
SELECT op, string_agg(coalesce(before, after)->>'id', ' ' ORDER BY (coalesce(before, after)->>'id')::int) AS ids
FROM table_changes('trips', 'cdc', (SELECT min(instant) FROM table_timeline('trips'))) GROUP BY op ORDER BY op;
-- The answer does not depend on where a statement's batches end.
TRUNCATE trips;
INSERT INTO trips SELECT i % 6000, CASE WHEN i < 6000 THEN 2 ELSE 1 + i % 3 END, 1, i < 6000 FROM generate_series(0, 11999) i;
SELECT version, count(*) FROM trips GROUP BY 1 ORDER BY 1;
SELECT * FROM takings;
-- A generated marker, foreign keys, and a table that is made from a query.
CREATE TABLE feed (id int PRIMARY KEY, op text, _hoodie_is_deleted bool GENERATED ALWAYS AS (op = 'D') STORED) WITH (record_key = 'id');
CREATE TABLE notes (id int REFERENCES feed ON DELETE CASCADE);
CREATE TABLE holds (id int REFERENCES feed);
INSERT INTO feed VALUES (1, 'I'), (2, 'I'), (3, 'D');
INSERT INTO notes VALUES (1), (2);
INSERT INTO holds VALUES (2);
INSERT INTO feed VALUES (1, 'D');
UPDATE feed SET op = 'D'; -- error 23503
SELECT * FROM feed FULL JOIN notes USING (id);
CREATE TABLE copied WITH (record_key = 'id') AS SELECT i AS id, i = 2 AS _hoodie_is_deleted FROM generate_series(1, 3) i;
SELECT * FROM copied ORDER BY id;
-- No ALTER TABLE deletes a row, or leaves one marked. In a table without a key the name means nothing.
CREATE TABLE flags (id int, gone bool) WITH (record_key = 'id');
INSERT INTO flags VALUES (1, true), (2, false);
ALTER TABLE flags RENAME gone TO _hoodie_is_deleted; -- error 23514
ALTER TABLE flags ADD _hoodie_is_deleted bool DEFAULT true; -- error 23514
ALTER TABLE flags ADD _hoodie_is_deleted bool GENERATED ALWAYS AS (gone) STORED; -- error 23514
ALTER TABLE flags ADD _hoodie_is_deleted bool DEFAULT false;
ALTER TABLE flags ALTER _hoodie_is_deleted TYPE bool USING gone; -- error 23514
CREATE TABLE plain AS SELECT true AS _hoodie_is_deleted DISTRIBUTED RANDOMLY;
SELECT * FROM flags, plain ORDER BY id;
-- INSERT alone adds keys, also several times in one statement, and may lose to a stored row.
CREATE ROLE keyed_deletes_writer;
TRUNCATE trips;
INSERT INTO trips VALUES (1, 5, 10), (2, 5, 10);
GRANT INSERT ON trips TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO trips SELECT 10 + i % 3000, i, 1, i >= 8999 FROM generate_series(0, 8999) i;
INSERT INTO trips VALUES (1, 4, 20, false), (2, 4, 20, true), (3, 9, 20, true);
INSERT INTO trips VALUES (1, 6, 20); -- error 42501
INSERT INTO trips VALUES (1, 6, 20, true); -- error 42501
COPY trips (id, version, fare) FROM STDIN; -- error 42501
1	6	20
\.
RESET ROLE;
GRANT UPDATE (fare, _hoodie_is_deleted) ON trips TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO trips VALUES (1, 6, 20); -- error 42501
UPDATE trips SET _hoodie_is_deleted = true; -- error 42501
RESET ROLE;
GRANT UPDATE (version) ON trips TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO trips VALUES (1, 6, 20);
RESET ROLE;
REVOKE UPDATE ON trips FROM keyed_deletes_writer;
GRANT DELETE ON trips TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO trips VALUES (2, 6, 20, true);
INSERT INTO trips VALUES (1, 7, 30); -- error 42501
RESET ROLE;
-- Through a view, the privilege on the view counts.
CREATE VIEW fares AS SELECT id, version, fare FROM trips;
GRANT INSERT ON fares TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO fares VALUES (1, 7, 30); -- error 42501
RESET ROLE;
GRANT UPDATE ON fares TO keyed_deletes_writer;
SET ROLE keyed_deletes_writer;
INSERT INTO fares VALUES (1, 8, 40);
RESET ROLE;
SELECT * FROM trips WHERE id < 10;
SELECT count(*) FROM trips;
DROP OWNED BY keyed_deletes_writer;
DROP ROLE keyed_deletes_writer;
