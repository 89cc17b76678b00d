package session

import (
	"context"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/storage"
)

// Check verifies a data directory that no server is using, and changes nothing
// in it: all that storage.Check does, and the tables' constraints.
func Check(ctx context.Context, dir string) (*storage.CheckReport, error) {
	return storage.Check(ctx, dir, storage.Options{}, func(store *storage.Store, table *catalog.Table) error {
		c := store.Catalog()
		e := &Engine{options: Options{Segments: store.Segments}, store: store, memory: memory.NewBudget(store.Memory), defaults: settings.Defaults()}
		s := &Session{engine: e, database: catalog.Get[*catalog.Database](c, table.Database), login: catalog.BootstrapRole, ctx: ctx}
		if err := s.startSettings(catalog.Get[*catalog.Role](c, s.login), nil); err != nil {
			return err
		}
		s.begin()
		defer s.txn.Rollback()
		target, err := bind.Target(live{s}, table)
		if err != nil {
			return err
		}
		return modify.ValidateAll(&eval.Context{Ctx: ctx, Env: s.view()}, s.txn.Txn, target)
	})
}
