package storage

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/datadir"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string, options Options) *Store {
	t.Helper()
	s, err := Open(path, options)
	must(t, err)
	return s
}

func noRules(*Store, *catalog.Table) error { return nil }

// fill commits a table with some files and a tail.
func fill(t testing.TB, s *Store, name string) (*catalog.Table, contents) {
	t.Helper()
	w, rows, txn := workload{random: rand.New(rand.NewPCG(1, 2))}, contents{}, s.Begin()
	def, err := createTable(txn, name, catalog.Hashed)
	must(t, err)
	must(t, w.insert(txn, def, rows, 10, 10))
	must(t, txn.Commit(ctx))
	for range 3 {
		txn = s.Begin()
		must(t, w.insert(txn, def, rows, 1, 2))
		must(t, txn.Commit(ctx))
	}
	return def, rows
}

func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(os.DirFS(dir), path)
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func glob(t *testing.T, dir, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, dir, err)
	}
	return paths
}

// flip damages a byte at some share of a file's length.
func flip(t *testing.T, path string, share float64) {
	data, err := os.ReadFile(path)
	must(t, err)
	data[int(share*float64(len(data)))] ^= 0x10
	must(t, os.WriteFile(path, data, 0o600))
}

func TestRefusedDirectoriesAreLeftUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		harm func(dir string)
		want string
	}{
		"newer format": {func(dir string) {
			must(t, os.WriteFile(filepath.Join(dir, datadir.FormatFile), []byte("gpgo data directory, format 3\n"), 0o600))
		}, "format 3"},
		"foreign":          {func(dir string) { must(t, os.Remove(filepath.Join(dir, datadir.FormatFile))) }, "not a gpgo data directory"},
		"no log":           {func(dir string) { must(t, os.RemoveAll(filepath.Join(dir, datadir.Log))) }, "damaged or missing"},
		"no write-ahead":   {func(dir string) { must(t, os.Remove(glob(t, dir, "log/*.log")[0])) }, "damaged or missing"},
		"damaged log":      {func(dir string) { flip(t, glob(t, dir, "log/*.log")[0], 0.5) }, "damaged or missing"},
		"damaged manifest": {func(dir string) { flip(t, slices.Max(glob(t, dir, "log/MANIFEST*")), 0.3) }, "damaged or missing"},
		"short log":        {func(dir string) { must(t, os.Truncate(glob(t, dir, "log/*.log")[0], 700)) }, "damaged or missing"},
	} {
		dir := t.TempDir()
		s := open(t, dir, smallOptions(nil, 2))
		fill(t, s, "t")
		must(t, s.Close())
		c.harm(dir)
		before := filesUnder(t, dir)
		if _, err := Open(dir, smallOptions(nil, 2)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if !maps.Equal(filesUnder(t, dir), before) {
			t.Errorf("%s: the directory was changed", name)
		}
	}
}

func TestOlderFormatIsRaisedBeforeAnyWrite(t *testing.T) {
	const format1, format2 = "gpgo data directory, format 1\n", "gpgo data directory, format 2\n"
	dir := t.TempDir()
	s := open(t, dir, smallOptions(nil, 2))
	_, rows := fill(t, s, "t")
	must(t, s.Close())
	must(t, os.WriteFile(filepath.Join(dir, datadir.FormatFile), []byte(format1), 0o600))

	before := filesUnder(t, dir)
	_, err := Check(ctx, dir, smallOptions(nil, 2), noRules)
	must(t, err)
	if !maps.Equal(filesUnder(t, dir), before) {
		t.Error("a check changed the directory")
	}

	var synced atomic.Bool
	watched := errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSync && filepath.Base(op.Path) == datadir.FormatFile {
			synced.Store(true)
		}
		if (op.Kind == errorfs.OpCreate || op.Kind == errorfs.OpRename) && !synced.Load() {
			t.Errorf("%s was written before the new format was durable", op.Path)
		}
		return nil
	}))
	s = open(t, dir, smallOptions(watched, 2))
	got, err := readStore(s)
	must(t, errors.Join(err, s.Close()))
	if format := filesUnder(t, dir)[datadir.FormatFile]; format != format2 || !got.equal(model{"t": rows}) {
		t.Errorf("the directory says %q, and has %v", format, got)
	}
}

