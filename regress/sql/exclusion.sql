CREATE EXTENSION btree_gist;
CREATE TABLE bookings (id int, room int, during int4range, note text, EXCLUDE USING gist (room WITH =, during WITH &&)) DISTRIBUTED BY (id);
INSERT INTO bookings VALUES (1, 1, '[1,5)'), (2, 1, '[5,9)'), (3, 2, '[1,9)'), (4, 1, 'empty'), (5, 1, 'empty'), (6, NULL, '[1,5)'), (7, NULL, '[1,5)'), (8, 1, NULL);
INSERT INTO bookings VALUES (9, 1, '[8,12)');
INSERT INTO bookings VALUES (9, 2, '(,)');
INSERT INTO bookings VALUES (9, 3, '[1,5)'), (9, 3, '[4,6)');
UPDATE bookings SET during = '[1,6)' WHERE id = 1;
UPDATE bookings SET during = '[0,4)' WHERE id = 1;
UPDATE bookings SET note = 'kept';
BEGIN;
DELETE FROM bookings WHERE id = 2;
SAVEPOINT s;
INSERT INTO bookings VALUES (10, 1, '[4,100)');
ROLLBACK TO s;
INSERT INTO bookings VALUES (11, 1, '[50,60)');
COMMIT;
SELECT * FROM bookings ORDER BY id;

-- ON CONFLICT
INSERT INTO bookings VALUES (12, 1, '[55,70)'), (12, 1, '[65,80)'), (12, 1, '[75,90)'), (12, 1, '[85,95)') ON CONFLICT DO NOTHING RETURNING during;
INSERT INTO bookings VALUES (13, 1, '[0,1)') ON CONFLICT ON CONSTRAINT bookings_room_during_excl DO NOTHING;
INSERT INTO bookings VALUES (13, 1, '[0,1)') ON CONFLICT ON CONSTRAINT bookings_room_during_excl DO UPDATE SET id = 0;
INSERT INTO bookings VALUES (13, 1, '[0,1)') ON CONFLICT (room, during) DO NOTHING;
CREATE UNIQUE INDEX ON bookings (id, during);
INSERT INTO bookings VALUES (13, 1, '[0,1)') ON CONFLICT (id, during) DO NOTHING;

-- Ranges of every length, in files and in memory.
CREATE TABLE spans (room int, r int8range, EXCLUDE USING gist (room WITH =, r WITH &&)) DISTRIBUTED BY (room);
CREATE VIEW offers AS
SELECT g, g % 3 AS room, int8range(h, h + (1::int8 << abs(hashtext(g || 'x') % 25))) AS r FROM generate_series(1, 2500) g, LATERAL (SELECT hashtext(g::text)::int8 AS h) h;
DO $$ DECLARE o record; BEGIN
  FOR o IN SELECT * FROM offers WHERE g <= 1000 ORDER BY g LOOP INSERT INTO spans VALUES (o.room, o.r) ON CONFLICT DO NOTHING; END LOOP;
END $$;
SELECT count(*), sum(upper(r) - lower(r)) FROM spans;
VACUUM FULL spans;
INSERT INTO spans SELECT room, r FROM offers ON CONFLICT DO NOTHING;
SELECT count(*) AS overlapping FROM spans a JOIN spans b ON a.room = b.room AND a.r && b.r AND a.r < b.r;
SELECT count(*) AS refused_in_vain FROM offers o WHERE NOT EXISTS (SELECT FROM spans s WHERE s.room = o.room AND s.r && o.r);
INSERT INTO spans VALUES (0, '[-9223372036854775808,9223372036854775807)'), (1, '(,0)'), (2, '[0,)'), (3, '(,)'), (3, '[9223372036854775806,)') ON CONFLICT DO NOTHING RETURNING *;

-- Other operators and types, expressions and predicates.
CREATE TABLE zoo (cage int, animal text, EXCLUDE USING gist (cage WITH =, animal WITH <>));
INSERT INTO zoo VALUES (1, 'zebra'), (1, 'zebra'), (2, 'lion');
INSERT INTO zoo VALUES (2, 'zebra');
CREATE TABLE apart (r numrange, EXCLUDE USING gist (r WITH -|-));
INSERT INTO apart VALUES ('[1.5,2.5)'), ('[2,3)');
INSERT INTO apart VALUES ('[2.50,4)');
CREATE TABLE shifts (m datemultirange, EXCLUDE USING gist (m WITH &&));
INSERT INTO shifts VALUES ('{[2026-01-01,2026-01-05),[2026-02-01,infinity)}'), ('{[2026-01-10,2026-01-20)}'), ('{}');
INSERT INTO shifts VALUES ('{[2030-01-01,2030-01-02)}');
CREATE TABLE nets (n inet, EXCLUDE USING gist (n inet_ops WITH &&));
INSERT INTO nets VALUES ('10.0.0.0/8'), ('192.168.1.0/24'), ('a00::/8'), ('2001:db8::1');
INSERT INTO nets VALUES ('10.255.255.255');
INSERT INTO nets VALUES ('2001:db8::/64');
CREATE TABLE plots (b box, EXCLUDE USING gist (b WITH &&));
INSERT INTO plots VALUES ('(0,0),(1,1)'), ('(0,2),(1,3)');
INSERT INTO plots VALUES ('(1.0000001,1),(2,1.5)');
CREATE TABLE stays (guest text, since date, until date, cancelled bool,
  CONSTRAINT one_at_a_time EXCLUDE USING gist (lower(guest) WITH =, daterange(since, until) WITH &&) INCLUDE (cancelled) WITH (fillfactor = 70) WHERE (NOT cancelled));
