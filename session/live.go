package session

import (
	"context"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// live is the session as the binder and DDL see it: always up to date, and able to wait for locks.
type live struct{ s *Session }

func (l live) Scope() *catalog.Scope { return l.s.view().Scope() }
func (l live) Format() *types.Format { return l.s.view().Format() }

func (l live) Source(relation catalog.Object) logical.RowSource { return system.Source(relation) }

var lockModes = [...]storage.LockMode{bind.Read: storage.AccessShare, bind.LockRows: storage.RowShare, bind.Write: storage.RowExclusive}

func (l live) Lock(relation catalog.OID, access bind.Access) error {
	return lock(l.s.ctx, l.s.txn.Txn, relation, access)
}

func lock(ctx context.Context, txn *storage.Txn, relation catalog.OID, access bind.Access) error {
	if relation < catalog.FirstUserOID {
		return nil
	}
	return txn.LockTable(ctx, relation, lockModes[access], storage.Wait)
}

func (s *Session) usePath(path string) (restore func()) {
	before := s.savedSettings()
	_ = s.assign("search_path", path, true) // DDL makes it of valid names
	return func() { s.restoreSettings(before) }
}

func (s *Session) ddlEnv() *ddl.Env {
	v := s.view()
	return &ddl.Env{
		Env: live{s}, Ctx: s.ctx, Store: s.engine.store, Txn: s.txn.Txn, Role: v.role, User: v.user, Settings: v.values,
		Functions: func() function.Env { return s.view() }, Notify: s.notify, Run: s.runBound, InUse: s.cursorUses,
		CheckIncremental: s.checkIncremental,
		UsePath:          s.usePath, ActAs: s.actAs, Sessions: v.activities, Signal: v.signal, PasswordIsGiven: s.engine.options.Password != "",
	}
}
