-- Which triggers fire, in what order, and what they see.
CREATE FUNCTION say() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE '%: % % % on %, % -> %, depth %', TG_NAME, TG_WHEN, TG_OP, TG_LEVEL, TG_TABLE_NAME, OLD, NEW, pg_trigger_depth();
  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
  RETURN NEW;
END $$;
CREATE PROCEDURE watch(name text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TRIGGER bs BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %I EXECUTE FUNCTION say()', name);
  EXECUTE format('CREATE TRIGGER br BEFORE INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW EXECUTE FUNCTION say()', name);
  EXECUTE format('CREATE TRIGGER ar AFTER INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW EXECUTE FUNCTION say()', name);
  EXECUTE format('CREATE TRIGGER az AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON %I EXECUTE FUNCTION say()', name);
END $$;
CREATE TABLE t (k int PRIMARY KEY, v text);
CALL watch('t');
INSERT INTO t VALUES (1, 'a'), (2, 'b');
UPDATE t SET v = upper(v);
UPDATE t SET v = 'none' WHERE false;
COPY t FROM stdin;
3	c
4	d
\.
INSERT INTO t VALUES (5, 'e'), (3, 'x'), (6, 'f') ON CONFLICT (k) DO UPDATE SET v = excluded.v;
INSERT INTO t VALUES (5, 'y') ON CONFLICT DO NOTHING;
MERGE INTO t USING (VALUES (1, 'm'), (2, NULL), (7, 'g')) s (k, v) ON t.k = s.k
WHEN MATCHED AND s.v IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v);
WITH a AS (INSERT INTO t VALUES (8, 'h')), b AS (DELETE FROM t WHERE k = 4) INSERT INTO t VALUES (9, 'i');
WITH gone AS (DELETE FROM t WHERE k = 9 RETURNING *) INSERT INTO t SELECT k + 1, v FROM gone;
SELECT * FROM t ORDER BY k;
TRUNCATE t, t;

-- Cascades.
CREATE TABLE child (id int, k int REFERENCES t ON DELETE CASCADE ON UPDATE SET NULL);
SET client_min_messages = warning;
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
INSERT INTO child VALUES (10, 1), (20, 2), (11, 1), (30, 3);
RESET client_min_messages;
CALL watch('child');
DELETE FROM t WHERE k < 3;
UPDATE t SET k = 33 WHERE k = 3;
DELETE FROM t WHERE k = 4;
INSERT INTO child VALUES (90, 9);
TRUNCATE t CASCADE;

-- Enabling, and replicas.
ALTER TABLE child DISABLE TRIGGER USER;
INSERT INTO child VALUES (90, 9);
ALTER TABLE child DISABLE TRIGGER ALL;
INSERT INTO child VALUES (90, 9);
ALTER TABLE child ENABLE TRIGGER ALL, DISABLE TRIGGER bs, ENABLE REPLICA TRIGGER br, ENABLE ALWAYS TRIGGER ar;
INSERT INTO child VALUES (91, 9);
INSERT INTO child VALUES (92, NULL);
SET session_replication_role = replica;
INSERT INTO child VALUES (93, 9);
ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES t NOT VALID;
RESET session_replication_role;
SELECT tgname, tgenabled FROM pg_trigger WHERE tgrelid = 'child'::regclass AND NOT tgisinternal ORDER BY 1;
DROP TABLE child, t;

-- BEFORE triggers change and skip rows, ahead of generated columns and checks.
CREATE TABLE prices (id int PRIMARY KEY, net int CHECK (net >= 0), gross int GENERATED ALWAYS AS (net * 2) STORED, note text);
CREATE FUNCTION absolute() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.net = 0 THEN RETURN NULL; END IF;
  NEW.net := abs(NEW.net) + 0 / (NEW.net - 13);
  NEW.note := coalesce(NEW.gross::text, 'not yet');
  RETURN NEW;