INSERT INTO stays VALUES ('Ann', '2026-01-01', '2026-01-09', false), ('ann', '2026-01-05', NULL, true);
UPDATE stays SET cancelled = false WHERE guest = 'ann';
CREATE TABLE plain (n numeric, EXCLUDE (n WITH =));
INSERT INTO plain VALUES (1.0), (2);
INSERT INTO plain VALUES (1.00);
SELECT * FROM plain WHERE n = 2;

-- Deferral
CREATE TABLE slots (id int, r int4range, CONSTRAINT no_overlap EXCLUDE USING gist (r WITH &&) DEFERRABLE);
INSERT INTO slots VALUES (1, '[0,10)'), (2, '[10,20)');
UPDATE slots SET r = int4range(lower(r) + 5, upper(r) + 5);
INSERT INTO slots VALUES (3, '[0,6)');
INSERT INTO slots VALUES (3, '[0,6)') ON CONFLICT DO NOTHING;
BEGIN;
SET CONSTRAINTS no_overlap DEFERRED;
INSERT INTO slots VALUES (3, '[0,6)'), (4, '[20,30)');
DELETE FROM slots WHERE id = 1;
UPDATE slots SET r = '[25,30)' WHERE id = 4;
COMMIT;
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
INSERT INTO slots VALUES (5, '[29,31)');
UPDATE slots SET id = 6 WHERE id = 5;
COMMIT;
SELECT * FROM slots ORDER BY id;
CREATE FUNCTION around(n int) RETURNS int4range IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN int4range(n - 2, n + 2); END';
CREATE TABLE posts (n int, EXCLUDE USING gist (around(n) WITH &&) INITIALLY DEFERRED);
INSERT INTO posts VALUES (1), (5);
INSERT INTO posts VALUES (7);

-- Partitions
CREATE TABLE rentals (site int, r int4range, EXCLUDE USING gist (site WITH =, r WITH &&)) PARTITION BY LIST (site);
CREATE TABLE rentals_1 PARTITION OF rentals FOR VALUES IN (1);
CREATE TABLE rentals_2 (r int4range, site int);
INSERT INTO rentals_2 VALUES ('[1,5)', 2), ('[3,9)', 2);
\set VERBOSITY terse
ALTER TABLE rentals ATTACH PARTITION rentals_2 FOR VALUES IN (2);
ALTER TABLE rentals_2 ADD EXCLUDE USING gist (r WITH &&);
\set VERBOSITY default
DELETE FROM rentals_2 WHERE lower(r) = 3;
ALTER TABLE rentals ATTACH PARTITION rentals_2 FOR VALUES IN (2);
INSERT INTO rentals VALUES (1, '[4,6)'), (2, '[4,6)') ON CONFLICT DO NOTHING RETURNING *;
UPDATE rentals SET site = 2 WHERE site = 1;

-- Definitions
CREATE TABLE copied (LIKE stays INCLUDING INDEXES);
ALTER TABLE slots RENAME CONSTRAINT no_overlap TO slots_apart;
ALTER TABLE bookings ALTER room TYPE bigint;
INSERT INTO bookings VALUES (20, 2, '[8,9)');
SELECT conname, conkey, conexclop IS NOT NULL AS has_operators, indisexclusion, indisunique, indimmediate, pg_get_constraintdef(c.oid)
FROM pg_constraint c JOIN pg_index ON indexrelid = conindid WHERE contype = 'x' ORDER BY 1;
SELECT conexclop::regoperator[] FROM pg_constraint WHERE conname = 'slots_apart';
SELECT constraint_name FROM information_schema.table_constraints WHERE table_name = 'stays'
UNION ALL SELECT constraint_name FROM information_schema.key_column_usage WHERE table_name = 'slots'
UNION ALL SELECT constraint_name FROM information_schema.constraint_column_usage WHERE table_name = 'slots'
UNION ALL SELECT constraint_name FROM information_schema.constraint_table_usage WHERE table_name = 'slots';
SELECT pg_get_indexdef('one_at_a_time'::regclass);
DROP INDEX slots_apart;
ALTER TABLE slots DROP CONSTRAINT slots_apart;
ALTER TABLE zoo DROP COLUMN animal;
SELECT relname FROM pg_class WHERE relname IN ('slots_apart', 'zoo_cage_animal_excl');
CREATE TABLE bad (r int[], EXCLUDE USING gin (r WITH &&));
\set VERBOSITY sqlstate
CREATE TABLE bad (r int4range, EXCLUDE USING gist (r WITH @>));
CREATE TABLE bad (r int4range, EXCLUDE USING gist (x WITH &&));
CREATE TABLE bad (r int4range, EXCLUDE (r WITH &&));
CREATE TABLE bad (r int, EXCLUDE USING gist (r WITH &&));
CREATE TABLE bad (r int4range REFERENCES apart (r));
