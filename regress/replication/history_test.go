//go:build postgres

package replication

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

// A source that has lost changes must stop the subscription for good, however far its log then grows.
func TestASourceThatGoesBackOnPostgres(t *testing.T) {
	for name, isFailover := range map[string]bool{"restore": false, "failover": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startPostgres(t)
			x := server.newPair(t)
			x.mirror(small)
			x.source.run("CHECKPOINT")
			server.kill()
			saved := filepath.Join(t.TempDir(), "saved")
			rig.Must(t, exec.Command("cp", "-a", server.dir, saved).Run())
			server.start()
			x.source = connect(t, x.address)
			x.source.run("INSERT INTO t SELECT generate_series(100, 3000)")
			x.expectSame("t")

			x.replica.run("ALTER SUBSCRIPTION sub DISABLE")
			server.kill()
			rig.Must(t, os.RemoveAll(server.dir))
			rig.Must(t, exec.Command("cp", "-a", saved, server.dir).Run())
			if isFailover {
				rig.Must(t, os.WriteFile(filepath.Join(server.dir, "standby.signal"), nil, 0o644))
			}
			server.start()
			x.source = connect(t, x.address)
			if isFailover {
				x.source.run("SELECT pg_promote()")
			} else {
				x.replica.run("ALTER SUBSCRIPTION sub ENABLE")
				x.expectStop("%whose log ends%")
			}
			x.source.run("INSERT INTO t VALUES (3)", "SELECT count(pg_logical_emit_message(true, 'filler', repeat('x', 1000))) FROM generate_series(1, 20000)")
			x.replica.run("ALTER SUBSCRIPTION sub ENABLE")
			x.expectStop("%has lost changes which are here%")
			x.replica.run(resync)
			x.expectSame("t")
		})
	}
}
