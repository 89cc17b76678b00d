package parse

import pg "github.com/pganalyze/pg_query_go/v6"

// Clauses are Greenplum's additions to a statement, which PostgreSQL's tree has no
// place for. Each is zero if the statement lacks it. Those of an EXPLAIN belong to
// the statement that it explains.
type Clauses struct {
	Distribution *Distribution
	// PartitionBy is in the tree instead if nothing in the script is Greenplum's: see PartitionByOf.
	PartitionBy *PartitionBy
	// PartitionAction is the first of an ALTER TABLE.
	PartitionAction *PartitionAction
	// FromExclusive and ToInclusive are the words in FOR VALUES FROM (…) EXCLUSIVE TO (…) INCLUSIVE.
	FromExclusive, ToInclusive bool
	// Incremental is the word in CREATE INCREMENTAL MATERIALIZED VIEW.
	Incremental bool
	RejectLimit *RejectLimit
	// CopiesJSON is COPY's option FORMAT json, whose words the grammar takes for those of the standard's JSON syntax.
	CopiesJSON bool
	// CopyOptions are those that PostgreSQL's COPY lacks. They are in the tree too.
	CopyOptions *pg.List
	Encodings   *Encodings
	// CreatesExternalTables is CREATEEXTTABLE among a role's options.
	CreatesExternalTables bool
	// External marks CREATE EXTERNAL TABLE, whose tree is that of CREATE FOREIGN TABLE.
	External *External
	// OnAllSegments is set by a function's EXECUTE ON, and tells whether ALL SEGMENTS followed.
	OnAllSegments *bool
	// Resource, if set, is the whole statement, and the tree only holds its place.
	Resource      *ResourceStatement
	RoleResources RoleResources
}

// RowOrientation stands in a tree for the value of orientation=row, which is a keyword.
const RowOrientation = "_r_"

// Distribution is Greenplum's DISTRIBUTED clause. It has columns, or is
// replicated, or else is random.
type Distribution struct {
	Columns []string
	// Classes, unless it is nil, has the operator class of each column, or "".
	Classes    []string
	Replicated bool
	Location   int32
}

// RejectLimit is the clause SEGMENT REJECT LIMIT, with the LOG ERRORS before it.
type RejectLimit struct {
	// Count is the number of bad rows, or their percentage, at which the statement fails.
	Count              int64
	Percent, LogErrors bool
}
