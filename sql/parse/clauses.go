package parse

import pg "github.com/pganalyze/pg_query_go/v6"

// Clauses are Greenplum's additions to a statement, which PostgreSQL's tree has no
// place for. Each is zero if the statement lacks it. Those of an EXPLAIN belong to
// the statement that it explains.
type Clauses struct {
	Distribution *Distribution
	// Bounds is the condition that a row fits a partition of the PARTITION BY clause.
	Bounds *pg.Node
	// Incremental is the word in CREATE INCREMENTAL MATERIALIZED VIEW.
	Incremental bool
	RejectLimit *RejectLimit
	// Resource, if set, is the whole statement, and the tree only holds its place.
	Resource      *ResourceStatement
	RoleResources RoleResources
}

// Distribution is Greenplum's DISTRIBUTED clause. It has columns, or is
// replicated, or else is random.
type Distribution struct {
	Columns    []string
	Replicated bool
	Location   int32
}

// RejectLimit is COPY's SEGMENT REJECT LIMIT clause.
type RejectLimit struct {
	// Rows is the number of bad rows at which the statement fails.
	Rows int64
}
