package storage

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/table"
)

func keyProbe(def *catalog.Table, keys ...int64) *index.Probe {
	return index.NewProbe(index.ColumnKey(def, keyColumn), []*vector.Vector{{Words: keys}}, nil)
}

// accounts commits a table whose values are all zero.
func accounts(t testing.TB, s *Store, name string, n int64, keyed *catalog.Keyed) *catalog.Table {
	txn, rows := s.Begin(), contents{}
	def := defineTable(txn, name, catalog.Hashed)
	def.Keyed = keyed
	must(t, txn.Put(ctx, def))
	for k := range n {
		rows[k] = "0"
	}
	_, err := txn.Insert(ctx, def, rows.batch(slices.Sorted(maps.Keys(rows))), nil)
	must(t, errors.Join(err, txn.Commit(ctx)))
	return def
}

// add changes an account's balance, or fails with 40001 if it changed after it was read.
func add(txn *Txn, def *catalog.Table, key int64, amount int) error {
	snapshot := txn.Snapshot()
	defer snapshot.Close()
	matches, err := snapshot.Lookup(def, keyProbe(def, key))
	if err != nil {
		return err
	}
	row, err := matches.Read(catalog.RowID, valueColumn)
	if err != nil || row.Rows != 1 {
		return errors.Join(err, fmt.Errorf("key %d has %d rows", key, row.Rows))
	}
	ids := row.Columns[0].Words
	if _, err := txn.LockRows(ctx, def, ids, lock.ForNoKeyUpdate, lock.Wait); err != nil {
		return err
	}
	if changed, err := snapshot.Changed(def, ids); err != nil || len(changed) > 0 {
		return errors.Join(err, ErrRestart)
	}
	balance, err := strconv.Atoi(row.Columns[1].Text(0))
	if err = errors.Join(err, txn.Delete(ctx, def, ids)); err == nil {
		_, err = txn.Insert(ctx, def, contents{key: strconv.Itoa(balance + amount)}.batch([]int64{key}), ids)
	}
	return err
}

// besideCompaction runs some workers while another goroutine keeps moving the rows, and checks each snapshot.
func besideCompaction(t *testing.T, s *Store, check func(model) error, work func(*rand.Rand) error) {
	var workers, compactor sync.WaitGroup
	var done atomic.Bool
	report := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	compactor.Go(func() {
		for w := (workload{random: rand.New(rand.NewPCG(0, 0))}); !done.Load() && !t.Failed(); {
			m, err := readStore(s)
			report(errors.Join(err, check(m), w.compact(s)))
		}
	})
	for seed := range uint64(4) {
		workers.Go(func() { report(work(rand.New(rand.NewPCG(seed, 1)))) })
	}
	workers.Wait()
	done.Store(true)
	compactor.Wait()
}

func TestTransfersBesideCompaction(t *testing.T) {
	transfer(t, nil)
	transfer(t, &catalog.Keyed{RecordKey: []catalog.ColumnID{keyColumn}, RetainCommits: 30})
}

func transfer(t *testing.T, keyed *catalog.Keyed) {
	const size = 50
	disk := vfs.NewMem()
	s := open(t, "/db", smallOptions(disk, 3))
	def := accounts(t, s, "t", size, keyed)
	var want [size]atomic.Int64
	besideCompaction(t, s, func(m model) error {
		sum := 0
		for _, text := range m["t"] {
			balance, _ := strconv.Atoi(text)
			sum += balance
		}
		if sum != 0 || len(m["t"]) != size {
			return fmt.Errorf("a snapshot has %d accounts that sum to %d", len(m["t"]), sum)
		}
		return nil
	}, func(random *rand.Rand) error {
		for range 500 {
			txn, from, to := s.Begin(), random.Int64N(size), random.Int64N(size)
			txn.SetIsolation(Isolation(random.IntN(3)))
			err := errors.Join(add(txn, def, from, -1), add(txn, def, to, 1))
			if err == nil {
				err = txn.Commit(ctx)
			}
			if txn.Rollback(); err == nil {
				want[from].Add(-1)
				want[to].Add(1)
			} else if !pgerr.Is(err, pgerr.SerializationFailure) && !pgerr.Is(err, pgerr.DeadlockDetected) {
				return err
			}
		}
		return nil
	})
	must(t, s.Close())
	s = open(t, "/db", smallOptions(disk, 2))
	got, err := readStore(s)
	must(t, errors.Join(err, s.Close()))
	for k := range int64(size) {
		if got["t"][k] != strconv.FormatInt(want[k].Load(), 10) {
			t.Errorf("account %d has %s, want %d", k, got["t"][k], want[k].Load())
		}
	}
}

