CREATE TABLE flags (fixed bit(4), free varbit(10));
INSERT INTO flags VALUES (B'1010', B''), ('0001', X'A5'), (NULL, '1');
INSERT INTO flags VALUES (B'1', NULL);
INSERT INTO flags VALUES (NULL, X'FFF');
SELECT fixed, free, fixed & B'0011' AS low, fixed::int, fixed || free AS joined, length(free) FROM flags ORDER BY free;
SELECT '102'::varbit;
SELECT B'1' | B'11';
SELECT 5::bit(4), (-2)::bit(36), 7::bit, B'101'::bit(5), B'101'::bit(2), X'FFFFFFFF'::int, X'FFFFFFFF'::bigint;
SELECT X'1FFFFFFFF'::int;

-- The usual way to a number from a hash.
SELECT ('x' || substr(md5('a'), 1, 8))::bit(32)::int, ('x' || substr(md5('b'), 1, 16))::bit(64)::bigint;
SELECT n, hashtext(repeat('é', n) || 'z'), hashtextextended(repeat('a', 2 * n), -n) FROM generate_series(0, 13) n ORDER BY n;

-- Stored text keeps a string's length.
CREATE VIEW masks AS SELECT B'101' AS written, '110'::"bit" AS cast_exactly, '110'::bit AS cut;
SELECT * FROM masks;
ALTER TABLE flags ALTER fixed SET DEFAULT B'0110';
SELECT column_default, character_maximum_length FROM information_schema.columns WHERE table_name = 'flags' ORDER BY ordinal_position;