func TestSecondServerIsRefused(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(dir, link))
	s := open(t, dir, smallOptions(nil, 2))
	refused := func(when string) {
		for _, path := range []string{dir, link} {
			_, openErr := Open(path, smallOptions(nil, 2))
			_, checkErr := Check(ctx, path, smallOptions(nil, 2), noRules)
			for _, err := range []error{openErr, checkErr} {
				if err == nil || !strings.Contains(err.Error(), "another gpgo") {
					t.Fatalf("%s, %s gave %v", when, path, err)
				}
			}
		}
	}
	refused("at first")
	filesUnder(t, dir)
	refused("after every file was read")
	must(t, errors.Join(os.Remove(filepath.Join(dir, "LOCK")), os.Remove(filepath.Join(dir, "log", "LOCK"))))
	refused("without the lock files")
	must(t, s.Close())
	must(t, open(t, link, smallOptions(nil, 2)).Close())
}

func TestServerOfFormat1KeepsOthersOut(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir, smallOptions(nil, 2)).Close())
	lock, err := vfs.Default.Lock(filepath.Join(dir, "LOCK"))
	must(t, err)
	if _, err := Open(dir, smallOptions(nil, 2)); err == nil || !strings.Contains(err.Error(), "another gpgo") {
		t.Errorf("got %v", err)
	}
	must(t, lock.Close())
}

func TestDamagedFile(t *testing.T) {
	for _, harm := range []func(path string){
		func(path string) { flip(t, path, 0.4) },
		func(path string) { must(t, os.Truncate(path, 10)) },
		func(path string) { must(t, os.Remove(path)) },
	} {
		dir := t.TempDir()
		s := open(t, dir, smallOptions(nil, 2))
		damaged, _ := fill(t, s, "damaged")
		whole, rows := fill(t, s, "whole")
		must(t, s.Close())
		path := glob(t, dir, "data/16384-*")[0]
		harm(path)

		report, err := Check(ctx, dir, smallOptions(nil, 2), noRules)
		must(t, err)
		if len(report.Problems) != 1 || report.Rows != len(rows) {
			t.Errorf("check gave %+v", report)
		}
		s = open(t, dir, smallOptions(nil, 3)) // so that VACUUM must read every file
		if err := s.Vacuum(ctx, damaged); !pgerr.Is(err, pgerr.DataCorrupted) {
			t.Errorf("compaction gave %v", err)
		}
		txn := s.Begin()
		snapshot := txn.Snapshot()
		if _, err := scanTable(snapshot, damaged); !pgerr.Is(err, pgerr.DataCorrupted) || !strings.Contains(err.Error(), path+`" of table "damaged"`) {
			t.Errorf("a scan gave %v", err)
		}
		if got, err := scanTable(snapshot, whole); err != nil || !maps.Equal(got, rows) {
			t.Errorf("the other table gave %v, %v", got, err)
		}
		snapshot.Close()
		must(t, txn.Drop(ctx, damaged.OID))
		must(t, txn.Commit(ctx))
		must(t, s.Close())
	}
}

func TestFullDisk(t *testing.T) {
	disk := vfs.NewMem()
	s := open(t, "/db", smallOptions(disk, 2))
	def, rows := fill(t, s, "t")
	disk.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 20, TotalBytes: 1 << 30})
	for _, batches := range []int{1, 30} {
		w, txn := workload{random: rand.New(rand.NewPCG(3, 4)), serial: 1000}, s.Begin()
		err := w.insert(txn, def, contents{}, batches, 4)
		if err == nil {
			err = txn.Commit(ctx)
		}
		if txn.Rollback(); !pgerr.Is(err, pgerr.DiskFull) {
			t.Errorf("%d batches gave %v", batches, err)
		}
	}
	must(t, s.Close())

	s = open(t, "/db", smallOptions(disk, 2))
	if got, err := readStore(s); err != nil || !got.equal(model{"t": rows}) {
		t.Errorf("read %v, %v", got, err)
	}
	txn := s.Begin()
	must(t, txn.Drop(ctx, def.OID))
	must(t, txn.Commit(ctx))
	must(t, s.Close())
	if names, _ := disk.List("/db/data"); len(names) > 0 {
		t.Errorf("dropping left %v", names)
	}
}