END $$;
CREATE TRIGGER a BEFORE INSERT OR UPDATE ON prices FOR EACH ROW EXECUTE FUNCTION absolute();
INSERT INTO prices SELECT n, n % 5 - 2 FROM generate_series(1, 5000) n;
SELECT count(*), sum(net), sum(gross), min(note) FROM prices;
WITH u AS (UPDATE prices SET net = net - 1 RETURNING *) SELECT count(*), sum(gross) FROM u;
INSERT INTO prices VALUES (1, 1), (0, 13);
INSERT INTO prices VALUES (0, 13), (1, 1);
COPY prices (id, net) FROM stdin;
6000	0
6001	-3
\.
SELECT * FROM prices WHERE id >= 6000;
CREATE TRIGGER b BEFORE UPDATE OF net ON prices FOR EACH ROW WHEN (NEW.net > OLD.net) EXECUTE FUNCTION say();
CREATE TRIGGER c AFTER UPDATE OF gross ON prices FOR EACH ROW WHEN (NEW.gross = 14) EXECUTE FUNCTION say();
UPDATE prices SET net = -7 WHERE id = 1 RETURNING *;
UPDATE prices SET net = 6 WHERE id = 1;
CREATE FUNCTION rekey() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.id := 3; RETURN NEW; END $$;
CREATE TRIGGER d BEFORE UPDATE ON prices FOR EACH ROW EXECUTE FUNCTION rekey();
UPDATE prices SET note = '' WHERE id = 1;
DROP TABLE prices;

-- A BEFORE trigger sees the rows before its own, and the sequence as its row left it.
CREATE TABLE counted (id serial, seen bigint, drawn bigint);
CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN NEW.seen := (SELECT count(*) FROM counted); NEW.drawn := currval('counted_id_seq'); RETURN NEW; END $$;
CREATE TRIGGER look BEFORE INSERT ON counted FOR EACH ROW EXECUTE FUNCTION look();
INSERT INTO counted (seen) SELECT 0 FROM generate_series(1, 3);
SELECT * FROM counted ORDER BY id;

-- It may not change a row that its statement has yet to.
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE counted SET seen = -1 WHERE id = OLD.id + TG_ARGV[0]::int; RETURN OLD; END $$;
CREATE TRIGGER meddle BEFORE UPDATE OR DELETE ON counted FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION meddle(0);
UPDATE counted SET seen = 5;
DELETE FROM counted;
CREATE OR REPLACE TRIGGER meddle BEFORE UPDATE OR DELETE ON counted FOR EACH ROW WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION meddle(1);
DELETE FROM counted;
BEGIN;
INSERT INTO counted (seen) VALUES (0), (0);
UPDATE counted SET seen = 5 WHERE id > 3;
ROLLBACK;
DELETE FROM counted WHERE id <> 2;
SELECT * FROM counted;
CREATE FUNCTION reindex() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN CREATE UNIQUE INDEX ON counted (seen); RETURN NEW; END $$;
CREATE TRIGGER reindex BEFORE INSERT ON counted FOR EACH ROW EXECUTE FUNCTION reindex();
INSERT INTO counted DEFAULT VALUES;
DROP TABLE counted;

-- Updates that change nothing. A whole row has the columns that were added later.
CREATE TABLE quiet (a int, b text);
INSERT INTO quiet VALUES (1, NULL), (2, 'x');
CREATE TRIGGER changed AFTER UPDATE ON quiet FOR EACH ROW WHEN (OLD.* IS DISTINCT FROM NEW.*) EXECUTE FUNCTION say();
ALTER TABLE quiet ADD c int;
UPDATE quiet SET c = nullif(a, 1);
CREATE TRIGGER z BEFORE UPDATE ON quiet FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
UPDATE quiet SET b = 'x' RETURNING a;
CREATE TRIGGER wrong AFTER INSERT ON quiet FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
INSERT INTO quiet VALUES (3);
DROP TABLE quiet;

