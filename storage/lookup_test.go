package storage

import (
	"errors"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/table"
)

// valuesOf looks a key up.
func valuesOf(t *testing.T, snapshot *Snapshot, def *catalog.Table, key int64) (values []string) {
	matches, err := snapshot.Lookup(def, keyProbe(def, key))
	must(t, err)
	rows, err := matches.Read(valueColumn)
	must(t, err)
	for i := range rows.Rows {
		values = append(values, rows.Columns[0].Text(i))
	}
	return values
}

func TestOldSnapshotFindsARowThatIsUpdatedOften(t *testing.T) {
	options := smallOptions(vfs.NewMem(), 1)
	options.limits = table.Limits{}
	s := open(t, "/db", options)
	def := accounts(t, s, "t", 1, nil)
	update := func() {
		for range 30 {
			txn := s.Begin()
			must(t, errors.Join(add(txn, def, 0, 1), txn.Commit(ctx)))
		}
	}
	update()
	old := s.Begin().Snapshot()
	update()
	if got := valuesOf(t, old, def, 0); len(got) != 1 || got[0] != "30" {
		t.Errorf("the old snapshot has %q", got)
	}
	old.Close()
	must(t, s.Close())
}

func TestVersionsOfARowThatOneTransactionUpdatesOften(t *testing.T) {
	options := smallOptions(vfs.NewMem(), 1)
	options.limits = table.Limits{}
	s := open(t, "/db", options)
	def, txn := accounts(t, s, "t", 1, nil), s.Begin()
	update := func() {
		for range 30 {
			must(t, add(txn, def, 0, 1))
		}
	}
	expect := func(who string, snapshot *Snapshot, want string) {
		if got := valuesOf(t, snapshot, def, 0); len(got) != 1 || got[0] != want {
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
	must(t, txn.Commit(ctx))
	expect("another transaction", s.Begin().Snapshot(), "60")
	must(t, s.Close())
}
