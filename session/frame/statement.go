package frame

import (
	"sync/atomic"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
)

// Statement is a parsed statement, with the plan that it last had. Sessions share it.
type Statement struct {
	*parse.Statement
	lastPlan atomic.Pointer[Plan]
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

// IsQuery reports whether the optimizer plans a statement. All others are utility statements.
func IsQuery(n *pg.Node) bool { return commandOf(n) != "" }

// commandOf returns the tag of a query, or "" for a utility statement.
func commandOf(n *pg.Node) string {
	switch n.Node.(type) {
	case *pg.Node_SelectStmt:
		if !hasInto(n.GetSelectStmt()) {
			return "SELECT"
		}
	case *pg.Node_InsertStmt:
		return "INSERT"
	case *pg.Node_UpdateStmt:
		return "UPDATE"
	case *pg.Node_DeleteStmt:
		return "DELETE"
	case *pg.Node_MergeStmt:
		return "MERGE"
	}
	return ""
}

// hasInto reports whether a SELECT creates a table. In a set operation, INTO stands in the first SELECT.
func hasInto(s *pg.SelectStmt) bool {
	for s.Larg != nil {
		s = s.Larg
	}
	return s.IntoClause != nil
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
	if IsQuery(node) {
		return node
	}
	return nil
}
