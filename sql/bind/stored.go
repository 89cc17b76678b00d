package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// apart runs f on other text than the statement's, out of reach of the names around it.
func (b *binder) apart(text scope.Origin, call *invocation, f func()) {
	outerLevel, outerText := b.Level, b.Origin
	outerCall, mayWrite, nodeTypes := b.invocation, b.mayWrite, b.nodeTypes
	b.Level, b.Origin = nil, text
	b.invocation, b.mayWrite, b.nodeTypes = call, false, nil

	err := try(f)

	b.Level, b.Origin = outerLevel, outerText
	b.invocation, b.mayWrite, b.nodeTypes = outerCall, mayWrite, nodeTypes
	if err != nil {
		panic(withoutPosition(err))
	}
}

// try returns the error that f panics with, if any.
func try(f func()) (err error) {
	defer pgerr.Catch(&err)
	f()
	return nil
}

// parseStored returns a fresh tree of stored text.
func parseStored(e *catalog.Expr) *pg.Node {
	return pgerr.MustAt(parse.One(e.SQL))(syntax.Nowhere).Node
}

// withoutPosition is for an error in text that the client has not sent.
func withoutPosition(err error) *pgerr.Error {
	e := pgerr.From(err)
	e.Offset = 0
	return e
}

// replay runs f on the parsed text of e.
func (b *binder) replay(e *catalog.Expr, role catalog.OID, f func(*pg.SelectStmt)) {
	var call *invocation
	if b.invocation != nil {
		// The calls under way stay known, so that recursion through a view is seen.
		call = &invocation{function: &catalog.Function{}, caller: b.invocation}
	}
	b.apart(scope.Origin{Names: storedtext.Replaying(e), Role: role}, call, func() { f(parseStored(e).GetSelectStmt()) })
}

// store prints a query, and has f bind that text while its names are recorded.
func store(env Env, query *pg.Node, f func(*binder, *pg.SelectStmt)) *catalog.Expr {
	e := &catalog.Expr{SQL: pgerr.MustAt(parse.Print(query))(syntax.Nowhere), Exact: true}
	b := newBinder(env, Params{})
	b.Names = storedtext.Recording(e)
	f(b, parseStored(e).GetSelectStmt())
	return e
}

// StoreQuery checks the query of a view, and returns its stored form.
func StoreQuery(env Env, query *pg.Node) (stored *catalog.Expr, result *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.inferred = map[*pg.RangeFunction][]types.Field{}
	result = b.result(b.statement(query))
	return store(env, withColumnLists(query, b.inferred), func(b *binder, s *pg.SelectStmt) { b.coerce.Settle(b.Query(s)) }), result, nil
}

// StoredQuery binds the query of a view or a materialized view, as its owner.
func StoredQuery(env Env, query *catalog.Expr, owner catalog.OID) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.result(b.storedQuery(query, owner)), nil
}

func (b *binder) storedQuery(query *catalog.Expr, role catalog.OID) (rel scope.Relation) {
	b.replay(query, role, func(s *pg.SelectStmt) { rel = b.coerce.Settle(b.Query(s)) })
	return rel
}
