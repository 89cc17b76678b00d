package logical

import (
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// RowSource yields rows that are not in a table, such as a system catalog's or
// COPY's. It is the one way in which such rows enter a plan.
type RowSource interface {
	Name() string
	Estimate() SourceEstimate
	// Splits divides the rows into parts. It is called once for each execution,
	// since a plan may be cached while the source changes.
	Splits(ctx context.Context, request Request) ([]Split, error)
}

// Explainer is a source that has a line for EXPLAIN VERBOSE, on what it would do for a request.
type Explainer interface {
	Explain(request Request) (label, text string)
}

// Rejecter is a source that has a limit on bad rows, which those that are refused later count toward.
type Rejecter interface {
	// Reject takes a batch of one row, and fails if that passes the limit. Any goroutine may call it.
	Reject(row *vector.Batch, line int64, cause error) error
}

// SourceEstimate is what the planner knows of a source.
type SourceEstimate struct {
	// Rows is zero if it is not known.
	Rows float64
	// Parallel lets all segments take splits. Otherwise one goroutine reads them, in order.
	Parallel bool
	// Column, if set, describes one of the source's columns.
	Column func(position int) ColumnEstimate
}

// ColumnEstimate is what the planner knows of a source's column.
type ColumnEstimate struct {
	// Min and Max are NULL, and Distinct is zero, if they are not known.
	Min, Max               types.Value
	Distinct, NullFraction float64
}

// Bounds is what a source knows of a column in some part of its rows.
type Bounds struct {
	// Min and Max bound the values that are not NULL.
	Min, Max types.Value
	// Constant says that every row has the value Min, which may then be NULL.
	Constant bool
}

// Request is what one execution needs of a source. Conditions and Limit only
// spare work: a source may ignore them, since the plan applies both again.
type Request struct {
	Env function.Env
	// Positions are the source's columns that the batches must have, in this order.
	Positions []int
	// Conditions cannot fail and hold no subquery. They read Positions[i] as Columns[i].
	Conditions []Expr
	Columns    []ColumnID
	// Limit, unless it is zero, is how many rows are enough. It never comes with conditions.
	Limit int64
	// MayMatch reports whether the plan could want any row of some part, given the bounds
	// of Positions[i] there, if they are known. Any goroutine may call it.
	MayMatch func(bounds func(i int) (Bounds, bool)) bool
	// Evaluate returns the value that a part of a condition has in this execution, unless it reads a column or fails.
	Evaluate func(Expr) (_ types.Value, ok bool)
	// Readers is how many goroutines take splits.
	Readers int
	// Memory is about the most that all splits together should hold.
	Memory int64
}

// Split is a part of a source's rows. One goroutine reads it, and closes it.
type Split interface {
	// Next returns a batch that lasts until the next call, or nil at the end.
	Next(ctx context.Context) (*vector.Batch, error)
	// Memory returns the bytes that the split holds now, which the plan then reserves.
	Memory() int64
	// Close is called for every split, whether or not it was read.
	Close()
}

// RowSink takes rows that leave the database. It is the one way in which they do.
type RowSink interface {
	// Open is called once for each execution.
	Open(ctx context.Context) (RowWriter, error)
}

// RowWriter belongs to one goroutine. Nobody sees its rows before Commit. A rollback afterwards takes them back only from another database.
type RowWriter interface {
	Write(b *vector.Batch) error
	Commit() error
	// Close is always called, and discards the rows unless they were committed.
	Close()
}

// Pick returns the requested columns of a batch that has all of the source's.
func (r Request) Pick(all *vector.Batch) *vector.Batch {
	picked := &vector.Batch{Rows: all.Rows, Columns: make([]*vector.Vector, len(r.Positions))}
	for i, position := range r.Positions {
		picked.Columns[i] = all.Columns[position]
	}
	return picked
}

// SourceScan reads a RowSource; Columns[i] is its column number Positions[i].
type SourceScan struct {
	Leaf
	// Table is set if the source is a foreign table's.
	Table     *catalog.Table
	Source    RowSource
	Positions []int
}