func TestRacingClaimsKeepKeysUnique(t *testing.T) {
	s := open(t, "/db", smallOptions(vfs.NewMem(), 3))
	def := accounts(t, s, "t", 1, nil)
	var inserted atomic.Int64
	besideCompaction(t, s, func(model) error { return nil }, func(random *rand.Rand) error { // a scan fails on a repeated key
		for k := range int64(600) {
			txn, fresh := s.Begin(), false
			err := txn.ClaimKeys(ctx, def, []*index.Probe{keyProbe(def, k)}, func(existing []*index.Matches) (err error) {
				if fresh = len(existing[0].Probes) == 0; fresh {
					_, err = txn.Insert(ctx, def, contents{}.batch([]int64{k}), nil)
				}
				return err
			})
			if err == nil && fresh && random.IntN(4) > 0 {
				err = txn.Commit(ctx)
				inserted.Add(1)
			}
			if txn.Rollback(); err != nil {
				return err
			}
		}
		return nil
	})
	got, err := readStore(s)
	must(t, errors.Join(err, s.Close()))
	if len(got["t"]) != 1+int(inserted.Load()) {
		t.Errorf("%d rows after %d inserts", len(got["t"]), inserted.Load())
	}
}

// footprint returns a table's bytes, and the rows that a scan goes through, deleted ones included.
func footprint(t testing.TB, s *Store, def *catalog.Table) (bytes int64, rows int) {
	txn := s.Begin()
	defer txn.Rollback()
	snapshot := txn.Snapshot()
	defer snapshot.Close()
	blocks, err := snapshot.Blocks(def, distribution.AllGroups)
	must(t, err)
	for _, b := range blocks {
		rows += b.Rows()
	}
	return snapshot.Size(def), rows
}

const churnedRows = 1000

// churn updates a small table beside compactions, vacuums it, and copies it. It returns the most rows that a scan ever met too.
func churn(t testing.TB, disk vfs.FS, updates int) (s *Store, def, fresh *catalog.Table, mostRows int) {
	random := rand.New(rand.NewPCG(5, 6))
	options := smallOptions(disk, 2)
	options.limits = table.Limits{}
	s = open(t, "/db", options)
	def = accounts(t, s, "t", churnedRows, nil)
	for i := range updates {
		txn := s.Begin()
		must(t, errors.Join(add(txn, def, random.Int64N(churnedRows), 1-i%2*2), txn.Commit(ctx)))
		if i%1000 == 0 {
			must(t, s.backgroundRound(ctx))
			_, rows := footprint(t, s, def)
			mostRows = max(mostRows, rows)
		}
	}
	must(t, s.Vacuum(ctx, def))
	m, err := readStore(s)
	must(t, err)
	txn := s.Begin()
	fresh, err = createTable(txn, "fresh", catalog.Hashed)
	must(t, err)
	_, err = txn.Insert(ctx, fresh, m["t"].batch(slices.Sorted(maps.Keys(m["t"]))), nil)
	must(t, errors.Join(err, txn.Commit(ctx), s.Checkpoint(ctx)))
	return s, def, fresh, mostRows
}