-- Transition tables.
CREATE TABLE orders (id int PRIMARY KEY, total numeric);
CREATE TABLE lines (id int REFERENCES orders ON DELETE CASCADE, total numeric);
CREATE TABLE changed (id int, total numeric);
INSERT INTO changed VALUES (-1, -1);
CREATE FUNCTION outside() RETURNS numeric LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT sum(total) FROM changed); END $$;
CREATE FUNCTION summarize() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE dynamic bigint;
BEGIN
  EXECUTE 'SELECT count(*) FROM changed a JOIN changed b USING (id)' INTO dynamic;
  RAISE NOTICE '% % %: % rows, total %, outside %', TG_NAME, TG_OP, TG_TABLE_NAME, dynamic, (SELECT sum(total) FROM changed), outside();
  RETURN NULL;
END $$;
CREATE TRIGGER i AFTER INSERT ON orders REFERENCING NEW TABLE changed EXECUTE FUNCTION summarize();
CREATE TRIGGER u_new AFTER UPDATE ON orders REFERENCING NEW TABLE changed OLD TABLE other EXECUTE FUNCTION summarize();
CREATE TRIGGER u_old AFTER UPDATE ON orders REFERENCING OLD TABLE changed EXECUTE FUNCTION summarize();
CREATE TRIGGER u_plain AFTER UPDATE ON orders EXECUTE FUNCTION summarize();
CREATE TRIGGER d AFTER DELETE ON orders REFERENCING OLD TABLE changed FOR EACH ROW EXECUTE FUNCTION summarize();
CREATE TRIGGER d AFTER DELETE ON lines REFERENCING OLD TABLE changed EXECUTE FUNCTION summarize();
INSERT INTO orders SELECT n, n / 4.0 FROM generate_series(1, 5000) n;
INSERT INTO lines SELECT n, 1 FROM generate_series(1, 5) n;
UPDATE orders SET total = 0 WHERE id < 3;
INSERT INTO orders VALUES (3, 10), (0, 20) ON CONFLICT (id) DO UPDATE SET total = excluded.total;
DELETE FROM orders WHERE id IN (3, 4);
INSERT INTO orders SELECT 1, 1 WHERE false;
CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN CREATE TEMP TABLE kept AS SELECT * FROM added; RETURN NULL; END $$;
CREATE TRIGGER keep AFTER INSERT ON lines REFERENCING NEW TABLE added EXECUTE FUNCTION keep();
INSERT INTO lines VALUES (1, 2.5);
SELECT * FROM kept;
DROP TABLE lines, orders, changed;

-- Constraint triggers.
CREATE TABLE ledger (id int);
CREATE CONSTRAINT TRIGGER early AFTER INSERT ON ledger DEFERRABLE FOR EACH ROW EXECUTE FUNCTION say();
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON ledger INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.id > 0) EXECUTE FUNCTION say();
BEGIN;
INSERT INTO ledger VALUES (0), (1);
SET CONSTRAINTS early DEFERRED;
INSERT INTO ledger VALUES (2), (3);
SAVEPOINT s;
INSERT INTO ledger VALUES (4);
SET CONSTRAINTS late IMMEDIATE;
ROLLBACK TO s;
TRUNCATE ledger;
ROLLBACK TO s;
COMMIT;
BEGIN;
INSERT INTO ledger VALUES (5);
DROP TRIGGER late ON ledger;
COMMIT;
-- At the commit, what a deferred trigger defers waits for it to end.
CREATE TABLE accounts (id int PRIMARY KEY);
CREATE TABLE entries (account int REFERENCES accounts INITIALLY DEFERRED);
CREATE FUNCTION post() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO entries VALUES (NEW.id);
  IF NEW.id < 9 THEN INSERT INTO accounts VALUES (NEW.id); END IF;
  IF NEW.id = 6 THEN INSERT INTO ledger VALUES (7); END IF;
  RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER post AFTER INSERT ON ledger INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION post();
