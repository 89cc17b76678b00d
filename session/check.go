package session

import (
	"context"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
)

// Check verifies a data directory that no server is using, and changes nothing
// in it: all that storage.Check does, and the tables' constraints.
func Check(ctx context.Context, dir string) (*storage.CheckReport, error) {
	return storage.Check(ctx, dir, storage.Options{}, func(store *storage.Store, table *catalog.Table) error {
		return checkConstraints(ctx, store, table)
	})
}

func checkConstraints(ctx context.Context, store *storage.Store, table *catalog.Table) error {
	e, err := newEngine(store, Options{Segments: store.Segments, StatementMemory: store.Memory})
	if err != nil {
		return err
	}
	defer e.Close()
	// A constraint may depend on a setting such as the time zone, and the database's is the likeliest.
	c := store.Catalog()
	database := catalog.Get[*catalog.Database](c, table.Database)
	stored := settings.Stored(catalog.Get[*catalog.Role](c, catalog.BootstrapRole), database)
	return e.inBackgroundSession(ctx, database, catalog.BootstrapRole, stored, func(_ *Session, f *frame.Frame) error {
		target, err := bind.Target(f, table)
		if err != nil {
			return err
		}
		return modify.ValidateAll(f.EvalContext(), f.Txn().Txn, target)
	})
}
