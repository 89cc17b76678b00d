// Package bind gives parse trees their meaning: it resolves names and types by
// PostgreSQL's rules, and builds logical trees.
//
// This package has the entry points, and binds queries and expressions, a clause to a
// file. Start at select.go and expr.go. Its parts lie in packages beneath it, and each
// uses only those listed after it:
//
//   - dml: INSERT, UPDATE, DELETE, MERGE and COPY FROM
//   - sqljson: the standard's JSON syntax
//   - overload: which function a call means
//   - coerce: casts, and the types of literals and parameters
//   - scope: query levels, the names in sight, locks and privileges
//   - storedtext: what the names in a view or a default meant when it was stored
//   - build and syntax: helpers for logical trees and for parse trees
//
// It never changes a parse tree, so a statement can be bound again. Inside all these
// packages, errors are panics with a *pgerr.Error, which the entry points catch.
//
// This package is part of the engine's inside and has no stable API.
package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/dml"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/sqljson"
	"github.com/gpgo/gpgo/sql/bind/sqlxml"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	_ "github.com/gpgo/gpgo/sql/function/analytics" // these fill the registry
	_ "github.com/gpgo/gpgo/sql/function/builtin"
	_ "github.com/gpgo/gpgo/sql/function/geometry"
	_ "github.com/gpgo/gpgo/sql/function/inet"
	_ "github.com/gpgo/gpgo/sql/function/money"
	_ "github.com/gpgo/gpgo/sql/function/textsearch"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// What callers give to the binder, and get back, is defined by the part that works with it.
type (
	Env        = scope.Env
	Access     = scope.Access
	Use        = scope.Use
	Files      = scope.Files
	FileCall   = scope.FileCall
	Params     = coerce.Params
	Variables  = coerce.Variables
	CopySource = dml.CopySource
)

// The kinds of Access.
const (
	Read     = scope.Read
	LockRows = scope.LockRows
	Write    = scope.Write
)

// MaxDepth bounds the sum of Result.Depth over the statements that are under way.
const MaxDepth = scope.MaxDepth

// ErrTooDeep returns the error for going past MaxDepth.
func ErrTooDeep() *pgerr.Error { return scope.ErrTooDeep() }

// NameOf returns the name of a relation in a statement.
func NameOf(r *pg.RangeVar) catalog.QualifiedName { return syntax.RelationName(r) }

// Field describes a column of a statement's result.
type Field struct {
	Name string
	Type types.T
	// Table and Column are where the value comes from, if it is a plain column.
	Table  catalog.OID
	Column catalog.ColumnID
}

// Result is a bound statement.
type Result struct {
	Query  *logical.Query
	Fields []Field
	// ReturnsRows is false for a change without RETURNING.
	ReturnsRows bool
	Params      []types.T
	Uses        []*Use
	// Transient is set if a literal such as 'today' ties the tree to this transaction.
	Transient bool
	// Depth bounds how deep the planner can make the query's trees.
	Depth int
	// CallsRoutines is set if it calls a function that may run statements of its own.
	CallsRoutines bool
	// Cursor is set by CursorQuery.
	Cursor CursorRows
}

// binder binds the queries and expressions of one statement, and calls on its parts for the rest.
type binder struct {
	scope.State
	coerce    coerce.Coercer
	overloads overload.Resolver
	dml       dml.Binder
	json      sqljson.Binder
	xml       sqlxml.Binder

	lets []*logical.Let
	// views are those, and the policies, being expanded, outermost first.
	views []catalog.OID
	// openCTEs are those being bound, outermost first.
	openCTEs []*scope.CTE
	// effects are the CTEs that change tables.
	effects []*logical.CTE

	// invocation is the call whose body is being bound, if any.
	invocation *invocation
	// mayWrite is set in a statement of a function, which unlike a view may change data in WITH.
	mayWrite bool
	// nodeTypes, unless it is nil, collects the type of each expression.
	nodeTypes map[*pg.Node]types.T

	// inferred, unless it is nil, collects the columns that were found for each call of read_csv or its like.
	inferred map[*pg.RangeFunction][]types.Field

	// volatileReads are the uses of the volatile functions whose bodies were merged into the statement.
	volatileReads []*Use
	// callsVolatile is set once a volatile function is invoked, and invokesVolatile merges none that reads a table.
	callsVolatile, invokesVolatile bool
	callsRoutines                  bool
}

func newBinder(env Env, params Params) *binder {
	b := &binder{State: scope.NewState(env)}
	b.coerce = coerce.New(&b.State, b, params)
	b.overloads = overload.New(&b.State, &b.coerce)
	b.dml = dml.New(&b.State, &b.coerce, b)
	b.xml = sqlxml.New(&b.overloads, b)
	b.json = sqljson.New(&b.overloads, b)
	if params.Variables != nil {
		b.useVariables(params)
	}
	return b
}

// Statement binds a SELECT, VALUES, INSERT, UPDATE, DELETE or MERGE, and locks
// the relations that it names.
func Statement(env Env, stmt *pg.Node, params Params) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	start := func() *binder { return newBinder(env, params) }
	return bindStatement(start, func(b *binder) scope.Relation { return b.statement(stmt) }), nil
}

// bindStatement binds one statement. A volatile function must see what the
// statement has changed so far, which a body that is merged into it does not. So
// where that turns out to matter, it binds again and merges no such body.
func bindStatement(start func() *binder, bind func(*binder) scope.Relation) *Result {
	b := start()
	rel := bind(b)
	if slices.ContainsFunc(b.volatileReads, b.mayChange) {
		b = start()
		b.invokesVolatile = true
		rel = bind(b)
	}
	return b.result(rel)
}

// mayChange reports whether the statement could change what it reads by a use.
func (b *binder) mayChange(read *Use) bool {
	return b.callsVolatile || slices.ContainsFunc(b.Uses, func(u *Use) bool {
		return u.Access == scope.Write && u.Object.Head().OID == read.Object.Head().OID
	})
}

// statement returns a relation with nil columns if the statement yields no rows.
func (b *binder) statement(stmt *pg.Node) scope.Relation {
	switch n := stmt.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.coerce.Settle(b.Query(n.SelectStmt))
	case *pg.Node_InsertStmt:
		return b.dml.Insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.dml.Update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.dml.Delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return b.dml.Merge(n.MergeStmt)
	case *pg.Node_PlassignStmt:
		return b.partAssignment(n.PlassignStmt)
	}
	panic(pgerr.Unsupported("%s", parse.Kind(stmt)))
}

func (b *binder) result(rel scope.Relation) *Result {
	r := &Result{
		Query:       &logical.Query{Root: rel.Node, Result: rel.IDs(), Columns: b.Columns, Effects: b.effects},
		ReturnsRows: rel.Columns != nil,
		Params:      b.coerce.FinishParams(),
		Uses:        b.Uses,
		Transient:   b.Transient,

		CallsRoutines: b.callsRoutines,
	}
	r.Depth = b.Depth(r.Query, b.invocation != nil)
	for _, c := range rel.Columns {
		r.Fields = append(r.Fields, Field{c.Name, b.Columns.Type(c.ID), c.Table, c.Number})
	}
	return r
}
