//go:build postgres

package replication

import "testing"

// large is SQL for a value that the source stores out of line.
const large = "(SELECT string_agg(md5(g::text), '') FROM generate_series(1, 300) g)"

func TestChangesOnPostgres(t *testing.T) {
	runAll(t, map[string]func(*pair){
		"keys that change": func(x *pair) {
			x.mirror("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT g, g FROM generate_series(1, 9) g")
			x.whileDisabled(
				"UPDATE t SET id = 0 WHERE id = 1; UPDATE t SET id = 1 WHERE id = 2; UPDATE t SET id = 2 WHERE id = 0",
				"DELETE FROM t WHERE id = 3", "UPDATE t SET id = 3 WHERE id = 4", "INSERT INTO t VALUES (4, 'again')",
				"INSERT INTO t VALUES (20, 'brief')", "UPDATE t SET id = 21 WHERE id = 20", "DELETE FROM t WHERE id = 21",
				"UPDATE t SET v = NULL WHERE id = 5", "DELETE FROM t WHERE id = 5", "INSERT INTO t VALUES (5, E'\\\\N\\t\\n')")
			x.expectSame("t")
		},
		"unchanged large values": func(x *pair) {
			x.mirror(`CREATE TABLE t (id int PRIMARY KEY, n int, doc text); INSERT INTO t SELECT g, 0, g || ` + large + ` FROM generate_series(1, 200) g;
				CREATE TABLE whole_rows AS TABLE t; ALTER TABLE whole_rows REPLICA IDENTITY FULL`)
			x.whileDisabled("UPDATE t SET n = 1", "UPDATE t SET id = -id WHERE id < 5", "UPDATE t SET doc = 'x' || doc WHERE id % 3 = 0",
				"UPDATE t SET n = 2 WHERE id % 2 = 0", "INSERT INTO t VALUES (999, 0, "+large+")", "UPDATE t SET n = 3 WHERE id = 999",
				"UPDATE whole_rows SET n = 1", "UPDATE whole_rows SET n = 2 WHERE id < 9")
			x.expectSame("t", "whole_rows")
		},
		"full identity": func(x *pair) {
			x.mirror(`CREATE TABLE t (a int, n numeric, f float8, j json, p point); ALTER TABLE t REPLICA IDENTITY FULL;
				INSERT INTO t SELECT nullif(g % 3, 0), (ARRAY[1.0, 1.00, NULL])[g % 4], (ARRAY['0', '-0', 'NaN'])[g % 5]::float8,
					CASE WHEN g % 2 = 0 THEN '{"a":  1}'::json END, '(1,2)' FROM generate_series(1, 9000) g`)
			x.whileDisabled("DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE scale(n) = 2 LIMIT 100)",
				"UPDATE t SET a = 1 WHERE ctid IN (SELECT ctid FROM t WHERE a IS NULL AND f::text = '-0' LIMIT 70)",
				"INSERT INTO t SELECT * FROM t LIMIT 50", "DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE a = 1 ORDER BY ctid DESC LIMIT 500)")
			x.expectSame("t")
		},
		"types": func(x *pair) {
			x.mirror(`CREATE SCHEMA "Odd one"; CREATE EXTENSION hstore; CREATE TYPE "Odd one".mood AS ENUM ('sad', 'it''s ok');
				CREATE DOMAIN price AS numeric(6, 2) CHECK (VALUE > 0); CREATE TYPE line_item AS (m "Odd one".mood, p price[]);
				CREATE TYPE span AS RANGE (subtype = float8);
				CREATE TABLE "Odd one"."T; x" ("select" text COLLATE "C" PRIMARY KEY, m "Odd one".mood[], p price, l line_item, s span, h hstore,
					at timestamptz, i interval, b bytea, u uuid, j jsonb, c char(3), cash money, twice numeric GENERATED ALWAYS AS (p * 2) STORED);
				INSERT INTO "Odd one"."T; x" VALUES (U&'\FEFFa', '{sad,NULL}', 1.5, '(sad,"{1,2}")', '[0.1,2)', 'a=>b', '2020-01-01 10:00+05',
					'-1 day 2 hours', '\x00ff', md5('')::uuid, '{"a": [1]}', 'a', 12.5)`)
			const table = `"Odd one"."T; x"`
			x.source.run(`ALTER TYPE "Odd one".mood ADD VALUE 'new' BEFORE 'sad'`,
				`INSERT INTO `+table+` SELECT 'b', '{new}', p, l, s, h, at, i, b, u, j, c, cash FROM `+table, "UPDATE "+table+" SET p = 7")
			x.expectSame(table, `(SELECT enum_range(NULL::"Odd one".mood))`)
		},
		"truncate under a view": func(x *pair) {
			x.mirror("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (id int REFERENCES t); INSERT INTO t VALUES (1), (2); INSERT INTO u VALUES (1)")
			x.replica.run("CREATE INCREMENTAL MATERIALIZED VIEW total AS SELECT sum(id) FROM t")
			x.whileDisabled("INSERT INTO t VALUES (3)", "TRUNCATE t CASCADE; INSERT INTO t VALUES (1), (40)")
			x.expectSame("t", "u")
			x.replica.expect("TABLE total", "41")
		},
		"row filters and column lists": func(x *pair) {
			if x.version < 15 {
				return
			}
			x.source.run(`CREATE TABLE t (id int PRIMARY KEY, v text, secret text); INSERT INTO t SELECT g, g, 'x' FROM generate_series(1, 30) g;
				CREATE PUBLICATION pub FOR TABLE t (id, v) WHERE (id < 10); CREATE PUBLICATION more FOR TABLE t (id, v) WHERE (id > 25)`)
			x.subscribe(", create_tables = true")
			x.settle()
			x.replica.run("ALTER SUBSCRIPTION sub ADD PUBLICATION more")
			x.source.run("UPDATE t SET id = 100 WHERE id = 15", "DELETE FROM t WHERE id = 12", "UPDATE t SET id = 12 WHERE id = 2")
			x.replica.await("SELECT * FROM t ORDER BY id", x.source.run("SELECT id, v FROM t WHERE id < 10 OR id > 25 ORDER BY id"))
		},
		"partitions published one by one": func(x *pair) {
			x.mirror(`CREATE TABLE t (id int, day int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
				CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10) PARTITION BY HASH (id);
				CREATE TABLE t1a PARTITION OF t1 FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE t1b PARTITION OF t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
				INSERT INTO t SELECT g, g % 10 FROM generate_series(1, 50) g`)
			x.source.run("CREATE TABLE t2 PARTITION OF t DEFAULT", "UPDATE t SET day = day + 5", "ALTER TABLE t ADD note text DEFAULT 'old'", "TRUNCATE t1a")
			x.expectSame("t", "t1", "t2")
			x.source.run("DROP TABLE t2")
			x.expectStop("%is a partition, and has left%")
			x.replica.run("DROP TABLE t2")
			x.source.run("UPDATE t SET note = id")
			x.expectSame("t")
		},
		"partitions published as their root": func(x *pair) {
			x.source.run(`CREATE TABLE t (id int PRIMARY KEY, v int) PARTITION BY RANGE (id); CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10);
				INSERT INTO t VALUES (1, 1), (2, 2); CREATE PUBLICATION pub FOR ALL TABLES WITH (publish_via_partition_root)`)
			x.replica.run(`CREATE TABLE t (v bigint, id int PRIMARY KEY, own text DEFAULT 'mine') PARTITION BY LIST ((id % 2));
				CREATE TABLE even PARTITION OF t FOR VALUES IN (0); CREATE TABLE odd PARTITION OF t DEFAULT`)
			x.subscribe(", create_tables = true")
			x.settle()
			x.replica.run("UPDATE t SET own = 'edited' WHERE id = 1")
			x.source.run("CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (10) TO (20)", "UPDATE t SET id = 4 WHERE id = 1", "UPDATE t SET id = 11 WHERE id = 2")
			x.replica.await("SELECT tableoid::regclass, * FROM t ORDER BY id", "even|1|4|edited\nodd|2|11|mine")
			x.source.run("CREATE TABLE t3 (LIKE t); INSERT INTO t3 VALUES (25, 25); ALTER TABLE t ATTACH PARTITION t3 FOR VALUES FROM (20) TO (30)")
			x.expectStop("%has had a partition attached")
			x.replica.run(resync)
			x.expectSame("(SELECT id, v FROM t)")
		},
		"history": func(x *pair) {
			x.source.run("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'); CREATE PUBLICATION pub FOR TABLE t")
			x.subscribe(", create_tables = true, history = true")
			x.settle()
			x.source.run("UPDATE t SET v = 'c' WHERE id = 1; DELETE FROM t WHERE id = 2")
			x.expectSame("t")
			const first = "(SELECT min(instant) FROM table_timeline('t'))"
			x.replica.expect("SELECT * FROM table_as_of('t', "+first+") ORDER BY id", "1|a\n2|b")
			x.replica.expect("SELECT op, before->>'v', after->>'v' FROM table_changes('t', 'cdc', "+first+") ORDER BY op", "d|b|\nu|a|c")
		},
		"triggers": func(x *pair) {
			x.mirror("CREATE TABLE t (id int PRIMARY KEY)")
			x.replica.run(`CREATE ROLE keeper; CREATE TABLE seen (n serial, what text); GRANT ALL ON seen, seen_n_seq TO keeper; ALTER TABLE t OWNER TO keeper;
				CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
				BEGIN INSERT INTO public.seen (what) VALUES (concat_ws(' ', tg_name, tg_op, current_user)); RETURN NULL; END $$;
				CREATE TRIGGER usual AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();
				CREATE TRIGGER each AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION note();
				CREATE TRIGGER whole AFTER INSERT OR TRUNCATE ON t EXECUTE FUNCTION note();
				ALTER TABLE t ENABLE REPLICA TRIGGER each, ENABLE ALWAYS TRIGGER whole`)
			x.whileDisabled("INSERT INTO t VALUES (1)", "UPDATE t SET id = 2", "DELETE FROM t", "TRUNCATE t", "INSERT INTO t VALUES (3)")
			x.replica.await("SELECT string_agg(what, ', ' ORDER BY n) FROM seen",
				"each INSERT keeper, each UPDATE keeper, each DELETE keeper, whole TRUNCATE keeper, each INSERT keeper")
		},
		"a copy in parts, and a large transaction": func(x *pair) {
			x.mirror("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT g, repeat('v', 200) FROM generate_series(1, 60000) g")
			x.replica.expect("SELECT tables_copied, rows_copied FROM gpgo_subscriptions", "1|60000")
			x.source.run(`BEGIN; UPDATE t SET id = -id; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; UPDATE t SET v = id WHERE id % 2 = 0;
				DELETE FROM t WHERE id % 3 = 0; PREPARE TRANSACTION 'large'`, "COMMIT PREPARED 'large'")
			x.settle()
			x.expectSame("t")
		},
		"an idle publication": func(x *pair) {
			x.source.run("CREATE TABLE t (id int); CREATE TABLE busy (id int); CREATE PUBLICATION pub FOR TABLE t")
			x.subscribe(", create_tables = true")
			x.settle()
			end := x.source.run("INSERT INTO busy SELECT generate_series(1, 10000)", "SELECT pg_current_wal_flush_lsn()")
			x.source.await("SELECT confirmed_flush_lsn >= '"+end+"' FROM pg_replication_slots WHERE slot_name = '"+x.slot+"'", "t")
			x.replica.await("SELECT lag_bytes, lag_seconds FROM gpgo_subscriptions", "0|0")
		},
	})
}
