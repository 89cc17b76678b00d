// Package guard is the only way from SQL's functions and system catalogs to stored data
// and to other sessions. Each method checks the role's privileges before it answers, and
// none hands out the transaction or the store, so a caller has no check to forget.
//
// Objects are named by OID and looked up in the session's scope, which has only its own database.
//
// This package is part of the engine's inside and has no stable API.
package guard

import (
	"context"

	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/lock"
)

// Session is what a Guard protects.
type Session struct {
	Txn   *storage.Txn
	Scope *catalog.Scope
	// Role is the one whose privileges count.
	Role catalog.OID
	PID  uint32
	// MayRead reports whether a statement could read the given columns of a table.
	MayRead func(*catalog.Table, []catalog.ColumnID) bool
	// Activities describes all sessions, in full.
	Activities func() []Activity
	// Signal cancels a session's statement, or ends that session.
	Signal    func(pid uint32, terminate bool)
	Vacuums   *VacuumLog
	Pool      *admission.Pool
	Stats     *stats.Collector
	Publisher *lake.Publisher
	// Notify sends the client a notice when the statement ends.
	Notify func(*pgerr.Error)

	Subscriptions *SubscriptionBoard
}

// Guard is the server as one role may see it. All segments may use it at once.
type Guard struct{ session Session }

// New returns the guard of a session.
func New(session Session) *Guard { return &Guard{session} }

func (g *Guard) catalog() *catalog.Catalog { return g.session.Scope.Catalog }

// TransactionID returns the number of the session's own transaction.
func (g *Guard) TransactionID() int64 { return g.session.Txn.ID() }

// StartBackup is for superusers.
func (g *Guard) StartBackup() (*storage.Backup, error) {
	if !g.catalog().IsSuperuser(g.session.Role) {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to take a backup")
	}
	return g.session.Txn.Store().StartBackup()
}

// ArchiveStatus returns nil if the server has no archive. It is for superusers and pg_monitor.
func (g *Guard) ArchiveStatus() (*storage.ArchiveStatus, error) {
	if err := g.catalog().RequireRole(g.session.Role, catalog.ReadAllStats, "see the state of the archive"); err != nil {
		return nil, err
	}
	return g.session.Txn.Store().ArchiveStatus(), nil
}

// FlushArchive is for superusers.
func (g *Guard) FlushArchive(ctx context.Context) error {
	if !g.catalog().IsSuperuser(g.session.Role) {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to flush the archive")
	}
	return g.session.Txn.Store().FlushArchive(ctx)
}

// NewLockOwner returns a holder of locks that outlast the session's transactions.
func (g *Guard) NewLockOwner() *lock.Owner {
	owner := g.session.Txn.Store().Locks().NewOwner()
	owner.PID = g.session.PID
	return owner
}

// TryLock takes an advisory lock until the transaction ends.
func (g *Guard) TryLock(ctx context.Context, resource lock.Resource, mode lock.Mode, policy lock.WaitPolicy) (bool, error) {
	return g.session.Txn.TryLock(ctx, resource, mode, policy)
}
