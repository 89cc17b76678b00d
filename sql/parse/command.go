package parse

import pg "github.com/pganalyze/pg_query_go/v6"

// IsQuery reports whether the optimizer plans a statement. All others are utility statements.
func IsQuery(n *pg.Node) bool { return CommandOf(n) != "" }

// CommandOf returns the tag of a query, or "" for a utility statement.
func CommandOf(n *pg.Node) string {
	switch n.Node.(type) {
	case *pg.Node_SelectStmt:
		if !hasInto(n.GetSelectStmt()) {
			return "SELECT"
		}
	case *pg.Node_PlassignStmt:
		return "SELECT"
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