INSERT INTO ledger VALUES (6);
INSERT INTO ledger VALUES (9);
SELECT * FROM entries ORDER BY 1;
DROP TABLE ledger, entries, accounts;

-- INSTEAD OF.
CREATE TABLE stock (item text, amount int);
CREATE VIEW totals AS SELECT item, sum(amount)::int AS amount FROM stock GROUP BY item;
CREATE FUNCTION restock() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP <> 'INSERT' THEN INSERT INTO stock VALUES (OLD.item, -OLD.amount); END IF;
  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
  IF NEW.amount IS NULL THEN RETURN NULL; END IF;
  NEW.item := lower(NEW.item);
  INSERT INTO stock VALUES (NEW.*);
  RETURN NEW;
END $$;
CREATE TRIGGER whole BEFORE INSERT OR UPDATE ON totals EXECUTE FUNCTION say();
CREATE TRIGGER restock INSTEAD OF INSERT OR UPDATE ON totals FOR EACH ROW EXECUTE FUNCTION restock();
INSERT INTO totals VALUES ('Nut', 5), ('Air', NULL), ('Bolt', 7) RETURNING *;
COPY totals FROM stdin;
NUT	1
\.
UPDATE totals SET amount = amount * f FROM (VALUES ('nut', 10)) s (name, f) WHERE name = item RETURNING item, amount, f;
SELECT pg_relation_is_updatable('totals', true), pg_relation_is_updatable('totals', false);
CREATE TRIGGER unstock INSTEAD OF DELETE ON totals FOR EACH ROW EXECUTE FUNCTION restock();
MERGE INTO totals t USING (VALUES ('nut', 0), ('bolt', 1), ('Pin', 2)) s (item, amount) ON t.item = s.item
WHEN MATCHED AND s.amount = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = s.amount WHEN NOT MATCHED THEN INSERT VALUES (s.*);
CREATE VIEW few AS SELECT * FROM totals WHERE amount < 10 WITH CHECK OPTION;
INSERT INTO few VALUES ('cog', 11);
DELETE FROM few WHERE item = 'pin' RETURNING *;
SELECT * FROM totals ORDER BY item;
DROP TABLE stock CASCADE;

-- A trigger that fires itself without end.
CREATE TABLE forever (n int);
CREATE FUNCTION again() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO forever VALUES (NEW.n + 1); RETURN NULL; END $$;
CREATE TRIGGER again AFTER INSERT ON forever FOR EACH ROW EXECUTE FUNCTION again();
\set VERBOSITY sqlstate
INSERT INTO forever VALUES (1);

-- OLD and NEW have system columns, and a parent's trigger replaces a partition's own.
\set VERBOSITY terse
create table stamped (id int primary key, n int) partition by range (id);
create table stamped_low partition of stamped for values from (0) to (10);
create function find_by_ctid() returns trigger language plpgsql as $$
begin
  if tg_when = 'BEFORE' then
    raise notice 'before %: % in %', tg_op, (select s from stamped s where ctid = old.ctid), old.tableoid::regclass;
    return coalesce(new, old);
  end if;
  raise notice 'after %: % in %', tg_op, (select s from stamped s where ctid = new.ctid), new.tableoid::regclass;
  return null;
end $$;
create trigger early before update on stamped_low for each row execute function suppress_redundant_updates_trigger();
create or replace trigger early before update or delete on stamped for each row execute function find_by_ctid();
create trigger late after insert or update on stamped for each row execute function find_by_ctid();
insert into stamped values (1, 10), (2, 20);
insert into stamped values (3, 30), (2, 0) on conflict (id) do update set n = 21;
update stamped set n = n where id = 1;
delete from stamped where id = 3;
\set VERBOSITY sqlstate
do $$ begin set transaction isolation level serializable; end $$;
