-- requires: gpgo
-- PostgreSQL refuses an exclusion constraint that lacks the partition key.
CREATE TABLE p (site int, r int4range, EXCLUDE USING gist (r WITH &&)) PARTITION BY LIST (site);
CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
CREATE TABLE p2 (r int4range, site int);
INSERT INTO p VALUES (1, '[3,9)');
INSERT INTO p2 VALUES ('[1,5)', 2);
ALTER TABLE p ATTACH PARTITION p2 FOR VALUES IN (2);
DELETE FROM p2;
ALTER TABLE p ATTACH PARTITION p2 FOR VALUES IN (2);
INSERT INTO p VALUES (2, '[8,10)');
INSERT INTO p VALUES (2, '[9,12)'), (1, '[11,13)'), (1, '[20,21)') ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO p1 VALUES (1, '[10,11)');
UPDATE p SET site = 2 WHERE lower(r) = 20;
UPDATE p SET r = '[1,4)' WHERE lower(r) = 20;
SELECT * FROM p ORDER BY r;
