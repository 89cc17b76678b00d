//go:build postgres

package replication

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestOperationOnPostgres(t *testing.T) {
	binary := program(t)
	runAll(t, map[string]func(*pair){
		"a conflict among many": func(x *pair) {
			x.mirror("CREATE TABLE t (id int PRIMARY KEY, v text)")
			x.replica.run("INSERT INTO t VALUES (300, 'own'), (400, 'own')")
			x.whileDisabled("DO $$ BEGIN FOR i IN 1..500 LOOP INSERT INTO t VALUES (i), (-i); COMMIT; END LOOP; END $$")
			hint := x.expectStop("duplicate key%")
			x.replica.expect("SELECT min(id) FROM t", "-299")
			x.replica.run(regexp.MustCompile(`ALTER SUBSCRIPTION sub SKIP \(.*?\)`).FindString(hint))
			x.replica.await("SELECT min(id), count(*) FILTER (WHERE id = -300) FROM t", "-399|0")
			x.expectStop("duplicate key%")
			x.replica.run("DELETE FROM t WHERE id = 400")
			x.expectSame("(SELECT * FROM t WHERE abs(id) <> 300)")
			x.replica.expect("SELECT subskiplsn FROM pg_subscription", "0/0")
		},
		"missing rows": func(x *pair) {
			x.mirror(small)
			x.replica.run("ALTER SUBSCRIPTION sub SET (disable_on_error)", "DELETE FROM t")
			x.source.run("DELETE FROM t WHERE id = 1")
			x.settle()
			x.source.run("UPDATE t SET n = 5")
			x.replica.await("SELECT state, last_error LIKE '%update_missing' FROM gpgo_subscriptions", "disabled|t")
			x.replica.run(resync)
			x.expectSame("t")
		},
		"a lost slot": func(x *pair) {
			x.mirror(small)
			slot := "'" + x.slot + "'"
			for _, c := range []struct{ loss, message string }{
				{"SELECT pg_drop_replication_slot(" + slot + ")", "%does not exist"},
				{"SELECT pg_replication_slot_advance(" + slot + ", pg_current_wal_flush_lsn())", "%that are missing here"},
			} {
				x.replica.run("ALTER SUBSCRIPTION sub DISABLE")
				x.source.await("SELECT active FROM pg_replication_slots WHERE slot_name = "+slot, "f")
				x.source.run("UPDATE t SET n = n + 1; INSERT INTO t SELECT max(id) + 1 FROM t", c.loss)
				x.replica.run("ALTER SUBSCRIPTION sub ENABLE")
				if hint := x.expectStop(c.message); !strings.Contains(hint, resync) {
					x.t.Errorf("the hint is %s", hint)
				}
				x.replica.run(resync)
				x.expectSame("t")
			}
			x.replica.run("DROP SUBSCRIPTION sub")
			x.source.await("SELECT count(*) FROM pg_replication_slots WHERE database = current_database()", "0")
		},
		"a restored backup": func(x *pair) {
			x.mirror(small)
			restored := filepath.Join(x.t.TempDir(), "backup")
			runProgram(x.t, binary, "backup", restored, "--dsn", x.url)
			copied := connect(x.t, rig.Start(x.t, gpgo.Config{Dir: restored, SocketDirs: []string{}}))
			copied.await("SELECT state, last_error LIKE '%is a copy%' FROM gpgo_subscriptions", "disabled|t")
			copied.fails(resync, "55006")
			copied.run("ALTER SUBSCRIPTION sub SET (slot_name = "+x.slot+"_copy)", resync)
			x.source.run("UPDATE t SET n = 7")
			x.expectSame("t")
			copied.await("SELECT sum(n) FROM t", "14")

			again := filepath.Join(x.t.TempDir(), "backup")
			runProgram(x.t, binary, "backup", again, "--dsn", x.url)
			connect(x.t, rig.Start(x.t, gpgo.Config{Dir: again, SocketDirs: []string{}})).run("DROP SUBSCRIPTION sub")
			x.source.expect("SELECT active FROM pg_replication_slots WHERE slot_name = '"+x.slot+"'", "t")
		},
		"a dump": func(x *pair) {
			x.mirror(small)
			if x.version < 17 { // whose pg_dump refuses a newer server
				return
			}
			dump, err := exec.Command(filepath.Join(os.Getenv("PG_BIN"), "pg_dump"), "--inserts", x.url).Output()
			rig.Must(x.t, err)
			copied := connect(x.t, rig.Start(x.t, gpgo.Config{SocketDirs: []string{}}))
			copied.run(regexp.MustCompile(`(?m)^\\.*$`).ReplaceAllString(string(dump), ""))
			copied.expect("SELECT subenabled, subslotname FROM pg_subscription", "f|"+x.slot)
			copied.run("DROP SUBSCRIPTION sub")
			x.source.run("UPDATE t SET n = 7")
			x.expectSame("t")
		},
		"privileges": func(x *pair) {
			x.source.run(small, "CREATE ROLE guarded LOGIN REPLICATION PASSWORD 'hunter2'; GRANT SELECT ON t TO guarded; CREATE PUBLICATION pub FOR TABLE t")
			create := func(login string) string {
				return fmt.Sprintf("CREATE SUBSCRIPTION sub CONNECTION '%s %s' PUBLICATION pub WITH (create_tables, slot_name = %s)", x.address, login, x.slot)
			}
			x.replica.run("CREATE ROLE ann; CREATE ROLE bob; GRANT CREATE ON DATABASE postgres TO ann; GRANT CREATE ON SCHEMA public TO ann; SET ROLE ann")
			x.replica.fails(create("user=guarded password=hunter2"), "42501")
			x.replica.run("RESET ROLE; GRANT pg_create_subscription TO ann; SET ROLE ann")
			x.replica.fails(create(""), "2F003")
			x.replica.fails(create("password=unasked"), "08006")
			x.replica.run(create("user=guarded password=hunter2"))
			x.expectSame("t")
			x.replica.fails("ALTER SUBSCRIPTION sub SET (password_required = false)", "42501")
			x.replica.fails("SELECT subconninfo FROM pg_subscription", "42501")

			x.replica.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
			x.source.run("UPDATE t SET n = 7")
			x.expectStop("%row-level security%")
			x.replica.run("SET ROLE bob")
			x.replica.expect("SELECT subname, last_error FROM pg_subscription JOIN gpgo_subscriptions USING (oid)", "sub|<insufficient privilege>")
			x.replica.fails("DROP SUBSCRIPTION sub", "42501")
			x.replica.run("RESET ROLE; ALTER SUBSCRIPTION sub OWNER TO postgres; ALTER SUBSCRIPTION sub SET (run_as_owner)")
			x.expectSame("t")
		},
		"its worker": func(x *pair) {
			x.mirror(small)
			x.replica.expect("SELECT backend_type FROM pg_stat_subscription JOIN pg_stat_activity USING (pid)", "logical replication apply worker")
			x.replica.run("SELECT pg_terminate_backend(pid) FROM pg_stat_subscription", "ALTER SUBSCRIPTION sub RENAME TO other")
			x.source.run("UPDATE t SET n = 7")
			x.expectSame("t")
			x.replica.run("ALTER SUBSCRIPTION other CONNECTION '" + x.address + " dbname=absent'")
			x.replica.await("SELECT state, last_error_code FROM gpgo_subscriptions", "retrying|08006")
			x.replica.fails("DROP SUBSCRIPTION other", "08006")
			x.replica.run("ALTER SUBSCRIPTION other DISABLE", "ALTER SUBSCRIPTION other SET (slot_name = NONE)", "DROP SUBSCRIPTION other")
		},
		"gpgo follow": func(x *pair) {
			x.source.run(small, "CREATE TABLE keyless AS SELECT 1 AS n")
			args := []string{"follow", x.address, "--dsn", x.url, "--name", x.slot}
			const remedy = "ALTER TABLE public.keyless REPLICA IDENTITY FULL;"
			if out, err := exec.Command(binary, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), remedy) {
				x.t.Fatalf("%v: %s", err, out)
			}
			x.source.expect("SELECT count(*) FROM pg_publication", "0")
			x.source.run(remedy)
			for range 2 {
				x.source.run("UPDATE keyless SET n = n + 1")
				runProgram(x.t, binary, args...)
				rig.Must(x.t, differences(x.source, x.replica, "t", "keyless"))
			}
		},
		"the manual's example": func(x *pair) {
			page, err := os.ReadFile("../../docs/replication.md")
			rig.Must(x.t, err)
			blocks := regexp.MustCompile("(?s)```pgsql\n-- (.*?)\n(.*?)```\n(?:\n```text\n(.*?)\n```)?").FindAllStringSubmatch(string(page), -1)
			if len(blocks) == 0 {
				x.t.Fatal("the page has no example")
			}
			for _, block := range blocks {
				where, sql, want := x.source, strings.Replace(block[2], "host=db dbname=shop user=replica password=secret", x.address, 1), block[3]
				if strings.Contains(block[1], "gpgo") {
					where = x.replica
				}
				if want == "" {
					where.run(sql)
				} else {
					where.await(sql, want)
				}
			}
		},
	})
}

// program builds the binary for a test.
func program(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "gpgo")
	if out, err := exec.Command("go", "build", "-o", path, "../../cmd/gpgo").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func runProgram(t *testing.T, binary string, args ...string) {
	if out, err := exec.Command(binary, args...).CombinedOutput(); err != nil {
		t.Fatalf("gpgo %s: %v: %s", args[0], err, out)
	}
}
