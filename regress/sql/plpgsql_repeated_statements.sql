-- A statement that a loop runs again keeps its operators, and nothing of its last run.
CREATE TABLE parents (id int PRIMARY KEY, name text, doubled int GENERATED ALWAYS AS (id * 2) STORED);
CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE log (note text);
CREATE FUNCTION parent_count() RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT count(*) FROM parents); END $$;
CREATE FUNCTION logged() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO log VALUES (concat_ws(' ', TG_WHEN, TG_LEVEL, NEW.id, CASE WHEN TG_LEVEL = 'ROW' THEN 'row' END));
	RETURN NEW;
END $$;
CREATE TRIGGER a BEFORE INSERT ON children EXECUTE FUNCTION logged();
CREATE TRIGGER b AFTER INSERT ON children FOR EACH ROW EXECUTE FUNCTION logged();
DO $$
DECLARE got text; n int;
BEGIN
	FOR i IN 1..4 LOOP
		INSERT INTO children VALUES (i, i);
		INSERT INTO parents VALUES (i, repeat('x', nullif(i, 2)) || parent_count());
		UPDATE parents SET name = name || i WHERE id IN (1, i) AND name LIKE repeat('x', i % 2) || '%';
		GET DIAGNOSTICS n = ROW_COUNT;
		INSERT INTO parents VALUES (1, 'y') ON CONFLICT (id) DO UPDATE SET name = parents.name || '.' RETURNING name INTO got;
		RAISE NOTICE '% %', n, got;
		SELECT name INTO got FROM parents WHERE id = 5 - i FOR UPDATE;
		RAISE NOTICE '% %', FOUND, got;
	END LOOP;
	FOR i IN 1..3 LOOP
		UPDATE parents SET id = id + 10 WHERE id = i * 10 - 9;
		BEGIN
			INSERT INTO parents VALUES (5 + i / 2, (6 / (3 - i))::text);
		EXCEPTION WHEN OTHERS THEN RAISE NOTICE '%', SQLERRM;
		END;
	END LOOP;
END $$;
TABLE parents ORDER BY id;
TABLE children ORDER BY id;
SELECT note, count(*) FROM log GROUP BY 1 ORDER BY 1;

-- Its privileges and its table may change between runs.
CREATE ROLE regress_looper;
DO $$ BEGIN
	FOR i IN 1..3 LOOP
		INSERT INTO log VALUES ('round ' || i);
		IF i = 1 THEN ALTER TABLE log ADD extra int DEFAULT 7; ELSE SET LOCAL ROLE regress_looper; END IF;
	END LOOP;
END $$;

-- A handler for query_canceled catches a timeout, and OTHERS does not.
CREATE FUNCTION patient() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	BEGIN
		INSERT INTO log VALUES ('lost');
		BEGIN
			PERFORM pg_sleep(30);
		EXCEPTION WHEN OTHERS THEN RETURN 'others';
		END;
	EXCEPTION WHEN query_canceled THEN
		INSERT INTO log VALUES (SQLERRM);
	END;
	RETURN (SELECT string_agg(note, ',') FROM log WHERE note ~ 'lost|cancel');
END $$;
SET statement_timeout = '500ms';
SELECT patient();
DO $$ BEGIN LOOP END LOOP; EXCEPTION WHEN query_canceled THEN RAISE NOTICE '%', SQLSTATE; END $$;
RESET statement_timeout;

DO $$ BEGIN SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; END $$;
CREATE FUNCTION empties() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN TRUNCATE log; RETURN NULL; END $$;
CREATE TRIGGER again BEFORE TRUNCATE ON log EXECUTE FUNCTION empties();
TRUNCATE log;
CREATE FUNCTION whose() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', OLD.tableoid::regclass; RETURN NULL; END $$;
CREATE TRIGGER whose AFTER DELETE ON children FOR EACH ROW EXECUTE FUNCTION whose();
DELETE FROM children WHERE id = 4;

GRANT SELECT ON log TO pg_database_owner;
SELECT has_table_privilege('regress_looper', 'log', 'SELECT');
BEGIN;
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I OWNER TO regress_looper', current_database()); END $$;
SET LOCAL ROLE regress_looper;
SELECT count(*) > 0, pg_has_role('pg_database_owner', 'USAGE') FROM log;
ROLLBACK;
GRANT pg_database_owner TO regress_looper;
DROP ROLE regress_looper;
