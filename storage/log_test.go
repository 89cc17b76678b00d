package storage

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/viewstate"
)

func TestStoredFieldsHaveTags(t *testing.T) {
	if fields := append(stored.Untagged(reflect.TypeFor[fileRecord]()), stored.Untagged(reflect.TypeFor[viewstate.Info]())...); fields != nil {
		t.Errorf("%v need json tags", fields)
	}
}

// eventually runs the background's rounds until something that Pebble does in the background has happened.
func eventually(t *testing.T, s *Store, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if must(t, s.backgroundRound(ctx)); time.Now().After(deadline) {
			t.Fatalf("%s never happened:\n%s", what, s.db.Metrics())
		}
	}
}

// addState commits about 100 kB of a view's state, and flushes the log.
func addState(t *testing.T, s *Store, view *catalog.Table, random *rand.Rand) {
	must(t, errors.Join(writeState(t, s, view, random).Commit(ctx), s.db.Flush()))
}

const stateEntries = 4000

func writeState(t *testing.T, s *Store, view *catalog.Table, random *rand.Rand) *Txn {
	txn := s.Begin()
	cursor := txn.OpenViewState(view, 0, false).NewCursor()
	for range stateEntries {
		must(t, cursor.Replace(be.AppendUint64(nil, random.Uint64()), nil, be.AppendUint64(nil, random.Uint64())))
	}
	return txn
}

func TestStateOfACrashedBuildIsNotTakenForTheNext(t *testing.T) {
	disk, random := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 2))
	s := open(t, "/db", smallOptions(disk, 1))
	view := accounts(t, s, "view", 1, nil)
	txn := writeState(t, s, view, random)
	must(t, s.db.Flush())
	crashed := open(t, "/db", smallOptions(disk.CrashClone(vfs.CrashCloneCfg{}), 1))
	txn.Rollback()

	addState(t, crashed, view, random)
	must(t, crashed.backgroundRound(ctx))
	txn = crashed.Begin()
	entries, err := txn.OpenViewState(view, 0, false).NewCursor().Page(nil, nil, 2*stateEntries)
	txn.Rollback()
	if must(t, errors.Join(err, crashed.Close(), s.Close())); len(entries) != stateEntries {
		t.Errorf("the state has %d entries", len(entries))
	}
}

func TestLogIsCompactedAfterAFullDiskAndFreesDroppedState(t *testing.T) {
	disk, random := vfs.NewMem(), rand.New(rand.NewPCG(1, 2))
	options := smallOptions(disk, 1)
	options.viewBatchBytes = 1 << 20
	s := open(t, "/db", options)
	view := accounts(t, s, "view", 1, nil)
	disk.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 20, TotalBytes: 1 << 30})
	for range 8 {
		addState(t, s, view, random)
	}
	if n := s.db.Metrics().Compact.Count; n > 0 {
		t.Errorf("%d compactions on a full disk", n)
	}
	disk.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 30, TotalBytes: 1 << 30})
	eventually(t, s, "a compaction", func() bool { return s.db.Metrics().Levels[0].Sublevels < 4 })

	txn := s.Begin()
	must(t, errors.Join(txn.Drop(ctx, view.OID), txn.Commit(ctx)))
	eventually(t, s, "freeing the state", func() bool { return s.db.Metrics().Total().TablesSize < 100<<10 })
	must(t, s.Close())
}

func TestCheckReadsTheStateOfViews(t *testing.T) {
	dir := t.TempDir()
	options := smallOptions(nil, 1)
	options.viewBatchBytes = 1 << 20
	s := open(t, dir, options)
	addState(t, s, accounts(t, s, "view", 1, nil), rand.New(rand.NewPCG(1, 2)))
	must(t, s.Close())
	flip(t, glob(t, dir, "log/*.sst")[0], 0.5)
	if report, err := Check(ctx, dir, options, noRules); err != nil || len(report.Problems) != 1 {
		t.Errorf("check gave %+v, %v", report, err)
	}
}

func TestViewLockIsReleasedBeforeTheSync(t *testing.T) {
	var gate sync.RWMutex
	s := open(t, "/db", smallOptions(errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData || op.Kind == errorfs.OpFileSync {
			gate.RLock()
			defer gate.RUnlock()
		}
		return nil
	})), 1))
	view := accounts(t, s, "view", 0, nil)

	// Each commit replaces the one row, which the one before it has not made durable.
	gate.Lock()
	var commits sync.WaitGroup
	for i, value := range []string{"first", "second", "third"} {
		txn := s.Begin()
		txn.SetLockTimeout(time.Minute)
		must(t, errors.Join(txn.LockViews(ctx, []*catalog.Table{view}), txn.DeleteAll(ctx, view)))
		_, err := txn.Insert(ctx, view, contents{int64(i): value}.batch([]int64{int64(i)}), nil)
		must(t, err)
		commits.Go(func() {
			if err := txn.Commit(ctx); err != nil {
				t.Error(err)
			}
		})
	}
	early, earlyErr := readStore(s)
	gate.Unlock()
	commits.Wait()
	got, err := readStore(s)
	must(t, errors.Join(earlyErr, err, s.Close()))
	if !early.equal(model{"view": {}}) || !got.equal(model{"view": {2: "third"}}) {
		t.Errorf("a reader saw %v before the sync, and %v after it", early, got)
	}
}

func TestFailedBackupLeavesTheServerRunning(t *testing.T) {
	var untilFailure atomic.Int64
	options := smallOptions(errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		writes := op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpCreate
		if writes && strings.Contains(op.Path, datadir.Spill) && untilFailure.Add(-1) == 0 {
			return errorfs.ErrInjected
		}
		return nil
	})), 1)
	options.Fatal = func(err error) { t.Fatalf("the server stopped: %v", err) }
	s := open(t, "/db", options)
	fill(t, s, "before")
	// Each attempt gets one step further, until none fails.
	for step := int64(1); untilFailure.Load() <= 0; step++ {
		untilFailure.Store(step)
		backup, err := s.StartBackup()
		if err == nil {
			must(t, backup.Close())
		} else if !pgerr.Is(err, pgerr.IOError) {
			t.Errorf("at step %d the backup gave %v", step, err)
		}
		if err == nil && step == 1 {
			t.Error("no failure was injected")
		}
	}
	fill(t, s, "after")
	must(t, s.Close())
}
