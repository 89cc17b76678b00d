//go:build postgres

package replication

import (
	"cmp"
	"testing"
)

const small = "CREATE TABLE t (id int PRIMARY KEY, v varchar(5), n int); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2)"

const partitioned = `CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY LIST (id); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
	CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2); INSERT INTO t VALUES (1, 'a'), (2, 'b')`

// copiedAt tells whether a table has been copied again.
const copiedAt = "SELECT srsublsn FROM pg_subscription_rel WHERE srrelid = 't'::regclass"

func TestSchemaChangesOnPostgres(t *testing.T) {
	scenarios := map[string]func(*pair){
		"in place": func(x *pair) {
			x.mirror(small)
			before := x.replica.run(copiedAt)
			x.whileDisabled("INSERT INTO t VALUES (3, 'c', 3)", "ALTER TABLE t ADD tags text[] DEFAULT '{a,\"b c\"}', ADD empty date",
				"INSERT INTO t VALUES (4, 'd', 4, NULL)", "ALTER TABLE t ALTER v TYPE text, ALTER tags SET DEFAULT '{}'", "UPDATE t SET v = 'much longer' WHERE id = 1")
			x.expectSame("t")
			x.source.run("ALTER TABLE t ADD unwritten int DEFAULT 7")
			x.expectSame("t")
			x.replica.expect(copiedAt, before)
		},
		"rewritten": func(x *pair) {
			x.mirror(small)
			x.source.run("ALTER TABLE t ADD token float8 DEFAULT random()", "INSERT INTO t VALUES (3)")
			x.expectSame("t")
			x.source.run("ALTER TABLE t ALTER n TYPE bigint USING n * 10000000000", "INSERT INTO t VALUES (4)")
			x.expectSame("t")
			x.whileDisabled("ALTER TABLE t ADD brief int", "UPDATE t SET brief = id", "ALTER TABLE t RENAME brief TO lasting")
			x.expectSame("t")
		},
		"tables that join": func(x *pair) {
			x.source.run(small, "CREATE TABLE u AS TABLE t; ALTER TABLE u REPLICA IDENTITY FULL; CREATE PUBLICATION pub FOR TABLE t")
			x.subscribe(", create_tables = true")
			x.source.run("ALTER PUBLICATION pub ADD TABLE u")
			x.expectSame("t", "u")
			x.source.run("ALTER PUBLICATION pub DROP TABLE u", "UPDATE u SET n = 9")
			x.replica.await("SELECT srrelid::regclass FROM pg_subscription_rel", "t")
			x.source.run("ALTER PUBLICATION pub ADD TABLE u")
			x.expectSame("u")
			x.replica.run("DROP TABLE t")
			x.expectSame("t")
		},
		"changes that the stream lacks": func(x *pair) {
			x.source.run(small, "CREATE TABLE wide (id int PRIMARY KEY, v text); CREATE PUBLICATION pub FOR TABLE t; CREATE PUBLICATION whole FOR ALL TABLES")
			x.subscribe(", create_tables = true")
			x.settle()
			before := x.replica.run(copiedAt)
			x.whileDisabled("VACUUM FULL t", "TRUNCATE t", "INSERT INTO t VALUES (1, 'a', 1)")
			x.settle()
			x.whileDisabled("ALTER TABLE t ALTER n SET DEFAULT 0")
			x.settle()
			x.replica.expect(copiedAt, before)
			x.source.run("ALTER TABLE t ALTER n TYPE int USING n * 100")
			x.expectSame("t")
			x.whileDisabled("ALTER PUBLICATION pub DROP TABLE t", "INSERT INTO t VALUES (2)", "ALTER PUBLICATION pub ADD TABLE t")
			x.expectSame("t")
			x.replica.run("ALTER SUBSCRIPTION sub SET PUBLICATION whole")
			x.settle()
			x.whileDisabled("ALTER TABLE wide SET UNLOGGED", "INSERT INTO wide VALUES (1, 'bulk')", "ALTER TABLE wide SET LOGGED")
			x.expectSame("wide")
		},
		"a partition truncated under its root": func(x *pair) {
			x.source.run(partitioned, "CREATE PUBLICATION pub FOR TABLE t WITH (publish_via_partition_root)")
			x.subscribe(", create_tables = true")
			x.settle()
			x.source.run("TRUNCATE t1")
			x.expectSame("t")
		},
		"partitions that come and go": func(x *pair) {
			x.mirror(partitioned + "; CREATE TABLE fresh (LIKE t INCLUDING ALL); INSERT INTO fresh VALUES (1, 'fresh')")
			x.source.run("ALTER TABLE t DETACH PARTITION t1; ALTER TABLE t ATTACH PARTITION fresh FOR VALUES IN (1, 3)", "INSERT INTO t VALUES (3, 'new')")
			x.expectSame("t", "t1")
			x.replica.run("CREATE TABLE other (LIKE t INCLUDING ALL); INSERT INTO other TABLE t2; ALTER TABLE t EXCHANGE PARTITION FOR (2) WITH TABLE other")
			x.source.run("UPDATE t SET v = 'later'")
			x.expectSame("t")
			x.replica.expect("SELECT v FROM other", "b")
		},
		"altered types": func(x *pair) {
			x.mirror(`CREATE TYPE state AS ENUM ('active', 'closed'); CREATE TYPE place AS (x int);
				CREATE TABLE t (id int PRIMARY KEY, s state, p place); INSERT INTO t VALUES (1, 'active', '(1)')`)
			x.whileDisabled("INSERT INTO t VALUES (2, 'active')", "ALTER TYPE state RENAME VALUE 'active' TO 'legacy'",
				"ALTER TYPE state ADD VALUE 'active'", "INSERT INTO t VALUES (3, 'active')")
			x.expectSame("t", "(SELECT enum_range(NULL::state))")
			x.whileDisabled("INSERT INTO t VALUES (4, NULL, '(4)')", "ALTER TYPE place ADD ATTRIBUTE y int", "INSERT INTO t VALUES (5, NULL, '(5,5)')")
			x.expectSame("t")
		},
		"a resync leaves no column behind": func(x *pair) {
			x.mirror(small)
			x.source.run("ALTER TABLE t RENAME v TO w")
			x.expectStop("%has lost its column%")
			x.replica.fails(resync, "55000")
			x.replica.run("ALTER TABLE t RENAME v TO w", resync)
			x.expectSame("t")
		},
		"a missing type": func(x *pair) {
			x.source.run("CREATE TABLE t (id int PRIMARY KEY, c circle); INSERT INTO t VALUES (1, '<(0,0),1>'); CREATE PUBLICATION pub FOR TABLE t")
			x.replica.fails("CREATE SUBSCRIPTION sub CONNECTION '"+x.address+"' PUBLICATION pub WITH (create_tables)", "0A000")
			x.source.expect("SELECT count(*) FROM pg_replication_slots WHERE database = current_database()", "0")
			x.replica.run("CREATE TABLE t (id int PRIMARY KEY, c text)")
			x.subscribe(", create_tables = true")
			x.expectSame("t")
		},
		"rows from elsewhere": func(x *pair) {
			x.replica.run("CREATE TABLE t (id int PRIMARY KEY, v varchar(5), n int); INSERT INTO t VALUES (50, 'own', 0)")
			x.mirror(small)
			x.source.run("ALTER TABLE t ADD token serial")
			x.expectStop("%rows from elsewhere")
			x.replica.expect("SELECT count(*) FROM t", "3")
		},
		"a table of two subscriptions": func(x *pair) {
			x.source.run(small, "CREATE PUBLICATION pub FOR TABLE t")
			x.subscribe(", create_tables = true")
			x.settle()
			x.replica.run("CREATE SUBSCRIPTION second CONNECTION '" + x.address + "' PUBLICATION pub WITH (slot_name = NONE, enabled = false, create_slot = false)")
			x.source.run("ALTER TABLE t ADD token serial")
			x.replica.await("SELECT last_error LIKE '%rows from elsewhere' FROM gpgo_subscriptions WHERE name = 'sub'", "t")
		},
		"tables of the user's": func(x *pair) {
			x.source.run(small, "CREATE PUBLICATION pub FOR ALL TABLES")
			x.replica.fails("CREATE SUBSCRIPTION sub CONNECTION '"+x.address+"' PUBLICATION pub", "42P01")
			x.replica.run("CREATE TABLE t (id int, v text, n int); CREATE TABLE u (id int)")
			x.subscribe("")
			x.settle()
			x.source.run("CREATE TABLE u (id int); INSERT INTO u VALUES (1)", "ALTER TABLE t ADD more int; UPDATE t SET more = id")
			x.expectStop("%missing replicated column%")
			x.replica.run("ALTER TABLE t ADD more int")
			x.expectSame("t")
			x.replica.expect("TABLE u", "")
			x.replica.run("ALTER SUBSCRIPTION sub REFRESH PUBLICATION")
			x.expectSame("u")
		},
	}
	// Each of these stops the subscription after the changes before it, until its user does the same or what else is named.
	for name, c := range map[string]struct{ change, message, remedy, table string }{
		"a dropped column":  {change: "ALTER TABLE t DROP v", message: `%has lost its column "v"`},
		"a renamed column":  {change: "ALTER TABLE t RENAME v TO w", message: `%has lost its column "v"`},
		"a narrowed column": {change: "ALTER TABLE t ALTER n TYPE smallint", message: "%to smallint"},
		"a renamed table":   {change: "ALTER TABLE t RENAME TO u", message: `%was "public.t" before`, table: "u"},
		"another key":       {change: "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, n)", message: "%has another key"},
		"a replaced table":  {change: "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, n int)", message: "%replaced by another", remedy: "DROP TABLE t"},
	} {
		scenarios[name] = func(x *pair) {
			x.mirror(small)
			table := cmp.Or(c.table, "t")
			x.whileDisabled("INSERT INTO t VALUES (3, 'c', 3)", c.change, "INSERT INTO "+table+" (id, n) VALUES (4, 4)")
			x.expectStop(c.message)
			x.replica.expect("SELECT id FROM t ORDER BY 1", "1\n2\n3")
			x.replica.run(cmp.Or(c.remedy, c.change))
			x.expectSame(table)
		}
	}
	runAll(t, scenarios)
}
