package logdb

import (
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

func TestFailedSyncOfTheDirectoryIsFatalAndNoPanic(t *testing.T) {
	var failing atomic.Bool
	stopped := make(chan error, 1)
	db, err := Create(Config{
		Path: "log", Logger: slog.New(slog.DiscardHandler), IsFull: func() bool { return false },
		FS: errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
			if failing.Load() && op.Kind == errorfs.OpFileSync && op.Path == "log" {
				return errorfs.ErrInjected
			}
			return nil
		})),
		Fatal: func(err error) {
			stopped <- err
			select {} // as a process that exits never returns
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	b := db.Begin()
	b.Put([]byte("key"), nil)
	db.WriteUnsynced(b)
	failing.Store(true)
	go func() {
		_ = db.Flush() // whatever it returns, it should not have
		stopped <- nil
	}()
	if err := <-stopped; !errors.Is(err, errorfs.ErrInjected) {
		t.Errorf("Fatal got %v", err)
	}
}