func BenchmarkScanAfterUpdates(b *testing.B) {
	s, def, fresh, _ := churn(b, vfs.NewMem(), 1_000_000)
	txn := s.Begin()
	snapshot := txn.Snapshot()
	for _, scanned := range []*catalog.Table{def, fresh} {
		b.Run(scanned.Name, func(b *testing.B) {
			for b.Loop() {
				must(b, snapshot.Scan(scanned, []catalog.ColumnID{keyColumn, valueColumn}, func(*vector.Batch) error { return nil }))
			}
		})
	}
	snapshot.Close()
	txn.Rollback()
	must(b, s.Close())
}

func TestSteadyUpdatesLevelOff(t *testing.T) {
	disk, updates := vfs.NewMem(), scale(20_000, 1_000_000)/raceSlowdown
	s, def, fresh, mostRows := churn(t, disk, updates)
	bytes, rows := footprint(t, s, def)
	freshBytes, freshRows := footprint(t, s, fresh)
	files, err := disk.List("/db/data")
	must(t, errors.Join(err, s.Close()))
	t.Logf("after %d updates: %d bytes against %d, %d rows against %d, and at most %d", updates, bytes, freshBytes, rows, freshRows, mostRows)
	if bytes > 2*freshBytes || rows > 2*freshRows || mostRows > churnedRows+s.limits.BulkRows || len(files) > 4 {
		t.Errorf("the table grew: its files are %v", files)
	}
}

func TestInstantsRiseWhenTheClockStepsBack(t *testing.T) {
	clock, options := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC), smallOptions(vfs.NewMem(), 1)
	options.now = func() time.Time { return clock }
	s := open(t, "/db", options)
	def := accounts(t, s, "t", 1, &catalog.Keyed{RecordKey: []catalog.ColumnID{keyColumn}})
	must(t, s.Close())
	clock = clock.Add(-time.Hour)
	s = open(t, "/db", options)
	txn := s.Begin()
	must(t, errors.Join(add(txn, def, 0, 1), txn.Commit(ctx)))

	txn = s.Begin()
	snapshot := txn.Snapshot()
	h := snapshot.History(def)
	if got := fmt.Sprint(h.Timeline[0].Instant, h.Timeline[1].Instant); got != "20300102030405000 20300102030405001" {
		t.Errorf("the instants are %s", got)
	}
	clock = clock.Add(-time.Hour)
	if now, err := h.AtTime(clock, clock); err != nil || now != h.Newest() {
		t.Errorf("now() is moment %d of %d: %v", now, h.Newest(), err)
	}
	snapshot.Close()
	txn.Rollback()
	must(t, s.Close())
}

func TestSequenceNeverRepeatsACommittedValue(t *testing.T) {
	disk := vfs.NewCrashableMem()
	s := open(t, "/db", smallOptions(disk, 1))
	def := &catalog.Sequence{Header: catalog.Header{OID: s.NewOID(), Name: "s"}, Type: types.Int8, Start: 1, Increment: 1, Min: 1, Max: 1000}
	txn := s.Begin()
	must(t, errors.Join(txn.Put(ctx, def), txn.Commit(ctx)))
	next := func(s *Store, n int) int64 {
		txn, values := s.Begin(), make([]int64, n)
		must(t, errors.Join(txn.NextValues(def, values), txn.Commit(ctx)))
		return values[n-1]
	}
	next(s, 100)
	crashed := open(t, "/db", smallOptions(disk.CrashClone(vfs.CrashCloneCfg{}), 1))
	if got := next(crashed, 1); got <= 100 || got > 101+32 {
		t.Errorf("after a crash, 100 was followed by %d", got)
	}
	must(t, errors.Join(crashed.Close(), s.Close()))
	s = open(t, "/db", smallOptions(disk, 1))
	if got := next(s, 1); got != 101 {
		t.Errorf("after a clean stop, 100 was followed by %d", got)
	}
	must(t, s.Close())
}
