package storage

import (
	"errors"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// valuesOf looks a key up.
func valuesOf(t *testing.T, snapshot *Snapshot, table *catalog.Table, key int64) (values []string) {
	matches, err := snapshot.Lookup(table, keyProbe(table, key))
	must(t, err)
	rows, err := matches.Read(valueColumn)
	must(t, err)
	for i := range rows.Rows {
		values = append(values, rows.Columns[0].Text(i))
	}
	return values
}

func collidingKeys() (a, b int64) {
	seen := map[uint32]int64{}
	for ; ; b++ {
		hash := keyRows{&vector.Vector{Words: []int64{b}}}.hashes()[0]
		if a, found := seen[hash]; found {
			return a, b
		}
		seen[hash] = b
	}
}

func TestIndexTellsCollidingKeysApart(t *testing.T) {
	s := open(t, "/db", smallOptions(vfs.NewMem(), 1))
	a, b := collidingKeys()
	table, txn := accounts(t, s, "t", 0, nil), s.Begin()
	_, err := txn.Insert(background, table, contents{a: "a", b: "b"}.batch([]int64{b, a}), nil)
	must(t, errors.Join(err, txn.Commit(background)))
	for _, where := range []string{"the tail", "a file"} {
		snapshot := s.Begin().Snapshot()
		if got := valuesOf(t, snapshot, table, a); len(got) != 1 || got[0] != "a" {
			t.Errorf("in %s, key %d has the values %q", where, a, got)
		}
		snapshot.Close()
		must(t, s.Checkpoint(background))
	}
	if earlier := keyProbe(table, a, b).Repeats(); earlier != nil {
		t.Errorf("%d counts as a repeat of %d", b, a)
	}
	must(t, s.Close())
}

func TestOldSnapshotFindsARowThatIsUpdatedOften(t *testing.T) {
	options := smallOptions(vfs.NewMem(), 1)
	options.limits = limits{}
	s := open(t, "/db", options)
	table := accounts(t, s, "t", 1, nil)
	update := func() {
		for range 30 {
			txn := s.Begin()
			must(t, errors.Join(add(txn, table, 0, 1), txn.Commit(background)))
		}
	}
	update()
	old := s.Begin().Snapshot()
	update()
	if got := valuesOf(t, old, table, 0); len(got) != 1 || got[0] != "30" {
		t.Errorf("the old snapshot has %q", got)
	}
	old.Close()
	must(t, s.Close())
}

func TestVersionsOfARowThatOneTransactionUpdatesOften(t *testing.T) {
	options := smallOptions(vfs.NewMem(), 1)
	options.limits = limits{}
	s := open(t, "/db", options)
	table, txn := accounts(t, s, "t", 1, nil), s.Begin()
	update := func() {
		for range 30 {
			must(t, add(txn, table, 0, 1))
		}
	}
	expect := func(who string, snapshot *Snapshot, want string) {
		if got := valuesOf(t, snapshot, table, 0); len(got) != 1 || got[0] != want {
			t.Errorf("%s sees %q, and not %s", who, got, want)
		}
		snapshot.Close()
	}
	update()
	cursor, savepoint := txn.Snapshot(), txn.Savepoint()
	update()
	expect("an open cursor", cursor, "30")
	expect("the next statement", txn.Snapshot(), "60")
	txn.RollbackTo(savepoint)
	expect("a statement after the rollback", txn.Snapshot(), "30")
	update()
	must(t, txn.Commit(background))
	expect("another transaction", s.Begin().Snapshot(), "60")
	must(t, s.Close())
}
