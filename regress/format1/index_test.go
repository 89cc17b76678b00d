package format1

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/gpgo/gpgo/regress/frozen"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestFrozenDirectoryGainsItsIndexes(t *testing.T) {
	dir := frozen.Copy(t)
	frozen.Serve(t, dir, 2, func(url string) {
		var table string
		rig.Must(t, rig.Connect(t, url).QueryRow(t.Context(), "select 'loaded'::regclass::oid::text").Scan(&table))
		const files = 3
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			stored, err := filepath.Glob(filepath.Join(dir, "data", table+"-*.index"))
			if rig.Must(t, err); len(stored) >= files {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("the only index files are %q", stored)
			}
		}
	})
	frozen.Check(t, dir)

	const ids = "select string_agg(id::text, ' ' order by id) from loaded where id between 4001 and 4020"
	scanned := answer(t, dir, "alter role postgres set gpgo.disabled_rules = index_scans;", ids)
	indexed := answer(t, dir, "alter role postgres reset all; alter role postgres set enable_seqscan = off;", ids)
	if indexed != scanned {
		t.Errorf("the index has %s, and the table %s", indexed, scanned)
	}
}
