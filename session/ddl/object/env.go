package object

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/remote"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// Env is the session as DDL sees it. Its methods find, lock and put objects; the statements are
// functions of the packages beside this one.
type Env struct {
	bind.Env
	Ctx        context.Context
	Store      *storage.Store
	Txn        *storage.Txn
	Role, User catalog.OID
	Settings   *settings.Values
	Params     bind.Params
	// Functions returns the environment in which expressions run now.
	Functions func() function.Env
	// Remote returns the way to other servers.
	Remote func() *remote.Env
	Notify func(severity string, message *pgerr.Error)
	// Run executes a bound statement, and returns the number of rows that it changed.
	Run func(*bind.Result, func(*vector.Batch) error) (int64, error)
	// Exec runs another statement of package ddl.
	Exec          func(sql string) error
	Subscriptions *guard.SubscriptionBoard
	// Vacuums is where VACUUM and ANALYZE are noted.
	Vacuums *guard.VacuumLog
	// InUse reports whether one of the session's own cursors is reading a relation.
	InUse func(catalog.OID) bool
	// Use has some relations count as in use for the functions that the statement calls, until done is called.
	Use func(relations []catalog.OID) (done func())
	// CheckIncremental says why a view cannot be maintained, if it cannot.
	CheckIncremental func(view *catalog.Table) error
	// CheckBody reports the errors in the text of a function or a procedure.
	CheckBody func(*catalog.Function) error
	// SetConstraints is that of Txn, and runs the triggers that fall due.
	SetConstraints func(constraints []catalog.OID, deferred bool) error
	// ActAs lends the session a role until restore is called.
	ActAs func(role catalog.OID) (restore func())
	// UsePath lends the session a search_path until restore is called.
	UsePath func(path string) (restore func())
	// PasswordIsGiven is set if every start of the server sets the first superuser's password.
	PasswordIsGiven bool
	Sessions        func() []guard.Activity
	Signal          func(pid uint32, terminate bool)

	// Clauses are the statement's. Whatever applies their Distribution sets it to nil.
	Clauses parse.Clauses
	// Only is set if the statement says ONLY before the name of its table.
	Only bool
	// Tag names the statement, and is what the client is told at its end.
	Tag string
}

func (e *Env) Notice(code pgerr.Code, format string, args ...any) {
	e.Notify("NOTICE", pgerr.New(code, format, args...))
}

// Catalog returns the transaction's catalog as it is now. Each lock and each Put may change it.
func (e *Env) Catalog() *catalog.Catalog { return e.Txn.Catalog() }

func (e *Env) EvalContext() *eval.Context { return &eval.Context{Ctx: e.Ctx, Env: e.Functions()} }

// SortedBy returns a copy of a list in the order of its items' ranks, and otherwise as it was.
func SortedBy[T any](list []T, rank func(T) int) []T {
	return slices.SortedStableFunc(slices.Values(list), func(a, b T) int { return cmp.Compare(rank(a), rank(b)) })
}
