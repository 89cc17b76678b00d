-- requires: gpgo
-- Both halves of a split have all that guarded the partition's rows.
CREATE ROLE split_reader;
CREATE TABLE t (id int, n int, s text) PARTITION BY RANGE (id) (PARTITION a START (0) END (10), PARTITION c START (10) END (20));
CREATE TABLE kinds (n int PRIMARY KEY);
INSERT INTO kinds VALUES (1), (2), (3), (-1);
INSERT INTO t VALUES (1, 1, 'x'), (6, 3, 'open'), (7, 2, 'secret'), (17, 1, 'closed');
GRANT SELECT ON t TO split_reader;
REVOKE SELECT ON t_1_prt_c FROM split_reader;
ALTER TABLE t_1_prt_a ENABLE ROW LEVEL SECURITY, ADD CHECK (n > 0), ADD UNIQUE (s), ADD FOREIGN KEY (n) REFERENCES kinds, ALTER s SET NOT NULL;
CREATE POLICY p ON t_1_prt_a USING (s <> 'secret');
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '% % on %', TG_LEVEL, TG_OP, TG_TABLE_NAME; RETURN NULL; END $$;
CREATE TRIGGER each_row AFTER INSERT ON t_1_prt_a FOR EACH ROW EXECUTE FUNCTION tell();
CREATE TRIGGER each_statement AFTER INSERT ON t_1_prt_a EXECUTE FUNCTION tell();
ALTER TABLE t SPLIT PARTITION a AT (5) INTO (PARTITION a, PARTITION b);
ALTER TABLE t SPLIT PARTITION c AT (15) INTO (PARTITION c, PARTITION d);

SET ROLE split_reader;
SELECT s FROM t_1_prt_b;
SELECT s FROM t_1_prt_d;
RESET ROLE;
INSERT INTO t VALUES (8, -1, 'a');
INSERT INTO t VALUES (8, 1, 'open');
INSERT INTO t VALUES (8, 4, 'a');
INSERT INTO t VALUES (8, 1, NULL);
INSERT INTO t_1_prt_b VALUES (8, 1, 'a');

-- They are the new half's own.
ALTER TABLE t DROP PARTITION a;
DROP TRIGGER each_row ON t_1_prt_b;
SELECT contype, conislocal FROM pg_constraint WHERE conrelid = 't_1_prt_b'::regclass AND contype <> 'n' ORDER BY 1;
SELECT count(*) FROM pg_policy WHERE polrelid = 't_1_prt_b'::regclass;

-- No row that a foreign key refers to leaves its partition.
CREATE TABLE parents (id int PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION a START (0) END (10));
INSERT INTO parents VALUES (1), (7);
CREATE TABLE children (id int REFERENCES parents_1_prt_a);
INSERT INTO children VALUES (7);
ALTER TABLE parents SPLIT PARTITION a AT (5) INTO (PARTITION a, PARTITION b);
ALTER TABLE parents SPLIT PARTITION a AT (8) INTO (PARTITION a, PARTITION b);

-- Rows that were set aside are no way around policies.
GRANT SELECT ON parents TO split_reader;
ALTER TABLE parents ENABLE ROW LEVEL SECURITY;
SET ROLE split_reader;
SELECT rawdata FROM gp_read_error_log('parents');
RESET ROLE;
DROP TABLE t, children, parents;
DROP ROLE split_reader;
