// Package remote is a statement's way to other servers: PostgreSQL's tables, and Trino's queries.
// It finds a server's options and a role's user mapping, and makes the sources of packages postgres and trino.
//
// In a view the mapping is the view's owner's, and otherwise that of whoever runs the statement.
//
// This package is part of the engine's inside and has no stable API.
package remote

import (
	"context"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/postgres"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Env is one statement.
type Env struct {
	Ctx   context.Context
	Scope *catalog.Scope
	Role  catalog.OID
	// Postgres has the session's connections.
	Postgres     *postgres.Session
	Serializable bool
	TempDir      string
	Format       *types.Format
	// Argument evaluates one of a call's, which is text. It panics if that is NULL.
	Argument func(bind.FileCall, logical.Expr) string
	// Publish returns once a published table's mirror has every commit so far.
	Publish func(*catalog.Table) error
}

// isOn reads a boolean option, which was checked when it was stored.
func isOn(options catalog.Options, name string, fallback bool) bool {
	if on, ok := settings.ParseBool(options.Get(name)); ok {
		return on
	}
	return fallback
}
