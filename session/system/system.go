// Package system shows the catalog and the server to SQL: pg_catalog and
// information_schema, and the functions that need the session.
//
// A system catalog stores nothing. Its rows are made from the transaction's
// catalog when a statement reads it, and the ordinary engine does the rest.
//
// Access is denied unless granted. The scope has only the session's own database, all
// else is behind package guard, and only superusers can read a built-in relation
// until grants.sql names it.
//
// This package is part of the engine's inside and has no stable API.
package system

import (
	"time"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
)

// Env is the session as this package sees it. It is every statement's
// function.Env, so all segments may call it at once.
type Env interface {
	bind.Env
	// Role is current_user, and User is session_user.
	Role() catalog.OID
	User() catalog.OID
	PID() uint32
	Notifications() *notify.Endpoint
	// TriggerDepth counts the triggers within which the statement runs.
	TriggerDepth() int
	// Guard is the way to stored data and to other sessions.
	Guard() *guard.Guard
	Settings() *settings.Values
	// StartSettings are those to which RESET returns.
	StartSettings() *settings.Values
	// Set changes a setting, or resets it if value is nil.
	Set(name string, value *string, local bool) error
	Sequences() *SequenceMemory
	AdvisoryLocks() *AdvisoryLocks
	ExportSnapshot() string
	// Listing returns a system catalog's rows, which must not be changed. It calls list
	// unless it has them from the same definitions, role and settings.
	Listing(name string, list func() *vector.Batch) *vector.Batch
	// Statements returns the session's prepared statements and cursors.
	Statements() []Statement
	// Started is when the server started.
	Started() time.Time
}

// SequenceReader is the session of a statement that reads a sequence as a relation, and
// whose privileges on that were checked before it began. Functions use the Guard.
type SequenceReader interface {
	SequenceRow(*catalog.Sequence) (lastValue int64, called bool)
}

func envOf(c *function.Call) Env { return c.Env.(Env) }

func define(name, doc string, overloads ...function.Overload) {
	function.Register(function.Function{Name: name, Doc: doc, Overloads: overloads})
}

// Statement is a row of pg_prepared_statements or of pg_cursors.
type Statement struct {
	Name, Text string
	Created    time.Time

	Params, Results []catalog.OID
	FromSQL         bool

	Cursor, Hold, Binary, Scroll bool
}
