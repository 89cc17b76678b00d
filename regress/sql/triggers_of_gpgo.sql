-- requires: gpgo
-- Triggers on keyed tables, and under incremental views.
CREATE FUNCTION say() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE '% % %: % -> %', TG_WHEN, TG_OP, TG_LEVEL, OLD, NEW;
  RETURN coalesce(NEW, OLD);
END $$;
CREATE TABLE trips (id int, version int, _hoodie_is_deleted bool) WITH (record_key = 'id', ordering_field = 'version');
INSERT INTO trips VALUES (1, 5), (2, 5), (3, 5);
CREATE TRIGGER b BEFORE INSERT OR UPDATE OR DELETE ON trips FOR EACH ROW EXECUTE FUNCTION say();
CREATE TRIGGER a AFTER INSERT OR UPDATE OR DELETE ON trips FOR EACH ROW EXECUTE FUNCTION say();
CREATE TRIGGER s AFTER INSERT OR UPDATE OR DELETE ON trips EXECUTE FUNCTION say();
-- A newer row, an older one, a tombstone, and a new key twice.
INSERT INTO trips VALUES (1, 6, NULL), (2, 4, NULL), (3, 6, true), (4, 1, NULL), (4, 2, NULL);
UPDATE trips SET _hoodie_is_deleted = id = 1 WHERE id < 3;
SELECT * FROM trips ORDER BY id;

CREATE TABLE sales (id int, amount int);
CREATE TABLE fees (id int, amount int);
CREATE INCREMENTAL MATERIALIZED VIEW sold AS SELECT count(*), sum(amount) FROM sales;
CREATE INCREMENTAL MATERIALIZED VIEW charged AS SELECT count(*), sum(amount) FROM fees;
CREATE FUNCTION cap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.amount < 0 THEN RETURN NULL; END IF;
  NEW.amount := least(NEW.amount, 100);
  RETURN NEW;
END $$;
CREATE FUNCTION charge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO fees VALUES (NEW.id, NEW.amount / 10); RETURN NULL; END $$;
CREATE TRIGGER cap BEFORE INSERT ON sales FOR EACH ROW EXECUTE FUNCTION cap();
CREATE CONSTRAINT TRIGGER charge AFTER INSERT ON sales INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION charge();
INSERT INTO sales VALUES (1, 50), (2, -1), (3, 500);
SELECT * FROM sold, charged;
-- A rewrite changes no row, and fires nothing.
ALTER TABLE sales SET DISTRIBUTED REPLICATED;
INSERT INTO sales VALUES (4, 10);
SELECT * FROM sold, charged;
