// Package bind gives parse trees their meaning: it resolves names and types by
// PostgreSQL's rules, and builds logical trees.
//
// It never changes a parse tree, so a statement can be bound again. Inside the
// package, errors are panics with a *pgerr.Error, which the exported functions catch.
//
// This package is part of the engine's inside and has no stable API.
package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin" // fills the registry
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Env is the session as the binder sees it.
type Env interface {
	// Scope returns the newest catalog that the session may see.
	Scope() *catalog.Scope
	// Lock waits until the transaction holds a relation for the given access.
	Lock(relation catalog.OID, access Access) error
	// Source returns the rows of a system catalog or of a sequence.
	Source(relation catalog.Object) logical.RowSource
	Format() *types.Format
}

// Access is how strongly a statement holds a relation.
type Access uint8

// The kinds of access, weakest first.
const (
	Read Access = iota
	LockRows
	Write
)

// Use is one need of a statement. Every execution locks and checks all of them.
type Use struct {
	Object     catalog.Object
	Access     Access
	Privileges catalog.Privilege
	// Columns lists, for each privilege, those whose grants do in place of one on the whole relation.
	Columns map[catalog.Privilege][]catalog.ColumnID
	// Role must hold the privileges. Zero is whoever runs the statement.
	Role catalog.OID
}

// need notes that the statement needs a privilege on a column.
func (u *Use) need(privilege catalog.Privilege, column catalog.ColumnID) {
	u.Privileges |= privilege
	if !slices.Contains(u.Columns[privilege], column) {
		u.Columns[privilege] = append(u.Columns[privilege], column)
	}
}

func newUse(o catalog.Object, access Access, role catalog.OID) *Use {
	return &Use{Object: o, Access: access, Role: role, Columns: map[catalog.Privilege][]catalog.ColumnID{}}
}

// Field describes a column of a statement's result.
type Field struct {
	Name string
	Type types.T
	// Table and Column are where the value comes from, if it is a plain column.
	Table  catalog.OID
	Column catalog.ColumnID
}

// Params is what is known of a statement's parameters.
type Params struct {
	// Types has types.Unknown where the type is to be inferred.
	Types []types.T
	// Open allows more parameters than Types has.
	Open bool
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
}

const (
	maxParams = 65535
	// maxNesting bounds recursion through views, which the parser cannot see.
	maxNesting = 12_000
	// maxColumns stops views that double at each level.
	maxColumns = 2_000_000
)

type binder struct {
	env     Env
	columns *logical.Columns
	level   *level
	nesting int
	// steps counts the descents so far, and the columns made.
	steps int

	params     Params
	paramNodes []*logical.Param
	// rowParams are untyped parameters in row constructors, which are text unless more is learnt.
	rowParams []*logical.Param
	uses      []*Use
	transient bool

	// owners has the query level that each column belongs to.
	owners map[logical.ColumnID]*level
	// sources has the syntax behind each expression, for the positions of errors.
	sources map[logical.Expr]*pg.Node
	lets    []*logical.Let
	casts   map[castKey]castSteps
	// made has the overloads that are made while binding, by what each is made from.
	made map[any]*function.Overload
	// literals has the untyped items of row constructors, by the text that stands for each.
	literals map[logical.Expr]logical.Expr
	// views are those being expanded, outermost first.
	views []catalog.OID
	// openCTEs are those being bound, outermost first.
	openCTEs []*cte
	// effects are the CTEs that change tables.
	effects []*logical.CTE
	// mergeAction is what merge_action() returns, within MERGE's RETURNING.
	mergeAction logical.Expr

	// unplanned is set in an expression that is evaluated without the planner, and so can hold no subquery.
	unplanned bool

	// volatileReads are the uses of the volatile functions whose bodies were merged into the statement.
	volatileReads []*Use
	// callsVolatile is set once a volatile function is invoked, and invokesVolatile merges none that reads a table.
	callsVolatile, invokesVolatile bool

	// checking is the function being created, which the catalog does not have yet.
	checking *catalog.Function

	definition
}

func newBinder(env Env, params Params) *binder {
	params.Types = append([]types.T(nil), params.Types...)
	return &binder{
		env: env, columns: new(logical.Columns), params: params,
		owners: map[logical.ColumnID]*level{}, sources: map[logical.Expr]*pg.Node{},
		made: map[any]*function.Overload{}, literals: map[logical.Expr]logical.Expr{},
	}
}

// Statement binds a SELECT, VALUES, INSERT, UPDATE, DELETE or MERGE, and locks
// the relations that it names.
func Statement(env Env, stmt *pg.Node, params Params) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	start := func() *binder { return newBinder(env, params) }
	return bindStatement(start, func(b *binder) relation { return b.statement(stmt) }), nil
}

// bindStatement binds one statement. A volatile function must see what the
// statement has changed so far, which a body that is merged into it does not. So
// where that turns out to matter, it binds again and merges no such body.
func bindStatement(start func() *binder, bind func(*binder) relation) *Result {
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
	return b.callsVolatile || slices.ContainsFunc(b.uses, func(u *Use) bool {
		return u.Access == Write && u.Object.Head().OID == read.Object.Head().OID
	})
}

// statement returns a relation with nil columns if the statement yields no rows.
func (b *binder) statement(stmt *pg.Node) relation {
	switch n := stmt.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.settle(b.query(n.SelectStmt))
	case *pg.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return b.merge(n.MergeStmt)
	}
	panic(pgerr.Unsupported("%s", parse.Kind(stmt)))
}

func (b *binder) result(rel relation) *Result {
	r := &Result{
		Query:       &logical.Query{Root: rel.node, Result: rel.ids(), Columns: b.columns, Effects: b.effects},
		ReturnsRows: rel.columns != nil, Params: b.finishParams(), Uses: b.uses, Transient: b.transient,
	}
	r.Depth = b.depth(r.Query)
	for _, c := range rel.columns {
		r.Fields = append(r.Fields, Field{c.name, b.columns.Type(c.id), c.table, c.number})
	}
	return r
}

// nest counts levels that a flat list turns into, such as the joins of a FROM list, until undo is called.
func (b *binder) nest(levels int) (undo func()) {
	if b.nesting+levels > maxNesting {
		panic(ErrTooDeep())
	}
	b.steps += levels
	b.nesting += levels
	return func() { b.nesting -= levels }
}

// descend counts one step of recursion; ascend undoes it.
func (b *binder) descend() {
	b.steps++
	if b.nesting++; b.nesting > maxNesting {
		panic(ErrTooDeep())
	}
}

func (b *binder) ascend() { b.nesting-- }

// newColumn returns a fresh column of the current level.
func (b *binder) newColumn(qualifier, name string, t types.T) logical.ColumnID {
	id := b.columns.New(qualifier, name, t)
	if id > maxColumns {
		panic(pgerr.New(pgerr.StatementTooComplex, "statement has too many columns once its views are expanded"))
	}
	b.steps++
	b.owners[id] = b.level
	return id
}

// nowhere is the location of what the statement does not spell out.
const nowhere = -1

// at returns where an expression was written.
func (b *binder) at(e logical.Expr) int32 { return parse.Location(b.sources[e]) }

// must returns v, or fails with err at a location.
func must[T any](v T, err error) func(location int32) T {
	return func(location int32) T {
		if err != nil {
			panic(pgerr.From(err).At(location))
		}
		return v
	}
}
