//go:build browser

package console

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/gpgo/gpgo"
)

// TestPages runs console/web/test against a server with some of everything in it.
func TestPages(t *testing.T) {
	s := start(t, gpgo.Config{Password: "admin", MemoryLimit: 64 << 20, Archive: t.TempDir()})
	s.exec(`
		create table sales as select i as id, date '2024-01-01' + i % 30 as day, 'region ' || i % 4 as region, i % 100 as amount, md5(i::text) as note
		from generate_series(1, 300000) i distributed by (id);
		create table lopsided as select 1 as k from generate_series(1, 5000) distributed by (k);
		create table events (n int) partition by range (n) (start (0) end (30) every (10));
		insert into events select generate_series(0, 29);
		create table "<img src=x onerror=alert(1)>" ("<b>bold</b>" int);
		create incremental materialized view takings as select region, sum(amount) from sales group by 1;
		create materialized view unfilled as select 1 with no data;
		grant select on sales to ann`)
	s.exec(fmt.Sprintf("alter table lopsided set (publish = 'iceberg', publish_location = '%s')", t.TempDir()))

	npm := exec.CommandContext(t.Context(), "npm", "test", "--silent")
	npm.Dir, npm.Env = "../../console/web", append(os.Environ(), "CONSOLE_URL="+s.url)
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
