// Package ddl runs the statements that define, change, drop and look after the
// catalog's objects.
//
// A statement locks an object, reads it again, and puts an edited clone into its
// transaction's catalog, so all of it rolls back. An object is put only while
// everything that it needs is locked and known to exist. Inside the package,
// errors are panics with a *pgerr.Error, which the exported functions catch.
//
// This package is part of the engine's inside and has no stable API.
package ddl

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/session/guard"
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

// Env is the session as DDL sees it.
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
	Notify    func(severity string, message *pgerr.Error)
	// Run executes a bound statement, and returns the number of rows that it changed.
	Run func(*bind.Result, func(*vector.Batch) error) (int64, error)
	// InUse reports whether one of the session's own cursors is reading a relation.
	InUse func(catalog.OID) bool
	// CheckIncremental says why a view cannot be maintained, if it cannot.
	CheckIncremental func(view *catalog.Table) error
	// ActAs lends the session a role until restore is called.
	ActAs func(role catalog.OID) (restore func())
	// UsePath lends the session a search_path until restore is called.
	UsePath func(path string) (restore func())
	// PasswordIsGiven is set if every start of the server sets the first superuser's password.
	PasswordIsGiven bool
	Sessions        func() []guard.Activity
	Signal          func(pid uint32, terminate bool)

	// clauses are the statement's. Whatever applies their Distribution sets it to nil.
	clauses parse.Clauses
	// tag names the statement, and is what the client is told at its end.
	tag string
}

// Run carries out a statement, and returns its tag.
func Run(e *Env, s *parse.Statement) (tag string, err error) {
	defer pgerr.Catch(&err)
	c := must(Describe(s))
	e.tag = c.Tag
	e.clauses = s.Clauses
	if e.clauses.Bounds != nil && s.Node.GetCreateStmt() == nil {
		return "", pgerr.Unsupported("PARTITION BY in %s", c.Tag)
	}
	c.run(e)
	if d := e.clauses.Distribution; d != nil {
		return "", pgerr.New(pgerr.SyntaxError, `syntax error at or near "DISTRIBUTED"`).At(d.Location)
	}
	return e.tag, nil
}

func check(err error) {
	if err != nil {
		panic(pgerr.From(err))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (e *Env) notice(code pgerr.Code, format string, args ...any) {
	e.Notify("NOTICE", pgerr.New(code, format, args...))
}

func (e *Env) catalog() *catalog.Catalog { return e.Txn.Catalog() }

func (e *Env) evalContext() *eval.Context { return &eval.Context{Ctx: e.Ctx, Env: e.Functions()} }

// sortedBy returns a copy of a list in the order of its items' ranks, and otherwise as it was.
func sortedBy[T any](list []T, rank func(T) int) []T {
	return slices.SortedStableFunc(slices.Values(list), func(a, b T) int { return cmp.Compare(rank(a), rank(b)) })
}
