package format1

import (
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/regress/frozen"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/storage"
)

// disksAfterCrashes opens the frozen directory for the first time, and returns what a loss of power would have left before each of its writes.
func disksAfterCrashes(t *testing.T) (disks []*vfs.MemFS) {
	fs := vfs.NewCrashableMem()
	_, err := vfs.Clone(vfs.Default, fs, frozen.Copy(t), "/db", vfs.CloneSync)
	rig.Must(t, err)
	root, err := fs.OpenDir("/")
	rig.Must(t, err)
	rig.Must(t, root.Sync())

	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 1))
	watched := errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			disks = append(disks, fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * random.IntN(3), RNG: random}))
		}
		return nil
	}))
	store, err := storage.Open("/db", storage.Options{FS: watched, Logger: slog.New(slog.DiscardHandler)})
	rig.Must(t, err)
	rig.Must(t, store.Close())
	return disks
}

func TestACrashInTheFirstStartLosesNothing(t *testing.T) {
	const contents = `select concat_ws(' ', (select md5(string_agg(e::text, '' order by id)) from everything e), (select sum(id) from loaded),
		(select sum(fare) from trips), (select sum(sum) from v_of_view), (select count(*) from pg_class))`
	want := answer(t, frozen.Copy(t), "", contents)
	disks := disksAfterCrashes(t)
	if len(disks) < 10 {
		t.Fatalf("the first start wrote only %d times", len(disks))
	}
	for at := 0; at < len(disks); at += rig.Scale(5, 1) {
		dir := filepath.Join(t.TempDir(), "db")
		_, err := vfs.Clone(disks[at], vfs.Default, "/db", dir)
		rig.Must(t, err)
		if got := answer(t, dir, "", contents); got != want {
			t.Fatalf("after a crash before write %d, the directory has %s and not %s", at, got, want)
		}
		frozen.Check(t, dir)
		rig.Must(t, os.RemoveAll(dir))
	}
}
