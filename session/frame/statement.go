package frame

import (
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
)

// Statement is a parsed statement, with the plan that it last had. Sessions share it.
type Statement struct {
	*parse.Statement
	// bind, if set, binds it as a part of an SQL function.
	bind func(bind.Env) (*bind.Result, error)
	// ofCursor has it bound as a cursor's query, and cursorForm is that form of it.
	ofCursor   bool
	cursorForm atomic.Pointer[Statement]
	lastPlan   atomic.Pointer[Plan]
	lastScalar atomic.Pointer[boundScalar]
	shape      atomic.Pointer[parse.Shape]
	// keepers counts the prepared statements and cursors that keep it.
	keepers atomic.Int32
}

// SubStatement wraps n, such as the query of a PREPARE. It keeps
// st's source text, which the positions of n's errors point into.
func (st *Statement) SubStatement(n *pg.Node) *Statement {
	sub := *st.Statement
	sub.Node = n
	return &Statement{Statement: &sub}
}

// Shape returns the statement without its constants.
func (st *Statement) Shape() parse.Shape {
	shape := st.shape.Load()
	if shape == nil {
		shape = new(parse.ShapeOf(st.Statement))
		st.shape.Store(shape)
	}
	return *shape
}

// AsCursor returns the statement as the query of a cursor, which has a plan of its own.
func (st *Statement) AsCursor() *Statement {
	form := st.cursorForm.Load()
	if form == nil {
		form = &Statement{Statement: st.Statement, ofCursor: true}
		st.cursorForm.Store(form)
	}
	return form
}

// InnerQuery returns the query that a statement is or holds, and that may have parameters, or nil.
func InnerQuery(node *pg.Node) *pg.Node {
	switch n := node.Node.(type) {
	case *pg.Node_ExplainStmt:
		return InnerQuery(n.ExplainStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return InnerQuery(n.DeclareCursorStmt.Query)
	case *pg.Node_CreateTableAsStmt:
		return InnerQuery(n.CreateTableAsStmt.Query)
	}
	if parse.IsQuery(node) {
		return node
	}
	return nil
}
